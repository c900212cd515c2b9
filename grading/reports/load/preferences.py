"""What a pairwise queue adds to a report. Votes say which output is better and not how good, so no quality."""

from evalsite.text.names import listed
from grading.models.evaluations import GraderVersion
from grading.reports.load.facts import CriterionRate, Preference, WinRate
from grading.reports.load.selection import Selection
from grading.scores.criteria import Criteria
from grading.scores.evidence import Evidence
from grading.scores.evidence_loader import load_evidence
from grading.scores.measure import Measure
from grading.scores.model_scores import MERGED, model_scores
from grading.scores.panels import panel_for
from grading.scores.samples import runs_of


def preference_in(selection: Selection) -> tuple[Preference | None, list[GraderVersion]]:
    """The win rates of the report's models, as `report scores` gives them, and the graders behind them."""
    if not (samples := selection.pairwise_samples):
        return None, []
    reported, runs = {run.current_model: run.pk for run in selection.runs}, runs_of(*samples)
    models = {run.model for run in runs if run.valid and run.current_model in reported}
    if not models or sum(run.valid for run in runs) < 2:
        return None, []
    rubric = samples[0].grader.rubric
    judges = panel_for(runs, rubric, selection.pairwise_judges)
    evidence = load_evidence(selection.version, runs, Criteria.of(rubric), samples, judges)
    scores = model_scores(evidence, models=models)
    named = {run.pk: run.current_model for run in runs}
    rows = tuple(
        WinRate(
            named[row.run],
            row.run,
            row.overall,
            row.human_cases,
            row.coverage,
            (row.rank_best, row.rank_worst),
            row.judged_cases if row.method == MERGED else 0,
            row.open_disputes,
            row.human_only,
        )
        for row in scores.models
        if row.rank_best and row.rank_worst and named[row.run] in reported
    )
    labels = {run.pk: run.label for run in (*runs, *selection.runs)}
    notes = [
        f"The votes on {row.model} are on {labels[row.run]}, and its other figures on {labels[reported[row.model]]}."
        for row in rows
        if row.run != reported[row.model]
    ]
    if not rows:
        return None, []
    merged = evidence.judges if any(row.judged_cases for row in rows) else ()
    if panel := listed([judge.name for judge in evidence.judges]):
        reason = scores.models[0].reason
        notes.append(
            f"The verdicts of {panel} are merged in, corrected by people's votes."
            if merged
            else f"The verdicts of {panel} are not merged in: {reason}."
        )
    graders = [*(sample.grader for sample in evidence.samples), *(judge.grader for judge in merged)]
    queues = [sample.name for sample in evidence.samples]
    names, ranked = evidence.criteria.names, {row.run: row.model for row in rows}
    criteria = tuple(
        (name, _ranking(Measure(evidence, column), ranked))
        for column, name in enumerate(names)
        if len(names) > 1
    )
    stops = ((row.model, evidence.runs[row.run].stop) for row in rows)
    chosen = next((model for model, stop in stops if stop and stop.best), None)
    return Preference(
        queues[0], rows, (*scores.notes, *notes), _queue_notes(queues, evidence), criteria, chosen
    ), graders


def _ranking(measure: Measure, named: dict[int, str]) -> tuple[CriterionRate, ...]:
    runs = {own.run.model: own for pk, own in measure.evidence.runs.items() if pk in named}
    compared = measure.compare(runs, {model: measure.merged(own) for model, own in runs.items()})
    return tuple(
        CriterionRate(
            named[runs[model].run.pk], measure.shown(runs[model], mean.estimate), compared.ranks[model]
        )
        for model, mean in compared.means.items()
        if model in compared.ranks
    )


def _queue_notes(queues: list[str], evidence: Evidence) -> tuple[str, ...]:
    pooled = [f"The votes are those of queues {listed(queues)}."] if len(queues) > 1 else []
    return (*pooled, *evidence.queue_notes)
