"""The rules that turn a model's figures into adopt, review, reject or insufficient evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from evalsite.text.figures import beside, in_full
from grading.policy.bands import settled
from grading.policy.spec import PolicySpec, Thresholds, Weights

NO_INTERVAL = "Too few cases are scored to give quality an interval."
TURNS_ON_UNCLEAR = (
    "turns on replies that a grader found unclear. Ask in the prompt for a marked final answer."
)


class Outcome(StrEnum):
    """Listed from best to worst."""

    ADOPT = "adopt"
    REVIEW = "review"
    REJECT = "reject"
    INSUFFICIENT = "insufficient evidence"


@dataclass(frozen=True)
class Requirement:
    """A hard requirement or a limit, beside what one model reached."""

    name: str
    threshold: float
    value: float | None
    unit: str = "%"
    limit: bool = False
    """Whether the threshold is the most that is allowed, and not the least."""
    unmatched: bool = False
    """Whether the policy names a grader or criterion that is not there, so that no model can meet it."""
    unclear: bool = False
    """Whether unclear replies could put the value on either side of the threshold, so that it is not decided."""

    @property
    def met(self) -> bool:
        if self.value is None or self.unclear:
            return False
        return settled(self.value) <= self.threshold if self.limit else settled(self.value) >= self.threshold

    @property
    def missed(self) -> bool:
        return self.unmatched or (self.value is not None and not self.met and not self.unclear)

    @property
    def title(self) -> str:
        return f"limit on {self.name}" if self.limit else f"hard requirement {self.name}"

    @property
    def shortfall(self) -> str:
        """For one that is missed: the value, with as few digits as keep it on its side of the threshold."""
        if self.unmatched:
            return "nothing here has that name, so check the policy's spelling"
        shown = beside(self.value or 0, self.threshold, digits=6 if self.limit else 3, style="g")
        return f"{shown}{self.unit} against {in_full(self.threshold)}{self.unit}"


@dataclass(frozen=True)
class ModelFigures:
    quality: float | None
    """Adjusted for token budgets."""
    efficiency: float | None
    reliability: float | None
    quality_interval: tuple[float, float] | None
    requirements: tuple[Requirement, ...] = ()
    invalid_reasons: tuple[str, ...] = ()
    doubt: str = ""
    """Why quality's interval cannot be relied on, if it cannot."""
    answered_percent: float = 100
    """Of the suite's cases."""
    success_percent: float | None = None
    extremes: tuple[float, ...] = ()
    """Quality if every unclear reply is wrong, and if every one is right."""


@dataclass(frozen=True)
class PolicyRuling:
    outcome: Outcome
    reason: str
    composite: float | None = None
    composite_interval: tuple[float, float] | None = None
    """The composite at each end of quality's interval."""


def composite(weights: Weights, quality: float, efficiency: float, reliability: float) -> float:
    """The weighted geometric mean, in which a weak part cannot hide."""
    parts = ((quality, weights.quality), (efficiency, weights.efficiency), (reliability, weights.reliability))
    total = sum(weight for _, weight in parts)
    return settled(math.prod(score ** (weight / total) for score, weight in parts))


def straddles(extremes: Sequence[float], threshold: float) -> bool:
    """Whether a figure meets the threshold if every unclear reply is right, and misses it if every one is wrong."""
    return bool(extremes) and settled(min(extremes)) < threshold <= settled(max(extremes))


def _advice(interval: tuple[float, float], extremes: Sequence[float], edges: Sequence[float]) -> str:
    """More cases bring more unclear replies, and so leave their part of an interval as wide as it is."""
    is_most = bool(extremes) and 2 * (max(extremes) - min(extremes)) >= interval[1] - interval[0]
    if is_most or any(straddles(extremes, edge) for edge in edges):
        return f"That {TURNS_ON_UNCLEAR}"
    return "More scored cases would narrow it."


def too_few_answers(thresholds: Thresholds, answered_percent: float) -> str:
    """Why the run cannot speak for its suite, if it answers too little of it."""
    needed = thresholds.answered_percent
    if settled(answered_percent) >= needed:
        return ""
    shown = beside(answered_percent, needed, digits=3, style="g")
    return f"The run answers {shown}% of the suite's cases, and the policy needs {in_full(needed)}%."


