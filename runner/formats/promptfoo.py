"""promptfoo results. A candidate is a provider with a prompt, and a case is a test's variables."""

import json
from collections import defaultdict
from collections.abc import Iterator

from evalsite.errors import Refusal
from evalsite.tables.cells import as_name
from runner.formats.chat import conversation, user_message
from runner.formats.records import CaseRecord, Json, OutputRecord, Record, Score, content_id
from runner.formats.source import Entry, Source
from runner.formats.values import (
    count_at,
    dig,
    name_at,
    number_at,
    object_at,
    objects_at,
    short_tags,
    text_at,
    token_counts,
)

FAILED_ASSERTION = 1


def read(source: Source) -> Iterator[Record]:
    document = source.document()
    rows = objects_at(document, "results", "results") or objects_at(document, "results")
    rows.sort(key=lambda row: (count_at(row, "testIdx") or 0, count_at(row, "promptIdx") or 0))
    prompts = list(dict.fromkeys(map(_prompt_key, rows)))
    columns: defaultdict[tuple[str, str], set[int | None]] = defaultdict(set)
    for row in rows:
        columns[_provider(row), _prompt_key(row)].add(count_at(row, "promptIdx"))

    def candidate(row: Json) -> str:
        name, key = _provider(row), _prompt_key(row)
        if len(prompts) > 1:
            label = text_at(row, "prompt", "label")
            readable = 0 < len(label) <= 40 and label.isprintable() and "{{" not in label
            name += f" / {label if readable else f'prompt {prompts.index(key) + 1}'}"
        # One provider can be listed twice with different settings and no label.
        if len(columns[_provider(row), key]) > 1:
            name += f" #{(count_at(row, 'promptIdx') or 0) + 1}"
        return as_name(name)

    def parse(entry: Entry) -> Record:
        row, model = entry.value, candidate(entry.value)
        sent = _messages(text_at(row, "prompt", "raw"))
        variables = object_at(row, "testCase", "vars") or object_at(row, "vars")
        asked = sent if len(prompts) == 1 else user_message(_shown(variables))
        case_id = content_id(variables)
        case = CaseRecord(case_id, asked, tags=short_tags(object_at(row, "testCase", "metadata")))
        usage = object_at(row, "response", "tokenUsage")
        replied = dig(row, "response", "output") is not None or row.get("failureReason") == FAILED_ASSERTION
        output = OutputRecord(
            model,
            text_at(row, "response", "output"),
            repeat=source.next_repeat(case_id, model),
            error="" if replied else text_at(row, "error") or "The provider gave no output.",
            finish_reason=name_at(row, "response", "finishReason"),
            latency_ms=None if dig(row, "response", "cached") else number_at(row, "latencyMs"),
            cost=number_at(row, "cost"),
            **token_counts(
                count_at(usage, "prompt"),
                count_at(usage, "completion"),
                count_at(usage, "completionDetails", "reasoning"),
            ),
            own_prompt=[] if sent == asked else sent,
            scores=_scores(row) if replied else [],
        )
        return Record(entry.line, case, [output])

    return source.parse_each(source.numbered("result", rows, len(rows)), parse)


def _provider(row: Json) -> str:
    return name_at(row, "provider", "label") or name_at(row, "provider", "id")


def _prompt_key(row: Json) -> str:
    return text_at(row, "prompt", "label") or text_at(row, "promptId")


def _messages(prompt: str) -> list[Json]:
    """A chat prompt is recorded as its JSON."""
    try:
        return (prompt.lstrip().startswith("[") and conversation(json.loads(prompt))) or user_message(prompt)
    except (ValueError, RecursionError, Refusal):
        return user_message(prompt)


def _shown(variables: Json) -> str:
    if len(variables) == 1:
        return text_at(*variables.values())
    return (
        "\n\n".join(f"{text_at(name)}: {text_at(value)}" for name, value in variables.items())
        or "(No variables)"
    )


def _scores(row: Json) -> list[Score]:
    """The overall score and pass, and each named metric. A test with no assertions has no score."""
    if not objects_at(row, "gradingResult", "componentResults"):
        return []
    reason = text_at(row, "gradingResult", "reason")
    named = object_at(row, "namedScores")
    return [
        Score("score", number_at(row, "score"), reason),
        Score("pass", number_at(row, "success"), reason),
        *(
            Score(as_name(name), number_at(value))
            for name, value in named.items()
            if name not in ("score", "pass")
        ),
    ]
