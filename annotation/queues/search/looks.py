"""One look of a search. It replays the rule from the first case, so a correction needs no code of its own.

All that it works out, it works out with no lock and in no transaction, so raters go on meanwhile.
"""

from collections import Counter
from dataclasses import asdict
from itertools import combinations

from django.db import transaction
from django.db.models import Count

from annotation.models.queues import Item, Queue
from annotation.models.searches import Search
from annotation.queues.announcements import queue_page
from annotation.queues.search.budget import allowance, rating_limit, ratings_spent, room_in
from annotation.queues.search.findings import SearchFindings, findings_of
from annotation.queues.search.spare_ratings import take_spares
from annotation.queues.search.supply import give_items, locked, note_catching_up
from annotation.queues.search.tables import (
    ScoreTables,
    Unsettled,
    depths,
    is_rated_here,
    made_of,
    passable,
    plan_of,
    unsettled_items,
    waiting_on,
)
from annotation.queues.stopped_models import move_items
from annotation.rating.settlement import note_revision
from annotation.signals import search_decided
from grading.scores import best_model
from grading.scores.search_history import history
from runner.outputs.selection import scorable_outputs

MOST_IN_DISPUTE = 0.05
"""The share of the items read that may be stuck disputes when a search ends."""


class Look:
    def __init__(self, search: Search, tables: ScoreTables) -> None:
        self.search, self.queue, self.tables = search, search.queue, tables
        self.spent, self.limit = ratings_spent(self.queue), rating_limit(self.queue)
        self.room = room_in(self.limit, self.spent)
        self.items = unsettled_items(self.queue)
        self.made = made_of(search)
        self.depths, self.passable = depths(self.made, self.items), passable(self.made, self.items)
        self.plan, self.rated = plan_of(self.queue, search), tables.rated(self.depths, self.items)
        self.found = best_model.replay(self.plan, self.rated)
        before, contenders = findings_of(search), set(self.found.contenders)
        joined = contenders.difference(before.contenders) if before.contenders else ()
        self.regrouped = contenders != set(before.contenders)
        self.late = before.late | {
            model: [before.dropped.get(model, 0), self.queue.drawn.size] for model in joined
        }
        read = [item for item in self.items if self._was_read(item)]
        disputes = sum(item.disputed for item in read)
        self.provisional = self.found.state != best_model.RUNNING and (
            any(not item.stuck for item in read)
            or disputes > max(1, MOST_IN_DISPUTE * sum(self.found.used.values()))
        )
        self.state = Search.State.RUNNING if self.provisional else Search.State(self.found.state)
        if self.found.state == best_model.RUNNING and self.room == 0:
            self.state = Search.State.BUDGET_SPENT

    def _was_read(self, item: Unsettled) -> bool:
        return item.place < self.found.used.get(item.arm, 0)

    def _is_wanted(self, item: Unsettled) -> bool:
        contends = item.arm in self.found.wanted or item.arm in self.found.ahead
        return item.reopened or self._was_read(item) or (self.state == Search.State.RUNNING and contends)

    def _affordable(self) -> int:
        """The cases that the next look wants, or as many whole ones as the budget can begin."""
        wanted, made = self.found.wanted, made_of(self.search)
        if self.room is None or not wanted:
            return max(wanted.values(), default=0)
        begun = [item for item in self.items if item.place < wanted.get(item.arm, 0) and not item.stuck]
        left, cases = self.room / self.queue.reviews - len(begun), min(made.get(arm, 0) for arm in wanted)
        while left > 0 and cases < max(wanted.values()):
            left -= sum(made.get(arm, 0) <= cases for arm in wanted)
            cases += 1
        return cases

    def apply(self) -> None:
        """Give the queue what the next look needs, and store what this one found."""
        search, queue, found = self.search, self.queue, self.found
        if self.state == Search.State.RUNNING and not give_items(search, found.wanted, self._affordable()):
            return
        leaving = [item.id for item in self.items if not item.aside and not self._is_wanted(item)]
        taken = take_spares(queue, queue.wanted_items.exclude(pk__in=leaving), self.room)

        # Until its look, nothing that is settled beyond it can change anything.
        search.next_look = max([*found.wanted.values()] or [*found.used.values(), 0])
        items = unsettled_items(queue)
        awaited = [item for item in items if item.place < search.next_look and self._is_wanted(item)]
        if self.state == Search.State.DECIDED:
            # The announcement links to this page, and a process's first link takes a second to load every route.
            queue_page(queue)
        self._store(
            self._findings(awaited, drawn=not taken),
            aside=[item.id for item in items if not item.aside and not self._is_wanted(item)],
            back=[item.id for item in items if item.aside and self._is_wanted(item)],
        )
        # A late model may have had its items before it left, or been given them with one that has just left.
        for model in found.contenders if self.regrouped else ():
            if model in self.late:
                note_catching_up(queue, model, *self.late[model])

    @transaction.atomic
    def _store(self, findings: SearchFindings, aside: list[int], back: list[int]) -> None:
        search, queue, made = self.search, self.queue, made_of(self.search)
        if not locked(search):
            return
        move_items(queue, aside, back)
        note_revision(queue)
        # Any other change since the queue was read leaves the search behind it, and so has another look taken.
        search.revision = queue.revision + (not back and made == made_of(search))
        search.state, search.findings = self.state, asdict(findings)
        search.waiting = waiting_on(queue, search.next_look)
        search.allowance = allowance(queue, self.limit, self.spent)
        is_news = self.state == Search.State.DECIDED and search.announced != findings.leader
        if is_news and Queue.objects.filter(pk=queue.pk, revision=search.revision).exists():
            search.announced = best = findings.leader or ""
            search_decided.send(Queue, queue=queue, best=queue.renamed.get(best, best))
        search.save()

    def _findings(self, awaited: list[Unsettled], *, drawn: bool) -> SearchFindings:
        """A look that another follows at once need not be `drawn`."""
        found, running = self.found, self.state == Search.State.RUNNING
        repeats = {run.model: run.repeats for run in self.tables.runs}
        stuck = sum(item.stuck for item in awaited)
        return SearchFindings(
            leader=found.leader,
            contenders=list(found.contenders),
            dropped=found.dropped,
            beaten=found.beaten,
            history={
                model: [[cases, e.value or 0, e.low or 0, e.high or 0] for cases, e in looks.items()]
                for model, looks in (history(self.plan, self.rated, found) if drawn else {}).items()
            },
            confidence=found.confidence,
            looks=found.looks,
            cases_read=max(found.used.values(), default=0),
            leader_cases=max((n for arm, n in found.used.items() if found.leader in arm), default=0),
            cases_needed=max(found.needed.values(), default=0),
            items_left=sum(
                max(0, cases - self.depths.get(arm, 0)) * min(repeats[model] for model in arm)
                for arm, cases in found.needed.items()
            ),
            items_saved=self._items_saved(),
            spent=self.spent,
            stuck=stuck,
            held_up=self.passable < self.search.next_look,
            expects_ratings=self._expects_ratings(),
            not_in_files=len(awaited) - stuck
            if running and self.spent and not is_rated_here(self.queue)
            else 0,
            ahead=[list(arm) for arm in found.ahead] if running else [],
            late=self.late,
            provisional=self.provisional,
        )

    def _expects_ratings(self) -> bool:
        return self.made != made_of(self.search) or any(
            item.place < self.search.next_look and self._is_wanted(item) and not (item.stuck or item.aside)
            for item in self.items
        )

    def _items_saved(self) -> int:
        """Those of the dropped models that were never rated and, once it is decided, the best model's too."""
        queue, model = self.queue, {run.pk: run.model for run in self.tables.runs}
        outputs = scorable_outputs(self.tables.runs).filter(case__in=self.tables.order.values("case"))
        counts = Counter(
            {model[run]: count for run, count in outputs.values_list("run").annotate(Count("pk"))}
        )
        begun = queue.sampled_items.exclude(state=Item.State.ASIDE, stage=Item.Stage.FIRST)
        rows = begun.values_list(*(f"{side}__run__model" for side in queue.sides)).annotate(Count("pk"))
        held = {tuple(arm): count for *arm, count in rows}
        kept = sorted(set(queue.model_names) - set(queue.stopped_models))
        return sum(
            max(0, min(counts[each] for each in arm) - held.get(arm, 0))
            for arm in combinations(kept, len(queue.sides))
            if self.state == Search.State.DECIDED or self.found.dropped.keys() & arm
        )
