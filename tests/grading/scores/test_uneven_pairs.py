"""Simulated votes in which a beats b, b beats c and c beats d. Neighbours' win rates are then a third apart."""

import json

import pytest

from annotation.models.queues import Item


@pytest.fixture
def imported(project, cli, tmp_path):
    def load(rows, *command):
        (file := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        cli(*command, file)

    return load


@pytest.fixture
def answer(imported):
    def outputs(models, cases, repeats=1):
        rows = [
            {
                "case_id": case,
                "prompt": f"Question {case}",
                "model": model,
                "output": "Yes.",
                "repeat": repeat,
            }
            for case in cases
            for model in models
            for repeat in range(1, repeats + 1)
        ]
        imported(rows, "outputs", "import", "--suite", "s")

    return outputs


@pytest.fixture
def create(cli):
    return lambda *more: cli(
        "queue", "create", "q", "--suite", "s", "--pairwise", "--reviews", 1, "--seed", 2, *more
    )


@pytest.fixture
def gaps(cli, imported):
    def after_voting(until=1000):
        fields = ("case__key", "pair__a__run__model", "pair__b__run__model", "pair__a__repeat")
        rows = [
            {"case_id": case, "model_a": a, "model_b": b, "repeat_a": repeat, "repeat_b": repeat}
            | {"rater": "x", "winner": "a" if a < b else "b"}
            for case, a, b, repeat in Item.objects.filter(sample_case__position__lt=until).values_list(
                *fields
            )
        ]
        imported(rows, "queue", "import", "q")
        found = cli("report", "scores", "--suite", "s", "--queue", "q", "--json")["differences"]
        return {gap["first"] + gap["second"]: gap["difference"] for gap in found}

    return after_voting


def test_an_opponent_with_more_repeats_counts_no_more(answer, create, gaps):
    answer("ab", range(20))
    answer("cd", range(20), repeats=5)
    create()
    found = gaps()
    assert [found[two]["value"] for two in ("ab", "bc", "cd")] == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("repeats", [1, 5])
def test_repeats_that_agree_leave_the_gaps_as_they_are(answer, create, gaps, repeats):
    answer("abcd", range(40), repeats)
    create("--pair-share", 0.33)
    found = gaps()
    assert [found[two]["value"] for two in ("ab", "bc", "cd")] == pytest.approx([1 / 3] * 3, abs=0.06)
    # A share of the pairs cannot say more than all of them, which give 0.814.
    assert found["ad"]["low"] == pytest.approx(0.814, abs=0.001)


@pytest.mark.parametrize("share", [0.16, 0.33])
def test_a_stopped_model_is_compared_as_far_as_it_was_rated(answer, create, gaps, cli, share):
    answer("abcd", range(300))
    create("--pair-share", share, "--sample", 100)
    gaps()
    cli("queue", "set", "q", "--stop-model", "c")
    cli("queue", "extend", "q", "--cases", 200)
    found = gaps()
    assert [found[two]["value"] for two in ("ac", "bc", "cd")] == pytest.approx(
        [2 / 3, 1 / 3, 1 / 3], abs=0.06
    )


@pytest.mark.parametrize("share", [0.16, 0.33])
def test_a_model_that_answered_half_of_the_cases(answer, create, gaps, share):
    answer("abc", range(200))
    answer("d", range(0, 200, 2))
    create("--pair-share", share)
    found = gaps()
    assert [found[two]["value"] for two in ("bd", "cd")] == pytest.approx([2 / 3, 1 / 3], abs=0.06)


def test_a_model_that_was_stopped_early_is_compared_as_far_as_it_was_rated(answer, create, gaps, cli):
    """Its few pairs cannot show that the opponents differ. Without b, c wins half of its pairs and not a third."""
    answer("abcd", range(90))
    create("--pair-share", 0.33, "--sample", 30)
    gaps()
    cli("queue", "set", "q", "--stop-model", "b")
    cli("queue", "extend", "q", "--cases", 60)
    assert gaps()["bc"]["value"] == pytest.approx(1 / 3, abs=0.04)


def test_an_added_model_that_is_catching_up_is_compared_as_far_as_it_was_rated(answer, create, gaps, cli):
    answer("abcd", range(50))
    create("--models", "b,c,d")
    gaps()
    cli("queue", "extend", "q", "--models", "a")
    found = gaps(until=35)
    assert [found[two]["value"] for two in ("ab", "ac", "ad")] == pytest.approx([1 / 3, 2 / 3, 1])
