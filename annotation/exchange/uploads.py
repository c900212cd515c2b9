"""Uploaded files, kept in storage where any worker can reach them until they have been imported."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotation.exchange.likely_suite import likely_suite
from annotation.exchange.options import ImportOptions
from annotation.exchange.outputs import ImportedOutputs, import_outputs
from annotation.exchange.previews import Preview, preview_outputs
from annotation.models.uploads import Upload
from evalsite.background.job_queue import Progress, enqueue
from evalsite.errors import Conflict, NotFound
from evalsite.files.uploads import name_of, stash, stored_path
from evalsite.models.accounts import User
from evalsite.models.jobs import Job
from evalsite.models.projects import Project
from evalsite.text.names import MAX_NAME, checked_name
from runner.formats.records import Json

KEPT_FOR = timedelta(days=1)
PARTS = ("file", "companion", "media")
BUSY = (Job.State.QUEUED, Job.State.RUNNING)


def find_upload(project: Project, upload_id: int) -> Upload:
    if upload := Upload.objects.filter(project=project, pk=upload_id).select_related("job").first():
        return upload
    raise NotFound("There is no such upload.")


def receive(project: Project, given: Mapping[str, File | None], suite: str) -> Upload:
    file = given["file"]
    assert file is not None
    upload = Upload.objects.create(project=project, name=name_of(file), suite=suite)
    add_files(upload, given)
    return upload


def add_files(upload: Upload, given: Mapping[str, File | None]) -> None:
    for part in PARTS:
        if file := given.get(part):
            older = upload.files.get(part)
            upload.files[part] = stash(upload.project, file)["key"]
            upload.save(update_fields=["files"])
            if older:
                default_storage.delete(older)


def delete_files(upload: Upload) -> None:
    """The options go too, since the terms to redact are as private as the file."""
    for key in upload.files.values():
        default_storage.delete(key)
    upload.files, upload.options = {}, {}
    upload.save(update_fields=["files", "options"])


def delete_stale_uploads() -> None:
    cutoff = timezone.now() - KEPT_FOR
    for upload in Upload.objects.filter(created_at__lt=cutoff).exclude(files={}).exclude(job__state__in=BUSY):
        delete_files(upload)


@contextmanager
def _opened(upload: Upload, options: Json) -> Iterator[tuple[Path, ImportOptions]]:
    if "file" not in upload.files:
        raise Conflict("The file is no longer on the server. Upload it again.")
    with ExitStack() as stack:
        paths = {part: stack.enter_context(stored_path(key)) for part, key in upload.files.items()}
        yield paths.pop("file"), ImportOptions(**{**options, **paths})


def preview_upload(upload: Upload, options: Json, suite: str = "", *, blind: bool = False) -> Preview:
    with _opened(upload, options) as (path, opened):
        return preview_outputs(upload.project, path, suite or upload.suite, opened, upload.name, blind=blind)


def proposed_suite(upload: Upload, options: Json) -> str:
    """The suite that the user came from, or else the one that has the file's cases, or else a new one."""
    if upload.suite:
        return upload.suite
    with _opened(upload, options) as (path, opened):
        known = likely_suite(upload.project, path, opened, upload.name)
    return known or "".join(filter(str.isprintable, Path(upload.name).stem))[:MAX_NAME]


@transaction.atomic
def start_import(upload: Upload, suite: str, options: Json, by: User | None) -> Job:
    suite = checked_name(suite, "suite")
    # The lock makes a double click start one import.
    held = Upload.objects.select_for_update().get(pk=upload.pk)
    if held.job and held.job.state in (*BUSY, Job.State.DONE):
        return held.job
    job = enqueue("outputs.import", upload.project, title=f"Import {upload.name}", by=by, upload_id=upload.pk)
    upload.suite, upload.options, upload.job = suite, options, job
    upload.save(update_fields=["suite", "options", "job"])
    return job


def import_upload(upload: Upload, progress: Progress, by: User | None) -> ImportedOutputs:
    with _opened(upload, upload.options) as (path, options):
        imported = import_outputs(
            upload.project, path, upload.suite, options, name=upload.name, progress=progress, by=by
        )
    delete_files(upload)
    return imported
