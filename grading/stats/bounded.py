"""The interval for a mean on a bounded scale, which stays honest on skewed and constant samples."""

import math

from grading.stats.estimate import Estimate
from grading.stats.student import CONFIDENCE, t_quantile
from grading.stats.wilson import wilson_bounds


def padded_variance(variance: float, cases: int, step: float = 1.0) -> float:
    """The variance of a mean, plus an allowance for a value one step away that the sample missed."""
    return variance + 0.5 * step**2 / cases**2


def bounded_interval(
    value: float,
    variance: float,
    cases: int,
    low: float,
    high: float,
    *,
    step: float = 1.0,
    df: int | None = None,
    confidence: float = CONFIDENCE,
) -> Estimate:
    """`value`, a mean with this variance on the scale from `low` to `high`, clipped to that scale."""
    value = float(min(max(value, low), high))
    df = cases - 1 if df is None else df
    if df < 1:
        return Estimate(value, reason="too few cases for an interval")
    width = high - low
    share = (value - low) / width
    size = max(cases, share * (1 - share) * width**2 / padded_variance(variance, cases, step))
    lower, upper = wilson_bounds(share, size, t_quantile(df, confidence))
    return Estimate(value, min(value, low + lower * width), max(value, low + upper * width))


def variance_at_zero(gap: Estimate, df: int, reach: float) -> float:
    """The variance that a gap's bounded interval gives it if the true gap is zero, on a scale of `reach` either way.

    A test with this variance finds a gap just when the interval excludes zero.
    """
    if gap.value is None or gap.low is None or gap.high is None or gap.low == gap.high or df < 1:
        return 0
    end = gap.low if gap.value > 0 else gap.high
    # Wilson's interval ends t standard errors from the value, by the variance that holds at that end.
    room = 1 - (end / reach) ** 2
    return ((gap.value - end) / t_quantile(df)) ** 2 / room if room > 0 else math.inf


def with_unknown(estimate: Estimate, share: float, low: float, high: float) -> Estimate:
    """The estimate, with an interval that holds whatever a `share` of the cases would score on this scale (Manski)."""
    if estimate.low is None or estimate.high is None:
        return estimate
    return Estimate(
        estimate.value, (1 - share) * estimate.low + share * low, (1 - share) * estimate.high + share * high
    )
