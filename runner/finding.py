"""A project's runs, and one of them by its number."""

from django.db.models import QuerySet

from evalsite.errors import NotFound
from evalsite.models.projects import Project
from runner.models.runs import Run


def runs_of(project: Project) -> QuerySet[Run]:
    return (
        Run.objects.published()
        .filter(version__suite__project=project)
        .select_related("version__suite", "job")
    )


def run_numbered(project: Project, number: int) -> Run:
    if run := runs_of(project).filter(pk=number).first():
        return run
    raise NotFound(f"Project {project} has no run {number}.")
