"""The efficiency and reliability measures of one run, and its tokens, latency and failures."""

import numpy as np

from grading.reports.compute.output_quality import ScoredRun
from grading.reports.compute.results import Failure, Latency, Reading, TokenUse
from grading.reports.load.facts import Facts, RunFacts
from grading.scores.estimator import Estimator
from grading.stats.arrays import Floats, Ints, group_means, sums
from grading.stats.estimate import Estimate
from grading.stats.means import Mean, mean, pass_rate, unbounded_mean, variance_of_mean
from grading.stats.student import t_interval

PERCENTILES = (5, 25, 50, 75, 90, 95, 99)
TIMELINE_POINTS = 30


def readings(facts: Facts, scored: ScoredRun, estimator: Estimator) -> dict[str, Reading]:
    """The measures that were taken, by their names in a policy's bands."""
    run = scored.facts
    # The harness's failures lower coverage; they say nothing of the model.
    success = np.where(run.harness_failed, np.nan, run.answered & (scored.overran != 1))
    recovered = np.where(run.errored == 1, run.recovered, np.nan)
    taken = {
        "reasoning_ratio": _reasoning_ratio(facts, run),
        "latency_ms": _reading(_positive(unbounded_mean(run.latency_ms, run.case))),
        "cpu_percent": _sampled(run.cpu_percent),
        "memory_gb": _sampled(run.memory_gb),
        "success_percent": _reading(pass_rate(success, run.case), 100),
        "stability": _stability(facts, scored),
        "recovery_percent": _recovery(run, recovered),
        "adversarial_drop_percent": _adversarial_drop(facts, scored, estimator),
    }
    return {name: reading for name, reading in taken.items() if reading}


def _positive(result: Mean) -> Mean:
    return Mean(result.estimate.within(0.0), result.cases)


def _reading(result: Mean, factor: float = 1) -> Reading | None:
    return Reading(result.estimate.rescaled(factor), result.cases) if result.cases else None


def _sampled(value: float | None) -> Reading | None:
    return None if value is None else Reading(Estimate(value, reason="one figure for the whole run"), 0)


def _recovery(run: RunFacts, recovered: Floats) -> Reading | None:
    if np.isnan(run.errored).all():
        return None
    cases = np.unique(run.case[run.errored == 1])
    if not len(cases):
        return Reading(Estimate(100.0, reason="no call errored"), 0)
    return _reading(pass_rate(recovered, run.case), 100)


def _reasoning_ratio(facts: Facts, run: RunFacts) -> Reading | None:
    """All reasoning tokens over all final tokens, so that one short answer cannot dominate."""
    known = ~np.isnan(run.reasoning_tokens + run.final_tokens)
    cases = np.unique(run.case[known])
    reasoning, final = (
        sums(run.case[known], tokens[known], facts.provenance.cases)[cases]
        for tokens in (run.reasoning_tokens, run.final_tokens)
    )
    if not len(cases) or not (final.any() or reasoning.any()):
        return None
    if not final.any():
        return Reading(Estimate(float(reasoning.sum()), reason="no final tokens: counted as one"), len(cases))
    ratio = reasoning.sum() / final.sum()
    variance = variance_of_mean((reasoning - ratio * final) / final.mean())
    return Reading(t_interval(ratio, variance, len(cases) - 1).within(0.0), len(cases))


def _deviations(case: Ints, scores: Floats, size: int) -> Floats:
    """The standard deviation of each case that has two scores or more."""
    known = ~np.isnan(scores)
    case, scores = case[known], scores[known]
    counts = np.bincount(case, minlength=size)
    squares = sums(case, (scores - group_means(case, scores, size)[case]) ** 2, size)
    return np.sqrt(squares[counts > 1] / (counts[counts > 1] - 1))


def _stability(facts: Facts, scored: ScoredRun) -> Reading | None:
    deviations = _deviations(scored.facts.case, scored.raw.trusted, facts.provenance.cases)
    return _reading(_positive(unbounded_mean(deviations)))


def _adversarial_drop(facts: Facts, scored: ScoredRun, estimator: Estimator) -> Reading | None:
    if not facts.adversarial.any():
        return None
    scores = estimator.by_case(scored.facts.case, scored.raw)
    plain, hard = (estimator.mean(scores, cases) for cases in (~facts.adversarial, facts.adversarial))
    usual, attacked = plain.estimate.value, hard.estimate.value
    if usual is None or attacked is None:
        return None
    if usual <= 0:
        return Reading(Estimate(0.0, reason="no quality to lose"), hard.cases)
    kept = attacked / usual
    variance = (hard.padded_variance + kept**2 * plain.padded_variance) / usual**2
    drop = t_interval(1 - kept, variance, min(plain.df, hard.df))
    high = None if drop.high is None else min(drop.high, 1.0)
    return Reading(Estimate(drop.value, drop.low, high, drop.reason).rescaled(100), hard.cases)


def known_mean(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def percent_where(values: Floats, condition: np.ndarray) -> float | None:
    """How many of the known values meet the condition."""
    return known_mean(np.where(np.isnan(values), np.nan, 100.0 * condition))


def token_use(facts: Facts, scored: ScoredRun) -> tuple[TokenUse, ...]:
    run = scored.facts
    counts = np.array([run.prompt_tokens, run.reasoning_tokens, run.final_tokens])
    counted = ~np.isnan(counts).all(axis=0)
    names, dimension = facts.strata("dimension")
    rows = []
    for position, name in enumerate(names):
        chosen = counted & (dimension[run.case] == position)
        if chosen.any():
            prompt, reasoning, final = map(known_mean, counts[:, chosen])
            rows.append(
                TokenUse(
                    dimension=name,
                    outputs=int(chosen.sum()),
                    prompt=prompt,
                    reasoning=reasoning,
                    final=final,
                    estimated=bool(run.tokens_estimated[chosen].any()),
                    multiplier=mean(scored.multiplier[chosen], 0, 1, run.case[chosen]).estimate,
                    overrun_rate=pass_rate(scored.overran[chosen], run.case[chosen]).estimate,
                )
            )
    return tuple(rows)


def generated_tokens(run: RunFacts) -> float | None:
    return known_mean(run.final_tokens + np.nan_to_num(run.reasoning_tokens))


def latency(run: RunFacts) -> Latency | None:
    times = run.latency_ms[np.argsort(run.began)]
    times = times[~np.isnan(times)]
    if not len(times):
        return None
    stretches = np.array_split(times, min(TIMELINE_POINTS, len(times)))
    ends = np.cumsum([len(stretch) for stretch in stretches])
    return Latency(
        calls=len(times),
        percentiles={
            f"p{p}": float(ms) for p, ms in zip(PERCENTILES, np.percentile(times, PERCENTILES), strict=True)
        },
        timeline=tuple((int(end), float(np.median(each))) for end, each in zip(ends, stretches, strict=True)),
    )


def failures(run: RunFacts) -> tuple[Failure, ...]:
    found = []
    for counts, chosen in ((True, ~run.answered & ~run.harness_failed), (False, run.harness_failed)):
        for status, outputs in zip(*np.unique(run.status[chosen], return_counts=True), strict=True):
            found.append(Failure(str(status), int(outputs), counts))
    return tuple(found)
