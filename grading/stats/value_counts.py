"""Ratings as agreement figures read them: how often each unit was given each value."""

from dataclasses import dataclass

import numpy as np

from grading.stats.arrays import Floats, Ints, Labels, Numbers, codes, floats


@dataclass(frozen=True)
class ValueCounts:
    counts: Floats
    """A row for each unit with at least two ratings, and a column for each category."""
    categories: Floats
    case_of_unit: Ints
    cases: int

    @property
    def ratings_per_unit(self) -> Floats:
        return self.counts.sum(axis=1)


def count_values(
    units: Labels, values: Numbers, cases: Labels | None = None, categories: Numbers | None = None
) -> ValueCounts:
    """Tabulate ratings, given one entry per rating. Without `cases`, each unit is its own case."""
    scores = floats(values)
    present = ~np.isnan(scores)
    scores = scores[present]
    domain = np.unique(scores if categories is None else floats(categories))
    if not np.isin(scores, domain).all():
        raise ValueError("A rating is not one of the declared categories.")
    unit, size = codes(np.asarray(units)[present])
    cells = np.bincount(unit * len(domain) + np.searchsorted(domain, scores), minlength=size * len(domain))
    counts = cells.reshape(size, len(domain)).astype(np.float64)
    case = np.empty(size, dtype=np.intp)
    case[unit] = unit if cases is None else codes(np.asarray(cases)[present])[0]
    pairable = counts.sum(axis=1) >= 2
    return ValueCounts(counts[pairable], domain, *codes(case[pairable]))
