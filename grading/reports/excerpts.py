"""The text that a live report shows beside its figures: a few outputs, and error messages."""

from dataclasses import dataclass

from django.db.models import Count
from django.db.models.functions import Left

from evalsite.models.accounts import User
from grading.models.samples import SampleCase
from grading.reports.outputs import Cut, OutputList, OutputRow
from grading.reports.reporting import LiveReport
from runner.models.runs import FailedCall, Output
from suites.exposure.holdouts import unhidden
from suites.exposure.recording import record_look
from suites.models.cases import Case
from suites.spec import message_text

SHOWN = 3
DRAWN = 200
MOST_ERRORS = 20


@dataclass(frozen=True)
class Excerpt:
    row: OutputRow
    prompt: str
    text: str


@dataclass(frozen=True)
class LoggedError:
    run: int
    model: str
    message: str
    times: int


def random_excerpts(live: LiveReport, seed: int, by: User) -> list[Excerpt]:
    """Cases that people are still rating are passed over, since a lead may be among the blind raters."""
    version, drawn = live.selection.version, OutputList(live, Cut(seed=seed))[:DRAWN]
    case_of = dict(Output.objects.filter(pk__in=[row.output for row in drawn]).values_list("pk", "case_id"))
    waiting = SampleCase.objects.filter(case__in=case_of.values(), unsettled__gt=0).values("case")
    cases = Case.objects.filter(pk__in=case_of.values()).exclude(pk__in=waiting)
    allowed = set(unhidden(version, cases).values_list("pk", flat=True))
    rows = [row for row in drawn if case_of[row.output] in allowed][:SHOWN]
    outputs = Output.objects.select_related("case").in_bulk([row.output for row in rows])
    if outputs:
        record_look(version.suite.project, [output.case for output in outputs.values()], "report", by)
    return [
        Excerpt(row, message_text(outputs[row.output].case.messages[-1]), outputs[row.output].text)
        for row in rows
    ]


def common_errors(live: LiveReport) -> list[LoggedError]:
    models = {run.run: run.model for run in live.report.left_out} | {
        run.pk: run.model for run in live.selection.runs
    }
    failing = [model.run.id for model in live.report.models if model.failures]
    found = [
        LoggedError(run, models[run], message, times)
        for rows in (
            FailedCall.objects.filter(run__in=models),
            Output.objects.filter(run__in=failing).exclude(error=""),
        )
        for run, message, times in rows.values_list("run_id", Left("error", 200))
        .annotate(times=Count("pk"))
        .order_by("-times")[:MOST_ERRORS]
    ]
    return sorted(found, key=lambda error: -error.times)[:MOST_ERRORS]
