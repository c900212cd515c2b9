"""Each model's score, and the gap between each two, from the evidence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grading.merging.evidence import Evidence
from grading.stats.arrays import Floats, codes, group_means
from grading.stats.ppi import MergedMean, merged_mean
from runner.models.runs import Run


@dataclass(frozen=True, eq=False)
class CaseScores:
    """One model's scores on one criterion, or overall. There is an entry for each case that it answered."""

    cases: np.ndarray
    y: Floats
    f: Floats
    agreed: Floats
    judged: Floats

    def minus(self, other: "CaseScores") -> "CaseScores":
        """The differences on the cases that both have."""
        cases, mine, theirs = np.intersect1d(self.cases, other.cases, assume_unique=True, return_indices=True)
        names = ("y", "f", "agreed", "judged")
        return CaseScores(
            cases, *(getattr(self, name)[mine] - getattr(other, name)[theirs] for name in names)
        )

    def estimate(self, low: float, high: float, these_cases: bool) -> MergedMean:
        """The corrected mean or, where too few cases have both scores, the mean of all agreed scores."""
        counted = ~np.isnan(self.f)
        result = merged_mean(self.y[counted], self.f[counted], low, high, these_cases=these_cases)
        return result if result.merged else merged_mean(self.agreed, None, low, high, these_cases=these_cases)


@dataclass(frozen=True, eq=False)
class Estimator:
    evidence: Evidence

    @cached_property
    def _tables(self) -> list[Floats]:
        """The evidence's tables, with the overall score as a last column."""
        e = self.evidence
        return [np.column_stack([t, e.criteria.overall(t)]) for t in (e.y, e.f, e.agreed, e.judged)]

    def case_scores(self, run: Run, criterion: str | None = None) -> CaseScores:
        """Means within cases: of a run's outputs or, for pairs, of its wins. No criterion means overall."""
        units = self.evidence.units
        column = -1 if criterion is None else self.evidence.criteria.names.index(criterion)
        rows, side = np.nonzero(units.run_ids == run.pk)
        case, size = codes(units.case_ids[rows])
        own = [np.where(side == 0, table[rows, column], 1 - table[rows, column]) for table in self._tables]
        return CaseScores(
            np.unique(units.case_ids[rows]), *(group_means(case, values, size) for values in own)
        )
