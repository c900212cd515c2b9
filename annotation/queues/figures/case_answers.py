"""What a queue of cases has found: the share of each option, and the mean of each score."""

from dataclasses import dataclass

import numpy as np

from annotation.models.queues import Queue
from annotation.queues.figures.open_items import open_items
from annotation.queues.figures.option_origins import before_options
from annotation.queues.figures.turn_order import out_of_turn
from grading.models.evaluations import answers_in
from grading.scores.criteria import Criteria
from grading.scores.estimator import Estimator
from grading.scores.samples import unfinished_routes
from grading.scores.score_arrays import Scores
from grading.stats.arrays import Floats, Mask, codes, divide
from grading.stats.estimate import Estimate
from suites.criteria.answers import Answers, share_key


@dataclass(frozen=True)
class CaseAnswers:
    cases: int
    open_disputes: int
    """Each is among the `cases`, as the mean of its reviews."""
    criteria: dict[str, Estimate]
    shares: dict[str, dict[str, Estimate]]
    """By criterion and option, the share of the cases."""
    skipped: int = 0
    """Cases that raters skipped and no one has labelled. The intervals allow for any answer on them."""
    waiting: int = 0
    """Cases that were labelled ahead of the random order, and are left out until it reaches them."""
    chosen: int = 0
    """Those that were labelled ahead of it, and count for want of a random sample."""


class CaseLabels:
    """A row for every case that the queue could draw, so that sampled batches can be weighted by their size."""

    def __init__(self, queue: Queue) -> None:
        self.rubric, self.criteria = queue.rubric_spec, Criteria.of(queue.rubric, shares=True)
        # Open items are read first, so that one which settles between the two queries is in at least one.
        items = open_items(queue.drawn)
        rows = queue.items.exclude(evaluation=None).values_list(
            "case", "evaluation__scores", "evaluation__detail"
        )
        settled = {case: [answers_in(scores, detail)] for case, scores, detail in rows.iterator()}
        items = [item for item in items if item.unit not in settled]
        given = settled | {item.unit: list(item.reviews) for item in items if item.reviews}
        earlier = {item.unit: item.earlier for item in items if item.earlier is not None}
        order = list(queue.drawn.cases.order_by("position").values_list("case", "batch"))
        self.ids = np.array([case for case, _ in order], dtype=np.intp)
        self.table = np.full((len(order), len(self.criteria.names)), np.nan)
        for row, (case, _) in enumerate(order):
            if case in given:
                self.table[row] = self._mean_numbers(given[case])
            elif case in earlier:
                self.table[row] = [earlier[case].get(name) for name in self.criteria.names]
        self.table = self.criteria.without(self.table, self.ids, before_options(queue.drawn))
        turns, rated = out_of_turn(queue.drawn), np.isin(self.ids, [*given, *earlier])
        self.waiting, self.chosen = (
            rated & np.isin(self.ids, list(each)) for each in (turns.waiting, turns.counted)
        )
        self.table[self.waiting] = np.nan
        self.labelled = rated & ~self.waiting
        self.disputed = np.isin(self.ids, [item.unit for item in items if item.disputed])
        self.skipped = np.isin(self.ids, [item.unit for item in items if item.skipped])
        # A routing value that has work left stands alone, under a negative number, which no batch has.
        routes = unfinished_routes(queue.drawn)
        self.batch = codes([-routes.get(case, 0) or pk or 0 for case, pk in order])[0]

    def _mean_numbers(self, given: list[Answers]) -> Floats:
        numbers = map(self.rubric.numbers, given)
        table = np.array([[*map(each.get, self.criteria.names)] for each in numbers], dtype=float)
        return divide(np.nansum(table, axis=0), (~np.isnan(table)).sum(axis=0))

    def answers(self, among: Mask | None = None) -> CaseAnswers:
        rubric, within = self.rubric, np.ones(len(self.ids), dtype=bool) if among is None else among
        skipped, found = self.skipped if self.skipped.any() else None, {}
        for name, bounds, column in zip(self.criteria.names, self.criteria.scales, self.table.T, strict=True):
            scores = Scores(column, drawn_in=self.batch).with_skips(skipped)
            found[name] = Estimator(bounds, len(column)).mean(scores, within).estimate
        return CaseAnswers(
            cases=int(self.labelled[within].sum()),
            open_disputes=int(self.disputed[within].sum()),
            criteria={name: found[name] for name in rubric.scored},
            shares={
                criterion.name: {
                    option: found[share_key(criterion.name, option)] for option in criterion.share_names
                }
                for criterion in rubric.criteria
                if criterion.share_names
            },
            skipped=int(self.skipped[within].sum()),
            waiting=int(self.waiting[within].sum()),
            chosen=int(self.chosen[within].sum()),
        )


def case_answers(queue: Queue) -> CaseAnswers:
    return CaseLabels(queue).answers()
