"""Chat messages in OpenAI's shape, which most formats borrow."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from evalsite.errors import Refusal
from evalsite.tables.cells import as_messages, as_text, plain
from runner.formats.records import CaseRecord, Json
from runner.formats.values import dig, objects_at, text_at


def user_message(text: str) -> list[Json]:
    return [{"role": "user", "content": text}]


def tool_call(call: Json) -> Json:
    """One shape for OpenAI's calls, its older function calls and Inspect's. Arguments stay as written."""
    function = call["function"] if isinstance(call.get("function"), dict) else call
    name = text_at(function, "name") or text_at(function, "function")
    return {
        "id": text_at(call, "id"),
        "type": "function",
        "function": {"name": name, "arguments": text_at(function, "arguments")},
    }


def conversation(value: Any) -> list[Json]:
    """Messages with only the keys that belong to the conversation, since others can name the model."""
    messages = []
    for given in as_messages(value):
        message: Json = {
            key: given[key] for key in ("role", "content", "name", "tool_call_id") if key in given
        }
        calls = objects_at(given, "tool_calls") or objects_at([given.get("function_call")])
        if calls:
            message["tool_calls"] = [tool_call(call) for call in calls]
        messages.append(message)
    return messages


def reply_fields(message: Json) -> Json:
    """An output's text, reasoning and tool calls, from the assistant's message."""
    (reply,) = conversation([{**message, "role": "assistant"}])
    if isinstance(reply["content"], list):
        raise Refusal("The reply holds parts that are not text. Import media as attachments beside a table.")
    return {
        "text": reply["content"] or text_at(message, "refusal"),
        "reasoning": as_text(message.get("reasoning_content") or message.get("reasoning")),
        "tool_calls": reply.get("tool_calls", []),
    }


def last_reply(messages: Sequence[Json]) -> int | None:
    return next((at for at in reversed(range(len(messages))) if messages[at]["role"] == "assistant"), None)


def with_attachments(case: CaseRecord) -> CaseRecord:
    """The case with the files embedded in its messages as attachments, which raters can see and hear."""
    messages, files = list[Json](), list[str]()
    for message in case.messages:
        if isinstance(parts := message["content"], list):
            files += filter(None, map(_embedded, parts))
            (message,) = conversation(
                [{**message, "content": [part for part in parts if not _embedded(part)]}]
            )
        messages.append(message)
    return replace(case, messages=messages, attachments=files) if files else case


def _embedded(part: Any) -> str:
    if audio := dig(part, "input_audio", "data"):
        return f"data:audio;base64,{audio}"
    paths = (
        ("image_url", "url"),
        ("image_url",),
        ("file", "file_data"),
        ("file_data",),
        ("image",),
        ("audio",),
        ("document",),
    )
    urls = (dig(part, *path) for path in paths)
    return next((url for url in urls if isinstance(url, str) and url.startswith("data:")), "")


def tools_of(request: Json) -> list[Json]:
    given = objects_at(request, "tools") or objects_at(request, "functions")
    functions = [plain(tool.get("function", tool)) for tool in given]
    return [{"type": "function", "function": function} for function in functions if dig(function, "name")]
