"""OpenAI Chat Completions, which vLLM, llama.cpp, Ollama and MLX also speak."""

from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import urlsplit

from runner.providers.failures import cut_short, error_in_reply
from runner.providers.parts import arguments_text, is_strict, text_of, tool_call
from runner.providers.shapes import Address, Finish, Json, Reply, Request, Usage, count, given

FINISHES = {
    "stop": Finish.STOP,
    "length": Finish.LENGTH,
    "tool_calls": Finish.TOOL_CALLS,
    "function_call": Finish.TOOL_CALLS,
    "content_filter": Finish.REFUSAL,
}
SERVER_FAILED = {"error", "abort"}
TEXT_FIELDS = ("content", "reasoning", "reasoning_content", "refusal")


def url(address: Address) -> str:
    return f"{address.base_url.rstrip('/')}/chat/completions"


def headers(address: Address, key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


def cap_parameter(address: Address) -> str:
    """OpenAI's reasoning models refuse `max_tokens`, which is the only name that Ollama obeys."""
    host = urlsplit(address.base_url).hostname or ""
    by_host = "max_completion_tokens" if host.endswith((".openai.com", ".azure.com")) else "max_tokens"
    return address.cap_parameter or by_host


def body(address: Address, request: Request) -> Json:
    schema = request.json_schema
    return given(
        model=address.model,
        messages=list(request.messages),
        tools=list(request.tools),
        tool_choice=request.tool_choice,
        response_format=schema
        and {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": schema, "strict": is_strict(schema)},
        },
        temperature=request.temperature,
        top_p=request.top_p,
        seed=request.seed,
        stop=list(request.stop),
        reasoning_effort=request.reasoning_effort,
        stream=request.stream or None,
        stream_options={"include_usage": True} if request.stream else None,
        **{cap_parameter(address): request.max_tokens},
    )


def read(data: Json, request: Request) -> Reply:
    if data.get("error"):
        raise error_in_reply(data)
    choice, usage = data["choices"][0], data.get("usage")
    message, reason = choice["message"], choice.get("finish_reason") or ""
    if reason in SERVER_FAILED:
        raise error_in_reply({"error": choice.get("error") or f"it ended with {reason!r}"})
    calls = message.get("tool_calls") or []
    if message.get("function_call"):
        calls = [{"function": message["function_call"]}]
    return Reply(
        text=text_of(message) or message.get("refusal") or "",
        finish=Finish.REFUSAL if message.get("refusal") else FINISHES.get(reason, Finish.OTHER),
        finish_reason=reason,
        reasoning=message.get("reasoning") or message.get("reasoning_content") or "",
        tool_calls=[
            tool_call(call.get("id"), call["function"].get("name"), call["function"].get("arguments", ""))
            for call in calls
        ],
        model=data.get("model") or "",
        usage=Usage(
            prompt=count(usage, "prompt_tokens"),
            completion=count(usage, "completion_tokens"),
            reasoning=count(usage, "completion_tokens_details", "reasoning_tokens"),
            cache_read=count(usage, "prompt_tokens_details", "cached_tokens"),
            cache_write=count(usage, "prompt_tokens_details", "cache_write_tokens"),
        ),
    )


def has_token(event: Json) -> bool:
    deltas = [choice.get("delta") or {} for choice in event.get("choices") or ()]
    return any(delta.get(name) for delta in deltas for name in (*TEXT_FIELDS, "tool_calls"))


def assemble(events: Iterable[Json]) -> Json:
    """The streamed reply, in the shape that it would have had unstreamed."""
    whole: Json = {}
    texts: dict[str, list[str]] = defaultdict(list)
    calls: dict[int, Json] = defaultdict(lambda: tool_call("", "", ""))
    reason = None
    for event in events:
        if event.get("error"):
            raise error_in_reply(event)
        whole |= {name: event[name] for name in ("model", "usage") if event.get(name)}
        for choice in (event.get("choices") or ())[:1]:
            delta = choice.get("delta") or {}
            reason = choice.get("finish_reason") or reason
            for name in TEXT_FIELDS:
                texts[name].append(delta.get(name) or "")
            for piece in delta.get("tool_calls") or ():
                # Some servers send each call whole, with no index.
                call, function = calls[piece.get("index", len(calls))], piece.get("function") or {}
                call["id"] = piece.get("id") or call["id"]
                call["function"]["name"] = function.get("name") or call["function"]["name"]
                call["function"]["arguments"] += arguments_text(function.get("arguments") or "")
    if reason is None:
        raise cut_short()
    message = {name: "".join(pieces) for name, pieces in texts.items()} | {"tool_calls": [*calls.values()]}
    return whole | {"choices": [{"message": message, "finish_reason": reason}]}
