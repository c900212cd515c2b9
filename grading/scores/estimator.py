"""Means, paired differences and ranks from scores by case. It sees only numbers and their bounds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from grading.scores.score_arrays import Scores
from grading.stats.arrays import Floats, Ints, Mask, group_means
from grading.stats.bounded import bounded_interval, padded_variance, variance_at_zero, with_unknown
from grading.stats.differences import Difference, at_either_extreme, sign_test, signs_of, with_rare_gaps
from grading.stats.estimate import Estimate
from grading.stats.ppi import MergedMean, merged_mean
from grading.stats.rank_ranges import ModelGap, model_gaps, rank_ranges
from grading.stats.stratified import stratified_mean
from grading.stats.student import CONFIDENCE, t_quantile, t_test
from grading.stats.wilson import wilson
from suites.criteria.bounds import SHARE, Bounds


@dataclass(frozen=True, eq=False)
class Share:
    """Cases with a weight that someone chose, such as one language's share of the traffic."""

    value: str
    weight: float
    cases: Mask


@dataclass(frozen=True, eq=False)
class Batch:
    """Cases that were all scored at one rate. Its scored cases speak for its others, and for no other batch's."""

    cases: Mask
    step: float


@dataclass(frozen=True)
class Result:
    """A mean, or a mean difference."""

    estimate: Estimate
    cases: int = 0
    """Those with a trusted score behind the estimate."""
    padded_variance: float = 0
    df: int = 0
    p_value: float | None = None
    """Two-sided, against zero. It has a meaning for a difference."""
    excluded: int = 0
    """For a difference, the cases that only one of the two has a score on."""
    fit: MergedMean | None = None
    """What the proxy added. None for a weighted mean of several parts."""
    stratified: bool = False
    """Whether its cases count unequally, having been drawn at several rates."""
    extremes: tuple[float, ...] = ()
    """A mean if every unclear reply is wrong, and if every one is right. Empty if there are none."""
    null_variance: float = 0
    """For a difference in win rate, its variance if the two models are equal."""

    @property
    def merged(self) -> bool:
        return self.fit is not None and self.fit.merged

    def as_difference(self) -> Difference:
        deviation = self.fit.as_difference().deviation if self.fit else None
        return Difference(self.estimate, self.p_value, self.cases, self.excluded, deviation)


@dataclass(frozen=True)
class Comparison:
    means: dict[str, Result]
    """Highest first, then those that a search dropped. One with no score comes last, and has no rank and no gap."""
    differences: dict[tuple[str, str], Result]
    gaps: tuple[ModelGap, ...]
    """The same differences, tested as one family."""
    ranks: dict[str, tuple[int, int]]


