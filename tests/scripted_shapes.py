"""A scripted answer as each API would put it, whole or as a stream."""

import json
import re


def pieces(text):
    return re.findall(r"\S+\s*|\s+", text)


class Shape:
    id_header = "x-request-id"

    def __init__(self, say, asked, model):
        self.say, self.asked, self.model = say, asked, model
        words = sum(len(turn["content"].split()) for turn in asked.messages) + 20 * len(asked.tools)
        self.prompt = words if say.prompt_tokens is None else say.prompt_tokens
        self.reasoning = len(say.reasoning.split()) if say.reasoning_tokens is None else say.reasoning_tokens
        final = (
            len(say.text.split()) + 10 * len(say.tool_calls) if say.final_tokens is None else say.final_tokens
        )
        self.completion = self.reasoning + final
        self.calls = [
            (f"call_{number}", name, arguments if isinstance(arguments, str) else json.dumps(arguments))
            for number, (name, arguments) in enumerate(say.tool_calls)
        ]
        self.finish = "tools" if self.calls and say.finish == "stop" else say.finish

    def usage(self):
        return {"usage": self.counts()} if self.say.usage else {}


class Chat(Shape):
    error = {"error": {"type": "server_error", "message": "Overloaded"}}

    def counts(self):
        return {
            "prompt_tokens": self.prompt,
            "completion_tokens": self.completion,
            "total_tokens": self.prompt + self.completion,
            "prompt_tokens_details": {"cached_tokens": self.say.cached_tokens},
            "completion_tokens_details": {"reasoning_tokens": self.reasoning},
        }

    def ending(self):
        reason = {"tools": "tool_calls", "refusal": "stop"}.get(self.finish, self.finish)
        return ("refusal" if self.finish == "refusal" else "content"), reason

    def whole(self):
        text_field, reason = self.ending()
        message = {"role": "assistant", "content": None, text_field: self.say.text or None}
        if self.say.reasoning:
            message["reasoning_content"] = self.say.reasoning
        if self.calls:
            message["tool_calls"] = [
                {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
                for call_id, name, arguments in self.calls
            ]
        return {
            "model": self.model,
            "choices": [{"message": message, "finish_reason": reason}],
            **self.usage(),
        }

    def events(self):
        text_field, reason = self.ending()
        deltas = [{"role": "assistant", "content": ""}]
        deltas += [{"reasoning_content": piece} for piece in pieces(self.say.reasoning)]
        deltas += [{text_field: piece} for piece in pieces(self.say.text)]
        for index, (call_id, name, arguments) in enumerate(self.calls):
            deltas.append({"tool_calls": [{"index": index, "id": call_id, "function": {"name": name}}]})
            deltas += [
                {"tool_calls": [{"index": index, "function": {"arguments": p}}]} for p in pieces(arguments)
            ]
        for delta in deltas:
            yield {"model": self.model, "choices": [{"delta": delta, "finish_reason": None}]}
        yield {"model": self.model, "choices": [{"delta": {}, "finish_reason": reason}]}
        if self.asked.body.get("stream_options", {}).get("include_usage"):
            yield {"model": self.model, "choices": [], **self.usage()}
        yield "[DONE]"


class Responses(Shape):
    error = {"type": "error", "code": "server_error", "message": "Overloaded"}

    def counts(self):
        return {
            "input_tokens": self.prompt,
            "output_tokens": self.completion,
            "input_tokens_details": {"cached_tokens": self.say.cached_tokens},
            "output_tokens_details": {"reasoning_tokens": self.reasoning},
        }

    def whole(self):
        say, output = self.say, []
        if say.reasoning:
            output.append({"type": "reasoning", "summary": [{"type": "summary_text", "text": say.reasoning}]})
        if say.text:
            refusal = {"type": "refusal", "refusal": say.text}
            text = {"type": "output_text", "text": say.text}
            output.append({"type": "message", "content": [refusal if self.finish == "refusal" else text]})
        for call_id, name, arguments in self.calls:
            output.append({"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments})
        reply = {"model": self.model, "status": "completed", "error": None, "output": output, **self.usage()}
        if self.finish not in ("stop", "tools", "refusal"):
            reason = {"length": "max_output_tokens"}.get(self.finish, self.finish)
            reply |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
        return reply

    def events(self):
        yield {"type": "response.created", "response": {"status": "in_progress"}}
        arguments = "".join(call[2] for call in self.calls)
        texts = {"reasoning_summary_text": self.say.reasoning, "output_text": self.say.text}
        for kind, text in (texts | {"function_call_arguments": arguments}).items():
            for piece in pieces(text):
                yield {"type": f"response.{kind}.delta", "delta": piece}
        reply = self.whole()
        yield {"type": f"response.{reply['status']}", "response": reply}


class Anthropic(Shape):
    id_header = "request-id"
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}

    def counts(self):
        return {
            "input_tokens": self.prompt - self.say.cached_tokens,
            "cache_read_input_tokens": self.say.cached_tokens,
            "output_tokens": self.completion,
            "output_tokens_details": {"thinking_tokens": self.reasoning},
        }

    def whole(self):
        texts = {"thinking": self.say.reasoning, "text": self.say.text}
        content = [{"type": kind, kind: text} for kind, text in texts.items() if text]
        for call_id, name, arguments in self.calls:
            content.append({"type": "tool_use", "id": call_id, "name": name, "input": json.loads(arguments)})
        reason = {"stop": "end_turn", "length": "max_tokens", "tools": "tool_use"}.get(
            self.finish, self.finish
        )
        return {
            "type": "message",
            "model": self.model,
            "content": content,
            "stop_reason": reason,
            **self.usage(),
        }

    def events(self):
        reply = self.whole()
        usage = reply.get("usage", {})
        written = {name: usage.pop(name) for name in list(usage) if name.startswith("output")}
        yield {"type": "message_start", "message": reply | {"content": [], "stop_reason": None}}
        yield {"type": "ping"}
        for index, block in enumerate(reply["content"]):
            kind = block["type"]
            if kind == "tool_use":
                start = {"input": {}}
                text = json.dumps(block["input"])
                delta = "input_json"
                name = "partial_json"
            else:
                start, text, delta, name = {kind: ""}, block[kind], kind, kind
            yield {"type": "content_block_start", "index": index, "content_block": block | start}
            for piece in pieces(text):
                yield {
                    "type": "content_block_delta",
                    "index": index,
                    "delta": {"type": f"{delta}_delta", name: piece},
                }
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": {"stop_reason": reply["stop_reason"]}, "usage": written}
        yield {"type": "message_stop"}


SHAPES = {"openai": Chat, "openai-responses": Responses, "anthropic": Anthropic}
