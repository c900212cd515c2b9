"""How the start of a file would be read. Nothing is imported."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from django.utils.crypto import salted_hmac

from annotation.exchange.options import ImportOptions, before_and_after_redaction
from annotation.queues.viewer import preview_shown
from annotation.rating.previewed_outputs import last_prompt
from evalsite.errors import Refusal
from evalsite.files.tables.cells import as_text
from evalsite.files.tables.paths import value_at
from evalsite.models.projects import Project
from evalsite.text.masking import Reach, mask_for
from runner.formats.detection import Format, recognise
from runner.formats.records import Json, OutputRecord, Record
from runner.formats.source import Source
from runner.importing.known_traces import as_first_imported
from runner.importing.redaction import redacted
from suites.redaction.detectors import Rules

MODEL_COLUMN = "model_column"
CHECKED_ROWS = 100
SHOWN_OUTPUTS = 6
SHOWN_CHARACTERS = 400
EXAMPLE_CHARACTERS = 120
NAMED_MODELS = 4
# If one model wrote more than this share of the outputs, a guess at whose one is would mostly be right.
TELLING_SHARE = 2 / 3
CASE_USES = (
    "case_id",
    "prompt",
    "model",
    "context",
    "reference",
    "tags",
    "tag",
    "grading_notes",
    "checklist",
)
LONGEST_LABEL = 40


@dataclass(frozen=True)
class PreviewColumn:
    heading: str
    use: str
    """One of `Preview.uses`, `tag:NAME`, `model_column`, or blank for a column that is left out."""
    example: str


@dataclass(frozen=True)
class PreviewRow:
    case_id: str
    prompt: str
    model: str
    output: str


@dataclass
class Preview:
    format: str = ""
    worksheets: list[str] = field(default_factory=list)
    worksheet: str = ""
    uses: list[str] = field(default_factory=list)
    """The names that this format's columns can be mapped to."""
    columns: list[PreviewColumn] = field(default_factory=list)
    rows: list[PreviewRow] = field(default_factory=list)
    has_votes: bool = False
    warnings: list[str] = field(default_factory=list)
    problem: str = ""
    """Why the file cannot be imported as it stands. Only its first rows are checked."""


def preview_outputs(
    project: Project, path: Path, suite: str, options: ImportOptions, name: str = "", *, blind: bool = False
) -> Preview:
    """A `blind` preview ties no output to its model, so that its reader can go on to rate them. Any other is a look."""
    preview, originals, records = Preview(), list[Record](), list[Record]()
    source = Source(path, options, name)
    source.wanted = CHECKED_ROWS

    def read(format: Format) -> Iterator[Record]:
        for original, record in islice(before_and_after_redaction(source, format, options), CHECKED_ROWS):
            originals.append(original)
            records.append(record)
            yield record

    try:
        format = recognise(source)
        preview.format, filed = format.name, read(format)
        if format.of_traces:
            # A trace's model depends on what the suite holds.
            filed = as_first_imported(project, suite, source, filed, redacting=options.redacts)
        for place, record in enumerate(filed):
            if format.of_traces:
                output = replace(records[place].outputs[0], model=record.outputs[0].model)
                records[place] = replace(records[place], outputs=[output])
        source.problems.check()
    except Refusal as refusal:
        preview.problem = str(refusal)
    rows = (_row(record, output) for record in records for output in record.outputs)
    preview.rows = _blind_rows(records) if blind else list(islice(rows, SHOWN_OUTPUTS))
    if source.may_be_under:
        preview.rows = [replace(row, model=f"{row.model} or {source.may_be_under}") for row in preview.rows]
    preview.has_votes = any(not vote.empty for record in records for vote in record.votes)
    preview.warnings = source.warnings
    if layout := source.layout:
        preview.worksheets, preview.worksheet = list(layout.worksheets), layout.worksheet
        preview.uses = [column.name for column in layout.columns]
        uses = {heading: ours for ours, heading in layout.headings.items()}
        uses |= dict.fromkeys(source.model_columns, MODEL_COLUMN)
        preview.columns = [
            PreviewColumn(heading, uses.get(heading, ""), _example(layout.sample, heading))
            for heading in dict.fromkeys([*layout.header, *layout.paths])
        ]
    if blind:
        preview.columns = [*map(_blind_column, preview.columns)]
    else:
        preview_shown(_shown(originals, records, preview.columns))
    return preview


