"""Storing a checked file of ratings in short transactions, and exactly once however often that is cut short."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain
from typing import Any, NamedTuple

from django.db import transaction

from annotation.models.imports import RatingImport
from annotation.models.queues import Queue
from annotation.models.ratings import Rating
from annotation.rating.arrivals import store_ratings
from annotation.rating.interventions import reopen_as_imported
from annotation.rating.settlement import note_revision
from evalsite.background.interpreter import seldom_collecting
from evalsite.background.job_queue import NO_PROGRESS, Cancelled, Progress
from evalsite.db.batches import batched
from evalsite.db.bulk_insert import row_maker
from evalsite.db.faults import is_disk_full
from evalsite.db.sqlite.page_cache import roomy_cache
from evalsite.errors import Refusal
from suites.criteria.answers import Answers

# Raters wait while a batch is stored.
ITEMS_PER_BATCH = 1_024


class Arrival(NamedTuple):
    """A checked row. Batches hold these as lists, so a new field goes last and has its column's default."""

    item: int
    participant: int
    seat: str
    round: int
    swapped: bool
    scores: Answers
    both_bad: bool
    comment: str
    line: int
    not_blind: bool | None = None


SCORES = Arrival._fields.index("scores")


@dataclass(frozen=True)
class Imported:
    ratings: int
    unchanged: int
    """Rows that the queue already had, or that the file repeats."""
    left_out: int
    late: int
    """Rows whose rater gave the item another rating here during the import. They are kept, uncounted."""
    not_needed: int = 0
    """Rows that a search has not asked for. They are kept, and count if it comes to."""


def accept(source: RatingImport, items: Iterable[Sequence[Arrival]]) -> RatingImport:
    """Save a new import with each item's rows. The last write commits to all of them."""
    source.save()
    for batch in batched(items, ITEMS_PER_BATCH):
        source.batches.create(rows=list(_packed(chain.from_iterable(batch))))
    source.accepted = True
    source.save(update_fields=["accepted"])
    return source


def _packed(rows: Iterable[Arrival]) -> Iterator[Sequence[Any]]:
    """Scores that an earlier row has too are given as that row's number, so they are parsed and hashed only once."""
    first: dict[int, int] = {}
    for number, row in enumerate(rows):
        earlier = first.setdefault(id(row.scores), number)
        yield row if earlier == number else (*row[:SCORES], earlier, *row[SCORES + 1 :])


@seldom_collecting()
@roomy_cache()
def store(source: RatingImport, progress: Progress = NO_PROGRESS) -> Imported:
    """Store what is left of an accepted import. Several processes may do so at once."""
    queue, total = source.queue, source.waiting
    try:
        while source.waiting or source.reopened:
            # Stopping now would leave half of the file.
            with suppress(Cancelled):
                progress(total - source.waiting, total, "Storing ratings, which cannot be cancelled")
            source = _store_batch(queue, source.pk)
    except Exception as fault:
        if is_disk_full(fault):
            raise Refusal(
                f"The server's disk is full, with {source.waiting:,} ratings still to store. They are safe. "
                "Free some space, and a worker or the next import into this queue stores them."
            ) from fault
        raise
    return Imported(source.ratings, source.unchanged, source.left_out, source.late, source.not_needed)


@transaction.atomic
def _store_batch(queue: Queue, source_id: int) -> RatingImport:
    source = RatingImport.objects.select_for_update().get(pk=source_id)
    if batch := source.batches.order_by("pk").first():
        ratings = list(_ratings(source, batch.rows))
        for outcome, count in store_ratings(queue, ratings, "ratings.imported", source.by_id).items():
            setattr(source, outcome, getattr(source, outcome) + count)
        note_revision(queue)
        source.waiting -= len(batch.rows)
        source.save()
        batch.delete()
    if source.reopened and not source.waiting:
        # Last, so that each item has the earlier score that estimates keep until its new round.
        reopen_as_imported(queue, dict(source.reopened), source.by)
        source.reopened = []
        source.save(update_fields=["reopened"])
    return source


def _ratings(source: RatingImport, rows: list[list[Any]]) -> Iterator[Rating]:
    make, tick = row_maker(Rating), timedelta(microseconds=1)
    for item, participant, seat, number, swapped, scores, both_bad, comment, line, *later in rows:
        columns = {
            "item_id": item,
            "participant_id": participant,
            "seat": seat,
            "round": number,
            "swapped": swapped,
            "scores": rows[scores][SCORES] if isinstance(scores, int) else scores,
            "both_bad": both_bad,
            "comment": comment,
            # The times keep the file's order, which is all that tells how a rater drifted.
            "created_at": source.created_at + line * tick,
            "not_blind": later[0] if later else None,
        }
        yield make(columns)
