"""A judge's scores lined up with people's independent ratings of the same units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from grading.stats.arrays import Floats, Ints, Labels, Numbers, codes, floats, group_means


@dataclass(frozen=True)
class PairedScores:
    """One entry per human rating of a unit that the judge scored. Build it with `paired_scores`."""

    unit: Ints
    case: Ints
    rater: NDArray[np.generic]
    human: Floats
    judge: Floats
    group: Ints
    """The model, or pair of models, behind the unit."""
    nominal: bool

    @cached_property
    def first(self) -> Ints:
        """One entry for each unit, in the order of the units."""
        return np.unique(self.unit, return_index=True)[1]

    @cached_property
    def human_means(self) -> Floats:
        return group_means(self.unit, self.human, len(self.first))

    @cached_property
    def peers(self) -> tuple[Ints, Ints]:
        """Every ordered two of entries that rate the same unit."""
        order = np.argsort(self.unit, kind="stable")
        sizes = np.bincount(self.unit)
        repeats = sizes[self.unit]
        own = np.repeat(np.arange(len(self.unit)), repeats)
        offsets = np.arange(len(own)) - (repeats.cumsum() - repeats)[own]
        other = order[(sizes.cumsum() - sizes)[self.unit[own]] + offsets]
        return own[own != other], other[own != other]

    @property
    def cases(self) -> int:
        return len(np.unique(self.case))


def paired_scores(
    units: Labels,
    cases: Labels,
    raters: Labels,
    human: Numbers,
    judge: Numbers,
    *,
    groups: Labels | None = None,
    nominal: bool = False,
) -> PairedScores:
    """Keep the ratings that have both scores. `judge` repeats its score for each rating of a unit."""
    h, j = floats(human), floats(judge)
    kept = ~np.isnan(h + j)
    unit, case, group = (
        codes(np.asarray(labels)[kept])[0]
        for labels in (units, cases, np.zeros(len(h)) if groups is None else groups)
    )
    return PairedScores(unit, case, np.asarray(raters)[kept], h[kept], j[kept], group, nominal)