@dataclass(frozen=True)
class Estimator:
    scale: Bounds
    cases: int
    """How many there are. Scores by case, and masks of cases, have an entry for each."""
    shares: tuple[Share, ...] = ()
    """Applied to figures over all the cases. Within a chosen set of cases, each counts the same."""
    batches: tuple[Batch, ...] = ()
    """Each is weighted by its size, however many of its cases have a score."""
    population: Mapping[str, Mask] | None = None
    """By model, the very cases that `compare` is to speak of. With None it speaks of future cases like them."""
    votes: bool = False
    """Whether the scores are win rates."""

    def by_case(self, case: Ints, scores: Scores, weights: Floats | None = None) -> Scores:
        """Means within cases. `case` gives each output's place among the cases."""

        def means(values: Floats) -> Floats:
            if weights is None:
                return group_means(case, values, self.cases)
            known = np.where(np.isnan(values), np.nan, weights)
            return group_means(case, values * weights, self.cases) / group_means(case, known, self.cases)

        trusted = means(scores.trusted)
        known, scale = scores.trusted[~np.isnan(scores.trusted)], self.scale
        once = len(known) == (~np.isnan(trusted)).sum()
        return Scores(
            trusted,
            None if scores.proxy is None else means(scores.proxy),
            None if scores.tuned is None else np.bincount(case[scores.tuned], minlength=self.cases) > 0,
            bool(
                np.isclose(scale.step, scale.width)
                and once
                and np.isin(known.round(9), (scale.low, scale.high)).all()
            ),
            scores.drawn_in,
            None if scores.skipped is None else means(scores.skipped),
            scores.weighted,
            scores.confidence,
            scores.dropped,
            scores.looks,
            np.bincount(case, minlength=self.cases) > 0 if self.batches else None,
            scores.absent,
            scores.extremes
            and (self.by_case(case, scores.extremes[0]), self.by_case(case, scores.extremes[1])),
        )

    def mean(self, scores: Scores, cases: Mask | None = None) -> Result:
        result = self._mean(scores, cases)
        if scores.extremes is None:
            return result
        ends = [self._mean(each, cases).estimate for each in scores.extremes]
        values = tuple(end.value for end in ends if end.value is not None)
        return replace(result, estimate=result.estimate.spanning(*ends), extremes=values)

    def difference(self, first: Scores, second: Scores, cases: Mask | None = None) -> Result:
        """The first minus the second, on the cases that both have a score on."""
        if len({first.graded_by, second.graded_by} - {""}) > 1:
            return Result(Estimate.undefined("different graders"))
        result = self._difference(first, second, cases)
        if first.extremes is None and second.extremes is None:
            return result
        ours, theirs = (each.extremes or (each, each) for each in (first, second))
        ends = (
            self._difference(a, b, cases).as_difference() for a, b in zip(ours, theirs[::-1], strict=True)
        )
        found = at_either_extreme(result.as_difference(), *ends)
        return replace(result, estimate=found.estimate, p_value=found.p_value)

    def _mean(self, scores: Scores, cases: Mask | None) -> Result:
        scale = self.scale.holding(scores.trusted, scores.proxy)
        result = self._estimate(scores, cases, scale)
        if result is None:
            gaps = self._mixes(cases) and not np.isnan(scores.trusted).all()
            return Result(
                Estimate.undefined("part of the traffic mix is not scored" if gaps else "not scored")
            )
        if scores.binary and self._is_plain(result):
            passes = int((_chosen(scores.trusted, cases) > self.scale.middle).sum())
            interval = wilson(passes, result.cases).rescaled(self.scale.width, self.scale.low)
            result = replace(result, estimate=interval)
        result = _widened(result, scores, scale)
        result = replace(result, estimate=result.estimate.within(self.scale.low))
        return self._allowing_for_skips(result, scores, cases, self.scale)

    def _difference(self, first: Scores, second: Scores, cases: Mask | None) -> Result:
        gaps = first.minus(second)
        excluded = int(_chosen(np.isnan(first.trusted) != np.isnan(second.trusted), cases).sum())
        # One model's win is another's loss, so a vote moves their gap twice as far as it moves a win rate.
        own = replace(self.scale, step=2 * self.scale.step) if self.votes else self.scale
        if (stretch := max(first.stretch, second.stretch)) > 1:
            scale = own.of_differences
            by_case = Bounds(scale.low * stretch, scale.high * stretch, scale.step * stretch)
        elif first.fixed or second.fixed:
            # A gap to the baseline is a win rate less a half, so it has only half the room of other gaps.
            scale = by_case = Bounds(-self.scale.width / 2, self.scale.width / 2, self.scale.step)
        else:
            scale = own.holding(first.trusted, first.proxy, second.trusted, second.proxy).of_differences
            by_case = scale
        result = self._estimate(gaps, cases, by_case)
        if result is None:
            return Result(Estimate.undefined("no shared cases"), excluded=excluded)
        if stretch > 1 and result.estimate.value is not None:
            # The stretched scale ends further out, so its interval is too narrow near the real ends.
            result = replace(result, estimate=result.estimate.spanning(_bounded(result, scale)))
        if self._is_plain(result) and not self.votes and result.p_value is not None:
            found = _chosen(gaps.trusted, cases)
            estimate = with_rare_gaps(result.estimate, found, scale.step, scale.high, binary=gaps.binary)
            p_value = sign_test(*signs_of(found)) if gaps.binary else result.p_value
            result = replace(result, estimate=estimate, p_value=p_value)
        result = _widened(_tested_as_votes(result, scale) if self.votes else result, gaps, scale)
        estimate = result.estimate.within(scale.low, scale.high) if stretch > 1 else result.estimate
        return self._allowing_for_skips(
            replace(result, estimate=estimate, excluded=excluded), gaps, cases, scale
        )

    def compare(
        self,
        scores: Mapping[str, Scores],
        cases: Mask | None = None,
        paired: Callable[[str, str], tuple[Scores, Scores]] | None = None,
    ) -> Comparison:
        """Each model's mean, every pair's difference, and the ranks that those allow.

        `paired` gives the scores on which two models are to be compared, where those are not all of their scores.
        """
        paired = paired or (lambda a, b: (scores[a], scores[b]))
        means = {model: self.mean(own, self.cases_of(model, within=cases)) for model, own in scores.items()}
        order = sorted(
            means,
            key=lambda model: (
                not means[model].cases,
                scores[model].dropped,
                -(means[model].estimate.value or 0),
            ),
        )
        scored = [model for model in order if means[model].cases]
        differences = {
            (a, b): self.difference(*paired(a, b), self.cases_of(a, b, within=cases))
            for a, b in combinations(scored, 2)
        }
        gaps = model_gaps({pair: result.as_difference() for pair, result in differences.items()})
        return Comparison(
            {model: means[model] for model in order}, differences, gaps, rank_ranges(scored, gaps)
        )

    def cases_of(self, *models: str, within: Mask | None = None) -> Mask | None:
        """The cases that a figure on these models speaks of, or None for all."""
        if self.population is None:
            return within
        shared = np.asarray(np.all([self.population[model] for model in models], axis=0))
        return shared if within is None else shared & within

    def _is_plain(self, result: Result) -> bool:
        """Whether the figure rests on a plain sample, for which there are methods that count its cases."""
        plain = result.fit is not None and not result.merged and not result.stratified
        return plain and self.population is None

    def _allowing_for_skips(
        self, result: Result, scores: Scores, cases: Mask | None, scale: Bounds
    ) -> Result:
        """Some kinds of output go unscored more than others, so the interval and the test assume the worst of those."""
        skipped = (
            Scores(scores.skipped, drawn_in=scores.drawn_in, answered=scores.answered)
            if scores.skipped is not None
            else None
        )
        # Skips are a share of the rated sample, and absent outputs a share of all.
        absent = None if scores.absent is None else Scores(scores.absent)
        known = 1.0
        for part, estimator in ((skipped, self), (absent, replace(self, batches=()))):
            if part and (found := estimator._estimate(part, cases, SHARE)):
                known *= 1 - (found.estimate.value or 0)
        if (share := 1 - known) <= 0:
            return result
        p_value = result.p_value
        if p_value is not None:
            # Two models' shares add up, so a difference can have a value though none of it is known.
            least = max(0, abs(result.estimate.value or 0) - share / known * scale.high) if known > 0 else 0
            variance = max(result.padded_variance, result.null_variance)
            p_value = max(p_value, t_test(least, variance, result.df))
        return replace(
            result, estimate=with_unknown(result.estimate, share, scale.low, scale.high), p_value=p_value
        )

    def _mixes(self, cases: Mask | None) -> bool:
        return cases is None and bool(self.shares)

    def _estimate(self, scores: Scores, cases: Mask | None, scale: Bounds) -> Result | None:
        if not self._mixes(cases):
            return self._over_batches(scores, cases, scale)
        parts = [part for share in self.shares if (part := self._over_batches(scores, share.cases, scale))]
        if len(parts) < len(self.shares):
            return None
        return _weighted(parts, np.array([share.weight for share in self.shares]), scale)

    def _over_batches(self, scores: Scores, cases: Mask | None, scale: Bounds) -> Result | None:
        masks = [batch.cases if cases is None else batch.cases & cases for batch in self.batches]
        masks = masks if scores.answered is None else [mask & scores.answered for mask in masks]
        if not masks or any(np.isnan(scores.trusted[mask]).all() for mask in masks):
            return self._plain(scores, cases, scale)
        found = (
            self._plain(scores, mask, replace(scale, step=batch.step))
            for batch, mask in zip(self.batches, masks, strict=True)
        )
        # A batch with a single score has its padding for a variance, and must not take the interval away.
        parts = [replace(part, df=max(part.df, 1)) for part in found if part]
        sizes = np.array([mask.sum() for mask in masks])
        return _weighted(parts, sizes / sizes.sum(), scale, drawn_from=int(sizes.sum()))

    def _plain(self, scores: Scores, cases: Mask | None, scale: Bounds) -> Result | None:
        trusted, result = _chosen(scores.trusted, cases), None
        drawn_in = None if scores.drawn_in is None else _chosen(scores.drawn_in, cases)
        if scores.proxy is not None:
            tuned = False if scores.tuned is None else _chosen(scores.tuned, cases)
            untuned, proxy = np.where(tuned, np.nan, [trusted, _chosen(scores.proxy, cases)])
            result = self._fitted(untuned, proxy, drawn_in, scale, scores.weighted)
        if result is None or not result.merged:
            result = self._fitted(trusted, None, drawn_in, scale)
        return result if result.cases else None

    def _fitted(
        self,
        trusted: Floats,
        proxy: Floats | None,
        drawn_in: Ints | None,
        scale: Bounds,
        weighted: bool = False,
    ) -> Result:
        finite, batch = self.population is not None, None
        if drawn_in is not None:
            rated = ~np.isnan(trusted)
            kept = rated | np.isin(drawn_in, drawn_in[rated & (drawn_in >= 0)])
            trusted, proxy = trusted[kept], None if proxy is None else proxy[kept]
            numbers, places = np.unique(drawn_in[kept], return_inverse=True)
            batch = places if len(numbers) > 1 and not rated[kept].all() else None
        if batch is None:
            fit = merged_mean(
                trusted, proxy, scale.low, scale.high, step=scale.step, these_cases=finite, weighted=weighted
            )
            worth = max(fit.human_cases, 1)
        else:
            fit, worth = stratified_mean(
                trusted,
                proxy,
                batch,
                scale.low,
                scale.high,
                step=scale.step,
                these_cases=finite,
                weighted=weighted,
            )
        variance = padded_variance(fit.variance or 0.0, worth, scale.step)
        return Result(
            fit.estimate,
            fit.human_cases,
            variance,
            fit.df,
            fit.p_value,
            fit=fit,
            stratified=batch is not None,
        )


