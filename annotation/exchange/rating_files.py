"""Reading a table of people's ratings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from annotation.models.queues import Queue
from annotation.models.ratings import Rating, Seat
from annotation.rating.answers import Entry
from evalsite.errors import Refusal
from evalsite.files.tables import Column, Problems, ReadOptions, Row, Table
from evalsite.files.tables.problems import quoted
from evalsite.files.tables.rows import Remembered
from evalsite.text.names import is_id
from suites.criteria.answers import Answers
from suites.criteria.shown import Shown
from suites.rubrics.blank_findings import BlankFindings
from suites.rubrics.rating_columns import rating_columns, side_suffixes
from suites.rubrics.spec import Rubric

SEATS = {
    "": Seat.REVIEW,
    "review": Seat.REVIEW,
    "adjudication": Seat.ADJUDICATION,
    "reconciliation": Seat.RECONCILIATION,
    "lead": Seat.LEAD,
}
MAX_ROUND = 1_000
# The colon keeps it apart from any criterion's column.
NOT_BLIND = "rating:not_blind"
ITEM_ROUND = "item:round"


@dataclass(frozen=True, slots=True)
class Named:
    model: str
    repeat: int | None = None
    run: int | None = None


class RatingRow(NamedTuple):
    line: int
    case_id: str
    outputs: tuple[Named, ...]
    """The output, or the pair's two in the order shown, so that the first is the entry's "left". A case has none."""
    rater: str
    entry: Entry
    seat: str = Seat.REVIEW
    round: int = 1
    not_asked: tuple[str, ...] = ()
    """Criteria whose blank is not "cannot judge", since this adjudication or resolution had no say on them."""
    not_blind: bool = False
    offered: Answers | None = None
    """For each open criterion of which the file says so, an answer that ticks the added options that the rater had."""
    unseated: bool = False
    """Whether its file has no way to say that a rating is an adjudication."""
    item_round: int = 1
    """The round that the item had reached, in which it may have no rating yet."""


def _named(row: Row, suffix: str) -> Named:
    run = row.name(f"run{suffix}")
    model, repeat = row.name(f"model{suffix}", required=True), row.whole(f"repeat{suffix}")
    return Named(model, repeat, int(run) if is_id(run) else None)


def _not_asked(row: Row, scores: Mapping[str, object]) -> tuple[str, ...]:
    listed = f", {row.text('disputed').strip()}, "
    others = [name for name in scores if f", {name}, " not in listed]
    return tuple(name for name in others if scores[name] is None) if len(others) < len(scores) else ()


def _outputs(rubric: Rubric, row: Row) -> tuple[Named, ...]:
    return tuple(_named(row, side) for side in side_suffixes(rubric))


def _said(rubric: Rubric, row: Row) -> RatingRow | None:
    """All of the row but for its line, who rated and what they rated."""
    # An export with its history holds ratings that did not count, and they must not start to.
    if row.name("rating_status").lower() not in ("", Rating.Status.COUNTED):
        return None
    scores = {c.name: c.read_cell(row) for c in rubric.criteria if c.column.name in row.headings}
    entry = Entry(scores=scores, comment=row.text("comment"))
    if (seat := SEATS.get(row.name("seat").lower())) is None:
        raise Refusal(f"The seat is review, adjudication or reconciliation, not {quoted(row.name('seat'))}.")
    number, reached = (row.whole(column, minimum=1) or 1 for column in ("round", ITEM_ROUND))
    if max(number, reached) > MAX_ROUND:
        raise Refusal(f"The round is at most {MAX_ROUND}.")
    not_asked = _not_asked(row, entry.scores) if entry.scores and seat != Seat.REVIEW else ()
    not_blind = row.name(NOT_BLIND).lower() not in ("", "false", "no", "0")
    offered = {
        criterion.name: criterion.checked(row.entries(column), Shown())
        for criterion in rubric.open_criteria
        if row.text(column := criterion.offered_column.name).strip()
    }
    return RatingRow(
        0, "", (), "", entry, seat, number, not_asked, not_blind, offered, "seat" not in row.headings, reached
    )


def read_ratings(
    queue: Queue, path: Path, options: ReadOptions | None = None
) -> tuple[Iterator[RatingRow], Problems]:
    """The file's rows, and the list to which their faults are added."""
    rubric = queue.rubric_spec
    exported = map(Column, ("round", "rating_status", "disputed", NOT_BLIND, ITEM_ROUND))
    offered = [criterion.offered_column for criterion in rubric.open_criteria]
    table = Table(path, [*rating_columns(rubric), *exported, *offered], options)
    naming = {name + side for name in ("model", "run", "repeat") for side in side_suffixes(rubric)}
    outputs_in = Remembered(partial(_outputs, rubric), naming.__contains__)
    # A few criteria on a short scale allow few different answers, so most rows repeat an earlier one's.
    # A pair's winner may be given as a model's name, so those columns are part of its answer.
    others = {"case_id", "rater", *(() if rubric.pairwise else naming)}
    said_in = Remembered(partial(_said, rubric), lambda column: column not in others)
    blanks = BlankFindings(rubric)

    def parse(row: Row) -> RatingRow | None:
        if not (said := said_in(row)):
            return None
        case_id, rater = row.name("case_id", required=True), row.name("rater", required=True)
        # An export has seats, and its blanks are never in doubt.
        if blanks.names and said.unseated:
            blanks.count(row, rater, said.entry.scores or {})
        return RatingRow(row.line, case_id, outputs_in(row), rater, *said[4:])

    def rows() -> Iterator[RatingRow]:
        yield from filter(None, table.read(parse))
        if not table.problems.found:
            blanks.check()

    return rows(), table.problems
