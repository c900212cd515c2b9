from django.db import models

from evalsite.models.projects import Project
from evalsite.names import MAX_NAME

MAX_CASE_ID = 255


class Suite(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="suites")
    name = models.CharField(max_length=MAX_NAME)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="suite_name_in_project")]

    def __str__(self) -> str:
        return self.name


class Case(models.Model):
    """One thing to ask. It never changes: new content under an old `key` (the user's case_id) is a new row."""

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="cases", db_index=False)
    key = models.CharField(max_length=MAX_CASE_ID)
    content_hash = models.CharField(max_length=64)
    tags = models.JSONField(default=dict)
    # Chat messages, in the shape of OpenAI's Chat Completions.
    messages = models.JSONField()
    context = models.TextField(blank=True)
    reference = models.TextField(blank=True)
    notes = models.TextField(blank=True)
    # [{"sha256", "media_type"}]
    attachments = models.JSONField(default=list)
    tools = models.JSONField(default=list)
    response_schema = models.JSONField(null=True)
    # Options for this case, by grader name.
    expect = models.JSONField(default=dict)

    CONTENT = (
        "key", "messages", "context", "reference", "notes", "tags", "attachments", "tools", "response_schema",
        "expect",
    )  # fmt: skip
    ledger_fields = ("suite_id", "content_hash", *CONTENT)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["suite", "content_hash"], name="one_row_per_case_content")
        ]


class SuiteVersion(models.Model):
    class State(models.TextChoices):
        # Filled in short transactions and shown to no one until one last step publishes it.
        IMPORTING = "importing"
        DRAFT = "draft"
        FROZEN = "frozen"

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="versions")
    version = models.CharField(max_length=MAX_NAME)
    state = models.CharField(max_length=16, choices=State, default=State.DRAFT)
    dataset_id = models.CharField(max_length=64, blank=True)
    # The suite's YAML apart from its cases: graders, fixtures, provenance and so on.
    spec = models.JSONField(default=dict)
    cases: "models.ManyToManyField[Case, VersionCase]" = models.ManyToManyField(
        Case, through="VersionCase", related_name="versions"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    frozen_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["suite", "version"], name="version_name_in_suite")]


class VersionCase(models.Model):
    version = models.ForeignKey(SuiteVersion, models.CASCADE, related_name="entries", db_index=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="entries")
    position = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "case"], name="case_once_in_a_version")]
