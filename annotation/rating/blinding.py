"""All that a rater's browser or token is given. It is built from named fields, so nothing else can leak."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from django.db.models import QuerySet

from annotation.models.gold import Gold
from annotation.models.queues import Item, Queue, Subject
from annotation.models.ratings import Assignment, Rating, Seat
from annotation.rating.answers import Given, scores_or_choice
from annotation.rating.attachments import (
    CASE,
    Address,
    Media,
    address_under,
    media_by_place,
    message_place,
    output_place,
)
from annotation.rating.consensus import reviews_used
from evalsite.db.prepared import Slot, prepared
from evalsite.text.masking import Mask, Reach, mask_for
from evalsite.text.positions import Replacement
from grading.models.samples import SampleRun
from runner.formats.reasoning import without_reasoning
from runner.models.pairs import Pair
from runner.models.runs import Output, Run
from runner.outputs.topics import fitted, name_rows, names_in
from runner.providers.parts import is_step
from suites.cases.checklists import Checklist
from suites.criteria.answers import Answers
from suites.criteria.base import Criterion
from suites.criteria.shown import Shown
from suites.media.inline import inline_file
from suites.models.cases import Case

DEFAULT_QUESTION = "Which response is better?"
DECIDING = (Seat.ADJUDICATION, Seat.RECONCILIATION)
Hide = Callable[[str], str]


@dataclass(frozen=True)
class BlindToolCall:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Message:
    role: str
    content: str
    tool_calls: tuple[BlindToolCall, ...] = ()
    tool_call_id: str | None = None
    attachments: tuple[Media, ...] = ()


@dataclass(frozen=True)
class BlindOutput:
    text: str
    tool_calls: tuple[BlindToolCall, ...]
    turns: tuple[Message, ...]
    """What passed between the case and this final reply, such as an agent's tool steps."""
    attachments: tuple[Media, ...]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str


@dataclass(frozen=True)
class BlindText:
    """A case and its outputs, from left to right."""

    messages: tuple[Message, ...]
    context: str
    reference: str
    notes: str
    checklist: Checklist
    tools: tuple[Tool, ...]
    attachments: tuple[Media, ...]
    outputs: tuple[BlindOutput, ...]


@dataclass(frozen=True)
class BlindCriterion:
    name: str
    description: str
    levels: dict[int, str]
    type: str
    details: dict[str, Any]
    """What else its type needs a rater to know."""
    agreed_parts: dict[str, Any]
    """Of a disputed answer, the parts on which an adjudicator has no say."""


@dataclass(frozen=True)
class BlindRating(Given):
    """Someone's rating without their name. `choice` is in the sides of whoever is reading it."""

    scores: Answers | None
    choice: str | None
    comment: str
    saw_other_way_round: bool


@dataclass(frozen=True)
class BlindItem(BlindText):
    assignment: str
    seat: str
    practice: bool
    question: str | None
    scale: dict[str, int] | None
    criteria: tuple[BlindCriterion, ...]
    disputed: tuple[str, ...]
    reviews: tuple[BlindRating, ...]


class _CallNumbers(dict[str, str]):
    """Providers' tool-call ids have telling prefixes, so calls are numbered afresh."""

    def __missing__(self, original: str) -> str:
        return self.setdefault(original, f"call_{len(self) + 1}")


def _calls(
    calls: Sequence[Mapping[str, Any]], numbers: _CallNumbers, hide: Hide
) -> tuple[BlindToolCall, ...]:
    return tuple(
        BlindToolCall(
            numbers[str(call.get("id") or len(numbers))],
            hide(str(call.get("function", {}).get("name", ""))),
            hide(str(call.get("function", {}).get("arguments", ""))),
        )
        for call in calls
    )


def _content(content: Any) -> str:
    if isinstance(content, list):
        return "\n\n".join(
            str(part.get("text") or f"[{part.get('type')}]") for part in content if not inline_file(part)
        )
    return content or ""


def _message(message: Mapping[str, Any], numbers: _CallNumbers, hide: Hide) -> Message:
    answers = message.get("tool_call_id")
    return Message(
        message["role"],
        hide(_content(message.get("content"))),
        _calls(message.get("tool_calls") or (), numbers, hide),
        numbers[str(answers)] if answers else None,
    )


def _reach(queue: Queue) -> Reach:
    return Reach.MENTIONS if queue.mask_names else Reach.NOTHING if queue.show_identity else Reach.SELF


def _followed_by(queue: Queue) -> list[Queue]:
    """A session follows the queues that hold its items, so that the two always show the same text."""
    if queue.kind != Queue.Kind.SESSION:
        return [queue]
    same = Item.objects.filter(queue.same_kind, **{f"{queue.rates}__in": queue.items.values(queue.rates)})
    return list(Queue.objects.filter(kind=Queue.Kind.REVIEW, pk__in=same.values("queue"))) or [queue]


