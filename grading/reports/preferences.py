"""What a pairwise queue adds to a report. Votes say which output is better and not how good, so no quality."""

from grading.merging.evidence import gather_evidence
from grading.merging.model_scores import model_scores, runs_of
from grading.reports.facts import Preference, WinRate
from grading.reports.selection import Selection


def preference_in(selection: Selection) -> Preference | None:
    """People's settled votes among the report's models, as `report scores` gives them."""
    if not (sample := selection.pairwise_sample):
        return None
    reported = {run.model: run.pk for run in selection.runs}
    runs = [run for run in runs_of(sample) if run.valid and run.model in reported]
    if len(runs) < 2:
        return None
    scores = model_scores(gather_evidence(runs, sample, judges=[]))
    rows = tuple(
        WinRate(
            row.model, row.run, row.overall, row.human_cases, row.coverage, (row.rank_best, row.rank_worst)
        )
        for row in scores.models
        if row.rank_best and row.rank_worst
    )
    notes = [
        f"The votes on {row.model} are on run {row.run}, and its other figures on run {reported[row.model]}."
        for row in rows
        if row.run != reported[row.model]
    ]
    return Preference(sample.name, rows, (*scores.notes, *notes)) if rows else None
