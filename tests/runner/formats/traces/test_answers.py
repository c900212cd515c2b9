"""Which of a trace's replies is its answer. None is guessed at, and no trace is left out for being unclear."""

import re

import pytest

from runner.formats.traces.grouping import AS_A_WHOLE
from runner.formats.traces.outputs import ALL_REPLIES
from tests.tracing import (
    ANSWER,
    ASKED,
    ONE_STEP,
    USER,
    agent,
    calls,
    chat,
    only,
    requests,
    returns,
    says,
    span,
    steps,
    tool,
)


def pipeline(*replies):
    """A trace with a call for each system prompt and reply."""
    made = [chat(1, at, [says("system", told), *ASKED], said) for at, (told, said) in enumerate(replies, 2)]
    return [span(1, 1), *made]


def replies_in(output):
    """Those of an output that has no final answer."""
    notice, *replies = re.split(r"\n\n\*\*Reply \d+\*\*\n\n", output.text)
    assert (notice, output.finish_reason, output.error) == (ALL_REPLIES, "no_final_answer", "")
    return replies


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ([says("system", "Write a title for this chat."), *ASKED], "Tram times"),
        ([says("user", f"Ist das in Ordnung? {ANSWER}")], "ja"),
        ([says("user", f"Evaluate this: {ANSWER}")], "The reply gives a time and a place. " * 10),
        ([says("system", "Note what the user likes."), *ASKED], "They ride trams, and like to be on time."),
        ([*ASKED, says("assistant", ANSWER), says("user", "请起一个标题")], "电车时间"),
        ([*ASKED, says("assistant", ANSWER), says("system", "Give this a title.")], "Tram times"),
        (ASKED, "At twelve."),
        ([says("system", "Write a title."), *ASKED], None),
    ],
)
@pytest.mark.parametrize("stated", [None, ANSWER, f"{ANSWER} Thanks!"])
def test_among_several_replies_only_the_root_says_which_is_the_answer(read, asked, reply, stated):
    guard = chat(1, 2, [says("system", "Is this unsafe?"), *ASKED], "no", model="mini")
    later = chat(1, 4, asked, reply, model="mini", error="" if reply else "Overloaded")
    root = span(1, 1, attributes={"output.value": stated})
    (record,) = read(requests([root, guard, chat(1, 3, ASKED, ANSWER), later]))
    (output,) = record.outputs
    assert (record.case.messages, output.prompt_tokens) == ([USER], 300 if reply else 200)
    if stated:
        assert (output.text, output.model_answered, output.error) == (stated, "tern-2-0601", "")
        assert read.warnings == AS_A_WHOLE
    else:
        assert replies_in(output) == ["no", ANSWER, reply or "[The call failed.]"]
        assert output.model_answered == "mini-0601 + tern-2-0601"
        assert "output.value" in read.warnings
        assert "kept with all their replies: 1." in read.warnings


def test_a_trace_with_no_final_answer_keeps_its_steps(read):
    told, save = [says("user", f"Merke dir: {ANSWER}")], calls("m", "remember")
    filing = [chat(1, 20, told, save), chat(1, 21, [*told, save, returns("m", "ok")], "Ich habe es notiert.")]
    (record,) = read(requests([*agent(1, answer=ANSWER), *filing]))
    (output,) = record.outputs
    assert (record.case.messages, steps(output)) == ([USER], [*ONE_STEP, ("remember", {}), "ok"])
    assert (replies_in(output), output.model) == ([ANSWER, "Ich habe es notiert."], "tern-2-0601")


def test_each_replys_reasoning_is_set_apart(read):
    replies = ("Check.", "Harmless.</think>no"), ("Help.", f"<think>It is a tram.</think>{ANSWER}")
    output = only(read(requests(pipeline(*replies))))
    assert (replies_in(output), output.reasoning) == (["no", ANSWER], "Harmless.\n\nIt is a tram.")


def test_an_answer_by_tool_call_is_not_passed_over_for_a_title(read):
    final = calls("f", "final_result", leaves="noon")
    title = chat(1, 3, [*ASKED, final, returns("f", "ok"), says("user", "Give this a title.")], "Tram times")
    output = only(read(requests([span(1, 1), chat(1, 2, ASKED, final), title])))
    assert replies_in(output) == ["[A tool call, which is among the steps.]", "Tram times"]
    assert steps(output)[0] == ("final_result", {"leaves": "noon"})


