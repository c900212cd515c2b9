from django.db import models

from annotation.models.queues import Item, Participant, Queue
from evalsite.models.projects import Project


class Session(models.Model):
    """A calibration session. Its queue holds the name, rubric, participants, items and ratings."""

    queue = models.OneToOneField(Queue, models.CASCADE, primary_key=True, related_name="session")
    # The item that the lead has on screen, which participants' pages follow.
    showing = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")
    # The name of a judge whose scores stand beside the people's.
    judge = models.TextField(blank=True)
    finished_at = models.DateTimeField(null=True)


class Remark(models.Model):
    """One message in the discussion of a revealed item."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="remarks")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)


class Reminder(models.Model):
    """How often a project wants to calibrate, where that is not the default. Zero means never."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    days = models.PositiveSmallIntegerField()
