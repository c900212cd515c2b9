"""One run on its own, or against an earlier one: what the gate, trends and alerts read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalsite.text.figures import beside
from grading.graders.code_grades import cases_graded_apart
from grading.models.samples import Sample
from grading.policy.bands import settled
from grading.policy.spec import PolicySpec
from grading.reports.compute.builder import build_report
from grading.reports.compute.results import ModelReport, Report
from grading.reports.compute.scorer import Scorer
from grading.reports.load.facts import RunFacts
from grading.reports.load.loader import load_facts
from grading.reports.load.selection import Scope, ScoreSource, Selection, rubric_sample_named, unread_notes
from grading.scores.samples import answered_twice, holding, rubric_samples_for, run_ids, scored_samples
from grading.signals import disclose_figures
from grading.stats.differences import Difference
from grading.stats.estimate import Estimate, is_provisional
from grading.stats.multiple_tests import SIGNIFICANCE
from runner.models.runs import Output, Run, run_label

TOLERATED_DROP = 0.1
"""In points of quality, and only at worst. Without it, a few unclear replies would part any two large runs."""


@dataclass(frozen=True)
class Change:
    baseline: int
    difference: Difference
    """The later run's adjusted quality minus the baseline's."""
    obstacle: str = ""
    """Why the two cannot be compared, if they cannot."""
    same_cases: bool = True
    origin: str = Run.Origin.EXECUTED
    """The baseline's."""
    supposed: tuple[Difference, ...] = ()
    """If there are unclear replies: the difference with them all wrong, all right, at best and at worst."""

    @property
    def readings(self) -> tuple[Difference, ...]:
        """As graded, and then as supposed."""
        return self.difference, *(self.supposed or [self.difference] * 4)

    @property
    def drop_at_worst(self) -> float:
        return -(self.readings[-1].estimate.value or 0)

    def drops(self, p_values: Sequence[float | None], level: float) -> list[bool]:
        """Whether each reading, given its p-value, finds a drop."""
        *others, at_worst = (
            p is not None and p < level and (reading.estimate.value or 0) < 0
            for reading, p in zip(self.readings, p_values, strict=True)
        )
        return [*others, at_worst and (any(others) or settled(self.drop_at_worst) >= TOLERATED_DROP)]

    def in_words(self, p_value: float | None) -> str:
        gap, baseline = self.difference.estimate, run_label(self.origin, self.baseline)
        if self.obstacle or p_value is None:
            return f"It cannot be compared with {baseline}: {self.obstacle}."
        chance = "p < 0.001" if p_value < 0.001 else f"p = {beside(p_value, SIGNIFICANCE, digits=3)}"
        cases = "cases" if self.same_cases else "cases that the two suite versions share"
        moved = "As graded, quality moved" if self.supposed else "Quality moved"
        may_hide = self.supposed and settled(self.drop_at_worst) > 0
        return (
            f"{moved} by {gap.value:+z.2f} (95% interval {gap.low:+z.2f} to {gap.high:+z.2f}, {chance}) "
            f"from {baseline}, on {self.difference.cases:,} {cases}."
        ) + (f" At worst, unclear replies make it a drop of {self.drop_at_worst:.2f}." if may_hide else "")


def previous_run(run: Run) -> Run | None:
    """The model's last valid run on the suite before this one, passing over pilots."""
    earlier = Run.objects.usable().filter(version__suite=run.version.suite_id, pk__lt=run.pk)
    return earlier.of_models([run.current_model]).filter(pilot=False).order_by("pk").last()


def _selections(runs: Sequence[Run], scope: Scope) -> Iterator[Selection]:
    """Ways to score these runs alike, best first. A new run has often not been rated or judged yet."""
    version = runs[0].version
    samples: list[Sample] = []
    if scope.queue:
        samples = [rubric_sample_named(version.suite, scope.queue)]
    elif scope.scores is ScoreSource.MERGED:
        samples = rubric_samples_for(runs, scored_samples(version.suite))
    if samples:
        yield Selection(version, tuple(runs), ScoreSource.MERGED, tuple(samples), scope.judges)
    if not scope.queue and scope.scores is not ScoreSource.CODE:
        yield Selection(version, tuple(runs), scope.scores, judges=scope.judges)
    if not scope.queue and not scope.judges and scope.scores is not ScoreSource.JUDGE:
        yield Selection(version, tuple(runs), ScoreSource.CODE)


