"""A report from facts and a policy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grading.policy.bands import MEASURES, band, part_score, shared_measures
from grading.policy.flags import raised_flags
from grading.policy.outcomes import ModelFigures, Requirement, decide
from grading.policy.spec import TOP_SCORE, PolicySpec
from grading.reports.compute import measures
from grading.reports.compute.cautions import cautions, unscored_shares
from grading.reports.compute.classes import class_flags, classes_of
from grading.reports.compute.comparisons import breakdowns, reported
from grading.reports.compute.costs import cost_of, with_frontier
from grading.reports.compute.limits import limits_on
from grading.reports.compute.output_quality import ScoredRun
from grading.reports.compute.quality_rule import weighting
from grading.reports.compute.recommendation import recommend
from grading.reports.compute.results import Caution, ModelReport, Quality, Reading, Report
from grading.reports.compute.scorer import Scorer
from grading.reports.compute.steps import steps_to_quality
from grading.reports.load.facts import Facts, RunFacts
from grading.scores.coverage import coverage
from grading.scores.estimator import Estimator, Result
from grading.scores.label_batches import UNLABELLED_DOUBT, UNMATCHED_DOUBT, is_partial
from grading.scores.score_arrays import Scores
from grading.scores.stops import after_search
from grading.stats.arrays import Floats, Mask
from grading.stats.estimate import Estimate
from suites.criteria.bounds import SHARE

PICKED_DOUBT = "Its quality rests on cases that were picked, not drawn at random."
PARTIAL_DOUBT = (
    "People have rated a sample of only some of its cases. Have the others rated: add them to a queue, rate it in its "
    "order, and return or resolve the items that raters skipped."
)


def build_report(facts: Facts, policy: PolicySpec, policy_version: int = 1, *, by_tag: bool = True) -> Report:
    scorer = Scorer.of(facts, policy)
    scorers = {run.label.model: scorer.for_run(run) for run in facts.runs}
    runs = {run.label.model: scorers[run.label.model].score(run) for run in facts.runs}
    by_case = {name: scorer.by_case(scored) for name, scored in runs.items()}
    compared = scorer.estimator.compare(by_case)
    order, gaps, ranks = list(compared.means), compared.gaps, compared.ranks
    if _is_overall_score(scorer, runs.values()):
        ranks = after_search(
            ranks, {name: (own.facts.label.id, own.facts.stop) for name, own in runs.items()}
        )
    measured = {own.facts: _measured(scorers[name], own) for name, own in runs.items()}
    measured |= {
        run: _measured(scorer, scorer.score(run)) for run in scorer.facts.runs if run not in measured
    }

    def shared_in(runs: Sequence[RunFacts]) -> frozenset[str]:
        # A model with no quality gets no decision, so what it lacks takes no measure from the others.
        scored = [run for run in runs if measured[run].quality.cases]
        return shared_measures(_values(measured[run].readings) for run in scored or runs)

    def row(scorer: Scorer, scored: ScoredRun) -> ModelReport:
        (adjusted, readings), rank = measured[scored.facts], ranks.get(scored.facts.label.model)
        quality = _quality(scorer, scored, adjusted)
        return _model(scorer, scored, quality, rank, readings, shared_in(scorer.facts.runs), by_tag)

    shared = shared_in(scorer.facts.runs)
    scores = {name: by_case[name] for name in order if compared.means[name].cases}
    models = with_frontier([row(scorers[name], runs[name]) for name in order])
    reported_gaps = as_graded = tuple(map(reported, gaps))
    if any(run.unclear for run in facts.runs):
        guessed = {name: replace(own, extremes=None) for name, own in by_case.items()}
        as_graded = tuple(map(reported, scorer.estimator.compare(guessed).gaps))
    return Report(
        provenance=facts.provenance,
        policy=policy,
        policy_version=policy_version,
        weighting=weighting(
            scorer.facts, scorer.weights, scorer.division, policy.traffic_mix, scorer.estimator.shares
        ),
        recommendation=recommend(policy, models, reported_gaps, as_graded, facts.preference),
        warnings=(
            *cautions(facts, policy, models, gaps, shared),
            *(Caution("queues", note) for note in facts.queue_notes),
            *unscored_shares(scorer.estimator.shares, by_case),
        ),
        models=tuple(models),
        left_out=facts.left_out,
        shared_measures=tuple(measure.name for measure in MEASURES if measure.name in shared),
        gaps=reported_gaps,
        breakdowns=breakdowns(facts, scorer.estimator, scores) if by_tag and scores else (),
        preference=facts.preference,
    )


class _Measured(NamedTuple):
    quality: Result
    readings: dict[str, Reading]


def _measured(scorer: Scorer, scored: ScoredRun) -> _Measured:
    quality = scorer.estimator.mean(scorer.by_case(scored))
    return _Measured(quality, measures.readings(scorer.facts, scored, scorer.estimator))


def _is_overall_score(scorer: Scorer, runs: Iterable[ScoredRun]) -> bool:
    """Whether quality is the rubric's own score, which is all that a search speaks of."""
    rubric = {name: weight for name, weight in scorer.facts.criteria.items() if weight}
    penalised = any((scored.multiplier < 1).any() for scored in runs)
    return scorer.weights == rubric and not scorer.estimator.shares and not penalised


