"""Making a queue, and building the items of a new or an extended one."""

import math
import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Max

from annotation.models.queues import Item, Queue
from annotation.models.searches import Search
from annotation.queues.lone_models import keep_from_leads
from annotation.queues.queue_settings import configure
from annotation.queues.requests import Plan, RatingSettings
from annotation.queues.search.gap import default_gap, widest_gap
from annotation.queues.search.steering import steer
from annotation.queues.search.supply import take_late_outputs
from annotation.queues.setup.batches import (
    Taken,
    admit,
    arrivals_for,
    held_among,
    last_output,
    newly_ratable,
    note_seen,
    shared_out,
    taken_from,
)
from annotation.queues.setup.case_order import cases_to_draw, checked_where, random_order
from annotation.queues.setup.mismatches import asked_otherwise, other_prompts
from annotation.queues.setup.new_items import check_size, fill, items_per_case
from annotation.rating.routes import ANYONE, route_of
from evalsite import ledger
from evalsite.background.job_queue import NO_PROGRESS, Cancelled, Progress, enqueue
from evalsite.db.batches import batched
from evalsite.db.bulk_insert import insert_rows, row_maker
from evalsite.db.sqlite.page_cache import roomy_cache
from evalsite.errors import Refusal
from evalsite.ledger.bulk_delete import delete_dependents
from evalsite.models.accounts import User
from evalsite.models.jobs import Job
from evalsite.models.projects import Project
from evalsite.options import Values, check_limits, filled, values_of
from evalsite.text.hashes import content_hash
from evalsite.text.names import checked_name, some_of
from grading.evaluations import add_grader, delete_graders
from grading.models.evaluations import GraderVersion
from grading.models.samples import Sample, SampleCase, SampleRun
from grading.scores.panels import default_panel
from runner.models.runs import Run
from runner.outputs.selection import chosen_runs
from suites.cases.suite_lookup import newest_frozen, suite_named
from suites.models.cases import SuiteVersion
from suites.models.rubrics import RubricVersion, spec_of
from suites.rubrics.spec import Rubric
from suites.rubrics.versions import rubric_named

# A page or the API makes up to this many items while the person waits, and leaves more to the worker.
MADE_AT_ONCE = 5_000


@dataclass(frozen=True)
class UnfilledQueue:
    """A queue whose items are still to be made."""

    queue: Queue
    size: int
    items: float
    picked: Sequence[str] = ()
    start: int = 0
    """With 0, the cases that the queue holds already get whatever items they lack too."""
    covered: Mapping[int, float] | None = None
    """The cases that have something to rate, if they have just been counted."""


@dataclass(frozen=True)
class CheckedPlan:
    """What a plan would make. Its queue is not saved."""

    queue: Queue
    version: SuiteVersion
    runs: list[Run]
    size: int
    items: float
    covered: Mapping[int, float]
    last_outputs: dict[Run, int]
    """Read before `covered`, so that the queue takes whatever arrives meanwhile for new."""


def _check(plan: Plan, rubric: RubricVersion | None, runs: Sequence[Run]) -> None:
    check_limits(Plan, {"reviews": plan.reviews, "overlap": plan.overlap})
    models = [run.model for run in runs]
    pairwise, widest = spec_of(rubric).pairwise, spec_of(rubric).widest_tolerance
    of_cases = spec_of(rubric).of_cases
    faults = {
        "Choose either a rubric or pairwise rating.": bool(plan.rubric) == plan.pairwise,
        f"Suite {plan.suite} has no outputs to rate. Import some, or start a run.": not (runs or of_cases),
        f"Rubric {plan.rubric} labels cases and shows no outputs, so name no models or runs.": of_cases
        and (plan.models or plan.runs),
        "Pairwise rating needs two models or more.": pairwise and len(runs) < 2,
        "A sample needs one case or more.": plan.sample is not None and plan.sample < 1,
        "Either pick the cases or sample them.": plan.cases
        and (plan.sample or plan.stratify_by or plan.where),
        "The seed must lie between 0 and 2^62.": not 0 <= (plan.seed or 0) <= 2**62,
        "The share of pairs must be above 0 and at most 1.": not 0 < plan.pair_share <= 1,
        "A baseline or a share of pairs is for pairwise rating.": not pairwise
        and (plan.baseline or plan.pair_share < 1),
        "Choose either a baseline or a share of pairs.": plan.baseline and plan.pair_share < 1,
        "An overlap is for a queue of one review for each item.": plan.overlap and plan.reviews != 1,
        f"The baseline must be one of {', '.join(models)}.": plan.baseline and plan.baseline not in models,
        f"On this scale the tolerance is at most {widest}. A criterion may have its own, in the rubric.": not 0
        <= (plan.tolerance or 0)
        <= widest,
        "A gap is for a queue that finds the best model.": plan.gap is not None and not plan.find_best,
    }
    for message, found in (faults | _search_faults(plan, spec_of(rubric), len(runs))).items():
        if found:
            raise Refusal(message)


