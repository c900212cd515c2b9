"""What a rubric is, and the rules that follow from it alone."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.resources import files
from statistics import fmean
from typing import Annotated, Literal, Self

import yaml
from pydantic import BeforeValidator, Field, SerializeAsAny, field_validator, model_validator

from evalsite.files.yaml_files import parse_yaml
from suites.criteria.answers import PREFERENCE, Answer, Answers, share_key
from suites.criteria.base import Criterion
from suites.criteria.bounds import SHARE, Bounds
from suites.criteria.fields import Scale, Section, column_key
from suites.criteria.registry import criterion_from
from suites.criteria.shown import Shown

MAX_CRITERIA = 30
SUBJECTS = {
    "output": "One output",
    "pair": "Two outputs, side by side",
    "case": "The case alone, to label it",
}


class Rubric(Section):
    name: str = Field(min_length=1, max_length=100)
    subject: Literal["output", "pair", "case"] = "output"
    """What is shown."""
    scale: Scale | None = None
    criteria: tuple[Annotated[SerializeAsAny[Criterion], BeforeValidator(criterion_from)], ...]

    @field_validator("name")
    @classmethod
    def _can_stand_in_an_address(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w .-]*", name):
            raise ValueError("may hold only letters, digits, spaces, dots, hyphens and underscores")
        return name

    @model_validator(mode="after")
    def _criteria_fit_together(self) -> Self:
        if not 1 <= len(self.criteria) <= MAX_CRITERIA:
            raise ValueError(f"it needs 1 to {MAX_CRITERIA} criteria, and has {len(self.criteria)}")
        seen = set()
        for criterion in self.criteria:
            if column_key(criterion.name) in seen:
                raise ValueError(f"two criteria are named {criterion.name!r}")
            seen.add(column_key(criterion.name))
            if self.subject not in criterion.subjects:
                raise ValueError(
                    f"{criterion.name!r} is of type {criterion.type}, "
                    f"which needs the subject {' or '.join(criterion.subjects)}"
                )
            if self.of_cases and criterion.corrects_output:
                raise ValueError(
                    f"{criterion.name!r} starts from the output, and a rubric for cases shows none"
                )
            criterion.join(self.scale, alone=len(self.criteria) == 1)
        if self.pairwise and self.scale:
            raise ValueError("pairs are scored by their wins, so it takes no scale")
        return self

    @cached_property
    def by_name(self) -> dict[str, Criterion]:
        return {criterion.name: criterion for criterion in self.criteria}

    @property
    def pairwise(self) -> bool:
        return self.subject == "pair"

    @property
    def of_cases(self) -> bool:
        return self.subject == "case"

    @property
    def outputs_shown(self) -> int:
        return {"case": 0, "output": 1, "pair": 2}[self.subject]

    @property
    def is_one_choice(self) -> bool:
        """Whether all that it asks is the `choice` of the API, which is the `winner` of files and judges."""
        return self.criteria[0].field_name == "choice"

    @cached_property
    def bounds(self) -> Bounds:
        """Of the overall score. Its step is the mean of the criteria's, so a yes or no spans the whole scale."""
        ends = Bounds(self.scale.min, self.scale.max) if self.scale else SHARE
        if not self.has_overall:
            return ends
        steps = [own.step_on(ends) for own in self.scored.values()]
        return replace(ends, step=round(fmean(steps, [self.by_name[name].weight for name in self.scored]), 9))

    @cached_property
    def scored(self) -> dict[str, Bounds]:
        """The criteria that have a score."""
        return {criterion.name: bounds for criterion in self.criteria if (bounds := criterion.bounds)}

    @property
    def has_overall(self) -> bool:
        return any(self.by_name[name].weight for name in self.scored)

    @property
    def scores_say_more(self) -> bool:
        """Whether the criteria's own scores say anything that the overall score does not."""
        return bool(self.scored) and not (self.has_overall and [*self.scored.values()] == [self.bounds])

    @property
    def has_strengths(self) -> bool:
        return any(criterion.strongest > 1 for criterion in self.criteria)

    @property
    def widest_tolerance(self) -> int:
        return max(criterion.tolerances[-1] for criterion in self.criteria)

    @property
    def default_tolerance(self) -> int:
        return min(
            self.scale.usual_tolerance if self.scale and self.scale.is_slider else 1, self.widest_tolerance
        )

    @property
    def needs_checklist(self) -> bool:
        return any(criterion.needs_checklist for criterion in self.criteria)

    @property
    def correcting(self) -> list[Criterion]:
        """The criteria whose answers are versions of the output."""
        return [criterion for criterion in self.criteria if criterion.corrects_output]

    @property
    def scripts(self) -> list[str]:
        return list(dict.fromkeys(path for c in self.criteria if c.needs_static_files for path in c.scripts))

    @property
    def styles(self) -> list[str]:
        return list(dict.fromkeys(path for c in self.criteria if c.needs_static_files for path in c.styles))

    @cached_property
    def open_criteria(self) -> tuple[Criterion, ...]:
        return tuple(criterion for criterion in self.criteria if criterion.takes_new_options)

    def with_added(self, added: Sequence[tuple[str, str, str]]) -> "Rubric":
        """A copy that knows the options that raters added, each as its criterion, first spelling and present name."""
        criteria = tuple(
            criterion.with_added(
                [(written, name) for owner, written, name in added if owner == criterion.name]
            )
            for criterion in self.criteria
        )
        # A plain copy would keep what the properties have cached.
        fields = {name: getattr(self, name) for name in Rubric.model_fields}
        fields["criteria"] = criteria
        return Rubric.model_construct(self.model_fields_set, **fields)

    def applicable(self, tags: Mapping[str, str]) -> tuple[Criterion, ...]:
        """The criteria on which a case with these tags is scored, in the rubric's order."""
        if self.asks_all_cases_alike:
            return self.criteria
        return tuple(criterion for criterion in self.criteria if criterion.applies(tags))

    @cached_property
    def asks_all_cases_alike(self) -> bool:
        return not any(criterion.for_some_cases for criterion in self.criteria)

    def among(self, answers: Mapping[str, Answer]) -> Iterable[tuple[Criterion, Answer]]:
        """The criteria that were asked, in the rubric's order, with their answers."""
        return [
            (criterion, answers[criterion.name]) for criterion in self.criteria if criterion.name in answers
        ]

    def as_sent(self, answers: Mapping[str, Answer], shown: Shown) -> Answers:
        return {
            c.name: None if given is None else c.as_sent(given, shown) for c, given in self.among(answers)
        }

    def numbers(self, answers: Mapping[str, Answer]) -> dict[str, float | None]:
        """All that statistics see of stored answers: scores by criterion, and shares by `share_key`."""
        found: dict[str, float | None] = {}
        for criterion, answer in self.among(answers):
            if criterion.name in self.scored:
                found[criterion.name] = None if answer is None else criterion.score(answer)
            shares = dict.fromkeys(criterion.share_names) if answer is None else criterion.shares(answer)
            for option, share in shares.items():
                found[share_key(criterion.name, option)] = share
        return found

    def to_yaml(self) -> str:
        data = self.model_dump(exclude_defaults=True)
        return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=100)


PAIRWISE = Rubric.model_validate(
    {"name": "pairwise", "subject": "pair", "criteria": [{"name": PREFERENCE, "type": "preference"}]}
)
"""What `--pairwise` asks."""


def parse_rubric(yaml_text: str) -> Rubric:
    return parse_yaml(yaml_text, Rubric, "rubric")


def standard_rubric() -> Rubric:
    """The rubric named `standard`, which every project can use without adding it."""
    return parse_rubric(files("suites.rubrics").joinpath("standard.yaml").read_text(encoding="utf-8"))
