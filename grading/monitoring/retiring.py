"""Retiring a model, and taking it back."""

from dataclasses import dataclass
from datetime import datetime

from evalsite.errors import NotFound, Refusal
from evalsite.models.accounts import User
from evalsite.models.projects import Project
from grading.models.monitoring import Retirement
from runner.models.runs import Run


@dataclass(frozen=True)
class Retired:
    model: str
    reason: str
    since: datetime


def summarise(retirement: Retirement) -> Retired:
    return Retired(retirement.model, retirement.reason, retirement.created_at)


def retire(project: Project, model: str, reason: str, by: User | None = None) -> Retirement:
    ran = Run.objects.published().filter(version__suite__project=project, model=model)
    if not (ran.exists() or project.candidates.filter(name=model).exists()):
        raise NotFound(f"Project {project} has no model named {model!r}.")
    if not 0 < len(reason.strip()) <= 2000:
        raise Refusal("Say why the model is retired, in up to 2,000 characters.")
    return project.retirements.update_or_create(
        model=model, defaults={"reason": reason.strip(), "created_by": by}
    )[0]


def reinstate(project: Project, model: str) -> None:
    if not project.retirements.filter(model=model).delete()[0]:
        raise NotFound(f"Project {project} has no retired model named {model!r}.")
