"""Models against each other, overall and within each value of each tag."""

from collections.abc import Mapping

from grading.reports.compute.results import Breakdown, Cell, Gap, Stratum
from grading.reports.compute.scorer import figure
from grading.reports.load.facts import Facts
from grading.scores.estimator import Estimator
from grading.scores.score_arrays import Scores
from grading.stats.arrays import Mask
from grading.stats.rank_ranges import ModelGap

MOST_STRATA = 50
"""A tag with more values than this names cases more than it groups them."""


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
    compared = estimator.compare(scores, cases)
    gaps, ranks = compared.gaps, compared.ranks
    leader = next(iter(ranks), None)
    against = {gap.second: gap for gap in gaps if gap.first == leader}
    beaten = {model for model, gap in against.items() if gap.winner == leader}
    untested = tuple(model for model in scores if model in against and against[model].adjusted_p is None)
    return Stratum(
        value=value,
        cases=int(cases.sum()),
        cells=tuple(Cell(model, figure(compared.means[model]), ranks.get(model)) for model in scores),
        leader=leader,
        level_with=tuple(model for model in scores if model in against and model not in {*beaten, *untested}),
        upset=next(iter(scores), None) in beaten,
        untested=untested,
    )
