"""What a lead may change about a queue at any time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from annotation.calibration.gold import gold_under
from annotation.models.queues import Queue
from annotation.queues.finding import queue_named
from annotation.rating.answers import checked_text
from annotation.rating.participants import participant_of, people_named
from annotation.rating.settling import note_revision
from evalsite.errors import Refusal

STATES = (Queue.State.OPEN, Queue.State.PAUSED, Queue.State.CLOSED)
RANGES = {
    "lease_minutes": (1, 10_080),
    "practice_items": (0, 100),
    "pass_mark": (0, 1),
    "check_rate": (0, 0.5),
}
SEATS = {
    "reviewers": ("anyone_reviews", "listed_reviewer"),
    "adjudicators": ("anyone_adjudicates", "listed_adjudicator"),
}


@dataclass(frozen=True)
class Settings:
    state: str
    question: str
    guidelines: str
    reviewers: list[str]
    """User names. None named means every lead and evaluator of the project."""
    adjudicators: list[str]
    hide_reviews: bool
    mask_names: bool
    lease_minutes: int
    required_session: str
    practice_items: int
    pass_mark: float
    check_rate: float


def settings_of(queue: Queue) -> Settings:
    special: dict[str, Any] = {"required_session": str(queue.required_session or "")}
    for seat, (_, listed) in SEATS.items():
        special[seat] = sorted(
            queue.participants.filter(**{listed: True}).values_list("rater__name", flat=True)
        )
    return Settings(
        **{name: getattr(queue, name) for name in Settings.__annotations__ if name not in special}, **special
    )


def _seat(queue: Queue, seat: str, names: Sequence[str]) -> str:
    anyone, listed = SEATS[seat]
    chosen = [participant_of(queue, person).pk for person in people_named(queue.project, names)]
    queue.participants.update(**{listed: False})
    queue.participants.filter(pk__in=chosen).update(**{listed: True})
    setattr(queue, anyone, not chosen)
    return anyone


def _checked(queue: Queue, name: str, value: Any) -> Any:
    if name == "state" and value not in STATES:
        raise Refusal(f"A queue's state is one of {', '.join(STATES)}.")
    if name in RANGES and not RANGES[name][0] <= value <= RANGES[name][1]:
        raise Refusal(f"{name} must lie between {RANGES[name][0]} and {RANGES[name][1]}.")
    if name == "required_session":
        return queue_named(queue.project, value, Queue.Kind.SESSION) if value else None
    if name in ("practice_items", "check_rate") and value and value != getattr(queue, name):
        gold = gold_under(queue.project_id, queue.rubric).filter(example=False).count()
        if gold < value:
            raise Refusal(
                f"That needs more gold items than the {gold} that fit this queue and are not examples. "
                "Record reference scores in a calibration session first."
            )
    return checked_text(value, f"queue's {name}") if name in ("question", "guidelines") else value


@transaction.atomic
def configure(queue: Queue, **changes: Any) -> Queue:
    """Change the named fields of `Settings`. None leaves one as it is."""
    fields = []
    for name, value in changes.items():
        if value is None:
            continue
        if name in SEATS:
            fields.append(_seat(queue, name, value))
        else:
            setattr(queue, name, _checked(queue, name, value))
            fields.append(name)
    queue.save(update_fields=fields)
    note_revision(queue)
    return queue
