"""A queue's scores and shares, by when their cases came."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from django.db.models import Min, QuerySet
from django.utils import timezone

from annotation.models.queues import Queue
from annotation.queues.figures.case_answers import CaseAnswers, CaseLabels
from annotation.queues.figures.figure_cache import ByModel, until_ratings_change
from grading.models.samples import SampleCase
from grading.scores.estimator import Result
from grading.scores.evidence import earlier_run_notes
from grading.scores.measure import Measure
from grading.scores.model_scores import peoples_evidence, share_measures
from grading.stats.arrays import Ints, Mask
from grading.stats.estimate import Estimate
from suites.models.cases import SuiteVersion, VersionCase

# Unless a grouping is asked for, the finest one that gives no more periods than this is used.
MOST_PERIODS = 31
_ASKED = ("case__key", "case__question_hash")


@dataclass(frozen=True)
class PeriodScores:
    model: str
    cases: int
    """The period's rated cases."""
    overall: Estimate
    """In a pairwise queue, the win rate."""
    criteria: dict[str, Estimate]
    shares: dict[str, dict[str, Estimate]]
    """By criterion and option, the share of its outputs."""


@dataclass(frozen=True)
class Period:
    label: str
    start: datetime
    cases: int
    """Those that came into the suite, rated or not."""
    models: list[PeriodScores]
    answers: CaseAnswers | None = None
    """In place of models, for a queue of cases."""


@dataclass(frozen=True)
class OverTime(ByModel):
    by: str
    periods: list[Period]
    """Oldest first."""
    notes: Sequence[str] = ()


def _day(time: datetime) -> datetime:
    return timezone.localtime(time).replace(hour=0, minute=0, second=0, microsecond=0)


# The start of the period in which a time falls, and how to write it.
_GROUPINGS: dict[str, tuple[Callable[[datetime], datetime], str]] = {
    "import": (timezone.localtime, "%Y-%m-%d"),
    "day": (_day, "%Y-%m-%d"),
    "week": (lambda time: _day(time) - timedelta(days=_day(time).weekday()), "Week of %Y-%m-%d"),
    "month": (lambda time: _day(time).replace(day=1), "%Y-%m"),
}


def _first_versions(version: SuiteVersion, cases: Iterable[tuple[str, str]]) -> Ints:
    """For each case's id and question hash, the first frozen version to have it, with whatever reference or tags."""
    entries = VersionCase.objects.filter(
        version__suite=version.suite_id, version__state=SuiteVersion.State.FROZEN
    )
    first = {
        (key, question): pk for key, question, pk in entries.values_list(*_ASKED).annotate(Min("version"))
    }
    return np.array([first[case] for case in cases], dtype=np.intp)


def _periods(
    version: SuiteVersion, cases: QuerySet[VersionCase] | QuerySet[SampleCase], by: str
) -> tuple[str, list[tuple[str, datetime, Mask]]]:
    """The grouping, and each period's label, its start, and which of the cases it has, in their order."""
    came = _first_versions(version, cases.order_by("position").values_list(*_ASKED))
    rows = SuiteVersion.objects.filter(pk__in=np.unique(came).tolist()).values_list(
        "pk", "version", "frozen_at"
    )
    versions = [(pk, name, time) for pk, name, time in rows if time]
    counts = {name: len({start(time) for *_, time in versions}) for name, (start, _) in _GROUPINGS.items()}
    by = by or next((name for name, count in counts.items() if count <= MOST_PERIODS), "month")
    start_of, spelling = _GROUPINGS[by]
    grouped = defaultdict(list)
    for pk, name, time in versions:
        start = start_of(time)
        grouped[start, start.strftime(spelling) + f", version {name}" * (by == "import")].append(pk)
    return by, [(label, start, np.isin(came, ids)) for (start, label), ids in sorted(grouped.items())]


@until_ratings_change
def over_time(queue: Queue, *, by: str = "", settled_only: bool = False) -> OverTime:
    """Each figure is the queue's own, on one period's cases."""
    if queue.of_cases:
        labels, (by, periods) = CaseLabels(queue), _periods(queue.drawn.version, queue.drawn.cases.all(), by)
        return OverTime(
            by,
            [Period(label, start, int(own.sum()), [], labels.answers(own)) for label, start, own in periods],
        )
    evidence = peoples_evidence(queue.drawn, settled_only=settled_only)
    by, periods = _periods(evidence.version, evidence.version.entries, by)

    def each_period(measure: Measure, run: int) -> list[Result]:
        own = measure.evidence.runs[run]
        scores = measure.by_case(own, own.human)
        return [measure.estimator.mean(scores, cases) for *_, cases in periods]

    options = list(share_measures(evidence))
    found: list[list[PeriodScores]] = [[] for _ in periods]
    for run, own in evidence.runs.items():
        whole = Measure(evidence)
        overall = each_period(whole, run)
        criteria = {
            name: each_period(Measure(evidence, at), run) for at, name in enumerate(evidence.criteria.names)
        }
        shares: dict[str, dict[str, list[Result]]] = defaultdict(dict)
        for criterion, option, measure in options:
            shares[criterion][option] = each_period(measure, run)
        every = [overall, *criteria.values(), *(each for of in shares.values() for each in of.values())]
        for at, models in enumerate(found):
            models.append(
                PeriodScores(
                    model=own.run.model,
                    cases=max(results[at].cases for results in every),
                    overall=whole.shown(own, overall[at].estimate),
                    criteria={name: results[at].estimate for name, results in criteria.items()},
                    shares={
                        name: {option: results[at].estimate for option, results in of.items()}
                        for name, of in shares.items()
                    },
                )
            )
    return OverTime(
        by,
        [
            Period(label, start, int(cases.sum()), models)
            for (label, start, cases), models in zip(periods, found, strict=True)
        ],
        earlier_run_notes(evidence.runs.values()),
    )
