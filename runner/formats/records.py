"""What every reader yields."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
STATUSES = ("ok", "empty", "cut", "refused", "timed_out", "context_full", "error")


# Neither this, `OutputRecord` nor `Record` is frozen, since each would be five times as slow to create.
@dataclass(slots=True)
class CaseRecord:
    """A blank field is one that the file does not state. With no id, the content names the case."""

    case_id: str = ""
    messages: Sequence[Json] = ()
    context: str = ""
    reference: str = ""
    notes: str = ""
    tags: Mapping[str, str] = field(default_factory=dict)
    tools: Sequence[Json] = ()
    attachments: Sequence[Any] = ()
    """File names, as a list or as the text of a cell."""
    document: str = ""
    """A hash of what the prompt was made from, for a tool that words a case anew for each model."""
    checklist: Sequence[Json] = ()


@dataclass(frozen=True, slots=True)
class Score:
    """Another tool's own score of an output. None is a score that is not a number."""

    name: str
    value: float | None
    explanation: str = ""


@dataclass(slots=True)
class OutputRecord:
    model: str
    text: str = ""
    repeat: int | None = None
    run: str = ""
    """Tells apart two runs of one model in the same file."""
    reasoning: str = ""
    tool_calls: Sequence[Json] = ()
    turns: Sequence[Json] = ()
    """The messages between the case and the final reply."""
    attachments: Sequence[Any] = ()
    status: str = ""
    """One of `STATUSES`, or blank to have it follow from the other fields."""
    error: str = ""
    """Why there is no reply. Blank for a reply, even an empty one."""
    finish_reason: str = ""
    model_answered: str = ""
    latency_ms: float | None = None
    first_token_ms: float | None = None
    tokens_estimated: bool = False
    prompt_tokens: int | None = None
    reasoning_tokens: int | None = None
    final_tokens: int | None = None
    counted_prompt_tokens: int | None = None
    counted_completion_tokens: int | None = None
    cost: float | None = None
    own_prompt: Sequence[Json] = ()
    """What the tool really sent, where that differs from the case. Raters never see it."""
    scores: Sequence[Score] = ()


@dataclass(frozen=True, slots=True)
class Vote:
    """A rating of a record's one output, or a choice between its two."""

    rater: str
    winner: str = ""
    scores: Mapping[str, str] = field(default_factory=dict)
    """By criterion: a number or a label, as the file spells it."""
    comment: str = ""
    by_model: bool = False
    """Whether a model made the choice. It is then a judge's verdict, and never counts as a person's."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """What was written, by the name of its box. Any that the rubric has no criterion for join the comment."""
    marks: Mapping[str, Sequence[Json]] = field(default_factory=dict)
    """By criterion: the spans marked in the output, each with its `quote`."""

    @property
    def empty(self) -> bool:
        """An empty vote means "no errors found" in a file of marked errors, and nothing in any other."""
        return not (self.winner or self.scores or self.texts or self.marks)


@dataclass(slots=True)
class Record:
    line: int
    case: CaseRecord
    outputs: Sequence[OutputRecord]
    votes: Sequence[Vote] = ()


def content_id(*content: object) -> str:
    """A case id for a file that gives none, the same whatever the order of its rows."""
    text = json.dumps(content, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
