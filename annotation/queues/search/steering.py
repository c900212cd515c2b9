"""When a search takes its looks, and what raters are given until then.

A rater's request only queues a look as a job. Anyone else takes it at once, and so gets the finished result.
"""

from collections.abc import Collection
from contextvars import ContextVar

from django.db import transaction

from annotation.models.queues import Item, Queue
from annotation.models.searches import Search
from annotation.queues.search.budget import budget_left, ratings_spent
from annotation.queues.search.findings import findings_of
from annotation.queues.search.looks import Look
from annotation.queues.search.spare_ratings import take_spares
from annotation.queues.search.supply import give_items, on_cases
from annotation.queues.search.tables import ScoreTables, made_of, passable, unsettled_items, waiting_on
from annotation.queues.stopped_models import move_items, set_stopped_aside
from annotation.rating.routes import route_of
from annotation.rating.settlement import note_revision, raters_step
from evalsite.background.job_queue import enqueue, run_without_workers
from evalsite.models.jobs import Job

_steering: ContextVar[int | None] = ContextVar("steering", default=None)


def steer(queue: Queue, *, thorough: bool = True) -> None:
    """Take the looks that are due. It is `thorough` to check whether only stuck items are in the way."""
    if not queue.finds_best:
        set_stopped_aside(queue)
        return
    # The ratings that a look stores ask for a look themselves, which the loop below is about to take.
    if _steering.get() == queue.pk:
        return
    token, tables = _steering.set(queue.pk), None
    try:
        while _is_due(search := _search_of(queue), thorough):
            if tables is None or tables.runs != search.queue.drawn.current_runs:
                tables = ScoreTables(search.queue, search)
            Look(search, tables).apply()
    finally:
        _steering.reset(token)


def steer_soon(queue: Queue, *, thorough: bool = True) -> bool:
    """As `steer`, for a rater's request. Says whether a look is due."""
    if not queue.finds_best:
        set_stopped_aside(queue)
        return False
    if not _is_due(search := _search_of(queue), thorough):
        return False
    if search.allowance is not None and budget_left(search.queue) == 0:
        _hold_back(search.queue)
    job = Job.objects.filter(kind="queue.look", arguments__queue=queue.pk, finished_at=None).first()
    title = f"Comparing the models in {queue}"
    # If the look never came, raters would go on with every model to the last case.
    run_without_workers(job or enqueue("queue.look", queue.project, title=title, queue=queue.pk))
    return True


@transaction.atomic
def _hold_back(queue: Queue) -> None:
    """So that a spent budget is not passed before the look, which brings back any item that it still needs."""
    if ids := [item.id for item in unsettled_items(queue) if not (item.aside or item.stuck or item.reopened)]:
        move_items(queue, ids, ())
        note_revision(queue)


def _search_of(queue: Queue) -> Search:
    return Search.objects.select_related("queue__sample", "queue__rubric").get(queue=queue.pk)


def _is_due(search: Search, thorough: bool) -> bool:
    """It runs after each rating, so it must stay cheap."""
    queue, running = search.queue, search.state == Search.State.RUNNING
    if search.revision != queue.revision:
        return True
    if running and search.allowance is not None and ratings_spent(queue) >= search.allowance:
        return True
    found = findings_of(search)
    if not (waiting := waiting_on(queue, search.next_look)):
        return running or search.waiting > 0 or found.expects_ratings
    if not thorough and running:
        return False
    items = unsettled_items(queue)
    if found.held_up and passable(made_of(search), items) >= search.next_look:
        return True
    stuck = sum(item.stuck and not item.aside for item in items if item.place < search.next_look)
    return stuck != found.stuck or (stuck == waiting and (found.expects_ratings or waiting != search.waiting))


@raters_step()
def give_next_case(queue: Queue, routes: Collection[str]) -> bool:
    """For a rater who has nothing to rate. Says whether a look is due, which may yet find them something."""
    untouched = queue.items.filter(
        state=Item.State.OPEN, stage=Item.Stage.FIRST, seen_by="", route__in=routes
    )
    # If there are such items, either a look has just made them or this rater could not take new ones either.
    while not untouched.exists() and _add_case(_search_of(queue), routes):
        pass
    return steer_soon(queue)


def _add_case(search: Search, routes: Collection[str]) -> bool:
    """False if there is none to add, or imported ratings came with it."""
    queue, made, arms = search.queue, made_of(search), [tuple(arm) for arm in findings_of(search).ahead]
    if not arms:
        return False
    room, start = budget_left(queue), min(made.get(arm, 0) for arm in arms)
    # Finishing the items that are begun may use up the budget.
    if room is not None and waiting_on(queue, queue.drawn.size) >= room:
        return False
    if (cases := _through_next_case(search, start, routes)) is None:
        return False
    give_items(search, arms, cases)
    return not take_spares(queue, on_cases(queue.wanted_items, start, cases), room)


def _through_next_case(search: Search, start: int, routes: Collection[str]) -> int | None:
    queue = search.queue
    cases = queue.drawn.cases.filter(position__gte=start, position__lt=search.cases).order_by("position")
    rows = cases.values_list("position", "case__tags").iterator(chunk_size=50)
    return next((place + 1 for place, tags in rows if route_of(queue, tags) in routes), None)
