"""A critique, or a corrected output.

A rater's answer is stored as a string. A correction that holds masked names is stored as `{"text", "masked"}`: with
the names put back, and as it was typed. Masking it afresh could miss a name whose sentence the rater had changed.
An agreed answer is a list of every rater's.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from evalsite.errors import Refusal
from evalsite.files.tables import Row
from evalsite.text.characters import replace_unstorable
from evalsite.text.masked_edits import with_names
from suites.criteria.answers import CANNOT_JUDGE, Answer
from suites.criteria.base import Combined, Control, Criterion
from suites.criteria.shown import Shown

MAX_TEXT = 10_000
"""A correction may be this much longer than its output."""


class TextCriterion(Criterion):
    title = "Text: a critique or a corrected output"
    scripts = ("criteria/text.js",)
    styles = ("criteria/text.css",)
    in_own_words = True

    type: Literal["text"]
    required: bool = False
    prefill: Literal["output"] | None = None

    def editor_fields(self) -> dict[str, str]:
        return {"required": "on" * self.required, "prefill": self.prefill or ""}

    @classmethod
    def from_editor(cls, fields: Mapping[str, str]) -> dict[str, Any]:
        return {"required": bool(fields.get("required")), "prefill": fields.get("prefill") or None}

    @property
    def needs_answer(self) -> bool:
        return self.required

    @property
    def corrects_output(self) -> bool:
        return self.prefill is not None

    def _longest(self, shown: Shown) -> int:
        # The masked length, since the stored one would tell a rater how long a name is.
        return MAX_TEXT + (len(shown.answer.shown) if self.prefill else 0)

    def checked(self, sent: Any, shown: Shown) -> Answer:
        if not isinstance(sent, str) or replace_unstorable(sent) != sent:
            raise Refusal(f"{self.name} takes text, with no NUL or broken character.")
        if not (text := self._tidy(sent)):
            if self.required:
                raise Refusal(f"Write something, or say “cannot judge”, for {self.name}.")
            return None
        if len(text) > (longest := self._longest(shown)):
            raise Refusal(f"{self.name} holds up to {longest:,} characters, and this has {len(text):,}.")
        named = self._tidy(with_names(text, shown.answer)) if self.prefill else text
        return text if named == text else {"text": named, "masked": text}

    def _tidy(self, text: str) -> str:
        """A browser changes line ends. An output's first line may be indented code."""
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        return text.rstrip() if self.prefill else text.strip()

    def as_sent(self, answer: Any, shown: Shown) -> Answer:
        if isinstance(answer, list):
            return [self.as_sent(each, shown) for each in answer]
        if isinstance(answer, dict):
            answer = answer["masked" if shown.names_in else "text"]
        return shown.hide(answer)

    def reworded(self, answer: Any, change: Callable[[str], str]) -> Answer:
        if isinstance(answer, list):
            return [self.reworded(each, change) for each in answer]
        return (
            {key: change(text) for key, text in answer.items()}
            if isinstance(answer, dict)
            else change(answer)
        )

    def corrections(self, sent: Any, output: str) -> list[str]:
        texts = dict.fromkeys(sent if isinstance(sent, list) else [sent])
        return [text for text in texts if self.prefill and text.strip() != self._tidy(output).strip()]

    def words(self, sent: Any) -> str:
        return "\n\n".join(sent) if isinstance(sent, list) else sent

    def details(self, shown: Shown) -> dict[str, Any]:
        return super().details(shown) | {"max_length": self._longest(shown)}

    def control(self, shown: Shown) -> Control:
        how = f"Press W to {'correct the response' if self.prefill else 'write'}, and Esc to stop."
        return Control(f"{self.description} {how}".strip(), shown.answer.shown if self.prefill else "")

    def from_form(self, values: Sequence[str]) -> str | None:
        return None if values[-1] == CANNOT_JUDGE else values[-1]

    def to_form(self, sent: str) -> str:
        # `checked` takes the space off again.
        return f"{sent} " if sent == CANNOT_JUDGE else sent

    def parts(self, answer: Any) -> dict[str, Any]:
        return {}

    def combine(self, answers: Sequence[Answer], tolerance: float) -> Combined:
        return Combined({}, False, [answer for answer in answers if answer is not None] or None)

    @property
    def level(self) -> None:
        return None

    def judge_notes(self, shown: Shown) -> list[str]:
        if self.prefill:
            return ["Write out the whole response with its faults corrected, changing nothing else."]
        return ["Answer in a few sentences." + ("" if self.required else " It may be empty.")]

    def judge_form(self, shown: Shown) -> str:
        return '"<the corrected response>"' if self.prefill else '"<text>"'

    def judge_schema(self, shown: Shown) -> dict[str, Any]:
        return {"type": "string"}

    def from_judge(self, given: Any, shown: Shown) -> Answer:
        """An empty text or a broken character must not cost the verdict its scores."""
        if not isinstance(given, str):
            raise Refusal(f"{self.name} is not text")
        return self.checked(replace_unstorable(given), shown) if given.strip() else None

    def for_judge(self, answer: Any, shown: Shown) -> Any:
        return self.as_sent(answer[0] if isinstance(answer, list) else answer, shown)

    def expectation(self, written: Any, shown: Shown) -> Any:
        raise Refusal(f"{self.name} is text, which has no right answer to expect.")

    def read_cell(self, row: Row) -> str | None:
        text = row.prose(self.name)
        return text if text.strip() else None

    def from_label(self, label: str) -> str:
        return label
