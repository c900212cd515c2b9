"""Who has a dispute: its two reviewers together, or a third person.

While the two have it, the item's state is `together`, which keeps it from adjudicators, and each of them has an
assignment in that state. No lease runs out on it.
"""

from collections.abc import Collection, Mapping, Sequence

from django.db.models import Q

from annotation.models.disputes import DisputeMessage
from annotation.models.queues import Item, Queue
from annotation.models.ratings import Assignment, Rating, Seat
from annotation.rating.consensus import reviews_used
from annotation.rating.participants import people_who_rate


def place_disputes(
    queue: Queue,
    items: Sequence[Item],
    ratings: Mapping[int, Sequence[Rating]],
    were_together: Collection[int],
) -> None:
    """Set the state of these locked items, which the caller saves, and give out or end their assignments."""
    pairs = _for_their_reviewers(queue, items, ratings)
    if not pairs and not were_together:
        return
    for item in items:
        if item.pk in pairs:
            item.state = Item.State.TOGETHER
        elif item.state == Item.State.TOGETHER:
            item.state = Item.State.OPEN
    # Both see the sides as the first reviewer did, so that "left" means the same to them.
    wanted = [
        Assignment(
            item=item,
            participant_id=review.participant_id,
            seat=Seat.RECONCILIATION,
            state=Assignment.State.TOGETHER,
            round=item.round,
            swapped=pairs[item.pk][0].swapped,
            criteria=item.disputed,
        )
        for item in items
        for review in pairs.get(item.pk, ())
    ]
    held = Assignment.objects.filter(item__in=were_together, state=Assignment.State.TOGETHER)
    before, due = {_turn(each): each.pk for each in held}, set(map(_turn, wanted))
    if ended := [pk for turn, pk in before.items() if turn not in due]:
        Assignment.objects.filter(pk__in=ended).update(state=Assignment.State.LOST)
    Assignment.objects.bulk_create(each for each in wanted if _turn(each) not in before)


def _turn(each: Assignment) -> tuple[object, ...]:
    return each.item_id, each.participant_id, each.round, each.swapped, *each.criteria


def _for_their_reviewers(
    queue: Queue, items: Sequence[Item], ratings: Mapping[int, Sequence[Rating]]
) -> dict[int, list[Rating]]:
    """By item id, the two reviews of each dispute whose reviewers can both take part and have not passed it on."""
    if queue.disputes != Queue.Disputes.TOGETHER:
        return {}
    pairs = {
        item.pk: reviews_used(ratings[item.pk], 2)
        for item in items
        if item.stage == Item.Stage.ADJUDICATION and item.state in (Item.State.OPEN, Item.State.TOGETHER)
    }
    if not pairs:
        return {}
    present = queue.participants.filter(
        Q(unblinded=False) | Q(rates_not_blind=True),
        pk__in={review.participant_id for pair in pairs.values() for review in pair},
        paused=False,
        rater__user__in=people_who_rate(queue.project).values("pk"),
    )
    able = set(present.values_list("pk", flat=True))
    passes = DisputeMessage.objects.filter(item__in=pairs, passes=True).values_list("between", flat=True)
    passed = set(map(tuple, passes))
    return {
        pk: pair
        for pk, pair in pairs.items()
        if all(review.participant_id in able for review in pair)
        and tuple(review.pk for review in pair) not in passed
    }
