"""A figure with its interval, or the reason why it has none."""

import math
from dataclasses import dataclass

PROVISIONAL_BELOW = 20


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. What is undefined is None, never NaN, and `reason` says why."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @classmethod
    def undefined(cls, reason: str) -> "Estimate":
        return cls(None, None, None, reason)

    def holds(self, value: float) -> bool:
        """Whether there is an interval and it contains `value`."""
        return self.low is not None and self.high is not None and self.low <= value <= self.high

    def excludes(self, value: float) -> bool:
        """Whether there is an interval and it lies wholly to one side of `value`."""
        return self.low is not None and not self.holds(value)

    def within(self, floor: float, ceiling: float = math.inf) -> "Estimate":
        ends = (self.value, self.low, self.high)
        value, low, high = (None if n is None else min(max(n, floor), ceiling) for n in ends)
        return Estimate(value, low, high, self.reason)

    def spanning(self, *others: "Estimate") -> "Estimate":
        """With an interval that holds theirs too."""
        if self.low is None or self.high is None:
            return self
        ends = [end for each in (self, *others) for end in (each.low, each.high) if end is not None]
        return Estimate(self.value, min(ends), max(ends), self.reason)

    def rescaled(self, factor: float, offset: float = 0.0) -> "Estimate":
        """The estimate of `offset + factor * value`."""
        value, low, high = (
            None if number is None else offset + factor * number
            for number in (self.value, self.low, self.high)
        )
        return (
            Estimate(value, low, high, self.reason)
            if factor >= 0
            else Estimate(value, high, low, self.reason)
        )


def is_provisional(cases: int) -> bool:
    """Whether an interval rests on too few cases to be relied on."""
    return cases < PROVISIONAL_BELOW
