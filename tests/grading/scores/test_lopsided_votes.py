"""Simulated votes in which a wins most of its pairs. All other pairs are ties."""

import json
from math import comb

import pytest

from annotation.models.queues import Item
from tests.rating import make_queue


@pytest.fixture
def scores(project, cli, tmp_path):
    def after(wins, cases, *options, models="ab", otherwise="b", **plan):
        make_queue(project, cases=cases, models=models, pairwise=True, plan=plan, reviews=1)
        asked = list(Item.objects.values_list("case__key", "pair__a__run__model", "pair__b__run__model"))
        won = sorted({case for case, _, _ in asked})[:wins]
        rows = [
            {"case_id": case, "model_a": min(two), "model_b": max(two), "rater": "x"}
            | {"winner": "tie" if "a" not in two else "a" if case in won else otherwise}
            for case, *two in asked
        ]
        (file := tmp_path / "votes.jsonl").write_text("\n".join(map(json.dumps, rows)))
        cli("queue", "import", "q", file)
        return cli("report", "scores", "--suite", "q", "--queue", "q", *options, "--json")

    return after


@pytest.mark.parametrize(("wins", "cases"), [(4, 4), (5, 5), (7, 8), (10, 10), (14, 20), (15, 20)])
def test_a_lead_that_equal_models_often_reach_names_no_winner(scores, wins, cases):
    by_luck = 2 * sum(comb(cases, count) for count in range(wins, cases + 1)) / 2**cases
    (gap,) = scores(wins, cases)["differences"]
    assert (gap["winner"] == "a") == (by_luck < 0.05) == (gap["difference"]["low"] > 0)


def test_four_wins_in_four_are_two_standard_errors_of_equal_models(scores):
    (gap,) = scores(4, 4)["differences"]
    assert gap["adjusted_p"] == pytest.approx(0.1393, abs=1e-4)


def test_votes_on_all_of_these_cases_name_their_winner(scores):
    (gap,) = scores(4, 4, "--these-cases")["differences"]
    assert gap["winner"] == "a"


@pytest.mark.parametrize("wins", [20, 19, 12])
def test_a_gap_to_the_baseline_is_the_win_rate_less_a_half(scores, wins):
    """A true win rate of 0.9 gives 20 wins in 20 one time in eight, so that interval must reach down to 0.4."""
    found = scores(wins, 20, models="abc", baseline="b")
    rate = found["models"][0]["overall"]
    gap = next(each for each in found["differences"] if (each["first"], each["second"]) == ("a", "b"))
    for key in ("value", "low", "high"):
        assert gap["difference"][key] == pytest.approx(rate[key] - 0.5)
    assert gap["difference"]["low"] < 0.4


@pytest.mark.parametrize("wins", [0, 1, 4])
def test_the_gap_of_two_models_that_mostly_tie_is_twice_the_lead_over_a_half(scores, wins):
    """A model that wins one case in ten gets 20 ties in 20 one time in eight, so that interval must reach 0.1."""
    found = scores(wins, 20, otherwise="tie")
    rate, (gap,) = found["models"][0]["overall"], found["differences"]
    for key in ("value", "low", "high"):
        assert gap["difference"][key] == pytest.approx(2 * rate[key] - 1)
    assert gap["difference"]["high"] > 0.14


def test_a_gap_between_two_models_allows_for_a_loss_to_the_baseline_that_was_not_seen(scores):
    """With 20 wins in 20 for a and 20 ties for c, a's true win rate may well be 0.9 and their gap 0.4."""
    found = scores(20, 20, models="abc", baseline="b")
    gap = next(each for each in found["differences"] if (each["first"], each["second"]) == ("a", "c"))
    assert gap["difference"]["low"] < 0.4
