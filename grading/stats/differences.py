"""The difference between two models on the cases that they share."""

import math
from dataclasses import dataclass, replace

import numpy as np

from grading.stats.arrays import Floats, Numbers, floats
from grading.stats.bounded import bounded_interval, padded_variance
from grading.stats.estimate import Estimate, is_provisional
from grading.stats.means import variance_of_mean
from grading.stats.student import t_quantile, t_test
from grading.stats.wilson import wilson_bounds

FEW_DIFFERING = 10


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    """The first minus the second."""
    p_value: float | None
    cases: int
    excluded: int = 0
    """Cases that only one of the two has."""
    deviation: float | None = None
    """The standard deviation of the per-case differences, which says how many cases a test needs."""

    @property
    def provisional(self) -> bool:
        return is_provisional(self.cases)


def at_either_extreme(found: Difference, least: Difference, most: Difference) -> Difference:
    """A difference that may truly be anything from `least` to `most`. It is significant only if both are, one way."""
    estimate = found.estimate.spanning(least.estimate, most.estimate)
    if found.p_value is None:
        return replace(found, estimate=estimate)
    one_way = (least.estimate.value or 0) * (most.estimate.value or 0) > 0
    p_value = max(each.p_value or 0 for each in (found, least, most)) if one_way else 1.0
    return replace(found, estimate=estimate, p_value=p_value)


def sign_test(first_only: int, second_only: int) -> float:
    """The exact two-sided p-value from the counts of cases that only one of two models passed."""
    from scipy import special

    if first_only == second_only:
        return 1.0
    return min(1.0, 2 * float(special.bdtr(min(first_only, second_only), first_only + second_only, 0.5)))


def signs_of(gaps: Floats) -> tuple[int, int]:
    """On how many cases the first is ahead, and on how many the second."""
    return int((gaps.round(9) > 0).sum()), int((gaps.round(9) < 0).sum())


def with_rare_gaps(estimate: Estimate, gaps: Floats, step: float, reach: float, *, binary: bool) -> Estimate:
    """A few differing cases say little about the variance, so the interval spans one from their counts (Zou's MOVER).

    No gap is over `reach`. Scores other than passes and fails need this only if most cases are ties.
    """
    cases, counts = int((~np.isnan(gaps)).sum()), signs_of(gaps)
    if estimate.value is None or sum(counts) >= (FEW_DIFFERING if binary else min(FEW_DIFFERING, cases / 2)):
        return estimate
    won, lost = (count / cases for count in counts)
    (least_won, most_won), (least_lost, most_lost) = (
        wilson_bounds(share, cases, t_quantile(cases - 1)) for share in (won, lost)
    )
    low = estimate.value - step * math.hypot(won - least_won, most_lost - lost)
    high = estimate.value + step * math.hypot(most_won - won, lost - least_lost)
    return estimate.spanning(Estimate(estimate.value, max(low, -reach), min(high, reach)))


def paired_difference(
    first: Numbers, second: Numbers, low: float, high: float, *, step: float = 1.0, binary: bool = False
) -> Difference:
    """Compare two arrays of case means, aligned by case. `binary` says that each is one pass or fail."""
    a, b = floats(first), floats(second)
    excluded = int((np.isnan(a) != np.isnan(b)).sum())
    gaps = (a - b)[~np.isnan(a - b)]
    cases = len(gaps)
    if not cases:
        return Difference(Estimate.undefined("no shared cases"), None, 0, excluded)
    variance = variance_of_mean(gaps)
    estimate = bounded_interval(gaps.mean(), variance, cases, low - high, high - low, step=step)
    if cases < 2:
        return Difference(estimate, None, cases, excluded)
    estimate = with_rare_gaps(estimate, gaps, high - low if binary else step, high - low, binary=binary)
    if binary:
        p_value = sign_test(*signs_of(gaps))
    else:
        p_value = t_test(float(gaps.mean()), padded_variance(variance, cases, step), cases - 1)
    return Difference(estimate, p_value, cases, excluded, float(gaps.std(ddof=1)))