def _chosen(values: np.ndarray, cases: Mask | None) -> np.ndarray:
    return values if cases is None else values[cases]


def _bounded(result: Result, scale: Bounds, confidence: float = CONFIDENCE) -> Estimate:
    """The result's bounded interval on this scale. Its variance is padded already."""
    value, variance = result.estimate.value or 0, result.padded_variance
    return bounded_interval(
        value, variance, result.cases, scale.low, scale.high, step=0, df=result.df, confidence=confidence
    )


def _tested_as_votes(result: Result, scale: Bounds) -> Result:
    """Lopsided votes vary less than those of equal models would, so their own variance makes luck look certain."""
    if result.p_value is None or result.estimate.value is None:
        return result
    if not (variance := variance_at_zero(result.estimate, result.df, scale.high)):
        return result
    p_value = max(result.p_value, t_test(result.estimate.value, variance, result.df))
    return replace(result, p_value=p_value, null_variance=variance)


def _widened(result: Result, scores: Scores, scale: Bounds) -> Result:
    """The interval and the p-value of scores that decided when rating stopped."""
    confidence = scores.confidence
    value, low, high = result.estimate.value, result.estimate.low, result.estimate.high
    if (
        confidence <= CONFIDENCE
        or value is None
        or low is None
        or high is None
        or low == high
        or result.df < 1
    ):
        return result
    # Stretching keeps what the interval allows for uneven weights, and the bounded one what lies near the scale's end.
    factor = t_quantile(result.df, confidence) / t_quantile(result.df)
    bounded = _bounded(result, scale, confidence)
    assert bounded.low is not None
    assert bounded.high is not None
    low = max(scale.low, min(bounded.low, value - factor * (value - low)))
    high = min(scale.high, max(bounded.high, value + factor * (high - value)))
    p_value = result.p_value and min(1, result.p_value * scores.looks)
    return replace(result, estimate=Estimate(value, low, high), p_value=p_value)


def _weighted(parts: Sequence[Result], weights: Floats, scale: Bounds, drawn_from: int = 0) -> Result:
    """With `drawn_from`, the weights are shares of that many cases, and other cases would give others."""
    values = np.array([part.estimate.value for part in parts])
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
    estimate = bounded_interval(value, variance, worth, scale.low, scale.high, step=0, df=df)
    p_value = t_test(value, variance, df) if df > 0 else None
    return Result(estimate, sum(part.cases for part in parts), variance, df, p_value)
