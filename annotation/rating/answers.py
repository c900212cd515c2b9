"""Checking what a rater entered, and turning a side into a vote for an output and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotation.models.queues import Queue
from annotation.models.ratings import Rating
from evalsite.errors import Refusal
from grading.models.evaluations import PREFERENCE

MAX_COMMENT = 10_000
CANNOT_JUDGE = "na"
CHOICES = {"left": "Left is better", "right": "Right is better", "tie": "Tie", "both_bad": "Both bad"}


@dataclass(frozen=True)
class Entry:
    """What a rater sent, unchecked: `scores` for a rubric, or a `choice` for a pair."""

    scores: Mapping[str, Any] | None = None
    choice: str | None = None
    comment: str = ""


@dataclass(frozen=True)
class Answer:
    scores: dict[str, float | None]
    both_bad: bool = False
    comment: str = ""

    @classmethod
    def of(cls, rating: Rating) -> "Answer":
        return cls(rating.scores, rating.both_bad, rating.comment)

    def matches(self, other: "Answer") -> bool:
        """Equal but for blanks: an adjudication holds only the disputed criteria, and its export has all."""
        same = all(self.scores.get(name) == other.scores.get(name) for name in self.scores | other.scores)
        return same and (self.both_bad, self.comment) == (other.both_bad, other.comment)


def checked_text(text: str, what: str, *, required: bool = False) -> str:
    text = text.replace("\r\n", "\n").strip()
    if required and not text:
        raise Refusal(f"Give a {what}.")
    if len(text) > MAX_COMMENT or "\0" in text:
        raise Refusal(f"A {what} holds up to {MAX_COMMENT:,} characters, and no NUL character.")
    return text


def typed_score(text: str) -> object:
    """A score from a form or a command line. What is not one is left for `checked_answer` to refuse."""
    if text == CANNOT_JUDGE:
        return None
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 6 else text


def preference(choice: str, swapped: bool) -> float:
    """A choice of side as the score of the pair's `a`."""
    return float((choice == "left") != swapped) if choice in ("left", "right") else 0.5


def choice_of(score: float | None, both_bad: bool, swapped: bool) -> str:
    """The reverse of `preference`, for someone who sees the pair that way round."""
    if score in (0, 1):
        return "left" if bool(score) != swapped else "right"
    return "both_bad" if both_bad else "tie"


def winner_of(scores: Mapping[str, Any], both_bad: bool = False, swapped: bool = False) -> str:
    """A vote as files have it: `a`, `b`, `tie` or `both_bad`."""
    choice = choice_of(scores[PREFERENCE], both_bad, swapped)
    return {"left": "a", "right": "b"}.get(choice, choice)


def checked_answer(queue: Queue, entry: Entry, criteria: Sequence[str], swapped: bool = False) -> Answer:
    """The entry, on just these criteria. Scores for the rubric's other criteria are checked and left out."""
    comment = checked_text(entry.comment, "comment")
    if queue.pairwise:
        if entry.choice not in CHOICES or entry.scores:
            raise Refusal(f"A pair takes a choice, and no scores: {', '.join(CHOICES)}.")
        return Answer({PREFERENCE: preference(entry.choice, swapped)}, entry.choice == "both_bad", comment)
    if entry.choice:
        raise Refusal("This is rated by rubric, so it takes scores and no choice.")
    scores, points = entry.scores or {}, queue.points
    for name, score in scores.items():
        if name not in queue.criteria:
            raise Refusal(f"The rubric has no criterion {name!r}.")
        if score is not None and (isinstance(score, bool) or score not in points):
            raise Refusal(f"{name} takes a whole number from {points[0]} to {points[-1]}, not {score!r}.")
    if missing := [name for name in criteria if name not in scores]:
        raise Refusal(f"Give a score, or “cannot judge”, for {', '.join(missing)}.")
    return Answer(
        {name: None if scores[name] is None else int(scores[name]) for name in criteria}, False, comment
    )
