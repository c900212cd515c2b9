"""A file being read: its options, and what the reader has to say about it."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

from evalsite.errors import Refusal
from evalsite.files.tables import Column, Problems, ReadOptions, Table, limits
from evalsite.files.tables.cells import TOO_DEEP, as_prose
from evalsite.files.tables.columns import fold
from evalsite.files.tables.parquet_reader import ParquetFile, is_parquet
from evalsite.files.tables.paths import text_paths
from evalsite.files.tables.text_files import TextFile
from runner.formats.records import Json

Parsed = TypeVar("Parsed")
MOST_PATHS = 30
# Folded headings of the columns that are read whole.
STRUCTURED = (
    "messages",
    "conversation",
    "conversations",
    "tags",
    "tools",
    "checklist",
    "toolcalls",
    "turns",
    "attachments",
    "outputattachments",
)


@dataclass(frozen=True)
class SourceOptions(ReadOptions):
    offers_quotes = True

    format: str = ""
    """Blank to recognise it."""
    model: str = ""
    """The model's name, in place of any in the file."""
    model_columns: Sequence[str] = ()
    """In the wide layout, the headings that are models."""
    companion: Path | None = None
    """A batch's requests, MT-Bench's questions, or lm-evaluation-harness's results."""
    share: float = 1.0
    """Of a file's traces, the random share to take."""


@dataclass(frozen=True)
class Layout:
    """The columns of a file whose format leaves their names to the user. See `Table`."""

    columns: Sequence[Column]
    header: list[str]
    headings: dict[str, str]
    sample: list[Json]
    worksheets: Sequence[str] = ()
    worksheet: str = ""

    @property
    def paths(self) -> list[str]:
        """The texts inside the rows' objects, each of which can be mapped like a column."""
        inner = (
            path
            for cells in self.sample[:5]
            for heading, cell in cells.items()
            if isinstance(cell, list | dict) and fold(heading) not in STRUCTURED
            for path in islice(text_paths(cell, heading), MOST_PATHS)
        )
        return [path for path in dict.fromkeys(inner) if path not in self.header][:MOST_PATHS]


class SourceEntry(NamedTuple):
    line: int
    value: Json


class Source:
    def __init__(self, path: Path, options: SourceOptions | None = None, name: str = "") -> None:
        self.path = path
        self.options = options or SourceOptions()
        self.name = "".join(filter(str.isprintable, name or path.name))
        limits.check_file(path, self.name)
        self.problems = Problems(self.name)
        self.layout: Layout | None = None
        self.model_columns: list[str] = []
        self.task = ""
        """Set by a reader whose case ids are unique only within a task."""
        self.wanted: int | None = None
        """Set by a caller that takes only so many records, for a reader that would otherwise look at them all."""
        self.may_be_under = ""
        """Set by that reader, if the records that it did not look at could put them all under this model."""
        self.models_in_suite: set[str] = set()
        """Set by an import of traces, whose names depend on those of the earlier ones."""
        self.filed_under: Callable[[str], str] = lambda case_id: ""
        """Also set by it: the name that the suite has a trace under, if any."""
        self.traced_models: set[str] = set()
        """Set by a reader of traces: the names that its calls asked for or were answered under."""
        self.fraction_read: Callable[[], float] = lambda: 0.0
        self._table_notes: Sequence[str] = ()
        self._notes: dict[str, None] = {}
        self._counts: Counter[str] = Counter()
        self._repeats: Counter[tuple[str, ...]] = Counter()

    def warn(self, note: str) -> None:
        self._notes[note] = None

    def count(self, what: str, times: int = 1) -> None:
        """A warning that ends with how often it applied."""
        self._counts[what] += times

    @property
    def warnings(self) -> list[str]:
        return [
            *self._table_notes,
            *self._notes,
            *(f"{what}: {times:,}." for what, times in self._counts.items() if times),
        ]

    def next_repeat(self, case_id: str, model: str) -> int:
        """For formats that may ask the same thing twice without numbering the answers."""
        self._repeats[case_id, model] += 1
        return self._repeats[case_id, model]

    def unnamed_model(self) -> str:
        """For formats that do not record the model."""
        if self.options.model:
            return self.options.model
        name = Path(self.name).stem[: limits.NAME_CHARACTERS]
        self.warn(f"The file names no model, so its outputs are under {name!r}. --model sets the name.")
        return name

    def open_table(self, columns: Sequence[Column]) -> Table:
        table = Table(self.path, columns, self.options, self.name)
        self.layout = Layout(
            columns, table.header, table.headings, table.sample, table.worksheets, table.worksheet
        )
        self.problems, self._table_notes = table.problems, table.notes
        self.fraction_read = lambda: table.fraction_read
        return table

    def open_companion(self, path: Path) -> "Source":
        return Source(
            path, replace(self.options, companion=None), path.name if path.suffix else "The second file"
        )

    def required_companion(self, what: str, flag: str) -> "Source":
        """The second file of a format that keeps its prompts apart from its outputs."""
        if self.options.companion is None:
            raise Refusal(f"{self.name} holds no prompts. Add {what} with {flag}.")
        return self.open_companion(self.options.companion)

    def prose(self, cell: object) -> str:
        try:
            return as_prose(cell, json_text=self.options.json_text)
        except Refusal as refusal:
            if isinstance(cell, list | dict) and not self.options.json_text:
                raise Refusal(f"{refusal} To keep the JSON itself as the text, use --json-text.") from None
            raise

    def target(self, value: object) -> str:
        """A harness's reference, where a list is of the answers that it accepts."""
        return "\n".join(map(self.prose, value)) if isinstance(value, list) else self.prose(value)

    def entries(self) -> Iterator[SourceEntry]:
        """The objects of a JSON Lines file or a JSON array, or the rows of a Parquet file."""
        file = (
            ParquetFile(self.path, self.problems)
            if is_parquet(self.path, self.name)
            else TextFile(self.path, self.options.encoding, self.problems)
        )
        self.fraction_read = lambda: file.fraction_read
        for line, value in file.json_values():
            if isinstance(value, dict):
                yield SourceEntry(line, value)
            else:
                self.problems.add(line, "This is not a JSON object.")

    def document(self) -> Json:
        """A file that is one JSON object."""
        with TextFile(self.path, self.options.encoding, self.problems).open() as file:
            return load_object(file, self.path.stat().st_size, self.name)

    def numbered(self, unit: str, values: Iterable[Json], total: int) -> Iterator[SourceEntry]:
        """Entries whose place in the file is a position, not a line."""
        self.problems.unit, number = unit, 0
        self.fraction_read = lambda: number / max(total, 1)
        for number, value in enumerate(values, 1):
            yield SourceEntry(number, value)

    def parse_each(
        self, entries: Iterable[SourceEntry], parse: Callable[[SourceEntry], Parsed | None]
    ) -> Iterator[Parsed]:
        return (parsed for parsed in self.problems.parse_each(entries, parse) if parsed is not None)


def load_object(file: IO[Any], size: int, name: str) -> Json:
    if size > limits.DOCUMENT_BYTES:
        raise Refusal(
            f"{name} is a JSON object over the limit of {limits.DOCUMENT_BYTES // 10**6} MB. Split it."
        )
    text = file.read()
    try:
        value = json.loads(text)
    except RecursionError:
        raise Refusal(f"{name}: {TOO_DEEP}") from None
    except ValueError as error:
        raise Refusal(f"{name} is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise Refusal(f"{name} is not a JSON object.")
    return value