def test_a_guardrails_verdict_is_never_the_answer(read):
    guard = span(1, 2, attributes={"openinference.span.kind": "GUARDRAIL", "output.value": "Not allowed."})
    spans = [span(1, 1), guard, chat(1, 3, ASKED, "Not allowed.", parent=2)]
    assert replies_in(only(read(requests(spans)))) == ["Not allowed."]
    assert only(read(requests([*spans, chat(1, 4, ASKED, ANSWER)]))).text == ANSWER


def test_a_trace_that_failed_is_an_error_whatever_its_replies(read):
    _, *made = pipeline(("Is this unsafe?", "no"), ("Help.", ANSWER))
    output = only(read(requests([span(1, 1, error="Crashed"), *made])))
    assert (output.text, output.error, steps(output)) == ("", "Crashed", ["no", ANSWER])


@pytest.mark.parametrize(("stated", "turns"), [(ANSWER, []), ("I cannot say.", [ANSWER])])
def test_the_roots_own_output_is_the_answer(read, stated, turns):
    root = span(1, 1, attributes={"output.value": stated})
    later = [] if turns else [chat(1, 3, [says("user", "Note what the user likes.")], "They ride the tram.")]
    output = only(read(requests([root, chat(1, 2, ASKED, ANSWER), *later])))
    assert (output.text, steps(output)) == (stated, turns)


LATER = span(3, 2, lasts=900)


@pytest.mark.parametrize(
    ("reply", "others", "becomes"),
    [
        ("sí", [], "no final answer"),
        ('{"ok": true}', [], "no final answer"),
        (ANSWER, [], "the answer"),
        (ANSWER, agent(2), "unfinished"),
        (calls("a"), [], "unfinished"),
        (calls("a"), [LATER], "the answer"),
        ("sí", [*agent(2), LATER], "the answer"),
        ("sí", [*agent(2), span(1, 9, parent=8, flags=0x301)], "the answer"),
    ],
)
def test_a_trace_with_no_root_waits_only_while_it_may_be_running(read, reply, others, becomes):
    records = read(requests([chat(1, 10, ASKED, reply, parent=9), *others]))
    ends = [each.outputs[0].finish_reason for each in records if each.case.case_id == f"{1:032x}"]
    assert ends == {"unfinished": [], "no final answer": ["no_final_answer"], "the answer": [""]}[becomes]


def test_a_langfuse_trace_whose_root_observation_is_yet_to_come_has_no_answer(read):
    guard = {"id": "g", "type": "GENERATION", "parentObservationId": "root", "input": [USER], "output": "no"}
    assert replies_in(only(read([{"id": "t", "htmlPath": "/t", "observations": [guard]}], model="m"))) == [
        "no"
    ]


FOUND, QUERY, HELP = "Line 4 leaves the square at 12:00.", "tram timetable", says("system", "Help.")
HANDOFF, BACK = calls("h", "transfer_to_trams"), calls("b", "transfer_back_to_desk")
LOOKED_UP = [*ASKED, calls("a"), returns("a", "12:00")]


def search(number, query):
    found = {"input.value": query, "retrieval.documents.0.document.content": FOUND}
    return span(1, number, name="search", attributes={"openinference.span.kind": "RETRIEVER", **found})


def rewriting(query, last_asked):
    rewrite = chat(1, 2, [says("system", "Write a query."), *ASKED], query, model="mini")
    return [
        rewrite,
        search(3, query),
        chat(1, 4, [says("system", f"Use this: {FOUND}"), *last_asked], ANSWER),
    ]


def supervised():
    handed = [*ASKED, HANDOFF, returns("h", "ok")]
    return [
        chat(1, 2, [HELP, *ASKED], HANDOFF),
        chat(1, 3, [says("system", "Know trams."), *handed], "12:00.", model="mini"),
        chat(1, 4, [HELP, *handed, says("assistant", "12:00."), BACK, returns("b", "back")], ANSWER),
    ]


