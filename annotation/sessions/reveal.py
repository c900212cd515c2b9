"""Revealing a session's votes, and the discussion that follows. Nothing here reads an unrevealed vote."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.assignments.claims import session_assignment
from annotation.gold.references import note_revealed
from annotation.models.gold import Gold, Revelation
from annotation.models.queues import Item, Participant, Queue
from annotation.models.ratings import Assignment, Rating
from annotation.models.sessions import Session
from annotation.queues.figures.votes import ratings_in, votes_of
from annotation.rating.answers import checked_text, scores_or_choice
from annotation.rating.attachments import address_under
from annotation.rating.blinding import (
    BlindRating,
    BlindText,
    blind_rating,
    blind_text,
    case_and_outputs,
    mask_of,
    names_hider,
    shown_to_reader,
)
from annotation.rating.participants import participant_of, people_who_rate, rater_of, stages_for
from annotation.rating.settlement import note_revision
from annotation.sessions.creation import spreads
from evalsite import ledger
from evalsite.errors import Conflict, NotFound
from evalsite.models.accounts import User
from grading.judges.verdicts import verdicts_in
from grading.judges.versions import judge_named
from grading.models.judges import JudgeVersion
from suites.criteria.answers import Answers


@dataclass(frozen=True)
class Voter:
    rater: str
    first: BlindRating | None
    after_discussion: BlindRating | None


@dataclass(frozen=True)
class Said:
    rater: str
    text: str
    at: datetime


@dataclass(frozen=True)
class RevealedItem:
    """Everyone sees a pair the same way round here, and every `choice` is in those sides."""

    id: int
    number: int
    text: BlindText
    criteria: list[str]
    voters: list[Voter]
    judge: BlindRating | None
    judge_caveat: str | None
    reference: BlindRating | None
    example: bool
    remarks: list[Said]


@dataclass(frozen=True)
class SessionItems:
    showing: int | None
    revealed: list[int]
    """Most disputed first."""
    hidden: list[int]


def revealed_items(session: Session) -> QuerySet[Item]:
    return session.queue.items.exclude(revealed_at=None)


def revealed_item(session: Session, item_id: int) -> Item:
    if item := revealed_items(session).filter(pk=item_id).first():
        return item
    raise NotFound("This session has no such revealed item.")


def most_disputed_first(session: Session) -> list[tuple[Item, float]]:
    queue = session.queue
    votes = votes_of(queue, ratings_in(queue).independent().filter(item__in=revealed_items(session)))
    spread = spreads(votes.items, list(votes.scores.T))
    items = revealed_items(session).select_related("gold").order_by("position")
    return sorted(((item, spread.get(item.pk, 0.0)) for item in items), key=lambda entry: -entry[1])


def session_items(session: Session) -> SessionItems:
    hidden = session.queue.items.filter(revealed_at=None).order_by("position").values_list("pk", flat=True)
    return SessionItems(
        session.showing_id, [item.pk for item, _ in most_disputed_first(session)], list(hidden)
    )


@transaction.atomic
def reveal(session: Session, item_ids: Sequence[int] | None = None) -> None:
    """Reveal these items, or all, and put the most disputed of them on everyone's screen."""
    queue = session.queue
    items = queue.items.select_for_update().order_by("pk")
    wanted = list(items if item_ids is None else items.filter(pk__in=item_ids))
    if not wanted or len(wanted) < len(set(item_ids or ())):
        raise NotFound(f"{queue} has no such item.")
    raters = list(queue.participants.filter(listed_reviewer=True).values_list("rater", flat=True))
    if hidden := [item for item in wanted if not item.revealed_at]:
        for item in hidden:
            item.revealed_at = timezone.now()
            item.save(update_fields=["revealed_at"])
            note_revealed(item, raters)
        ledger.record(queue.project_id, "items.revealed", hidden)
    session.showing = next(item for item, _ in most_disputed_first(session) if item in wanted)
    session.save(update_fields=["showing"])
    note_revision(queue)


def witness(session: Session, user: User) -> None:
    """Note that someone who rates in the project has these reveals in view, though they may not be a participant."""
    queue = session.queue
    if not people_who_rate(queue.project).filter(pk=user.pk).exists():
        return
    rater, target = rater_of(queue.project_id, user), queue.rates
    known = Revelation.objects.filter(queue.same_kind, rater=rater).values(target)
    for item in revealed_items(session).exclude(**{f"{target}__in": known}):
        with transaction.atomic():
            note_revealed(item, [rater.pk])


