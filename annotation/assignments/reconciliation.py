"""Two reviewers settling their dispute: reading it, writing, proposing, accepting and passing it on.

A proposal is a rating in the seat `reconciliation`, and accepting it adds the same rating from the other reviewer.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator

from annotation.assignments.own_work import PROMPT_SHOWN, own_disputes
from annotation.assignments.submission import own_assignment
from annotation.models.disputes import DisputeMessage
from annotation.models.queues import Item, Participant, Queue
from annotation.models.ratings import Assignment, Rating, Seat
from annotation.rating.answers import Checked, Entry, checked_entry, checked_text
from annotation.rating.blinding import (
    BlindItem,
    BlindRating,
    blind_item,
    blind_rating,
    blind_text,
    mask_of,
    names_hider,
    shown_to,
)
from annotation.rating.consensus import reviews_used
from annotation.rating.known_models import is_not_blind, knows_model
from annotation.rating.settlement import (
    counted_ratings,
    locked_items,
    next_place,
    note_revision,
    raters_step,
    settle,
)
from annotation.rating.tally import counts_of, note_moves
from evalsite import ledger
from evalsite.errors import Conflict, NotFound
from evalsite.models.accounts import User
from suites.rubrics.added_options import add_options

KNOWS_MODEL = (
    "You have seen this item's model, so pass it to a third person, or choose to rate without being blind."
)


class DisputeOver(Conflict):
    pass


class DisputeOutcome(StrEnum):
    PROPOSED = "proposed"
    RECONCILED = "reconciled"


@dataclass(frozen=True)
class Proposal(BlindRating):
    id: int
    yours: bool


@dataclass(frozen=True)
class DisputeLine:
    yours: bool
    text: str
    at: datetime


@dataclass(frozen=True)
class BlindDispute:
    item: BlindItem
    """Its `reviews` are yours and then the other reviewer's."""
    proposal: Proposal | None
    messages: tuple[DisputeLine, ...]
    obstacle: str | None
    """Why you can only pass it on, if that is so."""


@dataclass(frozen=True)
class OwnDispute:
    assignment: str
    prompt: str
    your_turn: bool
    """False while your proposal waits for the other reviewer, and they have not written since."""
    proposed: bool


@dataclass(frozen=True)
class _Dispute:
    turn: Assignment
    item: Item
    ratings: list[Rating]

    @property
    def me(self) -> Participant:
        return self.turn.participant

    @property
    def queue(self) -> Queue:
        return self.me.queue

    @property
    def reviews(self) -> list[Rating]:
        return reviews_used(self.ratings, 2)

    @property
    def between(self) -> list[int]:
        return [review.pk for review in self.reviews]

    @property
    def proposals(self) -> list[Rating]:
        """The last one stands. Only an import can leave more than one."""
        two = {review.participant_id for review in self.reviews}
        return [
            each for each in self.ratings if each.seat == Seat.RECONCILIATION and each.participant_id in two
        ]

    @property
    def obstacle(self) -> str | None:
        knows = not self.me.rates_not_blind and knows_model(self.queue, self.me, self.item)
        return KNOWS_MODEL if knows else None


def dispute_assignment(user: User, token: str) -> Assignment:
    if (turn := own_assignment(user, token)).seat != Seat.RECONCILIATION:
        raise NotFound("You have no such dispute.")
    return turn


def _locked(turn: Assignment, *, blind: bool = True) -> _Dispute:
    """The item's lock orders the two reviewers' actions, so the assignment is read again under it."""
    # As for a rating, the rater is locked before the item.
    me = Participant.objects.select_for_update(no_key=True).filter(pk=turn.participant_id)
    turn.participant.moves = me.values_list("moves", flat=True).get()
    item = locked_items().get(pk=turn.item_id or 0)
    if not Assignment.objects.filter(pk=turn.pk, state=Assignment.State.TOGETHER).exists():
        if item.resolution == Item.Resolution.RECONCILED:
            raise DisputeOver("This dispute is settled: a proposal was accepted.")
        raise DisputeOver(
            "This dispute is no longer yours: it was passed on or settled, or a review was withdrawn."
        )
    if turn.participant.queue.state != Queue.State.OPEN:
        raise DisputeOver(f"The lead has {turn.participant.queue.state} this queue.")
    dispute = _Dispute(turn, item, counted_ratings([item])[item.pk])
    if blind and dispute.obstacle:
        raise Conflict(dispute.obstacle)
    return dispute


@transaction.atomic
def read_dispute(turn: Assignment) -> BlindDispute:
    dispute = _locked(turn, blind=False)
    queue, hide, me = dispute.queue, names_hider(dispute.queue, turn.subject), turn.participant_id

    def shown(rating: Rating) -> BlindRating:
        return blind_rating(queue, rating, turn.swapped, own=rating.participant_id == me)

    reviews = sorted(dispute.reviews, key=lambda review: review.participant_id != me)
    proposals = [
        Proposal(**vars(shown(each)), id=each.pk, yours=each.participant_id == me)
        for each in dispute.proposals[-1:]
    ]
    said = [
        DisputeLine(
            each.participant_id == me,
            each.text if each.participant_id == me else hide(each.text),
            each.created_at,
        )
        for each in dispute.item.dispute_messages.order_by("pk")
        if each.between == dispute.between
    ]
    return BlindDispute(
        replace(blind_item(queue, turn), seat=Seat.RECONCILIATION, reviews=tuple(map(shown, reviews))),
        next(iter(proposals), None),
        tuple(said),
        dispute.obstacle,
    )


