"""All that one run shows: scores, failures, latency, tokens, cost and budgets."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from grading.policy.budgets import excess, multiplier
from grading.policy.spec import Budget
from grading.policy.versions import current_spec
from grading.runs.scores import (
    GraderResult,
    PassedShare,
    TagResult,
    classes_of,
    grader_result,
    passed_all,
    rate,
    tag_results,
)
from grading.runs.status import RunStatus, status_of
from grading.scores.run_measures import Measures, likely_tokens, measured_tokens
from grading.stats.arrays import Floats, Mask
from grading.stats.estimate import Estimate
from grading.stats.means import mean, unbounded_mean
from grading.stats.percentiles import Distribution, distribution
from runner.models.runs import Run

TOKENS = ("prompt_tokens", "reasoning_tokens", "final_tokens")


@dataclass(frozen=True)
class Amount:
    total: float | None
    per_output: Estimate
    outputs: int
    """How many outputs have a known amount."""


@dataclass(frozen=True)
class BudgetResult:
    dimension: str
    budget: int
    outputs: int
    """Those with token counts. Estimated counts are used only under a policy that decides on quality."""
    multiplier: Estimate
    overrun_rate: Estimate


@dataclass(frozen=True)
class Results:
    run: RunStatus
    graders: list[GraderResult]
    passed: PassedShare
    tags: list[TagResult]
    statuses: dict[str, int]
    retried: int
    failed_calls: int
    latency_ms: Distribution
    first_token_ms: Distribution
    prompt_tokens: Amount
    reasoning_tokens: Amount
    final_tokens: Amount
    estimated_outputs: int
    """Outputs whose token counts, and so cost, were worked out from the length of their text."""
    cost: Amount
    budgets: list[BudgetResult]
    cpu_percent: float | None
    peak_memory_gb: float | None


def results_of(run: Run) -> Results:
    measures, policy = Measures(run), current_spec(run.version.suite.project)
    counts = (likely_tokens if policy.on_quality else measured_tokens)(measures.estimated, measures.numbers)
    numbers = measures.numbers
    return Results(
        run=status_of(run, measures),
        graders=[
            replace(
                grader_result(measures, grades, policy.hard_requirements),
                classes=classes_of(measures, grades.grader.name),
            )
            for grades in measures.grades
        ],
        passed=passed_all(measures),
        tags=tag_results(measures),
        statuses=dict(Counter(measures.status.tolist()).most_common()),
        retried=run.outputs.filter(attempt_count__gt=1).count(),
        failed_calls=run.failed_calls.count(),
        latency_ms=distribution(numbers["latency_ms"]),
        first_token_ms=distribution(numbers["first_token_ms"]),
        **{name: _amount(measures, numbers[name]) for name in (*TOKENS, "cost")},
        estimated_outputs=int(measures.estimated.sum()),
        budgets=[
            _budget_result(measures, counts, dimension, budget, cases)
            for dimension, cases in measures.tagged("dimension").items()
            if (budget := policy.budget(dimension))
        ],
        cpu_percent=run.cpu_percent,
        peak_memory_gb=run.peak_memory_gb,
    )


def _amount(measures: Measures, values: Floats) -> Amount:
    known = ~np.isnan(values)
    if not known.any():
        return Amount(None, Estimate.undefined("not measured"), 0)
    each = unbounded_mean(values[known], measures.case[known]).estimate
    never_negative = Estimate(each.value, each.low and max(each.low, 0), each.high, each.reason)
    return Amount(float(values[known].sum()), never_negative, int(known.sum()))


def _budget_result(
    measures: Measures, counts: Floats, dimension: str, budget: Budget, cases: Mask
) -> BudgetResult:
    measured = cases[measures.case] & ~np.isnan(counts).all(axis=0)
    name, over = dimension or "no dimension", excess(budget, *counts)
    if not measured.any():
        return BudgetResult(name, budget.total, 0, *[Estimate.undefined("not measured")] * 2)
    factor = mean(multiplier(budget, over)[measured], 0, 1, measures.case[measured]).estimate
    overran = rate(measures, np.where(measured, over > 0, np.nan)).estimate
    return BudgetResult(name, budget.total, int(measured.sum()), factor, overran)