def _search_faults(plan: Plan, rubric: Rubric, models: int) -> dict[str, object]:
    if not plan.find_best:
        return {}
    widest = widest_gap(rubric)
    return {
        f"Rubric {rubric.name} gives models no overall score, so it cannot find the best.": rubric.of_cases
        or not rubric.has_overall,
        "Finding the best needs two models or more.": models < 2,
        "Finding the best needs cases drawn at random, so pick none by hand.": plan.cases,
        "A search chooses its own pairs, so it takes no baseline or share of pairs.": plan.baseline
        or plan.pair_share < 1,
        f"The gap must be above 0 and below {widest:g}.": plan.gap is not None and not 0 < plan.gap < widest,
    }


def _order(queue: Queue, covered: Collection[int], picked: Sequence[str]) -> list[int]:
    """Picked cases, then the others that have outputs, then the rest."""
    cases, tag = cases_to_draw(queue, queue.drawn.version).order_by("key"), queue.stratify_by
    if tag:
        strata = {pk: tags.get(tag, "") for pk, tags in cases.values_list("pk", "tags").iterator()}
        if not any(strata.values()):
            raise Refusal(f"No case has the tag {tag!r}, so the sample cannot be stratified by it.")
    else:
        strata = dict.fromkeys(cases.values_list("pk", flat=True), "")
    found = {
        key: pk for keys in batched(picked) for key, pk in cases.filter(key__in=keys).values_list("key", "pk")
    }
    if missing := [key for key in picked if found.get(key) not in covered]:
        raise Refusal(f"These cases are not in the suite, or have nothing to rate: {some_of(missing)}.")
    first = dict.fromkeys(found[key] for key in picked)
    return [
        *first,
        *random_order({pk: s for pk, s in strata.items() if pk in covered and pk not in first}, queue.seed),
        *random_order({pk: s for pk, s in strata.items() if pk not in covered}, queue.seed),
    ]


@roomy_cache()
def _store_order(queue: Queue, order: Sequence[int], progress: Progress) -> None:
    sample, make = queue.drawn, row_maker(SampleCase)
    for batch in batched(enumerate(order), 2000):
        progress(batch[0][0], len(order), "Ordering cases")
        rows = [make({"sample_id": sample.pk, "case_id": case, "position": place}) for place, case in batch]
        with transaction.atomic():
            # An earlier attempt at the job may have stored these, or still be storing them.
            Sample.objects.select_for_update().get(pk=sample.pk)
            if not sample.cases.filter(position=batch[0][0]).exists():
                ledger.record(queue.project_id, "cases.ordered", insert_rows(rows))


def share_of(cases: int, share: float) -> int:
    """Rounded up, so that every batch has a case to speak for it."""
    return math.ceil(round(cases * share, 6))


def discard(queue: Queue) -> None:
    """Delete a queue that was never opened. It and its sample belong to its grader."""
    grader = queue.drawn.grader
    list(delete_dependents(GraderVersion, [grader.pk], queue.project_id, "queue.discarded"))
    delete_graders([grader])


