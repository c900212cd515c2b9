"""How much alpha would change without each rater."""

import numpy as np

from grading.stats.alpha import Level, alpha_of_coincidences
from grading.stats.arrays import Floats, codes
from grading.stats.rater_scores import RaterScores


def alpha_without_each_rater(scores: RaterScores, level: Level) -> list[float | None]:
    """The change in alpha, averaged over the criteria on which it is defined. Positive: better without."""
    changes = np.array([_changes(scores, criterion, level) for criterion in np.unique(scores.criterion)])
    defined = [column[~np.isnan(column)] for column in changes.T]
    return [float(column.mean()) if len(column) else None for column in defined]


def _changes(scores: RaterScores, criterion: int, level: Level) -> Floats:
    kept = scores.criterion == criterion
    (unit, units), rater = codes(scores.unit[kept]), scores.rater[kept]
    categories, value = np.unique(scores.value[kept], return_inverse=True)
    counts = np.zeros((units, len(categories)))
    np.add.at(counts, (unit, value), 1)
    whole = _coincidences(counts)
    rows = [whole]
    for r in range(scores.raters):
        own = counts[unit[rater == r]]
        rows.append(
            whole - _coincidences(own) + _coincidences(own - np.eye(len(categories))[value[rater == r]])
        )
    alphas = alpha_of_coincidences(np.array(rows).round(7), categories, level)
    return np.where(np.bincount(rater, minlength=scores.raters) > 0, alphas[1:] - alphas[0], np.nan)


def _coincidences(counts: Floats) -> Floats:
    counts = counts[counts.sum(axis=1) >= 2]
    weighted = counts / (counts.sum(axis=1, keepdims=True) - 1)
    return (weighted.T @ counts - np.diag(weighted.sum(axis=0)))[np.triu_indices(counts.shape[1])]
