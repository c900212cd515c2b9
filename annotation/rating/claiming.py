"""Handing a rater their next item, at the same cost however large the queue is."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.calibration.checks import hidden_check
from annotation.calibration.qualifying import Unqualified, practice_due
from annotation.models.queues import Item, Participant, Queue, seers_of
from annotation.models.ratings import Assignment, Seat
from annotation.rating.participants import participant_of, stages_for
from annotation.rating.settling import locked_items
from evalsite.models.accounts import User

MOST_COUNTED = 1000


@dataclass(frozen=True)
class Nothing:
    """Why a rater gets no item: `finished`, `held_by_others` or `none_eligible`."""

    reason: str
    detail: str


def claim(queue: Queue, user: User) -> Assignment | Nothing:
    participant = participant_of(queue, user)
    with transaction.atomic():
        # The lock keeps one rater's two tabs from taking an item each.
        return claim_for(queue, queue.participants.select_for_update().get(pk=participant.pk))


def claim_for(queue: Queue, participant: Participant) -> Assignment | Nothing:
    """As `claim`, within a transaction that has locked the participant."""
    if queue.state == Queue.State.CLOSED:
        return Nothing("finished", "The lead has closed this. Thank you.")
    if queue.state != Queue.State.OPEN:
        return Nothing("none_eligible", "The lead has paused this queue.")
    if not (stages := stages_for(queue, participant)):
        return Nothing("none_eligible", "You are not among those who rate here at present.")
    if held := _still_held(queue, participant):
        return held
    if queue.kind == Queue.Kind.SESSION:
        return _next_in_session(queue, participant)
    try:
        if practice := practice_due(queue, participant):
            return practice
    except Unqualified as unqualified:
        return Nothing("none_eligible", str(unqualified))
    _reopen_expired(queue)
    for candidates in _unseen_groups(queue, participant, stages):
        # Two raters can reach the same item; the second passes over its lock and takes the next.
        for item in candidates.select_for_update(skip_locked=True, of=["self"]).order_by("position")[:1]:
            check = item.stage != Item.Stage.ADJUDICATION and hidden_check(queue, participant)
            return check or _lease(queue, participant, item)
    return _why_nothing(queue, participant, stages)


def _lease_end(queue: Queue) -> datetime:
    return timezone.now() + timedelta(minutes=queue.lease_minutes)


def _still_held(queue: Queue, participant: Participant) -> Assignment | None:
    for held in participant.assignments.filter(state=Assignment.State.OPEN).order_by("-pk"):
        if held.gold_id or queue.kind == Queue.Kind.SESSION:
            return held
        if Item.objects.filter(pk=held.item_id, lease=held).update(lease_until=_lease_end(queue)):
            return held
        held.state = Assignment.State.LOST
        held.save(update_fields=["state"])
    return None


def _reopen_expired(queue: Queue) -> None:
    expired = Item.objects.filter(queue=queue, state=Item.State.LEASED, lease_until__lt=timezone.now())
    if ids := list(expired.select_for_update(skip_locked=True).values_list("pk", flat=True)[:50]):
        Item.objects.filter(pk__in=ids).update(state=Item.State.OPEN, lease=None, lease_until=None)


def _unseen_groups(queue: Queue, participant: Participant, stages: Sequence[int]) -> Iterator[QuerySet[Item]]:
    """Open items that this rater has not seen, a group at a time. One seek passes a whole group that they have."""
    waiting = Item.objects.filter(queue=queue, state=Item.State.OPEN)
    to_lease = locked_items().filter(queue=queue, state=Item.State.OPEN)
    for stage in stages:
        groups = waiting.filter(stage=stage).order_by("seen_by").values_list("seen_by", flat=True)
        seen_by: str | None = ""
        while seen_by := next(iter(groups.filter(seen_by__gt=seen_by)[:1]), None):
            if participant.rater_id not in seers_of(seen_by):
                yield to_lease.filter(stage=stage, seen_by=seen_by)
    # Untouched items come after skipped ones, which would otherwise hold up the completed prefix.
    if Item.Stage.FIRST in stages:
        yield to_lease.filter(stage=Item.Stage.FIRST, seen_by="")


def _lease(queue: Queue, participant: Participant, item: Item) -> Assignment:
    adjudicating = item.stage == Item.Stage.ADJUDICATION
    assignment = Assignment.objects.create(
        participant=participant,
        item=item,
        round=item.round,
        seat=Seat.ADJUDICATION if adjudicating else Seat.REVIEW,
        swapped=queue.pairwise and (random.random() < 0.5 if adjudicating else item.swapped),
        criteria=item.disputed if adjudicating else queue.criteria_for(item.tags),  # type: ignore[attr-defined]
    )
    item.state, item.lease, item.lease_until = Item.State.LEASED, assignment, _lease_end(queue)
    item.save(update_fields=["state", "lease", "lease_until"])
    return assignment


def _next_in_session(queue: Queue, participant: Participant) -> Assignment | Nothing:
    if item := _unvoted(queue, participant).select_related("case").order_by("position").first():
        return session_assignment(queue, participant, item)
    return Nothing("finished", "You have rated every item of this session.")


def session_assignment(queue: Queue, participant: Participant, item: Item) -> Assignment:
    """Everyone in a session rates every item, so nothing is leased. A vote after the reveal is of round 2."""
    return Assignment.objects.create(
        participant=participant,
        item=item,
        round=2 if item.revealed_at else 1,
        swapped=queue.pairwise and random.random() < 0.5,
        criteria=queue.criteria_for(item.case.tags),
    )


def _unvoted(queue: Queue, participant: Participant) -> QuerySet[Item]:
    done = Assignment.objects.filter(participant_id=participant.pk).exclude(state=Assignment.State.OPEN)
    return queue.items.filter(revealed_at=None).exclude(pk__in=done.values("item"))


def _unseen(queue: Queue, participant: Participant, stages: Sequence[int], state: str) -> QuerySet[Item]:
    items = Item.objects.filter(queue=queue, state=state, stage__in=stages)
    return items.exclude(seen_by__contains=f",{participant.rater_id},")


def _why_nothing(queue: Queue, participant: Participant, stages: Sequence[int]) -> Nothing:
    if any(
        _unseen(queue, participant, stages, state).exists() for state in (Item.State.LEASED, Item.State.OPEN)
    ):
        return Nothing(
            "held_by_others", "Others have the remaining items open. Some may come to you shortly."
        )
    if queue.items.filter(state__in=[Item.State.OPEN, Item.State.LEASED, Item.State.PARKED]).exists():
        return Nothing("none_eligible", "You have done all that you may. What is left needs someone else.")
    return Nothing("finished", "Every item is settled. Thank you.")


def items_left(queue: Queue, participant: Participant) -> int:
    """How many items nobody holds that this rater could take. Counting stops at MOST_COUNTED."""
    if queue.kind == Queue.Kind.SESSION:
        return _unvoted(queue, participant).count()
    return _unseen(queue, participant, stages_for(queue, participant), Item.State.OPEN)[:MOST_COUNTED].count()
