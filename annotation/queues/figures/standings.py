"""Which model is ahead in a queue: by its rubric scores, or by a ranking of the votes on pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.text import get_text_list

from annotation.models.queues import Item, Queue
from annotation.queues.figures.agreement import unmeasured_note
from annotation.queues.figures.case_answers import CaseAnswers, case_answers
from annotation.queues.figures.figure_cache import ByModel, until_ratings_change
from annotation.queues.figures.open_items import skipped_items
from annotation.queues.figures.turn_order import out_of_turn
from annotation.queues.figures.votes import Agreed, Votes, agreed_of, ratings_in, votes_of
from annotation.queues.search.findings import standing_in_words
from annotation.queues.setup.later_runs import replaced_items
from evalsite.errors import Refusal
from grading.scores.evidence import Evidence, unsampled_notes
from grading.scores.measure import Measure
from grading.scores.model_scores import head_to_head, model_scores, peoples_evidence
from grading.scores.rating_weights import rating_weights
from grading.scores.reviews import SKIPPED_NOTE, out_of_turn_notes
from grading.scores.samples import require_outputs
from grading.scores.stops import after_search
from grading.stats.arrays import Floats, Ints
from grading.stats.estimate import Estimate
from grading.stats.pairs.ranking import Skipped, rank_models
from grading.stats.rank_ranges import ModelGap
from grading.stats.student import CONFIDENCE

NO_OVERALL = "This rubric has no overall score, so it ranks no model."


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
    """The share of the run's expected scores that people have given. A sample and "cannot judge" lower it."""
    rank_best: int | None
    rank_worst: int | None
    provisional: bool
    """Whether it rests on few cases, or on open disputes."""
    open_disputes: int
    shares: dict[str, dict[str, Estimate]]
    """By criterion and option, the share of its outputs."""
    stopped: bool = False
    """Whether a search or a lead ended its rating early, so that its intervals are widened."""


@dataclass(frozen=True)
class QueueScores(ByModel):
    models: list[ScoredModel]
    differences: list[ModelDifference]
    summary: str
    open_disputes: int
    notes: list[str]
    answers: CaseAnswers | None = None
    """In place of models, for a queue of cases."""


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
    open_disputes: int


@dataclass(frozen=True)
class Meeting:
    first: str
    second: str
    wins: int
    ties: int
    losses: int
    win_rate: Estimate


@dataclass(frozen=True)
class Ranking(ByModel):
    models: list[VotedModel]
    differences: list[ModelDifference]
    head_to_head: list[Meeting]
    length_effect: Estimate | None
    votes: int
    notes: list[str]
    summary: str
    open_disputes: int


@dataclass(frozen=True)
class QueueRanking(Ranking):
    """On the criteria taken together."""

    criteria: dict[str, Ranking]

    def on(self, criterion: str) -> Ranking:
        if criterion not in self.criteria:
            raise Refusal(f"The queue has no criterion {criterion!r}. It has {', '.join(self.criteria)}.")
        return self.criteria[criterion]


def _differences(gaps: Iterable[ModelGap]) -> list[ModelDifference]:
    return [
        ModelDifference(g.first, g.second, g.estimate, g.difference.cases, g.adjusted_p, g.winner)
        for g in gaps
    ]


def summary_of(queue: Queue, models: Sequence[ScoredModel | VotedModel]) -> str:
    if queue.finds_best:
        return standing_in_words(queue)
    ranked = [model for model in models if model.rank_best]
    leaders = [queue.name_today(model.model) for model in ranked if model.rank_best == 1]
    if len(ranked) == len(models) == 1:
        return "This queue rates one model."
    if len(ranked) < 2:
        return "Only one model has scores so far." if ranked else "No model has a score yet."
    if len(leaders) == 1 and ranked[0].rank_worst == 1:
        return (
            f"{leaders[0]} is ahead of every other model{' that has scores' * (len(ranked) < len(models))}."
        )
    if len(leaders) == len(ranked):
        return "These models cannot be told apart yet."
    names = get_text_list(leaders, "or") if len(leaders) <= 4 else f"Any of {len(leaders)} models"
    return f"{names} could be the best. Each of the others is behind at least one model."


def _with_note(queue: Queue, summary: str) -> str:
    return f"{summary} {unmeasured_note(queue)}".strip()


@until_ratings_change
def scores_of(queue: Queue) -> QueueScores:
    if queue.pairwise:
        raise Refusal(f"Queue {queue} is pairwise, so it has a ranking instead of scores.")
    if queue.of_cases:
        answers = case_answers(queue)
        summary = _with_note(queue, "This queue labels cases, so it ranks no model.")
        notes = [*[SKIPPED_NOTE] * bool(answers.skipped), *out_of_turn_notes(answers.waiting, answers.chosen)]
        return QueueScores([], [], summary, answers.open_disputes, notes, answers)
    evidence = peoples_evidence(queue.drawn)
    scores = model_scores(evidence)
    models = [
        ScoredModel(
            m.model,
            m.overall,
            m.criteria,
            m.human_cases,
            m.coverage,
            m.rank_best,
            m.rank_worst,
            m.provisional,
            m.open_disputes,
            m.shares,
            m.stopped,
        )
        for m in scores.models
    ]
    differences = [
        ModelDifference(g.first, g.second, g.difference, g.human_cases, g.adjusted_p, g.winner)
        for g in scores.differences
    ]
    summary = summary_of(queue, models) if queue.rubric_spec.has_overall else NO_OVERALL
    return QueueScores(
        models,
        differences,
        _with_note(queue, summary),
        scores.open_disputes,
        [*unsampled_notes(evidence.runs.values())],
    )


