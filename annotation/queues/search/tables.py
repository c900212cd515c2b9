"""A search's items and scores, as the rule reads them. An arm is a model, or two that meet in pairs."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import Sum

from annotation.models.queues import CLAIM_GROUP, Item, Queue
from annotation.models.ratings import Assignment
from annotation.models.searches import Search
from annotation.queues.figures.open_items import reopened_items
from annotation.queues.figures.staffing import stuck_groups
from annotation.queues.setup.new_items import PLACES_IN_A_CASE
from grading.judges.versions import tuning_cases
from grading.models.judges import JudgeVersion
from grading.scores.best_model import Arm, ArmScores, SearchPlan
from grading.scores.criteria import Criteria
from grading.scores.human_scores import load_human_scores, load_voted_pairs
from grading.scores.units import Units, load_scores, load_units
from grading.stats.arrays import Floats, Ints, divide, group_means

MOST_UNSCORED = 0.1
"""The share of its cases on which a look may go without a stuck item's score. More could bias it."""
FEW_CASES = 2


@dataclass(frozen=True)
class Unsettled:
    id: int
    unit: int
    """The id of its output or pair."""
    arm: Arm
    place: int
    """Its case's, in the queue's order."""
    aside: bool
    reopened: bool
    disputed: bool
    stuck: bool
    """It was parked, or no one is left who may take it."""


def is_rated_here(queue: Queue) -> bool:
    return Assignment.objects.filter(participant__queue=queue).exists()


def unsettled_items(queue: Queue) -> list[Unsettled]:
    # Where all ratings come in files, no one here is expected to review.
    groups, rated_here = stuck_groups(queue), is_rated_here(queue)
    own = ("pk", queue.rates, "position", "state", "round", *CLAIM_GROUP)
    rows = queue.sampled_items.filter(settled_at=None).values_list(
        *own, *(f"{side}__run__model" for side in queue.sides)
    )
    found = []
    for pk, unit, position, state, number, stage, route, seen_by, known_by, *models in rows:
        disputed = stage == Item.Stage.ADJUDICATION
        no_one = state == Item.State.OPEN and (stage, route, seen_by, known_by) in groups
        found.append(
            Unsettled(
                id=pk,
                unit=unit,
                arm=tuple(models),
                place=position // PLACES_IN_A_CASE,
                aside=state == Item.State.ASIDE,
                reopened=number > 1,
                disputed=disputed,
                stuck=state == Item.State.PARKED or (no_one and (disputed or rated_here)),
            )
        )
    return found


def waiting_on(queue: Queue, cases: int) -> int:
    """How many items the queue waits for on its first cases."""
    return queue.drawn.cases.filter(position__lt=cases).aggregate(items=Sum("unsettled", default=0))["items"]


def made_of(search: Search) -> dict[Arm, int]:
    return {tuple(arm): cases for arm, cases in search.made}


def passable(made: Mapping[Arm, int], items: list[Unsettled]) -> float:
    """The most cases, from the first, among which so few are stuck that a look may go without those."""
    unscored = sorted({item.place for item in items if item.stuck and not item.disputed})
    if len(unscored) <= max(FEW_CASES, MOST_UNSCORED * max(made.values(), default=0)):
        return math.inf
    return max(
        place for before, place in enumerate(unscored) if before <= max(FEW_CASES, MOST_UNSCORED * place)
    )


def depths(made: Mapping[Arm, int], items: list[Unsettled]) -> dict[Arm, int]:
    """How far each arm can be read. A stuck dispute stands at its reviews' mean, a reopened item at its last score."""
    found, limit = dict(made), passable(made, items)
    for item in items:
        if not (item.reopened or (item.stuck and (item.disputed or item.place < limit))):
            found[item.arm] = min(found.get(item.arm, 0), item.place)
    return found


def plan_of(queue: Queue, search: Search) -> SearchPlan:
    assert queue.gap is not None
    joined = queue.drawn.runs.through.objects.filter(sample=queue.drawn).order_by("pk")
    models = dict.fromkeys(joined.values_list("run__model", flat=True))
    return SearchPlan(
        models=search.first_models,
        cases=search.cases,
        gap=queue.gap,
        scale=queue.rubric_spec.bounds,
        pairwise=queue.pairwise,
        added=[model for model in models if model not in search.first_models],
        stopped=queue.stopped_models,
    )


class ScoreTables:
    """The judges' scores are read once, however many looks follow one another."""

    def __init__(self, queue: Queue, search: Search) -> None:
        self.sample, self.search, self.criteria = queue.drawn, search, Criteria.of(queue.rubric)
        self.runs = self.sample.current_runs
        self.order = self.sample.cases.filter(position__lt=search.cases)
        self.place = dict(self.order.values_list("case", "position"))

    def rated(self, depths: Mapping[Arm, int], items: Sequence[Unsettled]) -> dict[Arm, ArmScores]:
        cases = self.order.filter(position__lt=max(depths.values(), default=0)).values("case")
        if self.criteria.pairwise:
            units = load_voted_pairs([self.sample], self.runs, self.criteria, cases)
        else:
            units = load_units(self.runs, False, cases)
        human = load_human_scores(self.sample, units, self.criteria, settled_only=False)
        table = human.table
        # Estimates use a new round's first review. A look must not drop a model on it while another is to come.
        if again := [item.unit for item in items if item.reopened and not item.stuck]:
            last = {each.unit: each.earlier or {} for each in reopened_items(self.sample)}
            for row in units.rows(again)[0]:
                table[row] = [last.get(units.ids[row], {}).get(name) for name in self.criteria.names]
        overall = self.criteria.overall(table)
        passed_over = np.isin(units.ids, [*human.skipped, *(item.unit for item in items if item.stuck)])
        skipped = np.where(passed_over & np.isnan(overall), 1, 0 * overall)
        by_arm, none = self._by_arm(units, np.c_[overall, skipped]), np.full((self.search.cases, 2), np.nan)
        return {
            arm: ArmScores(scores, depth, self._features.get(arm), np.nan_to_num(shares))
            for arm, depth in depths.items()
            for scores, shares in [by_arm.get(arm, none).T]
        }

    @cached_property
    def _features(self) -> dict[Arm, Floats]:
        """Each judge's score on each criterion, and the panel's overall score."""
        judges = (
            JudgeVersion.objects.filter(pk__in=self.search.judges).select_related("grader").order_by("pk")
        )
        if not judges:
            return {}
        units = load_units(self.runs, self.criteria.pairwise, self.order.values("case"))
        tables = [load_scores(judge.grader, units, self.criteria.names).scores for judge in judges]
        overall = np.column_stack([self.criteria.overall(table) for table in tables])
        panel = divide(np.nansum(overall, axis=1), (~np.isnan(overall)).sum(axis=1))
        columns = np.column_stack([*tables, panel])
        columns[np.isin(units.case_ids, [case for judge in judges for case in tuning_cases(judge)])] = np.nan
        return self._by_arm(units, columns)

    def _by_arm(self, units: Units, table: Floats) -> dict[Arm, Floats]:
        """Each arm's rows of the table, as means by case in the queue's order."""
        model, rows = {run.pk: run.model for run in self.runs}, defaultdict(list)
        for row, runs in enumerate(units.run_ids.tolist()):
            rows[tuple(model[run] for run in runs)].append(row)
        places: Ints = np.array([self.place[case] for case in units.case_ids.tolist()], dtype=np.intp)
        return {
            arm: np.column_stack([group_means(places[own], each, self.search.cases) for each in table[own].T])
            for arm, own in rows.items()
        }
