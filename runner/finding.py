"""A project's runs, and one run or output by its number."""

from django.db.models import QuerySet

from evalsite.errors import NotFound
from evalsite.models.projects import Project
from runner.models.runs import Output, Run


def runs_of(project: Project) -> QuerySet[Run]:
    return (
        Run.objects.published()
        .filter(version__suite__project=project)
        .select_related("version__suite", "graded_with__suite", "job")
    )


def run_numbered(project: Project, number: int) -> Run:
    if run := runs_of(project).filter(pk=number).first():
        return run
    raise NotFound(f"Project {project} has no run {number}.")


def output_numbered(project: Project, number: int) -> Output:
    outputs = Output.objects.filter(run__version__suite__project=project).select_related(
        "case", "run__version__suite"
    )
    if output := outputs.exclude(run__state=Run.State.IMPORTING).filter(pk=number).first():
        return output
    raise NotFound(f"Project {project} has no output {number}.")
