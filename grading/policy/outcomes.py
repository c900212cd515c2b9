"""The composite, and the rule that turns it into adopt, review, reject or insufficient evidence."""

import math
from dataclasses import dataclass
from enum import StrEnum

from evalsite.text.figures import beside, in_full
from grading.policy.bands import settled
from grading.policy.spec import PolicySpec, Thresholds, Weights


class Outcome(StrEnum):
    """Listed from best to worst."""

    ADOPT = "adopt"
    REVIEW = "review"
    REJECT = "reject"
    INSUFFICIENT = "insufficient evidence"


@dataclass(frozen=True)
class Requirement:
    """A hard requirement, beside what one model reached."""

    name: str
    threshold: float
    value: float | None
    unit: str = "%"

    @property
    def missed(self) -> bool:
        return self.value is not None and settled(self.value) < self.threshold

    @property
    def shortfall(self) -> str:
        """For one that is missed: the value, with as few digits as keep it below the threshold."""
        shown = beside(self.value or 0, self.threshold, digits=3, style="g")
        return f"{shown}{self.unit} against {in_full(self.threshold)}{self.unit}"


@dataclass(frozen=True)
class Evidence:
    quality: float | None
    """Adjusted for token budgets."""
    efficiency: float | None
    reliability: float | None
    quality_interval: tuple[float, float] | None
    requirements: tuple[Requirement, ...] = ()
    invalid_reasons: tuple[str, ...] = ()
    doubt: str = ""
    """Why quality's interval cannot be relied on, if it cannot."""


@dataclass(frozen=True)
class Ruling:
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


def decide(policy: PolicySpec, evidence: Evidence) -> Ruling:
    if evidence.invalid_reasons:
        return Ruling(Outcome.INSUFFICIENT, "The run is invalid: " + " ".join(evidence.invalid_reasons))
    parts = ("quality", "efficiency", "reliability")
    absent = [part for part in parts if getattr(evidence, part) is None and getattr(policy.weights, part)]
    if absent or evidence.quality is None:
        return Ruling(Outcome.INSUFFICIENT, f"There is no measure of {' or '.join(absent)}.")

    def at(quality: float) -> float:
        return composite(policy.weights, quality, evidence.efficiency or 0, evidence.reliability or 0)

    ends = evidence.quality_interval
    value, interval = at(evidence.quality), (at(ends[0]), at(ends[1])) if ends else None
    outcome, reason = _rule(policy.thresholds, value, interval, evidence)
    return Ruling(outcome, reason, value, interval)


def _side(thresholds: Thresholds, value: float) -> Outcome:
    if value < thresholds.reject:
        return Outcome.REJECT
    return Outcome.ADOPT if value >= thresholds.adopt else Outcome.REVIEW


def _rule(
    thresholds: Thresholds,
    value: float,
    interval: tuple[float, float] | None,
    evidence: Evidence,
) -> tuple[Outcome, str]:
    if missed := [each for each in evidence.requirements if each.missed]:
        return Outcome.REJECT, " ".join(
            f"It misses the hard requirement {each.name}: {each.shortfall}." for each in missed
        )
    if evidence.doubt:
        return Outcome.REVIEW, evidence.doubt
    if interval is None:
        return Outcome.REVIEW, "Too few cases are scored to give quality an interval."
    low, high = interval
    edges = thresholds.edges
    crossed = [f"{edge:g}" for edge in edges if low < edge <= high]
    if crossed:
        return Outcome.REVIEW, (
            f"Quality's interval carries the composite from {beside(low, *edges)} to {beside(high, *edges)}, across "
            f"{' and '.join(crossed)}. More scored cases would narrow it."
        )
    side = _side(thresholds, value)
    if side is Outcome.REJECT:
        return side, f"The composite is below {thresholds.reject:g} over the whole of its interval."
    if side is Outcome.REVIEW:
        return side, f"The composite lies between {thresholds.reject:g} and {thresholds.adopt:g}."
    if unchecked := [each.name for each in evidence.requirements if each.value is None]:
        return Outcome.REVIEW, f"Nothing has scored the hard requirement {', '.join(unchecked)}."
    return side, f"The composite is at least {thresholds.adopt:g} over the whole of its interval."
