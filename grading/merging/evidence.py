"""The human and judge scores of some runs, sorted into what may be merged and what may not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grading.judges.versions import tuning_cases
from grading.merging.choosing import default_panel, newest_judged_rubric
from grading.merging.units import Criteria, Units, has_any, load_scores, load_units
from grading.models.judges import JudgeVersion
from grading.models.samples import Sample
from grading.stats.arrays import Floats, Ints, Mask, divide
from grading.stats.ppi import MIN_LABELLED
from runner.models.runs import Run
from suites.models.rubrics import RubricVersion


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each table has a row for each unit and a column for each criterion, with NaN where it has no score."""

    sample: Sample | None
    rubric: RubricVersion | None
    judges: tuple[JudgeVersion, ...]
    units: Units
    criteria: Criteria
    cases: Ints
    """Those that people could be asked about: the cases of the sample's suite version."""
    agreed: Floats
    """Every score that people have agreed on."""
    judged: Floats
    """The mean of the scores that the judges gave."""
    y: Floats
    """The human scores to estimate from: if `mergeable`, those of the random sample; otherwise all."""
    f: Floats
    """The panel's mean with failed verdicts filled in, to correct against `y`. All NaN unless `mergeable`."""
    complete: int
    """How many of the sample's cases come before its first unsettled one."""
    mergeable: bool
    reason: str | None
    """Why the scores are not mergeable."""
    notes: tuple[str, ...]
    baseline: Run | None = None
    """The run that several others were each paired with. Its own wins are against other opponents than theirs."""


def gather_evidence(
    runs: Sequence[Run], sample: Sample | None, judges: Sequence[JudgeVersion] | None = None
) -> Evidence:
    """With `judges` left out, the panel is every judge that has scored the runs by the sample's rubric."""
    pairwise = bool(sample and sample.grader.pairwise)
    rubric = (
        sample.grader.rubric if sample else judges[0].grader.rubric if judges else newest_judged_rubric(runs)
    )
    if judges is None:
        judges = default_panel(runs, rubric) if rubric or pairwise else []
    criteria = Criteria.of(rubric) if rubric or pairwise else Criteria((), (), 0, 1)
    units = load_units(runs, pairwise)
    nothing = np.full((len(units.ids), len(criteria.names)), np.nan)
    agreed = load_scores(sample.grader, units, criteria.names).scores if sample else nothing
    # Nothing corrects a judge on what people are never given: an earlier version's cases, or pairs off the baseline.
    ids = list(sample.version.entries.values_list("case_id", flat=True)) if sample else units.case_ids
    ratable = np.isin(units.case_ids, ids)
    baseline = None
    if sample and (name := sample.grader.config.get("baseline")):
        met_by_all = [run for run in runs if run.model == name]
        ratable &= has_any(np.isin(units.run_ids, [run.pk for run in met_by_all]))
        baseline = met_by_all[0] if met_by_all and len(runs) > 2 else None
    panel = _panel_scores(judges, units, criteria) if judges else (nothing, nothing)
    judged, filled = (np.where(ratable[:, None], table, np.nan) for table in panel)

    prefix, held_up = _completed_prefix(sample) if sample else ([], False)
    tuning = np.isin(units.case_ids, [case for judge in judges for case in tuning_cases(judge)])
    sampled = np.isin(units.case_ids, prefix) & ~tuning
    rated, has_judge = has_any(~np.isnan(agreed)), has_any(~np.isnan(filled))

    def cases(mask: Mask) -> int:
        return len(np.unique(units.case_ids[mask]))

    reason = _why_not_mergeable(
        sample, bool(judges), cases(rated & sampled), cases(rated & sampled & has_judge), held_up
    )
    notes = [warning for judge in judges if (warning := judge.warning)]
    if baseline:
        notes.append(
            f"Win rates are against the baseline, {baseline.model}, which therefore stands at one half."
        )
    if sample and not sample.random:
        notes.append("The queue's cases were picked, so these figures say nothing about other cases.")
    if cases(tuning) and judges:
        notes.append(
            f"Cases that helped to tune the judge are left out of merged figures: {cases(tuning):,}."
        )
    if reason is None:
        if waiting := cases(rated & ~sampled & ~tuning):
            notes.append(
                f"{waiting:,} rated cases wait behind an unsettled one in the random order and do not count yet."
            )
        if unjudged := cases(ratable) - cases(has_judge):
            notes.append(f"{unjudged:,} cases have not been judged, so merged figures rest on the others.")
        y, f = np.where(sampled[:, None], agreed, np.nan), np.where(tuning[:, None], np.nan, filled)
    else:
        if held_up and rated.any():
            notes.append(
                "Some items are not settled. Disputed items settle last, so these figures may still move."
            )
        y, f = agreed, nothing
    return Evidence(
        sample=sample,
        rubric=rubric,
        judges=tuple(judges),
        units=units,
        criteria=criteria,
        cases=np.unique(ids),
        agreed=agreed,
        judged=judged,
        y=y,
        f=f,
        complete=len(prefix),
        mergeable=not reason,
        reason=reason,
        notes=tuple(notes),
        baseline=baseline,
    )


def _why_not_mergeable(
    sample: Sample | None, judges: bool, rated: int, both: int, held_up: bool
) -> str | None:
    if sample is None:
        return "people have rated none of these outputs"
    if not judges:
        return "no judge was used"
    if not sample.random:
        return "the queue's cases were not drawn at random, so the judge's errors on them may not be typical"
    if rated < MIN_LABELLED:
        count = f"{rated} cases are complete before the first unsettled one" if held_up else f"it has {rated}"
        return f"merging needs {MIN_LABELLED} fully rated cases in the queue's random order, and {count}"
    if both < MIN_LABELLED:
        return f"merging needs {MIN_LABELLED} rated cases that every chosen judge has scored, and there are {both}"
    return None


def _completed_prefix(sample: Sample) -> tuple[list[int], bool]:
    """The sample's cases up to the first that is not settled, and whether there is such a one."""
    cases = list(
        sample.cases.filter(position__lt=sample.size).order_by("position").values_list("case_id", "unsettled")
    )
    end = next((place for place, (_, unsettled) in enumerate(cases) if unsettled), len(cases))
    return [case for case, _ in cases[:end]], end < len(cases)


def _panel_scores(judges: Sequence[JudgeVersion], units: Units, criteria: Criteria) -> tuple[Floats, Floats]:
    """The mean of the scores given, and the mean with each failed verdict at the middle of the scale.

    A unit that some judge was never asked about stays empty. Filling it would let `f` depend on which
    cases were sampled, where a judge was run on the rated cases alone.
    """
    given, counts, filled = np.zeros((3, len(units.ids), len(criteria.names)))
    for judge in judges:
        table = load_scores(judge.grader, units, criteria.names)
        given += np.nan_to_num(table.scores)
        counts += ~np.isnan(table.scores)
        filled += np.where(
            table.asked, np.nan_to_num(table.scores, nan=(criteria.low + criteria.high) / 2), np.nan
        )
    return divide(given, counts), filled / len(judges)
