"""One run's outputs scored under a policy: criteria combined, and token multipliers applied."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from grading.policy.budgets import excess, multiplier
from grading.policy.spec import TOP_SCORE, PolicySpec, TrafficMix
from grading.reports.load.facts import UNTAGGED, Facts, RunFacts
from grading.scores.criteria import weighted_mean
from grading.scores.estimator import Share
from grading.scores.label_batches import awaiting_labels
from grading.scores.score_arrays import Scores, crossed
from grading.stats.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class ScoredRun:
    """Each array has an entry for each output."""

    facts: RunFacts
    raw: Scores
    adjusted: Scores
    passed: Scores
    multiplier: Floats
    """NaN where there is no budget, or no measured token to hold against it."""
    overran: Floats
    """1 or 0, and NaN as for the multiplier."""


@dataclass(frozen=True, eq=False)
class Division:
    """Which of the answered cases get their quality from code, and which need the rubric."""

    by_code: Mask
    """Cases whose quality code graders can give, so that they count even without a rubric score."""
    by_rubric: Mask
    """Cases that need a rubric score. The mean of the scored ones is the estimate for all of them."""
    waiting: int = 0
    """How many cases in `by_rubric` have only a code score so far."""


def criterion_weights(facts: Facts, policy: PolicySpec) -> dict[str, float]:
    """The weight in quality of each criterion and scored code grader that has any."""
    graders = {name for run in facts.runs for name in run.code}
    scored = graders - set(facts.hard_graders)
    if not scored and not facts.criteria:
        # Hard requirements stand apart from quality, unless they are all that the suite has.
        scored = graders
    defaults = {**dict.fromkeys(sorted(scored), 1.0), **facts.criteria}
    weights = {name: policy.weights.criteria.get(name, weight) for name, weight in defaults.items()}
    return {name: weight for name, weight in weights.items() if weight}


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


def scale_step(facts: Facts, weights: Mapping[str, float]) -> float:
    """One scale point of quality: a rubric's point, a code grader's pass, or their weighted mean."""
    low, high = facts.rubric_scale
    steps = [
        facts.steps.get(name, TOP_SCORE / (high - low)) if name in facts.criteria else TOP_SCORE
        for name in weights
    ]
    return float(np.average(steps, weights=list(weights.values()))) if any(weights.values()) else 1.0


def divide_cases(facts: Facts, weights: Mapping[str, float]) -> Division:
    def cases(tables: Iterable[Mapping[str, Floats]], names: Iterable[str]) -> Mask:
        """Those on which some run's table has a value under one of these names."""
        found = np.zeros(facts.provenance.cases, dtype=bool)
        for run, table in zip(facts.runs, tables, strict=True):
            for name in table.keys() & set(names):
                found[run.case[~np.isnan(table[name])]] = True
        return found

    criteria = weights.keys() & facts.criteria.keys()
    applies = cases((run.covered for run in facts.runs), criteria)
    judged = cases((run.judge for run in facts.runs), criteria)
    scored = judged | cases((run.human for run in facts.runs), criteria)
    by_code, coded = np.zeros((2, facts.provenance.cases), dtype=bool)
    for grader in weights.keys() - criteria if scored.any() else ():
        graded = cases((run.code for run in facts.runs), [grader])
        for run in facts.runs:
            graded[run.case[_unlabelled(run, [grader])]] = True
        # If none of a grader's cases has a rubric score, the rated sample says nothing of them, so code counts.
        alone = not scored[graded].any() or (grader in facts.sufficient_graders and not judged[graded].all())
        by_code |= graded if alone else graded & ~applies
        coded |= graded
    return Division(by_code, applies & ~by_code, int((coded & ~by_code & ~scored).sum()))


def _unlabelled(run: RunFacts, names: Iterable[str]) -> Mask:
    """The outputs that lack a reference for these graders only because their case was not among those labelled."""
    scored = [~np.isnan(run.code[name]) for name in run.referenced.intersection(names, run.code)]
    if run.labelled_in is None or not scored:
        return np.zeros(len(run.case), dtype=bool)
    return awaiting_labels(run.labelled_in, run.case, np.any(scored, axis=0))


def combined(
    facts: Facts, run: RunFacts, weights: Mapping[str, float], by_code: Mask | None = None
) -> Scores:
    """Quality from 0 to 5: the weighted mean of the criteria that an output has, with code in both scores.

    An output that lacks its reference has only a part of its quality, so its batch's labelled cases speak for it.
    """
    if run.unclear:
        least, most = (combined(facts, each, weights, by_code) for each in run.extremes())
        return replace(combined(facts, replace(run, unclear={}), weights, by_code), extremes=(least, most))
    scores = replace(_mean_of(facts, run, weights, by_code), absent=run.absent)
    asked = _asked(run, weights.keys() & facts.criteria.keys())
    scores = scores.stopped(run.stop) if asked.any() else scores
    skipped = None if run.skipped is None else run.skipped & asked
    if run.labelled_in is None or not weights.keys() & run.referenced:
        return scores.with_skips(skipped)
    unlabelled, drawn_in = _unlabelled(run, weights), run.labelled_in
    if asked.any():
        owed = (asked | unlabelled | ~np.isnan(scores.trusted)) & ~run.harness_failed
        cells = crossed([each + 1 for each in (drawn_in, scores.drawn_in) if each is not None])
        drawn_in = np.where(np.bincount(run.case[owed], minlength=len(cells)) > 0, cells, -1)
    unknown = [] if skipped is None else [skipped & ~unlabelled]
    unknown += [] if run.disputed is None else [run.disputed]
    # A proxy must be made alike on every case, so the references stay out of it.
    others = {name: weight for name, weight in weights.items() if name not in run.referenced}
    return replace(
        scores,
        trusted=np.where(unlabelled, np.nan, scores.trusted),
        proxy=_mean_of(facts, run, others, by_code).proxy,
        weighted=False,
        drawn_in=drawn_in,
    ).with_skips(np.any(unknown, axis=0) if unknown else None)


