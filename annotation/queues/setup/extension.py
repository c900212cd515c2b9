"""Adding cases or models to a queue, when someone asks."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.models.queues import Queue
from annotation.queues.setup.batches import admit, arrivals_for, held_among, newest_version
from annotation.queues.setup.case_order import cases_to_draw
from annotation.queues.setup.creation import UnfilledQueue, first_size
from annotation.queues.setup.later_runs import later_runs, replaced_runs, take_later_runs
from annotation.queues.setup.mismatches import asked_otherwise, other_prompts
from annotation.queues.setup.new_items import check_size, items_per_case
from evalsite import ledger
from evalsite.db.bulk_insert import insert_rows
from evalsite.errors import Refusal
from evalsite.text.names import some_of
from grading.models.samples import SampleRun
from runner.models.runs import REFILED, Output, Run
from runner.outputs.selection import newest_runs, scorable_outputs
from suites.models.cases import Case

# An added model may bring this share of cases that the queue's random sample had no chance to draw.
MOST_UNDRAWN = 0.05


@transaction.atomic
def _add_runs(queue: Queue, runs: Sequence[Run]) -> None:
    # The lock keeps a double click from adding a model twice.
    present = Queue.objects.select_for_update().values_list("model_names", flat=True).get(pk=queue.pk)
    runs = [run for run in runs if run.model not in present]
    queue.model_names = sorted([*present, *(run.model for run in runs)])
    queue.save(update_fields=["model_names"])
    links = [SampleRun(sample=queue.drawn, run=run, last_output=0) for run in runs]
    ledger.record(queue.project_id, "queue.extended", insert_rows(links))


def _moved_traces(queue: Queue) -> QuerySet[Output]:
    """What is left of traces that a later import filed under another name. Their cases were drawn like any other."""
    return Output.objects.filter(run__in=queue.drawn.current_runs, finish_reason=REFILED)


def _check_still_random(queue: Queue, covered: Sequence[int], added: Sequence[Run]) -> None:
    """Cases that had nothing to rate come last in the order, and may be the hard ones."""
    before = {
        *items_per_case(queue, queue.drawn.current_runs),
        *_moved_traces(queue).values_list("case", flat=True),
    }
    undrawn = sum(case not in before for case in covered)
    if undrawn > MOST_UNDRAWN * len(covered):
        raise Refusal(
            f"This queue's cases were drawn without {undrawn:,} of the {len(covered):,} that "
            f"{some_of([run.model for run in added])} would make ratable, so its scores would not stand for "
            "the suite. Make a new queue with all the models."
        )


def _check_same_cases(added: Sequence[Run], cases: QuerySet[Case]) -> None:
    """A model that lacked some of the queue's items would be scored on other cases than the rest."""
    for run in added:
        if keys := asked_otherwise(run, cases):
            raise Refusal(
                f"{other_prompts(run, keys, cases.count())} It cannot be compared with this queue's models there, "
                "so it was not added. Give it the queue's own cases, or make a new queue."
            )
        if not scorable_outputs([run]).filter(case__in=cases).exists():
            raise Refusal(f"{run.model} has no output for any of this queue's cases, so it was not added.")


def _brings_own_cases(queue: Queue, run: Run) -> bool:
    """In production each question goes to one model, so a new one has only cases that the queue has yet to draw."""
    sample = queue.drawn
    imported = not any(each.executed for each in (run, *sample.current_runs))
    if not (queue.follow and imported) or queue.pairwise or run.version.line != sample.version.line:
        return False
    own = run.outputs.exclude(case__in=_moved_traces(queue).values("case"))
    return not own.filter(case__in=sample.cases.values("case")).exists()


def _was_cut_short(queue: Queue, models: Sequence[str]) -> bool:
    """Whether an extension by these models stopped part of the way. Items are made in the order of their cases."""
    last = queue.sampled_items.select_related("sample_case").order_by("position").last()
    if not last or not last.sample_case or not held_among(queue.drawn, [last.case_id]):
        return True
    items = queue.items.filter(case=last.case_id)
    runs = [run for run in queue.drawn.current_runs if run.model in models]
    due = scorable_outputs(runs).filter(case=last.case_id)
    for side in queue.sides:
        due = due.exclude(run__model__in=items.values(f"{side}__run__model"))
    return due.exists()