def check_plan(project: Project, plan: Plan, rubric: RubricVersion | None, settings: Values) -> CheckedPlan:
    """It stores nothing, so a page can show the size of the work first."""
    name = checked_name(plan.name, "queue")
    suite, of_cases = suite_named(project, plan.suite), spec_of(rubric).of_cases
    runs = [] if of_cases else chosen_runs(suite, plan.models, plan.runs)
    made_as = {run.current_model: run.model for run in runs}
    plan = replace(plan, baseline=made_as.get(plan.baseline, plan.baseline))
    _check(plan, rubric, runs)
    versions = [run.version for run in runs] or [newest_frozen(suite)]
    version = max(versions, key=lambda each: (each.frozen_at, each.pk))
    queue = Queue(
        project=project,
        name=name,
        rubric=rubric,
        tolerance=spec_of(rubric).default_tolerance if plan.tolerance is None else plan.tolerance,
        reviews=plan.reviews,
        overlap=plan.overlap,
        seed=secrets.randbelow(10**9) if plan.seed is None else plan.seed,
        stratify_by=plan.stratify_by,
        route_by=plan.route_by,
        pair_share=plan.pair_share,
        baseline=plan.baseline,
        where=plan.where and checked_where(plan.where, version),
        model_names=[run.model for run in runs],
        gap=(plan.gap or default_gap(spec_of(rubric))) if plan.find_best else None,
        reuse_ratings=plan.reuse_ratings,
    )
    last_outputs = {run: last_output(run) for run in runs}
    in_version = set(cases_to_draw(queue, version).values_list("pk", flat=True))
    per_case = dict.fromkeys(in_version, 1.0) if of_cases else items_per_case(queue, runs)
    covered = {case: items for case, items in per_case.items() if case in in_version}
    if not covered:
        raise Refusal(
            "These models have no case in common." if queue.pairwise else "These runs have no outputs."
        )
    for run in runs:
        if run.version_id != version.pk and not run.outputs.filter(case__in=version.cases.all()).exists():
            raise Refusal(
                f"{run.model} answered none of the cases of version {version.version} as they now stand, so it "
                "would have no items. Leave it out, or run or import it on that version."
            )
        cases = version.cases.filter(key__in=plan.cases) if plan.cases else cases_to_draw(queue, version)
        if run.version_id != version.pk and (keys := asked_otherwise(run, cases)):
            raise Refusal(
                f"{other_prompts(run, keys, cases.count())} It cannot be compared with the other models there. "
                f"Leave it out, run or import it on version {version.version}, or pick other cases by hand."
            )
    check_limits(RatingSettings, settings)
    share = settings.get("follow") and settings.get("follow_share")
    size = len(set(plan.cases)) or min(plan.sample or share_of(len(covered), share or 1), len(covered))
    items = sum(covered.values()) * size / len(covered)
    # A search makes only the items that it needs.
    check_size(queue, items / len(runs) if plan.find_best else items)
    tagged = version.cases.values_list("tags", flat=True)
    if plan.route_by and {route_of(queue, tags) for tags in tagged.iterator()} <= {ANYONE}:
        raise Refusal(f"No case has the tag {plan.route_by!r}, so items cannot be routed by it.")
    return CheckedPlan(queue, version, runs, size, items, covered, last_outputs)


def draft_queue(project: Project, plan: Plan, **settings: Any) -> UnfilledQueue:
    """Check the plan and save the queue, hidden and empty. `settings` are those of `configure`."""
    rubric = rubric_named(project, plan.rubric) if plan.rubric else None
    checked = check_plan(project, plan, rubric, settings)
    queue, name, version, runs = checked.queue, checked.queue.name, checked.version, checked.runs
    for abandoned in project.queues.filter(name=name, kind=Queue.Kind.REVIEW, state=Queue.State.BUILDING):
        discard(abandoned)
    config = {
        "rubric": rubric and rubric.fingerprint,
        "tolerance": queue.tolerance,
        "reviews": plan.reviews,
        "baseline": queue.baseline,
    } | {key: value for key, value in (("overlap", plan.overlap), ("route_by", plan.route_by)) if value}
    try:
        with transaction.atomic():
            grader = add_grader(
                project=project,
                kind=GraderVersion.Kind.HUMAN,
                name=name,
                fingerprint=content_hash(config),
                config=config,
                rubric=rubric,
                pairwise=queue.pairwise,
            )
            queue.sample = Sample.objects.create(
                version=version, name=name, grader=grader, random=not plan.cases
            )
            queue.save()
            links = [
                SampleRun(sample=queue.sample, run=run, last_output=last)
                for run, last in checked.last_outputs.items()
            ]
            ledger.record(project.pk, "queue.added", [queue, queue.sample, *insert_rows(links)])
            if plan.find_best:
                judges = [judge.pk for judge in default_panel(runs, rubric)]
                search = Search.objects.create(
                    queue=queue, cases=checked.size, first_models=queue.model_names, judges=judges
                )
                ledger.record(project.pk, "search.added", [search])
            configure(queue, **settings)
    except IntegrityError:
        raise Refusal(f"Project {project} already has a queue named {name!r}.") from None
    items = checked.size if plan.find_best else checked.items
    return UnfilledQueue(queue, checked.size, items, plan.cases, covered=checked.covered)


