"""Errors marked in an output, each with a label and a severity. Their points add up to a penalty, as in MQM.

A stored span counts code points of the stored output, and keeps the start of its text under `quote`. As sent, it
counts those of the text that its reader sees, in which names may be masked. An agreed answer holds every reviewer's
spans, each with the number of its `review` and the count of `reviews`, so that its penalty is their mean.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from evalsite.errors import Refusal
from evalsite.files.tables.problems import quoted
from evalsite.text.positions import Range
from suites.criteria.base import Control, Criterion, Level
from suites.criteria.bounds import Bounds
from suites.criteria.fields import Section
from suites.criteria.marks import Span, characters_in, pieces_of, places_of, ranges_of
from suites.criteria.shown import Shown

MAX_SPANS = 200
MAX_LABELS = 200
MAX_SEVERITIES = 9
QUOTE_KEPT = 120
# MQM stops counting at five major errors.
ERRORS_IN_THE_WORST = 5
KEYS = ("start", "end", "label", "severity")

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Points = Annotated[float, Field(ge=0, le=1_000, allow_inf_nan=False)]


class PointsException(Section):
    """Other points for a label: at one severity, or at any."""

    label: Name
    severity: Name | None = None
    points: Points


class SentSpan(dict[str, Any]):
    """Pages show a span's text, which is an attribute so that the API and files leave it out."""

    quote = ""


