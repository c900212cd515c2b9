"""The scores of a queue's models, merged with judges' or not, with the human-only and judge-only figures."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from grading.models.judges import JudgeVersion
from grading.models.samples import Sample
from grading.scores.criteria import Criteria
from grading.scores.estimator import Result
from grading.scores.evidence import Evidence, RunEvidence
from grading.scores.evidence_loader import load_evidence
from grading.scores.measure import Measure
from grading.scores.opponents import met_different_opponents
from grading.scores.panels import named_panel
from grading.scores.predictions import JudgeWeight
from grading.scores.sampled_pairs import some_pairs_lack_votes
from grading.scores.samples import runs_of, sample_named
from grading.scores.score_arrays import Scores
from grading.scores.stops import after_search
from grading.signals import disclose_figures
from grading.stats.estimate import Estimate, is_provisional
from grading.stats.ppi import MIN_LABELLED
from grading.stats.rank_ranges import ModelGap
from grading.stats.sample_size import human_cases_needed
from grading.stats.student import CONFIDENCE
from runner.models.runs import Run
from suites.models.cases import Suite
from suites.models.rubrics import spec_of

MERGED, HUMAN_ONLY = "merged", "human_only"
PAIRS_LACK_VOTES = (
    "Some cases have votes on only some of their pairs, so even their win rates are estimates. "
    "The intervals are therefore as wide as those for future cases."
)
UNEVEN_OPPONENTS = (
    "The models met different opponents, so a higher win rate need not mean a better model. Read the ranks, "
    "which compare two models only where they met each other or the same opponents."
)


@dataclass(frozen=True)
class ModelScore:
    model: str
    run: int
    overall: Estimate
    """The score that people would give; in a pairwise queue, the win rate."""
    criteria: dict[str, Estimate]
    method: str
    reason: str | None
    """Why the method is `human_only`."""
    human_cases: int
    judged_cases: int
    coverage: float
    """The share of the run's expected scores that stand behind `overall`."""
    human_only: Estimate
    """From every one of people's scores, as on the queue's page. No judge can move it."""
    judge_only: Estimate
    """Uncorrected. Its interval says nothing about how far the judge is from people."""
    saved_cases: float
    """How many more cases people alone would have had to rate for an interval as narrow."""
    rank_best: int | None
    rank_worst: int | None
    provisional: bool
    """Whether it rests on few cases, or on open disputes."""
    open_disputes: int
    shares: dict[str, dict[str, Estimate]]
    """By criterion and option, the share of its outputs."""
    stopped: bool = False
    """Whether a search or a lead ended its rating early, so that its intervals are widened."""


@dataclass(frozen=True)
class ScoreGap:
    first: str
    second: str
    difference: Estimate
    """The first minus the second."""
    method: str
    human_cases: int
    excluded_cases: int
    """Rated cases that only one of the two has."""
    human_only: Estimate
    judge_only: Estimate
    saved_cases: float
    adjusted_p: float | None
    winner: str | None
    cases_needed: int | None
    """Rated cases, in all, that would show a gap of this size four times in five."""


@dataclass(frozen=True)
class ModelScores:
    suite: str
    queue: str
    judges: tuple[str, ...]
    pairwise: bool
    these_cases: bool
    low: float
    high: float
    models: tuple[ModelScore, ...]
    """Highest first."""
    differences: tuple[ScoreGap, ...]
    notes: tuple[str, ...]
    open_disputes: int
    judge_weights: tuple[JudgeWeight, ...]
    """Empty where no judge is merged in."""


def report_scores(
    suite: Suite, queue: str, judges: Sequence[str] = (), these_cases: bool = False
) -> ModelScores:
    """The scores of a queue's models, merged with the named judges' or, with none named, people's alone."""
    return model_scores(named_evidence(sample_named(suite, queue), judges), these_cases)


def queue_evidence(sample: Sample, judges: Sequence[JudgeVersion] = ()) -> Evidence:
    criteria = Criteria.of(sample.grader.rubric)
    evidence = load_evidence(sample.version, runs_of(sample), criteria, [sample], judges)
    disclose_figures(sample)
    return evidence


