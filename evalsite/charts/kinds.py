"""The kinds of chart, as data."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True)
class Series:
    name: str
    x: tuple[float, ...] | tuple[datetime, ...]
    y: tuple[float, ...]
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    """With `low`, an interval for each y. NaN draws none."""


@dataclass(frozen=True)
class Lines:
    """A line for each series, told apart by colour and marker."""

    series: tuple[Series, ...]
    x_label: str
    y_label: str
    y_range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Point:
    name: str
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    joined: bool = False
    """Drawn filled and joined to the other such points by a line, as on a frontier."""


@dataclass(frozen=True)
class Points:
    points: tuple[Point, ...]
    x_label: str
    y_label: str
    x_scale: Literal["linear", "log"] = "linear"


@dataclass(frozen=True)
class Bars:
    """A horizontal bar for each row, stacked from one value for each part."""

    rows: tuple[tuple[str, tuple[float, ...]], ...]
    parts: tuple[str, ...]
    x_label: str
    limit: float | None = None
    limit_label: str = ""


@dataclass(frozen=True)
class Boxes:
    """A box for each row, from five rising values: a whisker, the three quartiles and a whisker."""

    rows: tuple[tuple[str, tuple[float, ...]], ...]
    x_label: str
    limit: float | None = None
    limit_label: str = ""


Chart = Lines | Points | Bars | Boxes
