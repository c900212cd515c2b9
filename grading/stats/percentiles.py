"""Percentiles with intervals from order statistics, which assume nothing of the distribution's shape."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from grading.stats.arrays import Floats, Numbers, floats
from grading.stats.estimate import Estimate


@dataclass(frozen=True)
class Distribution:
    count: int
    median: Estimate
    p90: Estimate
    p99: Estimate


def distribution(values: Numbers) -> Distribution:
    """Of the values that are known, each taken as an independent draw."""
    known = floats(values)
    ordered = np.sort(known[~np.isnan(known)])
    return Distribution(len(ordered), *(_percentile(ordered, share) for share in (0.5, 0.9, 0.99)))


def _percentile(ordered: Floats, share: float) -> Estimate:
    if not (size := len(ordered)):
        return Estimate.undefined("not measured")
    value = float(np.quantile(ordered, share))
    # The number of draws below the true percentile is binomial.
    low, high = (
        bisect_left(range(size), tail, key=lambda k: bdtr(k, size, share)) for tail in (0.025, 0.975)
    )
    if low == 0 or high == size:
        return Estimate(value, reason="too few for an interval")
    return Estimate(value, float(ordered[low - 1]), float(ordered[high]))
