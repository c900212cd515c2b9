"""One row of a table, read by the caller's column names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar

from evalsite.errors import Refusal
from evalsite.files.tables import cells
from evalsite.files.tables.numbers import parse_count, parse_number
from evalsite.files.tables.paths import text_paths, value_at
from evalsite.files.tables.problems import quoted

Value = TypeVar("Value")
LARGEST_WHOLE = 2**31 - 1
REMEMBERED_CHARACTERS = 200_000


# Not frozen, since that would make each of a file's rows three times as slow to create.
@dataclass(slots=True)
class Row:
    """A column that the file lacks reads as blank. A cell that cannot be read raises `Refusal`."""

    line: int
    cells: Mapping[str, Any]
    """By the file's own headings."""
    headings: Mapping[str, str]
    """Our column's name to the file's heading."""
    decimal_marks: Mapping[str, str | None]
    json_text: bool = False
    """See `ReadOptions`."""

    def has(self, column: str) -> bool:
        """Whether the row has this cell at all, even an empty one."""
        return self.headings.get(column) in self.cells

    def raw(self, column: str) -> Any:
        return self.cells.get(self.headings[column]) if column in self.headings else None

    def text(self, column: str) -> str:
        """Exactly as in the file."""
        return self.cell(column, cells.as_text) if column in self.headings else ""

    def prose(self, column: str) -> str:
        """As `text`, but an object is refused unless the user asked for its JSON."""
        if (value := self.raw(column)) is None:
            return ""
        if type(value) is str:
            return self.cell(column, cells.storable)
        if value and isinstance(value, list | dict) and not self.json_text:
            heading = self.headings[column]
            paths = text_paths(value, heading)
            path = max(islice(paths, 50), key=lambda path: len(value_at(self.cells, path) or ""), default="")
            advice = (
                f"Its text may be in {quoted(path)}: choose that with --map {column}=HEADING. "
                if path
                else ""
            )
            raise Refusal(
                f"{heading}: {quoted(self.text(column))} is a JSON object or list, not text. "
                f"{advice}To keep the JSON itself as the text, use --json-text."
            )
        return self.cell(column, partial(cells.as_prose, json_text=self.json_text))

    def name(self, column: str, *, required: bool = False) -> str:
        """An id or a name, trimmed."""
        name = self.cell(column, cells.as_name) if column in self.headings else ""
        if required and not name:
            raise Refusal(f"{self.headings.get(column, column)} is blank.")
        return name

    def decimal(self, column: str, *, minimum: float | None = None) -> float | None:
        return self._number(column, parse_number, minimum)

    def whole(self, column: str, *, minimum: int | None = None) -> int | None:
        """With a `minimum` the number is a count, in which a mark before three digits groups thousands."""
        number = self._number(column, parse_number if minimum is None else parse_count, minimum)
        if number is None:
            return None
        if abs(number) > LARGEST_WHOLE:
            raise Refusal(f"{self.headings[column]}: {number:g} is too large.")
        if not number.is_integer():
            raise Refusal(f"{self.headings[column]}: {number} is not a whole number.")
        return int(number)

    def _number(self, column: str, parse: Callable[..., float | None], minimum: float | None) -> float | None:
        if column not in self.headings:
            return None
        heading = self.headings[column]
        number = self.cell(column, lambda cell: parse(cell, self.decimal_marks.get(heading)))
        if number is not None and minimum is not None and number < minimum:
            raise Refusal(f"{heading}: {number:g} is less than {minimum:g}.")
        return number

    def json(self, column: str) -> Any:
        return self.cell(column, cells.as_json)

    def entries(self, column: str) -> list[Any]:
        """A JSON list, or text split at semicolons."""
        return self.cell(column, cells.as_list) if column in self.headings else []

    def messages(self, column: str = "messages") -> list[dict[str, Any]]:
        return self.cell(column, cells.as_messages)

    def tags(self) -> dict[str, str]:
        """From the `tags` column and every `tag:NAME` column."""
        tags = self.cell("tags", cells.as_tags) if "tags" in self.headings else {}
        for column in self.headings:
            if column.startswith("tag:"):
                cells.add_tag(tags, column.removeprefix("tag:"), self.raw(column))
        return tags

    def cell(self, column: str, convert: Callable[[Any], Value]) -> Value:
        try:
            return convert(self.cells.get(self.headings[column]) if column in self.headings else None)
        except Refusal as refusal:
            raise Refusal(f"{self.headings[column]}: {refusal}") from None


class Remembered(Generic[Value]):
    """Parses a part of each row, and only once for rows that are alike there.

    The part is the columns for which `reads` is true: to `parse`, the file has no others. Rows share a result, so
    never change one in place.
    """

    def __init__(self, parse: Callable[[Row], Value], reads: Callable[[str], bool]) -> None:
        self._parse, self._reads = parse, reads
        self._headings: Mapping[str, str] = {}
        self._part: dict[str, str] = {}
        self._results: dict[str, Value] = {}
        self._size = 0

    def __call__(self, row: Row) -> Value:
        if self._size > REMEMBERED_CHARACTERS or (
            row.headings is not self._headings and row.headings != self._headings
        ):
            self._headings, self._results, self._size = row.headings, {}, 0
            self._part = {column: heading for column, heading in row.headings.items() if self._reads(column)}
        # Python takes 1, 1.0 and True for one key, but spells them apart. The dots stand for a missing cell.
        key = repr([row.cells.get(heading, ...) for heading in self._part.values()])
        if key not in self._results:
            self._results[key] = self._parse(
                Row(row.line, row.cells, self._part, row.decimal_marks, row.json_text)
            )
            self._size += len(key)
        return self._results[key]