@transaction.atomic
def show_judge(session: Session, name: str) -> None:
    """Put this judge's scores beside the people's, or with no name take them away."""
    if name:
        grader, queue = judge_named(session.queue.project, name).grader, session.queue
        if (grader.rubric and grader.rubric.name) != (queue.rubric and queue.rubric.name):
            raise Conflict(f"Judge {name} does not rate in the same way as this session.")
    session.judge = name
    session.save(update_fields=["judge"])
    note_revision(session.queue)


def _as_rating(queue: Queue, item: Item, answers: Answers, comment: str) -> BlindRating:
    hide = names_hider(queue, item)
    given = scores_or_choice(queue.rubric_spec, answers, shown_to_reader(queue, item, item.swapped, hide))
    return BlindRating(*given, hide(comment), False)


def _judge(judge: JudgeVersion, session: Session, item: Item) -> BlindRating | None:
    scored = judge.grader.evaluations.filter(current=True, status="scored")
    if not (evaluation := scored.filter(**item.target).first()):
        return None
    reasons = next((verdict.reasons for verdict in verdicts_in(evaluation).values()), "")
    # The judge may be on another version of the rubric, in which a criterion has another type.
    types = {criterion.name: criterion.type for criterion in session.queue.rubric_spec.criteria}
    given = judge.grader.rubric_spec.among(evaluation.answers)
    answers = {
        criterion.name: answer for criterion, answer in given if types.get(criterion.name) == criterion.type
    }
    return _as_rating(session.queue, item, answers, reasons)


def _text(queue: Queue, item: Item) -> BlindText:
    address = address_under("api:revealed-attachment", queue.project, queue, item.pk)
    return blind_text(*case_and_outputs(item, item.swapped), mask_of(queue), address)


def describe_reveal(session: Session, item: Item) -> RevealedItem:
    queue = session.queue
    votes: dict[str, dict[int, BlindRating]] = {}
    for rating in Rating.objects.counted().filter(item=item).select_related("participant__rater"):
        votes.setdefault(rating.participant.rater.name, {})[rating.round] = blind_rating(
            queue, rating, item.swapped
        )
    gold = Gold.objects.filter(item=item).first()
    remarks = item.remarks.order_by("pk").values_list("participant__rater__name", "text", "created_at")
    judge = judge_named(session.queue.project, session.judge) if session.judge else None
    hide = names_hider(queue, item)
    return RevealedItem(
        id=item.pk,
        number=item.position + 1,
        text=_text(queue, item),
        criteria=queue.criteria_for(item.case.traits),
        voters=[Voter(name, rounds.get(1), rounds.get(2)) for name, rounds in sorted(votes.items())],
        judge=_judge(judge, session, item) if judge else None,
        judge_caveat=judge.caveat if judge else None,
        reference=_as_rating(queue, item, gold.answers, gold.reason) if gold else None,
        example=bool(gold and gold.example),
        remarks=[Said(rater, hide(text), at) for rater, text, at in remarks],
    )


def remark(session: Session, item: Item, user: User, text: str) -> None:
    item.remarks.create(
        participant=participant_of(session.queue, user), text=checked_text(text, "remark", required=True)
    )
    note_revision(session.queue)


def set_aside_revealed(me: Participant) -> None:
    """The rating page serves what a person holds, so one who asks for another item first lets go of these."""
    held = me.assignments.filter(state=Assignment.State.OPEN, item__revealed_at__isnull=False)
    held.update(state=Assignment.State.LOST)


@transaction.atomic
def vote_again(session: Session, item: Item, user: User) -> Assignment:
    """An assignment for a vote after discussion, which the rating page serves next."""
    queue = session.queue
    me = participant_of(queue, user)
    if session.finished_at or not stages_for(queue, me):
        raise Conflict("Only the participants of a session that has not finished can vote.")
    # The lock keeps two clicks from making an assignment each.
    queue.participants.select_for_update().get(pk=me.pk)
    newest = me.assignments.filter(state=Assignment.State.OPEN).order_by("pk").last()
    if newest and (newest.item_id, newest.round, newest.swapped) == (item.pk, 2, item.swapped):
        return newest
    set_aside_revealed(me)
    return session_assignment(queue, me, item)
