"""Each model's score, and the gap between each two, from the evidence."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grading.merging.evidence import Evidence
from grading.stats.arrays import Floats, Ints, group_means
from grading.stats.differences import sign_test
from grading.stats.means import is_binary, mean_on_scale
from grading.stats.ppi import MergedMean, merged_mean
from runner.models.runs import Run
from runner.selecting import scorable_outputs

EVEN = 0.5


@dataclass(frozen=True, eq=False)
class CaseScores:
    """One model's scores on one criterion, or overall. There is an entry for each case that could be rated."""

    cases: np.ndarray
    y: Floats
    f: Floats
    agreed: Floats
    judged: Floats
    binary: bool = False
    """Whether people gave each case one pass or fail, and no more."""

    def minus(self, other: "CaseScores") -> "CaseScores":
        """The differences on the cases that both have."""
        cases, mine, theirs = np.intersect1d(self.cases, other.cases, assume_unique=True, return_indices=True)
        names = ("y", "f", "agreed", "judged")
        y, f, agreed, judged = (getattr(self, name)[mine] - getattr(other, name)[theirs] for name in names)
        return CaseScores(cases, y, f, agreed, judged, self.binary and other.binary)

    def estimate(self, low: float, high: float, these_cases: bool) -> MergedMean:
        """The corrected mean or, where too few cases have both scores, people's alone."""
        return merged_mean(self.y, self.f, low, high, these_cases=these_cases)

    def mean(self, low: float, high: float, these_cases: bool) -> MergedMean:
        """A model's estimate, by Wilson where it rests on passes and fails alone."""
        result = self.estimate(low, high, these_cases)
        if not self._counts_passes(result, these_cases):
            return result
        return replace(result, estimate=mean_on_scale(self.y, low, high).estimate)

    def gap(self, width: float, these_cases: bool) -> MergedMean:
        """A difference's estimate, with the exact test where it rests on passes and fails alone."""
        result = self.estimate(-width, width, these_cases)
        if not self._counts_passes(result, these_cases) or result.p_value is None:
            return result
        return replace(result, p_value=sign_test(int((self.y > 0).sum()), int((self.y < 0).sum())))

    def _counts_passes(self, result: MergedMean, these_cases: bool) -> bool:
        return self.binary and result.human_cases > 0 and not result.merged and not these_cases


@dataclass(frozen=True, eq=False)
class Estimator:
    evidence: Evidence

    @cached_property
    def _tables(self) -> list[Floats]:
        """The evidence's tables, with the overall score as a last column."""
        e = self.evidence
        return [np.column_stack([t, e.criteria.overall(t)]) for t in (e.y, e.f, e.agreed, e.judged)]

    @cached_property
    def _answered(self) -> dict[int, Ints]:
        """By run, the cases on which it has an output to score; for pairs, one that another run can meet."""
        units = self.evidence.units
        found = scorable_outputs(units.runs).values_list("run", "case")
        runs, cases = np.array(list(found), dtype=np.intp).reshape(-1, 2).T
        return {
            run.pk: np.intersect1d(cases[runs == run.pk], cases[runs != run.pk])
            if units.pairwise
            else np.unique(cases[runs == run.pk])
            for run in units.runs
        }

    @cached_property
    def _asked(self) -> dict[str | None, Ints]:
        """By criterion, the cases of the queue's suite version to which it applies. None is for any."""
        sample, rubric, names = self.evidence.sample, self.evidence.rubric, self.evidence.criteria.names
        assert sample is not None
        asked: dict[str | None, Ints] = dict.fromkeys(names, self.evidence.cases)
        if limited := [c for c in rubric.spec.criteria if c.applies_to] if rubric else []:
            tags = list(sample.version.cases.values_list("pk", "tags"))
            for criterion in limited:
                asked[criterion.name] = np.array([pk for pk, own in tags if criterion.applies(own)], np.intp)
        asked[None] = np.unique(np.concatenate(list(asked.values())))
        return asked

    def case_scores(self, run: Run, criterion: str | None = None) -> CaseScores:
        """Means within cases: of a run's outputs or, for pairs, of its wins. No criterion means overall."""
        units = self.evidence.units
        column = -1 if criterion is None else self.evidence.criteria.names.index(criterion)
        cases = np.intersect1d(self._answered[run.pk], self._asked[criterion], assume_unique=True)
        rows, side = np.nonzero((units.run_ids == run.pk) & np.isin(units.case_ids, cases)[:, None])
        case = np.searchsorted(cases, units.case_ids[rows])
        own = [np.where(side == 0, table[rows, column], 1 - table[rows, column]) for table in self._tables]
        if run == self.evidence.baseline:
            own = [np.where(np.isnan(values), np.nan, EVEN) for values in own]
        scale = self.evidence.criteria
        y, f, agreed, judged = (group_means(case, values, len(cases)) for values in own)
        binary = not units.pairwise and is_binary(own[0].round(9), scale.low, scale.high, case)
        return CaseScores(cases, y.round(9) if binary else y, f, agreed, judged, binary)
