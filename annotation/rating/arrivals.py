"""Storing ratings that no one was assigned: those from a file, and those reused from another queue."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import attrgetter

from annotation.models.queues import Participant, Queue
from annotation.models.ratings import Rating, Seat, turn_kind
from annotation.rating.answers import Checked
from annotation.rating.settlement import SETTLING_FIELDS, locked_items, next_place, settle
from evalsite import ledger
from evalsite.db.bulk_insert import insert_rows, loaded_rows
from evalsite.db.id_lists import listed
from evalsite.db.prepared import add_to


def store_ratings(
    queue: Queue, ratings: Sequence[Rating], event: str, by_id: int | None = None
) -> Counter[str]:
    """Count them as `ratings`, `unchanged` or `late`. Call it in a transaction, and then note a revision."""
    # Raters lock their own row before an item, and so does this.
    people = Participant.objects.select_for_update(no_key=True).filter(
        pk__in={rating.participant_id for rating in ratings}
    )
    rater_of = dict(people.order_by("pk").values_list("pk", "rater"))
    of_item: dict[int, list[Rating]] = defaultdict(list)
    for rating in sorted(ratings, key=attrgetter("round")):
        of_item[rating.item_id or 0].append(rating)
    locked = locked_items(tagged=not queue.rubric_spec.asks_all_cases_alike).filter(pk__in=listed(of_item))
    items = {item.id: item for item in loaded_rows(locked, only=SETTLING_FIELDS)}
    counted: dict[tuple[int | None, int], list[Rating]] = defaultdict(list)
    for rating in Rating.objects.counted().filter(item__in=listed(of_item)).order_by("place", "pk"):
        counted[rating.item_id, rating.round].append(rating)

    new, changed, tally = [], [], Counter[str]()
    for pk in sorted(of_item):
        item, entered = items[pk], list[int]()
        for rating in of_item[pk]:
            others = counted[pk, rating.round]
            rating.place = next_place(others)
            # They were checked without a lock, so their rater or another import may have got here since.
            earlier = _in_same_turn(others, rating)
            if earlier and Checked.of(earlier).matches(Checked.of(rating), queue.rubric_spec):
                tally["unchanged"] += 1
                continue
            new.append(rating)
            if earlier:
                rating.status = Rating.Status.LATE
                tally["late"] += 1
                continue
            tally["ratings"] += 1
            others.append(rating)
            if rating.round > item.round:
                item.round, item.seen_by, entered = rating.round, "", []
                item.release()
            if rating.round == item.round:
                entered.append(rater_of[rating.participant_id])
        if entered:
            item.mark_rated(*entered)
            changed.append(item)

    insert_rows(new)
    made_by = [each.participant_id for each in new if each.seat != Seat.RECONCILIATION and not each.copy_of]
    for participant, count in Counter(made_by).items():
        add_to(Participant, "rated", count, [participant])
    evaluations = settle(queue, changed, {item.id: counted[item.id, item.round] for item in changed})
    ledger.record(queue.project_id, event, [*new, *evaluations], actor_id=by_id)
    return tally


def _in_same_turn(others: Sequence[Rating], rating: Rating) -> Rating | None:
    for other in others:
        if same_turn(other, rating):
            return other
    return None


def same_turn(one: Rating, other: Rating) -> bool:
    return one.participant_id == other.participant_id and turn_kind(one.seat) == turn_kind(other.seat)
