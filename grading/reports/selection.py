"""Which suite version, runs and queue a report reads."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Exists, OuterRef

from evalsite.errors import NotFound, Refusal
from evalsite.models.projects import Project
from grading.judges.versions import judge_named
from grading.merging.choosing import sample_named
from grading.models.evaluations import Evaluation
from grading.models.samples import Sample
from grading.pipeline.code_grades import cases_graded_apart, outdated_graders
from grading.reports.facts import LeftOut
from grading.reports.recommending import listed
from runner.models.runs import Run
from runner.selecting import pilots_passed_over
from suites.finding import newest_frozen, suite_named
from suites.models.cases import Suite, SuiteVersion

MOST_INVALID_LISTED = 50


class Source(StrEnum):
    """Whose scores make up quality. Code graders always count."""

    MERGED = "merged"
    JUDGE = "judge"
    CODE = "code"


@dataclass(frozen=True)
class Scope:
    """What the reader asked for. Whatever is left empty is chosen for them."""

    suite: str
    version: str = ""
    queue: str = ""
    judges: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    runs: tuple[int, ...] = ()
    scores: Source = Source.MERGED

    def __post_init__(self) -> None:
        if self.scores is not Source.MERGED and self.queue:
            raise Refusal(f"Scores from {self.scores} alone leave people out, so name no queue with them.")
        if self.scores is Source.CODE and self.judges:
            raise Refusal("Scores from code alone leave judges out, so name no judge with them.")


@dataclass(frozen=True)
class Selection:
    version: SuiteVersion
    runs: tuple[Run, ...]
    source: Source = Source.MERGED
    sample: Sample | None = None
    judges: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()
    pairwise_sample: Sample | None = None
    pairwise_judges: tuple[str, ...] = ()


def select(project: Project, scope: Scope) -> Selection:
    suite = suite_named(project, scope.suite)
    runs = list(Run.objects.published().filter(version__suite=suite).select_related("version").order_by("pk"))
    if missing := sorted(set(scope.models) - {run.model for run in runs}):
        known = ", ".join(sorted({run.model for run in runs})) or "none"
        raise Refusal(f"Suite {suite} has no run of {', '.join(missing)}. Models that have one: {known}.")
    runs = [run for run in runs if not scope.models or run.model in scope.models]
    retired: dict[str, LeftOut] = {}
    if scope.runs:
        runs = _named_runs(suite, runs, scope.runs)
    elif not scope.models:
        names = set(project.retirements.values_list("model", flat=True))
        retired = {
            r.model: LeftOut(r.pk, r.model, ("The model is retired.",), False)
            for r in runs
            if r.model in names
        }
        runs = [run for run in runs if run.model not in names]

    named = sample_named(suite, scope.queue) if scope.queue else None
    version = _version(suite, scope, named, runs)
    settled = settled_samples(suite) if scope.scores is Source.MERGED else []
    samples = [each for each in (named, *settled) if each and each.version_id == version.pk]
    sample = next((each for each in samples if not each.grader.pairwise), None)
    voted = next((each for each in samples if each.grader.pairwise), None)
    in_pairs = tuple(name for name in scope.judges if judge_named(project, name).grader.pairwise)
    if in_pairs and not voted:
        raise Refusal(
            f"Judge {in_pairs[0]} compares pairs, so it counts only beside people's votes in a pairwise queue."
        )
    rated = set(sample.runs.values_list("pk", flat=True)) if sample else set()
    usable = [run for run in runs if run.state == Run.State.DONE and run.valid]
    eligible = [run for run in usable if run.version_id == version.pk or run.pk in rated or scope.runs]
    chosen = {
        run.model: run for run in sorted(eligible, key=lambda run: (run.pk in rated, not run.pilot, run.pk))
    }
    return Selection(
        version=version,
        runs=tuple(chosen[model] for model in sorted(chosen)),
        source=scope.scores,
        sample=sample,
        judges=tuple(name for name in scope.judges if name not in in_pairs),
        left_out=(*_left_out(version, runs, usable, chosen), *retired.values()),
        notes=_notes(version, sample, eligible, chosen, rated, named_runs=bool(scope.runs)),
        pairwise_sample=voted,
        pairwise_judges=in_pairs,
    )


def _named_runs(suite: Suite, runs: list[Run], ids: tuple[int, ...]) -> list[Run]:
    named = [run for run in runs if run.pk in ids]
    if missing := sorted(set(ids) - {run.pk for run in named}):
        raise NotFound(f"Suite {suite} has no run {missing[0]} among the models asked for.")
    if len({run.model for run in named}) < len(named):
        raise Refusal("A report takes one run of each model. To compare two of one model, use `report gate`.")
    return named


def rubric_sample_named(suite: Suite, name: str) -> Sample:
    sample = sample_named(suite, name)
    if sample.grader.pairwise:
        raise Refusal(
            f"Queue {name} compares pairs, which gives a ranking but no quality score. See its page."
        )
    return sample


def settled_samples(suite: Suite) -> list[Sample]:
    """The suite's queues that have settled items, newest first."""
    settled = Evaluation.objects.filter(grader=OuterRef("grader"), current=True)
    samples = Sample.objects.filter(Exists(settled), version__suite=suite)
    return list(samples.select_related("grader__rubric").order_by("-pk"))


