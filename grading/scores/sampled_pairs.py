"""The gap between two win rates where a case has votes on only some of its pairs.

The cases on which both models then have a vote are mostly those on which they met. A win there is also the other's
loss, so a difference on those cases alone can be twice the real gap.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from grading.scores.evidence import RunEvidence
from grading.scores.score_arrays import Scores
from grading.stats.arrays import Floats, Ints, Mask, group_means


def on_either_ones_cases(first: Scores, second: Scores, answered: Mask) -> tuple[Scores, Scores]:
    """Both models' scores by case, with a value wherever either has one among the cases that both `answered`."""
    return _beside(first, second, answered), _beside(second, first, answered)


def only_on(scores: Scores, cases: Mask) -> Scores:
    proxy, skipped = (
        None if each is None else np.where(cases, each, np.nan) for each in (scores.proxy, scores.skipped)
    )
    return replace(scores, trusted=np.where(cases, scores.trusted, np.nan), proxy=proxy, skipped=skipped)


def _beside(own: Scores, other: Scores, answered: Mask) -> Scores:
    voted = ~np.isnan(own.trusted)
    # Its votes speak for neither a batch that it has none in, nor a case on which raters skipped its pairs.
    reached = answered if own.drawn_in is None else answered & np.isin(own.drawn_in, own.drawn_in[voted])
    skipped = np.zeros_like(voted) if own.skipped is None else ~voted & ~np.isnan(own.skipped)
    batch = np.zeros(len(voted), dtype=int) if own.drawn_in is None else own.drawn_in
    trusted, stretch = _filled(own.trusted, other.trusted, reached & ~skipped, batch)
    filled = replace(own, trusted=trusted, stretch=stretch)
    if own.proxy is not None and other.proxy is not None:
        filled = replace(filled, proxy=_filled(own.proxy, other.proxy, reached, batch)[0])
    if own.skipped is not None or other.skipped is not None:
        filled = replace(filled, skipped=_filled_skips(own.skip_shares, other.skip_shares, answered, batch))
    return filled


def _filled_skips(own: Floats, other: Floats, answered: Mask, batch: Ints) -> Floats:
    """The skipped shares with their batch's mean in the gaps, so that a skip counts where the other had no pair."""
    numbers, places = np.unique(batch, return_inverse=True)
    means = group_means(places, np.where(answered, own, np.nan), len(numbers))
    return np.where(answered & np.isnan(own) & ~np.isnan(other), means[places], own)


def _filled(own: Floats, other: Floats, allowed: Mask, batch: Ints) -> tuple[Floats, float]:
    """The values with their batch's mean in the gaps, and the most by which the real ones were moved away from it.

    That leaves each batch's mean and its variance as the real values alone give them.
    """
    real = allowed & ~np.isnan(own)
    gaps = allowed & np.isnan(own) & ~np.isnan(other)
    if real.sum() < 2:
        return own, 1
    filled, most = own.copy(), 1.0
    for number in np.intersect1d(batch[real], batch[gaps]):
        known, missing = real & (batch == number), gaps & (batch == number)
        count = int(known.sum())
        total = count + int(missing.sum())
        if count > 1:
            centre, stretch = own[known].mean(), (total * (total - 1) / (count * (count - 1))) ** 0.5
        else:
            # One value has no variance, so its distance from the mean of all batches stands in.
            centre, stretch = own[real].mean(), total
        filled[known], filled[missing] = centre + (own[known] - centre) * stretch, centre
        most = max(most, stretch)
    return filled, most


def one_has_all_the_cases(first: RunEvidence, second: RunEvidence) -> bool:
    """Whether raters reached one model wherever they reached the other, on the cases that both answered."""
    both = first.answered & second.answered
    ours, theirs = ({*own.case[own.reached & both[own.case]].tolist()} for own in (first, second))
    return ours <= theirs or theirs <= ours


def some_pairs_lack_votes(runs: Collection[RunEvidence]) -> bool:
    """Whether a model's win rate on some case rests on only some of its opponents there."""
    voted = [own for own in runs if not np.isnan(own.human).all()]
    answering = np.sum([own.answered for own in voted], axis=0)
    for own in voted:
        meetings = np.unique(np.column_stack([own.case, own.opponent])[own.reached], axis=0)
        cases, opponents = np.unique(meetings[:, 0], return_counts=True)
        if (opponents < answering[cases] - 1).any():
            return True
    return False
