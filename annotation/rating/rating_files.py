"""Reading a table of people's ratings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from annotation.models.ratings import Rating, Seat
from annotation.rating.answers import Entry
from evalsite.errors import Refusal
from evalsite.tables import Column, Problems, ReadOptions, Row, Table
from evalsite.tables.columns import CASE_ID, MODEL, RATER, fold
from evalsite.tables.problems import quoted
from suites.rubrics.spec import Rubric

WINNERS = {
    **dict.fromkeys(("a", "modela", "left"), "left"),
    **dict.fromkeys(("b", "modelb", "right"), "right"),
    **dict.fromkeys(("tie", "draw"), "tie"),
    **dict.fromkeys(("bothbad", "tiebothbad"), "both_bad"),
}
SEATS = {"": Seat.REVIEW, "review": Seat.REVIEW, "adjudication": Seat.ADJUDICATION, "lead": Seat.LEAD}
MAX_ROUND = 1_000


@dataclass(frozen=True, slots=True)
class Named:
    model: str
    repeat: int | None = None


@dataclass(frozen=True, slots=True)
class RatingRow:
    line: int
    case_id: str
    outputs: tuple[Named, ...]
    """The output, or the pair's two in the order shown, so that the first is the entry's "left"."""
    rater: str
    entry: Entry
    seat: str = Seat.REVIEW
    round: int = 1


def _columns(rubric: Rubric | None) -> list[Column]:
    common = [
        replace(CASE_ID, required=True),
        replace(RATER, required=True),
        Column("comment", ("comments", "note", "notes")),
        *map(Column, ("seat", "round", "rating_status")),
    ]
    if rubric is None:
        sides = [Column(f"model_{side}", required=True) for side in "ab"]
        winner = Column("winner", ("choice", "preference", "vote"), required=True)
        return [*common, *sides, winner, Column("repeat_a"), Column("repeat_b")]
    criteria = [Column(criterion.name, required=not criterion.applies_to) for criterion in rubric.criteria]
    return [*criteria, *common, replace(MODEL, required=True), Column("repeat")]


def _parse(rubric: Rubric | None, row: Row) -> RatingRow | None:
    # An export with its history holds ratings that did not count, and they must not start to.
    if row.name("rating_status").lower() not in ("", Rating.Status.COUNTED):
        return None
    if rubric is None:
        outputs = [
            Named(row.name(f"model_{side}", required=True), row.whole(f"repeat_{side}")) for side in "ab"
        ]
        winner = row.name("winner", required=True)
        by_model = {output.model: side for output, side in zip(outputs, ("left", "right"), strict=True)}
        choice, named = WINNERS.get(fold(winner)), by_model.get(winner)
        if not (choice or named):
            raise Refusal(f"The winner is a, b, tie or both_bad, not {quoted(winner)}.")
        entry = Entry(choice=choice or named, comment=row.text("comment"))
    else:
        outputs = [Named(row.name("model", required=True), row.whole("repeat"))]
        scores = {c.name: row.whole(c.name) for c in rubric.criteria if c.name in row.headings}
        entry = Entry(scores=scores, comment=row.text("comment"))
    if (seat := SEATS.get(row.name("seat").lower())) is None:
        raise Refusal(f"The seat is review or adjudication, not {quoted(row.name('seat'))}.")
    if (number := row.whole("round", minimum=1) or 1) > MAX_ROUND:
        raise Refusal(f"The round is at most {MAX_ROUND}.")
    case_id, rater = row.name("case_id", required=True), row.name("rater", required=True)
    return RatingRow(row.line, case_id, tuple(outputs), rater, entry, seat, number)


def read_ratings(
    rubric: Rubric | None, path: Path, options: ReadOptions | None = None, name: str = ""
) -> tuple[Iterator[RatingRow], Problems]:
    """The file's rows, by this rubric or as pairs, and the list to which their faults are added."""
    table = Table(path, _columns(rubric), options, name)
    return filter(None, table.read(lambda row: _parse(rubric, row))), table.problems
