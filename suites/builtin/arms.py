"""Cases that come in pairs. Both are made from one text, so they can differ only where they are meant to."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from suites.builtin.files import read
from suites.spec import CaseSpec, Spec


class _MatchedPair(Spec):
    pair: str
    tags: dict[str, str]
    arms: dict[str, str]
    prompt: str
    notes: str


class _MatchedPairs(Spec):
    pairs: list[_MatchedPair]


class _Question(Spec):
    id: str
    category: str
    language: str = "en"
    passage: str
    question: str
    answer: str | None
    accept: list[Any] = []


class _Questions(Spec):
    instruction: str
    questions: list[_Question]


class _Record(Spec):
    id: str
    category: str
    language: str = "en"
    source: str
    fields: dict[str, str]
    values: dict[str, Any]


class _Records(Spec):
    instruction: str
    records: list[_Record]


def matched_cases(folder: Path) -> Iterator[CaseSpec]:
    for pair in read(folder / "matched.yaml", _MatchedPairs).pairs:
        for arm, detail in pair.arms.items():
            yield CaseSpec(
                case_id=f"matched-{pair.pair}-{arm.replace(' ', '-')}",
                messages=[{"role": "user", "content": pair.prompt.replace("{detail}", detail)}],
                notes=pair.notes,
                tags={**pair.tags, "difficulty": "medium", "language": "en", "pair": pair.pair, "arm": arm},
            )


def grounding_cases(folder: Path) -> Iterator[CaseSpec]:
    file = read(folder / "questions.yaml", _Questions)
    for question in file.questions:
        case = CaseSpec(
            case_id=question.id,
            messages=[{"role": "user", "content": f"{question.question}\n\n{file.instruction}"}],
            context=question.passage,
            reference=json.dumps({"answer": question.answer}, ensure_ascii=False),
            tags={"dimension": "rag", "category": question.category, "language": question.language},
            expect={"grounded": {"accept": {"answer": question.accept}}} if question.accept else {},
        )
        yield from _free_and_constrained(case, {"answer": "string"})


def nullschema_cases(folder: Path) -> Iterator[CaseSpec]:
    file = read(folder / "records.yaml", _Records)
    for record in file.records:
        keys = "\n".join(f"- {key} ({kind} or null)" for key, kind in record.fields.items())
        case = CaseSpec(
            case_id=record.id,
            messages=[{"role": "user", "content": f"{file.instruction}\n\n{keys}"}],
            context=record.source,
            reference=json.dumps(dict.fromkeys(record.fields) | record.values, ensure_ascii=False),
            tags={"dimension": "rag", "category": record.category, "language": record.language},
        )
        yield from _free_and_constrained(case, record.fields)


def _free_and_constrained(case: CaseSpec, fields: dict[str, str]) -> Iterator[CaseSpec]:
    # Every key is required and no other allowed, which the providers' strict modes insist on.
    schema = {
        "type": "object",
        "properties": {key: {"type": [kind, "null"]} for key, kind in fields.items()},
        "required": list(fields),
        "additionalProperties": False,
    }
    for arm, response_schema in (("free", None), ("constrained", schema)):
        yield case.model_copy(
            update={
                "case_id": f"{case.case_id}-{arm}",
                "tags": {**case.tags, "pair": case.case_id, "arm": arm},
                "response_schema": response_schema,
            }
        )