@prepared
def _sample_names() -> QuerySet[Run, tuple[Any, ...]]:
    return name_rows(Run.objects.filter(pk__in=SampleRun.objects.filter(sample=Slot("sample")).values("run")))


def names_to_mask(queue: Queue) -> list[str]:
    """Its models' names, with those that they have been given since and those behind an application's."""
    if queue.sample_id:
        rows = _sample_names(sample=queue.sample_id)
    else:
        runs = Run.objects.filter(version__suite__in=queue.items.values("case__suite"))
        rows = list(name_rows(runs.filter(model__in=queue.model_names)))
    return sorted({*queue.model_names, *names_in(rows)})


def mask_of(queue: Queue, gold: Gold | None = None, reach: Reach | None = None) -> Mask:
    """What is masked in this queue's outputs. A gold item can come from models that the queue does not hold."""
    followed = _followed_by(queue)
    sources = {queue, *followed, *([gold.item.queue] if gold else [])}
    models = {name for source in sources for name in names_to_mask(source)}
    return mask_for(*sorted(models), reach=reach or max(map(_reach, followed)))


def _hider(queue: Queue, about: Subject | Rating, reach: Reach | None = None) -> Hide:
    """Most ratings have no words to hide, so the item's outputs are loaded on first use."""
    mask = cache(lambda: _mask_on(queue, about, reach))
    return lambda text: text and mask().hide(text)


def names_hider(queue: Queue, about: Subject | Rating) -> Hide:
    """For what was written with the model's name in view. It masks whatever the queue's setting."""
    return _hider(queue, about, Reach.COMMENTS)


def _output(
    output: Output, numbers: _CallNumbers, mask: Mask | None, media: tuple[Media, ...]
) -> BlindOutput:
    hide, in_step = (mask.hide, mask.hide_in_step) if mask else (str, str)
    text, before = (
        (output.answer, without_reasoning(output.turns)[0]) if mask else (output.text, output.turns)
    )
    turns = tuple(_message(turn, numbers, in_step if is_step(turn) else hide) for turn in before)
    return BlindOutput(hide(text), _calls(output.tool_calls, numbers, in_step), turns, media)


def blind_text(
    case: Case, outputs: Sequence[Output], mask: Mask | None = None, address: Address | None = None
) -> BlindText:
    """`address` says where this reader may fetch each attachment. Without it they are left out.

    A reader with no `mask` is a lead, who gets the text as it is stored, with any reasoning that it holds.
    """
    mask = fitted(mask, case, outputs) if mask else None
    numbers, hide = _CallNumbers(), mask.hide if mask else str
    # A user's "I am Claude" is no model's statement about itself.
    hide_for_user = hide if mask and mask.reach > Reach.SELF else str
    # The earlier steps of a trace are the model's own work.
    in_step = mask.hide_in_step if mask else str
    media = media_by_place(address, case, outputs) if address else {}
    messages = tuple(
        replace(
            _message(
                message,
                numbers,
                hide_for_user if message["role"] == "user" else in_step if is_step(message) else hide,
            ),
            attachments=media.get(message_place(index), ()),
        )
        for index, message in enumerate(without_reasoning(case.messages)[0] if mask else case.messages)
    )
    functions = [tool.get("function", tool) for tool in case.tools]
    return BlindText(
        messages=messages,
        context=case.context,
        # People who label the case itself are making its reference, and the old one would sway them.
        reference=case.reference if outputs else "",
        notes=case.notes,
        checklist=case.checklist,
        tools=tuple(Tool(tool.get("name", ""), tool.get("description", "")) for tool in functions),
        attachments=media.get(CASE, ()),
        outputs=tuple(
            _output(output, _CallNumbers(numbers), mask, media.get(output_place(side), ()))
            for side, output in enumerate(outputs)
        ),
    )


@prepared
def _pair() -> QuerySet[Pair]:
    return Pair.objects.filter(pk=Slot("pk")).select_related("a__case", "b")


@prepared
def _single() -> QuerySet[Output]:
    return Output.objects.filter(pk=Slot("pk")).select_related("case")


def case_and_outputs(subject: Subject, swapped: bool = False) -> tuple[Case, list[Output]]:
    """The rows behind an item, with its outputs from left to right."""
    if subject.pair_id:
        (pair,) = _pair(pk=subject.pair_id)
        return pair.a.case, [pair.b, pair.a] if swapped else [pair.a, pair.b]
    if not subject.output_id:
        return subject.case, []
    return case_with([subject.output_id])


def case_with(output_ids: Sequence[int]) -> tuple[Case, list[Output]]:
    outputs = [output for pk in output_ids for output in _single(pk=pk)]
    return outputs[0].case, outputs


