"""A whole number on a scale: the criterion's own, or else the rubric's."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from pydantic import Field, PrivateAttr, TypeAdapter, ValidationError

from evalsite.errors import Refusal
from evalsite.files.tables import Row
from evalsite.files.tables.columns import fold
from evalsite.files.tables.problems import quoted
from suites.criteria.answers import CANNOT_JUDGE, Answer
from suites.criteria.base import Combined, Control, Criterion, Level
from suites.criteria.bounds import Bounds
from suites.criteria.buttons import ABSTAIN, Button
from suites.criteria.fields import MAX_POINTS, Description, Scale
from suites.criteria.shown import Shown

LETTERS_IN_A_ROW = 21
SLIDER_MARKS = 11
_WHOLE = re.compile(r"-?[0-9]{1,3}")
_LEVEL_FIELD = re.compile(r"level-(-?[0-9]{1,3})")
_EXPECTED: TypeAdapter[int | tuple[int, int]] = TypeAdapter(int | tuple[int, int])


class ScaleCriterion(Criterion):
    title = "A score on the scale"
    scripts = ("criteria/slider.js",)
    styles = ("criteria/slider.css",)
    answer_is_score = True
    changes = {"levels": "wording of points", "better": "direction"}

    type: Literal["scale"] = "scale"
    levels: dict[int, Description] = {}
    """What each point of the scale means. Points may be left out."""
    scale: Scale | None = None
    better: Literal["higher", "lower"] = "higher"
    tolerance: int | None = Field(default=None, ge=0)
    """The widest gap between two reviews that is no dispute. It outranks the queue's."""
    _scale: Scale = PrivateAttr()
    _differs_from_rubric: bool = PrivateAttr(False)
    _follows_queue: bool = PrivateAttr(True)

    def join(self, scale: Scale | None, alone: bool) -> None:
        if (own := self.scale or scale) is None:
            raise ValueError(f"its scale is missing, and {self.name!r} needs one")
        runs = f"the scale runs from {own.min} to {own.max}"
        if stray := sorted(set(self.levels) - set(own.points)):
            raise ValueError(f"{self.name!r} describes point {stray[0]}, but {runs}")
        if (self.tolerance or 0) not in own.tolerances:
            raise ValueError(f"the tolerance of {self.name!r} is at most {own.tolerances[-1]}, as {runs}")
        self._scale, self._differs_from_rubric = own, own != scale
        # A queue's tolerance is in points of the rubric's scale, and a slider's points are no match for another's.
        same_points = own == scale or not (own.is_slider or (scale and scale.is_slider))
        self._follows_queue = self.tolerance is None and same_points

    @property
    def is_slider(self) -> bool:
        return self._scale.is_slider

    @property
    def needs_static_files(self) -> bool:
        return self.is_slider

    def editor_fields(self) -> dict[str, str]:
        own = self.model_dump(include={"better", "tolerance"}, exclude_defaults=True)
        own |= self.scale.model_dump() if self.scale else {}
        own |= {f"level-{point}": meaning for point, meaning in self.levels.items()}
        return {key: str(value) for key, value in own.items()}

    @classmethod
    def from_editor(cls, fields: Mapping[str, str]) -> dict[str, Any]:
        named = ((_LEVEL_FIELD.fullmatch(key), text) for key, text in fields.items())
        ends = {end: fields[end] for end in ("min", "max") if fields.get(end)}
        return {
            "levels": {int(found[1]): text for found, text in named if found and text},
            "scale": ends or None,
            **{key: fields.get(key) or None for key in ("better", "tolerance")},
        }

    @classmethod
    def editor_view(cls, fields: Mapping[str, str], points: Sequence[int]) -> list[tuple[int, str, bool]]:
        """Each point, its wording, and whether it is on the scale. Wording for one that is not stays in view."""
        levels = cls.from_editor(fields)["levels"]
        if all(_WHOLE.fullmatch(fields.get(end, "")) for end in ("min", "max")):
            points = range(int(fields["min"]), int(fields["max"]) + 1)
        offered = points if len(points) <= MAX_POINTS else _marks(points[0], points[-1], 5)
        return [(point, levels.get(point, ""), point in points) for point in sorted({*offered, *levels})]

    @property
    def shape(self) -> Any:
        return self._scale, self.model_dump(exclude={"description", "weight", "levels", "scale", "tolerance"})

    def details(self, shown: Shown) -> dict[str, Any]:
        return dict(self._details)

    @cached_property
    def _details(self) -> dict[str, Any]:
        return super().details(Shown()) | {"scale": self._scale.model_dump()}

    @property
    def _span(self) -> str:
        return f"whole number from {self._scale.min} to {self._scale.max}"

    @property
    def _direction(self) -> str:
        return "Lower is better." * (self.better == "lower")

    @cached_property
    def _allowed(self) -> Sequence[int]:
        return self._scale.points

    def checked(self, sent: Any, shown: Shown) -> int:
        if isinstance(sent, bool) or sent not in self._allowed:
            raise Refusal(f"{self.name} takes a {self._span}, not {sent!r}.")
        return int(sent)

    def words(self, sent: float) -> str:
        return f"{round(sent, 2):g}"

    def control(self, shown: Shown) -> Control:
        return self._control

    @cached_property
    def _control(self) -> Control:
        about = f"{self.description} {self._direction}".strip()
        if self.is_slider:
            hint = f"{about} Type a number from {self._scale.min} to {self._scale.max}, or use the slider."
            return Control(hint.strip(), self._scale, sorted(self.levels.items()))
        points, keys = self.points, keys_for(self.points)
        buttons = [
            Button(str(point), _label(point, points, self.levels), key, _meaning(point, self.levels))
            for point, key in zip(points, keys, strict=True)
        ]
        others = [f"{each.key.upper()} for {each.value}" for each in buttons if each.key != each.value]
        press = f"Press {keys[0]} {'or' if len(keys) == 2 else 'to'} {keys[-1]}."
        if len(others) == 1:
            press = f"Press the digit, or {others[0]}."
        elif others:
            press = f"Keys {keys[0]} to {keys[-1]} run left to right."
        return Control(f"{about} {press}".strip(), [*buttons, ABSTAIN], sorted(self.levels.items()))

    def from_form(self, values: Sequence[str]) -> Any:
        if CANNOT_JUDGE in values:
            return None
        text = values[-1]
        return int(text) if text.removeprefix("-").isdecimal() and len(text) < 6 else text

    @property
    def tolerances(self) -> range:
        return self._scale.tolerances if self._follows_queue else range(1)

    @property
    def own_tolerance(self) -> int:
        return self._scale.usual_tolerance if self.tolerance is None else self.tolerance

    def differ(self, first: float, second: float, tolerance: float) -> bool:
        allowed = min(tolerance, self.tolerances[-1]) if self._follows_queue else self.own_tolerance
        return abs(first - second) > allowed

    @cached_property
    def _combinations(self) -> dict[tuple[Any, ...], Combined]:
        return {}

    def combine(self, answers: Sequence[Answer], tolerance: float) -> Combined:
        """Two reviews on a row of buttons can fall in few ways, so each is worked out once."""
        if found := self._combinations.get(key := (tolerance, *answers)):
            return found
        combined = super().combine(answers, tolerance)
        if len(answers) <= 2 and not self.is_slider:
            self._combinations[key] = combined
        return combined

    def merged(self, values: Sequence[float]) -> float:
        return sum(values) / len(values)

    @property
    def level(self) -> Level:
        return "interval" if self.is_slider else "ordinal"

    @property
    def points(self) -> tuple[int, ...]:
        scale = self._scale
        return _marks(scale.min, scale.max, SLIDER_MARKS) if scale.is_slider else scale.points

    @property
    def bounds(self) -> Bounds:
        low, high = self._scale.min, self._scale.max
        # One point in a hundred would allow too little for the scores that a small sample missed.
        return Bounds(low, high, (high - low) / 5 if self.is_slider else 1, self.better == "lower")

    def score(self, answer: float) -> float:
        return answer

    def lead_in_words(self, lead: float) -> str:
        if self.is_slider or lead > 1:
            return super().lead_in_words(lead)
        low, high = self._scale.min, self._scale.max
        best, second = (low, low + 1) if self.better == "lower" else (high, high - 1)
        return self._swap_in_words(
            self.levels.get(best, str(best)), self.levels.get(second, str(second)), lead
        )

    @property
    def judge_instruction(self) -> str:
        return "" if self._differs_from_rubric else f"Score each criterion with a {self._span}."

    def judge_notes(self, shown: Shown) -> list[str]:
        own = f"This criterion has its own scale: a {self._span}." * self._differs_from_rubric
        levels = (f"{point}: {meaning}" for point, meaning in sorted(self.levels.items()))
        return [*filter(None, (own, self._direction)), *levels]

    def judge_form(self, shown: Shown) -> str:
        return f"<{self._span}>"

    def judge_schema(self, shown: Shown) -> dict[str, Any]:
        # Providers limit how many values a schema may list.
        return {"type": "integer"} | ({} if self.is_slider else {"enum": list(self.points)})

    def from_judge(self, given: Any, shown: Shown) -> int:
        for key in ("max", "maximum", "max_score", "out_of") if isinstance(given, dict) else ():
            if str(given.get(key, self.points[-1])).removesuffix(".0") != str(self.points[-1]):
                raise Refusal(
                    f"{self.name} is scored on another scale than {self.points[0]} to {self.points[-1]}"
                )
        if (given := given.get("score") if isinstance(given, dict) else given) is None:
            raise Refusal(f"the verdict has no score for {self.name}")
        for point in self._scale.points:
            if given in (point, str(point)) and not isinstance(given, bool):
                return point
        raise Refusal(f"{self.name} is {json.dumps(given)[:40]}, not a {self._span}")

    def expectation(self, written: Any, shown: Shown) -> tuple[float, float]:
        """A fixture gives the score, or the lowest and highest that will do."""
        try:
            given = _EXPECTED.validate_python(written)
        except ValidationError:
            raise Refusal(f"{self.name} takes a score, or the lowest and highest that will do.") from None
        ends = given if isinstance(given, tuple) else (given,)
        if not set(ends) <= set(self._scale.points):
            raise Refusal(f"That score for {self.name} is not on the scale.")
        return min(ends), max(ends)

    def gold_expectation(self, reference: float) -> tuple[float, float]:
        # On a scale of two or three points, one point off would let nearly any answer through.
        slack = self.own_tolerance if self.is_slider or self.tolerance is not None else len(self.points) > 3
        return reference - slack, reference + slack

    def miss(self, answer: float, expected: tuple[float, float]) -> str:
        low, high = expected
        if low <= answer <= high:
            return ""
        return f"{self.name} is {answer:g}, not {low:g}" + (f" to {high:g}" if high > low else "")

    def read_cell(self, row: Row) -> int | None:
        return row.whole(self.name)

    def read_judged_cell(self, row: Row, shown: Shown) -> Answer:
        """A judge's score may be a mean of several, and so need not be whole."""
        try:
            score = row.decimal(self.name)
        except Refusal:
            return None
        return score if score is not None and self.points[0] <= score <= self.points[-1] else None

    def from_label(self, label: str) -> int:
        levels = {fold(text): point for point, text in self.levels.items()}
        point = levels.get(fold(label), whole_number(label))
        if point is None or point not in self._scale.points:
            raise Refusal(f"{self.name}: {quoted(label)} is not a point or a level of the rubric.")
        return point


