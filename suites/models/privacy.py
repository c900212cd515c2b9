from django.db import models

from suites.models.cases import Suite, SuiteVersion


class AllowedEndpoints(models.Model):
    """The only endpoints that may be sent any version of a suite. A suite without this row may go to any."""

    suite = models.OneToOneField(Suite, models.CASCADE, related_name="+")
    names = models.JSONField()

    ledger_fields = ("suite_id", "names")


class Redaction(models.Model):
    """That a draft's cases were redacted. It keeps neither the terms nor what was replaced."""

    version = models.ForeignKey(SuiteVersion, models.CASCADE, related_name="redactions")
    # {sort of detail: replacements}
    counts = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)
