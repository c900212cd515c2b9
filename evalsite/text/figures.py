"""Spelling a figure that stands beside a verdict, so that rounding never contradicts the verdict."""

from collections.abc import Iterable

PLACES = 9
"""Rules ignore what lies further behind the point, as floating-point dust."""


def digits_beside(value: float, thresholds: Iterable[float], digits: int, style: str = "f") -> int:
    """The fewest digits, from `digits` up, that leave the value on its own side of every threshold.

    They are decimal places in style "f", and significant digits in style "g".
    """
    value, edges = round(value, PLACES), [round(edge, PLACES) for edge in thresholds]

    def sides(figure: float) -> list[tuple[bool, bool]]:
        return [(figure < edge, figure > edge) for edge in edges]

    return next((n for n in range(digits, 17) if sides(float(f"{value:.{n}{style}}")) == sides(value)), 17)


def beside(value: float, *thresholds: float, digits: int = 2, style: str = "f") -> str:
    return f"{round(value, PLACES):.{digits_beside(value, thresholds, digits, style)}{style}}"


def in_full(threshold: float) -> str:
    return f"{threshold:.{PLACES}f}".rstrip("0").rstrip(".")