def listed_disputes(me: Participant) -> QuerySet[Assignment]:
    """Those that wait for this person come first."""
    return own_disputes(me).select_related("item__case").order_by("waiting", "pk")


def describe_dispute(queue: Queue, turn: Assignment) -> OwnDispute:
    """`turn` is one of `listed_disputes`."""
    prompt = blind_text(turn.subject.case, (), mask_of(queue)).messages[-1].content
    waiting, proposed = vars(turn)["waiting"], vars(turn)["proposed"]
    return OwnDispute(turn.token, Truncator(prompt).chars(PROMPT_SHOWN), not waiting, proposed)


def _message(dispute: _Dispute, text: str, *, passes: bool = False) -> DisputeMessage:
    return dispute.item.dispute_messages.create(
        participant=dispute.me, round=dispute.item.round, between=dispute.between, text=text, passes=passes
    )


@raters_step()
def _save(dispute: _Dispute, event: str, new: Rating | DisputeMessage, replaced: list[Rating]) -> None:
    for rating in replaced:
        rating.status = Rating.Status.SUPERSEDED
        rating.save(update_fields=["status"])
    queue, item = dispute.queue, dispute.item
    before = counts_of(item)
    evaluations = settle(queue, [item], counted_ratings([item]))
    note_moves(dispute.me, before, counts_of(item))
    note_revision(queue, routine=True)
    ledger.record(queue.project_id, event, [new, *replaced, *evaluations], actor_id=dispute.me.rater.user_id)


def _rating(dispute: _Dispute, answer: Checked) -> Rating:
    return Rating.objects.create(
        participant=dispute.me,
        item=dispute.item,
        seat=Seat.RECONCILIATION,
        round=dispute.item.round,
        swapped=dispute.turn.swapped,
        place=next_place(dispute.ratings),
        not_blind=is_not_blind(dispute.queue, dispute.me, dispute.item) or None,
        **vars(answer),
    )


def _agree(dispute: _Dispute, comment: str = "") -> DisputeOutcome:
    *earlier, standing = dispute.proposals
    if not standing.answers.keys() >= set(dispute.item.disputed):
        raise Conflict("This imported proposal does not cover all that is disputed. Make a new one.")
    _save(dispute, "dispute.reconciled", _rating(dispute, Checked(standing.answers, comment)), earlier)
    return DisputeOutcome.RECONCILED


@transaction.atomic
def write(turn: Assignment, text: str) -> None:
    text, dispute = checked_text(text, "message", required=True), _locked(turn)
    message = _message(dispute, text)
    ledger.record(dispute.queue.project_id, "dispute.message", [message], actor_id=dispute.me.rater.user_id)


@transaction.atomic
def propose(turn: Assignment, entry: Entry, replaces: int | None = None) -> DisputeOutcome:
    """`replaces` is the other reviewer's proposal that this one answers. Proposing the same accepts theirs."""
    dispute = _locked(turn)
    queue = dispute.queue
    answer = checked_entry(queue.rubric_spec, entry, dispute.item.disputed, shown_to(queue, turn))
    for standing in dispute.proposals[-1:]:
        if standing.participant_id == dispute.me.pk:
            if Checked.of(standing).matches(answer, queue.rubric_spec):
                return DisputeOutcome.PROPOSED
        elif Checked(standing.answers, answer.comment).matches(answer, queue.rubric_spec):
            return _agree(dispute, answer.comment)
        elif standing.pk != replaces:
            raise Conflict(
                "The other reviewer has made a proposal meanwhile. Read it, then accept it or send yours again."
            )
    add_options(queue.rubric, [answer.scores], dispute.me.rater.user_id)
    _save(dispute, "dispute.proposed", _rating(dispute, answer), dispute.proposals)
    return DisputeOutcome.PROPOSED


@transaction.atomic
def accept(turn: Assignment, proposal: int | None) -> DisputeOutcome:
    dispute = _locked(turn)
    if not dispute.proposals or dispute.proposals[-1].pk != proposal:
        raise Conflict("That proposal no longer stands, so nothing was accepted. Read the dispute again.")
    if dispute.proposals[-1].participant_id == dispute.me.pk:
        raise Conflict("This is your own proposal. Only the other reviewer can accept it.")
    return _agree(dispute)


@transaction.atomic
def pass_on(turn: Assignment, reason: str = "") -> None:
    reason, dispute = checked_text(reason, "reason"), _locked(turn, blind=False)
    _save(dispute, "dispute.passed", _message(dispute, reason, passes=True), dispute.proposals)
