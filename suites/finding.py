"""Finding suites and their versions by name."""

from django.db.models import QuerySet

from evalsite.errors import NotFound, Refusal
from evalsite.models.projects import Project
from suites.models.cases import Suite, SuiteVersion


def suites_of(project: Project) -> QuerySet[Suite]:
    """The project's suites, without those whose first import is still under way."""
    published = (SuiteVersion.State.DRAFT, SuiteVersion.State.FROZEN)
    return project.suites.filter(versions__state__in=published).distinct().order_by("name")


def suite_named(project: Project, name: str) -> Suite:
    if suite := suites_of(project).filter(name=name).first():
        return suite
    raise NotFound(f"Project {project} has no suite named {name!r}.")


def newest_frozen(suite: Suite) -> SuiteVersion:
    if version := suite.versions.filter(state=SuiteVersion.State.FROZEN).order_by("frozen_at", "pk").last():
        return version
    raise Refusal(f"Suite {suite} has no frozen version. Freeze it first.")
