"""Queueing jobs and running them under a lease. A handler may run twice, so it must be idempotent."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from evalsite.discovery import modules_in
from evalsite.errors import Refusal
from evalsite.jsonable import plain
from evalsite.models.accounts import User
from evalsite.models.jobs import Job
from evalsite.models.projects import Project

LEASE = timedelta(seconds=15)
log = logging.getLogger(__name__)


class Cancelled(Exception):
    """Someone cancelled the job."""


class LeaseLost(Exception):
    """Another worker has taken the job over. Clean nothing up: it is theirs now."""


class Progress:
    """How long work reports and learns that it must stop. This one, for work outside a job, does neither."""

    def __call__(self, done: int, total: int | None = None, note: str = "") -> None:
        """Raises Cancelled or LeaseLost."""


NO_PROGRESS = Progress()


class JobProgress(Progress):
    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported = 0.0

    @property
    def held(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt still holds it."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)

    def __call__(self, done: int, total: int | None = None, note: str = "") -> None:
        if time.monotonic() - self._reported < 0.3:
            return
        self._reported = time.monotonic()
        if not self.held.filter(cancel_requested=False).update(done=done, total=total, note=note):
            raise Cancelled if self.held.exists() else LeaseLost


Handler = Callable[..., Any]
_handlers: dict[str, Handler] = {}


def handles(kind: str) -> Callable[[Handler], Handler]:
    """Register `handler(job, progress, **arguments)`, in a package's `jobs` folder. It returns the result."""
    return lambda handler: _handlers.setdefault(kind, handler)


def enqueue(
    kind: str, project: Project | None, *, title: str, by: User | None = None, **arguments: Any
) -> Job:
    return Job.objects.create(kind=kind, project=project, title=title, created_by=by, arguments=arguments)


def due_jobs() -> QuerySet[Job]:
    now = timezone.now()
    return Job.objects.filter(
        Q(state=Job.State.QUEUED, due_at__lte=now) | Q(state=Job.State.RUNNING, lease_until__lt=now)
    )


def cancel(job: Job) -> None:
    """The handler still starts, and stops at its first report, so that it can tidy up after itself."""
    Job.objects.filter(pk=job.pk).update(cancel_requested=True, due_at=timezone.now())


@contextmanager
def _renewing(progress: JobProgress) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 4):
            try:
                progress.held.update(lease_until=timezone.now() + LEASE)
            except DatabaseError:
                log.warning("Could not renew the lease of job %s", progress.job.pk)
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def run_job(job_id: int) -> bool:
    """Run the job if it is due and no one else takes it first. Says whether it ran."""
    now = timezone.now()
    # Several workers can be sent the same id; the row count says which one got it.
    taken = due_jobs().filter(pk=job_id)
    if not taken.update(
        state=Job.State.RUNNING, attempt=F("attempt") + 1, lease_until=now + LEASE, started_at=now
    ):
        return False
    job = Job.objects.get(pk=job_id)
    progress = JobProgress(job)
    if job.kind not in _handlers:
        modules_in("jobs")
    ending: dict[str, Any]
    try:
        with _renewing(progress):
            result = _handlers[job.kind](job, progress, **job.arguments)
        ending = {"state": Job.State.DONE, "result": plain(result)}
    except LeaseLost:
        return True
    except Cancelled:
        ending = {"state": Job.State.CANCELLED}
    except Refusal as refusal:
        ending = {"state": Job.State.FAILED, "error": str(refusal)}
    except Exception as fault:
        log.exception("Job %s failed", job.pk)
        ending = {
            "state": Job.State.FAILED,
            "error": f"Evalsite hit a fault ({type(fault).__name__}). See its log.",
        }
    progress.held.update(finished_at=timezone.now(), **ending)
    return True


def wait(job: Job) -> Job:
    """The job once it has ended, doing it here if no worker holds it."""
    while not job.finished:
        if not run_job(job.pk):
            time.sleep(0.2)
        job.refresh_from_db()
    return job
