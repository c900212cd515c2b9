"""Plain tables: a row for each output, or in the wide layout a column for each model."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from evalsite.errors import Refusal
from evalsite.tables import Column, Row, Table
from evalsite.tables.cells import as_name, as_text
from evalsite.tables.columns import (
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
from evalsite.tables.problems import quoted
from runner.formats.chat import conversation, tool_call, tools_of, user_message
from runner.formats.records import STATUSES, CaseRecord, OutputRecord, Record
from runner.formats.source import Source
from runner.formats.values import objects_at

OUTPUT = Column(
    "output",
    (
        "response",
        "answer",
        "completion",
        "reply",
        "generation",
        "prediction",
        "model_output",
        "model_response",
    ),
)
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
    Column("output_attachments", ("output_attachment",)),
    *map(Column, ("grading_notes", "tools", "run", "reasoning", "tool_calls", "turns", "status", "error")),
    *map(Column, ("finish_reason", "model_answered", "first_token_ms", "tokens_estimated", *COUNTED)),
]
LIKE_A_MODEL = re.compile(
    r"gpt|claude|gemini|gemma|llama|mi[sx]tral|qwen|deepseek|grok|sonnet|opus|haiku|bard|vicuna|baseline"
    r"|^(model|system|output|response|answer)[\W_]*\w|[\W_](output|response|answer)$|^o\d|\d\.\d|\db\b|\bv\d",
    re.IGNORECASE,
)
SPREADSHEET_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#ERROR!")
LIKE_A_TAG = frozenset({"category", "language", "difficulty", "topic", "domain", "split", "notes", "comment"})


def read(source: Source) -> Iterator[Record]:
    table = source.open_table(COLUMNS)
    if table.doubts:
        raise table.refusal(" ".join(table.doubts))
    found = set(table.headings)
    wide = source.model_columns = _model_columns(source, table)
    if not wide and not {"output", "output_attachments"} & found:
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

    def parse(row: Row) -> Record:
        if wide:
            given = [heading for heading in wide if row.cells.get(heading) is not None]
            repeat = row.whole("repeat", minimum=0)
            outputs = [OutputRecord(as_name(name), as_text(row.cells[name]), repeat) for name in given]
        else:
            outputs = [output_of(row, row.name("model", required=not source.options.model))]
        for output in outputs:
            if output.text in SPREADSHEET_ERRORS:
                source.count("Outputs that are a spreadsheet's error, where it took the text for a formula")
        return Record(row.line, case_of(row), outputs)

    return table.read(parse)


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
    return row.json(column) if isinstance(row.raw(column), list) else row.text(column).strip() or ()


OUTPUT_FIELDS: dict[str, Callable[[Row, str], Any]] = {
    **dict.fromkeys(("reasoning", "status", "error", "model_answered"), Row.text),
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


def case_of(row: Row) -> CaseRecord:
    messages = row.cell("messages", conversation) if row.has("messages") else []
    if not messages and isinstance(row.raw("prompt"), list):
        messages = row.cell("prompt", conversation)
    elif prompt := row.text("prompt"):
        # Beside `messages`, a prompt either repeats their last question or is the next one.
        asked = [message["content"] for message in messages if message["role"] == "user"]
        if asked[-1:] != [prompt]:
            messages += user_message(prompt)
    case = CaseRecord(
        row.name("case_id"),
        messages,
        row.text("context"),
        row.text("reference"),
        row.text("grading_notes"),
        row.tags(),
        tools_of({"tools": row.json("tools")}) if row.has("tools") else (),
        _files(row, "attachments"),
    )
    if not (case.case_id or messages or case.attachments):
        raise Refusal("The row has neither a prompt nor a case id.")
    return case


def output_of(row: Row, model: str) -> OutputRecord:
    if not any(map(row.has, ("output", "output_attachments", "error", "tool_calls"))):
        raise Refusal("The row has no output cell. In a CSV, put quotes around text that holds a line break.")
    text = row.text("output")
    fields = {name: OUTPUT_FIELDS[name](row, name) for name in row.headings if name in OUTPUT_FIELDS}
    fields["attachments"] = fields.pop("output_attachments", ())
    # People's sheets also use these two headings for their own remarks on an output.
    status, error = fields.pop("status", "").strip().lower(), fields.pop("error", "")
    if status in STATUSES and (status != "error" or error or not text):
        fields.update(status=status, error=error)
    elif not text:
        fields.update(error=error)
    return OutputRecord(model, text, **fields)
