"""Any number of a list of options. Where it is open, raters add to the list.

An open one stores `{"ticked": [...], "offered": N}`. The options are spelled as they were first written, so that no
renaming touches a rating. N counts the added options that there were: the answer says nothing about later ones.
An imported answer may have had later options without earlier ones, and then lists their numbers in place of N.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import PrivateAttr, model_validator

from evalsite.errors import Refusal
from evalsite.files.tables import Row
from suites.criteria.answers import CANNOT_JUDGE, Answer
from suites.criteria.base import Combined, Control
from suites.criteria.options import (
    MAX_OPTIONS,
    Offer,
    OptionsCriterion,
    checked_option,
    form_value,
    listed_in,
    option_key,
)
from suites.criteria.shown import Shown

NONE = "[]"
"""In a form, that no option applies."""


@dataclass(frozen=True)
class _Option:
    name: str
    written: str
    number: int
    """0 for the rubric's own, and otherwise its place among those added. Merged options take the earliest."""


@dataclass(frozen=True)
class _Options:
    by_name: dict[str, _Option]
    by_written: dict[str, _Option]
    """Both are by `option_key`."""


@lru_cache(maxsize=256)
def _options(declared: tuple[str, ...], added: tuple[tuple[str, str], ...]) -> _Options:
    by_name = {option_key(name): _Option(name, name, 0) for name in declared}
    by_written = dict(by_name)
    for number, (written, name) in enumerate(added, 1):
        option = by_name.setdefault(option_key(name), _Option(name, written, number))
        by_written.setdefault(option_key(written), option)
    return _Options(by_name, by_written)