class SpansCriterion(Criterion):
    title = "Errors marked in the text"
    lists_findings = True
    subjects = ("output",)
    scripts = ("criteria/text_positions.js", "criteria/spans.js")
    styles = ("criteria/spans.css",)
    marks_text = True
    changes = {"options": "labels"}

    type: Literal["spans"]
    options: tuple[Name, ...] = Field((), max_length=MAX_LABELS)
    """The labels. With none, a span has no label."""
    severities: dict[Name, Points] = Field({}, max_length=MAX_SEVERITIES)
    """The points of each. With none, a span has no severity and costs one point."""
    exceptions: tuple[PointsException, ...] = Field((), max_length=MAX_LABELS)
    worst: Annotated[float, Field(gt=0, le=100_000)] | None = None
    """The penalty that puts an output at the bottom of `overall`."""
    tolerance: Annotated[float, Field(ge=0, le=100_000)] | None = None

    @model_validator(mode="after")
    def _labels_and_points_fit(self) -> Self:
        for names in (self.options, self.severities):
            if twice := [name for name, count in Counter(map(str.casefold, names)).items() if count > 1]:
                raise ValueError(f"it lists {twice[0]!r} twice")
        for each in self.exceptions:
            if each.label not in self.options:
                raise ValueError(f"an exception names {each.label!r}, which is not among its options")
            if each.severity and each.severity not in self.severities:
                raise ValueError(f"an exception names {each.severity!r}, which is not among its severities")
        if len(self._other_points) < len(self.exceptions):
            raise ValueError("two exceptions name the same label and severity")
        if not self._largest:
            raise ValueError("one of its severities must have more than 0 points")
        return self

    @cached_property
    def _other_points(self) -> dict[tuple[str, str | None], float]:
        return {(each.label, each.severity): each.points for each in self.exceptions}

    @property
    def _largest(self) -> float:
        return max(self.severities.values(), default=1)

    @property
    def gravest_first(self) -> list[tuple[str, float]]:
        return sorted(self.severities.items(), key=lambda each: (-each[1], each[0]))

    @property
    def allowed_gap(self) -> float:
        return self._largest / 2 if self.tolerance is None else self.tolerance

    # In its rubric

    def editor_fields(self) -> dict[str, str]:
        exceptions = (
            " | ".join(filter(None, [each.label, each.severity])) + f": {_number(each.points)}"
            for each in self.exceptions
        )
        return {
            "labels": "\n".join(self.options),
            "severities": "\n".join(f"{name}: {_number(points)}" for name, points in self.gravest_first),
            "exceptions": "\n".join(exceptions),
            "worst": "" if self.worst is None else _number(self.worst),
            "gap": "" if self.tolerance is None else _number(self.tolerance),
        }

    @classmethod
    def from_editor(cls, fields: Mapping[str, str]) -> dict[str, Any]:
        def lines(key: str) -> list[str]:
            return [line.strip() for line in fields.get(key, "").split("\n") if line.strip()]

        def with_points(key: str) -> list[tuple[str, str]]:
            split = (line.rpartition(":") if ":" in line else (line, "", "") for line in lines(key))
            return [(name.strip(), points.strip()) for name, _, points in split]

        def exception(name: str, points: str) -> dict[str, Any]:
            label, _, severity = (name, "", "") if name in labels or "|" not in name else name.rpartition("|")
            return {"label": label, "severity": severity.strip() or None, "points": points}

        labels = lines("labels")
        return {
            "options": labels,
            "severities": dict(with_points("severities")),
            "exceptions": [exception(*each) for each in with_points("exceptions")],
            "worst": fields.get("worst") or None,
            "tolerance": fields.get("gap") or None,
        }

    @property
    def shape(self) -> Any:
        return self.type, self.applies_to, sorted(self.options), sorted(self.severities)

    # Answering

    def checked(self, sent: Any, shown: Shown) -> list[dict[str, Any]]:
        if not isinstance(sent, list) or not all(isinstance(span, dict) for span in sent):
            raise Refusal(f"{self.name} takes a list of spans, each with {', '.join(KEYS)}; or [] for none.")
        if len(sent) > MAX_SPANS:
            raise Refusal(f"{self.name} takes up to {MAX_SPANS} spans, not {len(sent):,}.")
        stored = []
        for number, span in enumerate(sent, 1):
            try:
                stored.append(self._checked_span(span, shown))
            except Refusal as refusal:
                raise Refusal(f"{self.name}, span {number}: {refusal}") from None
        return stored

    def _checked_span(self, span: Span, shown: Shown) -> dict[str, Any]:
        if unknown := [key for key in span if key not in (*KEYS, "quote")]:
            raise Refusal(f"it has {', '.join(KEYS)}, and no {quoted(str(unknown[0]))}.")
        kind = self._kind(span)
        if not (place := _place(span, shown)):
            return {"start": None, "end": None, **kind}
        start, end = shown.output.as_stored(*place)
        quote = _shortened(shown.output.stored[start:end])
        return {"start": shown.start + start, "end": shown.start + end, **kind, "quote": quote}

    def _kind(self, span: Span) -> dict[str, str | None]:
        return {
            "label": _one_of(self.options, span.get("label"), "label"),
            "severity": _one_of(self.severities, span.get("severity"), "severity"),
        }

    def as_sent(self, answer: Sequence[Span], shown: Shown) -> list[SentSpan]:
        """In an agreed answer, a span that only some reviewers gave has their `share`."""
        sent: dict[Any, SentSpan] = {}
        repeats, givers = Counter[Any](), Counter[Any]()
        for span in answer:
            own = SentSpan({key: span[key] for key in KEYS})
            own.quote = span.get("quote", "")
            if not shown.as_stored and own["start"] is not None:
                start, end = (max(0, span[key] - shown.start) for key in ("start", "end"))
                # A span within the reasoning has no place in what this person reads.
                own["start"], own["end"] = shown.output.as_shown(start, end) if end else (None, None)
                own.quote = _shortened(shown.output.shown[own["start"] : own["end"]]) if end else ""
            # One reviewer may give the same span twice, as for two omissions.
            same = tuple(span[key] for key in KEYS)
            repeats[same, span.get("review")] += 1
            identity = (same, repeats[same, span.get("review")])
            givers[identity] += 1
            if (share := givers[identity] / span.get("reviews", 1)) < 1:
                own["share"] = share
            sent[identity] = own
        return list(sent.values())

    def words(self, sent: Sequence[Span]) -> str:
        if not sent:
            return "No errors"
        return f"Penalty {round(sum(self.points_of(span) * span.get('share', 1) for span in sent), 2):g}"

    def summary(self, answer: Sequence[Span]) -> str:
        sent = self.as_sent(answer, Shown())
        spans = [f"{f'“{span.quote}”' if span.quote else 'missing'} {kind_of(span)}".strip() for span in sent]
        return ": ".join(filter(None, [self.words(sent), "; ".join(spans)]))

    def control(self, shown: Shown) -> Control:
        setup = {
            "text": shown.output.shown,
            "severities": self.severities,
            "exceptions": [each.model_dump() for each in self.exceptions],
            "most": MAX_SPANS,
        }
        # Keys of one length need no Enter to end them.
        digits = len(str(len(self.options)))
        labels = [(f"{number:0{digits}}", label) for number, label in enumerate(self.options, 1)]
        hint = f"{self.description} Select text to mark it, or use ← → and Shift.".strip()
        return Control(hint, {"setup": json.dumps(setup), "labels": labels})

    def marked(self, text: str, sent: Sequence[Span]) -> list[tuple[str, bool, bool, list[str]]]:
        """Each piece of the text, whether it is marked, whether gravely, and the spans that end with it."""
        found, end = [], 0
        for piece, spans in pieces_of(text, sent):
            end += len(piece)
            grave = any(self.points_of(span) >= self._largest for span in spans)
            found.append((piece, bool(spans), grave, [kind_of(span) for span in spans if span["end"] == end]))
        return found

    # Comparing and scoring

    def points_of(self, span: Span) -> float:
        label, severity, other = span["label"], span["severity"], self._other_points
        return other.get((label, severity), other.get((label, None), self.severities.get(severity, 1)))

    def score(self, answer: Sequence[Span]) -> float:
        # Rounded, so that ten errors of 0.1 equal one of 1.
        return round(float(sum(self.points_of(span) / span.get("reviews", 1) for span in answer)), 9)

    def differ(self, first: Sequence[Span], second: Sequence[Span], tolerance: float) -> bool:
        return round(abs(self.score(first) - self.score(second)), 9) > self.allowed_gap

    def merged(self, values: Sequence[list[Span]]) -> list[Span]:
        if all(spans == values[0] for spans in values):
            return values[0]
        return [
            {**span, "review": number, "reviews": len(values)}
            for number, spans in enumerate(values)
            for span in spans
        ]

    def overlap(self, first: Sequence[Span], second: Sequence[Span]) -> tuple[int, int]:
        one, other = ranges_of(first), ranges_of(second)
        marked = characters_in(one) + characters_in(other)
        return 2 * (marked - characters_in(one + other)), marked

    @property
    def level(self) -> Level:
        return "interval"

    @property
    def points(self) -> tuple[float, ...]:
        return ()

    def code(self, part: Sequence[Span]) -> float:
        return self.score(part)

    @property
    def bounds(self) -> Bounds:
        worst = self.worst or ERRORS_IN_THE_WORST * self._largest
        return Bounds(0, worst, min(self._largest, worst), lower_is_better=True, worst=worst, open_ended=True)

    def lead_in_words(self, lead: float) -> str:
        return f"{lead:.3g} penalty points for {self.name}, for the average output"

    @property
    def share_names(self) -> tuple[str, ...]:
        return self.options

    def shares(self, answer: Sequence[Span]) -> dict[str, float]:
        """Whether the output has an error with each label. An agreed answer gives the mean of its reviews."""
        reviews = answer[0].get("reviews", 1) if answer else 1
        counts = Counter(label for label, _ in {(span["label"], span.get("review")) for span in answer})
        return {label: counts[label] / reviews for label in self.options}

    # Judges

    @property
    def judge_instruction(self) -> str:
        return (
            "Where a criterion asks for a list of errors, give each error in the output's final reply once. Quote "
            "the shortest text that shows it, exactly as the output has it. If the output has that text several "
            "times, say which occurrence you mean, counting from 1. For something that is missing, leave the quote "
            "empty. An empty list means no errors."
        )

    @property
    def _kinds(self) -> dict[str, list[str]]:
        named = {"label": list(self.options), "severity": [name for name, _ in self.gravest_first]}
        return {key: names for key, names in named.items() if names}

    def judge_notes(self, shown: Shown) -> list[str]:
        return [
            f"An error's {key} is one of {json.dumps(names, ensure_ascii=False)}."
            for key, names in self._kinds.items()
        ]

    def judge_form(self, shown: Shown) -> str:
        kinds = "".join(f', "{key}": "<{key}>"' for key in self._kinds)
        return f'[{{"quote": "<text from the output>", "occurrence": 1{kinds}}}, ...]'

    def judge_schema(self, shown: Shown) -> dict[str, Any]:
        keys: dict[str, Any] = {"quote": {"type": "string"}, "occurrence": {"type": "integer"}}
        keys |= {key: {"type": "string", "enum": names} for key, names in self._kinds.items()}
        span = {"type": "object", "properties": keys, "required": list(keys), "additionalProperties": False}
        return {"type": "array", "items": span}

    def from_judge(self, given: Any, shown: Shown) -> list[dict[str, Any]]:
        """A judge cannot count characters, so only its quotation says where an error is."""
        if not isinstance(given, list) or len(given) > MAX_SPANS:
            raise Refusal(f"{self.name} is not a list of up to {MAX_SPANS} errors")
        spans, repeats = [], Counter[str]()
        for error in given:
            quote = error.get("quote", error.get("text", 0)) if isinstance(error, dict) else 0
            if not isinstance(quote, str | None):
                raise Refusal(f"an error under {self.name} has no quote")
            span = {"start": None, "end": None, **{key: error.get(key) for key in self._kinds}}
            if quote:
                if not (places := places_of(quote, shown.output.shown)):
                    raise Refusal(f"{self.name} quotes {quoted(quote)}, which is not in the output")
                # The same error given again, with no occurrence, is the next one.
                repeats[same := repr((quote, span))] += 1
                nth = error["occurrence"] if type(error.get("occurrence")) is int else repeats[same]
                span["start"], span["end"] = places[min(max(nth, 1), len(places)) - 1]
            spans.append(span)
        return self.checked(spans, shown)

    def for_judge(self, answer: Sequence[Span], shown: Shown) -> list[dict[str, Any]]:
        """Of an agreed answer, one review: all of them together would show the judge too many errors."""
        text, errors = shown.output.shown, []
        first = [
            {key: span[key] for key in KEYS}
            for span in answer
            if span.get("review") == answer[0].get("review")
        ]
        for span in self.as_sent(first, shown):
            quote = "" if span["start"] is None else text[span["start"] : span["end"]]
            earlier = sum(start < span["start"] for start, _ in places_of(quote, text))
            errors.append(
                {"quote": quote, "occurrence": earlier + 1, **{key: span[key] for key in self._kinds}}
            )
        return errors

    def expectation(self, written: Any, shown: Shown) -> list[dict[str, Any]]:
        """A fixture gives its spans by their ends, or by quotation as a judge does."""
        by_quotation = isinstance(written, list) and any(
            isinstance(span, dict) and "start" not in span for span in written
        )
        return self.from_judge(written, shown) if by_quotation else self.checked(written, shown)

    # Files

    def from_label(self, label: str) -> list[dict[str, Any]]:
        """From JSON. Another tool has no fixed place for a severity, so it may stand where the label does."""
        spans, severities = self.from_form([label]), set(map(str.casefold, self.severities))
        if not isinstance(spans, list) or not all(isinstance(span, dict) for span in spans):
            raise Refusal(f"{self.name} takes marked text, not {quoted(label)}.")
        labels = set(map(str.casefold, self.options))
        for span in spans:
            if str(span.get("label")).casefold() in severities - labels:
                span["label"], span["severity"] = span.get("severity"), span["label"]
            try:
                span |= self._kind(span)
            except Refusal as refusal:
                raise Refusal(f"{self.name} has a span that does not fit: {refusal}") from None
        return spans


