"""The gap between two win rates where a case has votes on only some of its pairs.

The cases on which both models then have a vote are mostly those on which they met. A win there is also the other's
loss, so a difference on those cases alone can be twice the real gap.
"""

from dataclasses import replace

import numpy as np

from grading.scores.score_arrays import Scores
from grading.stats.arrays import Floats, Mask


def on_either_ones_cases(first: Scores, second: Scores, answered: Mask) -> tuple[Scores, Scores]:
    """Both models' scores by case, with a value wherever either has one among the cases that both `answered`."""
    return _beside(first, second, answered), _beside(second, first, answered)


def _beside(own: Scores, other: Scores, answered: Mask) -> Scores:
    voted = ~np.isnan(own.trusted)
    # Its votes speak for neither a batch that it has none in, nor a case on which raters skipped its pairs.
    reached = answered if own.drawn_in is None else answered & np.isin(own.drawn_in, own.drawn_in[voted])
    skipped = np.zeros_like(voted) if own.skipped is None else ~voted & ~np.isnan(own.skipped)
    trusted, stretch = _filled(own.trusted, other.trusted, reached & ~skipped)
    own = replace(own, trusted=trusted, stretch=stretch)
    if own.proxy is not None and other.proxy is not None:
        own = replace(own, proxy=_filled(own.proxy, other.proxy, reached)[0])
    if own.skipped is not None:
        own = replace(own, skipped=np.where(np.isnan(own.skipped), 0 * trusted, own.skipped))
    return own


def _filled(own: Floats, other: Floats, allowed: Mask) -> tuple[Floats, float]:
    """The values with their mean in the gaps, and the factor by which the real ones were moved away from it.

    That leaves the mean and its variance as the real values alone give them.
    """
    real = allowed & ~np.isnan(own)
    gaps = allowed & np.isnan(own) & ~np.isnan(other)
    count = int(real.sum())
    if count < 2 or not gaps.any():
        return own, 1
    mean, total = own[real].mean(), count + int(gaps.sum())
    stretch = (total * (total - 1) / (count * (count - 1))) ** 0.5
    return np.where(gaps, mean, np.where(real, mean + (own - mean) * stretch, own)), stretch
