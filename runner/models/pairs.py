from django.db import models

from runner.models.runs import Output


class Pair(models.Model):
    """Two outputs of one case, shared by people and judges. `a` is of the model whose name sorts first."""

    a = models.ForeignKey(Output, models.CASCADE, related_name="+", db_index=False)
    b = models.ForeignKey(Output, models.CASCADE, related_name="+")

    ledger_fields = ("a_id", "b_id")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["a", "b"], name="one_row_per_pair")]