def peoples_evidence(sample: Sample, *, settled_only: bool = False, all_pairs: bool = False) -> Evidence:
    """Enough for the queue's own page. It reads the sample's outputs alone, however large the runs are."""
    criteria = Criteria.of(sample.grader.rubric)
    return load_evidence(
        sample.version,
        runs_of(sample),
        criteria,
        [sample],
        settled_only=settled_only,
        sampled_only=True,
        all_pairs=all_pairs,
    )


def named_evidence(sample: Sample, judges: Sequence[str]) -> Evidence:
    return queue_evidence(sample, named_panel(runs_of(sample), sample.grader.rubric, judges))


def _opponents_notes(evidence: Evidence, runs: Collection[RunEvidence]) -> tuple[str, ...]:
    uneven = evidence.opponents_vary and any(met_different_opponents(*two) for two in combinations(runs, 2))
    return (UNEVEN_OPPONENTS,) if uneven else ()


def head_to_head(evidence: Evidence, column: int | None = None) -> dict[tuple[str, str], Estimate]:
    """For each two models that met, both ways round, the first's win rate on their own pairs."""
    measure, rates = Measure(evidence, column), {}
    for own in evidence.runs.values():
        for other in np.unique(own.opponent).tolist() if own.run != evidence.baseline else ():
            rival = evidence.runs[other].run
            rate = measure.mean(own, measure.votes_on(own, own.opponent == other)).estimate
            rates[own.run.model, rival.model], rates[rival.model, own.run.model] = rate, rate.rescaled(-1, 1)
    return rates


def model_scores(evidence: Evidence, these_cases: bool = False, models: Collection[str] = ()) -> ModelScores:
    """With `models`, only those are listed and ranked. Their win rates are still against all of their opponents."""
    criteria = evidence.criteria
    runs = {own.run.model: own for own in evidence.runs.values() if not models or own.run.model in models}
    sampled = these_cases and evidence.opponents_vary and some_pairs_lack_votes(evidence.runs.values())
    finite = these_cases and not sampled
    overall, future = Measure(evidence, None, finite), Measure(evidence)
    parts = {name: Measure(evidence, column, finite) for column, name in enumerate(criteria.names)}
    scores = {model: overall.merged(own) for model, own in runs.items()}
    judged = {model: _uncorrected(future.by_case(own, own.judged)) for model, own in runs.items()}
    compared, shares = overall.compare(runs, scores), option_shares(evidence, these_cases)
    ranks = after_search(compared.ranks, {model: (own.run.pk, own.stop) for model, own in runs.items()})

    def row(model: str, result: Result) -> ModelScore:
        own, by_judges = runs[model], future.estimator.mean(judged[model])
        few = f"fewer than {MIN_LABELLED} of this model's cases have both a human and a judge's score"
        best, worst = ranks.get(model, (None, None))
        return ModelScore(
            model=model,
            run=own.run.pk,
            overall=overall.shown(own, result.estimate),
            criteria={name: part.estimate(own, own.human, own.proxy) for name, part in parts.items()},
            method=MERGED if result.merged else HUMAN_ONLY,
            reason=None if result.merged else own.reason or few,
            human_cases=result.cases,
            judged_cases=result.fit.judged_cases if result.fit and result.merged else by_judges.cases,
            coverage=evidence.coverage(own),
            human_only=overall.estimate(own, own.human),
            judge_only=overall.shown(own, _judge_only(by_judges)),
            saved_cases=result.fit.saved_cases if result.fit else 0,
            rank_best=best,
            rank_worst=worst,
            provisional=is_provisional(result.cases) or own.open_disputes > 0 or own.partial,
            open_disputes=own.open_disputes,
            shares=shares[own.run.pk],
            stopped=own.stop is not None,
        )

    def gap_row(gap: ModelGap) -> ScoreGap:
        first, second = gap.first, gap.second
        result = alone = compared.differences[first, second]
        ours, theirs = overall.paired(runs[first], runs[second], (scores[first], scores[second]))
        if result.merged:
            cases = overall.estimator.cases_of(first, second)
            alone = overall.estimator.difference(ours.alone(), theirs.alone(), cases)
        # The judges may have seen other pairs than people did, so their opponents are checked separately.
        a, b = (replace(own, human=own.judged, skipped=None) for own in (runs[first], runs[second]))
        verdicts = future.paired(a, b, (judged[first], judged[second]))
        by_judges = future.estimator.difference(_uncorrected(verdicts[0]), _uncorrected(verdicts[1]))
        size, fit = abs(gap.estimate.value or 0), result.fit
        return ScoreGap(
            first=first,
            second=second,
            difference=gap.estimate,
            method=MERGED if result.merged else HUMAN_ONLY,
            human_cases=result.cases,
            excluded_cases=int((np.isnan(ours.trusted) != np.isnan(theirs.trusted)).sum()),
            human_only=alone.estimate,
            judge_only=_judge_only(by_judges),
            saved_cases=fit.saved_cases if fit else 0,
            adjusted_p=gap.adjusted_p,
            winner=gap.winner,
            cases_needed=human_cases_needed(fit, size, len(compared.gaps)) if fit and size > 1e-6 else None,
        )

    return ModelScores(
        suite=evidence.version.suite.name,
        queue=evidence.samples[0].name,
        judges=tuple(map(str, evidence.judges)),
        pairwise=criteria.pairwise,
        these_cases=these_cases,
        low=criteria.low,
        high=criteria.high,
        models=tuple(row(model, result) for model, result in compared.means.items()),
        differences=tuple(map(gap_row, compared.gaps)),
        notes=(
            *evidence.notes,
            *_opponents_notes(evidence, runs.values()),
            *([PAIRS_LACK_VOTES] if sampled else []),
        ),
        open_disputes=evidence.open_disputes,
        judge_weights=evidence.judge_weights,
    )


