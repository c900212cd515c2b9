from types import SimpleNamespace

import pytest

from annotation.judge_calibration.verdict import rule
from grading.stats.estimate import Estimate

GOOD = Estimate(0.6, 0.4, 0.7)


def ruling(correlation=GOOD, passed=False, **changes):
    test = SimpleNamespace(passed=passed, weaker=False, replaceable=3, reviewers=3)
    facts = {"cases": 40, "asked_cases": 40, "unscored": 0, "people_vary": True} | changes
    return rule(test=test, pooled=correlation, within=correlation, **facts)


@pytest.mark.parametrize(
    ("correlation", "verdict", "more_cases"),
    [
        (GOOD, "useful with correction", None),
        (Estimate(0.4, 0.05, 0.7), "too little data", 83),
        (Estimate(0.1, -0.25, 0.45), "too little data", 83),
        (Estimate(0.25, 0.15, 0.35), "not useful", None),
        (Estimate(-0.1, -0.4, 0.2), "not useful", None),
    ],
)
def test_the_interval_of_the_correlation_decides(correlation, verdict, more_cases):
    assert (ruling(correlation).verdict, ruling(correlation).more_cases) == (verdict, more_cases)


def test_passing_the_test_is_not_enough_for_a_constant_or_often_silent_judge():
    assert ruling(passed=True).verdict == "can stand in for a reviewer"
    assert ruling(Estimate.undefined("no variation"), passed=True).verdict == "not useful"
    assert ruling(passed=True, unscored=0.2).verdict == "useful with correction"
    assert ruling(passed=True, people_vary=False).verdict == "too little data"
