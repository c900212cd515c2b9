"""Bringing items up to date with their ratings, and publishing the agreed scores as evaluations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.models.queues import Item, Participant, Queue
from annotation.models.ratings import Rating, Seat
from annotation.rating.consensus import Consensus, consensus
from annotation.rating.disputes import place_disputes
from annotation.rating.known_models import mark_known_by_raters
from annotation.signals import lent_items_changed, steering_wanted
from evalsite.db.batches import batched
from evalsite.db.bulk_insert import insert_rows, row_maker, update_rows
from evalsite.db.prepared import add_to, update
from grading.evaluations import retire
from grading.models.evaluations import Evaluation, scores_and_detail
from grading.models.samples import SampleCase
from suites.models.cases import Traits

PROGRESS_FIELDS = (
    "state", "stage", "round", "seen_by", "skips", "swapped", "lease", "lease_until", "disputed", "resolution",
    "evaluation", "settled_at",
)  # fmt: skip
SETTLING_FIELDS = (*PROGRESS_FIELDS, "case", "output", "pair", "sample_case", "in_overlap")
"""All that `settle` reads of an item."""
_make_evaluation = row_maker(Evaluation)
_raters_step = ContextVar("raters_step", default=False)


def locked_items(*, tagged: bool = True) -> QuerySet[Item]:
    """Items held against other writers until the transaction ends. `tagged` adds each case's traits as `tags`."""
    items = Item.objects.select_for_update(of=["self"]).order_by("pk")
    return items.annotate(tags=Traits("case__")) if tagged else items  # type: ignore[no-redef]


def counted_ratings(items: Iterable[Item]) -> dict[int, list[Rating]]:
    """By item id, the ratings of the item's present round that count, in order."""
    rounds = {item.pk: item.round for item in items}
    found: dict[int, list[Rating]] = {pk: [] for pk in rounds}
    for rating in Rating.objects.counted().filter(item_id__in=rounds).order_by("place", "pk"):
        if rating.item_id and rating.round == rounds[rating.item_id]:
            found[rating.item_id].append(rating)
    return found


def next_place(ratings: Sequence[Rating]) -> int:
    return ratings[-1].place + 1 if ratings else 0


def note_revision(queue: Queue, *, routine: bool = False) -> None:
    """`routine` is for a rater's own step that unsettles no item, and whose moves are noted in `tally.py`."""
    Queue.objects.filter(pk=queue.pk).update(revision=F("revision") + 1, basis=F("basis") + int(not routine))


def note_recount(queue: Queue) -> None:
    """For a change to items that alters the queue's counts, and is no reason for a search to look again."""
    add_to(Queue, "basis", 1, [queue.pk])


@contextmanager
def raters_step() -> Iterator[None]:
    """A rater waits for this work, so any look that it makes due, in whichever queue, is left to a job."""
    token = _raters_step.set(True)
    try:
        yield
    finally:
        _raters_step.reset(token)


def steer_on_commit(queue: Queue, *, thorough: bool = True) -> None:
    """A fault there is logged, and must not hide from a rater that their rating is stored."""
    soon = _raters_step.get()
    transaction.on_commit(
        lambda: steering_wanted.send(Queue, queue=queue, thorough=thorough, soon=soon), robust=True
    )


def _evaluations(
    queue: Queue, items: Sequence[Item], results: Sequence[Consensus], ratings: Mapping[int, Sequence[Rating]]
) -> dict[int, Evaluation]:
    """By item id, the unsaved evaluations of those that are settled."""
    settled = [pair for pair in zip(items, results, strict=True) if pair[1].answers is not None]
    if not settled:
        return {}
    rubric, grader_id, evaluations = queue.rubric_spec, queue.drawn.grader_id, {}
    for item, result in settled:
        agreed = result.answers or {}
        answered = [*agreed.values()].count(None) < len(agreed)
        scores, answers = scores_and_detail(rubric, agreed)
        detail: dict[str, object] = {
            "resolution": result.resolution,
            "ratings": [each.id for each in ratings[item.id]],
            **answers,
        }
        if result.decided_by:
            detail["decided_by"] = result.decided_by
        columns = {
            "grader_id": grader_id,
            "status": Evaluation.Status.SCORED if answered else Evaluation.Status.ABSTAINED,
            "scores": scores,
            "detail": detail,
            "created_at": item.settled_at,
            **item.target,
        }
        evaluations[item.id] = _make_evaluation(columns)
    return evaluations


