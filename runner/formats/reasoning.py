"""Imported text with its reasoning set apart, by the rule that live replies follow."""

from collections.abc import Sequence
from dataclasses import replace

from runner.formats.records import Json, OutputRecord
from runner.providers.reasoning import split_reasoning
from runner.providers.shapes import Finish, Reply, Request, Usage
from runner.providers.tokens import count_tokens


def without_reasoning(messages: Sequence[Json]) -> tuple[list[Json], list[str]]:
    """The messages, and the reasoning that was taken out of the assistant's."""
    kept, thoughts = [], []
    for message in messages:
        if message["role"] == "assistant" and isinstance(message.get("content"), str):
            thought, text = split_reasoning(message["content"])
            message = {**message, "content": text}
            thoughts.append(thought)
        kept.append(message)
    return kept, thoughts


def reasoning_apart(output: OutputRecord) -> OutputRecord:
    thought, text = split_reasoning(output.text)
    turns, earlier = without_reasoning(output.turns) if output.turns else ([], [])
    if text == output.text and turns == list(output.turns):
        return output
    if thought and output.final_tokens and not output.reasoning_tokens:
        # The file's count is of the whole text, so it is shared out as a live reply's is.
        usage = Usage(prompt=0, completion=output.final_tokens)
        reply = Reply(text, Finish.STOP, reasoning=thought, tool_calls=output.tool_calls, usage=usage)
        tokens = count_tokens(Request(()), reply)
        if not output.tokens_estimated:
            output = replace(
                output,
                counted_prompt_tokens=output.prompt_tokens,
                counted_completion_tokens=output.final_tokens,
            )
        output = replace(
            output, reasoning_tokens=tokens.reasoning, final_tokens=tokens.final, tokens_estimated=True
        )
    return replace(
        output,
        text=text,
        turns=turns,
        reasoning="\n\n".join(dict.fromkeys(filter(None, [*earlier, output.reasoning, thought]))),
        # A reply that was all reasoning is empty, whatever the file calls it.
        status="" if output.status == "ok" else output.status,
    )
