"""Ratings made elsewhere, taken through the same consensus as those made here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from unicodedata import normalize

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotation.models.queues import Item, Participant, Queue, Rater
from annotation.models.ratings import Rating, Seat
from annotation.rating.answers import Answer, checked_answer
from annotation.rating.participants import people_who_rate
from annotation.rating.rating_files import RatingRow, read_ratings
from annotation.rating.settling import counted_ratings, locked_items, next_place, note_revision, settle
from evalsite import ledger
from evalsite.batching import batched
from evalsite.errors import Refusal
from evalsite.forms import on_disk
from evalsite.inserting import insert_rows
from evalsite.jobqueue import NO_PROGRESS, Progress
from evalsite.tables import Problems, ReadOptions
from evalsite.tables.problems import quoted

ITEMS_PER_TRANSACTION = 2_000


@dataclass(frozen=True)
class Imported:
    ratings: int
    unchanged: int
    """Rows that the queue already had, or that the file repeats."""
    left_out: int


@dataclass(frozen=True, slots=True)
class _Target:
    item: int
    outputs: tuple[tuple[int, int], ...]
    """The run and repeat of the output, or of the pair's `a` and `b`."""
    criteria: list[str]


@dataclass(frozen=True, slots=True)
class _Checked:
    rater: str
    seat: str
    round: int
    swapped: bool
    answer: Answer
    at: datetime


class _NotInQueue(Refusal):
    pass


def _folded(name: str) -> str:
    return normalize("NFKC", name).casefold()


class _Spellings:
    """One person under two spellings would count as two reviewers, and agree with themselves."""

    def __init__(self, queue: Queue) -> None:
        self._members = {_folded(each.username): each.username for each in people_who_rate(queue.project)}
        self._raters = set(Rater.objects.filter(project=queue.project).values_list("name", flat=True))
        self._seen = {_folded(name): name for name in self._raters}

    def rater(self, name: str) -> str:
        if name in self._raters:
            return name
        folded = _folded(name)
        if member := self._members.get(folded):
            return member
        if (twin := self._seen.setdefault(folded, name)) != name:
            raise Refusal(
                f"The raters {quoted(twin)} and {quoted(name)} look like one person. "
                "Spell them the same, or give them different names."
            )
        return name


def _targets(queue: Queue) -> dict[tuple[str, ...], list[_Target]]:
    """The queue's items, by case id and model names."""
    model = dict(queue.drawn.runs.values_list("pk", "model"))
    sides = ("pair__a", "pair__b") if queue.pairwise else ("output",)
    columns = [f"{side}__{column}" for side in sides for column in ("run", "repeat")]
    targets = defaultdict(list)
    for pk, key, tags, *rest in queue.items.values_list("pk", "case__key", "case__tags", *columns).iterator():
        outputs = tuple(zip(rest[::2], rest[1::2], strict=True))
        targets[key, *(model[run] for run, _ in outputs)].append(
            _Target(pk, outputs, queue.criteria_for(tags))
        )
    return targets


def _target(queue: Queue, targets: dict[tuple[str, ...], list[_Target]], row: RatingRow) -> _Target:
    named = sorted(row.outputs, key=lambda output: output.model)
    what = f"case {row.case_id!r} with {' and '.join(repr(output.model) for output in named)}"
    # A queue has one run of each model, so the repeat is all that can tell its items apart.
    found = [
        target
        for target in targets.get((row.case_id, *(output.model for output in named)), ())
        if all(
            output.repeat in (None, repeat) for output, (_, repeat) in zip(named, target.outputs, strict=True)
        )
    ]
    if not found:
        raise _NotInQueue(
            f"Queue {queue} has no item for {what}. To leave such rows out, add --skip-unmatched."
        )
    if len(found) > 1:
        raise Refusal(f"{len(found)} items fit {what}. Add the repeat to say which.")
    return found[0]


def _checked(queue: Queue, target: _Target, row: RatingRow, began: datetime) -> _Checked:
    swapped = queue.pairwise and row.outputs[0].model > row.outputs[1].model
    for name, score in (row.entry.scores or {}).items():
        if score is not None and name not in target.criteria:
            raise Refusal(f"{name} does not apply to case {row.case_id!r}, so it must be blank.")
    answer = checked_answer(queue, row.entry, target.criteria, swapped)
    # The times keep the file's order, which is all that tells how a rater drifted.
    return _Checked(row.rater, row.seat, row.round, swapped, answer, began + timedelta(microseconds=row.line))


