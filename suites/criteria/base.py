"""What every type of criterion provides, with the defaults that suit most types.

An answer has two forms, both JSON. As *sent*, it is what a person or a program gives and reads, in their own left
and right. As *stored*, it holds all that is needed to compare and score it without its case. `checked` and
`as_sent` convert between them. None is "cannot judge" in both. The rubric deals with it, so a type's methods get
None only where their docstring says so.
"""

import json
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator

from evalsite.errors import Refusal
from evalsite.files.tables import Column, Row
from suites.criteria.answers import CANNOT_JUDGE, NO_CHECKLIST, Answer
from suites.criteria.bounds import Bounds
from suites.criteria.fields import RESERVED_COLUMNS, Description, Scale, Section, column_key
from suites.criteria.shown import Shown

Level = Literal["nominal", "ordinal", "interval"]
WHOLE = ""
"""The key of an answer's only part."""


@dataclass(frozen=True)
class Combined:
    """What some reviews of one criterion come to."""

    agreed: dict[str, Any]
    """The parts on which there is no dispute."""
    disputed: bool
    answer: Answer = None
    """None while any part is disputed."""


@dataclass(frozen=True)
class Control:
    """A type's own contribution to its control on the rating page."""

    hint: str
    view: Any = None
    """For the type's `control.html`. The page is cached by its `repr`, so build it from plain values."""
    levels: Sequence[tuple[Any, str]] = ()
    """Answers with their meanings, shown beneath the text while the criterion is marked."""


