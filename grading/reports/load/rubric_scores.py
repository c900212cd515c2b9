"""People's and judges' scores on a rubric, as a report's facts: mapped to the scale from 0 to 5."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from evalsite.text.names import listed
from grading.models.evaluations import GraderVersion
from grading.reports.load.facts import QUALITY, RunFacts, Step
from grading.reports.load.selection import ScoreSource, Selection
from grading.scores.criteria import Criteria
from grading.scores.evidence import Evidence, RunEvidence
from grading.scores.evidence_loader import load_evidence
from grading.scores.measure import Measure
from grading.scores.model_scores import option_shares
from grading.scores.panels import (
    default_panel,
    named_standing_panel,
    newest_judged_rubric,
    panels_by_run,
    standing_panel,
    with_peers,
)
from grading.scores.units import has_any
from grading.stats.arrays import Floats
from grading.stats.estimate import Estimate

_STAND_IN_NEEDS = (
    "on its own, a judge needs testing against people, and imported scores must cover the whole run"
)


@dataclass(frozen=True)
class RubricScores:
    """The fields that Facts has too mean the same there."""

    evidence: Evidence | None = None
    judge: Mapping[int, Floats] = field(default_factory=dict)
    """By run id, the judges' scores that count."""
    criteria: dict[str, float] = field(default_factory=dict)
    graders: tuple[GraderVersion, ...] = ()
    doubt: str = ""
    notes: tuple[str, ...] = ()
    shares: Mapping[int, dict[str, dict[str, Estimate]]] = field(default_factory=dict)
    """By run id."""

    def added_to(self, facts: RunFacts) -> RunFacts:
        if self.evidence is None:
            return facts
        criteria, own = self.evidence.criteria, self.evidence.runs[facts.label.id]
        rows, judge = np.searchsorted(own.ids, facts.output_ids), self.judge[facts.label.id]
        scored = own.scored if self.evidence.samples else ~np.isnan(judge)

        def columns(table: Floats) -> dict[str, Floats]:
            return dict(zip(criteria.names, table[rows].T, strict=True))

        return replace(
            facts,
            human=columns(criteria.onto(QUALITY, own.human)),
            judge=columns(criteria.onto(QUALITY, judge)),
            covered={**facts.covered, **columns(np.where(self.evidence.applies[own.case], scored, np.nan))},
            predicted={} if own.proxy is None else columns(criteria.onto(QUALITY, own.proxy)),
            tuned=None if own.proxy is None else own.tuned[rows],
            picked=own.picked,
            drawn_in=own.drawn_in,
            partial=own.partial,
            lent=None if own.lent is None else own.lent[rows],
            rated_in=own.rated_in,
            skipped=None if own.skipped is None else own.skipped[rows],
            open_disputes=own.open_disputes,
            stop=own.stop,
            steps=tuple(_steps(self.evidence, own)),
            shares=self.shares.get(facts.label.id, {}),
        )


