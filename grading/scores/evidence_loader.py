"""Loads people's and judges' scores of some runs, with the notes that say what they leave out."""

from collections.abc import Iterator, Sequence

import numpy as np

from grading.models.judges import JudgeVersion
from grading.models.samples import Sample
from grading.scores.coverage import expected_outputs
from grading.scores.criteria import Criteria
from grading.scores.evidence import EVEN, RATED_ONCE, Evidence, QueueAlone, RunEvidence, unsampled_notes
from grading.scores.human_scores import HumanScores, count_disputes
from grading.scores.judge_merging import JudgeMerging
from grading.scores.judge_scores import load_stand_ins
from grading.scores.rated_units import RatedUnits
from grading.scores.units import has_any
from grading.signals import ask_queue, low_agreement_wanted
from grading.stats.arrays import Floats
from runner.models.runs import Run
from suites.models.cases import SuiteVersion


def load_evidence(
    version: SuiteVersion,
    runs: Sequence[Run],
    criteria: Criteria,
    samples: Sequence[Sample] = (),
    judges: Sequence[JudgeVersion] = (),
    *,
    settled_only: bool = False,
    sampled_only: bool = False,
    all_pairs: bool = False,
    shown: Sequence[Run] | None = None,
) -> Evidence:
    """The runs' scores on the version's cases. `samples` ask one question, and come newest first.

    `sampled_only` reads only the outputs of the cases that people were given, which is all that their own figures need.
    `all_pairs` also reads the pairs of a search that its leader is not in. With `shown`, the notes speak only of
    those runs, and the others get no predictions.
    """
    people = RatedUnits(version, runs, criteria, samples, settled_only, sampled_only, all_pairs)
    merging, shown = JudgeMerging(people, judges), runs if shown is None else shown
    stand_in = load_stand_ins(() if samples else judges, people.units, criteria, people.ratable)
    baseline = people.baseline if len(runs) > 2 else None
    found = {run.pk: _run_evidence(merging, run, stand_in, run == baseline, run in shown) for run in runs}
    predictor = next(iter(merging.predictors.values())) if len(merging.predictors) == 1 else None
    return Evidence(
        version=version,
        criteria=criteria,
        samples=tuple(people.used),
        judges=tuple(judges),
        applies=people.applies,
        runs=found,
        baseline=baseline,
        notes=tuple(_notes(merging, [found[run.pk] for run in shown], baseline)),
        queue_notes=tuple(_queue_notes(people, shown)),
        judge_weights=predictor.judge_weights([*map(str, judges)]) if predictor else (),
        open_disputes=count_disputes(people.used),
    )


def _run_evidence(merging: JudgeMerging, run: Run, stand_in: Floats, fixed: bool, shown: bool) -> RunEvidence:
    people = merging.people
    rows, side = np.nonzero(people.units.run_ids == run.pk)

    def own(table: Floats) -> Floats:
        found = np.where(side[:, None] == 0, table[rows], 1 - table[rows])
        return np.where(np.isnan(found), np.nan, EVEN) if fixed else found

    drawn_in = people.drawn_in(run)

    def alone(sample: Sample, scores: HumanScores) -> QueueAlone:
        skipped = np.isin(people.units.ids[rows], list(scores.skipped)) & ~scores.rated[rows]
        stop = people.stops[sample].models.get(run.model)
        batches = people.drawn_in(run, sample) if len(people.queues) > 1 else drawn_in
        return QueueAlone(own(scores.table), skipped if skipped.any() else None, stop, batches)

    cases, reason = merging.mergeable[run]
    judged = merging.judged(run) if shown else None
    panel = proxy = None if cases is None else merging.verdicts(run, cases).mean(axis=1)
    if panel is not None and fixed:
        panel = proxy = 0 * panel + EVEN
    elif judged:
        proxy = merging.predict(run, judged)
    assert people.human.out_of_turn is not None
    ahead, rated = people.human.out_of_turn[rows], people.human.rated[rows]
    return RunEvidence(
        run=run,
        ids=people.units.ids[rows],
        case=people.case[rows],
        opponent=people.units.run_ids[rows, -1 - side],
        human=own(people.human.table),
        open_disputes=count_disputes(people.queues_of([run])),
        by_queue={s.name: alone(s, q) for s, q in people.queues.items() if q.rated[rows].any()},
        judged=own(merging.panel.given),
        stand_in=own(stand_in),
        panel=panel,
        proxy=proxy,
        merging=judged,
        reason=reason,
        tuned=merging.tuned[rows],
        answered=people.answered[run.pk],
        passed=people.passed(run),
        picked=run.pk in people.picked,
        expected_outputs=expected_outputs(run, len(people.case_ids)),
        drawn_in=drawn_in,
        lent=None if people.human.lent is None else people.human.lent[rows],
        skipped=people.skipped[rows] if people.skipped[rows].any() else None,
        stop=people.stop(run, rows),
        waiting=int((ahead & ~rated).sum()),
        chosen=ahead & rated,
        rated_in=people.rated_in(run),
    )


def _notes(merging: JudgeMerging, runs: Sequence[RunEvidence], baseline: Run | None) -> Iterator[str]:
    people = merging.people
    queues = people.queues_of([own.run for own in runs])
    yield from (warning for judge in merging.judges if (warning := judge.warning))
    if baseline:
        yield f"Win rates are against the baseline, {baseline.model}, which therefore stands at one half."
    if any(own.picked for own in runs):
        yield "The rated cases were picked, so these figures say nothing about other cases."
    yield from unsampled_notes(runs)
    if disputes := count_disputes(queues):
        count = (
            "1 open dispute counts at its" if disputes == 1 else f"{disputes:,} open disputes count at their"
        )
        yield f"{count} reviewers' mean, so these figures are provisional."
    if queues and all(map(_rated_once, queues)):
        yield RATED_ONCE
    merged = [own for own in runs if own.proxy is not None]
    if tuned := int(people.cases_with(merging.tuned).sum()):
        yield f"Cases that helped to tune the judge are left out of merged figures: {tuned:,}."
    if unjudged := max(map(_unjudged_cases, merged), default=0):
        yield (
            f"{unjudged:,} cases have not been judged, or follow such a case in the random order, so "
            "merged figures rest on the others."
        )


def _queue_notes(people: RatedUnits, runs: Sequence[Run]) -> Iterator[str]:
    theirs = has_any(np.isin(people.units.run_ids, [run.pk for run in runs]))
    for sample, scores in people.queues.items():
        if not sample.random and (count := int((scores.rated & people.set_aside & theirs).sum())):
            yield (
                f"Queue {sample.name} is left out on {count:,} of its items, since its cases were picked "
                "and would bias the random sample."
            )
    if repeated := int((np.sum([scores.rated for scores in people.counted], axis=0) * theirs > 1).sum()):
        yield (
            f"Items that were rated in more than one queue: {repeated:,}. Each counts once, by its newest "
            "agreed scores."
        )


def _rated_once(sample: Sample) -> bool:
    return sample.grader.config.get("reviews") == 1 and ask_queue(low_agreement_wanted, sample) is None


def _unjudged_cases(own: RunEvidence) -> int:
    assert own.proxy is not None
    return int(own.answered.sum()) - len(np.unique(own.case[has_any(~np.isnan(own.proxy))]))
