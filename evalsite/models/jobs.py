from django.db import models
from django.utils import timezone

from evalsite.models.accounts import User
from evalsite.models.projects import Project


class Job(models.Model):
    """Background work. This row is the truth; Celery only carries its id to a worker."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=64)
    title = models.TextField(blank=True)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    lease_until = models.DateTimeField(null=True)
    cancel_requested = models.BooleanField(default=False)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)
    # What `done` was when this attempt began, so that a resumed job's speed is its own.
    done_at_start = models.BigIntegerField(default=0)
    note = models.TextField(blank=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "due_at"])]

    @property
    def finished(self) -> bool:
        return self.state not in (self.State.QUEUED, self.State.RUNNING)

    @property
    def seconds_left(self) -> float | None:
        """At the speed so far; None until there is one."""
        gained = self.done - self.done_at_start
        if self.state != self.State.RUNNING or not self.started_at or not self.total or gained <= 0:
            return None
        return (timezone.now() - self.started_at).total_seconds() * max(self.total - self.done, 0) / gained


class Worker(models.Model):
    """A worker's sign of life, so that a waiting job can say whether anything will come for it."""

    name = models.CharField(max_length=300, primary_key=True)
    seen_at = models.DateTimeField()
