"""Cost per task, the quality–cost frontier, and what a month of use would cost and return."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grading.reports.compute.results import Cost, ModelReport
from grading.reports.load.facts import RunFacts
from grading.stats.estimate import Estimate
from grading.stats.means import unbounded_mean


@dataclass(frozen=True)
class Month:
    model: str
    cost: Estimate
    good_answers: Estimate
    net_return: Estimate
    """The value of the good answers, less the cost."""


def _ends(estimate: Estimate) -> tuple[float, float]:
    """The interval, or the value twice where it never varied."""
    value = estimate.value or 0.0
    return (value, value) if estimate.low is None or estimate.high is None else (estimate.low, estimate.high)


def cost_of(run: RunFacts, pass_rate: Estimate) -> Cost | None:
    per_task = unbounded_mean(run.cost, run.case).estimate.within(0.0)
    if per_task.value is None:
        return None
    if not pass_rate.value:
        per_passed = Estimate.undefined("no scores" if pass_rate.value is None else "no task passed")
    elif not pass_rate.low or not pass_rate.high:
        per_passed = Estimate(per_task.value / pass_rate.value, reason="too few passes for an interval")
    else:
        low, high = _ends(per_task)
        per_passed = Estimate(per_task.value / pass_rate.value, low / pass_rate.high, high / pass_rate.low)
    return Cost(int((~np.isnan(run.cost)).sum()), per_task, per_passed)


def with_frontier(models: Sequence[ModelReport]) -> list[ModelReport]:
    """Mark each model that no other matches on both cost and quality while beating it on one."""
    places = {
        model.model: (model.cost.per_task.value or 0.0, -model.quality.adjusted.value)
        for model in models
        if model.cost and model.quality.adjusted.value is not None
    }
    frontier = {
        name
        for name, own in places.items()
        if not any(other != own and other[0] <= own[0] and other[1] <= own[1] for other in places.values())
    }
    return [
        replace(model, cost=replace(model.cost, on_frontier=model.model in frontier)) if model.cost else model
        for model in models
    ]


def month_of_use(model: ModelReport, tasks: int, value_per_good_answer: float | None) -> Month:
    cost = model.cost.per_task.rescaled(tasks) if model.cost else Estimate.undefined("no cost was recorded")
    good = model.quality.pass_rate.estimate.rescaled(tasks)
    if value_per_good_answer is None:
        net = Estimate.undefined("no value per good answer was given")
    elif cost.value is None or good.value is None:
        net = Estimate.undefined(cost.reason or "no scores")
    else:
        worth, (cheap, dear) = good.rescaled(value_per_good_answer), _ends(cost)
        value = good.value * value_per_good_answer - cost.value
        if worth.low is None or worth.high is None:
            net = Estimate(value, reason=worth.reason)
        else:
            net = Estimate(value, worth.low - dear, worth.high - cheap)
    return Month(model.model, cost, good, net)
