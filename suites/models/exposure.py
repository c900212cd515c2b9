from django.db import models

from evalsite.models.accounts import User
from evalsite.models.projects import Project


class QuestionSet(models.Model):
    """Question hashes, stored once however often the same cases are used."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="question_sets", db_index=False)
    digest = models.CharField(max_length=64)
    hashes = models.JSONField()

    ledger_fields = ("project_id", "digest", "hashes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="question_set_once")]


class Use(models.Model):
    """A look at cases, or tuning on them. It names no suite or case row, so it outlasts both."""

    class Kind(models.TextChoices):
        SCORED = "scored"
        READ = "read"
        TUNED = "tuned"

    questions = models.ForeignKey(QuestionSet, models.CASCADE, related_name="uses")
    kind = models.CharField(max_length=16, choices=Kind)
    what = models.TextField()
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    ledger_fields = ("questions_id", "kind", "what")