def draft_new_queue(project: Project, asked: Values) -> UnfilledQueue:
    """`asked` holds the values of a `NewQueue`."""
    return draft_queue(project, filled(Plan, asked), **values_of(RatingSettings, asked))


def first_size(queue: Queue) -> int:
    """How far the queue can go in its first order, which ends with the cases that have nothing to rate."""
    covered = items_per_case(queue, queue.drawn.current_runs)
    order = queue.drawn.first_cases.values_list("position", "case")
    return max((position + 1 for position, case in order if case in covered), default=0)


def _next_cases(queue: Queue, size: int) -> Taken:
    return shared_out(queue.drawn, first_size(queue), size - queue.drawn.size)


def grow(
    queue: Queue, wanted: Callable[[], Taken], *, everywhere: bool = False, progress: Progress = NO_PROGRESS
) -> None:
    """Take in what has arrived, and then hold the cases that are `wanted`. It is safe to repeat.

    Late outputs on the cases that the queue holds get their items too.
    """
    sample = queue.drawn
    arrivals = arrivals_for(sample)
    admit(queue, arrivals)
    sample.refresh_from_db(fields=["size"])
    taken, held = wanted(), taken_from(sample)
    places = {
        start + place
        for start, count in taken.items()
        for place in range(0 if everywhere else held[start], count)
    }
    last = Item.objects.aggregate(last=Max("pk", default=0))["last"]
    if queue.finds_best:
        take_late_outputs(queue, sorted(held_among(sample, arrivals.cases)))
    else:
        fill(queue, sorted(places.union(held_among(sample, arrivals.cases))), taken, progress)
    keep_from_leads(queue, queue.items.filter(pk__gt=last))
    note_seen(queue, arrivals)


def build(draft: UnfilledQueue, progress: Progress = NO_PROGRESS) -> Queue:
    """Make the draft's items. A new queue opens only when all of them are there."""
    queue, sample = draft.queue, draft.queue.drawn
    new = queue.state == Queue.State.BUILDING
    try:
        if new:
            covered = draft.covered or items_per_case(queue, list(sample.runs.all()))
            # Cases that were answered after the draft was counted join later, as a batch of their own.
            order = _order(queue, covered.keys() - newly_ratable(queue), draft.picked)
            _store_order(queue, order, progress)
            if not queue.finds_best:
                fill(queue, range(draft.size), {0: draft.size}, progress)
        else:
            grow(queue, lambda: _next_cases(queue, draft.size), everywhere=not draft.start, progress=progress)
        if queue.finds_best:
            steer(queue)
            sample.refresh_from_db(fields=["size"])
        if new and not queue.items.exists():
            lack = "have no checklist" if queue.rubric_spec.needs_checklist else "lack the baseline"
            raise Refusal(f"Nothing would be rated: no criterion applies to these cases, or they {lack}.")
    except (Refusal, Cancelled, KeyboardInterrupt):
        if new:
            discard(queue)
        raise
    if new:
        queue.state = Queue.State.OPEN
        queue.save(update_fields=["state"])
    return queue


def build_soon(draft: UnfilledQueue, by: User) -> Job | None:
    """Build a small draft now, or return the job that will build a large one."""
    if draft.items <= MADE_AT_ONCE:
        build(draft)
        return None
    title = f"Making the items of {draft.queue}"
    details = {
        "queue": draft.queue.pk,
        "size": draft.size,
        "start": draft.start,
        "picked": list(draft.picked),
    }
    return enqueue("queue.build", draft.queue.project, title=title, by=by, **details)


def create_queue(project: Project, plan: Plan, **settings: Any) -> Queue:
    return build(draft_queue(project, plan, **settings))
