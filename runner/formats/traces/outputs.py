"""One trace as one case and its output. The case's id is the trace's, so equal questions stay apart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from evalsite.text.names import TOGETHER
from runner.formats.chat import user_message
from runner.formats.reasoning import without_reasoning
from runner.formats.records import CaseRecord, Json, OutputRecord
from runner.formats.traces.conversations import (
    INSTRUCTIONS,
    Answering,
    answering,
    enclosing,
    is_label,
    last_question,
    stated_answer,
    stated_question,
    uses_tools,
)
from runner.formats.traces.messages import SpanMessage
from runner.formats.traces.spans import Span, Trace
from runner.formats.traces.steps import earlier_steps, steps_of
from runner.formats.values import short_tags, token_counts
from runner.models.runs import NO_FINAL_ANSWER
from runner.providers.reasoning import split_reasoning

UNFINISHED = "Traces that had not ended when the file was written, left out"
NO_CONTENT = "Traces whose question or answer was not recorded, left out"
ALL_REPLIES = (
    "No final answer was recorded in this trace. These are all the replies that could have been it, in order. "
    "Some may be side tasks that the user never saw, such as a safety check or a title."
)
QUIET_MS = 10 * 60 * 1000
SHORTEST_TELLING_ID = 12


@dataclass
class FileSoFar:
    """What a file's traces show together."""

    has_roots: bool = False
    last_seen: float = 0


class LeftOut(Exception):
    """The trace has nothing to rate. The argument is the warning that counts such traces."""


def case_and_output(trace_id: str, trace: Trace, file: FileSoFar) -> tuple[CaseRecord, OutputRecord]:
    """The output's model is blank if no span names it."""
    case, output = _of_calls(trace, file) if trace.calls else _as_stated(trace)
    case = replace(case, **_without_id(trace_id, messages=case.messages))
    shown = {name: getattr(output, name) for name in ("text", "reasoning", "tool_calls", "turns")}
    output = replace(output, **_without_id(trace_id, **shown))
    session = next((span.session for span in trace.spans if span.session), "")
    # The outermost span starts first, and its score of a name stands for the trace.
    scores = {score.name: score for span in reversed(trace.spans) for score in span.scores}
    return (
        replace(case, case_id=trace_id, tags=short_tags({"session": session})),
        replace(output, latency_ms=_latency(trace), scores=list(scores.values())),
    )