def whole_number(label: str) -> int | None:
    found = re.fullmatch(r"\s*(-?\d{1,4})(\.0+)?\s*", label)
    return int(found[1]) if found else None


def _marks(low: int, high: int, count: int) -> tuple[int, ...]:
    """Evenly spaced points of a slider, from end to end."""
    return tuple(low + round((high - low) * at / (count - 1)) for at in range(count))


def keys_for(points: Sequence[int]) -> list[str]:
    """Each point's own digit, with 0 or T for ten. Any other scale takes the number row in order."""
    if points[0] < 0 or points[-1] > 10:
        return list("1234567890-"[: len(points)])
    return [str(point) if point < 10 else "t" if 0 in points else "0" for point in points]


def _label(value: int, values: Sequence[int], levels: Mapping[int, str]) -> str:
    """On a short scale with short levels, such as No and Yes, a button carries its word."""
    fits = len(values) <= 3 and all(
        0 < len(levels.get(each, "")) <= LETTERS_IN_A_ROW // len(values) for each in values
    )
    return f"{value} {levels[value]}" if fits else str(value)


def _meaning(value: int, levels: Mapping[int, str]) -> str:
    """Many rubrics describe only every other point."""
    if meaning := levels.get(value):
        return f"{value} · {meaning}"
    if (below := levels.get(value - 1)) and (above := levels.get(value + 1)):
        return f"{value} · Between “{below}” and “{above}”"
    return str(value)
