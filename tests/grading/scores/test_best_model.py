"""The rule that finds the best model. All scores are simulated."""

from dataclasses import replace

import numpy as np
import pytest

from grading.scores.best_model import ArmScores, SearchPlan, replay
from grading.stats.sequential import Moments, look_sizes, margin_above, tail_at_each_look
from suites.criteria.bounds import SHARE, Bounds
from tests.searching import HARD, POINTS, biased_judge, normal, one_ahead, without_dropping

CASES = 600
PLAN = SearchPlan("abcd", CASES, 0.1, POINTS)


def scores(**means):
    rng = np.random.default_rng(0)
    return {(name,): ArmScores(mean + rng.normal(0, 0.4, CASES), CASES) for name, mean in means.items()}


def test_five_even_looks_get_pococks_level():
    assert 2 * tail_at_each_look((20, 40, 60, 80, 100), 0.025) == pytest.approx(0.0158, abs=5e-5)
    assert look_sizes(30) == (10, 13, 17, 22, 28, 30)
    assert look_sizes(4) == (4,)


def test_margins_worked_by_hand():
    # One pass in ten: variance 0.1 + 0.5/10, third moment 0.08. Student gives 2.262 * sqrt(0.015) = 0.2771.
    # Upwards, z^2/n = 0.38415 shifts by 0.38415 * 0.08/0.15/2 = 0.10244, and sqrt(0.05762 + 0.01049) = 0.26099.
    found, none = Moments.of(np.array([[1.0] + [0] * 9])), np.zeros(1)
    assert margin_above(-found, 0.025, 1, none) == pytest.approx(0.2771, abs=1e-4)
    assert margin_above(found, 0.025, 1, none) == pytest.approx(0.3634, abs=1e-4)


@pytest.mark.parametrize(("gap", "state", "best"), [(0.43, "decided", "a"), (0.42, "out_of_cases", None)])
def test_a_search_worked_by_hand(gap, state, best):
    # b is half a point behind. Ten cases can miss a share of 1 - 0.025^0.1 = 0.3085, on which a falls by 3 points.
    rated = {("a",): ArmScores(np.full(10, 4.0), 10), ("b",): ArmScores(np.array([3.0, 4] * 5), 10)}
    found = replay(SearchPlan("ba", 10, gap, POINTS), rated)
    assert (found.state, found.best, found.leader, found.wanted) == (state, best, "a", {})
    assert found.dropped == ({"b": 10} if best else {})


@pytest.mark.parametrize(
    "name", ["2 models", "Rare passes, 2 models", "Better but for collapses, 2 models", "Pairs, 2 models"]
)
def test_the_choice_is_within_the_gap(name):
    decided, wrong, _ = HARD[name].measure(150)
    assert decided > 0.95
    assert wrong <= 0.05


def test_a_biased_judge_saves_ratings_and_does_not_move_the_choice():
    (_, wrong, helped), alone = (one_ahead(2, normal, judge).measure(60) for judge in (biased_judge, None))
    assert wrong <= 0.05
    assert helped < 0.9 * alone[2]


def test_giving_only_what_is_wanted_reaches_the_same_end():
    full, depths = scores(a=3.8, b=4, c=2.5, d=3.95), {}
    while wanted := (
        found := replay(PLAN, {arm: replace(full[arm], depth=depth) for arm, depth in depths.items()})
    ).wanted:
        assert any(depth > depths.get(arm, 0) for arm, depth in wanted.items())
        depths |= {arm: max(depth, depths.get(arm, 0)) for arm, depth in wanted.items()}
    assert found == replay(PLAN, full)
    assert (found.best, found.used) == ("b", depths)
    assert found.dropped["c"] < found.dropped["a"] < found.dropped["d"]


def test_the_benchmarks_baseline_rates_every_arm_until_the_same_rule_stops_it():
    found = without_dropping(PLAN, scores(a=3.8, b=4, c=2.5, d=3.95))
    assert (found.best, len(found.used), len(set(found.used.values()))) == ("b", 4, 1)
    wins = ArmScores(np.resize([1.0, 1, 1, 0], CASES), CASES)
    plan = SearchPlan("abc", CASES, 0.1, SHARE, pairwise=True)
    rated = dict.fromkeys([("a", "b"), ("a", "c"), ("b", "c")], wins)
    assert without_dropping(plan, rated).used == dict.fromkeys(rated, replay(plan, rated).used["a", "b"])


def test_lower_can_be_better():
    rated = scores(a=3.8, b=4, c=2.5, d=3.95)
    flipped = {arm: replace(own, scores=6 - own.scores) for arm, own in rated.items()}
    plan = replace(PLAN, scale=Bounds(1, 5, lower_is_better=True))
    assert replay(plan, flipped).dropped == replay(PLAN, rated).dropped


def test_a_correction_brings_a_model_back():
    rated = scores(a=3.8, b=4, c=2.5, d=3.95)
    left = replay(PLAN, rated).dropped["c"]
    found = replay(PLAN, rated | {("c",): ArmScores(rated["c",].scores + 1.5, left)})
    assert (found.state, "c" in found.contenders, found.wanted["c",] > left) == ("running", True, True)


def test_a_later_model_catches_up_while_the_others_results_stand():
    rated, plan = scores(a=3.8, b=4, c=2.5, d=3.5, e=4.4), replace(PLAN, added="e")
    waiting = replay(plan, rated | {("e",): replace(rated["e",], depth=0)})
    assert (waiting.contenders, waiting.wanted["e",]) == (("b", "e"), 10)
    assert waiting.dropped == replay(PLAN, rated).dropped
    assert replay(plan, rated).best == "e"


def test_a_stopped_model_rules_out_no_other():
    assert replay(replace(PLAN, stopped="b"), scores(a=3.5, b=4.5, c=2.5, d=3)).best == "a"


def test_a_model_with_no_scores_is_never_ruled_out_or_chosen():
    rated = scores(a=3, b=4, c=2.5) | {("d",): ArmScores(np.full(CASES, np.nan), CASES)}
    found = replay(replace(PLAN, models="dabc"), rated)
    assert (found.state, found.contenders) == ("out_of_cases", ("b", "d"))


def test_a_judge_that_scored_only_the_rated_cases_changes_nothing():
    rated = scores(a=3.9, b=4, c=2.5, d=3.95)
    early = np.arange(CASES) < 200
    judged = {
        arm: replace(own, features=np.where(early, own.scores, np.nan)[:, None]) for arm, own in rated.items()
    }
    assert replay(PLAN, judged) == replay(PLAN, rated)


def test_pairs_ask_only_for_the_leaders_match_ups():
    plan = SearchPlan("abcd", CASES, 0.1, SHARE, pairwise=True)
    assert replay(plan, {}).wanted == {("a", other): 10 for other in "bcd"}
    wins = np.resize([1.0, 1, 1, 0], CASES)
    found = replay(plan, {("a", other): ArmScores(wins, CASES) for other in "bcd"})
    assert (found.best, len(found.used)) == ("a", 3)


@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize(("skips", "best"), [(0, "a"), (0.02, "a"), (0.05, None)])
def test_skipped_repeats_count_against_the_leader(skips, best, lower_is_better):
    # Both score 3 where rated. If a's skipped twentieth is 2 points worse, b leads by the whole gap.
    level = np.full(CASES, 3.0)
    rated = {("a",): ArmScores(level, CASES, skipped=np.full(CASES, skips)), ("b",): ArmScores(level, CASES)}
    scale = replace(POINTS, lower_is_better=lower_is_better)
    assert replay(SearchPlan("ab", CASES, 0.1, scale), rated).best == best
