"""The gate: whether new runs meet their thresholds and have not fallen behind a baseline."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evalsite.errors import NotFound, Refusal
from evalsite.models.jobs import Job
from evalsite.models.projects import Project
from evalsite.options import option
from evalsite.text.figures import beside, in_full
from evalsite.text.names import is_id
from grading.models.policies import PolicyVersion
from grading.policy.bands import settled
from grading.policy.outcomes import (
    TURNS_ON_UNCLEAR,
    Outcome,
    Requirement,
    composite,
    straddles,
    too_few_answers,
)
from grading.policy.spec import TOP_SCORE, PolicySpec
from grading.reports.compute.baselines import (
    Change,
    change_from,
    previous_run,
    queue_notes,
    report_alone,
    scored_alone,
)
from grading.reports.compute.results import ModelReport
from grading.reports.load.selection import Scope, ScoreSource
from grading.runs.lifecycle import is_busy
from grading.scores.evidence import rated_in_note
from grading.scores.unlabelled_cases import disputes_warning
from grading.stats.estimate import PROVISIONAL_BELOW, Estimate
from grading.stats.multiple_tests import SIGNIFICANCE, holm
from runner.models.runs import Run
from runner.outputs.selection import pilots_passed_over
from suites.cases.suite_lookup import suite_named

PREVIOUS = "previous"
UNDECIDED = f"The gate cannot tell: the result {TURNS_ON_UNCLEAR}"


@dataclass(frozen=True)
class GateLimits:
    min_quality: float | None = option("From 0 to 5.", None)
    min_composite: float | None = option("From 0 to 5.", None)
    min_coverage: float | None = option("From 0 to 1.", None)
    require: str = option(
        "The worst decision that passes. With no other limit and no baseline, it is review.",
        "",
        choices=(Outcome.ADOPT.value, Outcome.REVIEW.value),
    )
    baseline: str = option(
        "Fail on a significant drop from this run: an id, or `previous` for each model's last valid one.", ""
    )

    def __post_init__(self) -> None:
        if self.require not in ("", Outcome.ADOPT, Outcome.REVIEW):
            raise Refusal(f"The gate can require adopt or review, not {self.require!r}.")
        for name, floor, top in (
            ("quality", self.min_quality, TOP_SCORE),
            ("composite", self.min_composite, TOP_SCORE),
            ("coverage", self.min_coverage, 1),
        ):
            if floor is not None and not 0 <= floor <= top:
                raise Refusal(f"The lowest {name} lies between 0 and {top}, not at {floor:g}.")


@dataclass(frozen=True)
class Check:
    model: str
    run: int
    check: str
    passed: bool
    detail: str
    difference: Estimate | None = None
    """For a regression: this run's quality minus the baseline's."""


@dataclass(frozen=True)
class Gate:
    passed: bool
    suite: str
    policy: str
    checks: tuple[Check, ...]


def gate(project: Project, scope: Scope, policy: PolicyVersion, limits: GateLimits) -> Gate:
    if limits == GateLimits():
        # A few cases leave a poor model's interval too wide to reject it, which is no reason to let it pass.
        floor = policy.spec.thresholds.reject if policy.spec.on_quality else None
        limits = GateLimits(min_quality=floor, require=Outcome.REVIEW)
    checks: list[Check] = []
    changes: list[tuple[Run, Change]] = []
    named = _named_baseline(project, scope, limits.baseline)
    for run in _gated_runs(project, scope, named):
        if run.state != Run.State.DONE or not run.valid:
            detail = " ".join(run.reasons) or f"The run is {run.state}."
            checks.append(Check(run.current_model, run.pk, "valid", False, detail))
            continue
        report = report_alone(run, policy.spec, scope)
        [model], notes = report.models, queue_notes(run, report, scope)
        if model.quality.rated_in:
            notes.append(rated_in_note(run, model.quality.rated_in))
        if disputes := disputes_warning(run, by_id=True):
            notes.append(disputes)
        checks += [
            *threshold_checks(model, policy.spec, limits),
            _evidence(run, model, policy.spec, limits, notes),
        ]
        for pilot in () if scope.runs else pilots_passed_over([run]):
            checks.append(_pilot(pilot, policy.spec, scope, limits))
        if baseline := named or (previous_run(run) if limits.baseline else None):
            changes.append((run, change_from(baseline, run, policy.spec, scope)))
        elif limits.baseline:
            checks.append(
                Check(
                    run.current_model, run.pk, "regression", True, "There is no earlier run to compare with."
                )
            )
    by_reading = zip(*(change.readings for _, change in changes), strict=True)
    adjusted = zip(*(holm([each.p_value for each in reading]) for reading in by_reading), strict=True)
    checks += [_regression(run, change, p) for (run, change), p in zip(changes, adjusted, strict=True)]
    return Gate(all(check.passed for check in checks), scope.suite, str(policy), tuple(checks))


def _named_baseline(project: Project, scope: Scope, baseline: str) -> Run | None:
    if baseline in ("", PREVIOUS):
        return None
    if not is_id(baseline):
        raise Refusal(f"The baseline is a run's id or {PREVIOUS!r}, not {baseline!r}.")
    run = (
        Run.objects.usable()
        .filter(version__suite=suite_named(project, scope.suite), pk=int(baseline))
        .first()
    )
    if run is None:
        raise NotFound(f"Suite {scope.suite} has no finished, valid run {baseline} to serve as the baseline.")
    return run


def _gated_runs(project: Project, scope: Scope, baseline: Run | None) -> Sequence[Run]:
    """Each model's newest full run in any state: a broken run must not pass on the strength of an older one."""
    runs = Run.objects.published().filter(version__suite=suite_named(project, scope.suite))
    runs = runs.select_related("version__suite", "candidate").order_by("-pilot", "pk")
    if scope.version:
        runs = runs.filter(version__version=scope.version)
    if scope.models:
        runs = runs.of_models(scope.models)
    elif not scope.runs:
        runs = runs.exclude(pk__in=runs.of_models(project.retirements.values_list("model", flat=True)))
    found = list(
        runs.filter(pk__in=scope.runs) if scope.runs else {run.current_model: run for run in runs}.values()
    )
    missing = {*scope.models, *map(str, scope.runs)} - {
        name for run in found for name in (run.current_model, str(run.pk))
    }
    if missing:
        raise NotFound(f"Suite {scope.suite} has no run that matches {', '.join(sorted(missing))}.")
    if not (found := [run for run in found if run != baseline]):
        raise Refusal(
            f"Suite {scope.suite} has no run to check{' besides the baseline' if baseline else ''}."
        )
    return found


