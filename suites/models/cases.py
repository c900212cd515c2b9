from typing import TYPE_CHECKING, Any

from django.db import models

from evalsite.models.projects import Project
from evalsite.text.hashes import content_hash
from evalsite.text.names import MAX_CASE_ID, MAX_NAME
from suites.criteria.answers import NO_CHECKLIST

if TYPE_CHECKING:
    from suites.cases.spec import CaseSpec, SuiteSpec


class Suite(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="suites")
    name = models.CharField(max_length=MAX_NAME)
    created_at = models.DateTimeField(auto_now_add=True)
    # The share that each of its imports of traces takes. Null until the first.
    trace_share = models.FloatField(null=True)
    # Every model that those traces call, for masking. A guard or a model that failed has no output of its own.
    traced_models = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="suite_name_in_project")]

    def __str__(self) -> str:
        return self.name


class Case(models.Model):
    """One thing to ask. It never changes: new content under an old `key` (the user's case_id) is a new row."""

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="cases", db_index=False)
    key = models.CharField(max_length=MAX_CASE_ID)
    content_hash = models.CharField(max_length=64)
    # Of what is asked and nothing else, so it outlasts a new id, tag, split or suite.
    question_hash = models.CharField(max_length=64)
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
    # [{"text", "points"}]
    checklist = models.JSONField(default=list)

    CONTENT = (
        "key", "messages", "context", "reference", "notes", "tags", "attachments", "tools", "response_schema",
        "expect", "checklist",
    )  # fmt: skip
    ledger_fields = ("suite_id", "content_hash", *CONTENT)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["suite", "content_hash"], name="one_row_per_case_content")
        ]
        indexes = [
            models.Index(fields=["key"], name="cases_by_id"),
            models.Index(fields=["question_hash"], name="cases_by_question"),
        ]

    @property
    def traits(self) -> dict[str, str]:
        """All that decides which criteria are asked about it: its tags, and whether it has a checklist."""
        return {**self.tags} if self.checklist else {**self.tags, NO_CHECKLIST: ""}

    def spec(self) -> "CaseSpec":
        """The case as graders take it."""
        from suites.cases.spec import CaseSpec

        content = {field: getattr(self, field) for field in self.CONTENT if field != "key"}
        return CaseSpec.model_construct(case_id=self.key, **content)


class Traits(models.Func):
    """`Case.traits` in a query, which loads no checklist. `path` leads to the case, as "case__" does."""

    output_field = models.JSONField()
    _MARK = f"""= '[]' THEN '{{"{NO_CHECKLIST}": ""}}' ELSE '{{}}' END"""

    def __init__(self, path: str = "") -> None:
        super().__init__(models.F(f"{path}tags"), models.F(f"{path}checklist"))

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = f"json_patch(%(expressions)s {self._MARK})"
        return self.as_sql(compiler, connection, template=template, arg_joiner=", CASE WHEN ")

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = f"(%(expressions)s {self._MARK}::jsonb)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=" || CASE WHEN ")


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
    # Where `suite add` found the files and how it read them; see `suites.cases.suite_files.Origin`.
    origin = models.JSONField(null=True, default=None)
    # Whether the draft holds changes that were made here and are in no file.
    edited = models.BooleanField(default=False)
    # A version that only adds cases stores only those. This is the first of its line, which stores all of its own.
    first = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    # How many cases it has from the earlier versions of its line.
    inherited = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    frozen_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["suite", "version"], name="version_name_in_suite")]

    @property
    def frozen(self) -> bool:
        return self.state == self.State.FROZEN

    @property
    def line(self) -> int:
        """The same for two versions of which one only adds cases to the other."""
        return self.first_id or self.pk

    @property
    def parts(self) -> "list[int] | models.QuerySet[SuiteVersion, int]":
        """The ids of the versions that store this one's cases."""
        if not self.first_id:
            return [self.pk]
        line = models.Q(pk=self.first_id) | models.Q(first=self.first_id, pk__lte=self.pk)
        return SuiteVersion.objects.filter(line).values_list("pk", flat=True)

    @property
    def entries(self) -> "models.QuerySet[VersionCase]":
        return VersionCase.objects.filter(version__in=self.parts)

    @property
    def cases(self) -> models.QuerySet[Case]:
        return Case.objects.filter(entries__version__in=self.parts)

    @property
    def settings_id(self) -> str:
        return content_hash([self.suite.project_id, self.suite.name, self.version, self.spec])

    def settings(self) -> "SuiteSpec":
        """The suite file without its cases and allowed endpoints."""
        from suites.cases.spec import SuiteSpec

        return SuiteSpec(**self.spec, name=self.suite.name, version=self.version)


class VersionCase(models.Model):
    version = models.ForeignKey(SuiteVersion, models.CASCADE, related_name="own_entries", db_index=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="entries")
    position = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "case"], name="case_once_in_a_version")]
        indexes = [models.Index(fields=["version", "position"], name="cases_in_order")]


class Manifest(models.Model):
    """What a version held when it was frozen, kept apart so that drift can name a case that has gone."""

    version = models.OneToOneField(SuiteVersion, models.CASCADE, related_name="manifest")
    dataset_id = models.CharField(max_length=64)
    # Content hashes by case id, but for the cases that the version has from earlier ones of its line.
    cases = models.JSONField()
    # The version's own, as of the last change to its settings.
    settings_id = models.CharField(max_length=64)
    # The id of the version before it in its line, if it is not the first.
    follows = models.PositiveBigIntegerField(null=True)
    # The sum of all its cases' hashes, to which the next version of its line adds. Earlier releases stored none.
    case_sum = models.CharField(max_length=64, blank=True)

    ledger_fields = ("version_id", "dataset_id", "cases", "settings_id", "follows", "case_sum")

    class Meta:
        indexes = [models.Index(fields=["case_sum"], name="manifests_by_sum")]
