"""What a pairwise queue adds to a report. Votes say which output is better and not how good, so no quality."""

from grading.merging.choosing import named_panel
from grading.merging.evidence import gather_evidence
from grading.merging.model_scores import MERGED, model_scores, runs_of
from grading.models.evaluations import GraderVersion
from grading.reports.facts import Preference, WinRate
from grading.reports.recommending import listed
from grading.reports.selection import Selection


def preference_in(selection: Selection) -> tuple[Preference | None, list[GraderVersion]]:
    """The win rates among the report's models, as `report scores` gives them, and the graders behind them."""
    if not (sample := selection.pairwise_sample):
        return None, []
    reported = {run.model: run.pk for run in selection.runs}
    runs = [run for run in runs_of(sample) if run.valid and run.model in reported]
    if len(runs) < 2:
        return None, []
    evidence = gather_evidence(runs, sample, named_panel(runs, None, selection.pairwise_judges) or None)
    scores = model_scores(evidence)
    rows = tuple(
        WinRate(
            row.model,
            row.run,
            row.overall,
            row.human_cases,
            row.coverage,
            (row.rank_best, row.rank_worst),
            row.judged_cases if row.method == MERGED else 0,
        )
        for row in scores.models
        if row.rank_best and row.rank_worst
    )
    notes = [
        f"The votes on {row.model} are on run {row.run}, and its other figures on run {reported[row.model]}."
        for row in rows
        if row.run != reported[row.model]
    ]
    if not rows:
        return None, []
    merged = evidence.judges if any(row.judged_cases for row in rows) else ()
    if names := listed([judge.name for judge in evidence.judges]):
        reason = scores.models[0].reason
        notes.append(
            f"The verdicts of {names} are merged in, corrected by people's votes."
            if merged
            else f"The verdicts of {names} are not merged in: {reason}."
        )
    graders = [sample.grader, *(judge.grader for judge in merged)]
    return Preference(sample.name, rows, (*scores.notes, *notes)), graders
