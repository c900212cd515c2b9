"""Cohen's kappa with quadratic weights, for two fixed raters."""

import numpy as np

from grading.stats.arrays import Floats, Labels, Numbers, codes, divide, floats, sums
from grading.stats.bootstrap import bootstrap
from grading.stats.estimate import Estimate


def quadratic_kappa(first: Numbers, second: Numbers, cases: Labels | None = None, seed: int = 0) -> Estimate:
    a, b = floats(first), floats(second)
    both = ~np.isnan(a + b)
    if not both.any():
        return Estimate.undefined("no item has both ratings")
    case = np.arange(both.sum()) if cases is None else codes(np.asarray(cases)[both])[0]
    a, b = a[both], b[both]
    moments = np.column_stack([np.ones(len(a)), a, b, a * b, a * a + b * b])
    return bootstrap(sums(case, moments), _kappa, "no variation", seed)


def _kappa(totals: Floats) -> Floats:
    _, a, b, product, squares = (totals / totals[:, :1]).T
    return divide(2 * (product - a * b), squares - 2 * a * b)
