"""A file of many batches is checked and stored as a short one is."""

import threading

import pytest

from evalsite.errors import Refusal
from evalsite.ledger.verification import verify
from grading.models.evaluations import Evaluation
from runner.importing import known_cases, output_rows, stage
from runner.models.runs import Output
from suites.models.cases import VersionCase
from tests.annotation.exchange.test_output_tables import row_counts

BY_CASE = [
    {
        "case_id": f"c{n}",
        "prompt": f"Q{n}?",
        "tags": {"half": n % 2},
        "model": model,
        "output": f"{model} {n}",
    }
    for n in range(5)
    for model in "ab"
]
BY_MODEL = sorted(BY_CASE, key=lambda row: row["model"])


@pytest.fixture(autouse=True)
def short_batches(monkeypatch):
    monkeypatch.setattr(stage, "BATCH_ROWS", 3)
    monkeypatch.setattr(known_cases, "BATCH_CASES", 2)


@pytest.mark.parametrize("rows", [BY_CASE, BY_MODEL])
def test_each_output_is_stored_once_with_its_own_case(load, rows):
    imported = load(rows + rows[::-1])
    assert imported.warnings == ["Rows that repeat another exactly, read once: 10."]
    stored = Output.objects.order_by("pk").values_list("case__key", "case__tags", "run__model", "text")
    assert list(stored) == [
        (row["case_id"], {"half": str(row["tags"]["half"])}, row["model"], row["output"]) for row in rows
    ]
    assert list(VersionCase.objects.order_by("position").values_list("position", "case__key")) == [
        (n, f"c{n}") for n in range(5)
    ]
    assert verify().problems == []


@pytest.mark.parametrize("rows", [BY_CASE, BY_MODEL])
def test_a_contradiction_is_found_whichever_batch_has_the_first_output(load, rows):
    before = row_counts()
    with pytest.raises(Refusal) as refusal:
        load(rows + [row | {"output": "Other"} for row in rows])
    for line, (row, said) in enumerate(zip(rows, str(refusal.value).splitlines()[1:], strict=True), 1):
        assert f"line {line + 10}: Case '{row['case_id']}' has a different output" in said
        assert f"from '{row['model']}' on line {line}." in said
    assert row_counts() == before


def test_scores_find_their_outputs_in_every_batch(load):
    samples = [
        {
            "id": n,
            "epoch": 1,
            "input": f"Q{n}?",
            "output": {"completion": str(n)},
            "scores": {"s": {"value": n}},
        }
        for n in range(7)
    ]
    load(
        {"version": 2, "status": "success", "eval": {"task": "t", "model": "m"}, "samples": samples},
        name="l.json",
    )
    scored = Evaluation.objects.order_by("output").values_list("output__case__key", "scores")
    assert list(scored) == [(str(n), {"inspect/s": n}) for n in range(7)]


@pytest.mark.parametrize(("module", "name"), [(stage.pickle, "dump"), (output_rows, "_unsaved")])
def test_a_fault_on_another_thread_ends_the_import_and_leaves_nothing(load, monkeypatch, module, name):
    working, calls = getattr(module, name), []

    def failing_last(*arguments):
        calls.append(threading.current_thread())
        if len(calls) == 4:
            raise OSError("The disk is full")
        return working(*arguments)

    monkeypatch.setattr(module, name, failing_last)
    before = row_counts()
    with pytest.raises(OSError, match="disk is full"):
        load(BY_CASE)
    assert (row_counts(), verify().problems) == (before, [])
    assert not any(thread.is_alive() for thread in calls)