def _scorer(runs: Sequence[Run], policy: PolicySpec, scope: Scope) -> Scorer:
    fallback = None
    for selection in _selections(runs, scope):
        scorer = Scorer.of(load_facts(selection), policy)
        disclose_figures(*selection.samples)
        scores = [scorer.by_case(scorer.score(run)) for run in scorer.facts.runs]
        if not all(scorer.estimator.mean(own).cases for own in scores):
            continue
        # Two queues draw their cases apart, and may share too few for a test to find anything.
        together = any(
            run_ids(sample) >= {run.pk for run in runs} and not answered_twice(sample, runs)
            for sample in selection.samples
        )
        shared = scorer.estimator.difference(scores[0], scores[-1]).cases
        if together or not selection.samples or not is_provisional(shared):
            return scorer
        fallback = scorer
    return fallback or scorer


def report_alone(run: Run, policy: PolicySpec, scope: Scope) -> Report:
    return build_report(_scorer([run], policy, scope).facts, policy, by_tag=False)


def scored_alone(run: Run, policy: PolicySpec, scope: Scope) -> ModelReport:
    return report_alone(run, policy, scope).models[0]


def queue_notes(run: Run, report: Report, scope: Scope) -> list[str]:
    """What a report on this run alone left out, of all the queues that scored its model by a rubric."""
    notes = [warning.text for warning in report.warnings if warning.kind == "queues"]
    if scope.queue or scope.scores is not ScoreSource.MERGED:
        return notes
    suite = run.version.suite
    own = Run.objects.usable().filter(version__suite=suite).of_models([run.current_model])
    scored = [each for each in holding(scored_samples(suite), own) if not each.grader.pairwise]
    read = rubric_samples_for([run], scored)
    return [*notes, *unread_notes([each for each in scored if each not in read], read, run.version, [run])]


def change_from(baseline: Run, run: Run, policy: PolicySpec, scope: Scope) -> Change:
    scorer = _scorer([run, baseline], policy, scope)
    # Allowing for any score on the cases that have none would hide a drop on all the others.
    new, old = (replace(each, absent=None, disputed=None) for each in scorer.facts.runs)
    if new.label.grader_id != old.label.grader_id or cases_graded_apart([run, baseline]):
        unknown = Difference(Estimate.undefined("different graders"), None, 0)
        return Change(
            baseline.pk,
            unknown,
            "their references or code graders differ, so regrade the older one",
            origin=baseline.origin,
        )
    readings = [(replace(new, unclear={}), replace(old, unclear={}))]
    if new.unclear or old.unclear:
        readings += [*zip(new.extremes(), old.extremes(), strict=True), *_at_best_and_worst(new, old)]
    difference, *others = (
        scorer.estimator.difference(
            scorer.by_case(scorer.score(a)), scorer.by_case(scorer.score(b))
        ).as_difference()
        for a, b in readings
    )
    difference = replace(
        difference, estimate=difference.estimate.spanning(*(each.estimate for each in others))
    )
    obstacle = "they share too few scored cases" if difference.p_value is None else ""
    return Change(
        baseline.pk,
        difference,
        obstacle,
        run.version.dataset_id == baseline.version.dataset_id,
        baseline.origin,
        tuple(others),
    )


def _at_best_and_worst(new: RunFacts, old: RunFacts) -> Iterator[tuple[RunFacts, RunFacts]]:
    """The runs if the new one's unclear replies are right and the old one's wrong, and then the reverse.

    The same reply to the same case is right in both runs or in neither, so it goes with the run that gave it more.
    """
    ours, theirs = _unclear_replies(new), _unclear_replies(old)
    surplus: dict[tuple[int, str], float] = defaultdict(float)
    for run, replies, sign in ((new, ours, 1), (old, theirs, -1)):
        repeats = np.bincount(run.case[~run.harness_failed])
        for case, text in replies.values():
            surplus[case, text] += sign / repeats[case]
    for sign in (1, -1):
        right = [pk for pk, reply in (ours | theirs).items() if sign * surplus[reply] > 0]
        yield (
            new.supposing(right=np.isin(new.output_ids, right)),
            old.supposing(right=np.isin(old.output_ids, right)),
        )


def _unclear_replies(run: RunFacts) -> dict[int, tuple[int, str]]:
    """By output, its case and what the model said."""
    unclear = np.any([np.zeros(len(run.case), dtype=bool), *run.unclear.values()], axis=0)
    cases = dict(zip(run.output_ids[unclear].tolist(), run.case[unclear].tolist(), strict=True))
    outputs = Output.objects.only("text", "tool_calls").in_bulk(cases)
    return {pk: (cases[pk], repr((one.text, one.tool_calls))) for pk, one in outputs.items()}
