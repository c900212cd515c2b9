from django.db import models
from django.utils import timezone


class Event(models.Model):
    """One write, as the hashes of the rows that it left. It holds ids and no names, so it outlives erasure."""

    project_id = models.BigIntegerField(null=True)
    actor_id = models.BigIntegerField(null=True)
    action = models.CharField(max_length=64)
    # {model label: {row id: hash, or null for a row that was removed}}
    rows = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