def _shown(
    originals: list[Record], records: list[Record], columns: list[PreviewColumn]
) -> list[tuple[Record, OutputRecord]]:
    """The outputs in the preview's rows, and those that serve as examples of their columns.

    Each is given as the file has it too, since the import may redact it otherwise or not at all.
    """
    found, clean = (
        [(record, output) for record in each for output in record.outputs] for each in (originals, records)
    )
    examples = {column.example for column in columns if column.use.partition(":")[0] not in CASE_USES}
    first: dict[tuple[str, str], int] = {}
    for place, (_, output) in enumerate(found):
        first.setdefault((output.model, _cut(output.text.strip(), EXAMPLE_CHARACTERS)), place)
    places = {
        *range(len(found))[:SHOWN_OUTPUTS],
        *(place for (_, text), place in first.items() if text and text in examples),
    }
    shown = [found[place] for place in places]
    # The file may have been imported already, with redaction.
    stored = [redacted(replace(record, outputs=[output]), Rules())[0] for record, output in shown]
    return [*shown, *(clean[place] for place in places), *((record, record.outputs[0]) for record in stored)]


def _blind_rows(records: list[Record]) -> list[PreviewRow]:
    found = [(record, output) for record in records for output in record.outputs]
    counts = Counter(output.model for _, output in found)
    if not counts or max(counts.values()) > TELLING_SHARE * len(found):
        return [replace(_row(*each), output=_size_of(each[1])) for each in found[:SHOWN_OUTPUTS]]
    names, more = sorted(counts), len(counts) - NAMED_MODELS
    listed = [*names[:NAMED_MODELS], f"{more:,} more"] if more > 0 else names
    either = f"{', '.join(listed[:-1])} or {listed[-1]}"
    hide = mask_for(*names, reach=Reach.MENTIONS).hide_in_step
    # The file's order would tell the models, and a file's name or an error's words may too.
    found.sort(
        key=lambda each: salted_hmac(__name__, ascii((each[1].model, each[1].text, each[0].line))).digest()
    )
    rows = []
    for record, output in sorted(found[:SHOWN_OUTPUTS], key=lambda each: _row(*each).prompt):
        row = _row(record, replace(output, text=hide(output.text[: 2 * SHOWN_CHARACTERS])))
        rows.append(replace(row, model=either, output=row.output if output.text else _size_of(output)))
    return rows


def _size_of(output: OutputRecord) -> str:
    if output.text:
        return f"({len(output.text):,} character{'s' * (len(output.text) > 1)})"
    parts = {"(tool calls)": output.tool_calls, "(an error)": output.error, "(files)": output.attachments}
    return next((words for words, part in parts.items() if part), "")


def _blind_column(column: PreviewColumn) -> PreviewColumn:
    """The examples are of the first row, beside its model. A column that has no use yet may hold outputs."""
    is_label = not column.use and len(column.example) <= LONGEST_LABEL
    if is_label or not column.example or column.use.partition(":")[0] in CASE_USES:
        return column
    return replace(column, example="(not shown)")


def _row(record: Record, output: OutputRecord) -> PreviewRow:
    calls = [f"{call['function']['name']}({call['function']['arguments']})" for call in output.tool_calls]
    shown = output.text or "\n".join(calls) or output.error or as_text(output.attachments or "")
    return PreviewRow(record.case.case_id, _cut(last_prompt(record.case.messages)), output.model, _cut(shown))


def _example(sample: list[Json], heading: str) -> str:
    for cells in sample:
        with suppress(Refusal):
            if text := as_text(cells.get(heading, value_at(cells, heading))).strip():
                return _cut(text, EXAMPLE_CHARACTERS)
    return ""


def _cut(text: str, length: int = SHOWN_CHARACTERS) -> str:
    return text if len(text) <= length else text[:length] + "…"
