from django.db import models

from suites.models.cases import Case, SuiteVersion

MAX_MODEL_NAME = 255


class RunQuerySet(models.QuerySet["Run"]):
    def published(self) -> "RunQuerySet":
        return self.exclude(state=Run.State.IMPORTING)

    def usable(self) -> "RunQuerySet":
        """Finished and valid: the runs that may be rated, judged and ranked."""
        return self.filter(state=Run.State.DONE, valid=True)


class Run(models.Model):
    """One model's outputs on one suite version, made here or imported."""

    class Origin(models.TextChoices):
        EXECUTED = "executed"
        IMPORTED = "imported"

    class State(models.TextChoices):
        # Filled in short transactions and shown to no one until one last step publishes it.
        IMPORTING = "importing"
        QUEUED = "queued"
        RUNNING = "running"
        PAUSED = "paused"
        CANCELLED = "cancelled"
        REFUSED = "refused"
        DONE = "done"

    version = models.ForeignKey(SuiteVersion, models.CASCADE, related_name="runs")
    # The name under which the run is compared: the candidate's, or the one in the imported file.
    model = models.CharField(max_length=MAX_MODEL_NAME)
    origin = models.CharField(max_length=16, choices=Origin)
    state = models.CharField(max_length=16, choices=State)
    valid = models.BooleanField(default=True)
    reasons = models.JSONField(default=list)
    repeats = models.PositiveIntegerField(default=1)
    # An executed run's configuration id, or the hash of an imported run's outputs.
    fingerprint = models.CharField(max_length=64, blank=True)
    # The name of the imported file.
    source = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = RunQuerySet.as_manager()


class Output(models.Model):
    """What a model answered to one case. Written once. What is unknown is null, never zero."""

    class Status(models.TextChoices):
        OK = "ok"
        # The model's own failures, which count against it.
        EMPTY = "empty"
        CUT = "cut"
        REFUSED = "refused"
        TIMED_OUT = "timed_out"
        CONTEXT_FULL = "context_full"
        # The harness's or the server's failure, which only lowers coverage. There is nothing to rate.
        ERROR = "error"

    run = models.ForeignKey(Run, models.CASCADE, related_name="outputs", db_index=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="outputs")
    repeat = models.PositiveIntegerField(default=1)
    status = models.CharField(max_length=16, choices=Status, default=Status.OK)
    # Characters in `text`, so that statistics need not load it.
    length = models.PositiveIntegerField()
    prompt_tokens = models.PositiveIntegerField(null=True)
    reasoning_tokens = models.PositiveIntegerField(null=True)
    final_tokens = models.PositiveIntegerField(null=True)
    tokens_estimated = models.BooleanField(default=False)
    latency_ms = models.FloatField(null=True)
    first_token_ms = models.FloatField(null=True)
    cost = models.FloatField(null=True)
    finish_reason = models.TextField(blank=True)
    model_asked = models.TextField(blank=True)
    model_answered = models.TextField(blank=True)
    error = models.TextField(blank=True)
    # In the shape of OpenAI's: [{"id", "type": "function", "function": {"name", "arguments"}}]
    tool_calls = models.JSONField(default=list)
    # As Case.attachments.
    attachments = models.JSONField(default=list)
    # SQLite reads a row's columns in order, so the long ones come last.
    text = models.TextField(blank=True)
    reasoning = models.TextField(blank=True)

    ledger_fields = (
        "run_id", "case_id", "repeat", "status", "length", "prompt_tokens", "reasoning_tokens", "final_tokens",
        "tokens_estimated", "latency_ms", "first_token_ms", "cost", "finish_reason", "model_asked",
        "model_answered", "error", "tool_calls", "attachments", "text", "reasoning",
    )  # fmt: skip

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "case", "repeat"], name="one_output_per_repeat")
        ]
