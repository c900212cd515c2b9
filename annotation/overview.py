"""Where a project stands, and the next useful step."""

from dataclasses import dataclass

from django.urls import reverse

from annotation.models.queues import Queue
from annotation.models.sessions import Session
from annotation.queues.finding import queues_of
from annotation.queues.progress import PEOPLE_NEEDED, Status, status_of
from annotation.rating.participants import people_who_rate
from evalsite.models.projects import Project
from grading.models.decisions import Decision
from grading.models.judges import JudgeCalibration
from grading.models.monitoring import Alert
from runner.models.runs import Run
from suites.finding import suites_of

SHOWN = 5
STEPS = {
    "outputs-upload": (
        "Import outputs",
        "Import outputs",
        "Upload a spreadsheet or another tool's log. Or, under Suites, add a built-in suite and run your models on it.",
    ),
    "queue-new": (
        "Make a queue",
        "Make a queue",
        "Choose rating by rubric or in pairs, on all cases or a sample.",
    ),
    "people-new": (
        "Invite raters",
        "Invite raters",
        "Two people review each item, and a third settles their disputes.",
    ),
    "session-list": (
        "Calibrate the raters",
        "Calibrate",
        "Rate a few items together, to reach one reading of the rubric.",
    ),
    "queue-list": ("Rate", "See the queues", "Raters sign in and find the queue on their home page."),
    "judge-list": (
        "Test an LLM judge",
        "See the judges",
        "A judge that tracks the people narrows the intervals for no more rating.",
    ),
    "report-list": (
        "Decide",
        "Open the reports",
        "Read which model is best and how sure that is, then save the decision.",
    ),
}
OPTIONAL = ("session-list", "judge-list")


@dataclass(frozen=True)
class Step:
    title: str
    detail: str
    action: str
    url: str
    done: bool
    optional: bool = False


@dataclass(frozen=True)
class Overview:
    steps: list[Step]
    queues: list[Status]
    suites: int
    runs: int
    raters: int
    alerts: int
    decisions: list[Decision]

    @property
    def next_step(self) -> Step:
        """The first that is still to do or, once all are done, the one that the open work calls for."""
        if step := next((step for step in self.steps if not (step.done or step.optional)), None):
            return step
        rating = any(queue.state == Queue.State.OPEN and queue.settled < queue.items for queue in self.queues)
        return self.steps[list(STEPS).index("queue-list" if rating else "outputs-upload")]


def overview_of(project: Project) -> Overview:
    queues = [status_of(queue) for queue in queues_of(project)[:SHOWN]]
    runs = Run.objects.usable().filter(version__suite__project=project).count()
    raters = people_who_rate(project).count()
    settled = any(queue.settled for queue in queues)

    decisions = Decision.objects.filter(version__suite__project=project).select_related("version__suite")
    latest = list(
        decisions.only("model", "outcome", "review_on", "created_at", "version__suite__name").order_by("-pk")[
            :SHOWN
        ]
    )
    done = {
        "outputs-upload": runs,
        "people-new": raters >= PEOPLE_NEEDED or settled,
        "session-list": Session.objects.filter(queue__project=project).exclude(finished_at=None).exists(),
        "queue-new": queues,
        "queue-list": settled,
        "judge-list": JudgeCalibration.objects.filter(judge__grader__project=project).exists(),
        "report-list": latest,
    }
    steps = [
        Step(title, detail, action, reverse(route, args=[project]), bool(done[route]), route in OPTIONAL)
        for route, (title, action, detail) in STEPS.items()
    ]
    alerts = Alert.objects.filter(project=project, acknowledged_at=None).count()
    return Overview(steps, queues, suites_of(project).count(), runs, raters, alerts, latest)
