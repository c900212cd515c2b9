"""What a lead can do about one rater in a queue."""

from collections.abc import Sequence
from enum import StrEnum

from django.db import transaction
from django.db.models import F

from annotation.models.queues import Item, Participant, Queue
from annotation.models.ratings import Assignment, Intervention, Rating, Seat
from annotation.rating.answers import checked_text
from annotation.rating.participants import participant_of, people_who_rate
from annotation.rating.settling import counted_ratings, locked_items, note_revision, release_held, settle
from evalsite import ledger
from evalsite.batching import batched
from evalsite.errors import NotFound
from evalsite.models.accounts import User


class Action(StrEnum):
    PAUSE = "pause"
    RESUME = "resume"
    ADMIT = "admit"
    """Let them rate without qualifying."""
    RETRY = "retry"
    """Give them another practice round."""
    WITHDRAW = "withdraw"


def participant_named(queue: Queue, name: str) -> Participant:
    if name.isprintable():
        if participant := queue.participants.filter(rater__name=name).first():
            return participant
        if user := people_who_rate(queue.project).filter(username=name).first():
            return participant_of(queue, user)
    raise NotFound(f"No one named {name!r} rates in {queue}.")


def _bar_adjudicators(items: Sequence[Item]) -> None:
    """Whoever opened one of these as an adjudicator has read its reviews, and cannot give an independent one."""
    by_id = {item.pk: item for item in items}
    opened = Assignment.objects.filter(item__in=by_id, seat=Seat.ADJUDICATION, round=F("item__round"))
    for item_id, rater_id in opened.values_list("item", "participant__rater"):
        by_id[item_id].mark_seen(rater_id)


def _withdraw(queue: Queue, participant: Participant, by: User | None) -> int:
    """In short transactions, so that others go on rating. Doing it again finishes one that was cut short."""
    theirs = participant.ratings.counted().filter(seat__in=[Seat.REVIEW, Seat.ADJUDICATION])
    withdrawn = 0
    for ids in batched(sorted(set(theirs.values_list("item", flat=True)))):
        with transaction.atomic():
            items = {item.pk: item for item in locked_items().filter(pk__in=ids)}
            ratings = list(theirs.filter(item__in=ids))
            theirs.filter(item__in=ids).update(status=Rating.Status.WITHDRAWN)
            for rating in ratings:
                rating.status = Rating.Status.WITHDRAWN
            # A rating from an earlier round leaves agreement, but has no say in the item's present score.
            affected = [
                item for rating in ratings if (item := items[rating.item_id or 0]).round == rating.round
            ]
            _bar_adjudicators(affected)
            evaluations = settle(queue, affected, counted_ratings(affected))
            note_revision(queue)
            ledger.record(
                queue.project_id,
                "ratings.withdrawn",
                [*ratings, *evaluations],
                actor_id=by.pk if by else None,
            )
        withdrawn += len(ratings)
    return withdrawn


def supervise(queue: Queue, name: str, action: Action, reason: str = "", by: User | None = None) -> int:
    """Returns the number of ratings withdrawn. Withdrawing also pauses the rater."""
    participant = participant_named(queue, name)
    reason = checked_text(reason, "reason for withdrawing these ratings", required=action == Action.WITHDRAW)
    changes: dict[Action, dict[str, int]] = {
        Action.PAUSE: {"paused": True},
        Action.WITHDRAW: {"paused": True},
        Action.RESUME: {"paused": False},
        Action.ADMIT: {"qualified": True},
        Action.RETRY: {"practice_round": participant.practice_round + 1},
    }
    with transaction.atomic():
        queue.participants.filter(pk=participant.pk).update(**changes[action])
        if changes[action].get("paused"):
            release_held(participant)
        if action == Action.WITHDRAW:
            participant.interventions.create(
                action=Intervention.Action.WITHDREW,
                reason=reason,
                by=participant_of(queue, by) if by else None,
            )
    return _withdraw(queue, participant, by) if action == Action.WITHDRAW else 0
