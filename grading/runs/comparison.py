"""Two runs on the cases that they share."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evalsite.errors import Refusal
from grading.graders.code_grades import cases_graded_apart, relabelled_cases
from grading.runs.status import RunSummary, summary_of
from grading.scores.estimator import Estimator
from grading.scores.run_measures import Measures
from grading.scores.score_arrays import Scores
from grading.scores.stored_grades import unclear_warning
from grading.stats.arrays import Mask
from grading.stats.estimate import Estimate
from grading.stats.multiple_tests import SIGNIFICANCE, holm
from runner.models.runs import Run, run_label
from suites.criteria.bounds import SHARE


@dataclass(frozen=True)
class GraderGap:
    grader: str
    first: Estimate
    second: Estimate
    difference: Estimate
    """The first minus the second, case by case."""
    cases: int
    excluded: int
    adjusted_p: float | None
    """With Holm's correction for testing every grader."""
    ahead: int | None
    """The run that is ahead; None where they cannot be told apart, or one is invalid."""


@dataclass(frozen=True)
class RunComparison:
    first: RunSummary
    second: RunSummary
    shared_cases: int
    differing_cases: int
    gaps: list[GraderGap]
    cautions: list[str]

    @property
    def names(self) -> tuple[str, ...]:
        """What to call the two: their models, with the run's number where the model is the same."""
        same = self.first.model == self.second.model
        return tuple(
            f"{run.model} ({run_label(run.origin, run.id)})" if same else run.model
            for run in (self.first, self.second)
        )


class Pairing:
    def __init__(self, first: Run, second: Run) -> None:
        if first.version.suite_id != second.version.suite_id or first.pk == second.pk:
            raise Refusal("Choose two different runs of one suite.")
        self.first, self.second = first, second
        self.measures = Measures(first), Measures(second)
        self.relabelled = relabelled_cases(second, first.version, [first])
        """For the second run's cases, the first's, where they differ only by people's having labelled them."""
        self._cases = {
            side: np.array([self.relabelled.get(pk, pk) for pk in side.case_ids.tolist()], dtype=int)
            for side in self.measures
        }
        self.case_ids = np.union1d(*self._cases.values())
        self.shared = np.intersect1d(*(ids[side.case] for side, ids in self._cases.items()))
        """Ids of the cases that both have an output for."""
        self.alike = sorted(
            name for name, one in first.grader_ids.items() if second.grader_ids.get(name) == one
        )
        self.graded_apart = np.isin(self.case_ids, [*cases_graded_apart([first, second])])
        self.estimator = Estimator(SHARE, len(self.case_ids))
        self.scores = {name: [self._case_means(side, name) for side in self.measures] for name in self.alike}
        differs = np.zeros(len(self.case_ids), dtype=bool)
        for one, other in self.scores.values():
            differs |= np.abs(one.trusted - other.trusted) > 1e-9
        self.differing = self.case_ids[differs]
        """Ids of the cases on which some grader scored them differently."""

    def second_cases(self, case_ids: Iterable[int]) -> list[int]:
        """The second run's own rows for these cases, where it has others."""
        wanted = set(case_ids)
        return [own for own, theirs in self.relabelled.items() if theirs in wanted]

    def _case_means(self, side: Measures, grader: str) -> Scores:
        grades = next(grades for grades in side.grades if grades.grader.name == grader)
        places = np.searchsorted(self.case_ids, self._cases[side][side.case])
        scores = np.where(self.graded_apart[places], np.nan, grades.scores)
        batches = None
        if (own := side.batches(grades)) is not None:
            batches = np.full(len(self.case_ids), -1, dtype=np.intp)
            batches[places] = own[side.case]
        absent = None
        if side.absent is not None:
            absent = np.full(len(self.case_ids), np.nan)
            planned = np.searchsorted(self.case_ids, self._cases[side])
            absent[planned] = np.where(grades.applies, side.absent, np.nan)
            first, second = self._cases.values()
            absent[self.graded_apart | ~np.isin(self.case_ids, np.intersect1d(first, second))] = np.nan
        by_output = Scores(scores, drawn_in=batches, absent=absent).doubting(grades.unclear)
        return self.estimator.by_case(places, by_output)

    def _mean(self, scores: Scores, cases: Mask) -> Estimate:
        """Its silent cases have no score, but the interval allows for them."""
        if scores.absent is not None:
            cases = cases | (scores.absent == 1)
        return self.estimator.mean(scores, cases).estimate

    def comparison(self) -> RunComparison:
        first, second = summary_of(self.first), summary_of(self.second)
        found = {name: self.estimator.difference(a, b) for name, (a, b) in self.scores.items()}
        corrected = holm([gap.p_value for gap in found.values()])
        adjusted = {name: p for name, p in zip(found, corrected, strict=True) if p is not None}
        gaps = []
        for name, gap in found.items():
            a, b = self.scores[name]
            paired = a.minus(b)
            both = ~np.isnan(paired.trusted)
            if paired.drawn_in is not None:
                # Cases that await a reference give their batch its weight.
                both |= (paired.drawn_in >= 0) & np.isnan(a.trusted) & np.isnan(b.trusted)
            told_apart = first.valid and second.valid and adjusted.get(name, 1) < SIGNIFICANCE
            ahead = (first.id if (gap.estimate.value or 0) > 0 else second.id) if told_apart else None
            means = self._mean(a, both), self._mean(b, both)
            gaps.append(
                GraderGap(name, *means, gap.estimate, gap.cases, gap.excluded, adjusted.get(name), ahead)
            )
        return RunComparison(
            first, second, len(self.shared), len(self.differing), gaps, self._cautions(first, second)
        )

    def _cautions(self, *runs: RunSummary) -> list[str]:
        cautions = [
            " ".join(
                [
                    f"{run_label(run.origin, run.id).capitalize()} is",
                    f"{'invalid' if run.valid is False else run.state}.",
                    *run.reasons,
                ]
            )
            for run in runs
            if not run.valid
        ]
        if self.first.version.dataset_id != self.second.version.dataset_id and not self.relabelled:
            cautions.append(
                "The runs are on different versions of the suite. Only unchanged cases are compared."
            )
        if unlike := sorted({*self.first.grader_ids, *self.second.grader_ids} - set(self.alike)):
            cautions.append(
                f"Not graded alike, so left out: {', '.join(unlike)}. Regrade both runs to compare them."
            )
        for side, run in zip(self.measures, runs, strict=True):
            if unclear := unclear_warning([grades.unclear for grades in side.grades]):
                cautions.append(f"{run_label(run.origin, run.id).capitalize()}: {unclear}")
        if apart := int(self.graded_apart.sum()):
            cautions.append(
                f"Cases graded by different references, so left out: {apart:,}. Regrade both runs to compare them."
            )
        return cautions
