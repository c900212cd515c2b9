"""Models against each other, overall and within each value of each tag."""

from collections.abc import Mapping
from itertools import combinations

from grading.reports.estimating import Estimator
from grading.reports.facts import Facts
from grading.reports.results import Breakdown, Cell, Gap, Stratum
from grading.reports.scoring import Scores
from grading.stats.arrays import Mask
from grading.stats.rank_ranges import ModelGap, model_gaps, rank_ranges

MOST_STRATA = 50
"""A tag with more values than this names cases more than it groups them."""


def paired_gaps(
    estimator: Estimator, scores: Mapping[str, Scores], cases: Mask | None = None
) -> tuple[ModelGap, ...]:
    """Every pair of these models, tested as one family."""
    return model_gaps(
        {
            (first, second): estimator.difference(scores[first], scores[second], cases)
            for first, second in combinations(scores, 2)
        }
    )


def reported(gap: ModelGap) -> Gap:
    difference = gap.difference
    return Gap(
        gap.first, gap.second, gap.estimate, difference.cases, difference.excluded, gap.adjusted_p, gap.winner
    )


def breakdowns(facts: Facts, estimator: Estimator, scores: Mapping[str, Scores]) -> tuple[Breakdown, ...]:
    """`scores` holds each model's scores by case, with the overall leader first."""
    tags = sorted(facts.tags, key=lambda tag: tag != "dimension")
    return tuple(
        Breakdown(
            tag,
            tuple(
                _stratum(estimator, scores, value, facts.tags[tag].of_case == position)
                for position, value in enumerate(facts.tags[tag].values)
            ),
        )
        for tag in tags
        if len(facts.tags[tag].values) <= MOST_STRATA
    )


def _stratum(estimator: Estimator, scores: Mapping[str, Scores], value: str, cases: Mask) -> Stratum:
    figures = {model: estimator.mean(own, cases) for model, own in scores.items()}
    values = {
        model: figure.estimate.value for model, figure in figures.items() if figure.estimate.value is not None
    }
    gaps = paired_gaps(estimator, {model: scores[model] for model in values}, cases)
    ranks = rank_ranges(list(values), gaps)
    leader = max(values, key=values.__getitem__, default=None)
    beaten = {name for gap in gaps if leader and gap.winner == leader for name in (gap.first, gap.second)}
    beaten.discard(leader or "")
    return Stratum(
        value=value,
        cases=int(cases.sum()),
        cells=tuple(Cell(model, figure, ranks.get(model)) for model, figure in figures.items()),
        leader=leader,
        level_with=tuple(model for model in values if model != leader and model not in beaten),
        upset=next(iter(scores), None) in beaten,
    )