SHAPES = {
    "one call": ([chat(1, 2, ASKED, ANSWER)], 0),
    "tool loop": ([chat(1, 2, ASKED, calls("a")), tool(1, 3, "a"), chat(1, 4, LOOKED_UP, ANSWER)], 2),
    "retrieval": (rewriting(QUERY, ASKED)[1:], 2),
    "query": (rewriting(QUERY, ASKED), 3),
    "reworded question": (rewriting("When is line 4?", [says("user", "When is line 4?")]), 3),
    "handoff": (
        [
            chat(1, 2, ASKED, HANDOFF, model="mini"),
            chat(1, 3, [HELP, *ASKED, HANDOFF, returns("h", "ok")], ANSWER),
        ],
        2,
    ),
    "handoff without history": (
        [chat(1, 2, ASKED, HANDOFF, model="mini"), chat(1, 3, [HELP, *ASKED], ANSWER)],
        1,
    ),
    "supervisor": (supervised(), 5),
    "fallback": ([chat(1, 2, ASKED, None, model="mini", error="Busy"), chat(1, 3, ASKED, ANSWER)], 0),
    "broken stream": ([chat(1, 2, ASKED, "At no", error="Reset"), chat(1, 3, ASKED, ANSWER)], 1),
    "shorter retry": (
        [
            chat(1, 2, [HELP, says("user", "Hi"), says("assistant", "Hi"), *ASKED], None, error="Too long"),
            chat(1, 3, [HELP, *ASKED], ANSWER),
        ],
        0,
    ),
}


@pytest.mark.parametrize("stated", [None, ANSWER])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_trace_that_shows_its_answer_needs_no_root_output(read, shape, stated):
    spans, turns = SHAPES[shape]
    output = only(read(requests([span(1, 1, attributes={"output.value": stated}), *spans])))
    assert (output.text, output.model_answered, len(output.turns)) == (ANSWER, "tern-2-0601", turns)
    assert read.warnings in ("", AS_A_WHOLE)


@pytest.mark.parametrize(
    ("spans", "replies"),
    [
        (
            [
                chat(1, 2, ASKED, ANSWER),
                search(3, ANSWER),
                chat(1, 4, [says("user", f"{FOUND} {ANSWER}")], "True."),
            ],
            [ANSWER, "True."],
        ),
        (
            [
                chat(1, 2, LOOKED_UP, ANSWER),
                chat(1, 3, [*LOOKED_UP, says("system", "Give a title.")], "Trams"),
            ],
            [ANSWER, "Trams"],
        ),
        (
            [
                chat(1, 2, ASKED, None, error="Busy"),
                chat(1, 3, [*ASKED, says("user", "Give a title.")], "Trams"),
            ],
            ["[The call failed.]", "Trams"],
        ),
        (
            [chat(1, 2, ASKED, HANDOFF), chat(1, 3, [says("user", "Sum this up for staff.")], "Trams")],
            ["[A tool call, which is among the steps.]", "Trams"],
        ),
    ],
)
def test_a_side_task_that_looks_like_the_next_step_is_not_the_answer(read, spans, replies):
    assert replies_in(only(read(requests([span(1, 1), *spans])))) == replies


@pytest.mark.parametrize("stated", [None, "Two euros."])
def test_several_turns_stay_in_order(read, stated):
    later = [*ASKED, says("assistant", ANSWER), says("user", "How much?")]
    spans = [
        span(1, 1, attributes={"output.value": stated}),
        chat(1, 2, ASKED, ANSWER),
        chat(1, 3, later, "Two euros."),
    ]
    output = only(read(requests(spans)))
    assert steps(output) == [ANSWER, "How much?"]
    assert output.text == stated if stated else replies_in(output) == [ANSWER, "Two euros."]


EARLIER = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello there."}, USER]


@pytest.mark.parametrize(
    ("returned", "reply", "answer"),
    [
        ({"line": 4, "at": "noon"}, '{"line":4,"at":"noon"}', '{"line":4,"at":"noon"}'),
        ("noon", "Let me see. It is at noon", "noon"),
        ("ok", "It is ok to board at noon.", None),
        ("job-17", ANSWER, None),
        ({"messages": EARLIER}, ANSWER, None),
    ],
)
def test_what_a_root_returns_is_the_answer_unless_it_is_a_status_or_history(read, returned, reply, answer):
    _, *made = pipeline(("Is this safe?", "ok"), ("Help.", reply))
    output = only(read(requests([span(1, 1, attributes={"output.value": returned}), *made])))
    assert output.text == answer if answer else replies_in(output) == ["ok", reply]


def test_a_guards_model_does_not_get_the_failure_of_the_answering_one(read):
    guard = chat(1, 2, [says("system", "Is this unsafe?"), *ASKED], "no", model="mini")
    output = only(read(requests([span(1, 1, error="Busy"), guard, chat(1, 3, ASKED, None, error="Busy")])))
    assert (output.model, output.error) == ("application", "Busy")
