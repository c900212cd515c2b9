import numpy as np
import pytest
from scipy import stats

from grading.stats.comparison import compare_models
from grading.stats.differences import paired_difference, sign_test
from grading.stats.means import case_means, mean, pass_rate, variance_of_mean
from grading.stats.multiple_tests import benjamini_yekutieli, holm
from grading.stats.power import cases_needed
from grading.stats.wilson import wilson


def test_wilson():
    result = wilson(70, 72)
    assert (result.low, result.high) == pytest.approx((0.9043, 0.9923), abs=5e-5)
    assert pass_rate([1] * 70 + [0] * 2).estimate == result


def test_repeats_are_averaged_within_cases():
    per_case = case_means([1, 1, 1, 0, 0, None, 1], list("aabbccd"))
    assert per_case.tolist() == [1, 0.5, 0, 1]
    assert variance_of_mean(per_case) ** 0.5 == pytest.approx(0.2394, abs=5e-5)


def test_bounded_interval():
    result = mean([0, 1, 2, 3, 4, 5, 3, 2], 0, 5).estimate
    assert (result.low, result.high) == pytest.approx((1.3075, 3.6925), abs=5e-5)


def test_a_constant_sample_still_has_an_interval():
    result = mean([5] * 30, 0, 5).estimate
    assert result.low < result.value == result.high == 5


def test_one_case_has_no_interval_and_none_has_no_value():
    assert (mean([3], 0, 5).estimate.value, mean([3], 0, 5).estimate.low) == (3, None)
    assert mean([], 0, 5, []).estimate.reason == "no cases"


@pytest.mark.parametrize(("b", "c", "p"), [(8, 2, 0.1094), (0, 0, 1), (3, 4, 1)])
def test_sign_test(b, c, p):
    assert sign_test(b, c) == pytest.approx(p, abs=5e-5)


def test_differences_use_shared_cases_only():
    result = paired_difference([5, 4, None, 3, None], [4, 2, 1, None, None], 0, 5)
    assert (result.estimate.value, result.cases, result.excluded) == (1.5, 2, 2)
    assert result.p_value == pytest.approx(2 * stats.t.sf(1.5 / (0.25 + 0.125) ** 0.5, 1))


def test_adjustments():
    assert holm([0.01, 0.04, None, 0.03]) == pytest.approx([0.03, 0.06, None, 0.06])
    assert benjamini_yekutieli([0.2, 0.005, 0.02]) == pytest.approx([0.3667, 0.0275, 0.055], abs=5e-5)


def test_cases_needed():
    assert cases_needed(1, 0.25) == 128


def test_pairing_separates_models_whose_intervals_overlap():
    base = np.random.default_rng(0).integers(0, 5, 40)
    scores = [*(base + 0.25), *base, *base, *[None] * 40]
    result = compare_models(np.repeat(list("abcd"), 40), [*range(40)] * 4, scores, 0, 5)
    assert result.models[0].mean.low < result.models[1].mean.high
    assert [(m.model, m.rank_best, m.rank_worst) for m in result.models] == [
        ("a", 1, 1),
        ("b", 2, 3),
        ("c", 2, 3),
        ("d", None, None),
    ]
    assert result.gap("b", "a").estimate.value == -0.25


def test_single_binary_results_get_the_exact_test():
    result = compare_models(["a"] * 10 + ["b"] * 10, [*range(10)] * 2, [1] * 8 + [0] * 10 + [1] * 2, 0, 1)
    assert result.gaps[0].adjusted_p == pytest.approx(0.1094, abs=5e-5)
    assert result.models[0].mean == wilson(8, 10)


def test_comparing_nothing():
    assert compare_models([], [], [], 0, 5).models == ()
