from functools import cached_property

from django.db import models

from evalsite.models.accounts import User
from grading.judges.spec import JudgeSpec
from grading.models.evaluations import GraderVersion
from grading.models.samples import Sample


class JudgeVersion(models.Model):
    """A judge in one configuration, which is its grader's `config`. Versions of a judge share a name."""

    grader = models.OneToOneField(GraderVersion, models.CASCADE, related_name="judge")
    number = models.PositiveIntegerField()
    # A retired version keeps its scores, and is used only where someone names it.
    retired = models.BooleanField(default=False)
    # Ids of the cases whose ratings were at hand when this version was written. Merged scores leave them out.
    tuned_on = models.JSONField(default=list)
    # Ids of the cases on which someone has studied this version, and on which the next one is thus tuned.
    studied = models.JSONField(default=list)
    # Written fixtures. They test the judge and are no part of it, so changing them makes no new version.
    fixtures = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"{self.name} v{self.number}"

    @property
    def name(self) -> str:
        return self.grader.name

    @cached_property
    def spec(self) -> JudgeSpec:
        return JudgeSpec.model_validate(self.grader.config)


class JudgeCalibration(models.Model):
    """One comparison of a judge version with a queue's people. Each on the test split is a counted look."""

    class Split(models.TextChoices):
        TEST = "test"
        DEV = "dev"
        ALL = "all"

    judge = models.ForeignKey(JudgeVersion, models.CASCADE, related_name="calibrations")
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="calibrations")
    split = models.CharField(max_length=8, choices=Split)
    verdict = models.CharField(max_length=64)
    # Whether it speaks for the judge: measured on cases that did not tune it, and on scores that still stand.
    held_out = models.BooleanField()
    # {criterion: ScaleMapping, or null for a pair's}, for the criteria on which the judge may fill in for people.
    trusted = models.JSONField(default=dict)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    result = models.JSONField()
