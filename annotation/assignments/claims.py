"""Handing a rater their next item, at the same cost however large the queue is."""

import random
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import product

from django.db import transaction
from django.db.models import (
    DateTimeField,
    Expression,
    F,
    IntegerField,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
)
from django.db.models.functions import Coalesce, StrIndex
from django.utils import timezone

from annotation.gold.hidden_checks import hidden_check, known_gold
from annotation.gold.qualification import Unqualified, practice_due
from annotation.models.gold import Gold
from annotation.models.queues import Item, Participant, Queue, ids_in
from annotation.models.ratings import Assignment, Seat
from annotation.rating.participants import Eligibility, participant_of, room_left
from annotation.rating.routes import ANYONE, routes_for
from annotation.rating.settlement import locked_items
from annotation.signals import work_wanted
from evalsite.db.prepared import Slot, insert, new_row, prepared, update
from evalsite.models.accounts import User

MOST_COUNTED = 1000
LOOK_AHEAD = 200


@dataclass(frozen=True)
class Nothing:
    """Why a rater gets no item: `finished`, `held_by_others` or `none_eligible`."""

    reason: str
    detail: str
    may_rate_not_blind: bool = False
    """Whether items are kept from them only because they know the models."""
    for_want_of_items: bool = field(default=False, compare=False)


KNOWS_THE_REST = Nothing(
    "finished", "You have seen the models of what is left. Vote on it once it is revealed."
)


def claim(queue: Queue, user: User) -> Assignment | Nothing:
    participant = participant_of(queue, user)
    return or_next_case(queue, participant, _claim(queue, participant))


def or_next_case(queue: Queue, participant: Participant, work: Assignment | Nothing) -> Assignment | Nothing:
    """A search makes its items as they are needed. Call this outside the transaction that found nothing."""
    if not (queue.finds_best and isinstance(work, Nothing) and work.for_want_of_items):
        return work
    mine = Eligibility.of(queue, participant)
    routes = mine.routes if Item.Stage.FIRST in mine.stages else ()
    [(_, look_is_due)] = work_wanted.send(Queue, queue=queue, routes=routes)
    work = _claim(queue, participant)
    if look_is_due and isinstance(work, Nothing) and work.for_want_of_items:
        return replace(work, reason="held_by_others", detail="More items may come to you shortly.")
    return work


def _claim(queue: Queue, participant: Participant) -> Assignment | Nothing:
    with transaction.atomic():
        # The lock keeps one rater's two tabs from taking an item each.
        locked = queue.participants.select_for_update(of=["self"]).select_related("rater")
        return claim_for(queue, locked.get(pk=participant.pk))


def claim_for(queue: Queue, participant: Participant) -> Assignment | Nothing:
    """As `claim`, within a transaction that has locked the participant."""
    if queue.state == Queue.State.CLOSED:
        return Nothing("finished", "The lead has closed this. Thank you.")
    if queue.state != Queue.State.OPEN:
        return Nothing("none_eligible", "The lead has paused this queue.")
    if not (mine := Eligibility.of(queue, participant)).stages:
        detail = "You are not among those who rate here at present."
        return Nothing("none_eligible", detail, kept_blind_from_items(queue, participant))
    if held := _still_held(queue, participant):
        return held
    if queue.kind == Queue.Kind.SESSION:
        return _next_in_session(queue, participant)
    if room_left(queue, participant) == 0:
        return Nothing(
            "finished",
            f"You have reached this queue's limit of {queue.rater_limit:,} for one rater. Thank you.",
        )
    try:
        if practice := practice_due(queue, participant):
            return practice
    except Unqualified as unqualified:
        return Nothing("none_eligible", str(unqualified))
    _reopen_expired(queue)
    for stage, routes, seen_by in _unseen_groups(queue, mine):
        if item := _first_in_group(queue, mine, stage, routes, seen_by):
            check = item.stage != Item.Stage.ADJUDICATION and hidden_check(queue, participant)
            return check or _lease(queue, participant, item)
    return replace(_why_nothing(queue, participant), for_want_of_items=True)


def _lease_end(queue: Queue) -> datetime:
    return timezone.now() + timedelta(minutes=queue.lease_minutes)


@prepared
def _open_assignments() -> QuerySet[Assignment]:
    return Assignment.objects.filter(participant=Slot("participant"), state=Assignment.State.OPEN).order_by(
        "-pk"
    )


def lost_by_looking(queue: Queue, participant: Participant, held: Assignment) -> bool:
    """Whether the rater knows the model of this hidden check or first vote. Neither has a lease to take back."""
    if held.gold_id:
        return (
            held.seat == Seat.CHECK and known_gold(Gold.objects.filter(pk=held.gold_id), participant).exists()
        )
    return known_in_session(queue, participant).filter(pk=held.subject.pk, revealed_at=None).exists()


def _still_held(queue: Queue, participant: Participant) -> Assignment | None:
    for held in _open_assignments(participant=participant.pk):
        if held.gold_id or queue.kind == Queue.Kind.SESSION:
            if not lost_by_looking(queue, participant, held):
                return held
        elif Item.objects.filter(pk=held.item_id, lease=held).update(lease_until=_lease_end(queue)):
            return held
        held.state = Assignment.State.LOST
        held.save(update_fields=["state"])
    return None


