"""Chatbot Arena battles: two conversations that share their opening, and a vote."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evalsite.errors import Refusal
from evalsite.files.tables import Column, Row, Table
from evalsite.files.tables.cells import as_json, as_prose, as_text
from evalsite.files.tables.columns import CASE_ID, PROMPT, RATER, fold
from evalsite.files.tables.problems import quoted
from runner.formats.chat import chat_in, conversation, last_reply, reply_fields, user_message
from runner.formats.records import CaseRecord, Json, OutputRecord, Record, Vote, content_id
from runner.formats.source import Source
from runner.formats.spreadsheet_errors import fail_if_spreadsheet_error
from runner.formats.values import short_tags

COLUMNS = [
    replace(CASE_ID, synonyms=("question_id", "id")),
    PROMPT,
    replace(RATER, synonyms=(*RATER.synonyms, "judge_hash")),
    *(Column(f"model_{side}", required=True) for side in "ab"),
    *(Column(f"conversation_{side}") for side in "ab"),
    *(Column(f"response_{side}", (f"output_{side}", f"answer_{side}")) for side in "ab"),
    *map(Column, ("winner", "winner_model_a", "winner_model_b", "winner_tie", "turn", "language", "anony")),
]
WINNERS = {
    **dict.fromkeys(("a", "modela", "left"), "a"),
    **dict.fromkeys(("b", "modelb", "right"), "b"),
    **dict.fromkeys(("bothbad", "tiebothbad"), "both_bad"),
    # MT-Bench records a tie when its judge's choice changed with the order of the two.
    **dict.fromkeys(("tie", "tieinconsistent"), "tie"),
}
# Such as MT-Bench's `gpt4_pair`. A version is required, since Claude and Gemma are people's names too.
MODEL_AS_JUDGE = re.compile(
    r"(^|/)(chatgpt|gpt[-_ ]?(\d|oss)|deepseek|(llama|qwen|mi[sx]tral|grok)[-_ ]?(\d|large|max)"
    r"|(claude|gemini|gemma)-(v?\d|opus|sonnet|haiku|instant|pro|flash))"
    r"|^(llm|ai|auto|model)[-_ ]?(as[-_ ]a[-_ ])?(judge|rater|eval)|^llm$|^reward[-_ ]?model",
    re.IGNORECASE,
)


def turn_id(case_id: str, turn: int) -> str:
    return case_id if turn == 1 else f"{case_id}/turn{turn}"


def has_battles(source: Source) -> bool:
    """Columns headed Model A and Model B with nothing more are two models' outputs."""
    with suppress(Refusal):
        found = set(Table(source.path, COLUMNS, source.options, source.name).headings)
        signs = {"conversation_a", "response_a", "winner", "winner_model_a"}
        return {"model_a", "model_b"} <= found and bool(signs & found)
    return False


def read(source: Source) -> Iterator[Record]:
    table = source.open_table(COLUMNS)
    if not table.doubts and not {"conversation_a", "response_a"} & set(table.headings):
        raise table.refusal(
            "It holds votes but no conversations. Import the outputs, then this with `queue import`."
        )
    if not table.doubts and not {"conversation_a", "prompt"} & set(table.headings):
        raise table.refusal("There is no prompt column. Name yours with --map prompt=HEADING.")
    return (record for record in table.read(lambda row: _battle(source, row)) if record)


def _battle(source: Source, row: Row) -> Record | None:
    models = [row.name(f"model_{side}", required=True) for side in "ab"]
    if models[0] == models[1]:
        source.count("Battles of a model against itself, left out")
        return None
    sides = [_conversation(row, side) for side in "ab"]
    opening = next((at for at, message in enumerate(sides[0]) if message["role"] == "assistant"), 0)
    if not opening or sides[0][:opening] != sides[1][:opening] or (last_reply(sides[1]) or 0) < opening:
        raise Refusal("The two conversations do not open with the same question and a reply to it.")
    outputs = []
    for model, messages in zip(models, sides, strict=True):
        end = last_reply(messages) or opening
        outputs.append(OutputRecord(model, turns=messages[opening:end], **reply_fields(messages[end])))
    # The same two conversations are the same battle, whichever is on the left.
    battle = content_id(dict(zip(models, sides, strict=True)))
    case_id, turn = row.name("case_id") or battle, row.whole("turn") or 1
    case = CaseRecord(
        turn_id(case_id, turn),
        sides[0][:opening],
        tags=short_tags({"language": row.raw("language")}),
    )
    winner = _winner(row)
    lost = [output for output in outputs if fail_if_spreadsheet_error(source, case, output)]
    if winner and lost:
        source.count("Votes on an output that the spreadsheet has lost, left out")
        winner = ""
    if winner and row.text("anony").lower() == "false":
        source.count("Votes cast with the models' names in view, left out")
        winner = ""
    if not winner:
        return Record(row.line, case, outputs)
    # Numbered within the battle and not by line, so that a file in another order adds no vote twice.
    rater = row.name("rater") or f"unnamed voter {source.next_repeat(case.case_id, battle)}"
    return Record(
        row.line,
        case,
        outputs,
        [Vote(rater, winner, by_model="@" not in rater and bool(MODEL_AS_JUDGE.search(rater)))],
    )


def _conversation(row: Row, side: str) -> list[Json]:
    if row.has(f"conversation_{side}"):
        messages = row.cell(f"conversation_{side}", conversation)
        # MT-Bench stores the whole conversation with a vote on each of its turns.
        asked = [at for at, message in enumerate(messages) if message["role"] == "user"]
        turn = row.whole("turn", minimum=1) or len(asked)
        return messages[: asked[turn]] if turn < len(asked) else messages
    # The Kaggle release holds each turn's text in a JSON list. Copies of it often hold plain text.
    if row.has("winner_model_a") and (prompts := _turns(row.text("prompt"))):
        replies = row.cell(f"response_{side}", _replies)
    elif chat := chat_in(row.raw("prompt")):
        return [*chat, {"role": "assistant", "content": row.prose(f"response_{side}")}]
    else:
        prompts, replies = [row.prose("prompt")], [row.prose(f"response_{side}")]
    return [
        message
        for prompt, reply in zip(prompts, replies, strict=False)
        for message in (*user_message(as_text(prompt)), {"role": "assistant", "content": as_prose(reply)})
    ]


def _turns(text: str) -> list[Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(turns := json.loads(text), list) and all(isinstance(t, str | None) for t in turns):
            return turns
    return []


def _replies(cell: object) -> list[Any]:
    if not isinstance(replies := as_json(cell), list):
        raise Refusal("The prompt is a list of turns, so this must be one too.")
    return replies


def _winner(row: Row) -> str:
    marked = [name for name in ("model_a", "model_b", "tie") if row.whole(f"winner_{name}")]
    given = row.name("winner") or "".join(marked)
    if given and fold(given) not in WINNERS:
        raise Refusal(f"The winner {quoted(given)} is not model_a, model_b, tie or both_bad.")
    return WINNERS.get(fold(given), "")
