"""Plain tables: a row for each output, or in the wide layout a column for each model."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from typing import Any

from evalsite.errors import Refusal
from evalsite.files.tables import Column, Row, Table
from evalsite.files.tables.cells import Binary, as_json, as_name, as_text
from evalsite.files.tables.columns import (
    ATTACHMENTS,
    CASE_ID,
    CONTEXT,
    MESSAGES,
    MODEL,
    PROMPT,
    REFERENCE,
    TAGS,
    fold,
)
from evalsite.files.tables.headers import is_blank
from evalsite.files.tables.problems import quoted
from evalsite.files.tables.rows import Remembered
from runner.formats.chat import (
    chat_in,
    conversation,
    last_reply,
    output_from,
    reply_fields,
    tool_call,
    tools_of,
    user_message,
)
from runner.formats.output_column import FAMILIES, OUTPUT, doubt_about_output
from runner.formats.reasoning import without_reasoning
from runner.formats.records import STATUSES, CaseRecord, Json, OutputRecord, Record
from runner.formats.source import Source
from runner.formats.spreadsheet_errors import fail_if_spreadsheet_error
from runner.formats.values import objects_at
from suites.cases.checklists import CHECKLIST, checklist_in

COUNTED = ("counted_prompt_tokens", "counted_completion_tokens")
COLUMNS = [
    CASE_ID,
    PROMPT,
    MESSAGES,
    MODEL,
    OUTPUT,
    CONTEXT,
    REFERENCE,
    TAGS,
    Column("repeat", ("epoch", "trial")),
    Column("latency_ms"),
    Column("prompt_tokens", ("input_tokens",)),
    Column("reasoning_tokens"),
    Column("final_tokens"),
    Column("cost", ("cost_usd",)),
    ATTACHMENTS,
    CHECKLIST,
    Column("output_attachments", ("output_attachment",)),
    *map(Column, ("grading_notes", "tools", "run", "reasoning", "tool_calls", "turns", "status", "error")),
    *map(Column, ("finish_reason", "model_answered", "first_token_ms", "tokens_estimated", *COUNTED)),
]
LIKE_A_MODEL = re.compile(
    rf"{FAMILIES}"
    r"|^(model|system|output|response|answer)[\W_]*\w|[\W_](output|response|answer)$|^o\d|\d\.\d|\db\b|\bv\d",
    re.IGNORECASE,
)
TOTAL = re.compile(r"\s*((grand )?total|sum|average|mean):?\s*", re.IGNORECASE)
LIKE_A_TAG = frozenset({"category", "language", "difficulty", "topic", "domain", "split", "notes", "comment"})


def read(source: Source) -> Iterator[Record]:
    table = source.open_table(COLUMNS)
    if table.doubts:
        raise table.refusal(" ".join(table.doubts))
    found = set(table.headings)
    wide = source.model_columns = _model_columns(source, table)
    if not wide and (doubt := doubt_about_output(source, table.headings, table.unused, table.sample)):
        # The upload page proposes these headings, and must not propose this one.
        del table.headings["output"]
        raise table.refusal(doubt)
    if (
        not wide
        and not {"output", "output_attachments"} & found
        and not ends_in_reply(table.headings, table.sample[0])
    ):
        raise table.refusal(
            "There is no output column. Name yours with --map output=HEADING or, if each model has its own "
            "column, each of those with --model-column HEADING."
        )
    if not {"prompt", "messages", "case_id", "attachments"} & found:
        raise table.refusal("There is no prompt column. Name yours with --map prompt=HEADING.")
    if not wide and "model" not in found and not source.options.model:
        raise table.refusal(
            "There is no model column. Give the model's name with --model, or use --map model=HEADING."
        )
    if unused := [heading for heading in table.unused if heading not in wide]:
        source.warn(
            f"Columns left out: {', '.join(map(quoted, unused[:20]))}. "
            "--map tag:NAME=HEADING keeps one as a tag."
        )

    # Each model's row repeats its case.
    case_in = Remembered(case_of, lambda column: column not in ("model", "output", *OUTPUT_FIELDS))

    def parse(row: Row) -> Record | None:
        if _is_total(row, wide):
            source.count("Rows of totals, left out")
            return None
        if wide:
            repeat = row.whole("repeat", minimum=0)
            given = [heading for heading in wide if row.cells.get(heading) is not None]
            case = case_of(row)
            outputs = [
                replace(_said(replace(row, headings={"output": name}), as_name(name)), repeat=repeat)
                for name in given
            ]
        else:
            model = row.name("model", required=not source.options.model)
            case, output = case_and_output(row, model, case_in)
            outputs = [output]
        for output in outputs:
            fail_if_spreadsheet_error(source, case, output)
        return Record(row.line, case, outputs)

    return filter(None, table.read(parse))


def _is_total(row: Row, wide: list[str]) -> bool:
    """A row that a spreadsheet's user has added below the data: a label such as Total, and no output."""
    first = next(filterfalse(is_blank, row.cells.values()), None)
    if not (isinstance(first, str) and TOTAL.fullmatch(first)):
        return False
    said = [row.raw("model"), row.raw("output"), row.raw("messages"), *map(row.cells.get, wide)]
    # A case may have the id "sum" and an empty output. It then has a prompt as well.
    return [cell for cell in (*said, row.raw("prompt")) if not is_blank(cell)] in ([], [first])


