"""Records as the fields of cases and outputs, and when two statements of a case are the same case."""

import hashlib
import json
from dataclasses import fields
from operator import attrgetter
from typing import Any

from runner.formats.reasoning import reasoning_apart
from runner.formats.records import CaseRecord, Json, OutputRecord
from runner.models.runs import Output
from suites.media.sources import MediaSource

ASKED = ("messages", "context", "attachments", "tools")
"""The fields of a case that a model is given."""
DESCRIBED = ("reference", "notes", "tags", "checklist")
MEASURED = tuple(f.name for f in fields(OutputRecord) if f.name not in ("model", "run", "repeat", "scores"))
_measured = attrgetter(*MEASURED)
_besides_text = attrgetter(*(name for name in MEASURED if name != "text"))
_NOTHING_ELSE = _besides_text(OutputRecord(""))
_spell = json.JSONEncoder(sort_keys=True).encode
# All that most files say of an output, besides its text.
_SPELLED_OK = _spell([("status", "ok")])
_OK, _EMPTY, _ERROR = Output.Status.OK.value, Output.Status.EMPTY.value, Output.Status.ERROR.value
STATUS_BY_FINISH = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens"), Output.Status.CUT.value),
    **dict.fromkeys(("refusal", "content_filter"), Output.Status.REFUSED.value),
    "model_length": Output.Status.CONTEXT_FULL.value,
}


def case_fields(case: CaseRecord, media: MediaSource) -> Json:
    """Only the fields that the file states."""
    stated = {name: value for name in (*ASKED, *DESCRIBED) if (value := getattr(case, name))}
    if case.attachments:
        stated["attachments"] = media.attach(case.attachments)
    return {name: value for name, value in stated.items() if value}


def output_fields(output: OutputRecord, media: MediaSource) -> Json:
    """Only the fields that are known."""
    known = _known(output)
    if output.attachments and (attachments := media.attach(known.pop("attachments"))):
        known["attachments"] = attachments
    known["status"] = output.status or _status(known)
    return known


def _status(known: Json) -> str:
    if "error" in known:
        return _ERROR
    # Gemini adds its cause, as in "content_filter: RECITATION".
    if "finish_reason" in known and (
        status := STATUS_BY_FINISH.get(known["finish_reason"].partition(":")[0])
    ):
        return status
    said = known.get("text", "").strip() or {"tool_calls", "attachments", "turns"} & known.keys()
    return _OK if said else _EMPTY


def spelled_output(known: Json) -> bytes:
    """What its digest is the SHA-256 of."""
    if len(known) == 2 and "text" in known and known.get("status") == _OK:
        spelled = _SPELLED_OK
    else:
        spelled = _spell(
            [(name, known[name]) for name in sorted(known) if name not in ("text", "own_prompt")]
        )
    text: str = known.get("text", "")
    return (spelled + text).encode()


def stored_digest(output: Output) -> bytes:
    """The digest that a file's row has if it says exactly what is stored."""
    return hashlib.sha256(spelled_output(_known(output))).digest()


def says_the_same(output: Output, digest: bytes) -> bool:
    """Whether a file's row with this digest is the stored output, which may have its reasoning inside its text."""
    if stored_digest(output) == digest:
        return True
    apart = reasoning_apart(OutputRecord("", **dict(zip(MEASURED, _measured(output), strict=True))))
    known = _known(apart)
    known["status"] = apart.status or _status(known)
    return hashlib.sha256(spelled_output(known)).digest() == digest


def _known(output: OutputRecord | Output) -> Json:
    if output.text and _besides_text(output) == _NOTHING_ELSE:
        return {"text": output.text}
    known = {
        name: value for name, value in zip(MEASURED, _measured(output), strict=True) if value or value == 0
    }
    if not output.tokens_estimated:
        del known["tokens_estimated"]
    return known


def contradiction(first: Json, second: Json, among: tuple[str, ...] = (*ASKED, *DESCRIBED)) -> str:
    """The first field that both state differently, or "" if there is none."""
    for name in among:
        one, other = first.get(name), second.get(name)
        if name == "tags" and one and other:
            if any(other.get(tag, value) != value for tag, value in one.items()):
                return name
        elif one and other and _comparable(one) != _comparable(other):
            return "prompt" if name == "messages" else name
    return ""


def _comparable(value: Any) -> Any:
    """Saving a sheet on Windows changes the line ends inside its cells, which makes no other case of it."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if isinstance(value, list):
        return [_comparable(part) for part in value]
    if isinstance(value, dict):
        return {key: _comparable(part) for key, part in value.items() if part is not None}
    return value


def combined(first: Json, second: Json) -> Json:
    """All that either states. The second has the last word on a case's description."""
    both = {**second, **first, **{name: second[name] for name in DESCRIBED if name in second}}
    if tags := {**first.get("tags", {}), **second.get("tags", {})}:
        both["tags"] = tags
    return both


def question_id(case: Json) -> str:
    """What names a case that has no id."""
    asked = [_comparable(case.get(name) or "") for name in ("messages", "context", "attachments")]
    return hashlib.sha256(_spell(asked).encode()).hexdigest()[:16]