def _values(readings: Mapping[str, Reading]) -> dict[str, float | None]:
    return {name: reading.estimate.value for name, reading in readings.items()}


def _quality(scorer: Scorer, scored: ScoredRun, adjusted: Result) -> Quality:
    run = scored.facts
    untuned = True if run.tuned is None else ~run.tuned

    def anywhere(scores: Mapping[str, Floats]) -> Mask:
        counted = [~np.isnan(scores[name]) for name in scores.keys() & scorer.weights.keys()]
        return np.any([np.zeros(len(run.case), dtype=bool), *counted], axis=0)

    has = {"people": anywhere(run.human), "judge": anywhere(run.judge), "code": anywhere(run.code)}
    owed = [run.covered[name] for name in run.covered.keys() & scorer.weights.keys()]
    return Quality(
        adjusted=adjusted.estimate,
        raw=scorer.raw(run).estimate,
        cases=adjusted.cases,
        human_cases=len(np.unique(run.case[has["people"] & untuned])),
        judged_cases=len(np.unique(run.case[has["judge"] & untuned])),
        coverage=coverage(np.column_stack(owed), run.expected_outputs) if owed else 0,
        sources=tuple(source for source, outputs in has.items() if outputs.any()),
        criteria={name: scorer.criterion(run, name) for name in scorer.weights},
        pass_rate=scorer.pass_rate(scored),
        open_disputes=run.open_disputes,
        steps=steps_to_quality(scorer, scored),
        rated_in=run.rated_in,
        partial=bool(_sampling_doubt(scorer, scored, scorer.weights)),
        extremes=adjusted.extremes,
    )


def _requirements(scorer: Scorer, run: RunFacts) -> tuple[Requirement, ...]:
    if run.unclear:
        by_reading = (_requirements(scorer, each) for each in (replace(run, unclear={}), *run.extremes()))
        return tuple(
            replace(own, unclear=least.met != most.met) for own, least, most in zip(*by_reading, strict=True)
        )
    facts, hard = scorer.facts, scorer.policy.hard_requirements
    graders = {name for other in facts.runs for name in other.passed} | facts.hard_graders.keys()
    criteria = {*facts.criteria, *facts.declared_criteria}
    found = []
    for name, percent in facts.required_percents(hard).items():
        results = facts.per_case(run, run.passed[name]) if name in run.passed else np.array([])
        value = measures.known_mean(100 * results)
        if value is not None and name in run.referenced and run.labelled_in is not None:
            rate = Estimator(SHARE, len(results)).mean(Scores(results, drawn_in=run.labelled_in))
            value = rate.estimate.rescaled(100).value
        found.append(Requirement(name, percent, value, unmatched=name not in graders))
    for name, lowest in hard.criteria.items():
        # Until a rubric is known, any criterion may yet be scored.
        unmatched = bool(criteria) and name not in criteria | graders
        value = scorer.criterion(run, name).estimate.value
        found.append(Requirement(name, lowest, value, f" of {TOP_SCORE}", unmatched=unmatched))
    return tuple(found)


