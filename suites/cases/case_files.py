"""Cases from a table file, a YAML file or a list of mappings."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from evalsite.errors import Refusal
from evalsite.files.tables import Column, Row, Table
from evalsite.files.tables.cells import as_messages
from evalsite.files.tables.columns import ATTACHMENTS, CASE_ID, CONTEXT, MESSAGES, PROMPT, REFERENCE, TAGS
from evalsite.files.yaml_files import load_yaml, read_text, validate
from suites.cases.checklists import CHECKLIST, checklist_in
from suites.cases.spec import CaseSpec
from suites.media.sources import MediaSource

_CONVERSATION = re.compile(r"""\s*\[\s*\{\s*["'](role|content)["']\s*:""")
COLUMNS = (
    replace(CASE_ID, required=True),
    PROMPT,
    MESSAGES,
    CONTEXT,
    REFERENCE,
    Column("notes", ("grading_notes",)),
    TAGS,
    ATTACHMENTS,
    Column("tools"),
    Column("response_schema"),
    Column("expect"),
    CHECKLIST,
)
FIRST_COLUMNS = tuple(Column("messages", ("conversation",)) if each is MESSAGES else each for each in COLUMNS)
"""See `Origin.first_reading`."""


def table_cases(
    table: Table, media: MediaSource, keep: Callable[[CaseSpec], CaseSpec], *, unwrap: bool
) -> Iterator[CaseSpec]:
    if not table.doubts and not {"prompt", "messages"} & table.headings.keys():
        raise table.refusal("There is no prompt or messages column. Name yours with --map prompt=HEADING.")
    return table.read(lambda row: keep(_row_case(row, media, unwrap)))


def _row_case(row: Row, media: MediaSource, unwrap: bool) -> CaseSpec:
    prompt, messages = row.text("prompt"), row.cell("messages", partial(as_messages, unwrap=unwrap))
    checklist = checklist_in(row)
    # HealthBench keeps a whole conversation under `prompt`.
    if checklist and not messages and _CONVERSATION.match(prompt):
        prompt, messages = "", row.messages("prompt")
    if not messages and not prompt.strip():
        raise Refusal("The case has no prompt or messages.")
    content = {
        "case_id": row.name("case_id", required=True),
        "messages": messages or [{"role": "user", "content": prompt}],
        "tags": row.tags(),
        "checklist": checklist,
        "attachments": media.attach(row.raw("attachments")),
        **{column: row.text(column) for column in ("context", "reference", "notes")},
        **{column: row.json(column) for column in ("tools", "response_schema", "expect")},
    }
    case = validate(content, CaseSpec, "case")
    if prompt.strip() and prompt != case.prompt:
        raise Refusal("The prompt is not the last user message of the messages. Give one or the other.")
    return case


def yaml_cases(path: Path, name: str, media: MediaSource) -> Iterator[CaseSpec]:
    listed = load_yaml(read_text(path), f"cases file {name}")
    if not isinstance(listed, list):
        raise Refusal(f"{name} must be a list of cases, each starting with '- case_id: ...'.")
    return listed_cases(listed, name, media)


def listed_cases(listed: Any, name: str, media: MediaSource) -> Iterator[CaseSpec]:
    for number, content in enumerate(listed, 1):
        if not isinstance(content, Mapping):
            raise Refusal(f"Case {number} of {name} must be made of 'key: value' lines.")
        case = validate(content, CaseSpec, f"case {content.get('case_id', number)} of {name}")
        yield case.model_copy(update={"attachments": media.attach(case.attachments)})
