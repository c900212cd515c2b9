"""Making a queue, and adding cases or models to it later."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import IntegrityError, transaction

from annotation.models.queues import Queue
from annotation.queues.configuring import configure
from annotation.queues.filling import check_size, fill, items_per_case
from annotation.queues.ordering import random_order
from evalsite.batching import batched
from evalsite.errors import Refusal
from evalsite.hashing import content_hash
from evalsite.jobqueue import NO_PROGRESS, Cancelled, Progress, enqueue
from evalsite.models.accounts import User
from evalsite.models.jobs import Job
from evalsite.models.projects import Project
from evalsite.names import checked_name, some_of
from grading.models.evaluations import GraderVersion
from grading.models.samples import Sample, SampleCase
from runner.models.runs import Run
from runner.selecting import newest_runs
from suites.finding import suite_named
from suites.models.rubrics import RubricVersion
from suites.rubrics.versions import rubric_named

# A page or the API makes up to this many items while the person waits, and leaves more to the worker.
MADE_AT_ONCE = 5_000


@dataclass(frozen=True)
class Plan:
    """What a queue holds. None of it changes later, except by `extend`."""

    name: str
    suite: str
    rubric: str | None = None
    pairwise: bool = False
    models: Sequence[str] = ()
    sample: int | None = None
    cases: Sequence[str] = ()
    """Case ids picked by hand, instead of a random sample."""
    seed: int | None = None
    stratify_by: str = ""
    pair_share: float = 1
    baseline: str = ""
    tolerance: int | None = None


@dataclass(frozen=True)
class Draft:
    """A queue whose items are still to be made."""

    queue: Queue
    size: int
    items: float
    picked: Sequence[str] = ()
    start: int = 0


def default_tolerance(rubric: RubricVersion | None) -> int:
    """One point, except where one point is the whole scale."""
    return int(rubric is not None and len(rubric.spec.points) > 2)


def _check(plan: Plan, rubric: RubricVersion | None, runs: Sequence[Run]) -> None:
    models = [run.model for run in runs]
    widest = len(rubric.spec.points) - 2 if rubric else 0
    faults = {
        "Choose either a rubric or pairwise rating.": bool(plan.rubric) == plan.pairwise,
        f"Suite {plan.suite} has no outputs to rate. Import some, or start a run.": not runs,
        "Pairwise rating needs two models or more.": plan.pairwise and len(runs) < 2,
        "A sample needs one case or more.": plan.sample is not None and plan.sample < 1,
        "Either pick the cases or sample them.": plan.cases and (plan.sample or plan.stratify_by),
        "The seed must lie between 0 and 2^62.": not 0 <= (plan.seed or 0) <= 2**62,
        "The share of pairs must be above 0 and at most 1.": not 0 < plan.pair_share <= 1,
        "A baseline or a share of pairs is for pairwise rating.": rubric
        and (plan.baseline or plan.pair_share < 1),
        "Choose either a baseline or a share of pairs.": plan.baseline and plan.pair_share < 1,
        f"The baseline must be one of {', '.join(models)}.": plan.baseline and plan.baseline not in models,
        f"On this scale the tolerance is at most {widest}.": not 0 <= (plan.tolerance or 0) <= widest,
    }
    for message, found in faults.items():
        if found:
            raise Refusal(message)


def _order(queue: Queue, covered: dict[int, float], picked: Sequence[str]) -> list[int]:
    """Picked cases, then the others that have outputs, then the rest."""
    cases, tag = queue.drawn.version.cases.order_by("key"), queue.stratify_by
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


def discard(queue: Queue) -> None:
    """Delete a queue that was never opened. Its sample and items go with its grader."""
    for batch in batched(list(queue.items.values_list("pk", flat=True))):
        queue.items.filter(pk__in=batch).delete()
    queue.drawn.grader.delete()


def draft_queue(project: Project, plan: Plan, **settings: Any) -> Draft:
    """Check the plan and save the queue, hidden and empty. `settings` are those of `configure`."""
    name = checked_name(plan.name, "queue")
    rubric = rubric_named(project, plan.rubric) if plan.rubric else None
    runs = newest_runs(suite_named(project, plan.suite), plan.models)
    _check(plan, rubric, runs)
    version = max((run.version for run in runs), key=lambda each: (each.frozen_at, each.pk))
    queue = Queue(
        project=project,
        name=name,
        rubric=rubric,
        tolerance=default_tolerance(rubric) if plan.tolerance is None else plan.tolerance,
        seed=secrets.randbelow(10**9) if plan.seed is None else plan.seed,
        stratify_by=plan.stratify_by,
        pair_share=plan.pair_share,
        baseline=plan.baseline,
        model_names=[run.model for run in runs],
    )
    in_version = set(version.entries.values_list("case", flat=True))
    covered = {case: items for case, items in items_per_case(queue, runs).items() if case in in_version}
    if not covered:
        raise Refusal(
            "These models have no case in common." if plan.pairwise else "These runs have no outputs."
        )
    size = len(set(plan.cases)) or min(plan.sample or len(covered), len(covered))
    items = sum(covered.values()) * size / len(covered)
    check_size(queue, items)
    for abandoned in project.queues.filter(name=name, kind=Queue.Kind.REVIEW, state=Queue.State.BUILDING):
        discard(abandoned)
    config = {"rubric": rubric and rubric.fingerprint, "tolerance": queue.tolerance, "reviews": 2}
    try:
        with transaction.atomic():
            grader = GraderVersion.objects.create(
                project=project,
                kind=GraderVersion.Kind.HUMAN,
                name=name,
                fingerprint=content_hash(config),
                config=config,
                rubric=rubric,
                pairwise=plan.pairwise,
            )
            queue.sample = Sample.objects.create(
                version=version, name=name, grader=grader, random=not plan.cases
            )
            queue.sample.runs.set(runs)
            queue.save()
            configure(queue, **settings)
    except IntegrityError:
        raise Refusal(f"Project {project} already has a queue named {name!r}.") from None
    return Draft(queue, size, items, plan.cases)


def build(draft: Draft, progress: Progress = NO_PROGRESS) -> Queue:
    """Make the draft's items. A new queue opens only when all of them are there."""
    queue, sample = draft.queue, draft.queue.drawn
    new = queue.state == Queue.State.BUILDING
    try:
        if new:
            order = _order(queue, items_per_case(queue, list(sample.runs.all())), draft.picked)
            for batch in batched(enumerate(order), 2000):
                progress(batch[0][0], len(order), "Ordering cases")
                rows = [
                    SampleCase(sample=sample, case_id=case, position=position) for position, case in batch
                ]
                SampleCase.objects.bulk_create(rows, ignore_conflicts=True)
        fill(queue, draft.size, start=draft.start, progress=progress)
        if new and not queue.items.exists():
            raise Refusal(
                "Nothing would be rated: no criterion applies to these cases, or they lack the baseline."
            )
    except (Refusal, Cancelled, KeyboardInterrupt):
        if new:
            discard(queue)
        raise
    if new:
        queue.state = Queue.State.OPEN
        queue.save(update_fields=["state"])
    return queue