def _asked(run: RunFacts, criteria: Iterable[str]) -> Mask:
    """The outputs to which any of these criteria applies."""
    applies = [~np.isnan(run.covered[name]) for name in run.covered.keys() & set(criteria)]
    return np.any([np.zeros(len(run.case), dtype=bool), *applies], axis=0)


def _mean_of(facts: Facts, run: RunFacts, weights: Mapping[str, float], by_code: Mask | None) -> Scores:
    size = len(run.case)

    def mean(*sources: Mapping[str, Floats]) -> Floats:
        columns = {name: scores for source in sources for name, scores in source.items() if name in weights}
        table = np.column_stack([np.empty((size, 0)), *columns.values()])
        return weighted_mean(table, [weights[name] for name in columns])

    code = mean(run.code)
    if not weights.keys() & facts.criteria.keys():
        return Scores(code)
    rubric = run.judge if facts.judges_alone else run.human
    rated = ~np.isnan(mean(rubric))
    # A run with no rubric score at all must not be ranked, on its code scores, among runs that have both.
    alone = by_code[run.case] if by_code is not None and rated.any() else np.zeros(size, dtype=bool)
    trusted = np.where(rated | alone, mean(rubric, run.code), np.nan)
    if facts.judges_alone or run.picked:
        return Scores(trusted)
    ratable = _asked(run, weights.keys() & facts.criteria.keys()) & ~run.harness_failed & ~alone
    people = Scores(trusted)
    if run.drawn_in is not None:
        owed = np.bincount(run.case[ratable], minlength=len(run.drawn_in)) > 0
        people = Scores(trusted, drawn_in=np.where(owed, run.drawn_in, -1))
    if (judged := ~np.isnan(mean(run.judge))).any():
        proxy = np.where(judged & ~alone, mean(run.predicted or run.judge, run.code), np.nan)
        return replace(people, proxy=proxy, tuned=run.tuned, weighted=bool(run.predicted))
    if np.isnan(code[~alone]).all():
        return people
    # With no judge, code scores predict the unrated cases, and the scale's midpoint fills in where there is none.
    # Outputs that people would never rate are left out, since no rating could correct their prediction.
    return replace(people, proxy=np.where(ratable, np.nan_to_num(code, nan=TOP_SCORE / 2), np.nan))


def score_run(
    facts: Facts, run: RunFacts, policy: PolicySpec, weights: Mapping[str, float], by_code: Mask
) -> ScoredRun:
    if run.unclear:
        own, least, most = (
            score_run(facts, each, policy, weights, by_code)
            for each in (replace(run, unclear={}), *run.extremes())
        )
        return replace(
            own,
            facts=run,
            raw=replace(own.raw, extremes=(least.raw, most.raw)),
            adjusted=replace(own.adjusted, extremes=(least.adjusted, most.adjusted)),
            passed=replace(own.passed, extremes=(least.passed, most.passed)),
        )
    factor, overran = _budget_use(facts, run, policy)
    raw = combined(facts, run, weights, by_code)
    adjusted = raw.times(np.nan_to_num(factor, nan=1))
    allowed = run.answered.copy()
    for name in run.passed.keys() & facts.required_percents(policy.hard_requirements):
        allowed &= run.passed[name] != 0

    def good(scores: Floats) -> Floats:
        return np.where(
            np.isnan(scores), np.nan, allowed & (scores.round(9) >= policy.thresholds.good_answer)
        )

    # Predictions are drawn towards the mean, so the judges' own scores say better which side of the mark one is on.
    judged = combined(facts, replace(run, predicted={}), weights, by_code) if run.predicted else raw
    proxy = judged.times(np.nan_to_num(factor, nan=1)).proxy
    passed = replace(
        adjusted, trusted=good(adjusted.trusted), proxy=None if proxy is None else good(proxy), weighted=False
    )
    return ScoredRun(run, raw, adjusted, passed, factor, overran)


def _budget_use(facts: Facts, run: RunFacts, policy: PolicySpec) -> tuple[Floats, Floats]:
    counts = run.likely_tokens if policy.on_quality else run.measured_tokens
    measured = ~np.isnan(counts).all(axis=0)
    factor, overran = np.full((2, len(run.case)), np.nan)
    names, dimension = facts.strata("dimension")
    for position, name in enumerate(names):
        if budget := policy.budget(None if name == UNTAGGED else name):
            chosen = measured & (dimension[run.case] == position)
            over = excess(budget, *counts[:, chosen])
            factor[chosen], overran[chosen] = multiplier(budget, over), over > 0
    return factor, overran
