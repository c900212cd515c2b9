from collections.abc import Iterable
from functools import cached_property

from django.db import models
from django.db.models.functions import Coalesce
from django.db.models.lookups import In

from evalsite.models.jobs import Job
from runner.models.candidates import Candidate
from runner.providers.reasoning import split_reasoning
from suites.models.cases import Case, SuiteVersion

MAX_MODEL_NAME = 255
# The finish reason of a trace that does not show which reply was its answer. Its text says so, and quotes them all.
NO_FINAL_ANSWER = "no_final_answer"
# That of the error which takes a trace's place in one model's run, once a later file has shown it to be another's.
REFILED = "refiled"
# `Run.current_model`, for queries.
CURRENT_MODEL = Coalesce("candidate__name", "renamed_to", "model")


def run_label(origin: str, number: int) -> str:
    """What people call it. Nothing was run to make an import, although it is stored and numbered as a run."""
    return f"{'import' if origin == Run.Origin.IMPORTED else 'run'} {number}"


class RunQuerySet(models.QuerySet["Run"]):
    def published(self) -> "RunQuerySet":
        return self.exclude(state=Run.State.IMPORTING)

    def usable(self) -> "RunQuerySet":
        """Finished and valid: the runs that may be rated, judged and ranked."""
        return self.filter(state=Run.State.DONE, valid=True)

    def of_models(self, names: Iterable[str]) -> "RunQuerySet":
        """The runs of the models that have these names today."""
        return self.filter(In(CURRENT_MODEL, list(names)))


class Run(models.Model):
    """One model's outputs on one suite version, made here or imported. Later files can add to an imported one."""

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
    # The name that the run was made under: the candidate's, or the one in the imported file. It never changes,
    # since queues, pairs and exported files refer to it.
    model = models.CharField(max_length=MAX_MODEL_NAME)
    # The model's last name, for a run that has no candidate to ask: it was imported, or the candidate is gone.
    renamed_to = models.CharField(max_length=MAX_MODEL_NAME, null=True)  # noqa: DJ001
    origin = models.CharField(max_length=16, choices=Origin)
    state = models.CharField(max_length=16, choices=State)
    valid = models.BooleanField(default=True)
    reasons = models.JSONField(default=list)
    repeats = models.PositiveIntegerField(default=1)
    # An executed run's configuration id, or the hash of an imported run's outputs.
    fingerprint = models.CharField(max_length=64, blank=True)
    # The name of the imported file.
    source = models.TextField(blank=True)
    # How many cases an imported run has outputs for, which spares later imports the count. Older runs lack it.
    case_count = models.PositiveIntegerField(null=True)
    # The id of the model's earlier run, if an import changed only a few of its rows to make this one.
    corrects = models.PositiveBigIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    # The version whose code graders scored the outputs; those graders as they then were; their ids by name.
    graded_with = models.ForeignKey(SuiteVersion, models.SET_NULL, null=True, related_name="+")
    graders = models.JSONField(default=list)
    grader_ids = models.JSONField(default=dict)
    # Copied from the results whenever work on the run ends, so that lists need read no evaluation.
    coverage = models.FloatField(null=True)
    metrics = models.JSONField(default=dict)
    # The job that makes, or last made, the outputs or their grades.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    # The rest is for executed runs.
    candidate = models.ForeignKey(Candidate, models.SET_NULL, null=True, related_name="runs")
    # The candidate's configuration when the run started.
    configuration = models.JSONField(default=dict)
    # See runner.calling.options.RunOptions.
    options = models.JSONField(default=dict)
    pilot = models.BooleanField(default=False)
    # False when the run is to cover only its PlannedCases: a pilot, or a staircase's rungs so far.
    whole_suite = models.BooleanField(default=True)
    pause_reason = models.TextField(blank=True)
    # What a reader should know, though it leaves the run valid.
    warnings = models.JSONField(default=list)
    # Each runner.calling.probes.Probe that was made, oldest first.
    probes = models.JSONField(default=list)
    model_answered = models.TextField(blank=True)
    software = models.JSONField(default=dict)
    hardware = models.TextField(blank=True)
    # Of a local server's process. CPU is a share of the whole machine, averaged over `sampled_seconds`.
    cpu_percent = models.FloatField(null=True)
    peak_memory_gb = models.FloatField(null=True)
    sampled_seconds = models.FloatField(default=0)
    # The most calls that it may have open at once.
    concurrency = models.PositiveIntegerField(null=True)
    # Tokens a second: the endpoint's memory bandwidth over its active weights.
    decode_ceiling = models.FloatField(null=True)

    objects = RunQuerySet.as_manager()

    # Change them only through `runner.outputs.run_rows`.
    ledger_fields = (
        "version_id", "model", "origin", "state", "valid", "reasons", "repeats", "fingerprint", "source",
        "graded_with_id", "graders", "grader_ids", "coverage", "metrics", "configuration", "options", "pilot",
        "whole_suite", "warnings", "probes", "model_answered", "software", "hardware", "cpu_percent",
        "peak_memory_gb", "concurrency", "decode_ceiling", "corrects",
    )  # fmt: skip

    @cached_property
    def current_model(self) -> str:
        """The model's name today, which keeps its history together in reports, trends and the gate."""
        return self.candidate.name if self.candidate else self.renamed_to or self.model

    @property
    def executed(self) -> bool:
        return self.origin == self.Origin.EXECUTED

    @property
    def label(self) -> str:
        return run_label(self.origin, self.pk)

    @property
    def name_today(self) -> str:
        """For a choice among models, whose queue will show both names."""
        return self.model if self.current_model == self.model else f"{self.current_model} (was {self.model})"

    def follows(self, other: "Run") -> bool:
        """Whether this is a later run under the same name."""
        return self.model == other.model and self.pk > other.pk

    @property
    def planned_cases(self) -> models.QuerySet[Case]:
        """The cases that the run is meant to answer, which its coverage is measured against."""
        return self.version.cases.all() if self.whole_suite else Case.objects.filter(plans__run=self)


