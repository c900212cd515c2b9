"""Some files are read in the light of what their suite holds, and that can change before their turn to write."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import ParamSpec, TypeVar

from evalsite.models.projects import Project
from runner.models.runs import Run

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Overtaken(Exception):
    """Another import changed the suite while this file was read. Nothing of it has been stored."""


def held_by(project: Project, suite_name: str) -> set[tuple[int, str]]:
    """It changes whenever the suite gains an output."""
    runs = Run.objects.usable().filter(version__suite__project=project, version__suite__name=suite_name)
    return set(runs.values_list("pk", "fingerprint"))


def again_if_overtaken(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(work)
    def repeated(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        while True:
            with suppress(Overtaken):
                return work(*args, **kwargs)

    return repeated
