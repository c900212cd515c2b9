"""Which model is ahead in a queue: by agreed rubric scores, or by independent votes on pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.text import get_text_list

from annotation.models.queues import Queue
from annotation.queues.caching import until_ratings_change
from annotation.queues.votes import agreed_of, ratings_in, votes_of
from evalsite.errors import Refusal
from grading.models.evaluations import PREFERENCE
from grading.stats.comparison import compare_models
from grading.stats.estimate import Estimate
from grading.stats.means import mean_on_scale
from grading.stats.rank_ranges import ModelGap
from grading.stats.ranking import rank_models


@dataclass(frozen=True)
class ModelDifference:
    first: str
    second: str
    difference: Estimate
    cases: int
    adjusted_p: float | None
    better: str | None
    """None where the two cannot be told apart."""


@dataclass(frozen=True)
class ScoredModel:
    model: str
    overall: Estimate
    criteria: dict[str, Estimate]
    cases: int
    coverage: float
    """The share of the scores asked for that are agreed. Unsettled items and "cannot judge" lower it."""
    rank_best: int | None
    rank_worst: int | None
    provisional: bool


@dataclass(frozen=True)
class QueueScores:
    models: list[ScoredModel]
    differences: list[ModelDifference]
    summary: str


@dataclass(frozen=True)
class VotedModel:
    model: str
    strength: Estimate
    win_rate: Estimate
    length_controlled: Estimate | None
    points: Estimate
    wins: int
    ties: int
    losses: int
    cases: int
    rank_best: int
    rank_worst: int
    group: int
    provisional: bool


@dataclass(frozen=True)
class Meeting:
    first: str
    second: str
    wins: int
    ties: int
    losses: int
    win_rate: Estimate


@dataclass(frozen=True)
class QueueRanking:
    models: list[VotedModel]
    differences: list[ModelDifference]
    head_to_head: list[Meeting]
    length_effect: Estimate | None
    votes: int
    notes: list[str]
    summary: str


def _differences(gaps: Iterable[ModelGap]) -> list[ModelDifference]:
    return [
        ModelDifference(g.first, g.second, g.estimate, g.difference.cases, g.adjusted_p, g.winner)
        for g in gaps
    ]


def summary_of(models: Sequence[ScoredModel | VotedModel]) -> str:
    ranked = [model for model in models if model.rank_best]
    leaders = [model.model for model in ranked if model.rank_best == 1]
    if len(ranked) < 2:
        return "Only one model has scores so far." if ranked else "No model has a score yet."
    if len(leaders) == 1 and ranked[0].rank_worst == 1:
        return f"{leaders[0]} is ahead of every other model."
    if len(leaders) == len(ranked):
        return "These models cannot be told apart yet."
    names = get_text_list(leaders, "or") if len(leaders) <= 4 else f"Any of {len(leaders)} models"
    return f"{names} could be the best. Each of the others is behind at least one model."


@until_ratings_change
def scores_of(queue: Queue) -> QueueScores:
    if not queue.rubric:
        raise Refusal(f"Queue {queue} is pairwise, so it has a ranking instead of scores.")
    rubric, agreed = queue.rubric.spec, agreed_of(queue)
    table = np.column_stack(list(agreed.scores.values()))
    weights = ~np.isnan(table) * [criterion.weight for criterion in rubric.criteria]
    with np.errstate(invalid="ignore"):
        overall = np.nansum(table * weights, axis=1) / weights.sum(axis=1)
    asked = np.full(len(table), len(rubric.criteria))
    if any(criterion.applies_to for criterion in rubric.criteria):
        cases = queue.drawn.cases.filter(position__lt=queue.drawn.size).values_list("case", "case__tags")
        per_case = {case: len(rubric.applicable(tags)) for case, tags in cases}
        asked = np.array([per_case.get(case, len(rubric.criteria)) for case in agreed.cases.tolist()])
    low, high = rubric.scale.min, rubric.scale.max
    compared = compare_models(agreed.models[0], agreed.cases, overall, low, high)
    models = []
    for found in compared.models:
        own = agreed.models[0] == found.model
        criteria = {
            name: mean_on_scale(column[own], low, high, agreed.cases[own]).estimate
            for name, column in agreed.scores.items()
        }
        coverage = float((~np.isnan(table[own])).sum() / asked[own].sum())
        models.append(
            ScoredModel(
                found.model,
                found.mean,
                criteria,
                found.cases,
                coverage,
                found.rank_best,
                found.rank_worst,
                found.provisional,
            )
        )
    return QueueScores(models, _differences(compared.gaps), summary_of(models))


@until_ratings_change
def ranking_of(queue: Queue, *, settled_only: bool = False) -> QueueRanking:
    if queue.rubric:
        raise Refusal(f"Queue {queue} is rated by rubric, so it has scores instead of a ranking.")
    ratings = ratings_in(queue).independent()
    votes = votes_of(queue, ratings.exclude(item__settled_at=None) if settled_only else ratings)
    items = agreed_of(queue)
    row = np.searchsorted(items.items, votes.items)
    (a, b), (length_a, length_b) = items.models, items.lengths
    ranking = rank_models(
        a[row],
        b[row],
        votes.scores[PREFERENCE],
        votes.cases,
        lengths=(length_a[row], length_b[row]),
        shown_first=1 - 2 * votes.swapped,
    )
    models = [
        VotedModel(
            m.model,
            m.strength,
            m.win_rate,
            m.controlled,
            m.points,
            m.record.wins,
            m.record.ties,
            m.record.losses,
            m.record.cases,
            m.rank_best,
            m.rank_worst,
            m.group,
            m.provisional,
        )
        for m in ranking.models
    ]
    return QueueRanking(
        models=models,
        differences=_differences(gap for group in ranking.groups for gap in group.gaps),
        head_to_head=[
            Meeting(*names, r.wins, r.ties, r.losses, r.win_rate) for names, r in ranking.head_to_head.items()
        ],
        length_effect=ranking.groups[0].length_effect if ranking.groups else None,
        votes=len(votes.items),
        notes=list(ranking.notes),
        summary=summary_of(models) if len(ranking.groups) < 2 else "No one ranking covers all the models.",
    )