class Criterion(Section):
    """A subclass adds `type`, as a Literal with no default, and its own keys of the YAML."""

    title: ClassVar[str]
    """How the rubric's editor offers the type."""
    subjects: ClassVar[tuple[str, ...]] = ("output", "case")
    scripts: ClassVar[tuple[str, ...]] = ()
    styles: ClassVar[tuple[str, ...]] = ()
    """Static files that the rating page loads for the control. Pages that show answers load the styles too."""
    marks_text: ClassVar[bool] = False
    """Whether an answer is a list of places in the output. Agreement then asks if reviewers marked the same ones."""
    may_be_empty: ClassVar[bool] = False
    """Whether an answer is a list of options, of which another tool records nothing when it is empty."""
    answer_is_score: ClassVar[bool] = False
    """Otherwise an export gives a scored criterion a `score:NAME` column too."""
    needs_checklist: ClassVar[bool] = False
    """Whether it is asked only of cases that have one."""
    in_own_words: ClassVar[bool] = False
    """Whether answers are what raters wrote. All who rated an item then have theirs in its agreed answer."""
    lists_findings: ClassVar[bool] = False
    """Whether an answer is a list of what the rater found, so that an empty one differs from "cannot judge"."""
    changes: ClassVar[dict[str, str]] = {}
    """What a rubric's history calls the type's own keys, where not by their names."""

    name: str = Field(min_length=1, max_length=64)
    type: str
    description: Description = ""
    weight: float = Field(default=1.0, ge=0, le=1_000, allow_inf_nan=False)
    """In the overall score. With 0, the criterion is asked and reported, but left out of it."""
    applies_to: tuple[str, ...] = ()
    """Tag values (`chat`) or tags with values (`dimension=chat`), of which one must match. Empty: all."""

    @field_validator("name")
    @classmethod
    def _can_head_a_column(cls, name: str) -> str:
        if column_key(name) in RESERVED_COLUMNS:
            raise ValueError(f"{name!r} is already a column of rating files, so choose another name")
        if not name.isprintable() or not name[0].isalnum():
            raise ValueError("must be one line that begins with a letter or a digit")
        return name

    @field_validator("applies_to", mode="before")
    @classmethod
    def _may_be_one_line(cls, value: Any) -> Any:
        return value.split(",") if isinstance(value, str) else value

    @field_validator("applies_to")
    @classmethod
    def _all_is_no_restriction(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        return () if "all" in map(str.casefold, entries) else tuple(filter(None, entries))

    def __repr__(self) -> str:
        """The rating page's controls are cached by this, so every rating needs it."""
        return self._repr

    @cached_property
    def _repr(self) -> str:
        return super().__repr__()

    @property
    def for_some_cases(self) -> bool:
        return bool(self.applies_to) or self.needs_checklist

    def applies(self, tags: Mapping[str, str]) -> bool:
        """Whether a case is scored on this criterion, given `Case.traits`. Letter case is ignored."""
        if self.needs_checklist and NO_CHECKLIST in tags:
            return False
        if not self.applies_to:
            return True
        offered = set()
        for tag, value in tags.items():
            # A bare label is a tag with no value.
            offered |= {str(value or tag).casefold(), f"{tag}={value}".casefold()}
        return any(re.sub(r"\s*=\s*", "=", entry.casefold()) in offered for entry in self.applies_to)

    # In its rubric

    def join(self, scale: Scale | None, alone: bool) -> None:
        """Take what is needed from the rubric as it is loaded, or raise ValueError if the two do not fit."""

    @property
    def needs_static_files(self) -> bool:
        """Whether this criterion uses its type's `scripts` and `styles`."""
        return True

    def template(self, part: str) -> list[str]:
        """The type's own template, and the one that serves where it has none."""
        return [f"criteria/{self.type}/{part}.html", f"criteria/{part}.html"]

    def editor_fields(self) -> dict[str, str]:
        """The type's own keys, as the text of the inputs in its `fields.html`."""
        return {}

    @classmethod
    def from_editor(cls, fields: Mapping[str, str]) -> dict[str, Any]:
        """The reverse of `editor_fields`. The result is validated afterwards."""
        return {}

    @classmethod
    def editor_view(cls, fields: Mapping[str, str], points: Sequence[int]) -> Any:
        """What its `fields.html` needs besides the fields. `points` are those of the rubric's scale, as typed."""
        return None

    @property
    def shape(self) -> Any:
        """What must stay the same for a reference answer to hold under another version of the rubric."""
        return self.model_dump(exclude={"description", "weight"})

    # Answering

    @property
    def needs_answer(self) -> bool:
        """Otherwise, leaving it out is "cannot judge"."""
        return True

    @property
    def may_abstain(self) -> bool:
        return True

    @abstractmethod
    def checked(self, sent: Any, shown: Shown) -> Answer:
        """The answer as stored, or a Refusal that names the criterion. `sent` may be any JSON."""

    def as_sent(self, answer: Any, shown: Shown) -> Answer:
        """For this reader. Text that someone wrote goes through `shown.hide`. The case is not at hand."""
        return answer

    def words(self, sent: Any) -> str:
        """What the default `answer.html` shows."""
        return sent if isinstance(sent, str) else json.dumps(sent, ensure_ascii=False)

    def summary(self, answer: Any) -> str:
        """A stored answer in words that do not depend on anyone's sides."""
        return self.words(self.as_sent(answer, Shown()))

    def details(self, shown: Shown) -> dict[str, Any]:
        """What the API tells a rater beyond the name and description. By default, the type's own keys."""
        return self.model_dump(exclude=set(Criterion.model_fields))

    @property
    def field_name(self) -> str:
        return f"score:{self.name}"

    @abstractmethod
    def control(self, shown: Shown) -> Control:
        """Raters see all of it, so an output's text goes through `shown.hide`."""

    def from_form(self, values: Sequence[str]) -> Any:
        """As sent, from the values posted under `field_name`. None is "cannot judge".

        Leave what is wrong for `checked` to refuse.
        """
        if CANNOT_JUDGE in values:
            return None
        try:
            return json.loads(values[-1])
        except (ValueError, RecursionError):
            return values[-1]

    def to_form(self, sent: Any) -> str | list[str]:
        """The reverse of `from_form`."""
        return json.dumps(sent, ensure_ascii=False)

    # What raters wrote

    @property
    def corrects_output(self) -> bool:
        """Whether an answer is a version of the output. Showing one then shows the output."""
        return False

    def corrections(self, sent: Any, output: str) -> list[str]:
        """The versions that differ from the output, in one rater's answer or an agreed one."""
        return []

    def reworded(self, answer: Any, change: Callable[[str], str]) -> Answer:
        """A stored answer with `change` made to all that a person wrote in it."""
        return answer

    # Comparing and combining

    @property
    def tolerances(self) -> range:
        """Those that a queue may set. A criterion that does not follow the queue's tolerance has only 0."""
        return range(1)

    def parts(self, answer: Any) -> dict[str, Any]:
        """What is disputed, adjudicated and matched separately, such as each option or entry."""
        return {WHOLE: answer}

    def part_name(self, key: str, shown: Shown) -> str:
        return key

    def whole(self, parts: Mapping[str, Any]) -> Answer:
        """The reverse of `parts`."""
        return parts[WHOLE]

    def differ(self, first: Any, second: Any, tolerance: float) -> bool:
        """Whether two values of one part are a dispute. `tolerance` is the queue's."""
        return bool(first != second)

    def merged(self, values: Sequence[Any]) -> Any:
        """One part's value from several reviews, or None for a tie. By default, the commonest."""
        counts = Counter(json.dumps(value, sort_keys=True) for value in values).most_common(2)
        return None if len(counts) == 2 and counts[0][1] == counts[1][1] else json.loads(counts[0][0])

    def combine(self, answers: Sequence[Answer], tolerance: float) -> Combined:
        """From one review or more, of which any may be None. Two can dispute a part; more, only by a tie."""
        given = [self.parts(answer) for answer in answers if answer is not None]
        if 2 * len(given) <= len(answers):
            return Combined({}, disputed=2 * len(given) == len(answers))
        agreed, keys = {}, dict.fromkeys(key for parts in given for key in parts)
        for key in keys:
            values = [parts[key] for parts in given if key in parts]
            apart = len(answers) == len(values) == 2 and self.differ(values[0], values[1], tolerance)
            if not apart and (value := self.merged(values)) is not None:
                agreed[key] = value
        disputed = len(agreed) < len(keys)
        return Combined(agreed, disputed, None if disputed else self.whole(agreed))

    def decided(self, combined: Combined, decision: Answer) -> Answer:
        """An adjudicator has a say on the disputed parts alone. The decision may be None."""
        return None if decision is None else self.whole(self.parts(decision) | combined.agreed)

    def matches(self, answer: Answer, reference: Answer, tolerance: float) -> list[bool]:
        """For each part of the reference, whether the answer comes close enough. Either may be None."""
        own, wanted = ({} if each is None else self.parts(each) for each in (answer, reference))
        return [key in own and not self.differ(own[key], value, tolerance) for key, value in wanted.items()]

    # Agreement

    @property
    def level(self) -> Level | None:
        """The kind of alpha, or None where agreement is not measured."""
        return "nominal"

    @property
    def points(self) -> tuple[float, ...]:
        """Every code that a part can have, rising. At the interval level, marks by which tables group the codes."""
        return (0, 1)

    @property
    def point(self) -> float:
        """The gap between two codes that counts as one point. On a continuous scale it is a fifth of the range."""
        return self.bounds.width / 5 if self.level == "interval" and self.bounds else 1

    def code(self, part: Any) -> float:
        """One part's value as a number, for agreement and for calibrating judges."""
        return float(part)

    def overlap(self, first: Any, second: Any) -> tuple[int, int]:
        """With `marks_text`: of the characters in both answers' marks, how many the other has too, and the total."""
        return 0, 0

    def label(self, code: float) -> str:
        return f"{code:g}"

    # Scoring

    @property
    def bounds(self) -> Bounds | None:
        """None for a criterion that has no score."""
        return None

    def score(self, answer: Any) -> float | None:
        return None

    def lead_in_words(self, lead: float) -> str:
        """What it is for one model's mean score to be this much better than another's."""
        return f"{lead:.3g} points on {self.name}, for the average output"

    def _swap_in_words(self, better: str, worse: str, share: float) -> str:
        return f"“{better}” in place of “{worse}” for {self.name}, on {100 * share:.3g} outputs in 100"

    @property
    def share_names(self) -> tuple[str, ...]:
        """The options whose share is estimated for each model."""
        return ()

    def shares(self, answer: Any) -> Mapping[str, float]:
        """1 or 0 for each of `share_names`. One that is left out does not count for this output."""
        return {}

    # Options that raters add

    @property
    def takes_new_options(self) -> bool:
        return False

    def with_added(self, added: Sequence[tuple[str, str]]) -> Self:
        """A copy that knows these options, oldest first, each as it was written and by its present name."""
        return self

    @property
    def added_options(self) -> tuple[str, ...]:
        """Those of `share_names` that raters added."""
        return ()

    def new_options(self, answer: Any) -> list[str]:
        """Those in a stored answer that have yet to be added."""
        return []

    def offered(self, answer: Any) -> list[str]:
        """Those of `added_options` that the rater had before them. One that the answer itself added is not."""
        return []

    def as_offered(self, answer: Any, offered: Any) -> Answer:
        """The stored answer, from one who had before them the added options that the answer `offered` ticks."""
        return answer

    @property
    def offered_column(self) -> Column:
        return Column(f"offered:{self.name}")

    @property
    def strongest(self) -> int:
        """The highest `strength` that an answer can have."""
        return 1

    def strength(self, answer: Any) -> int:
        """For a choice between two outputs, how strongly it prefers one: 0 for not at all."""
        return 1

    # Judges

    @property
    def judge_instruction(self) -> str:
        """Opens the prompt's rubric, once for all the criteria that give the same."""
        return ""

    def judge_notes(self, shown: Shown) -> list[str]:
        """Lines beneath the description. They are in the system message, so must hold no output's text."""
        return []

    @abstractmethod
    def judge_form(self, shown: Shown) -> str:
        """What stands for the answer in the reply's form."""

    @abstractmethod
    def judge_schema(self, shown: Shown) -> dict[str, Any]: ...

    def from_judge(self, given: Any, shown: Shown) -> Answer:
        """As stored, or a Refusal. The keys of objects within `given` have been through `column_key`."""
        return self.checked(given, shown)

    def for_judge(self, answer: Any, shown: Shown) -> Any:
        """An example's agreed answer, as a judge would give it."""
        return self.as_sent(answer, shown)

    def expectation(self, written: Any, shown: Shown) -> Any:
        """What `miss` takes, from a fixture's `expect`, or a Refusal."""
        return self.checked(written, shown)

    def gold_expectation(self, reference: Any) -> Any:
        return reference

    def miss(self, answer: Any, expected: Any) -> str:
        """How a judge's answer falls short of a fixture, or nothing."""
        met = all(self.matches(answer, expected, 0))
        return "" if met else f"{self.name} is {self.summary(answer)}, not {self.summary(expected)}"

    # Files

    @property
    def column(self) -> Column:
        return Column(self.name, required=self.needs_answer and not self.applies_to)

    def read_cell(self, row: Row) -> Any:
        """As sent, or None for a blank."""
        return row.json(self.column.name)

    def cell(self, sent: Any) -> Any:
        """The reverse of `read_cell`. Lists and objects are written as JSON."""
        return sent

    def read_judged_cell(self, row: Row, shown: Shown) -> Answer:
        """A judge's answer from a file, as stored, or None where it gave no usable one. A Refusal stops the import."""
        try:
            sent = self.read_cell(row)
            return None if sent is None else self.checked(sent, shown)
        except Refusal:
            return None

    def from_label(self, label: str) -> Any:
        """As sent, from the text that another tool gives for an annotation."""
        return self.from_form([label])
