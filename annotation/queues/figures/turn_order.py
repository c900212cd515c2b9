"""Finds the items that a file or a lead chose to rate before the queue's random order reached them.

Reused ratings are treated as a file's. Their own queue lends only what it has settled, which is no random sample.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, Min, OuterRef, Q, QuerySet, Value

from annotation.models.queues import Item, Queue
from annotation.models.ratings import Rating
from annotation.queues.figures.open_items import unit_column
from grading.models.samples import Sample
from grading.scores.label_batches import MOST_UNSAMPLED
from grading.scores.reviews import OutOfTurn
from grading.stats.estimate import is_provisional


class _Line(NamedTuple):
    batch: int | None
    route: str
    runs: tuple[int, ...]


class _Place(NamedTuple):
    unit: int
    case: int
    handed_out: bool
    """Whether the queue itself gave it to its first reviewer."""
    reviewed: bool
    rated: bool
    """By a reviewer, or by a lead's resolution."""
    passed_over: bool


def _first_ratings() -> QuerySet[Rating]:
    return Rating.objects.filter(round=1, place=0)


def _begun(as_of: datetime | None) -> Exists | Value:
    """Whether an item's ratings had begun by then. With no time, all of them count."""
    return Exists(Rating.objects.filter(item=OuterRef("pk"), created_at__lte=as_of)) if as_of else Value(True)


def _lines(queue: Queue, as_of: datetime | None) -> dict[_Line, list[_Place]]:
    """The items in their order, apart for each batch, routed value and model, since each has its own pace."""
    on_site = Exists(_first_ratings().filter(item=OuterRef("pk"), assignment__isnull=False))
    items = queue.items.exclude(sample_case=None).exclude(state=Item.State.ASIDE).order_by("position")
    own = (
        unit_column(queue.drawn),
        "case",
        _begun(as_of),
        on_site,
        "stage",
        "round",
        "evaluation",
        "skips",
        "lease",
    )
    rows = items.values_list(*own, "sample_case__batch", "route", *(f"{side}__run" for side in queue.sides))
    lines: dict[_Line, list[_Place]] = defaultdict(list)
    for (
        unit,
        case,
        begun,
        handed_out,
        stage,
        turn,
        evaluation,
        skips,
        lease,
        batch,
        route,
        *runs,
    ) in rows.iterator():
        handed_out, reviewed = begun and handed_out, begun and (stage != Item.Stage.FIRST or turn > 1)
        rated = reviewed or (begun and evaluation is not None)
        passed_over = not (rated or handed_out or skips or lease)
        lines[_Line(batch, route, tuple(runs))].append(
            _Place(unit, case, handed_out, reviewed, rated, passed_over)
        )
    return lines


def _next_gap(line: Sequence[_Place], start: int) -> int:
    return next((at for at in range(start, len(line)) if line[at].passed_over), len(line))


def _ends(line: Sequence[_Place]) -> tuple[int, int]:
    """How far the queue itself has got, and how far files have."""
    end = max((at for at, place in enumerate(line, 1) if place.handed_out), default=0)
    return end, max((at for at, place in enumerate(line, 1) if place.reviewed), default=0)


def _with_many_gaps(sample: Sample, lines: Mapping[_Line, Sequence[_Place]]) -> set[int | None]:
    """The runs of which files passed over too much, in all their lines together. None stands for a queue of cases.

    One gap is a large share of a short line, and must not make the rest of that line look chosen.
    """
    batches = sample.batches.values_list("pk", "size", "taken")
    stands_for: dict[int | None, float] = {pk: size / max(taken, 1) for pk, size, taken in batches}
    stands_for[None] = sample.first_cases.count() / max(sample.first_taken, 1)
    excess: dict[int | None, float] = defaultdict(float)
    for key, line in lines.items():
        end, last = _ends(line)
        if reached := max(end, last):
            gaps = sum(place.passed_over for place in line[end:last]) / reached
            for run in key.runs or [None]:
                excess[run] += (gaps - MOST_UNSAMPLED) * len(line) * stands_for[key.batch]
    return {run for run, amount in excess.items() if amount > 1e-9}


def _reached(line: Sequence[_Place], few_gaps: bool) -> int:
    """How far the order has got. Files take it further if they are too little out of order to matter."""
    end, last = _ends(line)
    ragged = line[_next_gap(line, end) : last]
    passed_over = sum(place.passed_over for place in ragged)
    least = min(passed_over, len(ragged) - passed_over)
    if few_gaps or least <= MOST_UNSAMPLED * sum(place.rated for place in line):
        end = max(end, last)
    return _next_gap(line, end)


def out_of_turn(sample: Sample, as_of: datetime | None = None) -> OutOfTurn:
    queue = Queue.objects.get(sample=sample)
    waits = Q(state=Item.State.OPEN, stage=Item.Stage.FIRST)
    untouched = queue.items.filter(waits | ~Q(_begun(as_of)) if as_of else waits)
    # A search asks a file for its ratings in order.
    if (
        not sample.random
        or queue.finds_best
        or (gap := untouched.aggregate(at=Min("position"))["at"]) is None
    ):
        return OutOfTurn()
    if not _first_ratings().filter(item__queue=queue, item__position__gte=gap, assignment=None).exists():
        return OutOfTurn()
    waiting: set[int] = set()
    counted: set[int] = set()
    not_handed_out: set[int] = set()
    lines = _lines(queue, as_of)
    many_gaps = _with_many_gaps(sample, lines)
    for key, line in lines.items():
        end = _reached(line, many_gaps.isdisjoint(key.runs or [None]))
        # A file's first rows can be in order by chance, which is no reason to leave out all its others.
        too_few = is_provisional(
            len({place.case for place in line[:end] if place.rated and place.handed_out})
        )
        (counted if too_few else waiting).update(place.unit for place in line[end:] if place.rated)
        if any(place.rated for place in line[end:]):
            not_handed_out.update(place.unit for place in line if place.rated and not place.handed_out)
    return OutOfTurn(frozenset(waiting), frozenset(counted), frozenset(not_handed_out))
