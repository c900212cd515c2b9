"""Which suites have outputs, which run stands for each model, and which of its outputs are scored."""

from collections.abc import Sequence

from django.db.models import QuerySet

from evalsite.errors import Refusal
from evalsite.models.projects import Project
from runner.models.runs import Output, Run
from suites.finding import suites_of
from suites.models.cases import Suite


def suites_with_outputs(project: Project) -> QuerySet[Suite]:
    return suites_of(project).filter(pk__in=Run.objects.usable().values("version__suite"))


def newest_runs(suite: Suite, models: Sequence[str] = ()) -> list[Run]:
    """Each model's newest valid run on any version of the suite, in order of model name."""
    newest = {run.model: run for run in Run.objects.usable().filter(version__suite=suite).order_by("pk")}
    if missing := [name for name in models if name not in newest]:
        known = ", ".join(sorted(newest)) or "none"
        raise Refusal(
            f"Suite {suite} has no valid run of {', '.join(missing)}. Models that have one: {known}."
        )
    return [newest[name] for name in sorted(set(models) or newest)]


def scorable_outputs(runs: Sequence[Run]) -> QuerySet[Output]:
    """All but those that the harness or the server lost. A model's own failure is scored."""
    return Output.objects.filter(run__in=runs).exclude(status=Output.Status.ERROR)
