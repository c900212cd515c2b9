"""A straight line, with intervals clustered by case."""

from dataclasses import dataclass

import numpy as np

from grading.stats.arrays import Labels, Numbers, codes, floats, sums
from grading.stats.estimate import Estimate
from grading.stats.means import variance_of_mean
from grading.stats.student import t_interval


@dataclass(frozen=True)
class Line:
    intercept: Estimate
    slope: Estimate


def fit_line(x: Numbers, y: Numbers, cases: Labels) -> Line:
    """Least squares of `y` on `x`. Where `x` is 0 or 1, the slope is the gap between the two groups."""
    a, b = floats(x), floats(y)
    both = ~np.isnan(a + b)
    a, b = a[both], b[both]
    if not len(a) or np.ptp(a) < 1e-12:
        nothing = Estimate.undefined("no variation" if len(a) else "no cases")
        return Line(nothing, nothing)
    case, size = codes(np.asarray(cases)[both])
    leverage = (a - a.mean()) / (len(a) * a.var())
    slope = float(leverage @ b)
    intercept = float(b.mean() - slope * a.mean())
    residuals = b - intercept - slope * a
    variances = [
        variance_of_mean(sums(case, weights * residuals) * size)
        for weights in (1 / len(a) - a.mean() * leverage, leverage)
    ]
    return Line(t_interval(intercept, variances[0], size - 1), t_interval(slope, variances[1], size - 1))
