import numpy as np
import pytest

from grading.scores.criteria import Criteria
from grading.scores.estimator import Batch, Estimator
from grading.scores.score_arrays import Scores
from grading.stats.ppi import merged_mean
from grading.stats.wilson import wilson
from suites.criteria.bounds import SHARE, Bounds

NAN = np.nan


def compared(scale, **models):
    size = len(next(iter(models.values())))
    estimator = Estimator(scale, size)
    scores = {name: Scores(np.array(own, dtype=float)) for name, own in models.items()}
    return estimator.compare({name: estimator.by_case(np.arange(size), own) for name, own in scores.items()})


def test_pairing_separates_models_whose_intervals_overlap():
    base = np.random.default_rng(0).integers(0, 5, 40)
    found = compared(Bounds(0, 5), d=[NAN] * 40, b=base, c=base, a=base + 0.25)
    assert found.means["a"].estimate.low < found.means["b"].estimate.high
    assert (list(found.means), found.ranks) == (list("abcd"), {"a": (1, 1), "b": (2, 3), "c": (2, 3)})
    assert found.differences["a", "b"].estimate.value == 0.25


def test_single_binary_results_get_wilson_and_the_exact_test():
    found = compared(SHARE, a=[1] * 8 + [0] * 2, b=[0] * 8 + [1] * 2)
    assert found.gaps[0].adjusted_p == pytest.approx(0.1094, abs=5e-5)
    assert found.means["a"].estimate == wilson(8, 10)


def test_a_proxy_that_lacks_a_rated_case_takes_no_score_away():
    trusted = np.array([1.0] * 10 + [5.0] * 30 + [NAN] * 20)
    found = Estimator(Bounds(0, 5), 60).mean(Scores(trusted, np.array([NAN] * 10 + [5.0] * 50)))
    assert (found.estimate.value, found.cases, found.merged) == (4, 40, False)


@pytest.mark.parametrize(("tuned", "merged", "cases"), [(5, True, 25), (15, False, 30)])
def test_cases_that_tuned_the_proxy_leave_only_a_merged_figure(tuned, merged, cases):
    proxy = np.random.default_rng(1).integers(1, 6, 60).astype(float)
    trusted = np.where(np.arange(60) < 30, proxy - np.arange(60) % 2, NAN)
    found = Estimator(Bounds(0, 5), 60).mean(Scores(trusted, proxy, np.arange(60) < tuned))
    expected = (
        merged_mean(trusted[tuned:], proxy[tuned:], 0, 5) if merged else merged_mean(trusted, None, 0, 5)
    )
    assert (found.merged, found.cases, found.estimate) == (merged, cases, expected.estimate)


def test_batches_are_weighted_by_their_size_and_not_by_their_scores():
    first = np.arange(40) < 10
    estimator = Estimator(Bounds(0, 5), 40, batches=(Batch(first, 1), Batch(~first, 1)))
    assert estimator.mean(Scores(np.array([1.0] * 10 + [5.0] * 3 + [NAN] * 27))).estimate.value == 4


def test_the_overall_score_maps_each_criterion_from_its_own_bounds():
    criteria = Criteria(("a", "b"), (3, 1), (Bounds(1, 5), Bounds(0, 100)), Bounds(1, 5))
    assert criteria.overall_of({"a": 5, "b": 25}) == (3 * 5 + 2) / 4
    assert criteria.overall_of({"a": None, "b": 50}) == 3
    assert criteria.overall_of({}) is None


def test_a_higher_confidence_widens_the_interval_and_raises_the_p_value():
    values = np.random.default_rng(0).normal(3, 0.5, (2, 200)) + np.array([[0.15], [0]])
    estimator, (first, second) = Estimator(Bounds(0, 5), 200), map(Scores, values)
    usual, wide = (
        estimator.difference(each, second) for each in (first, Scores(values[0], confidence=0.999, looks=7))
    )
    ratio = (wide.estimate.high - wide.estimate.low) / (usual.estimate.high - usual.estimate.low)
    assert ratio == pytest.approx(3.340 / 1.972, abs=0.01)
    assert wide.p_value == pytest.approx(7 * usual.p_value)
