"""A report's facts under one policy, handed to the estimator."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from grading.policy.spec import TOP_SCORE, PolicySpec
from grading.reports.compute.output_quality import (
    Division,
    ScoredRun,
    combined,
    criterion_weights,
    divide_cases,
    scale_step,
    score_run,
    traffic_shares,
)
from grading.reports.compute.results import Figure
from grading.reports.load.facts import QUALITY, Facts, RunFacts
from grading.scores.estimator import Batch, Estimator, Result, Share
from grading.scores.score_arrays import Scores
from suites.criteria.bounds import SHARE


def figure(result: Result) -> Figure:
    return Figure(result.estimate, result.cases)


@dataclass(frozen=True)
class Scorer:
    facts: Facts
    policy: PolicySpec
    weights: Mapping[str, float]
    division: Division
    estimator: Estimator

    @classmethod
    def of(cls, facts: Facts, policy: PolicySpec) -> "Scorer":
        facts = facts.deciding()
        shares = traffic_shares(facts, policy.traffic_mix)
        return cls.weighing(facts, policy, criterion_weights(facts, policy), shares)

    @classmethod
    def weighing(
        cls, facts: Facts, policy: PolicySpec, weights: Mapping[str, float], shares: tuple[Share, ...] = ()
    ) -> "Scorer":
        """With these weights for criteria and for cases, whatever the policy's are."""
        division, scale = divide_cases(facts, weights), replace(QUALITY, step=scale_step(facts, weights))
        # Code scores all of its cases and people a sample of theirs. Picked cases speak for no others.
        divided = division.by_code.any() and facts.random_sample
        batches = (
            (Batch(division.by_code, TOP_SCORE), Batch(division.by_rubric, scale.step)) if divided else ()
        )
        return cls(
            facts, policy, weights, division, Estimator(scale, facts.provenance.cases, shares, batches)
        )

    def for_run(self, run: RunFacts) -> "Scorer":
        """A run that is not among the peers, such as a retired model's, has a say in its own figures alone."""
        return (
            self
            if run in self.facts.runs
            else Scorer.of(replace(self.facts.deciding(run), peers=()), self.policy)
        )

    def score(self, run: RunFacts) -> ScoredRun:
        return score_run(self.facts, run, self.policy, self.weights, self.division.by_code)

    def by_case(self, scored: ScoredRun) -> Scores:
        """The adjusted quality of each case."""
        run = scored.facts
        graded_by = run.label.grader_id if self.weights.keys() & run.code.keys() else ""
        return replace(self.estimator.by_case(run.case, scored.adjusted), graded_by=graded_by)

    def raw(self, run: RunFacts) -> Result:
        """Quality before token multipliers."""
        scores = combined(self.facts, run, self.weights, self.division.by_code)
        return self.estimator.mean(self.estimator.by_case(run.case, scores))

    def criterion(self, run: RunFacts, name: str) -> Figure:
        # A criterion may apply to only some of the mix, so its cases all count the same.
        estimator = Estimator(replace(QUALITY, step=scale_step(self.facts, {name: 1})), self.estimator.cases)
        return figure(estimator.mean(estimator.by_case(run.case, combined(self.facts, run, {name: 1}))))

    def pass_rate(self, scored: ScoredRun) -> Figure:
        batches = tuple(replace(batch, step=SHARE.step) for batch in self.estimator.batches)
        estimator = replace(self.estimator, scale=SHARE, batches=batches)
        return figure(estimator.mean(estimator.by_case(scored.facts.case, scored.passed)))