@until_ratings_change
def ranking_of(queue: Queue, *, settled_only: bool = False) -> QueueRanking:
    require_outputs(queue.drawn)
    if not queue.pairwise:
        raise Refusal(f"Queue {queue} is rated by rubric, so it has scores instead of a ranking.")
    ratings = ratings_in(queue).independent()
    votes = votes_of(queue, ratings.exclude(item__settled_at=None) if settled_only else ratings)
    wins, scores = votes.wins, votes.scores
    left_out = replaced_items(queue)
    if waiting := out_of_turn(queue.drawn).waiting:
        left_out += [pk for pk, pair in queue.items.values_list("pk", "pair") if pair in waiting]
    unused = np.isin(votes.items, left_out)
    wins, scores = np.where(unused, np.nan, wins), np.where(unused[:, None], np.nan, scores)
    unvoted = skipped_items(queue.drawn).filter(stage=Item.Stage.FIRST, round=1)
    skipped = np.array(unvoted.values_list("pk", flat=True), dtype=np.int64)
    items, evidence = agreed_of(queue), peoples_evidence(queue.drawn, settled_only=settled_only)
    every_pair = evidence
    if queue.finds_best:
        every_pair = peoples_evidence(queue.drawn, settled_only=settled_only, all_pairs=True)
    whole, names = (
        _ranking(queue, votes, wins, skipped, items, Measure(evidence), every_pair),
        evidence.criteria.names,
    )
    if len(names) == 1 and queue.rubric_spec.has_overall:
        return QueueRanking(**vars(whole), criteria={names[0]: whole})
    criteria = {
        name: _ranking(queue, votes, scores[:, column], skipped, items, Measure(evidence, column), every_pair)
        for column, name in enumerate(names)
    }
    return QueueRanking(**vars(whole), criteria=criteria)


def _ranking(
    queue: Queue,
    votes: Votes,
    wins: Floats,
    skipped: Ints,
    items: Agreed,
    win_rate: Measure,
    every_pair: Evidence,
) -> Ranking:
    cast, evidence = ~np.isnan(wins), win_rate.evidence
    row = np.searchsorted(items.items, votes.items[cast])
    (a, b), (length_a, length_b) = items.models, items.lengths
    runs = {own.run.model: own for own in evidence.runs.values()}
    # Every strength rests on all the votes, so one model's early stop bears on them all.
    stops = [own.stop for own in runs.values() if own.stop]

    def weights_of(rows: Ints) -> Floats:
        found = rating_weights(every_pair, items.cases[rows], rows, np.array([a[rows], b[rows]]))
        return np.ones(len(rows)) if found is None else found

    weights, unknown = weights_of(row), None
    if len(row) and len(lost := np.searchsorted(items.items, skipped)):
        # A skipped pair takes the share of its batch that it would have had with as many votes as the others.
        voted = np.unique(row)
        known, shares = np.split(weights_of(np.append(voted, lost)), [len(voted)])
        unknown = Skipped(a[lost], b[lost], shares * weights.sum() / known.sum())
    ranking = rank_models(
        a[row],
        b[row],
        wins[cast],
        votes.cases[cast],
        lengths=(length_a[row], length_b[row]),
        shown_first=1 - 2 * votes.swapped[cast],
        confidence=stops[0].confidence if stops else CONFIDENCE,
        looks=stops[0].looks if stops else 1,
        weights=weights,
        skipped=unknown,
    )
    ranks, order = {m.model: (m.rank_best, m.rank_worst) for m in ranking.models}, list(ranking.models)
    if win_rate.column is None and len(ranking.groups) == 1:
        ranks = after_search(ranks, {model: (own.run.pk, own.stop) for model, own in runs.items()})
        dropped = {model for model, own in runs.items() if own.stop and own.stop.dropped}
        order.sort(key=lambda m: m.model in dropped)
    met = head_to_head(every_pair, win_rate.column)
    models = [
        VotedModel(
            m.model,
            m.strength,
            win_rate.estimate(runs[m.model], runs[m.model].human),
            m.controlled,
            m.points,
            m.record.wins,
            m.record.ties,
            m.record.losses,
            m.record.cases,
            *ranks[m.model],
            m.group,
            m.provisional or runs[m.model].partial,
            runs[m.model].open_disputes,
        )
        for m in order
    ]
    return Ranking(
        models=models,
        differences=_differences(gap for group in ranking.groups for gap in group.gaps),
        head_to_head=[
            Meeting(*names, r.wins, r.ties, r.losses, met[names]) for names, r in ranking.head_to_head.items()
        ],
        length_effect=ranking.groups[0].length_effect if ranking.groups else None,
        votes=len(row),
        notes=[*ranking.notes, *unsampled_notes(evidence.runs.values())],
        summary=_with_note(
            queue,
            summary_of(queue, models) if len(ranking.groups) < 2 else "No one ranking covers all the models.",
        ),
        open_disputes=evidence.open_disputes,
    )