def cases_on_offer(queue: Queue) -> int:
    """How many cases the queue could draw from, with those that have arrived since."""
    versions = [newest_version(queue.drawn), *(run.version for _, run in later_runs(queue))]
    return cases_to_draw(queue, max(versions, key=lambda version: version.pk)).count()


def draft_extension(
    queue: Queue, *, cases: int = 0, all_cases: bool = False, models: Sequence[str] = ()
) -> UnfilledQueue:
    """Plan `cases` more cases, and more models on all of the queue's cases. Late outputs join with either."""
    sample = queue.drawn
    if models and queue.of_cases:
        raise Refusal(f"Queue {queue} labels cases, so it takes no models.")
    if queue.finds_best and (cases or all_cases):
        raise Refusal(
            "A search takes its cases by itself, and its guarantee rests on their number being fixed at the start. "
            f"For more, make a new one that reuses these ratings (--reuse-ratings --seed {queue.seed})."
        )
    if cases and all_cases:
        raise Refusal("Either give a number of cases, or ask for all of them.")
    if cases >= 0:
        take_later_runs(queue)
    late = held_among(sample, arrivals_for(sample).cases)
    if cases < 0 or not (cases or all_cases or models or late):
        raise Refusal("Say how many cases, or which models, to add.")
    if all_cases:
        cases = sample.version.suite.cases.count()
    # A model that was renamed since is in the queue under its run's name, and must not join a second time.
    held_as = {run.current_model: run.model for run in sample.runs.select_related("candidate")}
    models = [held_as.get(model, model) for model in models]
    # Naming a model that is there already finishes an extension that was cut short.
    new = [model for model in models if model not in queue.model_names]
    named = [model for model in queue.model_names if model in models]
    if cases and 0 < len(named) < len(queue.model_names) and not _was_cut_short(queue, named):
        raise Refusal(
            f"The queue already holds {some_of(named)}. New cases are for all of its models, so that they stay "
            "comparable: add the cases without naming these, or make a queue of the models that you want."
        )
    added = newest_runs(sample.version.suite, new) if new else []
    covered = items_per_case(queue, [*sample.current_runs, *added])
    order = list(sample.cases.order_by("position").values_list("case", flat=True))
    if added:
        # Where there are later batches, the next cases may come from any of them.
        reach = len(order) if cases and sample.batches.exists() else sample.first_taken + cases
        reach = queue.search.cases if queue.finds_best else reach
        held = Q(pk__in=sample.held.values("case")) | Q(
            pk__in=sample.cases.filter(position__lt=reach).values("case")
        )
        to_compare = [run for run in added if not _brings_own_cases(queue, run)]
        _check_same_cases(to_compare, Case.objects.filter(held))
    if added and sample.random:
        _check_still_random(queue, [case for case in order if case in covered], added)
    items = sum(covered.get(case, 0) for case in sample.held.values_list("case", flat=True))
    per_case = sum(covered.values()) / max(len(covered), 1)
    check_size(queue, items + per_case * max(0, min(cases, len(covered) - sample.size)))
    if added:
        _add_runs(queue, added)
    admit(queue, arrivals_for(sample))
    # Another extension may have ended since the size was read.
    asked = sample.size + cases
    sample.refresh_from_db(fields=["size"])
    room = first_size(queue) + sum(sample.batches.values_list("size", flat=True))
    size = max(sample.size, min(asked, room))
    if size == sample.size and not (models or late or all_cases):
        which = "of the suite's newest frozen version" if queue.of_cases else "that has outputs"
        raise Refusal(" ".join([f"The queue already holds every case {which}.", *replaced_runs(queue)]))
    to_make = per_case * (size if models else size - sample.size + len(late))
    return UnfilledQueue(queue, size, to_make, start=0 if models else sample.size)
