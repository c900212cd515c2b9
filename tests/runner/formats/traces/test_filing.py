"""How a request ended never decides the name that its trace is scored under."""

import pytest

from tests.tracing import ANSWER, ASKED, QUESTION, USER, agent, chat, requests, says, span

GUARD = [says("system", "Is this unsafe?"), *ASKED]
FAILED = chat(9, 2, ASKED, None, error="Busy")


def names(records):
    return sorted(record.outputs[0].model for record in records)


@pytest.mark.parametrize(
    "last",
    [
        [chat(9, 2, GUARD, "no", model="mini"), chat(9, 3, ASKED, ANSWER), span(9, 1)],
        [FAILED, chat(9, 3, ASKED, "Ask later.", model="mini"), span(9, 1)],
        [span(9, 1, attributes={"input.value": QUESTION, "output.value": "Sorry, we are busy."})],
    ],
    ids=["no final answer", "fallback", "no model call"],
)
def test_one_trace_without_a_single_model_puts_the_whole_file_under_one_name(read, last):
    records = read(requests([*agent(1), *agent(2, model="auk-1"), *last]))
    assert names(records) == ["application"] * 3
    assert [record.outputs[0].model_answered for record in records[:2]] == ["tern-2-0601", "auk-1-0601"]
    assert "all under 'application'" in read.warnings


def test_models_that_each_handle_whole_requests_keep_their_own(read):
    records = read(requests([FAILED, span(9, 1), *agent(1), *agent(2, model="auk-1")]))
    assert (names(records), read.warnings) == (["auk-1-0601", "tern-2-0601", "tern-2-0601"], "")


def generation(trace, model, number=1, **fields):
    row = {"id": f"{trace}{number}", "traceId": trace, "type": "GENERATION", "model": model, "input": [USER]}
    return row | (fields or {"level": "ERROR", "statusMessage": "Busy"})


@pytest.mark.parametrize(
    ("versions", "expected"),
    [(["tern-2026-01-31"], "tern-2026-01-31"), (["tern-2026-01-31", "tern-2026-06-01"], "application")],
)
def test_a_failure_under_an_undated_name_stays_with_the_answers(read, versions, expected):
    answered = [generation(f"t{n}", version, 2, output=ANSWER) for n, version in enumerate(versions)]
    records = read([generation("failed", "tern"), generation("t0", "tern"), *answered], format="langfuse")
    assert names(records) == [expected] * (len(versions) + 1)