def _advance(item: Item, result: Consensus, ratings: Sequence[Rating], now: datetime) -> None:
    if result.answers is not None:
        item.release()
        item.state, item.settled_at = Item.State.SETTLED, now
    elif item.state == Item.State.ASIDE:
        item.release()
    elif (item.stage, item.disputed) != (result.stage, list(result.disputed)) or item.settled_at:
        # Whoever holds the lease was given a seat that no longer exists.
        item.release()
        item.state, item.settled_at, item.skips = Item.State.OPEN, None, 0
    if result.answers is None and item.sample_case_id is None:
        item.release()
        item.state, item.skips = Item.State.PARKED, 0
    item.stage, item.disputed, item.resolution = result.stage, list(result.disputed), result.resolution
    if ratings:
        # The next reviewer gets the sides that fewer have had.
        sides = [rating.swapped for rating in ratings if rating.seat == Seat.REVIEW]
        lean = sides.count(True) - sides.count(False)
        item.swapped = lean < 0 if lean else not ratings[0].swapped


def settle(queue: Queue, items: Sequence[Item], ratings: Mapping[int, Sequence[Rating]]) -> list[Evaluation]:
    """Save `locked_items` as their counted ratings leave them. Returns the evaluations for the ledger."""
    was_settled = [item for item in items if item.settled_at]
    retired = was_settled and retire(
        queue.drawn.grader_id,
        outputs=[item.output_id for item in was_settled if item.output_id],
        pairs=[item.pair_id for item in was_settled if item.pair_id],
        cases=[item.case_id for item in was_settled if queue.of_cases],
    )
    change = Counter(item.sample_case_id for item in items if not item.is_awaited)
    were_together, rubric, now = _together(items), queue.rubric_spec, timezone.now()
    # One step at a time for all the items is quicker than all the steps for one item at a time.
    results = [
        consensus(
            ratings[item.id],
            rubric.criteria if rubric.asks_all_cases_alike else rubric.applicable(item.tags),
            queue.tolerance,
            queue.reviews_for(item),
        )
        for item in items
    ]
    for item, result in zip(items, results, strict=True):
        if item.settled_at and result.answers is None and item.round == 1:
            # Its scores were open to the leads while it was settled.
            looked = queue.participants.filter(looked_at__gte=item.settled_at)
            item.mark_seen(*looked.values_list("rater", flat=True))
        _advance(item, result, ratings[item.id], now)
    change.subtract(item.sample_case_id for item in items if not item.is_awaited)
    published = _evaluations(queue, items, results, ratings)
    insert_rows([*published.values()])
    for item in items:
        item.evaluation_id = evaluation.id if (evaluation := published.get(item.id)) else None
    place_disputes(queue, items, ratings, were_together)
    if len(items) == 1:
        update(items[0], PROGRESS_FIELDS)
    else:
        update_rows(items, PROGRESS_FIELDS)
    if back := [item.pk for item in was_settled if not item.settled_at]:
        mark_known_by_raters(queue, back)
    count_unsettled(change)
    if queue.lends:
        lent_items_changed.send(Queue, queue=queue, items=[item.pk for item in items])
    if queue.finds_best or (queue.stopped_models and back):
        steer_on_commit(queue, thorough=bool(back))
    return [*(retired or ()), *published.values()]


def _together(items: Iterable[Item]) -> list[int]:
    return [item.pk for item in items if item.state == Item.State.TOGETHER]


def reassign_disputes(queue: Queue, user_id: int | None = None) -> None:
    """Decide again who has the queue's open disputes, or one reviewer's, after a change in who may take part."""
    disputes = queue.items.filter(
        stage=Item.Stage.ADJUDICATION, state__in=[Item.State.OPEN, Item.State.TOGETHER]
    )
    if user_id:
        disputes = disputes.filter(ratings__participant__rater__user=user_id)
    for ids in batched(sorted(set(disputes.values_list("pk", flat=True)))):
        with transaction.atomic():
            items = list(locked_items().filter(pk__in=ids))
            place_disputes(queue, items, counted_ratings(items), _together(items))
            Item.objects.bulk_update(items, ["state"])
            note_recount(queue)


def reassign_disputes_of(user_id: int | None) -> None:
    theirs = Queue.objects.filter(disputes=Queue.Disputes.TOGETHER, participants__rater__user=user_id or 0)
    for queue in theirs:
        reassign_disputes(queue, user_id)


def count_unsettled(change: Mapping[int | None, int]) -> None:
    """Add to sample cases' counts of unsettled items."""
    by_amount = defaultdict(list)
    for sample_case_id, amount in change.items():
        if amount and sample_case_id:
            by_amount[amount].append(sample_case_id)
    for amount, ids in by_amount.items():
        add_to(SampleCase, "unsettled", amount, ids)


def release_held(participant: Participant) -> None:
    held = Item.objects.filter(
        queue_id=participant.queue_id, state=Item.State.LEASED, lease__participant=participant
    )
    held.update(state=Item.State.OPEN, lease=None, lease_until=None)