class MultiChoiceCriterion(OptionsCriterion):
    title = "Any of several options"
    lists_findings = True
    may_be_empty = True

    type: Literal["multi_choice"]
    open: bool = False
    _added: tuple[tuple[str, str], ...] = PrivateAttr(())

    @model_validator(mode="after")
    def _offers_something(self) -> Self:
        if not self.options and not self.open:
            raise ValueError("it needs an option, unless it is open")
        return self

    def editor_fields(self) -> dict[str, str]:
        return {"options": "\n".join(self.options), "open": "on" * self.open}

    @classmethod
    def from_editor(cls, fields: Mapping[str, str]) -> dict[str, Any]:
        return {"options": cls.typed_options(fields), "open": bool(fields.get("open"))}

    @property
    def takes_new_options(self) -> bool:
        return self.open

    def with_added(self, added: Sequence[tuple[str, str]]) -> Self:
        grown = self.model_copy()
        grown._added = tuple(added)
        return grown

    @property
    def _known(self) -> _Options:
        return _options(self.options, self._added)

    def _ticked(self, answer: Any) -> list[str]:
        """By their present names, in the order of the list."""
        if not self.open:
            return list(answer)
        known, last = self._known, len(self._added) + 1
        found = [
            known.by_written.get(option_key(text)) or _Option(text, text, last) for text in answer["ticked"]
        ]
        return list(dict.fromkeys(option.name for option in sorted(found, key=lambda option: option.number)))

    def _stored(self, names: Sequence[str], offered: int | list[int]) -> Answer:
        listed, wanted = self._known.by_name, {option_key(name): name for name in names}
        ticked = [option.written for key, option in listed.items() if key in wanted]
        ticked += [name for key, name in wanted.items() if key not in listed]
        return {"ticked": ticked, "offered": offered} if self.open else ticked

    def new_options(self, answer: Any) -> list[str]:
        known = self._known.by_written
        return [text for text in answer["ticked"] if option_key(text) not in known]

    def reworded(self, answer: Any, change: Callable[[str], str]) -> Answer:
        return {
            **answer,
            "ticked": [text if text in self.options else change(text) for text in answer["ticked"]],
        }

    def _named(self, text: Any, hide: Callable[[str], str]) -> str:
        if not self.open or not isinstance(text, str):
            if (declared := self.declared(text)) is None:
                raise self.no_such_option(text)
            return declared
        try:
            key, known = option_key(name := checked_option(text)), self._known
        except Refusal as refusal:
            raise Refusal(f"{self.name}: {refusal}") from None
        if option := known.by_name.get(key) or known.by_written.get(key):
            return option.name
        # A rater sends back what they were shown, in which a model's name may have been masked.
        return next((added for added in self.added_options if option_key(hide(added)) == key), name)

    def checked(self, sent: Any, shown: Shown) -> Answer:
        if not isinstance(sent, list) or len(sent) > MAX_OPTIONS:
            raise Refusal(f"{self.name} takes a list of up to {MAX_OPTIONS} options, which may be empty.")
        answer = self._stored([self._named(text, shown.hide) for text in sent], len(self._added))
        if self.open and len(self._known.by_name) + len(self.new_options(answer)) > MAX_OPTIONS:
            raise Refusal(f"{self.name} has room for {MAX_OPTIONS} options. Choose among those that it has.")
        return answer

    def _as_read(self, name: str, shown: Shown) -> str:
        return name if name in self.options else shown.hide(name)

    def as_sent(self, answer: Any, shown: Shown) -> list[str]:
        return [self._as_read(name, shown) for name in self._ticked(answer)]

    def words(self, sent: list[str]) -> str:
        return ", ".join(sent) or "none"

    def details(self, shown: Shown) -> dict[str, Any]:
        return {"options": [self._as_read(name, shown) for name in self.share_names], "open": self.open}

    def _form_value(self, name: str) -> str:
        """An added option goes by its number, which holds while it is renamed and gives away no masked name."""
        option = self._known.by_name.get(option_key(name))
        if option and option.number:
            return f"[{option.number}]"
        return json.dumps([name], ensure_ascii=False) if name.startswith("[") else form_value(name)

    def _offers(self, shown: Shown) -> list[Offer]:
        return [Offer(self._form_value(name), self._as_read(name, shown)) for name in self.share_names]

    def control(self, shown: Shown) -> Control:
        offers = self._offers(shown)
        more = ", O to find or add one" if self.open else ", O to find one" * (len(offers) > 9)
        return Control(f"{self.description} Press a digit to tick, 0 for none{more}.".strip(), offers)

    def from_form(self, values: Sequence[str]) -> Any:
        """Each value is an option, or a JSON list of options and of added ones' numbers."""
        if CANNOT_JUDGE in values:
            return None
        names = {number: name for number, (_, name) in enumerate(self._added, 1)}
        entries = (entry for value in values for entry in listed_in(value))
        return [names.get(entry, entry) if type(entry) is int else entry for entry in entries]

    def to_form(self, sent: list[str]) -> list[str]:
        return [self._form_value(name) for name in sent] or [NONE]

    def offered(self, answer: Any) -> list[str]:
        offered = answer["offered"] if self.open else 0
        numbers = offered if isinstance(offered, list) else range(1, offered + 1)
        had = {option_key(name) for at, (_, name) in enumerate(self._added, 1) if at in numbers}
        return [option.name for key, option in self._known.by_name.items() if option.number and key in had]

    def parts(self, answer: Any) -> dict[str, bool]:
        listed = dict.fromkeys((*self.options, *self.offered(answer)), False)
        return listed | dict.fromkeys(self._ticked(answer), True)

    def whole(self, parts: Mapping[str, Any]) -> Answer:
        added = [option for option in self._known.by_name.values() if option.number]
        left = [option.number for option in added if parts.get(option.name) is False]
        last = max(left, default=0)
        gaps = any(option.number < last and option.name not in parts for option in added)
        return self._stored([name for name, ticked in parts.items() if ticked], left if gaps else last)

    def as_offered(self, answer: Any, offered: Any) -> Answer:
        had = {option_key(name) for name in self._ticked(offered)}
        numbers = [at for at, (_, name) in enumerate(self._added, 1) if option_key(name) in had]
        in_a_row = len(numbers) == max(numbers, default=0)
        return self._stored(self._ticked(answer), len(numbers) if in_a_row else numbers)

    def combine(self, answers: Sequence[Answer], tolerance: float) -> Combined:
        """An option that only one of several reviewers had before them is not agreed on that one's word."""
        combined = super().combine(answers, tolerance)
        given = [self.parts(answer) for answer in answers if answer is not None]
        if len(given) < 2:
            return combined
        alone = {
            name for name, ticked in combined.agreed.items() if ticked and sum(name in p for p in given) == 1
        }
        if not alone:
            return combined
        if len(given) > 2:
            agreed = combined.agreed | dict.fromkeys(alone, False)
            return Combined(agreed, combined.disputed, None if combined.disputed else self.whole(agreed))
        return Combined({name: part for name, part in combined.agreed.items() if name not in alone}, True)

    def matches(self, answer: Answer, reference: Answer, tolerance: float) -> list[bool]:
        """Options that neither ticked do not count, or ticking nothing in a long list would pass."""
        if answer is None or reference is None:
            return [] if reference is None else [False]
        own, wanted = self.parts(answer), self.parts(reference)
        both = [(own.get(name, False), ticked) for name, ticked in wanted.items()]
        return [first == second for first, second in both if first or second] or [True]

    def label(self, code: float) -> str:
        return "ticked" if code > 0.5 else "not ticked"

    @property
    def share_names(self) -> tuple[str, ...]:
        return tuple(option.name for option in self._known.by_name.values())

    @property
    def added_options(self) -> tuple[str, ...]:
        return self.share_names[len(self.options) :]

    def shares(self, answer: Any) -> dict[str, float]:
        listed = self._known.by_name
        return {
            name: float(ticked) for name, ticked in self.parts(answer).items() if option_key(name) in listed
        }

    # A judge is asked about the rubric's own options alone, so that its prompt stays the one that was calibrated.

    def judge_notes(self, shown: Shown) -> list[str]:
        return [f"List all that apply, or none, of: {json.dumps(self.options, ensure_ascii=False)}"]

    def judge_form(self, shown: Shown) -> str:
        return "<a list of those of its options that apply, which may be empty>"

    def judge_schema(self, shown: Shown) -> dict[str, Any]:
        listed = {"enum": list(self.options)} if self.options else {}
        return {"type": "array", "items": {"type": "string", **listed}}

    def from_judge(self, given: Any, shown: Shown) -> Answer:
        if not isinstance(given, list):
            raise Refusal(f"{self.name} is {json.dumps(given)[:40]}, not a list of its options")
        names = [self.declared(text) for text in given]
        if None in names and not self.open:
            raise Refusal(f"{self.name} has no option {json.dumps(given[names.index(None)])[:40]}")
        return self._stored([name for name in names if name], 0)

    def for_judge(self, answer: Any, shown: Shown) -> list[str]:
        return [name for name in self._ticked(answer) if name in self.options]

    def expectation(self, written: Any, shown: Shown) -> Answer:
        for text in written if isinstance(written, list) else ():
            if self.declared(text) is None:
                raise self.no_such_option(text)
        return self.from_judge(written, shown)

    def gold_expectation(self, reference: Any) -> Answer:
        return self._stored(self.for_judge(reference, Shown()), 0)

    def read_cell(self, row: Row) -> list[Any] | None:
        if not (text := row.text(self.name).strip()):
            return None
        if self.declared(text):
            return [text]
        return None if text == "null" else row.entries(self.name)

    def read_judged_cell(self, row: Row, shown: Shown) -> Answer:
        try:
            return self.from_judge(self.read_cell(row), shown)
        except Refusal:
            return None

    def from_label(self, label: str) -> list[Any]:
        return [self._named(text, str) for text in listed_in(label)]
