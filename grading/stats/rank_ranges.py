"""The ranks that each model could hold, given which differences are significant."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from grading.stats.differences import Difference
from grading.stats.estimate import Estimate
from grading.stats.multiple_tests import SIGNIFICANCE, holm


@dataclass(frozen=True)
class ModelGap:
    """One pair of models within a family of tests."""

    first: str
    second: str
    difference: Difference
    adjusted_p: float | None
    """The p-value after Holm's adjustment over every pair of models."""

    @property
    def estimate(self) -> Estimate:
        return self.difference.estimate

    @property
    def significant(self) -> bool:
        return self.adjusted_p is not None and self.adjusted_p < SIGNIFICANCE

    @property
    def winner(self) -> str | None:
        if not self.significant or not self.estimate.value:
            return None
        return self.first if self.estimate.value > 0 else self.second

    def reversed(self) -> "ModelGap":
        difference = replace(self.difference, estimate=self.estimate.rescaled(-1))
        return ModelGap(self.second, self.first, difference, self.adjusted_p)


def model_gaps(differences: Mapping[tuple[str, str], Difference]) -> tuple[ModelGap, ...]:
    """Test the differences as one family."""
    adjusted = holm([difference.p_value for difference in differences.values()])
    return tuple(
        ModelGap(first, second, difference, p)
        for ((first, second), difference), p in zip(differences.items(), adjusted, strict=True)
    )


def find_gap(gaps: Iterable[ModelGap], first: str, second: str) -> ModelGap | None:
    """The gap `first` minus `second`, whichever way round it was tested."""
    for gap in gaps:
        if {gap.first, gap.second} == {first, second}:
            return gap if gap.first == first else gap.reversed()
    return None


def rank_ranges(
    models: Sequence[str], gaps: Iterable[ModelGap], *, chained: bool = False
) -> dict[str, tuple[int, int]]:
    """Each model's best and worst possible rank. With `chained`, a model is also above whatever its losers beat."""
    above = {
        (gap.winner, gap.second if gap.winner == gap.first else gap.first)
        for gap in gaps
        if gap.winner is not None
    }
    if chained:
        above |= _implied(models, above)
    wins, losses = Counter(winner for winner, _ in above), Counter(loser for _, loser in above)
    return {model: (1 + losses[model], len(models) - wins[model]) for model in models}


def _implied(models: Sequence[str], above: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """The pairs that a chain of wins puts in order. Models that beat each other in a circle have no order."""
    below = {model: {loser for winner, loser in above if winner == model} for model in models}
    for middle in models:
        for beaten in below.values():
            if middle in beaten:
                beaten |= below[middle]
    return {(model, other) for model in models for other in below[model] if model not in below[other]}
