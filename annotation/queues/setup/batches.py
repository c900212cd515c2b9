"""The cases and outputs that arrive after a queue is made.

Cases that can be rated for the first time form a batch, with a random order of its own. The queue holds the first
few of each batch, so each is a random sample. The work here follows the number of new outputs.
"""

import heapq
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max, QuerySet

from annotation.models.queues import Queue
from annotation.queues.setup.case_order import random_order, within_tag
from annotation.queues.setup.later_runs import later_runs
from annotation.rating.settlement import note_revision
from evalsite import ledger
from evalsite.db.batches import batched
from evalsite.db.bulk_insert import insert_rows, row_maker
from evalsite.ledger.bulk_delete import delete_rows
from grading.models.samples import Sample, SampleBatch, SampleCase, SampleRun
from runner.models.runs import Output, Run
from runner.outputs.selection import scorable_outputs
from suites.cases.store import positions_in
from suites.cases.suite_lookup import newest_frozen
from suites.models.cases import Case, SuiteVersion, VersionCase

Taken = dict[int, int]
"""By the position at which a batch starts, how many of its cases to hold. The queue's first cases start at 0."""


@dataclass(frozen=True)
class Arrivals:
    """The outputs that a queue's runs have gained since it last looked."""

    cases: set[int]
    newest: dict[int, int]
    """By the id of a run that has gained any, its last output's."""
    version: SuiteVersion | None = None
    """For a queue of cases, the one that was read. Moving to a later one would pass over its cases."""


def last_output(run: Run) -> int:
    return run.outputs.aggregate(last=Max("pk"))["last"] or 0


def _links(sample: Sample) -> QuerySet[SampleRun]:
    return SampleRun.objects.filter(sample=sample).select_related("run__version")


def _new_cases(sample: Sample, version: SuiteVersion) -> set[int]:
    """For a queue of cases. They go by their ids, since one that gains a reference or a tag is a new row."""
    if version.pk == sample.version_id:
        return set()
    entries = version.entries
    if version.line == sample.version.line:
        # The sample has ordered its own version's cases, and a later version of that line stores only its additions.
        parts = SuiteVersion.objects.filter(first=version.line, pk__gt=sample.version_id, pk__lte=version.pk)
        entries = VersionCase.objects.filter(version__in=parts)
    new = dict(entries.values_list("case__key", "case"))
    for keys in batched(list(new)):
        # Filtering by the sample too would have SQLite read all of its cases.
        for key, holder in SampleCase.objects.filter(case__key__in=keys).values_list("case__key", "sample"):
            if holder == sample.pk:
                new.pop(key, None)
    return set(new.values())


def arrivals_for(sample: Sample) -> Arrivals:
    if sample.grader.rubric_spec.of_cases:
        version = newest_version(sample)
        return Arrivals(_new_cases(sample, version), {}, version)
    cases, newest = set[int](), {}
    # A run that is under way does not commit its outputs in the order of their ids.
    links = _links(sample).filter(run__in=sample.current_runs, last_output__isnull=False)
    for link in links.filter(run__state=Run.State.DONE, run__valid=True):
        outputs, seen = link.run.outputs, link.last_output or 0
        # With no upper end, PostgreSQL would walk the later outputs of every run.
        if (last := outputs.aggregate(last=Max("pk"))["last"] or 0) > seen:
            cases.update(outputs.filter(pk__gt=seen, pk__lte=last).values_list("case", flat=True))
            newest[link.run_id] = last
    return Arrivals(cases, newest)


def cases_arrived(queue: Queue) -> int:
    """How many of the cases that the queue may draw from have outputs that it has not taken in."""
    cases = arrivals_for(queue.drawn).cases
    for own, run in later_runs(queue):
        new = scorable_outputs([run]).exclude(case__in=scorable_outputs([own]).values("case"))
        cases.update(new.values_list("case", flat=True))
    batches = batched(cases)
    return sum(within_tag(queue, Case.objects.filter(pk__in=some)).count() for some in batches)


@transaction.atomic
def note_seen(queue: Queue, arrivals: Arrivals) -> None:
    """The last step of taking them in, so that work which is cut short is found again."""
    for run, last in arrivals.newest.items():
        link = SampleRun.objects.filter(sample=queue.drawn, run=run)
        if link.filter(last_output__lt=last).update(last_output=last):
            ledger.record(queue.project_id, "queue.caught_up", link)
            note_revision(queue)


@transaction.atomic
def note_before_growth(run: Run) -> None:
    """A queue that has no record of the outputs that it has seen needs one before its run gains more."""
    for link in SampleRun.objects.filter(run=run, last_output=None):
        link.last_output = last_output(run)
        link.save(update_fields=["last_output"])
        ledger.record(run.version.suite.project_id, "queue.caught_up", [link])


def newest_version(sample: Sample) -> SuiteVersion:
    """The sample's version, with the cases that have since been added for its runs, or to the suite if it has none."""
    if sample.grader.rubric_spec.of_cases:
        return newest_frozen(sample.version.suite)
    runs = [link.run for link in _links(sample)]
    # A model that joined from a rewritten version does not move the queue there, but a model's later run does.
    later = [
        run.version
        for run in runs
        if run.version.line == sample.version.line or any(run.follows(other) for other in runs)
    ]
    return max([sample.version, *later], key=lambda version: version.pk)


