"""Wilson's interval for a share."""

import math

from grading.stats.estimate import Estimate
from grading.stats.student import Z


def wilson(passes: int, cases: int) -> Estimate:
    """The share of passes, where each case gives one binary result."""
    if cases == 0:
        return Estimate.undefined("no cases")
    return Estimate(float(passes / cases), *wilson_bounds(passes / cases, cases, Z))


def wilson_bounds(share: float, size: float, quantile: float) -> tuple[float, float]:
    spread = quantile**2 / size
    centre = share + spread / 2
    half = quantile * math.sqrt(share * (1 - share) / size + spread / (4 * size))
    low, high = (centre - half) / (1 + spread), (centre + half) / (1 + spread)
    # At a share of 0 or 1, rounding could leave the share just outside its own interval.
    return float(max(0.0, min(low, share))), float(min(1.0, max(high, share)))
