"""The merged scores of a queue's models, with the human-only and judge-only figures beside them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from grading.merging.choosing import named_panel, sample_named
from grading.merging.estimating import EVEN, CaseScores, Estimator
from grading.merging.evidence import Evidence, gather_evidence
from grading.models.samples import Sample
from grading.stats.estimate import Estimate, is_provisional
from grading.stats.means import mean
from grading.stats.planning import human_cases_needed
from grading.stats.ppi import MIN_LABELLED, MergedMean, merged_mean
from grading.stats.rank_ranges import ModelGap, model_gaps, rank_ranges
from runner.models.runs import Run
from suites.models.cases import Suite

MERGED, HUMAN_ONLY = "merged", "human_only"


@dataclass(frozen=True)
class ModelScore:
    model: str
    run: int
    overall: Estimate
    """The score that people would give; in a pairwise queue, the win rate."""
    criteria: dict[str, Estimate]
    method: str
    reason: str | None
    """Why the method is `human_only`."""
    human_cases: int
    judged_cases: int
    coverage: float
    """The share of the model's cases with a score behind `overall`."""
    human_only: Estimate
    judge_only: Estimate
    """Uncorrected. Its interval says nothing about how far the judge is from people."""
    saved_cases: float
    """How many more cases people alone would have had to rate for an interval as narrow."""
    rank_best: int | None
    rank_worst: int | None
    provisional: bool


@dataclass(frozen=True)
class ScoreGap:
    first: str
    second: str
    difference: Estimate
    """The first minus the second."""
    method: str
    human_cases: int
    excluded_cases: int
    """Rated cases that only one of the two has."""
    human_only: Estimate
    judge_only: Estimate
    saved_cases: float
    adjusted_p: float | None
    winner: str | None
    cases_needed: int | None
    """Rated cases, in all, that would show a gap of this size four times in five."""


@dataclass(frozen=True)
class ModelScores:
    suite: str
    queue: str
    judges: tuple[str, ...]
    pairwise: bool
    these_cases: bool
    low: float
    high: float
    models: tuple[ModelScore, ...]
    """Highest first."""
    differences: tuple[ScoreGap, ...]
    notes: tuple[str, ...]


def report_scores(
    suite: Suite, queue: str, judges: Sequence[str] = (), these_cases: bool = False
) -> ModelScores:
    """The scores of a queue's models, merged with the named judges' or, with none named, people's alone."""
    return model_scores(named_evidence(sample_named(suite, queue), judges), these_cases)


def runs_of(sample: Sample) -> list[Run]:
    return list(sample.runs.select_related("version__suite").order_by("model"))


def named_evidence(sample: Sample, judges: Sequence[str]) -> Evidence:
    runs = runs_of(sample)
    return gather_evidence(runs, sample, named_panel(runs, sample.grader.rubric, judges))


def model_scores(evidence: Evidence, these_cases: bool = False) -> ModelScores:
    sample, criteria, estimator = evidence.sample, evidence.criteria, Estimator(evidence)
    assert sample is not None
    low, high = criteria.low, criteria.high
    runs = {run.model: run for run in evidence.units.runs}
    scores = {model: estimator.case_scores(run) for model, run in runs.items()}
    means = {model: own.mean(low, high, these_cases) for model, own in scores.items()}
    order = sorted(
        runs, key=lambda model: (not means[model].human_cases, -(means[model].estimate.value or 0))
    )
    ranked = [model for model in order if means[model].human_cases]
    gaps, differences = _differences(ranked, scores, high - low, these_cases)
    ranks = rank_ranges(ranked, gaps)

    def row(model: str) -> ModelScore:
        own, result = scores[model], means[model]
        few = f"fewer than {MIN_LABELLED} of this model's cases have both a human and a judge's score"
        covered = ~np.isnan(np.fmin(own.agreed, own.judged) if result.merged else own.y)
        best, worst = ranks.get(model, (None, None))
        found = ModelScore(
            model=model,
            run=runs[model].pk,
            overall=result.estimate,
            criteria={
                name: estimator.case_scores(runs[model], name).mean(low, high, these_cases).estimate
                for name in criteria.names
            },
            method=MERGED if result.merged else HUMAN_ONLY,
            reason=None if result.merged else evidence.reason or few,
            human_cases=result.human_cases,
            judged_cases=result.judged_cases if result.merged else int((~np.isnan(own.judged)).sum()),
            coverage=float(covered.sum() / len(evidence.cases)),
            human_only=_human_only(own, result, low, high, these_cases),
            judge_only=_judge_only(own, low, high),
            saved_cases=result.saved_cases,
            rank_best=best,
            rank_worst=worst,
            provisional=is_provisional(result.human_cases),
        )
        return _as_baseline(found) if runs[model] == evidence.baseline else found

    return ModelScores(
        suite=sample.version.suite.name,
        queue=sample.name,
        judges=tuple(map(str, evidence.judges)),
        pairwise=evidence.units.pairwise,
        these_cases=these_cases,
        low=low,
        high=high,
        models=tuple(map(row, order)),
        differences=differences,
        notes=evidence.notes,
    )


def _as_baseline(row: ModelScore) -> ModelScore:
    """Its half is a definition, so it has no interval."""

    def fixed(estimate: Estimate) -> Estimate:
        return estimate if estimate.value is None else Estimate(EVEN, reason="the baseline")

    return replace(
        row,
        overall=fixed(row.overall),
        criteria={name: fixed(estimate) for name, estimate in row.criteria.items()},
        human_only=fixed(row.human_only),
        judge_only=fixed(row.judge_only),
    )


def _differences(
    models: Sequence[str], scores: dict[str, CaseScores], width: float, these_cases: bool
) -> tuple[tuple[ModelGap, ...], tuple[ScoreGap, ...]]:
    parts = {}
    for first, second in combinations(models, 2):
        own = scores[first].minus(scores[second])
        result = own.gap(width, these_cases)
        rated = sum(int((~np.isnan(scores[model].agreed)).sum()) for model in (first, second))
        excluded = rated - 2 * int((~np.isnan(own.agreed)).sum())
        alone = _human_only(own, result, -width, width, these_cases), _judge_only(own, -width, width)
        parts[first, second] = result, excluded, alone
    gaps = model_gaps({pair: result.as_difference(excluded) for pair, (result, excluded, _) in parts.items()})
    rows = []
    for gap, (result, excluded, alone) in zip(gaps, parts.values(), strict=True):
        size = abs(gap.estimate.value or 0)
        rows.append(
            ScoreGap(
                first=gap.first,
                second=gap.second,
                difference=gap.estimate,
                method=MERGED if result.merged else HUMAN_ONLY,
                human_cases=result.human_cases,
                excluded_cases=excluded,
                human_only=alone[0],
                judge_only=alone[1],
                saved_cases=result.saved_cases,
                adjusted_p=gap.adjusted_p,
                winner=gap.winner,
                cases_needed=human_cases_needed(result, size, len(gaps)) if size > 1e-6 else None,
            )
        )
    return gaps, tuple(rows)


def _human_only(own: CaseScores, result: MergedMean, low: float, high: float, these_cases: bool) -> Estimate:
    """From the same human scores as `result`, so that the two intervals show what the judge added."""
    if not result.merged:
        return result.estimate
    y = np.where(np.isnan(own.f), np.nan, own.y)
    return merged_mean(y, None, low, high, these_cases=these_cases).estimate


def _judge_only(own: CaseScores, low: float, high: float) -> Estimate:
    result = mean(own.judged, low, high)
    return result.estimate if result.cases else Estimate.undefined("no judge's scores")