def _mask_on(queue: Queue, about: Subject | Rating, reach: Reach | None = None) -> Mask:
    """What is masked in the outputs of one item."""
    gold = about.gold if isinstance(about, Rating) else about if isinstance(about, Gold) else None
    subject = about.subject if isinstance(about, Rating) else about
    return fitted(mask_of(queue, gold, reach), *case_and_outputs(subject))


def shown_to(queue: Queue, assignment: Assignment, load: Callable[[], Subject] | None = None) -> Shown:
    """`load` is for a caller with a quicker way to the assignment's subject."""
    rows = cache(lambda: case_and_outputs(load() if load else assignment.subject, assignment.swapped))

    def mask() -> Mask:
        return fitted(mask_of(queue, assignment.gold), *rows())

    return Shown(
        rows,
        assignment.swapped,
        lambda text: text and mask().hide(text),
        lambda text: mask().replacements(text),
    )


def shown_to_reader(queue: Queue, about: Subject | Rating, swapped: bool, hide: Hide) -> Shown:
    """For a rater who reads an answer about an item. `hide` is for the answer's own words."""

    def subject() -> Subject:
        return about.subject if isinstance(about, Rating) else about

    def names_in(text: str) -> list[Replacement]:
        return _mask_on(queue, about).replacements(text)

    return Shown(lambda: case_and_outputs(subject(), swapped), swapped, hide, names_in)


def shown_to_lead(subject: Subject, swapped: bool = False) -> Shown:
    return Shown(lambda: case_and_outputs(subject, swapped), swapped)


def blind_rating(queue: Queue, rating: Rating, swapped: bool, *, own: bool = False) -> BlindRating:
    """A person's `own` words are not masked, or correcting their rating would store the mask in their place."""
    # A lead's resolution or an imported rating may have been written with the model's name in view.
    hide = str if own else _hider(queue, rating) if rating.assignment_id else names_hider(queue, rating)
    given = scores_or_choice(queue.rubric_spec, rating.answers, shown_to_reader(queue, rating, swapped, hide))
    return BlindRating(*given, hide(rating.comment), rating.swapped != swapped)


@prepared
def ratings_of_round() -> QuerySet[Rating]:
    return Rating.objects.filter(item=Slot("item"), round=Slot("round")).order_by("place", "pk")


def _reviews(queue: Queue, assignment: Assignment) -> list[Rating]:
    if assignment.seat not in DECIDING or not isinstance(assignment.subject, Item):
        return []
    ratings = ratings_of_round(item=assignment.item_id, round=assignment.round)
    for rating in ratings:
        rating.item = assignment.item
    return reviews_used(ratings, queue.reviews_for(assignment.subject))


def _criterion(queue: Queue, criterion: Criterion, shown: Shown, reviews: Sequence[Rating]) -> BlindCriterion:
    details = criterion.details(shown)
    combined = criterion.combine([review.answers.get(criterion.name) for review in reviews], queue.tolerance)
    description = criterion.description
    if queue.rubric_spec.is_one_choice:
        description = queue.question or description or DEFAULT_QUESTION
    agreed = combined.agreed if combined.disputed else {}
    if added := criterion.added_options:
        agreed = {shown.hide(key) if key in added else key: part for key, part in agreed.items()}
    return BlindCriterion(
        criterion.name, description, details.pop("levels", {}), criterion.type, details, agreed
    )


def blind_item(queue: Queue, assignment: Assignment) -> BlindItem:
    """A hidden check is given the seat of a review, and differs from one in nothing."""
    case, outputs = case_and_outputs(assignment.subject, assignment.swapped)
    address = address_under("api:assignment-attachment", assignment.token)
    adjudicating = assignment.seat in DECIDING
    rubric, reviews = queue.rubric_spec, _reviews(queue, assignment)
    mask = fitted(mask_of(queue, assignment.gold), case, outputs)
    shown = Shown(lambda: (case, outputs), assignment.swapped, mask.hide, mask.replacements)
    criteria = [_criterion(queue, criterion, shown, reviews) for criterion in rubric.applicable(case.traits)]
    question = criteria[0].description if rubric.is_one_choice else queue.question
    return BlindItem(
        **vars(blind_text(case, outputs, mask, address)),
        assignment=assignment.token,
        seat=Seat.ADJUDICATION if adjudicating else Seat.REVIEW,
        practice=assignment.seat == Seat.PRACTICE,
        question=question if rubric.pairwise and question else None,
        scale=rubric.scale.model_dump() if rubric.scale else None,
        criteria=tuple(criteria),
        disputed=tuple(assignment.criteria) if adjudicating else (),
        reviews=()
        if queue.hide_reviews
        else tuple(blind_rating(queue, each, assignment.swapped) for each in reviews),
    )