def decide(policy: PolicySpec, evidence: ModelFigures) -> PolicyRuling:
    if evidence.invalid_reasons:
        return PolicyRuling(Outcome.INSUFFICIENT, "The run is invalid: " + " ".join(evidence.invalid_reasons))
    parts = ("quality", "efficiency", "reliability")
    absent = [part for part in parts if getattr(evidence, part) is None and getattr(policy.weights, part)]
    value = interval = None

    def at(quality: float) -> float:
        return composite(policy.weights, quality, evidence.efficiency or 0, evidence.reliability or 0)

    if evidence.quality is not None and not absent:
        ends = evidence.quality_interval
        value, interval = at(evidence.quality), (at(ends[0]), at(ends[1])) if ends else None
    if policy.on_quality:
        outcome, reason = _on_quality(policy.thresholds, evidence)
    elif value is None:
        outcome, reason = Outcome.INSUFFICIENT, f"There is no measure of {' or '.join(absent)}."
    else:
        outcome, reason = _on_composite(
            policy.thresholds, value, interval, [*map(at, evidence.extremes)], evidence
        )
    if outcome is Outcome.ADOPT and (unmet := [each for each in evidence.requirements if not each.met]):
        outcome = Outcome.REVIEW
        reason = " ".join(
            f"The {each.title} {TURNS_ON_UNCLEAR}"
            if each.unclear
            else f"Nothing has measured the {each.title}."
            for each in unmet
        )
    return PolicyRuling(outcome, reason, value, interval)


def _misses(evidence: ModelFigures) -> str:
    return " ".join(
        f"It misses the {each.title}: {each.shortfall}." for each in evidence.requirements if each.missed
    )


def _on_quality(thresholds: Thresholds, evidence: ModelFigures) -> tuple[Outcome, str]:
    if evidence.quality is None:
        return Outcome.INSUFFICIENT, "There is no measure of quality."
    if too_few := too_few_answers(thresholds, evidence.answered_percent):
        return Outcome.INSUFFICIENT, too_few
    if misses := _misses(evidence):
        return Outcome.REJECT, misses
    if evidence.quality_interval is None:
        return Outcome.REVIEW, evidence.doubt or NO_INTERVAL
    low, high = map(settled, evidence.quality_interval)
    edges = thresholds.edges
    if high < thresholds.reject:
        reason = f"Quality is below {thresholds.reject:g} over the whole of its interval."
        return Outcome.REJECT, f"{reason} {evidence.doubt}".strip()
    if evidence.doubt:
        return Outcome.REVIEW, evidence.doubt
    if low < thresholds.adopt:
        span = f"Quality's interval runs from {beside(low, *edges)} to {beside(high, *edges)}"
        if high < thresholds.adopt:
            return Outcome.REVIEW, f"{span}, short of the {thresholds.adopt:g} that adopting needs."
        advice = _advice((low, high), evidence.extremes, [thresholds.adopt])
        return (
            Outcome.REVIEW,
            f"{span}, so it may be above or below the {thresholds.adopt:g} that adopting needs. {advice}",
        )
    success, needed = evidence.success_percent or 0, thresholds.success_percent
    if settled(success) < needed:
        return Outcome.REVIEW, (
            f"Only {beside(success, needed, digits=3, style='g')}% of calls gave a valid answer within "
            f"budget, and adopting needs {in_full(needed)}%."
        )
    return Outcome.ADOPT, f"Quality is at least {thresholds.adopt:g} over the whole of its interval."


def _on_composite(
    thresholds: Thresholds,
    value: float,
    interval: tuple[float, float] | None,
    extremes: Sequence[float],
    evidence: ModelFigures,
) -> tuple[Outcome, str]:
    if misses := _misses(evidence):
        return Outcome.REJECT, misses
    if evidence.doubt or interval is None:
        return Outcome.REVIEW, evidence.doubt or NO_INTERVAL
    low, high = interval
    edges = thresholds.edges
    crossed = [f"{edge:g}" for edge in edges if low < edge <= high]
    if crossed:
        return Outcome.REVIEW, (
            f"Quality's interval carries the composite from {beside(low, *edges)} to {beside(high, *edges)}, across "
            f"{' and '.join(crossed)}. {_advice(interval, extremes, edges)}"
        )
    if value < thresholds.reject:
        return Outcome.REJECT, f"The composite is below {thresholds.reject:g} over the whole of its interval."
    if value < thresholds.adopt:
        return Outcome.REVIEW, f"The composite lies between {thresholds.reject:g} and {thresholds.adopt:g}."
    return Outcome.ADOPT, f"The composite is at least {thresholds.adopt:g} over the whole of its interval."