class RunPart(models.Model):
    """One of the files of an imported run that later files added to. It lets an import know the file again."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="parts")
    source = models.TextField(blank=True)
    fingerprint = models.CharField(max_length=64, db_index=True)


class PlannedCase(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="plan", db_index=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="plans")

    ledger_fields = ("run_id", "case_id")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "case"], name="case_planned_once")]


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
        # Only imports have it: an executed run keeps a FailedCall instead, which it can ask again.
        ERROR = "error"

    class Phase(models.TextChoices):
        WARM_UP = "warm_up"
        STEADY = "steady"
        # Dropped or failed at its own time, and asked again afterwards.
        CATCH_UP = "catch_up"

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
    # Where those are estimated: the totals that the server did count, which budgets still apply to.
    counted_prompt_tokens = models.PositiveIntegerField(null=True)
    counted_completion_tokens = models.PositiveIntegerField(null=True)
    latency_ms = models.FloatField(null=True)
    first_token_ms = models.FloatField(null=True)
    cost = models.FloatField(null=True)
    # When the last attempt began, and how long that was after the call's planned arrival or first attempt.
    started_at = models.DateTimeField(null=True)
    waited_ms = models.FloatField(null=True)
    phase = models.CharField(max_length=16, choices=Phase, blank=True)
    # The output cap that was sent.
    max_tokens = models.PositiveIntegerField(null=True)
    # More than one means that a retry recovered the call, unless it then timed out.
    attempt_count = models.PositiveIntegerField(null=True)
    finish_reason = models.TextField(blank=True)
    model_asked = models.TextField(blank=True)
    model_answered = models.TextField(blank=True)
    error = models.TextField(blank=True)
    # In the shape of OpenAI's: [{"id", "type": "function", "function": {"name", "arguments"}}]
    tool_calls = models.JSONField(default=list)
    # As Case.attachments.
    attachments = models.JSONField(default=list)
    # See runner.providers.shapes.Attempt.record.
    attempts = models.JSONField(null=True)
    # SQLite reads a row's columns in order, so the long ones come last.
    # Chat messages between the case and the final reply: an agent's steps, or a conversation's later turns.
    turns = models.JSONField(default=list)
    # What another tool really sent, where that differs from the case's messages. Raters never see it.
    own_prompt = models.JSONField(default=list)
    text = models.TextField(blank=True)
    reasoning = models.TextField(blank=True)

    ledger_fields = (
        "run_id", "case_id", "repeat", "status", "length", "prompt_tokens", "reasoning_tokens", "final_tokens",
        "tokens_estimated", "latency_ms", "first_token_ms", "cost", "finish_reason", "model_asked",
        "model_answered", "error", "tool_calls", "attachments", "text", "reasoning", "started_at", "waited_ms",
        "phase", "max_tokens", "attempt_count", "attempts", "turns", "own_prompt", "counted_prompt_tokens",
        "counted_completion_tokens",
    )  # fmt: skip

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "case", "repeat"], name="one_output_per_repeat")
        ]
        # A growing queue asks for each run's outputs after the last that it has seen.
        indexes = [models.Index(fields=["run", "id"], name="outputs_in_order")]

    @property
    def answer(self) -> str:
        """What raters and judges read of `text`: all of it, unless it was stored with its reasoning in front."""
        # As in a live reply, the text is all answer where the server gave the reasoning apart.
        return self.text if self.reasoning and self.attempt_count else split_reasoning(self.text)[1]


class FailedCall(models.Model):
    """A call that brought no output, through no fault of the model's. It stays when a later call succeeds."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="failed_calls")
    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    repeat = models.PositiveIntegerField()
    phase = models.CharField(max_length=16, choices=Output.Phase)
    # A runner.providers.shapes.Fault.
    fault = models.CharField(max_length=16)
    error = models.TextField()
    attempts = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)
    # Of replies that were discarded or broke off.
    cost = models.FloatField(null=True)
