"""One model's scores as arrays, with what the estimator must know of how they came about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grading.scores.stops import EarlyStop
from grading.stats.arrays import Floats, Ints, Mask
from grading.stats.student import CONFIDENCE


@dataclass(frozen=True, eq=False)
class Scores:
    """One model's scores for each output, or for each case. NaN is no score."""

    trusted: Floats
    """The thing measured."""
    proxy: Floats | None = None
    """Scores of more cases, such as a judge's, which only help to estimate it."""
    tuned: Mask | None = None
    """Where the proxy was tuned on the trusted scores. Its errors there are not typical, so a merge skips them."""
    binary: bool = False
    """Whether each case has one pass or fail, and no more."""
    drawn_in: Ints | None = None
    """For each case, a number for the batch in which a queue drew it, or -1 if it has nothing to score.

    Each batch is weighted by its size. One with no score is left out, since no other speaks for it.
    """
    skipped: Floats | None = None
    """The share that raters skipped and left with no score. NaN where nothing was skipped or scored."""
    weighted: bool = False
    """Whether the proxy is a prediction of the trusted score, made without that score. Otherwise a weight is fitted."""
    confidence: float = CONFIDENCE
    """Higher where the scores decided when rating stopped. An interval at that level then holds 95% of the time."""
    dropped: bool = False
    """Whether a search ruled the model out. Its mean, being of other cases, must not put it ahead of the rest."""
    looks: float = 1
    """As in `EarlyStop`."""
    answered: Mask | None = None
    """The cases that the model answered, if not all. Only those count in the size of an estimator's batch."""
    absent: Floats | None = None
    """For each case, the share of its outputs that never came. NaN where none was due."""
    extremes: "tuple[Scores, Scores] | None" = None
    """Where a grader could not tell what some replies mean: the scores if all of those are wrong, and if all are right.

    Scores rise with each grade, so the true ones lie between. Intervals span both, and a test must hold at both.
    """
    stretch: float = 1
    """How far win rates by case were moved from their mean, to make up for filled gaps. See `sampled_pairs.py`."""
    fixed: bool = False
    """Whether these are a baseline's win rates, which are a half by definition."""
    graded_by: str = ""
    """An id for the code graders behind these scores, if any. Scores from two sets of graders have no difference."""

    @property
    def skip_shares(self) -> Floats:
        """As `skipped`, also where raters skipped nothing."""
        return 0 * self.trusted if self.skipped is None else self.skipped

    def stopped(self, stop: EarlyStop | None) -> "Scores":
        return (
            replace(self, confidence=stop.confidence, dropped=stop.dropped, looks=stop.looks)
            if stop
            else self
        )

    def times(self, factor: Floats) -> "Scores":
        """After a penalty. It must not raise a score that is below zero, as a checklist's can be."""
        proxy = None if self.proxy is None else np.minimum(self.proxy, self.proxy * factor)
        return replace(
            self, trusted=np.minimum(self.trusted, self.trusted * factor), proxy=proxy, binary=False
        )

    def alone(self) -> "Scores":
        return replace(self, proxy=None, tuned=None)

    def with_skips(self, skipped: Mask | None) -> "Scores":
        """For scores by output, given those that raters skipped."""
        if skipped is None:
            return self
        return replace(self, skipped=np.where(skipped & np.isnan(self.trusted), 1, 0 * self.trusted))

    def doubting(self, unclear: Mask) -> "Scores":
        """For scores from 0 to 1 by output, given those that rest on a guess."""
        if not (unclear := unclear & ~np.isnan(self.trusted)).any():
            return self
        least, most = (replace(self, trusted=np.where(unclear, end, self.trusted)) for end in (0, 1))
        return replace(self, extremes=(least, most))

    def minus(self, other: "Scores") -> "Scores":
        proxy = None if self.proxy is None or other.proxy is None else self.proxy - other.proxy
        masks = [each.tuned for each in (self, other) if each.tuned is not None]
        tuned = np.asarray(np.any(masks, axis=0)) if masks else None
        draws = [each.drawn_in for each in (self, other) if each.drawn_in is not None]
        drawn_in = crossed(draws) if draws else None
        answered = [each.answered for each in (self, other) if each.answered is not None]
        absent = [each.absent for each in (self, other) if each.absent is not None]
        skipped = None
        if self.skipped is not None or other.skipped is not None:
            skipped = np.minimum(self.skip_shares + other.skip_shares, 1)
        return Scores(
            self.trusted - other.trusted,
            proxy,
            tuned,
            self.binary and other.binary,
            drawn_in,
            skipped,
            self.weighted and other.weighted,
            max(self.confidence, other.confidence),
            looks=max(self.looks, other.looks),
            answered=np.asarray(np.all(answered, axis=0)) if answered else None,
            absent=np.minimum(np.sum(absent, axis=0), 1) if absent else None,
        )


def crossed(draws: Sequence[Ints]) -> Ints:
    """A number for each set of cases that every one of these draws has in one batch, or -1 where any has -1."""
    found = draws[0]
    for draw in draws[1:]:
        cells = np.unique(found * (draw.max(initial=0) + 1) + draw, return_inverse=True)[1]
        found = np.where((found < 0) | (draw < 0), -1, cells)
    return found
