"""What a failed or killed import leaves outside its draft."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import DatabaseError
from django.utils import timezone

from evalsite.models.projects import Project
from grading.evaluations import delete_graders
from grading.models.evaluations import GraderVersion
from runner.importing.rereading import Overtaken
from runner.models.runs import Output
from suites.media.arrivals import noted_in, notes_before
from suites.media.attachments import Attachment
from suites.media.sources import MediaSource
from suites.media.store import delete_attachment
from suites.models.cases import Case, SuiteVersion

NOTE_ABANDONED_AFTER = timedelta(minutes=30)


@contextmanager
def leftovers_removed(project: Project, media: MediaSource) -> Iterator[None]:
    try:
        yield
    except Overtaken:
        raise
    except BaseException:
        with suppress(DatabaseError):
            _delete_unused_attachments(project, media.newly_stored)
            media.forget_notes()
            delete_graders(project.graders.filter(kind=GraderVersion.Kind.IMPORTED, evaluations=None))
        raise


def abandoned_notes() -> list[tuple[Project, str]]:
    """Old notes of stored files, except in projects where an import under way may be about to use them."""
    importing = SuiteVersion.objects.filter(state=SuiteVersion.State.IMPORTING).values("suite__project")
    notes = list(notes_before(timezone.now() - NOTE_ABANDONED_AFTER))
    quiet = Project.objects.exclude(pk__in=importing).in_bulk([project_id for project_id, _ in notes])
    return [(quiet[project_id], key) for project_id, key in notes if project_id in quiet]


def delete_abandoned_attachments() -> None:
    for project, key in abandoned_notes():
        _delete_unused_attachments(project, noted_in(key))
        default_storage.delete(key)


def _delete_unused_attachments(project: Project, new: Iterable[Attachment]) -> None:
    """Another import may have found one of the new files in storage, and come to rely on it."""
    if not (unused := {attachment["sha256"]: attachment for attachment in new}):
        return
    for rows in (
        Case.objects.filter(suite__project=project).values_list("attachments", flat=True),
        Output.objects.filter(case__suite__project=project).values_list("attachments", flat=True),
    ):
        for attachments in rows.iterator():
            for attachment in attachments:
                unused.pop(attachment["sha256"], None)
    for attachment in unused.values():
        delete_attachment(project.pk, attachment)