def _ratable(queue: Queue, cases: Iterable[int]) -> tuple[set[int], set[int]]:
    """Those of the cases that have something to rate, and those that had when the queue last looked."""
    if queue.of_cases:
        return set(cases), set()
    seen = dict(_links(queue.drawn).values_list("run", "last_output"))
    current = {run.pk for run in queue.drawn.current_runs}
    now: dict[int, set[str]] = {}
    before: dict[int, set[str]] = {}
    for some in batched(cases):
        outputs = Output.objects.filter(case__in=some, run__in=list(seen)).exclude(status=Output.Status.ERROR)
        for pk, case, run, model in outputs.values_list("pk", "case", "run", "run__model"):
            if run in current:
                now.setdefault(case, set()).add(model)
            if (last := seen[run]) is None or pk <= last:
                before.setdefault(case, set()).add(model)
    needed = len(queue.sides)
    return (
        {case for case, models in now.items() if len(models) >= needed},
        {case for case, models in before.items() if len(models) >= needed},
    )


def newly_ratable(queue: Queue) -> set[int]:
    """The cases that have gained their first outputs to rate since the queue last looked."""
    now, before = _ratable(queue, () if queue.of_cases else arrivals_for(queue.drawn).cases)
    return now - before


def rows_of(sample: Sample, cases: Iterable[int]) -> list[SampleCase]:
    """Filtering by the sample too would have SQLite read all of its cases."""
    found = (SampleCase.objects.filter(case__in=some).select_related("batch") for some in batched(cases))
    return [row for rows in found for row in rows if row.sample_id == sample.pk]


def held_among(sample: Sample, cases: Iterable[int]) -> list[int]:
    """The positions of those of the cases that the sample holds."""
    first = sample.first_taken
    rows = rows_of(sample, cases)
    return [
        row.position
        for row in rows
        if row.position < (row.batch.start + row.batch.taken if row.batch else first)
    ]


def admit(queue: Queue, arrivals: Arrivals) -> None:
    """Put the cases that the arrivals make ratable into a batch, of which the queue holds none yet."""
    if not arrivals.cases:
        return
    version = arrivals.version or newest_version(queue.drawn)
    now, before = _ratable(queue, arrivals.cases)
    strata = {
        pk: tags.get(queue.stratify_by, "") if queue.stratify_by else ""
        for some in batched(positions_in(version, now))
        for pk, tags in within_tag(queue, Case.objects.filter(pk__in=some)).values_list("pk", "tags")
    }
    with transaction.atomic():
        # The lock keeps an import and a lead from each making a batch of the same cases.
        sample = Sample.objects.select_for_update().get(pk=queue.drawn.pk)
        if version.pk > sample.version_id or (queue.of_cases and version.line != sample.version.line):
            sample.version = version
            sample.save(update_fields=["version"])
            ledger.record(queue.project_id, "queue.grown", [sample])
        _drop_undrawn(queue, sample, strata.keys() - before)
        placed = {row.case_id for row in rows_of(sample, strata)}
        if new := {pk: strata[pk] for pk in sorted(strata.keys() - placed)}:
            _add_batch(queue, sample, new)
        note_revision(queue)
    queue.drawn.refresh_from_db()


def _drop_undrawn(queue: Queue, sample: Sample, cases: Iterable[int]) -> None:
    """The first order ends with the cases that had nothing to rate. They leave it, to be drawn once they have."""
    taken = sample.first_taken
    if places := [row.position for row in rows_of(sample, cases) if not row.batch and row.position >= taken]:
        last_item = sample.first_cases.filter(items__isnull=False).aggregate(last=Max("position"))["last"]
        # An extension that was cut short has given items to cases that the sample does not count yet.
        rest = sample.first_cases.filter(position__gte=min(places), position__gt=last_item or 0)
        for ids in batched(list(rest.values_list("pk", flat=True))):
            delete_rows(SampleCase.objects.filter(pk__in=ids), queue.project_id, "cases.unordered")


def _add_batch(queue: Queue, sample: Sample, strata: Mapping[int, str]) -> None:
    start = 1 + (sample.cases.aggregate(last=Max("position"))["last"] or 0)
    batch = SampleBatch.objects.create(sample=sample, start=start, size=len(strata))
    ledger.record(queue.project_id, "queue.batch_added", [batch])
    make = row_maker(SampleCase)
    for some in batched(enumerate(random_order(strata, queue.seed + start), start), 2000):
        rows = [
            make({"sample_id": sample.pk, "case_id": case, "position": at, "batch_id": batch.pk})
            for at, case in some
        ]
        ledger.record(queue.project_id, "cases.ordered", insert_rows(rows))


def taken_from(sample: Sample) -> Taken:
    return {0: sample.first_taken, **dict(sample.batches.values_list("start", "taken"))}


def shared_out(sample: Sample, first_size: int, more: int) -> Taken:
    """`more` cases on top of those held, each from the batch of which the smallest share is held."""
    taken, sizes = taken_from(sample), {0: first_size, **dict(sample.batches.values_list("start", "size"))}
    waiting = [(taken[start] / size, -size, start) for start, size in sizes.items() if taken[start] < size]
    heapq.heapify(waiting)
    while more > 0 and waiting:
        *_, start = heapq.heappop(waiting)
        taken[start], more = taken[start] + 1, more - 1
        if taken[start] < sizes[start]:
            heapq.heappush(waiting, (taken[start] / sizes[start], -sizes[start], start))
    return taken


def hold(queue: Queue, wanted: Taken) -> None:
    """Count these cases as the sample's, now that they have their items. Call it in a transaction."""
    sample = Sample.objects.select_for_update().get(pk=queue.drawn.pk)
    # Another extension may have gone further since this one began.
    held = taken_from(sample)
    more = {start: taken - held[start] for start, taken in wanted.items() if taken > held[start]}
    batches = list(sample.batches.filter(start__in=list(more)))
    for batch in batches:
        batch.taken += more[batch.start]
    SampleBatch.objects.bulk_update(batches, ["taken"])
    sample.size += sum(more.values())
    sample.save(update_fields=["size"])
    ledger.record(queue.project_id, "queue.filled", [sample, *batches])
    queue.drawn.size = sample.size
