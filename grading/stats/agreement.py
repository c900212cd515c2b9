"""Every agreement figure for one criterion."""

from dataclasses import dataclass

import numpy as np

from grading.stats.alpha import NO_PAIRS, Level, alpha
from grading.stats.arrays import Labels, Numbers
from grading.stats.estimate import Estimate, is_provisional
from grading.stats.gwet import gwet, unit_agreement
from grading.stats.means import unit_mean
from grading.stats.value_counts import ValueCounts, count_values

FEW_DIFFERING = 10


@dataclass(frozen=True)
class Agreement:
    alpha: Estimate
    exact: Estimate
    """The chance that two ratings of one unit are the same."""
    within_one: Estimate
    gwet: Estimate
    """AC1 for nominal values, otherwise AC2. Alpha's thresholds do not apply to it."""
    units: int
    """Units with at least two ratings. No other unit counts here."""
    cases: int
    ratings: int
    differing: int
    """Ratings other than the commonest value."""
    undefined_resamples: int

    @property
    def provisional(self) -> bool:
        return is_provisional(self.cases)

    @property
    def skewed(self) -> bool:
        """Whether so few ratings differ from the commonest value that alpha hangs on a handful."""
        return self.units > 0 and self.differing < FEW_DIFFERING


def agreement(
    units: Labels,
    values: Numbers,
    cases: Labels | None = None,
    *,
    categories: Numbers,
    level: Level = "ordinal",
    seed: int = 0,
) -> Agreement:
    """Agreement among independent ratings, given one entry per rating. None is "cannot judge"."""
    table = count_values(units, values, cases, categories)
    result = alpha(table, level, seed)
    totals = table.counts.sum(axis=0)
    return Agreement(
        alpha=result.estimate,
        exact=_share_within(table, 0),
        within_one=Estimate.undefined("the values have no order")
        if level == "nominal"
        else _share_within(table, 1),
        gwet=gwet(table, quadratic=level != "nominal", seed=seed),
        units=len(table.counts),
        cases=table.cases,
        ratings=int(totals.sum()),
        differing=int(totals.sum() - totals.max(initial=0)),
        undefined_resamples=result.undefined_resamples,
    )


def _share_within(table: ValueCounts, points: int) -> Estimate:
    if not table.cases:
        return Estimate.undefined(NO_PAIRS)
    close = np.abs(table.categories[:, None] - table.categories) <= points
    return unit_mean(unit_agreement(table, close.astype(np.float64)), table.case_of_unit, 0, 1)
