"""One figure of a queue's evidence, put into the arrays that the estimator takes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grading.scores.estimator import Comparison, Estimator, Result
from grading.scores.evidence import EVEN, Evidence, RunEvidence
from grading.scores.opponents import comparable_pairs, fell_behind, met_different_opponents, pair_weights
from grading.scores.sampled_pairs import on_either_ones_cases, one_has_all_the_cases, only_on
from grading.scores.score_arrays import Scores
from grading.scores.units import has_any
from grading.stats.arrays import Floats, Mask
from grading.stats.estimate import Estimate
from grading.stats.rank_ranges import rank_ranges


@dataclass(frozen=True, eq=False)
class Measure:
    """The overall score, or one criterion, of each of the evidence's runs. For pairs, it is the win rate."""

    evidence: Evidence
    column: int | None = None
    """The criterion's, or None for the overall score."""
    these_cases: bool = False

    @cached_property
    def estimator(self) -> Estimator:
        criteria, runs = self.evidence.criteria, self.evidence.runs.values()
        scale = criteria.scale if self.column is None else criteria.scales[self.column]
        applies = True if self.column is None else self.evidence.applies[:, self.column]
        population = {own.run.model: own.answered & applies for own in runs}
        return Estimator(
            scale,
            len(self.evidence.applies),
            population=population if self.these_cases else None,
            votes=criteria.pairwise,
        )

    def by_case(self, own: RunEvidence, trusted: Floats, proxy: Floats | None = None) -> Scores:
        """From tables with the rows of `own`."""
        scores = Scores(
            self._of(trusted), None if proxy is None else self._of(proxy), own.tuned, weighted=True
        )
        asked = self.evidence.applies
        applies = has_any(asked) if self.column is None else asked[:, self.column]
        skipped = None if own.skipped is None else own.skipped & applies[own.case]
        weights = pair_weights(own) if self.evidence.opponents_vary else None
        found = self.estimator.by_case(own.case, scores.with_skips(skipped).stopped(own.stop), weights)
        if own.drawn_in is not None:
            found = replace(found, drawn_in=np.where(applies, own.drawn_in, -1))
        if not self.evidence.criteria.pairwise:
            return found
        # A vote can be a tie, even where none so far is.
        return replace(found, binary=False, fixed=own.run == self.evidence.baseline)

    def merged(self, own: RunEvidence) -> Scores:
        return self.by_case(own, own.human, own.proxy)

    def compare(self, runs: Mapping[str, RunEvidence], scores: Mapping[str, Scores]) -> Comparison:
        """`scores` are the runs' merged scores."""
        compared = self.estimator.compare(
            scores, paired=lambda a, b: self.paired(runs[a], runs[b], (scores[a], scores[b]))
        )
        if not self.evidence.opponents_vary:
            return compared
        # Two models that never met can be put in order only through a third.
        return replace(compared, ranks=rank_ranges(list(compared.ranks), compared.gaps, chained=True))

    def paired(
        self, first: RunEvidence, second: RunEvidence, merged: tuple[Scores, Scores] | None = None
    ) -> tuple[Scores, Scores]:
        """The scores on which two models are compared. `merged` saves working out their merged scores again."""
        merged = merged or (self.merged(first), self.merged(second))
        if not self.evidence.opponents_vary:
            return merged
        if kept := comparable_pairs(first, second):
            return self.votes_on(first, kept[0]), self.votes_on(second, kept[1])
        # If raters went further with one model, as after a stop, its further cases have other opponents.
        uneven, cases = met_different_opponents(first, second), first.answered & second.answered
        if (uneven or first.stop or second.stop) and one_has_all_the_cases(first, second):
            return merged
        if uneven or fell_behind(first, second) or fell_behind(second, first):
            cases &= first.passed & second.passed
            if met_different_opponents(first, second, cases):
                return merged
            merged = only_on(merged[0], cases), only_on(merged[1], cases)
        return on_either_ones_cases(*merged, cases)

    def votes_on(self, own: RunEvidence, pairs: Mask) -> Scores:
        own = own if own.skipped is None else replace(own, skipped=own.skipped & pairs)
        return self.by_case(own, np.where(pairs[:, None], own.human, np.nan))

    def mean(self, own: RunEvidence, scores: Scores) -> Result:
        return self.estimator.mean(scores, self.estimator.cases_of(own.run.model))

    def estimate(self, own: RunEvidence, trusted: Floats, proxy: Floats | None = None) -> Estimate:
        return self.shown(own, self.mean(own, self.by_case(own, trusted, proxy)).estimate)

    def shown(self, own: RunEvidence, estimate: Estimate) -> Estimate:
        """The baseline's half is a definition, so it has no interval."""
        fixed = own.run == self.evidence.baseline and estimate.value is not None
        return Estimate(EVEN, reason="the baseline") if fixed else estimate

    def _of(self, table: Floats) -> Floats:
        return self.evidence.criteria.overall(table) if self.column is None else table[:, self.column]
