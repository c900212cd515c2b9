"""OpenAI Batch output. It holds no prompts, so it is joined to the request file by `custom_id`."""

from collections.abc import Iterator

from evalsite.errors import Refusal
from evalsite.tables.problems import quoted
from runner.formats.chat import (
    conversation,
    reply_fields,
    tool_call,
    tools_of,
    user_message,
    with_attachments,
)
from runner.formats.records import CaseRecord, Json, OutputRecord, Record
from runner.formats.source import Entry, Source
from runner.formats.values import count_at, dig, name_at, object_at, objects_at, text_at, token_counts


def read(source: Source) -> Iterator[Record]:
    if source.options.companion is None:
        raise Refusal(
            f"{source.name} is batch output, which holds no prompts. "
            "Add the batch's request file with --requests (on the upload page: Second file)."
        )
    companion = source.open_companion(source.options.companion)
    requests = dict(companion.parse_each(companion.entries(), _request))
    unanswered = set(requests)

    def parse(entry: Entry) -> Record:
        custom_id = name_at(entry.value, "custom_id")
        if custom_id not in requests:
            raise Refusal(f"The request file has no request {quoted(custom_id)}.")
        unanswered.discard(custom_id)
        case, model = requests[custom_id]
        return Record(entry.line, case, _outputs(entry.value, model or source.unnamed_model()))

    yield from source.parse_each(source.entries(), parse)
    source.count("Requests with no result in this file", len(unanswered))


def _request(entry: Entry) -> tuple[str, tuple[CaseRecord, str]]:
    custom_id, body = name_at(entry.value, "custom_id"), object_at(entry.value, "body")
    asked = body.get("messages") or body.get("input") or body.get("prompt")
    if not custom_id or not asked or "embeddings" in text_at(entry.value, "url"):
        raise Refusal("This is not a batch request for a chat, a response or a completion.")
    messages = user_message(text_at(asked)) if isinstance(asked, str) else conversation(asked)
    if instructions := text_at(body, "instructions"):
        messages = [{"role": "system", "content": instructions}, *messages]
    return custom_id, (
        with_attachments(CaseRecord(custom_id, messages, tools=tools_of(body))),
        name_at(body, "model"),
    )


def _outputs(result: Json, model: str) -> list[OutputRecord]:
    body, status = object_at(result, "response", "body"), count_at(result, "response", "status_code")
    if (error := result.get("error") or body.get("error")) or status != 200:
        return [OutputRecord(model, error=text_at(error, "message") or text_at(error) or f"HTTP {status}")]
    replies = [_choice(choice) for choice in objects_at(body, "choices")] or [_response(body)]
    # One usage object covers every choice, so it is only known for a single one.
    usage = _usage(object_at(body, "usage")) if len(replies) == 1 else {}
    return [
        OutputRecord(model, repeat=repeat, model_answered=name_at(body, "model"), **reply, **usage)
        for repeat, reply in enumerate(replies, 1)
    ]


def _choice(choice: Json) -> Json:
    message = object_at(choice, "message") or {"content": choice.get("text")}
    finish = "refusal" if message.get("refusal") else name_at(choice, "finish_reason")
    return {**reply_fields(message), "finish_reason": finish}


def _response(body: Json) -> Json:
    if "output" not in body:
        raise Refusal("The result holds no reply.")
    items = objects_at(body, "output")
    parts = [part for item in items if item.get("type") == "message" for part in objects_at(item, "content")]
    summaries = [part for item in items for part in objects_at(item, "summary")]
    return {
        "text": "".join(text_at(part, "text") or text_at(part, "refusal") for part in parts),
        "reasoning": "\n\n".join(text_at(part, "text") for part in summaries),
        "tool_calls": [tool_call(item) for item in items if item.get("type") == "function_call"],
        "finish_reason": name_at(body, "incomplete_details", "reason"),
    }


def _usage(usage: Json) -> Json:
    asked, written = (
        ("prompt", "completion") if dig(usage, "prompt_tokens") is not None else ("input", "output")
    )
    return token_counts(
        count_at(usage, f"{asked}_tokens"),
        count_at(usage, f"{written}_tokens"),
        count_at(usage, f"{written}_tokens_details", "reasoning_tokens"),
    )