def _model_columns(source: Source, table: Table) -> list[str]:
    """Unasked, columns are taken for models only when all that are left over read like models' names."""
    if chosen := source.options.model_columns:
        by_fold = {fold(heading): heading for heading in table.header}
        if missing := [name for name in chosen if fold(name) not in by_fold]:
            raise table.refusal(f"There is no column {quoted(missing[0])}.")
        return [name if name in table.header else by_fold[fold(name)] for name in chosen]
    rest = [heading for heading in table.unused if fold(heading) not in LIKE_A_TAG]
    if source.options.format == "wide":
        return [*rest, *(table.headings[name] for name in ("output", "model") if name in table.headings)]
    if {"output", "model"} & set(table.headings) or source.options.model:
        return []
    if len(rest) < 2 or not all(map(LIKE_A_MODEL.search, rest)):
        return []
    source.warn(f"Each of these columns was read as one model's outputs: {', '.join(map(quoted, rest))}.")
    return rest


def _files(row: Row, column: str) -> Any:
    if isinstance(row.raw(column), Binary):
        return [row.raw(column)]
    return row.json(column) if isinstance(row.raw(column), list) else row.text(column).strip() or ()


OUTPUT_FIELDS: dict[str, Callable[[Row, str], Any]] = {
    **dict.fromkeys(("status", "error", "model_answered"), Row.text),
    "reasoning": Row.prose,
    **dict.fromkeys(("run", "finish_reason"), Row.name),
    **dict.fromkeys(
        ("repeat", "prompt_tokens", "reasoning_tokens", "final_tokens", *COUNTED),
        partial(Row.whole, minimum=0),
    ),
    **dict.fromkeys(("latency_ms", "first_token_ms", "cost"), partial(Row.decimal, minimum=0)),
    "tokens_estimated": lambda row, name: row.text(name).lower() == "true",
    "tool_calls": lambda row, name: [tool_call(call) for call in objects_at(row.entries(name))],
    "turns": lambda row, name: row.cell(name, conversation),
    "output_attachments": _files,
}


def _reference(row: Row) -> str:
    """Data sets often list the accepted answers. A list of one leaves no doubt."""
    cell = row.raw("reference")
    if isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], str) and not row.json_text:
        return row.cell("reference", lambda answers: as_text(answers[0]))
    return row.prose("reference")


def case_of(row: Row) -> CaseRecord:
    messages = row.cell("messages", conversation) if row.has("messages") else []
    if not messages and (chat := chat_in(row.raw("prompt"))):
        messages = chat
    elif prompt := row.prose("prompt"):
        # Beside `messages`, a prompt either repeats their last question or is the next one.
        asked = [message["content"] for message in messages if message["role"] == "user"]
        if asked[-1:] != [prompt]:
            messages += user_message(prompt)
    case = CaseRecord(
        row.name("case_id"),
        messages,
        row.prose("context"),
        _reference(row),
        row.prose("grading_notes"),
        row.tags(),
        tools_of({"tools": row.json("tools")}) if row.has("tools") else (),
        _files(row, "attachments"),
        checklist=checklist_in(row),
    )
    if not (case.case_id or messages or case.attachments):
        raise Refusal("The row has neither a prompt nor a case id.")
    return case


def ends_in_reply(headings: Mapping[str, str], cells: Json) -> bool:
    """Whether the row's messages can supply the output that it has no column for."""
    messages = chat_in(cells.get(headings.get("messages", "")))
    return len(messages) > 1 and messages[-1]["role"] == "assistant"


def case_and_output(
    row: Row, model: str, case_in: Callable[[Row], CaseRecord] = case_of
) -> tuple[CaseRecord, OutputRecord]:
    case = case_in(row)
    if "messages" in row.headings and not {"output", "output_attachments"} & row.headings.keys():
        if not (at := last_reply(case.messages)):
            raise Refusal("The messages hold no question followed by an assistant's reply.")
        said = OutputRecord(model, **reply_fields(row.json("messages")[at]))
        return replace(case, messages=without_reasoning(case.messages[:at])[0]), _described(row, said)
    if not any(map(row.has, ("output", "output_attachments", "error", "tool_calls"))):
        raise Refusal("The row has no output cell. In a CSV, put quotes around text that holds a line break.")
    said = _said(row, model)
    if (
        said.text
        and len(case.messages) > 1
        and case.messages[-1] == {"role": "assistant", "content": said.text}
    ):
        # The messages are the whole chat. Left in the case, this reply would be shown with every model's.
        case = replace(case, messages=case.messages[:-1])
    return case, _described(row, said)


def _said(row: Row, model: str) -> OutputRecord:
    """The output cell, as text or as the assistant's messages."""
    cell = row.raw("output")
    # A model can write JSON that looks like a message. Text is a message only where the prompt's text is too.
    wrapped = not isinstance(cell, str) or (not row.raw("messages") and chat_in(row.raw("prompt")))
    if (
        wrapped
        and not row.json_text
        and (chat := chat_in(cell))
        and chat[0]["role"] == chat[-1]["role"] == "assistant"
    ):
        given = as_json(cell)
        return output_from(model, given if isinstance(given, list) else given.get("messages") or [given])
    return OutputRecord(model, row.prose("output"))


def _described(row: Row, said: OutputRecord) -> OutputRecord:
    """The output with what the row's other cells say of it."""
    if OUTPUT_FIELDS.keys().isdisjoint(row.headings):
        return said
    text = said.text
    fields = {name: OUTPUT_FIELDS[name](row, name) for name in row.headings if name in OUTPUT_FIELDS}
    fields["attachments"] = fields.pop("output_attachments", ())
    # People's sheets also use these two headings for their own remarks on an output.
    status, error = fields.pop("status", "").strip().lower(), fields.pop("error", "")
    if status in STATUSES and (status != "error" or error or not text):
        fields.update(status=status, error=error)
    elif not text:
        fields.update(error=error)
    return replace(said, **{name: value for name, value in fields.items() if value or value == 0})