def _sampling_doubt(scorer: Scorer, scored: ScoredRun, counted: Iterable[str]) -> str:
    """Why the rated or labelled cases do not speak for the run, on these criteria and graders, if they do not."""
    run, kept = scored.facts, ~scored.facts.harness_failed
    if run.partial and scorer.weights.keys() & scorer.facts.criteria.keys():
        return PARTIAL_DOUBT
    for name in run.referenced.intersection(counted, run.code):
        if is_partial(run.labelled_in, run.case[kept], ~np.isnan(run.code[name][kept])):
            return UNLABELLED_DOUBT
    mixed = run.labelled_in is not None and bool(scorer.weights.keys() & run.referenced)
    has_both = ~np.isnan(scored.raw.trusted[kept])
    return UNMATCHED_DOUBT * (mixed and is_partial(scored.raw.drawn_in, run.case[kept], has_both))


def _model(
    scorer: Scorer,
    scored: ScoredRun,
    quality: Quality,
    rank: tuple[int, int] | None,
    readings: Mapping[str, Reading],
    shared: frozenset[str],
    by_tag: bool,
) -> ModelReport:
    policy, run, adjusted = scorer.policy, scored.facts, quality.adjusted
    values = _values(readings)
    bands = {
        measure.name: band(policy.bands, measure, value)
        for measure in MEASURES
        if (value := values.get(measure.name)) is not None
    }
    compared = {name: values.get(name) for name in shared}
    efficiency, reliability = (
        part_score(policy.bands, part, compared) for part in ("efficiency", "reliability")
    )
    latency, cost = measures.latency(run), cost_of(run, quality.pass_rate.estimate)
    requirements = (*_requirements(scorer, run), *limits_on(policy.limits, latency, cost))
    # A refusal is the model's answer, and counts against it. A call that the harness lost is no answer.
    answered = 100 * len(np.unique(run.case[~run.harness_failed])) / max(scorer.facts.provenance.cases, 1)
    interval = None if adjusted.low is None or adjusted.high is None else (adjusted.low, adjusted.high)
    picked = run.picked and quality.cases < scorer.facts.provenance.cases
    counted = scorer.weights.keys() | scorer.facts.required_percents(policy.hard_requirements).keys()
    doubt = scorer.facts.doubt or PICKED_DOUBT * picked or _sampling_doubt(scorer, scored, counted)
    evidence = ModelFigures(
        adjusted.value,
        efficiency,
        reliability,
        interval,
        requirements,
        doubt=doubt,
        answered_percent=answered,
        success_percent=values.get("success_percent"),
        extremes=quality.extremes,
    )
    ruling = decide(policy, evidence)
    if ruling.composite_interval:
        composite = Estimate(ruling.composite, *ruling.composite_interval)
    else:
        composite = Estimate(ruling.composite, reason=adjusted.reason or "a part was not measured")
    factors = np.nan_to_num(scored.multiplier, nan=1)
    classes = classes_of(scorer.facts, run, by_tag=by_tag)
    return ModelReport(
        run=run.label,
        outputs=len(run.case),
        quality=quality,
        rank=rank,
        readings={name: replace(reading, band=bands[name]) for name, reading in readings.items()},
        efficiency=efficiency,
        reliability=reliability,
        composite=composite,
        decision=ruling.outcome,
        reason=ruling.reason,
        flags=raised_flags(
            policy.flags,
            quality=adjusted.value,
            efficiency=efficiency,
            slow_percent=measures.percent_where(run.latency_ms, run.latency_ms > policy.flags.slow_call_ms),
            low_multiplier_percent=measures.percent_where(factors, factors < policy.flags.low_multiplier),
            adversarial_band=bands.get("adversarial_drop_percent"),
            success_percent=values.get("success_percent"),
        )
        + class_flags(classes),
        requirements=requirements,
        tokens=measures.token_use(scorer.facts, scored),
        mean_tokens=measures.generated_tokens(run),
        latency=latency,
        cost=cost,
        failures=measures.failures(run),
        answered_percent=answered,
        doubt=doubt,
        shares=run.shares,
        classes=classes,
        dropped=scored.raw.dropped,
    )
