"""What a rater can see of their own work."""

from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.calibration.qualifying import needs_qualifying
from annotation.models.queues import Participant, Queue
from annotation.models.ratings import Assignment
from annotation.rating.claiming import MOST_COUNTED, items_left
from annotation.rating.participants import stages_for, standing
from evalsite.access import RATERS
from evalsite.models.accounts import User


@dataclass(frozen=True)
class Workload:
    queue: Queue
    rated: int
    left: int
    must_qualify: bool

    @property
    def more_than(self) -> bool:
        return self.left >= MOST_COUNTED

    @property
    def total(self) -> int:
        return self.rated + self.left


def workload(queue: Queue, participant: Participant, holding: bool) -> Workload:
    left = items_left(queue, participant) + (holding and queue.kind == Queue.Kind.REVIEW)
    return Workload(queue, participant.rated, left, needs_qualifying(queue, participant))


def workloads(user: User) -> list[Workload]:
    """The queues and sessions in which this person may rate, or has."""
    queues = Queue.objects.filter(project__memberships__user=user, project__memberships__role__in=RATERS)
    found = []
    for queue in queues.exclude(state=Queue.State.BUILDING).select_related("project").order_by("-pk"):
        me = standing(queue, user)
        if queue.state == Queue.State.OPEN and stages_for(queue, me):
            holding = bool(me.pk) and me.assignments.filter(state=Assignment.State.OPEN).exists()
            found.append(workload(queue, me, holding))
        elif me.rated:
            found.append(Workload(queue, me.rated, 0, False))
    return sorted(found, key=lambda each: not each.left)


def rated_by(participant: Participant) -> QuerySet[Assignment]:
    """Newest first."""
    return participant.assignments.filter(state=Assignment.State.RATED).order_by("-pk")
