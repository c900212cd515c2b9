"""Several models on one metric: means, paired differences and rank ranges."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from grading.stats.arrays import Labels, Numbers, codes, floats, group_means
from grading.stats.differences import paired_difference
from grading.stats.estimate import Estimate, is_provisional
from grading.stats.means import is_binary, mean, mean_on_scale
from grading.stats.rank_ranges import ModelGap, find_gap, model_gaps, rank_ranges


@dataclass(frozen=True)
class ModelMean:
    model: str
    mean: Estimate
    cases: int
    rank_best: int | None
    rank_worst: int | None

    @property
    def provisional(self) -> bool:
        return is_provisional(self.cases)


@dataclass(frozen=True)
class Comparison:
    models: tuple[ModelMean, ...]
    """Highest mean first. A model with no score comes last and has no rank."""
    gaps: tuple[ModelGap, ...]

    def gap(self, first: str, second: str) -> ModelGap | None:
        return find_gap(self.gaps, first, second)


def compare_models(
    models: Labels, cases: Labels, values: Numbers, low: float, high: float, *, step: float = 1.0
) -> Comparison:
    """Compare models, given one entry per scored output. Repeats are averaged within their case."""
    names, model = np.unique(np.asarray(models), return_inverse=True)
    case, size = codes(cases)
    scores = floats(values)
    cell = model * size + case
    table = group_means(cell, scores, len(names) * size).reshape(len(names), size)
    rows = dict(zip(names.tolist(), table, strict=True))
    binary, means = {}, {}
    for index, (name, row) in enumerate(rows.items()):
        binary[name] = is_binary(scores[model == index], low, high, case[model == index])
        means[name] = mean_on_scale(row, low, high) if binary[name] else mean(row, low, high, step=step)
    order = sorted(rows, key=lambda name: (not means[name].cases, -(means[name].estimate.value or 0)))
    scored = [name for name in order if means[name].cases]
    gaps = model_gaps(
        {
            (a, b): paired_difference(rows[a], rows[b], low, high, step=step, binary=binary[a] and binary[b])
            for a, b in combinations(scored, 2)
        }
    )
    ranks = rank_ranges(scored, gaps)
    return Comparison(
        tuple(ModelMean(n, means[n].estimate, means[n].cases, *ranks.get(n, (None, None))) for n in order),
        gaps,
    )
