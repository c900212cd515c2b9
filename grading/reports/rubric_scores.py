"""People's and judges' scores on a rubric, mapped to the scale from 0 to 5."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from grading.judges.versions import standing_calibration
from grading.merging.choosing import named_panel, newest_judged_rubric
from grading.merging.evidence import Evidence, gather_evidence
from grading.merging.units import load_scores
from grading.models.evaluations import GraderVersion
from grading.policy.spec import TOP_SCORE
from grading.reports.recommending import listed
from grading.reports.selection import Selection, Source
from grading.stats.arrays import Floats, Ints, divide
from grading.stats.mapping import ScaleMapping
from suites.models.rubrics import RubricVersion


@dataclass(frozen=True)
class RubricScores:
    """`human`, `judge` and `scored` are by run id and then by criterion. The rest is as in Facts."""

    version: RubricVersion | None = None
    criteria: dict[str, float] = field(default_factory=dict)
    scale: tuple[float, float] = (0, TOP_SCORE)
    human: dict[int, dict[str, Floats]] = field(default_factory=dict)
    judge: dict[int, dict[str, Floats]] = field(default_factory=dict)
    scored: dict[int, dict[str, Floats]] = field(default_factory=dict)
    graders: tuple[GraderVersion, ...] = ()
    random_sample: bool = True
    judges_alone: bool = False
    doubt: str = ""
    notes: tuple[str, ...] = ()


def rubric_scores(selection: Selection, output_ids: Mapping[int, Ints]) -> RubricScores:
    runs, sample = selection.runs, selection.sample
    if selection.source is Source.CODE or not runs:
        return RubricScores()
    rubric = sample.grader.rubric if sample else newest_judged_rubric(runs, selection.judges)
    if rubric is None and not selection.judges:
        return RubricScores()
    evidence = gather_evidence(runs, sample, named_panel(runs, rubric, selection.judges) or None)
    if evidence.rubric is None:
        return RubricScores()

    judges, notes, doubt = evidence.f, list(evidence.notes), ""
    names = listed([judge.name for judge in evidence.judges])
    if sample is None:
        judges = _stand_in_scores(evidence)
        if not np.isnan(judges).all():
            notes.append(
                f"No one has rated these outputs. Calibrated judges stand in, where they are trusted: {names}."
            )
        elif selection.source is Source.JUDGE or selection.judges:
            judges = evidence.judged
            doubt = "Its quality rests on a judge that is not calibrated against people."
            notes.append(
                f"These are the uncorrected scores of {names}. The intervals leave out a judge's bias."
            )
        else:
            advice = (
                "Rate a sample in a queue to correct them, or choose judges' scores to see them as they are."
            )
            return RubricScores(
                notes=(f"Not counted, for want of calibration: the scores of {names}. {advice}",)
            )
    elif evidence.judges and not evidence.mergeable:
        notes.append(f"The scores of {names} are not merged in: {evidence.reason}.")

    scale = evidence.criteria
    step = TOP_SCORE / (scale.high - scale.low)
    has_judge = [not np.isnan(column).all() for column in judges.T]
    counted = {
        name: weight
        for name, weight, judged in zip(scale.names, scale.weights, has_judge, strict=True)
        if sample or judged
    }
    if dropped := [name for name in scale.names if name not in counted]:
        notes.append(f"Left out of quality, as no judge counts on them: {listed(dropped)}.")

    def by_run(table: Floats) -> dict[int, dict[str, Floats]]:
        return {
            run: dict(zip(scale.names, table[evidence.units.rows(ids)[0]].T, strict=True))
            for run, ids in output_ids.items()
        }

    used = [judge.grader for judge in evidence.judges] if any(has_judge) else []
    return RubricScores(
        version=evidence.rubric,
        criteria=counted,
        scale=(scale.low, scale.high),
        human=by_run((evidence.y - scale.low) * step),
        judge=by_run((judges - scale.low) * step),
        # A failed verdict is filled in for the estimate, and is still no score.
        scored=by_run((~np.isnan(evidence.agreed) | ~np.isnan(judges + evidence.judged)).astype(float)),
        graders=(*([sample.grader] if sample else []), *used),
        random_sample=not sample or sample.random,
        judges_alone=sample is None,
        doubt=doubt,
        notes=tuple(notes),
    )


def _stand_in_scores(evidence: Evidence) -> Floats:
    """The judges' mean on the human scale, over the criteria on which each may fill in for people."""
    total, count = np.zeros((2, *evidence.judged.shape))
    for judge in evidence.judges:
        if (calibration := standing_calibration(judge)) and calibration.trusted:
            scores = load_scores(judge.grader, evidence.units, evidence.criteria.names).scores
            for column, name in enumerate(evidence.criteria.names):
                if mapping := calibration.trusted.get(name):
                    total[:, column] += np.nan_to_num(ScaleMapping(**mapping)(scores[:, column]))
                    count[:, column] += ~np.isnan(scores[:, column])
    return divide(total, count)
