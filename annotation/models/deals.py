from django.db import models

from grading.models.samples import SampleCase


class Deal(models.Model):
    """A share of a case's pairs was drawn among these models, so their other pairs have had their chance."""

    place = models.ForeignKey(SampleCase, models.CASCADE, related_name="+")
    # Their names in the queue, in order.
    among = models.JSONField()