def _without_id(trace_id: str, **fields: Any) -> Json:
    """With the id, a rater could look the trace up and see its model. Tools quote it, with or without dashes."""
    bare = trace_id.replace("-", "").lower()
    if len(bare) < SHORTEST_TELLING_ID or bare not in repr(fields).replace("-", "").lower():
        return {}
    pattern = re.compile("-?".join(map(re.escape, bare)), re.IGNORECASE)

    def hidden(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: hidden(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [*map(hidden, value)]
        return pattern.sub("[trace id]", value) if isinstance(value, str) else value

    return {name: hidden(value) for name, value in fields.items()}


def _as_stated(trace: Trace) -> tuple[CaseRecord, OutputRecord]:
    question, answer = stated_question(trace), stated_answer(trace)
    error = next((span.error for span in enclosing(trace) if span.error), "")
    if not (question and (answer or error)):
        raise LeftOut("Traces with no model call, left out")
    return CaseRecord(messages=user_message(question)), OutputRecord("", answer, error=error)


def _of_calls(trace: Trace, file: FileSoFar) -> tuple[CaseRecord, OutputRecord]:
    answer = _once_ended(trace, answering(trace), file)
    output = _of_one_reply(trace, answer) if answer.known else _of_all_replies(trace, answer)
    first, alone = answer.conversation[0], len(answer.candidates) == 1
    asked, sent = _question(trace, first)
    if not asked:
        raise LeftOut(NO_CONTENT)
    if not (alone or uses_tools(answer.conversation)):
        # Its instructions may be a guard's or a title's, and would change what the case seems to ask.
        asked, sent = (
            [each for each in asked if each.role not in INSTRUCTIONS] or asked,
            sent or asked,
        )
    case = CaseRecord(
        messages=without_reasoning([message.as_chat() for message in asked])[0],
        tools=first.tools,
        attachments=[image for message in asked for image in message.images],
    )
    # A call that failed names no version, but another call to the same model may.
    versions = {call.model: call.model_answered for call in trace.calls if call.model_answered}
    answered = [
        call.model_answered or versions.get(call.model) or versions.get("") or ("" if alone else call.model)
        for call in answer.candidates
    ]
    return case, replace(
        output,
        model=_together([call.model for call in answer.candidates]),
        model_answered=_together(answered),
        own_prompt=[message.as_chat() for message in sent],
        **({} if _lacks_calls(trace, first) else _usage(trace.calls)),
    )


def _together(models: Sequence[str]) -> str:
    """All that may have answered, where it is not known which did."""
    return TOGETHER.join(sorted(set(models) - {""}))


def _once_ended(trace: Trace, answer: Answering, file: FileSoFar) -> Answering:
    """A trace with no root span may be cut short by the file's end. Some applications' files never hold one."""
    if file.last_seen - trace.last_seen > QUIET_MS:
        return answer
    if not answer.stated and any(c.start and not (c.end or c.error or c.reply) for c in answer.candidates):
        raise LeftOut(UNFINISHED)
    if trace.has_root:
        return answer
    waits = any(call.reply and call.reply.calls for call in answer.candidates)
    if file.has_roots or (waits and not any(span.error for span in enclosing(trace))):
        raise LeftOut(UNFINISHED)
    may_be_guard = len(answer.conversation) == 1 and is_label(answer.conversation[0])
    return replace(answer, known=False) if may_be_guard and not stated_answer(trace) else answer


def _output(
    text: str, steps: Sequence[SpanMessage], replies: Sequence[SpanMessage], **more: Any
) -> OutputRecord:
    reasoning = "\n\n".join(each.reasoning for each in (*steps, *replies) if each.reasoning)
    return OutputRecord("", text, reasoning=reasoning, turns=[step.as_chat() for step in steps], **more)


def _of_one_reply(trace: Trace, answer: Answering) -> OutputRecord:
    last = answer.conversation[-1]
    reply = (
        SpanMessage("assistant", answer.stated) if answer.stated else last.reply or SpanMessage("assistant")
    )
    error = _error(trace, answer, reply)
    # A reply that used tokens and shows nothing was hidden, unless they all went on reasoning.
    hidden = last.completion_tokens and not (reply.reasoning or last.reasoning_tokens)
    if not (error or reply.text or reply.calls) and (hidden or last.reply is None):
        raise LeftOut(NO_CONTENT)
    replaced = bool(answer.stated or (error and reply.calls))
    steps = steps_of(trace, answer, with_reply=replaced)
    if error and reply.calls:
        reply = SpanMessage("assistant")
    calls, finish = reply.as_chat().get("tool_calls", ()), "" if replaced else last.finish_reason
    return _output(reply.text, steps, [reply], tool_calls=calls, error=error, finish_reason=finish)


def _of_all_replies(trace: Trace, answer: Answering) -> OutputRecord:
    """The replies go in the text, so that whatever shows an output, marks it or judges it has them all."""
    steps = steps_of(trace, answer, with_reply=True)
    replies = [
        call.reply for call in answer.candidates if call.reply and (call.reply.text or call.reply.calls)
    ]
    failed = enclosing(trace)[:1] if replies else [*enclosing(trace), *answer.candidates]
    if error := next((span.error for span in failed if span.error), ""):
        return _output("", steps, [], error=error)
    if not replies:
        raise LeftOut(NO_CONTENT)
    quoted = [reply for reply in replies if not reply.calls]
    texts = {reply.text for reply in quoted}
    # A reply that a user's message answers stays among the steps too, or that message would make no sense.
    last_turn = last_question(steps) or 0
    steps[last_turn:] = [
        step for step in steps[last_turn:] if step.role != "assistant" or step.calls or step.text not in texts
    ]
    listed = (f"**Reply {number}**\n\n{_in_words(call)}" for number, call in enumerate(answer.candidates, 1))
    thoughts = [replace(each, reasoning=each.reasoning or split_reasoning(each.text)[0]) for each in quoted]
    return _output("\n\n".join([ALL_REPLIES, *listed]), steps, thoughts, finish_reason=NO_FINAL_ANSWER)


def _in_words(call: Span) -> str:
    if call.reply and call.reply.calls:
        return "[A tool call, which is among the steps.]"
    _, text = split_reasoning(call.reply.text if call.reply else "")
    return text or ("[The call failed.]" if call.error else "[No text was recorded.]")


def _error(trace: Trace, answer: Answering, reply: SpanMessage) -> str:
    """A failure that the application recovered from is a step, and no error of the trace."""
    last = answer.conversation[-1]
    above = trace.ancestors(last)
    # With a reply in hand, only the outermost span knows whether it reached the user.
    failed = (last, *(above[-1:] if reply.text and not reply.calls else above))
    return "" if answer.stated else next((span.error for span in failed if span.error), "")


def _question(trace: Trace, first: Span) -> tuple[Sequence[SpanMessage], Sequence[SpanMessage]]:
    """The case's messages and, where they are not what the answering model was sent, that too."""
    at = last_question(first.asked)
    sent = first.asked if at is None else first.asked[: at + 1]
    sent = [each for each in sent if each.text or each.calls or each.images or each.role == "tool"]
    readable = at is not None and bool(first.asked[at].text or first.asked[at].images)
    stated = stated_question(trace)

    def holds_it(messages: Sequence[SpanMessage]) -> bool:
        return any(stated.strip() in message.text for message in messages)

    # An earlier call was given the user's words, and the answering one only what was made of them.
    reworded = stated and not holds_it(sent) and any(holds_it(call.asked) for call in trace.calls)
    if reworded or (stated and not readable):
        return [SpanMessage("user", stated)], sent
    only_instructions = at is None and bool(sent) and all(each.role == "system" for each in sent)
    return (sent if readable or (only_instructions and not first.dropped_attributes) else []), []


def _lacks_calls(trace: Trace, first: Span) -> bool:
    """Whether the trace began in another file, so that a sum over its calls would be too low."""
    return bool(first.parent) and first is trace.calls[0] and any(step.calls for step in earlier_steps(first))


def _usage(calls: Sequence[Span]) -> Json:
    """Sums over model calls alone, since the spans above them often repeat their counts."""
    replied = [call for call in calls if call.reply]

    def total(name: str) -> float | None:
        known = [value for call in calls if (value := getattr(call, name)) is not None]
        whole = name == "reasoning_tokens" or all(getattr(call, name) is not None for call in replied)
        return sum(known) if known and whole else None

    counts = (total(f"{name}_tokens") for name in ("prompt", "completion", "reasoning"))
    return token_counts(*(n if n is None else min(int(n), 2**31 - 1) for n in counts)) | {
        "cost": total("cost")
    }


def _latency(trace: Trace) -> float | None:
    timed = [(span.start, span.end, span.parent) for span in trace.spans if span.start and span.end]
    timed = [each for each in timed if not each[2]] or timed
    if not timed:
        return None
    taken = max(end for _, end, _ in timed) - min(start for start, _, _ in timed)
    return round(taken, 3) if taken >= 0 else None