@prepared
def _expired() -> QuerySet[Item, int]:
    items = Item.objects.filter(
        queue=Slot("queue"), state=Item.State.LEASED, lease_until__lt=Slot("now", DateTimeField())
    )
    return items.select_for_update(skip_locked=True).values_list("pk", flat=True)[:50]


def _reopen_expired(queue: Queue) -> None:
    if ids := _expired(queue=queue.pk, now=timezone.now()):
        expired = Item.objects.filter(pk__in=ids)
        # With the other layout for the next reviewer, the vote of a late one can still be the second.
        expired.filter(stage=Item.Stage.FIRST).update(swapped=~F("swapped"))
        expired.update(state=Item.State.OPEN, lease=None, lease_until=None)


@prepared
def _next_groups(items: int) -> QuerySet[Item, str]:
    waiting = Item.objects.filter(queue=Slot("queue"), state=Item.State.OPEN, stage=Slot("stage"))
    later = waiting.filter(route=Slot("route", TextField()), seen_by__gt=Slot("after", TextField()))
    return later.order_by("seen_by").values_list("seen_by", flat=True)[:items]


@prepared
def _first_known_by(comparison: str) -> QuerySet[Item]:
    waiting = locked_items().filter(queue=Slot("queue"), state=Item.State.OPEN, stage=Slot("stage"))
    group = waiting.filter(
        route=Slot("route", TextField()),
        seen_by=Slot("seen_by", TextField()),
        **{f"known_by__{comparison}": Slot("known_by", TextField())},
    )
    # Two raters can reach the same item; the second passes over its lock and takes the next.
    return group.order_by("known_by", "position").select_for_update(skip_locked=True, of=["self"])[:1]


def _first_in_group(
    queue: Queue, mine: Eligibility, stage: int, routes: Sequence[str], seen_by: str
) -> Item | None:
    """One seek for each route and `known_by`. The earliest is taken, so that the queue's random order holds."""
    firsts = []
    for route in routes:
        group = {"queue": queue.pk, "stage": stage, "route": route, "seen_by": seen_by}
        found = _first_known_by("gte", **group, known_by="")
        while found:
            if mine.blind_user not in ids_in(found[0].known_by):
                firsts += found
            found = _first_known_by("gt", **group, known_by=found[0].known_by)
    return min(firsts, key=lambda item: item.position, default=None)


def _unseen_groups(queue: Queue, mine: Eligibility) -> Iterator[tuple[int, Sequence[str], str]]:
    """The stage, routes and `seen_by` of open items that this rater has not seen. One seek passes a whole group."""
    # A crowd leaves many small groups, so there one seek passes several.
    ahead = LOOK_AHEAD if queue.by_majority else 1
    for stage, route in product(mine.stages, mine.routes):
        found = [""]
        while found := _next_groups(ahead, queue=queue.pk, stage=stage, route=route, after=found[-1]):
            unseen = (seen_by for seen_by in dict.fromkeys(found) if mine.covers(stage, route, seen_by))
            yield from ((stage, [route], seen_by) for seen_by in unseen)
    # Untouched items come after skipped ones, which would otherwise hold up the completed prefix.
    if Item.Stage.FIRST in mine.stages:
        yield Item.Stage.FIRST, mine.routes, ""


def _lease(queue: Queue, participant: Participant, item: Item) -> Assignment:
    adjudicating = item.stage == Item.Stage.ADJUDICATION
    assignment = new_row(
        Assignment,
        round=item.round,
        seat=Seat.ADJUDICATION if adjudicating else Seat.REVIEW,
        swapped=queue.pairwise and (random.random() < 0.5 if adjudicating else item.swapped),
        criteria=item.disputed if adjudicating else queue.criteria_for(item.tags),
    )
    assignment.participant, assignment.item = participant, item
    insert(assignment)
    item.state, item.lease, item.lease_until = Item.State.LEASED, assignment, _lease_end(queue)
    update(item, ["state", "lease", "lease_until"])
    return assignment


def _next_in_session(queue: Queue, participant: Participant) -> Assignment | Nothing:
    if item := awaiting_vote(queue, participant).select_related("case").order_by("position").first():
        return session_assignment(queue, participant, item)
    if _unvoted(queue, participant).exists():
        return KNOWS_THE_REST
    return Nothing("finished", "You have rated every item of this session.")


def session_assignment(queue: Queue, participant: Participant, item: Item) -> Assignment:
    """Everyone in a session rates every item, so nothing is leased. A vote after the reveal is of round 2.

    It has the sides on which the room shows the pair, since people have discussed it as left and right.
    """
    return Assignment.objects.create(
        participant=participant,
        item=item,
        round=2 if item.revealed_at else 1,
        swapped=item.swapped if item.revealed_at else queue.pairwise and random.random() < 0.5,
        criteria=queue.criteria_for(item.case.traits),
    )


