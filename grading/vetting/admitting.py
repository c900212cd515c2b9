"""Adding suites, once it is clear that whoever sent them may name their graders."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from evalsite.errors import Refusal
from evalsite.models.accounts import User
from evalsite.models.projects import Project
from grading.graders.registry import grader_type
from suites.adding import add_version
from suites.models.cases import SuiteVersion
from suites.reading import Origin, open_suite, read_settings
from suites.spec import SuiteSpec


@dataclass(frozen=True)
class Added:
    version: SuiteVersion
    warnings: list[str]


def add_suite(project: Project, origin: Origin, *, replace: bool = False) -> Added:
    """From files on this machine, which only someone with its shell can name."""
    settings = read_settings(origin.path)
    for grader in settings.graders:
        grader_type(grader.type)
    with open_suite(settings, origin, project.pk) as files:
        return Added(add_version(project, files, origin, replace=replace), files.warnings)


def upload_suite(
    project: Project,
    settings: SuiteSpec,
    origin: Origin,
    uploads: Mapping[str, Path],
    by: User,
    *,
    replace: bool = False,
) -> Added:
    """From a page or the API."""
    require_installed_graders(settings)
    with open_suite(settings, origin, project.pk, uploads) as files:
        return Added(add_version(project, files, replace=replace, by=by), files.warnings)


def require_installed_graders(settings: SuiteSpec, kept: Iterable[str] = ()) -> None:
    """Refuse `module:function`, without importing it, unless it is among the types being `kept`."""
    for kind in {grader.type for grader in settings.graders} - set(kept):
        if ":" in kind:
            raise Refusal(
                f"The grader type {kind} would run code on the server, so only `evalsite suite add` accepts it. "
                "An administrator can also install it as an entry point."
            )
        grader_type(kind)
