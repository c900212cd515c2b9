"""A rubric as the editor holds it: what was typed, which need not be valid yet."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from evalsite.errors import Refusal
from evalsite.files.yaml_files import validate
from suites.criteria.registry import DEFAULT_TYPE, TYPES
from suites.rubrics.spec import MAX_CRITERIA, SUBJECTS, Rubric

_WHOLE = re.compile(r"-?[0-9]{1,3}")
_SHARED_FIELDS = ("name", "description", "weight", "applies_to", "type")
_HISTORY = TypeAdapter(dict[str, dict[str, str]])


@dataclass
class CriterionDraft:
    name: str = ""
    description: str = ""
    weight: str = "1"
    applies_to: str = ""
    type: str = DEFAULT_TYPE
    own: dict[str, str] = field(default_factory=dict)
    """The fields that its type adds, by their names without the criterion's number."""
    earlier: dict[str, dict[str, str]] = field(default_factory=dict)
    """The types that it had before, oldest first, each with its fields. Choosing one again brings them back."""

    @classmethod
    def posted(cls, fields: Mapping[str, str], types: Collection[str]) -> Self:
        """From its fields in the editor. `types` are those that suit the rubric's subject."""
        own = dict(fields)
        name, description, weight, applies_to, chosen = (own.pop(key, "") for key in _SHARED_FIELDS)
        try:
            earlier = _HISTORY.validate_json(own.pop("history", ""))
        except ValidationError:
            earlier = {}
        if earlier:
            shown = list(earlier)[-1]
            earlier[shown] = own
        chosen = next(each for each in (chosen, *reversed(earlier), *types) if each in types)
        if chosen in earlier:
            # One list of options serves every type that has options, so its latest wording wins.
            own = earlier.pop(chosen) | {key: text for key, text in own.items() if key == "options"}
        return cls(name, description, weight, applies_to, chosen, own, earlier)

    @property
    def history(self) -> str:
        """For a hidden field. The last type is the one shown, whose fields the form posts itself."""
        return json.dumps(self.earlier | {self.type: {}}, ensure_ascii=False)

    @property
    def template(self) -> list[str]:
        return [f"criteria/{self.type}/fields.html", "criteria/fields.html"]


@dataclass
class RubricDraft:
    name: str = ""
    lowest: str = "1"
    highest: str = "5"
    criteria: list[CriterionDraft] = field(default_factory=lambda: [CriterionDraft()])
    subject: str = "output"

    @classmethod
    def of(cls, rubric: Rubric) -> Self:
        criteria = [
            CriterionDraft(
                c.name,
                c.description,
                str(c.weight).removesuffix(".0"),
                ", ".join(c.applies_to),
                c.type,
                c.editor_fields(),
            )
            for c in rubric.criteria
        ]
        lowest, highest = (str(rubric.scale.min), str(rubric.scale.max)) if rubric.scale else ("", "")
        return cls(rubric.name, lowest, highest, criteria, rubric.subject)

    @classmethod
    def posted(cls, form: Mapping[str, str]) -> Self:
        """From the editor's fields, which are named `0-name`, `0-level-5` and so on."""
        typed = {key: form[key].replace("\r\n", "\n").replace("\0", "").strip() for key in form}
        subject = typed["subject"] if typed.get("subject") in SUBJECTS else "output"
        draft = cls(typed.get("name", ""), typed.get("lowest", ""), typed.get("highest", ""), [], subject)
        for index in range(MAX_CRITERIA):
            if f"{index}-name" in typed:
                start = f"{index}-"
                own = {key.removeprefix(start): text for key, text in typed.items() if key.startswith(start)}
                draft.criteria.append(CriterionDraft.posted(own, draft.types))
        return draft

    @property
    def types(self) -> dict[str, str]:
        """Those that suit the subject, with their titles."""
        return {name: each.title for name, each in TYPES.items() if self.subject in each.subjects}

    @property
    def points(self) -> range:
        if not (_WHOLE.fullmatch(self.lowest) and _WHOLE.fullmatch(self.highest)):
            return range(0)
        return range(int(self.lowest), int(self.highest) + 1)

    @property
    def rows(self) -> list[tuple[CriterionDraft, Any]]:
        """Each criterion with what its type's fields need."""
        return [(each, TYPES[each.type].editor_view(each.own, self.points)) for each in self.criteria]

    def rearrange(self, action: str) -> int:
        """Carry out `add`, `remove-N` or `raise-N`, and give the place of the criterion to go on with."""
        verb, _, number = action.partition("-")
        index = int(number) if _WHOLE.fullmatch(number) else -1
        if verb == "add" and len(self.criteria) < MAX_CRITERIA:
            self.criteria.append(CriterionDraft(type=next(iter(self.types))))
            return len(self.criteria) - 1
        if verb == "remove" and 0 <= index < len(self.criteria):
            del self.criteria[index]
        elif verb == "raise" and 0 < index < len(self.criteria):
            self.criteria.insert(index - 1, self.criteria.pop(index))
        return max(index - 1, 0)

    def to_preview(self) -> Rubric:
        """As `to_rubric`, with stand-ins for the names that are not typed yet."""
        named = [replace(c, name=c.name or f"Criterion {n}") for n, c in enumerate(self.criteria, 1)]
        return replace(self, name="preview", criteria=named).to_rubric()

    def to_rubric(self) -> Rubric:
        criteria = []
        for number, criterion in enumerate(self.criteria, 1):
            if not any(
                [criterion.name, criterion.description, criterion.applies_to, *criterion.own.values()]
            ):
                continue
            if not criterion.name:
                raise Refusal(f"Criterion {number} needs a name.")
            shared = {key: text for key in _SHARED_FIELDS if (text := getattr(criterion, key))}
            criteria.append(shared | TYPES[criterion.type].from_editor(criterion.own))
        has_scale = self.subject != "pair" and (self.lowest or self.highest)
        scale = {"min": self.lowest, "max": self.highest} if has_scale else None
        whole = {"name": self.name, "subject": self.subject, "scale": scale, "criteria": criteria}
        return validate(whole, Rubric, "rubric")