def rubric_samples(suite: Suite) -> list[Sample]:
    return [sample for sample in settled_samples(suite) if not sample.grader.pairwise]


def _version(suite: Suite, scope: Scope, sample: Sample | None, runs: list[Run]) -> SuiteVersion:
    if scope.version:
        version = suite.versions.filter(version=scope.version, state=SuiteVersion.State.FROZEN).first()
        if version is None:
            raise NotFound(f"Suite {suite} has no frozen version {scope.version!r}.")
        if sample and sample.version_id != version.pk:
            raise Refusal(f"Queue {sample.name} is on version {sample.version.version}, not {scope.version}.")
        return version
    if sample:
        return sample.version
    finished = [run for run in runs if run.state == Run.State.DONE and run.valid] or runs
    # Trying a new version out must not take the full runs on the old one out of the report.
    newest = max(finished, key=lambda run: (not run.pilot, run.version_id), default=None)
    return newest.version if newest else newest_frozen(suite)


def _left_out(
    version: SuiteVersion, runs: list[Run], usable: list[Run], chosen: dict[str, Run]
) -> tuple[LeftOut, ...]:
    invalid = [run for run in reversed(runs) if not run.valid and run.version_id == version.pk]
    found = [LeftOut(run.pk, run.model, tuple(run.reasons)) for run in invalid[:MOST_INVALID_LISTED]]
    accounted = {*chosen, *(each.model for each in found)}
    for run in {run.model: run for run in (*runs, *usable) if run.model not in accounted}.values():
        reason = f"The run is {run.state}."
        if run.version_id != version.pk:
            reason = (
                f"It ran on version {run.version.version} of the suite, not on version {version.version}."
            )
        found.append(LeftOut(run.pk, run.model, (*run.reasons, reason), invalid=not run.valid))
    return tuple(found)


def _notes(
    version: SuiteVersion,
    sample: Sample | None,
    eligible: list[Run],
    chosen: dict[str, Run],
    rated: set[int],
    *,
    named_runs: bool,
) -> tuple[str, ...]:
    notes = [
        f"{run.model} ran on another set of cases (version {run.version.version}). Only the cases that are "
        f"unchanged in version {version.version} count."
        for run in chosen.values()
        if run.version.dataset_id != version.dataset_id
    ]
    runs = list(chosen.values())
    notes += [
        f"Run {pilot.pk} of {pilot.model} is newer but only a pilot, so the model's full run is used."
        for pilot in ([] if named_runs else pilots_passed_over(runs))
    ]
    if apart := len(cases_graded_apart(runs)):
        notes.append(
            f"The runs were graded by different references on {apart:,} of the cases. Regrade them alike."
        )
    if outdated := [run.model for run in runs if outdated_graders(run)]:
        notes.append(
            f"The suite's graders have changed since they scored {listed(outdated)}. Regrade to use them."
        )
    newer = sorted(
        {
            run.model
            for run in eligible
            if not run.pilot and run.pk > chosen[run.model].pk and chosen[run.model].pk in rated
        }
    )
    if sample and newer:
        notes.append(f"These are the runs that people rated. There is a newer run of {', '.join(newer)}.")
    if version.spec.get("staircase"):
        notes.append(
            "This suite is a staircase: each run stops at its own rung, so mean scores do not compare. "
            "Read how far each model climbed instead."
        )
    if sample and (unrated := [model for model, run in sorted(chosen.items()) if run.pk not in rated]):
        notes.append(
            f"The queue does not hold {', '.join(unrated)}. To compare every model, rate them in one "
            "queue, or take scores from judges or code alone."
        )
    return tuple(notes)
