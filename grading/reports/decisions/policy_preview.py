"""Which decisions a policy would change, before it is saved."""

from dataclasses import dataclass

from django.db.models import Max

from evalsite.models.projects import Project
from grading.policy.outcomes import Outcome
from grading.policy.spec import PolicySpec
from grading.policy.versions import newest_version, policy_named
from grading.reports.compute.builder import build_report
from grading.reports.compute.cached_report import live_report
from grading.reports.decisions.saved_decisions import decisions_of
from grading.reports.load.selection import Scope
from grading.stats.estimate import Estimate
from runner.models.runs import Run

MOST_SUITES = 30


@dataclass(frozen=True)
class Shift:
    suite: str
    model: str
    before: Outcome
    after: Outcome
    reason: str
    quality_before: Estimate
    quality_after: Estimate
    composite_before: Estimate
    composite_after: Estimate
    saved_decision: int | None
    """The newest saved decision on this model and suite. It keeps the policy that it pinned."""


@dataclass(frozen=True)
class PolicyPreview:
    against: str
    models: int
    changed: tuple[Shift, ...]
    moved: tuple[Shift, ...]
    """Models whose figures would move while their decision stays."""
    suites_not_checked: int
    thresholds: tuple[float, ...] = ()
    """The thresholds of both policies. A figure is never rounded so that it seems to cross one."""
    uses_composite: bool = True
    """Whether either policy decides on the composite, or the two work it out differently."""


def preview(project: Project, draft: PolicySpec, against: str = "", suite: str = "") -> PolicyPreview:
    """Compare with `against`, else with the newest version of the draft's name, else with the default."""
    base = (None if against else newest_version(project, draft.name)) or policy_named(project, against)
    active = Run.objects.usable().filter(version__suite__project=project).values_list("version__suite__name")
    suites = [suite] if suite else [name for name, _ in active.annotate(last=Max("pk")).order_by("-last")]
    saved = decisions_of(project).reverse().values_list("version__suite__name", "model", "pk")
    newest = {(name, model): pk for name, model, pk in saved}
    shifts = []
    for name in suites[:MOST_SUITES]:
        live = live_report(project, Scope(name), base)
        before = {model.model: model for model in live.report.models}
        for new in build_report(live.facts, draft, by_tag=False).models:
            old = before[new.model]
            figures = (old.quality.adjusted, new.quality.adjusted, old.composite, new.composite)
            shifts.append(
                Shift(
                    name,
                    new.model,
                    old.decision,
                    new.decision,
                    new.reason,
                    *figures,
                    newest.get((name, new.model)),
                )
            )
    return PolicyPreview(
        against=str(base),
        models=len(shifts),
        changed=tuple(shift for shift in shifts if shift.before != shift.after),
        moved=tuple(shift for shift in shifts if shift.before == shift.after and _moves(shift)),
        suites_not_checked=len(suites[MOST_SUITES:]),
        thresholds=tuple(sorted({*base.spec.thresholds.edges, *draft.thresholds.edges})),
        uses_composite=not (base.spec.on_quality and draft.on_quality)
        or _composite_rules(base.spec) != _composite_rules(draft),
    )


def _composite_rules(spec: PolicySpec) -> tuple[object, ...]:
    return spec.bands, spec.weights.model_dump(exclude={"criteria"})


def _moves(shift: Shift) -> bool:
    return (shift.quality_before, shift.composite_before) != (shift.quality_after, shift.composite_after)
