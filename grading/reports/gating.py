"""The gate: whether new runs meet their thresholds and have not fallen behind a baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evalsite.errors import NotFound, Refusal
from evalsite.models.projects import Project
from evalsite.names import is_id
from evalsite.text.figures import beside, in_full
from grading.models.policies import PolicyVersion
from grading.policy.bands import settled
from grading.policy.outcomes import Outcome
from grading.policy.spec import TOP_SCORE
from grading.reports.against import Change, change_from, previous_run, scored_alone
from grading.reports.results import ModelReport
from grading.reports.selection import Scope
from grading.stats.estimate import Estimate
from grading.stats.multiple_tests import SIGNIFICANCE, holm
from runner.models.runs import Run
from suites.finding import suite_named

PREVIOUS = "previous"


@dataclass(frozen=True)
class Limits:
    min_quality: float | None = None
    min_composite: float | None = None
    min_coverage: float | None = None
    require: str = ""
    """The worst decision that passes. With no other limit and no baseline, it is review."""
    baseline: str = ""
    """A run's id, or "previous" for each model's last valid run before this one."""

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
    policy: str
    checks: tuple[Check, ...]


def gate(project: Project, scope: Scope, policy: PolicyVersion, limits: Limits) -> Gate:
    if limits == Limits():
        limits = Limits(require=Outcome.REVIEW)
    checks: list[Check] = []
    changes: list[tuple[Run, Change]] = []
    named = _named_baseline(project, scope, limits.baseline)
    for run in _gated_runs(project, scope, named):
        if run.state != Run.State.DONE or not run.valid:
            detail = " ".join(run.reasons) or f"The run is {run.state}."
            checks.append(Check(run.model, run.pk, "valid", False, detail))
            continue
        checks += threshold_checks(scored_alone(run, policy.spec, scope), limits)
        if baseline := named or (previous_run(run) if limits.baseline else None):
            changes.append((run, change_from(baseline, run, policy.spec, scope)))
        elif limits.baseline:
            checks.append(
                Check(run.model, run.pk, "regression", True, "There is no earlier run to compare with.")
            )
    adjusted = holm([change.difference.p_value for _, change in changes])
    checks += [_regression(run, change, p) for (run, change), p in zip(changes, adjusted, strict=True)]
    return Gate(all(check.passed for check in checks), str(policy), tuple(checks))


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
    """Each model's newest run in any state: a broken run must not pass on the strength of an older one."""
    runs = Run.objects.published().filter(version__suite=suite_named(project, scope.suite)).order_by("pk")
    if scope.version:
        runs = runs.filter(version__version=scope.version)
    if scope.models:
        runs = runs.filter(model__in=scope.models)
    elif not scope.runs:
        runs = runs.exclude(model__in=project.retirements.values("model"))
    found = list(runs.filter(pk__in=scope.runs) if scope.runs else {run.model: run for run in runs}.values())
    missing = {*scope.models, *map(str, scope.runs)} - {
        name for run in found for name in (run.model, str(run.pk))
    }
    if missing:
        raise NotFound(f"Suite {scope.suite} has no run that matches {', '.join(sorted(missing))}.")
    if not (found := [run for run in found if run != baseline]):
        raise Refusal(
            f"Suite {scope.suite} has no run to check{' besides the baseline' if baseline else ''}."
        )
    return found


def threshold_checks(model: ModelReport, limits: Limits) -> Iterator[Check]:
    pilot = " It is only a pilot, on a sample of the cases." * model.run.pilot
    check = Check(model.model, model.run.id, "valid", True, f"The run is finished and valid.{pilot}")
    yield check
    floors = [
        ("quality", model.quality.adjusted.value, limits.min_quality, ""),
        ("composite", model.composite.value, limits.min_composite, ""),
        ("coverage", model.quality.coverage, limits.min_coverage, ""),
        *((f"requirement {each.name}", each.value, each.threshold, each.unit) for each in model.requirements),
    ]
    for name, value, floor, unit in floors:
        if floor is not None:
            found = "Not measured" if value is None else beside(value, floor, digits=6, style="g") + unit
            passed = value is not None and settled(value) >= floor
            yield replace(
                check, check=name, passed=passed, detail=f"{found}, and {in_full(floor)}{unit} is required."
            )
    if limits.require:
        passed = list(Outcome).index(model.decision) <= list(Outcome).index(Outcome(limits.require))
        yield replace(
            check, check="decision", passed=passed, detail=f"{model.decision.capitalize()}. {model.reason}"
        )


def _regression(run: Run, change: Change, p_value: float | None) -> Check:
    estimate = change.difference.estimate
    worse = p_value is not None and p_value < SIGNIFICANCE and (estimate.value or 0) < 0
    verdict = (
        "" if change.obstacle else "A significant regression. " if worse else "No significant regression. "
    )
    return Check(
        run.model,
        run.pk,
        "regression",
        not (worse or change.obstacle),
        verdict + change.in_words(p_value),
        estimate,
    )