def _unvoted(queue: Queue, participant: Participant) -> QuerySet[Item]:
    done = Assignment.objects.filter(participant_id=participant.pk).exclude(state=Assignment.State.OPEN)
    return queue.items.filter(revealed_at=None).exclude(pk__in=done.values("item"))


def known_in_session(queue: Queue, participant: Participant) -> QuerySet[Item]:
    """The session's items on which this person's vote would not be blind."""
    user_id = Eligibility.of(queue, participant).blind_user
    return queue.items.filter(known_by__contains=f",{user_id},") if user_id else queue.items.none()


def awaiting_vote(queue: Queue, participant: Participant) -> QuerySet[Item]:
    return _unvoted(queue, participant).exclude(pk__in=known_in_session(queue, participant).values("pk"))


class _Size(Subquery):
    template = "(SELECT COUNT(*) FROM (%(subquery)s) AS counted)"
    output_field = IntegerField()


def _waiting(state: str, routes: int, stages: tuple[int, ...]) -> QuerySet[Item]:
    own = [Slot(f"route{number}", TextField()) for number in range(routes)]
    return Item.objects.filter(queue=Slot("queue"), state=state, stage__in=stages, route__in=own)


def _size(state: str, routes: int, stages: tuple[int, ...], *conditions: Q) -> _Size:
    items = (
        _waiting(state, routes, stages)
        .filter(*conditions)
        .alias(
            seen=StrIndex("seen_by", Slot("rater", TextField())),
            known=StrIndex("known_by", Slot("user", TextField())),
        )
    )
    # PostgreSQL takes "= 0" to be rare, and would start parallel workers for every count.
    return _Size(items.filter(seen__lt=1, known__lt=1).values("pk")[:MOST_COUNTED])


@prepared
def _count_eligible(held_too: bool, routes: int, *stages: int) -> QuerySet[Queue, int]:
    # A lease that has run out stays on its item until someone claims, but the item is free. The caller counts
    # the rater's own.
    lapsed = Q(lease_until__lt=Slot("now", DateTimeField())), ~Q(lease__participant=Slot("participant"))
    leased = _size(Item.State.LEASED, routes, stages, *(() if held_too else lapsed))
    total: Expression = _size(Item.State.OPEN, routes, stages) + leased
    if Item.Stage.FIRST in stages:
        # Most often the untouched items are enough, and stepping over them is far quicker than testing each.
        untouched = _waiting(Item.State.OPEN, routes, (Item.Stage.FIRST,)).filter(seen_by="", known_by="")
        enough = untouched.values_list(Value(MOST_COUNTED))[MOST_COUNTED - 1 : MOST_COUNTED]
        total = Coalesce(Subquery(enough), total)
    return Queue.objects.filter(pk=Slot("queue")).values_list(total, flat=True)


def _eligible(queue: Queue, participant: Participant, *, held_too: bool = False) -> int:
    if not (mine := Eligibility.of(queue, participant)).stages:
        return 0
    routes = {f"route{number}": route for number, route in enumerate(mine.routes)}
    who = {"participant": participant.pk or 0, "rater": f",{mine.rater},", "user": f",{mine.blind_user},"}
    [count] = _count_eligible(
        held_too, len(routes), *mine.stages, queue=queue.pk, now=timezone.now(), **who, **routes
    )
    room = room_left(queue, participant)
    return min(count, MOST_COUNTED, count if room is None else room)


def kept_blind_from_items(queue: Queue, participant: Participant) -> bool:
    """Whether this person has no item left, and would have if they chose to rate those whose models they know."""
    if queue.kind != Queue.Kind.REVIEW or items_left(queue, participant):
        return False
    willing = copy(participant)
    willing.rates_not_blind = True
    return bool(items_left(queue, willing))


def _why_nothing(queue: Queue, participant: Participant) -> Nothing:
    kept = kept_blind_from_items(queue, participant)
    if _eligible(queue, participant, held_too=True):
        detail = "Others have the remaining items open. Some may come to you shortly."
        return Nothing("held_by_others", detail, kept)
    if kept:
        return Nothing("none_eligible", "You know the models of the items that are left for you.", kept)
    if participant.assignments.filter(state=Assignment.State.TOGETHER).exists():
        return Nothing(
            "none_eligible", "What is left for you is to settle your disputes with the other reviewer."
        )
    unsettled = [state for state in Item.State if state != Item.State.SETTLED]
    if queue.wanted_items.filter(state__in=unsettled).exists():
        if queue.route_by and routes_for(queue, participant.rater.user_id) == (ANYONE,):
            detail = f"Items here go to people by {queue.route_by}, and you have none yet. Ask the lead."
            return Nothing("none_eligible", detail)
        return Nothing("none_eligible", "You have done all that you may. What is left needs someone else.")
    return Nothing("finished", "Every item is settled. Thank you.")


def items_left(queue: Queue, participant: Participant) -> int:
    """How many items nobody holds that this rater could take. Counting stops at MOST_COUNTED."""
    if queue.kind == Queue.Kind.SESSION:
        return awaiting_vote(queue, participant).count()
    return _eligible(queue, participant)
