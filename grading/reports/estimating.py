"""Means and differences of scores by case: corrected by judges, and weighted by the traffic mix."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grading.policy.spec import TOP_SCORE, TrafficMix
from grading.reports.facts import Facts, RunFacts
from grading.reports.results import Figure
from grading.reports.scoring import Division, Scores
from grading.stats.arrays import Floats, Mask
from grading.stats.bounded import bounded_interval, padded_variance
from grading.stats.differences import Difference, paired_difference
from grading.stats.estimate import Estimate
from grading.stats.ppi import merged_mean
from grading.stats.student import t_test
from grading.stats.wilson import wilson


@dataclass(frozen=True)
class Share:
    """One value of the traffic mix's tag."""

    value: str
    weight: float
    cases: Mask


@dataclass(frozen=True)
class Moments:
    value: float
    padded_variance: float
    cases: int
    df: int
    estimate: Estimate
    deviation: float | None = None


def traffic_shares(facts: Facts, mix: TrafficMix) -> tuple[Share, ...]:
    """The shares of the mix that this suite has cases for, scaled to add up to 1."""
    wanted: dict[str, float] = defaultdict(float)
    for value, share in mix.shares.items():
        wanted[value.casefold()] += share
    values, of_case = facts.strata(mix.tag)
    # "en" and "EN" are one value, with one share between them.
    spellings: dict[str, list[int]] = {}
    for at, value in enumerate(values):
        if wanted[value.casefold()]:
            spellings.setdefault(value.casefold(), []).append(at)
    total = sum(wanted[value] for value in spellings)
    return tuple(
        Share(values[places[0]], wanted[value] / total, np.isin(of_case, places))
        for value, places in spellings.items()
    )


@dataclass(frozen=True)
class Estimator:
    facts: Facts
    step: float
    shares: tuple[Share, ...] = ()
    """Applied to figures over the whole suite. Within a chosen set of cases, each counts the same."""
    division: Division | None = None
    """Code scores all of its cases and people a sample of theirs, so each kind is weighted by its size."""
    top: float = TOP_SCORE

    def by_case(self, run: RunFacts, scores: Scores) -> Scores:
        trusted = self.facts.per_case(run, scores.trusted)
        if scores.proxy is not None:
            return Scores(trusted, self.facts.per_case(run, scores.proxy))
        known = scores.trusted[~np.isnan(scores.trusted)]
        once = len(known) == (~np.isnan(trusted)).sum()
        return Scores(
            trusted, binary=bool(self.step == self.top and once and np.isin(known, (0, self.top)).all())
        )

    def mean(self, scores: Scores, cases: Mask | None = None) -> Figure:
        if scores.binary and not self._mixes(cases) and not self._kinds(scores.trusted, cases):
            known = scores.trusted[~np.isnan(scores.trusted) & (True if cases is None else cases)]
            if len(known):
                return Figure(wilson(int((known > 0).sum()), len(known)).rescaled(self.top), len(known))
        if moments := self.moments(scores, cases):
            return Figure(moments.estimate, moments.cases)
        gaps = self._mixes(cases) and not np.isnan(scores.trusted).all()
        return Figure(
            Estimate.undefined("part of the traffic mix is not scored" if gaps else "not scored"), 0
        )

    def difference(self, first: Scores, second: Scores, cases: Mask | None = None) -> Difference:
        chosen = slice(None) if cases is None else cases
        a, b = first.trusted[chosen], second.trusted[chosen]
        weighted = self._mixes(cases) or self._kinds(first.trusted - second.trusted, cases)
        if (first.proxy is None or second.proxy is None) and not weighted:
            return paired_difference(a, b, 0, self.top, step=self.step, binary=first.binary and second.binary)
        proxy = None if first.proxy is None or second.proxy is None else first.proxy - second.proxy
        excluded = int((np.isnan(a) != np.isnan(b)).sum())
        gap = self.moments(Scores(first.trusted - second.trusted, proxy), cases, low=-self.top)
        if gap is None:
            return Difference(Estimate.undefined("no shared cases"), None, 0, excluded)
        p_value = t_test(gap.value, gap.padded_variance, gap.df) if gap.df > 0 else None
        return Difference(gap.estimate, p_value, gap.cases, excluded, gap.deviation)

    def moments(self, scores: Scores, cases: Mask | None = None, low: float = 0) -> Moments | None:
        if not self._mixes(cases):
            return self._within(scores, cases, low)
        parts = [part for share in self.shares if (part := self._within(scores, share.cases, low))]
        if len(parts) < len(self.shares):
            return None
        return self._weighted(parts, np.array([share.weight for share in self.shares]), low)

    def for_passes(self) -> "Estimator":
        return replace(self, step=1, top=1)

    def _mixes(self, cases: Mask | None) -> bool:
        return cases is None and bool(self.shares)

    def _kinds(self, trusted: Floats, cases: Mask | None) -> tuple[Mask, Mask] | None:
        """The chosen cases that go by code and those that go by the rubric, if both kinds have scores."""
        if self.division is None or not self.division.by_code.any():
            return None
        chosen = True if cases is None else cases
        kinds = self.division.by_code & chosen, self.division.by_rubric & chosen
        return None if any(np.isnan(trusted[kind]).all() for kind in kinds) else kinds

    def _within(self, scores: Scores, cases: Mask | None, low: float) -> Moments | None:
        if not (kinds := self._kinds(scores.trusted, cases)):
            return self._plain(scores, cases, low)
        found = (
            replace(self, step=self.top)._plain(scores, kinds[0], low),
            self._plain(scores, kinds[1], low),
        )
        # A kind with a single score has its padding for a variance, and must not take the interval away.
        parts = [replace(part, df=max(part.df, 1)) for part in found if part]
        sizes = np.array([kind.sum() for kind in kinds])
        return self._weighted(parts, sizes / sizes.sum(), low, drawn_from=int(sizes.sum()))

    def _weighted(
        self, parts: Sequence[Moments], weights: Floats, low: float, drawn_from: int = 0
    ) -> Moments:
        """With `drawn_from`, the weights are shares of that many cases, and other cases would give others."""
        values = np.array([part.value for part in parts])
        value = float(weights @ values)
        variances = weights**2 * [part.padded_variance for part in parts]
        dfs = np.array([part.df for part in parts])
        if drawn_from:
            variances = np.append(variances, weights @ (values - value) ** 2 / drawn_from)
            dfs = np.append(dfs, drawn_from - 1)
        # Uneven weights make the cases worth fewer (Kish), and the variance less certain (Satterthwaite).
        worth = max(1, round(1 / float(weights**2 @ [1 / part.cases for part in parts])))
        df = round(variances.sum() ** 2 / (variances**2 / dfs).sum()) if dfs.all() else 0
        variance = float(variances.sum())
        estimate = bounded_interval(value, variance, worth, low, self.top, step=0, df=df)
        return Moments(value, variance, sum(part.cases for part in parts), df, estimate)

    def _plain(self, scores: Scores, cases: Mask | None, low: float) -> Moments | None:
        chosen = slice(None) if cases is None else cases
        proxy = None if scores.proxy is None else scores.proxy[chosen]
        found = merged_mean(scores.trusted[chosen], proxy, low, self.top, step=self.step)
        if found.estimate.value is None:
            return None
        variance = padded_variance(found.variance or 0.0, found.human_cases, self.step)
        deviation = found.as_difference().deviation
        return Moments(found.estimate.value, variance, found.human_cases, found.df, found.estimate, deviation)