def _uncorrected(scores: Scores) -> Scores:
    """Judges' scores, which people's skips and a search's stops do not bear on."""
    return replace(scores, binary=False, skipped=None, confidence=CONFIDENCE, looks=1)


def _judge_only(result: Result) -> Estimate:
    return result.estimate if result.cases else Estimate.undefined("no judge's scores")


def option_shares(
    scored: Evidence, these_cases: bool = False, shown: Sequence[Run] = ()
) -> dict[int, dict[str, dict[str, Estimate]]]:
    """By run, criterion and option. With `shown`, for those runs alone."""
    scored = replace(scored, runs={run.pk: scored.runs[run.pk] for run in shown} or scored.runs)
    found: dict[int, dict[str, dict[str, Estimate]]] = {run: {} for run in scored.runs}
    for criterion, option, measure in share_measures(scored, these_cases):
        for run, own in measure.evidence.runs.items():
            found[run].setdefault(criterion, {})[option] = measure.estimate(own, own.human, own.proxy)
    return found


def share_measures(scored: Evidence, these_cases: bool = False) -> Iterator[tuple[str, str, Measure]]:
    """For each criterion's options. They are loaded apart from the scores, to bear on neither coverage nor merging."""
    runs, rubric = [own.run for own in scored.runs.values()], scored.criteria.rubric
    options = [
        (criterion, option) for criterion in spec_of(rubric).criteria for option in criterion.share_names
    ]
    # No judge is asked about an option that a rater added, and that must not keep the others from merging.
    for added, judges in ((False, scored.judges), (True, ())):
        own_options = [(c, option) for c, option in options if (option in c.added_options) == added]
        if not own_options:
            continue
        criteria = Criteria.of_shares(rubric, own_options)
        evidence = load_evidence(scored.version, runs, criteria, scored.samples, judges)
        for column, (criterion, option) in enumerate(own_options):
            yield criterion.name, option, Measure(evidence, column, these_cases)
