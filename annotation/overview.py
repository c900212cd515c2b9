"""Where a project stands, and the next useful step."""

from dataclasses import dataclass

from django.urls import reverse

from annotation.queues.finding import queues_of
from annotation.queues.progress import PEOPLE_NEEDED, Status, status_of
from annotation.rating.participants import people_who_rate
from evalsite.models.projects import Project
from runner.models.runs import Run
from suites.finding import suites_of

QUEUES_SHOWN = 5


@dataclass(frozen=True)
class Step:
    title: str
    detail: str
    action: str
    url: str
    done: bool


@dataclass(frozen=True)
class Overview:
    steps: list[Step]
    queues: list[Status]
    suites: int
    runs: int
    raters: int

    @property
    def next_step(self) -> Step | None:
        return next((step for step in self.steps if not step.done), None)


def overview_of(project: Project) -> Overview:
    queues = [status_of(queue) for queue in queues_of(project)[:QUEUES_SHOWN]]
    runs = Run.objects.usable().filter(version__suite__project=project).count()
    raters = people_who_rate(project).count()
    settled = any(queue.settled for queue in queues)

    def step(title: str, detail: str, action: str, route: str, done: object) -> Step:
        return Step(title, detail, action, reverse(route, args=[project]), bool(done))

    steps = [
        step(
            "Bring in outputs",
            "Upload a spreadsheet or another tool's log. Or register a model and run it on a suite.",
            "Upload outputs",
            "outputs-upload",
            runs,
        ),
        step(
            "Make a queue",
            "Choose rating by rubric or in pairs, on all cases or a sample.",
            "Make a queue",
            "queue-new",
            queues,
        ),
        step(
            "Invite raters",
            "Two people review each item, and a third settles their disputes.",
            "Invite raters",
            "people-new",
            raters >= PEOPLE_NEEDED or settled,
        ),
        step(
            "Rate",
            "Raters sign in and find the queue on their home page.",
            "See the queues",
            "queue-list",
            settled,
        ),
    ]
    return Overview(steps, queues, suites_of(project).count(), runs, raters)
