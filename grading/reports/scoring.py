"""One run's outputs scored under a policy: criteria combined, and token multipliers applied."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from grading.policy.budgets import excess, multiplier
from grading.policy.spec import TOP_SCORE, PolicySpec
from grading.reports.facts import UNTAGGED, Facts, RunFacts
from grading.stats.arrays import Floats, Mask, divide


@dataclass(frozen=True, eq=False)
class Scores:
    """Scores of outputs, or of cases. `trusted` is the thing measured; `proxy` only helps to estimate it."""

    trusted: Floats
    proxy: Floats | None = None
    binary: bool = False
    """Whether each case has one pass or fail, and no more."""

    def times(self, factor: Floats) -> "Scores":
        return Scores(self.trusted * factor, None if self.proxy is None else self.proxy * factor)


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
    """These count with or without a rubric score."""
    by_rubric: Mask
    """Those that have a rubric score speak for the rest."""
    waiting: int = 0
    """How many of the latter have only a code score."""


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


def scale_step(facts: Facts, weights: Mapping[str, float]) -> float:
    """One scale point of quality: a rubric's point, a code grader's pass, or their weighted mean."""
    low, high = facts.rubric_scale
    steps = [TOP_SCORE / (high - low) if name in facts.criteria else TOP_SCORE for name in weights]
    return float(np.average(steps, weights=list(weights.values()))) if steps else 1.0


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
        # No sample speaks for a grader's cases unless it holds some of them.
        alone = not scored[graded].any() or (grader in facts.sufficient_graders and not judged[graded].all())
        by_code |= graded if alone else graded & ~applies
        coded |= graded
    return Division(by_code, applies & ~by_code, int((coded & ~by_code & ~scored).sum()))


def combined(
    facts: Facts, run: RunFacts, weights: Mapping[str, float], by_code: Mask | None = None
) -> Scores:
    """Quality from 0 to 5: the weighted mean of the criteria that an output has, with code in both scores."""
    size = len(run.case)

    def totals(scores: Mapping[str, Floats]) -> Floats:
        total = np.zeros((2, size))
        for name in scores.keys() & weights.keys():
            total += weights[name] * np.array([np.nan_to_num(scores[name]), ~np.isnan(scores[name])])
        return total

    code = totals(run.code)
    if not weights.keys() & facts.criteria.keys():
        return Scores(divide(*code))
    rated = totals(run.judge if facts.judges_alone else run.human)
    # A run with no rubric score at all must not be ranked, on its code scores, among runs that have both.
    alone = by_code[run.case] if by_code is not None and rated[1].any() else np.zeros(size, dtype=bool)
    trusted = np.where((rated[1] > 0) | alone, divide(*(rated + code)), np.nan)
    if facts.judges_alone or not facts.random_sample:
        return Scores(trusted)
    judged = totals(run.judge)
    if judged[1].any():
        proxy = np.where(judged[1] > 0, divide(*(judged + code)), np.nan)
    elif code[1][~alone].any():
        # Code scores on the unrated cases still say something. A constant keeps ungraded cases in the estimate.
        # Outputs that no one would be asked to rate stay out, since nothing could correct their stand-in.
        asked = [
            ~np.isnan(run.covered[name])
            for name in weights.keys() & facts.criteria.keys() & run.covered.keys()
        ]
        ratable = np.any(asked, axis=0) & ~run.harness_failed
        proxy = np.where(ratable, np.nan_to_num(divide(*code), nan=TOP_SCORE / 2), np.nan)
    else:
        return Scores(trusted)
    return Scores(trusted, np.where(alone, np.nan, proxy))


def score_run(
    facts: Facts, run: RunFacts, policy: PolicySpec, weights: Mapping[str, float], by_code: Mask
) -> ScoredRun:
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

    passed = Scores(good(adjusted.trusted), None if adjusted.proxy is None else good(adjusted.proxy))
    return ScoredRun(run, raw, adjusted, passed, factor, overran)


def _budget_use(facts: Facts, run: RunFacts, policy: PolicySpec) -> tuple[Floats, Floats]:
    counts = run.measured_tokens
    measured = ~np.isnan(counts).all(axis=0)
    factor, overran = np.full((2, len(run.case)), np.nan)
    names, dimension = facts.strata("dimension")
    for position, name in enumerate(names):
        if budget := policy.budget(None if name == UNTAGGED else name):
            chosen = measured & (dimension[run.case] == position)
            over = excess(budget, *counts[:, chosen])
            factor[chosen], overran[chosen] = multiplier(budget, over), over > 0
    return factor, overran