def kind_of(span: Span) -> str:
    return ", ".join(filter(None, [span["label"], span["severity"]]))


def _number(points: float) -> str:
    return str(points).removesuffix(".0")


def _shortened(quote: str) -> str:
    return quote if len(quote) <= QUOTE_KEPT else f"{quote[:QUOTE_KEPT]}…"


def _one_of(offered: Iterable[str], given: Any, what: str) -> str | None:
    """As the rubric spells it. It may be left out where there is no choice."""
    names = list(offered)
    if given in (None, ""):
        if len(names) > 1:
            raise Refusal(f"it needs a {what}.")
        return names[0] if names else None
    if given in names:
        return str(given)
    for name in names:
        if name.casefold() == str(given).strip().casefold():
            return name
    raise Refusal(f"the rubric has no {what} {quoted(str(given))}.")


def _place(span: Span, shown: Shown) -> Range | None:
    """In the text that the sender saw. None for something missing, which needs no output to be loaded."""
    if "start" not in span or "end" not in span:
        raise Refusal("it needs a start and an end, which are both null for something missing.")
    ends = [
        int(at) if isinstance(at, float) and at.is_integer() else at for at in (span["start"], span["end"])
    ]
    if ends == [None, None]:
        return None
    (start, end), text = ends, shown.output.shown
    if type(start) is not int or type(end) is not int:
        raise Refusal("its start and end are whole numbers, or both null for something missing.")
    if not 0 <= start < end <= len(text):
        raise Refusal(
            f"it runs from {start} to {end}, but must start before it ends, "
            f"within the output's {len(text):,} characters."
        )
    if span.get("quote") not in (None, text[start:end]):
        raise Refusal(
            f"the output has {quoted(text[start:end])} there, which is not the span's quote. Mark it again."
        )
    return start, end