def rubric_scores(selection: Selection) -> RubricScores:
    runs, samples = selection.loaded, selection.samples
    if selection.source is ScoreSource.CODE or not runs:
        return RubricScores()
    # These runs decide the judges, so that a run has one score whichever others are beside it.
    peers = runs if samples else with_peers(selection.deciding)
    rubric = samples[0].grader.rubric if samples else newest_judged_rubric(peers, selection.judges)
    if rubric is None:
        return RubricScores()
    by_default = not samples and not selection.judges and selection.source is ScoreSource.MERGED
    if samples:
        evidence, shares = _merged_evidence(selection, Criteria.of(rubric))
    else:
        if selection.judges:
            panel = named_standing_panel(runs, rubric, selection.judges)
        else:
            panel = standing_panel(peers, rubric) if by_default else default_panel(peers, rubric)
        evidence = load_evidence(
            selection.version, runs, Criteria.of(rubric), (), panel, shown=selection.runs
        )
        shares = {}

    judges = evidence.judges
    own, notes, doubt = evidence.runs, list(evidence.notes), ""
    deciding, shown = ([own[run.pk] for run in some] for some in (selection.deciding, selection.runs))
    names = listed(list(dict.fromkeys(judge.name for judge in judges)))
    if samples:
        judge = {pk: each.human * np.nan if each.panel is None else each.panel for pk, each in own.items()}
        notes += _not_merged(shown, names) if judges else ()
    elif not all(np.isnan(each.stand_in).all() for each in deciding):
        judge = {pk: each.stand_in for pk, each in own.items()}
        notes.append(f"Tested judges stand in for people, where they are trusted: {names}.")
        judged = [each for each in shown if not np.isnan(each.judged).all()]
        if lacking := [each.run.current_model for each in judged if np.isnan(each.stand_in).all()]:
            notes.append(f"No judge stands in on {listed(lacking)}: {_STAND_IN_NEEDS}.")
    elif by_default and all(np.isnan(each.judged).all() for each in deciding):
        return RubricScores()
    elif not by_default:
        judge = {pk: each.judged for pk, each in own.items()}
        doubt = "Its quality rests on a judge that is not tested against people, or scored only some outputs."
        notes.append(f"These are the uncorrected scores of {names}. The intervals leave out a judge's bias.")
    else:
        advice = "Rate a sample in a queue to correct them, or choose judges' scores to see them as they are."
        return RubricScores(notes=(f"The scores of {names} are not counted: {_STAND_IN_NEEDS}. {advice}",))

    criteria = evidence.criteria
    has_judge = has_any(~np.isnan(np.vstack([judge[each.run.pk] for each in deciding]).T))
    counted = {
        name: weight
        for name, weight, judged in zip(criteria.names, criteria.weights, has_judge, strict=True)
        if samples or judged
    }
    if dropped := [name for name in criteria.names if name not in counted]:
        notes.append(f"Left out of quality, as no judge counts on them: {listed(dropped)}.")
    graders = [sample.grader for sample in evidence.samples]
    graders += [each.grader for each in judges if has_judge.any()]
    return RubricScores(evidence, judge, counted, tuple(graders), doubt, tuple(notes), shares)


def _merged_evidence(
    selection: Selection, criteria: Criteria
) -> tuple[Evidence, dict[int, dict[str, dict[str, Estimate]]]]:
    """With each run's scores, and its shares of options, merged with its own panel's."""
    panels = panels_by_run(selection.loaded, selection.samples, selection.judges)
    shown = dict.fromkeys(panels[run.pk] for run in selection.runs)
    loaded = {
        panel: load_evidence(
            selection.version,
            selection.loaded,
            criteria,
            selection.samples,
            panel,
            shown=selection.runs if panel in shown else (),
        )
        for panel in dict.fromkeys((*shown, *panels.values()))
    }
    shares = {panel: option_shares(loaded[panel], shown=selection.runs) for panel in shown}
    evidence = replace(
        next(iter(loaded.values())),
        runs={run: loaded[panel].runs[run] for run, panel in panels.items()},
        judges=tuple(dict.fromkeys(judge for panel in shown for judge in panel)),
        notes=tuple(dict.fromkeys(note for panel in shown for note in loaded[panel].notes)),
    )
    return evidence, {run.pk: shares[panels[run.pk]][run.pk] for run in selection.runs}


def _not_merged(runs: Sequence[RunEvidence], judges: str) -> Iterator[str]:
    by_reason = defaultdict(list)
    for own in runs:
        if own.reason:
            by_reason[own.reason].append(own.run.current_model)
    for reason, models in by_reason.items():
        some = f" for {listed(models)}" * (len(models) < len(runs))
        yield f"The scores of {judges} are not merged in{some}: {reason}."


def _steps(evidence: Evidence, own: RunEvidence) -> Iterator[Step]:
    """The figures that the queues' own pages show, on the rubric's scale."""
    if not own.by_queue:
        return
    measure, scale = Measure(evidence), f"from {evidence.criteria.low:g} to {evidence.criteria.high:g}"
    for queue, its in own.by_queue.items() if len(own.by_queue) > 1 else ():
        alone = replace(own, skipped=its.skipped, stop=its.stop, drawn_in=its.drawn_in)
        yield Step("queue", f"Queue {queue} alone", measure.estimate(alone, its.human))
    yield Step("people", f"People's scores, {scale}", measure.estimate(own, own.human))
    if own.proxy is not None:
        yield Step("merged", "Merged with the judges' scores", measure.estimate(own, own.human, own.proxy))