def _already_stored(queue: Queue) -> dict[tuple[int, int, str, bool], Answer]:
    ratings = Rating.objects.filter(
        item__queue=queue, status__in=[Rating.Status.WITHDRAWN, Rating.Status.COUNTED]
    )
    columns = ("item", "round", "participant__rater__name", "seat", "scores", "both_bad", "comment")
    return {
        (item, number, rater, seat == Seat.LEAD): Answer(*answer)
        for item, number, rater, seat, *answer in ratings.values_list(*columns).iterator()
    }


def _same(first: Answer, second: Answer) -> bool:
    """An adjudication holds only the disputed criteria, and its export has the others blank."""
    first, second = (
        replace(answer, scores={name: score for name, score in answer.scores.items() if score is not None})
        for answer in (first, second)
    )
    return first == second


def _participants(queue: Queue, names: Iterable[str]) -> dict[str, Participant]:
    people = {person.username: person for person in people_who_rate(queue.project)}
    found = {}
    for name in names:
        rater, _ = Rater.objects.get_or_create(
            project=queue.project, name=name, defaults={"user": people.get(name)}
        )
        found[name], _ = queue.participants.get_or_create(rater=rater)
    return found


def _ratings(
    item: Item, rows: Sequence[_Checked], counted: list[Rating], who: dict[str, Participant]
) -> Iterator[Rating]:
    for row in sorted(rows, key=lambda row: row.round):
        if row.round > item.round:
            item.round, item.seen_by = row.round, ""
            item.release()
            counted.clear()
        rating = Rating(
            participant_id=who[row.rater].pk,
            item_id=item.pk,
            seat=row.seat,
            round=row.round,
            swapped=row.swapped,
            place=next_place(counted),
            created_at=row.at,
            **vars(row.answer),
        )
        if row.round == item.round:
            counted.append(rating)
            item.mark_seen(who[row.rater].rater_id)
        yield rating


@transaction.atomic
def _store(queue: Queue, by_item: dict[int, list[_Checked]]) -> None:
    given = Counter(row.rater for rows in by_item.values() for row in rows)
    who = _participants(queue, given)
    # Raters lock their own row before an item, and so does this.
    for name, count in sorted(given.items()):
        Participant.objects.filter(pk=who[name].pk).update(rated=F("rated") + count)
    for ids in batched(by_item):
        items = list(locked_items().filter(pk__in=ids))
        counted = counted_ratings(items)
        new = [rating for item in items for rating in _ratings(item, by_item[item.pk], counted[item.pk], who)]
        insert_rows(new)
        ledger.record(queue.project_id, "ratings.imported", [*new, *settle(queue, items, counted)])
    note_revision(queue)


def import_rows(
    queue: Queue,
    rows: Iterable[RatingRow],
    problems: Problems,
    *,
    skip_unmatched: bool = False,
    progress: Progress = NO_PROGRESS,
) -> Imported:
    """Check every row, then store them in file order. A file with any fault stores nothing."""
    if queue.state == Queue.State.CLOSED:
        raise Refusal(f"Queue {queue} is closed. Open it again to import ratings.")
    targets, known, began = _targets(queue), _already_stored(queue), timezone.now()
    by_item: dict[int, list[_Checked]] = defaultdict(list)
    tally: Counter[str] = Counter()
    spellings = _Spellings(queue)

    def take(row: RatingRow) -> str:
        try:
            target = _target(queue, targets, row)
        except _NotInQueue:
            if skip_unmatched:
                return "left_out"
            raise
        if (rater := spellings.rater(row.rater)) != row.rater:
            row = replace(row, rater=rater)
        checked = _checked(queue, target, row, began)
        key = (target.item, row.round, row.rater, row.seat == Seat.LEAD)
        if key not in known:
            known[key] = checked.answer
            by_item[target.item].append(checked)
            return "ratings"
        if not _same(known[key], checked.answer):
            raise Refusal(f"{row.rater} has already rated this item, and differently.")
        return "unchanged"

    for outcome in problems.parse_each(rows, take):
        tally[outcome] += 1
        progress(tally.total(), None, "Checking ratings")
    for ids in batched(by_item, ITEMS_PER_TRANSACTION):
        _store(queue, {pk: by_item[pk] for pk in ids})
    return Imported(tally["ratings"], tally["unchanged"], tally["left_out"])


def import_ratings(
    queue: Queue,
    path: Path,
    options: ReadOptions | None = None,
    *,
    name: str = "",
    skip_unmatched: bool = False,
) -> Imported:
    rows, problems = read_ratings(queue.rubric.spec if queue.rubric else None, path, options, name)
    return import_rows(queue, rows, problems, skip_unmatched=skip_unmatched)


def import_upload(
    queue: Queue, upload: UploadedFile, options: ReadOptions, *, skip_unmatched: bool
) -> Imported:
    with on_disk(upload) as path:
        return import_ratings(queue, path, options, name=upload.name or "", skip_unmatched=skip_unmatched)