def threshold_checks(model: ModelReport, policy: PolicySpec, limits: GateLimits) -> Iterator[Check]:
    pilot = " It is only a pilot, on a sample of the cases." * model.run.pilot
    check = Check(model.model, model.run.id, "valid", True, f"The run is finished and valid.{pilot}")
    yield check
    ends = model.quality.extremes
    composites = [
        composite(policy.weights, end, model.efficiency or 0, model.reliability or 0) for end in ends
    ]
    for name, value, extremes, floor in (
        ("quality", model.quality.adjusted.value, ends, limits.min_quality),
        ("composite", model.composite.value, composites, limits.min_composite),
        ("coverage", model.quality.coverage, (), limits.min_coverage),
    ):
        if floor is not None:
            passed, detail = value is not None and settled(value) >= floor, _against(value, floor)
            if value is not None and straddles(extremes, floor):
                passed, detail = False, f"{detail} {UNDECIDED}"
            yield replace(check, check=name, passed=passed, detail=detail)
    for each in model.requirements:
        yield replace(check, check=f"requirement {each.name}", passed=each.met, detail=_reached(each))
    if limits.require:
        passed = list(Outcome).index(model.decision) <= list(Outcome).index(Outcome(limits.require))
        yield replace(
            check, check="decision", passed=passed, detail=f"{model.decision.capitalize()}. {model.reason}"
        )


def _reached(requirement: Requirement) -> str:
    if requirement.unmatched:
        return f"It cannot be met: {requirement.shortfall}."
    value, needed, unit = requirement.value, requirement.threshold, requirement.unit
    detail = _against(value, needed, unit, "the limit" if requirement.limit else "required")
    return f"{detail} {UNDECIDED}" if requirement.unclear else detail


def _against(value: float | None, threshold: float, unit: str = "", role: str = "required") -> str:
    found = "Not measured" if value is None else beside(value, threshold, digits=6, style="g") + unit
    return f"{found}, and {in_full(threshold)}{unit} is {role}."


def _evidence(
    run: Run, model: ModelReport, policy: PolicySpec, limits: GateLimits, notes: Sequence[str]
) -> Check:
    """Whether the run's figures speak for the suite. Without that, no threshold that they meet means anything."""
    cases, scored = run.version.entries.count(), model.quality.cases
    needed, low = min(PROVISIONAL_BELOW, math.ceil(cases / 2)), model.quality.adjusted.low
    floor = policy.thresholds.reject if limits.min_quality is None else limits.min_quality
    if is_busy(run):
        lack = "Its outputs are still being graded."
    elif run.job and run.job.state == Job.State.CANCELLED:
        lack = "Its grading was cancelled. Regrade it."
    elif too_few := too_few_answers(policy.thresholds, model.answered_percent or 0):
        lack = too_few
    elif model.quality.adjusted.value is None:
        lack = "It has no quality score. That takes a code grader, a tested judge or people's ratings."
    elif scored < needed and (low is None or settled(low) < floor):
        lack = (
            f"Only {scored} of its cases {'is' if scored == 1 else 'are'} scored. The gate needs {needed}, "
            f"or a whole interval at {in_full(floor)} or more."
        )
    else:
        lack = model.doubt
    if model.dropped:
        notes = ["A search for the best model ruled it out, and stopped rating it.", *notes]
    detail = lack or f"Its quality rests on {scored:,} of the suite's {cases:,} cases."
    return Check(model.model, run.pk, "evidence", not lack, " ".join([detail, *notes]))


def _pilot(pilot: Run, policy: PolicySpec, scope: Scope, limits: GateLimits) -> Check:
    """A pilot that is newer than the full run is too small to pass the gate, but it can fail it."""
    model = scored_alone(pilot, policy, Scope(scope.suite, scores=ScoreSource.CODE))
    high, floor = model.quality.adjusted.high, limits.min_quality
    missed = [each for each in model.requirements if each.missed and not each.unmatched]
    faults = [f"It misses the {each.title}: {each.shortfall}." for each in missed]
    if floor is not None and high is not None and settled(high) < floor:
        faults.append(
            f"By its code graders, quality is below {in_full(floor)} over the whole of its interval."
        )
    detail = " ".join([f"Run {pilot.pk} is newer but only a pilot, so the full run is checked.", *faults])
    return Check(model.model, pilot.pk, "pilot", not faults, detail)


def _regression(run: Run, change: Change, p_values: Sequence[float | None]) -> Check:
    """There is a p-value for each of the change's readings."""
    worse = change.drops(p_values, SIGNIFICANCE)
    verdict = (
        "A significant regression."
        if all(worse)
        else UNDECIDED
        if any(worse)
        else "No significant regression."
    )
    words = change.in_words(p_values[0])
    return Check(
        run.current_model,
        run.pk,
        "regression",
        not (any(worse) or change.obstacle),
        words if change.obstacle else f"{verdict} {words}",
        change.difference.estimate,
    )
