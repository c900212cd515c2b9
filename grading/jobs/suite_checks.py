"""Checking a suite in the background, for pages and the API."""

import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from evalsite.errors import NotFound
from evalsite.jobqueue import LeaseLost, Progress, enqueue, handles
from evalsite.models.accounts import User
from evalsite.models.jobs import Job
from grading.vetting.checking import SuiteCheck, check_suite
from grading.vetting.estimating import DEFAULT_OUTPUT_TOKENS
from suites.models.cases import SuiteVersion

KIND = "suite.check"


def start_check(
    version: SuiteVersion,
    by: User,
    models: Sequence[str] = (),
    output_tokens: int = DEFAULT_OUTPUT_TOKENS,
    corpus: UploadedFile | None = None,
) -> Job:
    project = version.suite.project
    # In storage, because the worker may be on another machine.
    stored = default_storage.save(f"corpora/{project.pk}/{secrets.token_hex(16)}", corpus) if corpus else ""
    return enqueue(
        KIND,
        project,
        title=f"Check {version.suite} version {version.version}",
        by=by,
        version_id=version.pk,
        models=list(models),
        output_tokens=output_tokens,
        corpus=[stored, corpus.name] if corpus else None,
    )


def latest_check(version: SuiteVersion) -> Job | None:
    return (
        version.suite.project.jobs.filter(kind=KIND, arguments__version_id=version.pk).order_by("pk").last()
    )


@handles(KIND)
def check(
    job: Job,
    progress: Progress,
    version_id: int,
    models: list[str],
    output_tokens: int,
    corpus: list[str] | None,
) -> SuiteCheck:
    try:
        version = SuiteVersion.objects.filter(pk=version_id).first()
        if version is None:
            raise NotFound("The draft was replaced or discarded before it could be checked.")
        with TemporaryDirectory() as folder:
            path = _fetched(corpus[0], Path(folder, corpus[1])) if corpus else None
            return check_suite(
                version, models=models, output_tokens=output_tokens, corpus=path, progress=progress
            )
    except LeaseLost:
        corpus = None  # The worker that took over still needs it.
        raise
    finally:
        if corpus:
            default_storage.delete(corpus[0])


def _fetched(stored: str, path: Path) -> Path:
    with default_storage.open(stored) as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return path
