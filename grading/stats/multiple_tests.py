"""Adjusting p-values for the number of tests made."""

from collections.abc import Sequence

import numpy as np

SIGNIFICANCE = 0.05


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjustment, in the order given. A test that could not be made stays None and is not counted."""
    made = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for place, (p, index) in enumerate(made):
        highest = max(highest, (len(made) - place) * float(p))
        adjusted[index] = min(1.0, highest)
    return adjusted


def benjamini_yekutieli(p_values: Sequence[float]) -> list[float]:
    """P-values that control the false discovery rate under any dependence, in the order given."""
    order = np.argsort(p_values)
    places = np.arange(1, len(order) + 1)
    scaled = np.asarray(p_values)[order] * len(order) * (1 / places).sum() / places
    adjusted = np.minimum(1, np.minimum.accumulate(scaled[::-1])[::-1])
    return adjusted[np.argsort(order)].tolist()
