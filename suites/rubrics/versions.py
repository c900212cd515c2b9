"""Saving and finding a project's rubrics."""

from django.db import transaction

from evalsite.errors import NotFound
from evalsite.hashing import content_hash
from evalsite.models.projects import Project
from suites.models.rubrics import RubricVersion
from suites.rubrics.spec import Rubric, standard_rubric


@transaction.atomic
def add_rubric(project: Project, rubric: Rubric) -> RubricVersion:
    """The rubric's next version, or its newest one when nothing has changed."""
    content = rubric.model_dump(mode="json", exclude_defaults=True)
    fingerprint = content_hash(content)
    newest = project.rubrics.filter(name=rubric.name).order_by("version").last()
    if newest and newest.fingerprint == fingerprint:
        return newest
    number = newest.version + 1 if newest else 1
    return project.rubrics.create(name=rubric.name, version=number, fingerprint=fingerprint, content=content)


def rubric_named(project: Project, name: str) -> RubricVersion:
    """The newest version of that name. `standard` is added to the project on first use."""
    if newest := project.rubrics.filter(name=name).order_by("version").last():
        return newest
    if name == "standard":
        return add_rubric(project, standard_rubric())
    raise NotFound(f"Project {project} has no rubric named {name!r}.")