def build_soon(draft: Draft, by: User) -> Job | None:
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


def draft_extension(queue: Queue, *, cases: int = 0, models: Sequence[str] = ()) -> Draft:
    """Plan the next `cases` cases of the queue's order, and more models on all of its cases."""
    sample = queue.drawn
    if cases < 0 or not (cases or models):
        raise Refusal("Say how many cases, or which models, to add.")
    if present := set(models) & set(queue.model_names):
        raise Refusal(f"Already in the queue: {', '.join(sorted(present))}.")
    added = newest_runs(sample.version.suite, models) if models else []
    covered = items_per_case(queue, [*sample.runs.all(), *added])
    order = list(sample.cases.order_by("position").values_list("case", flat=True))
    last = max(position for position, case in enumerate(order, 1) if case in covered)
    size = max(sample.size, min(sample.size + cases, last))
    if size == sample.size and not added:
        raise Refusal("The queue already holds every case that has outputs.")
    check_size(queue, sum(covered.get(case, 0) for case in order[:size]))
    with transaction.atomic():
        sample.runs.add(*added)
        queue.model_names = sorted([*queue.model_names, *(run.model for run in added)])
        queue.save(update_fields=["model_names"])
    start = 0 if added else sample.size
    return Draft(queue, size, sum(covered.get(case, 0) for case in order[start:size]), start=start)
