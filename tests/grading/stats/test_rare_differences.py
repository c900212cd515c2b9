import numpy as np
import pytest
from scipy.stats import binom

from grading.scores.estimator import Estimator
from grading.scores.score_arrays import Scores
from grading.stats.differences import paired_difference
from suites.criteria.bounds import Bounds


def by_arrays(first, second):
    return paired_difference(first, second, 0, 5, binary=True).estimate


def by_estimator(first, second):
    estimator = Estimator(Bounds(0, 5, 5), len(first))
    return estimator.difference(Scores(first, binary=True), Scores(second, binary=True)).estimate


@pytest.fixture(params=[by_arrays, by_estimator])
def gap(request):
    """Between a model that passes all of 100 cases and one that fails some."""
    return lambda fails: request.param(np.full(100, 5.0), 5.0 * (np.arange(100) >= fails)).rescaled(1 / 5)


def test_models_that_always_agree_may_still_differ(gap):
    # Student's quantile for 99 degrees of freedom is 1.984, and 1.984² ÷ (100 + 1.984²) is 0.0379.
    assert (gap(0).low, gap(0).high) == pytest.approx((-0.0379, 0.0379), abs=1e-4)


def test_the_interval_holds_a_small_gap(gap):
    found = [gap(fails) for fails in range(101)]
    for truth in np.arange(0.0025, 0.25, 0.0025):
        holds = [each.low <= truth <= each.high for each in found]
        assert binom.pmf(range(101), 100, truth) @ holds > 0.93


@pytest.mark.parametrize("scale", [Bounds(1, 5, 1), Bounds(0, 1, 1)], ids=["rubric", "repeats"])
def test_the_interval_holds_a_small_gap_in_other_scores(scale):
    best, estimator = np.full(100, float(scale.high)), Estimator(scale, 100)
    worse = [best - (np.arange(100) < fails) for fails in range(101)]
    found = [estimator.difference(Scores(best), Scores(each)).estimate for each in worse]
    for truth in np.arange(0.0025, 0.25, 0.0025):
        holds = [each.low <= truth <= each.high for each in found]
        assert binom.pmf(range(101), 100, truth) @ holds > 0.91
