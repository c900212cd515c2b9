"""How many more cases, and rater hours, would tell two models apart."""

import math
from dataclasses import dataclass, replace

import numpy as np

from annotation.models.queues import Item, Queue
from annotation.queues.figures.progress import ratings_per_item
from annotation.queues.figures.votes import ratings_in
from evalsite.errors import Refusal
from grading.scores.evidence import Evidence
from grading.scores.measure import Measure
from grading.stats.estimate import Estimate
from grading.stats.sample_size import human_cases_needed

TIMED_RATINGS = 2_000


@dataclass(frozen=True)
class CasePlan:
    first: str
    second: str
    difference: Estimate
    gap: float | None
    """The gap to detect: the one asked for, or else the one seen so far."""
    rated_cases: int
    cases_needed: int | None
    """In all, to find that gap four times in five, allowing for every pair of models being tested."""
    cases_without_judge: int | None
    cases_to_add: int
    """Beyond those already in the queue, as far as the suite has them."""
    cases_short: int
    """How many of the cases needed the suite does not have."""
    ratings: int
    """Still to give, for all of the queue's models, once those cases are added."""
    rater_hours: float | None
    """At the queue's median pace. None where no rating was timed."""
    reason: str | None


def plan_cases(
    queue: Queue, evidence: Evidence, first: str, second: str, gap: float | None = None
) -> CasePlan:
    runs = {own.run.model: own for own in evidence.runs.values()}
    held_as = {own.run.current_model: model for model, own in runs.items()}
    first, second = (name if name in runs else held_as.get(name, name) for name in (first, second))
    if first == second or not {first, second} <= runs.keys():
        raise Refusal(f"Choose two different models among {', '.join(runs)}.")
    width = evidence.criteria.high - evidence.criteria.low
    if gap is not None and not width / 10_000 <= gap <= width:
        raise Refusal(f"The gap must lie between {width / 10_000:g} and {width:g}.")
    measure = Measure(evidence)
    result = measure.estimator.difference(*measure.paired(runs[first], runs[second]))
    gap = gap or round(abs(result.estimate.value or 0), 9) or None
    comparisons = math.comb(len(runs), 2)
    needed = human_cases_needed(result.fit, gap, comparisons) if gap and result.fit else None
    if gap is None or needed is None or result.fit is None:
        reason = (
            "Fewer than two cases are rated for both models. Rate about 20 first."
            if result.cases < 2
            else "The two are level so far. Say how small a gap would matter."
        )
        return CasePlan(first, second, result.estimate, gap, result.cases, None, None, 0, 0, 0, None, reason)
    sample = queue.drawn
    # Cases that tuned the judge, or that no one could judge, are in the queue and do not count.
    lost = max(0, sample.held.filter(unsettled=0).count() - result.cases)
    wanted = max(0, needed + lost - sample.size)
    answered = int(runs[first].answered.sum())
    to_add = min(wanted, max(0, answered - sample.size))
    ratings = _ratings_to_give(queue, to_add) if needed > result.cases else 0
    timed = ratings_in(queue).counted().exclude(seconds=None).order_by("-pk")
    seconds = list(timed.values_list("seconds", flat=True)[:TIMED_RATINGS])
    return CasePlan(
        first=first,
        second=second,
        difference=result.estimate,
        gap=gap,
        rated_cases=result.cases,
        cases_needed=needed,
        cases_without_judge=human_cases_needed(replace(result.fit, merged=False), gap, comparisons),
        cases_to_add=to_add,
        cases_short=wanted - to_add,
        ratings=ratings,
        rater_hours=ratings * float(np.median(np.array(seconds))) / 3600 if seconds else None,
        reason=None,
    )


def _ratings_to_give(queue: Queue, more_cases: int) -> int:
    """Each item's reviews, and adjudications at the rate seen so far."""
    items = queue.items.count()
    settled = queue.items.exclude(resolution="")
    compared = settled.exclude(resolution=Item.Resolution.SINGLE)
    disputed = compared.exclude(resolution=Item.Resolution.AGREED).count() / max(1, compared.count())
    to_settle = items - settled.count() + more_cases * items / max(1, queue.drawn.size)
    given = ratings_in(queue).counted().filter(item__resolution="").count()
    return max(0, round(to_settle * ratings_per_item(queue, disputed)) - given)
