"""Each model's interval at each of a search's looks. They are the estimator's, so they agree with the reports'."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from grading.scores.best_model import Arm, ArmScores, Replayed, SearchPlan
from grading.scores.estimator import Estimator
from grading.scores.score_arrays import Scores
from grading.stats.arrays import Floats
from grading.stats.estimate import Estimate
from grading.stats.sequential import look_sizes


def history(
    plan: SearchPlan, rated: Mapping[Arm, ArmScores], found: Replayed
) -> dict[str, dict[int, Estimate]]:
    """By model and cases, its score. For pairs it is the win rate against the leader, who has no entry."""

    def interval(scores: Floats, skipped: Floats | None, size: int) -> Estimate:
        estimator, own = Estimator(plan.scale, size), Scores(scores[:size], confidence=found.confidence)
        if skipped is not None and (shares := skipped[:size]).any():
            own = replace(own, skipped=np.where(shares > 0, shares, 0 * own.trusted))
        by_case = estimator.by_case(np.arange(size), own)
        # A vote can be a tie, even where none so far is.
        return estimator.mean(replace(by_case, binary=False) if plan.pairwise else by_case).estimate

    drawn = {}
    for arm, depth in found.used.items():
        if plan.pairwise and found.leader not in arm:
            continue
        flipped = plan.pairwise and arm[0] == found.leader
        scores = 1 - rated[arm].scores if flipped else rated[arm].scores
        sizes = [size for size in look_sizes(plan.cases) if size <= depth]
        looks = {size: interval(scores, rated[arm].skipped, size) for size in sizes}
        drawn[arm[flipped]] = {size: each for size, each in looks.items() if each.low is not None}
    return drawn
