"""Taking a rater's rating, correction or skip. Each runs in the transaction that `own_assignment` locks."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import QuerySet, TextField
from django.utils import timezone

from annotation.assignments.claims import lost_by_looking
from annotation.models.gold import Revelation
from annotation.models.queues import Item, Participant, Queue
from annotation.models.ratings import Assignment, Rating, Seat
from annotation.rating.answers import Checked, Entry, checked_entry, checked_text
from annotation.rating.blinding import ratings_of_round, shown_to
from annotation.rating.consensus import decides_dispute
from annotation.rating.known_models import is_not_blind, knows_model
from annotation.rating.participants import Eligibility, room_left
from annotation.rating.settlement import locked_items, next_place, note_revision, raters_step, settle
from annotation.rating.tally import counts_of, note_moves
from evalsite import ledger
from evalsite.db.prepared import Slot, add_to, insert, new_row, prepared, update
from evalsite.errors import Conflict, NotFound
from evalsite.models.accounts import User
from evalsite.web.access import RATERS
from suites.criteria.shown import Shown
from suites.rubrics.added_options import add_options

SKIPS_TO_PARK = 3
SEAT_LOST = "This item moved on while you had it open. Your rating is kept, but does not count."


class Handling(StrEnum):
    COUNTED = "counted"
    CORRECTED = "corrected"
    REPEATED = "repeated"
    LATE = "late"


@dataclass(frozen=True)
class Receipt:
    outcome: Handling
    rating: Rating


@prepared
def _own_assignment(lock: bool) -> QuerySet[Assignment]:
    found = Assignment.objects.filter(
        token=Slot("token", TextField()),
        participant__rater__user=Slot("user"),
        participant__queue__project__memberships__user=Slot("user"),
        participant__queue__project__memberships__role__in=RATERS,
    ).select_related(
        "participant__rater", *(f"participant__queue__{part}" for part in ("rubric", "project", "sample"))
    )
    # With `no_key`, the other reviewer can give this rater a dispute without waiting, which could deadlock.
    return found.select_for_update(of=["self", "participant"], no_key=True) if lock else found


def own_assignment(user: User, token: str, *, lock: bool = False) -> Assignment:
    """The person's own, in a project where they still rate."""
    for assignment in _own_assignment(lock, token=token if token.isalnum() else "", user=user.pk):
        return assignment
    raise NotFound("You have no such assignment.")


@prepared
def _locked_item() -> QuerySet[Item]:
    return locked_items().filter(pk=Slot("item"))


def _counted(item: Item) -> list[Rating]:
    # A partial index depends on the status, so SQLite would plan a query that names it afresh each time.
    found = ratings_of_round(item=item.pk, round=item.round)
    return [rating for rating in found if rating.status == Rating.Status.COUNTED]


@prepared
def _item() -> QuerySet[Item]:
    return Item.objects.filter(pk=Slot("item"))


def _shown(queue: Queue, assignment: Assignment) -> Shown:
    """Checklists and spans are checked against their item, which a prepared query reads far sooner."""
    if not assignment.item_id:
        return shown_to(queue, assignment)
    return shown_to(queue, assignment, lambda: _item(item=assignment.item_id)[0])


def latest_rating(assignment: Assignment) -> Rating | None:
    return None if assignment.state == Assignment.State.OPEN else assignment.ratings.order_by("pk").last()


def _refuse_dispute(assignment: Assignment) -> None:
    if assignment.seat == Seat.RECONCILIATION:
        raise Conflict("This is a dispute to settle together. Propose an answer, or pass it on.")


@raters_step()
def submit(assignment: Assignment, entry: Entry) -> Receipt:
    _refuse_dispute(assignment)
    queue = assignment.participant.queue
    answer = checked_entry(queue.rubric_spec, entry, assignment.criteria, _shown(queue, assignment))
    earlier = latest_rating(assignment)
    if earlier and Checked.of(earlier).matches(answer, queue.rubric_spec):
        return Receipt(
            Handling.LATE if earlier.status == Rating.Status.LATE else Handling.REPEATED,
            earlier,
        )
    if assignment.state == Assignment.State.SKIPPED:
        raise Conflict("You skipped this item.")
    if assignment.seat != Seat.PRACTICE:
        add_options(queue.rubric, [answer.scores], assignment.participant.rater.user_id)
    item = _locked_item(item=assignment.item_id)[0] if assignment.item_id else None
    rating = _rating(assignment, answer)
    if item and is_not_blind(queue, assignment.participant, item):
        rating.not_blind = True
    if earlier:
        if reason := why_final(assignment, earlier, item):
            raise Conflict(reason)
        earlier.status = Rating.Status.SUPERSEDED
        # A session's vote that arrived after the reveal is of a later round than its assignment.
        rating.round = earlier.round
        rating.place = earlier.place
        rating.seconds = earlier.seconds
        earlier.save(update_fields=["status"])
    elif not _seat_is_free(queue, assignment, item):
        rating.status = Rating.Status.LATE
    elif item and queue.kind == Queue.Kind.SESSION:
        earlier = _vote_in_session(rating, item)

    evaluations, outdated, unsettled = [], [], False
    if item and queue.kind == Queue.Kind.REVIEW and rating.status == Rating.Status.COUNTED:
        others, before, was_settled = _counted(item), counts_of(item), item.settled_at
        if not earlier:
            rating.place = next_place(others)
            outdated = _outdate_decisions(others, rating, assignment.criteria)
            others = [other for other in others if other not in outdated]
            item.release()
            item.mark_rated(assignment.participant.rater_id)
        insert(rating)
        evaluations = settle(queue, [item], {item.pk: sorted([*others, rating], key=lambda each: each.place)})
        before += counts_of(None, [earlier] if earlier else outdated)
        note_moves(assignment.participant, before, counts_of(item, [rating]))
        unsettled = bool(was_settled and not item.settled_at)
    else:
        insert(rating)
    if assignment.state != Assignment.State.RATED:
        assignment.state = Assignment.State.RATED
        update(assignment, ["state"])
        assignment.participant.rated += 1
        add_to(Participant, "rated", 1, [assignment.participant_id])
    if earlier:
        # Last, as every writer locks the queue after its items and cases.
        note_revision(queue, routine=not unsettled)
    ledger.record(
        queue.project_id,
        "rating.added",
        filter(None, [rating, earlier, *outdated, *evaluations]),
        actor_id=assignment.participant.rater.user_id,
    )
    if rating.status == Rating.Status.LATE:
        return Receipt(Handling.LATE, rating)
    return Receipt(Handling.CORRECTED if earlier else Handling.COUNTED, rating)


def _rating(assignment: Assignment, answer: Checked) -> Rating:
    same = ("participant_id", "item_id", "gold_id", "seat", "round", "swapped")
    return new_row(
        Rating,
        assignment_id=assignment.pk,
        scores=answer.scores,
        comment=answer.comment,
        seconds=(timezone.now() - assignment.created_at).total_seconds(),
        **{field: getattr(assignment, field) for field in same},
    )


def _outdate_decisions(others: list[Rating], new: Rating, criteria: list[str]) -> list[Rating]:
    """A decision that is there before this review is made was about some other dispute."""
    outdated = [other for other in others if new.seat == Seat.REVIEW and decides_dispute(other, criteria)]
    for decision in outdated:
        decision.status = Rating.Status.OUTDATED
        decision.save(update_fields=["status"])
    return outdated


def _vote_in_session(rating: Rating, item: Item) -> Rating | None:
    """A vote that arrives after the reveal is not a first vote. Returns the second vote that it replaces."""
    if not item.revealed_at:
        return None
    rating.round = 2
    replaced = item.ratings.counted().filter(participant_id=rating.participant_id, round=2).first()
    if replaced:
        replaced.status = Rating.Status.SUPERSEDED
        replaced.save(update_fields=["status"])
    return replaced


def _seat_is_free(queue: Queue, assignment: Assignment, item: Item | None) -> bool:
    participant = assignment.participant
    mine = Eligibility.of(queue, participant)
    if queue.state == Queue.State.CLOSED or not mine.stages:
        return False
    if item is None or queue.kind == Queue.Kind.SESSION:
        return not lost_by_looking(queue, participant, assignment)
    if item.round != assignment.round or not mine.covers_item(item):
        return False
    if item.lease_id == assignment.pk:
        return True
    if item.state == Item.State.SETTLED or room_left(queue, participant) == 0:
        return False
    if item.lease and item.lease.participant_id != participant.pk and item.lease_until > timezone.now():  # type: ignore[operator]
        return False
    if assignment.seat == Seat.ADJUDICATION:
        return item.disputed == assignment.criteria
    if queue.pairwise and item.stage == Item.Stage.SECOND:
        # Two votes from the same layout could agree through nothing but a liking for one side.
        return assignment.swapped == item.swapped
    return item.stage != Item.Stage.ADJUDICATION


def why_final(assignment: Assignment, rating: Rating, item: Item | None) -> str | None:
    """Why the rating can no longer be corrected, or None while it can."""
    participant = assignment.participant
    queue = participant.queue
    if rating.status != Rating.Status.COUNTED:
        return SEAT_LOST if rating.status == Rating.Status.LATE else "This rating no longer counts."
    if queue.state == Queue.State.CLOSED or participant.paused:
        return "The lead has ended rating here, so this rating is final."
    if assignment.seat == Seat.PRACTICE:
        return "You have seen the reference score, so this rating is final."
    if (item is None or queue.kind == Queue.Kind.SESSION) and lost_by_looking(queue, participant, assignment):
        return "You have seen this item's model since, so this rating is final."
    if item is None:
        return None
    if queue.kind == Queue.Kind.SESSION:
        return "First votes are final once revealed." if item.revealed_at and rating.round == 1 else None
    if assignment.seat == Seat.REVIEW and _open_to_each_other(item):
        return "The two reviews differed and were opened to each other, so your rating is final."
    if _taken_further(assignment, item):
        return "Someone else has taken this item further, so your rating is final."
    # An adjudicator is meant to know the reviews.
    if assignment.seat == Seat.REVIEW and _saw_others_scores(participant, item):
        return "Others' scores for this item have been open to you, so your rating is final."
    if not participant.rates_not_blind and (participant.unblinded or knows_model(queue, participant, item)):
        return "You have seen this item's model, so your rating is final."
    return None


def _open_to_each_other(item: Item) -> bool:
    return item.assignments.filter(round=item.round, seat=Seat.RECONCILIATION).exists()


def _taken_further(assignment: Assignment, item: Item) -> bool:
    if item.round != assignment.round:
        return True
    if assignment.seat == Seat.ADJUDICATION:
        decided_by = item.evaluation and item.evaluation.detail.get("decided_by")
        return not assignment.ratings.filter(pk=decided_by or 0).exists()
    taken = item.assignments.filter(round=item.round, seat=Seat.ADJUDICATION)
    return (
        item.resolution not in ("", Item.Resolution.SINGLE, Item.Resolution.AGREED)
        or taken.exclude(state=Assignment.State.SKIPPED).exists()
    )


def _saw_others_scores(participant: Participant, item: Item) -> bool:
    if item.settled_at and participant.looked_at and participant.looked_at >= item.settled_at:
        return True
    return Revelation.objects.filter(rater_id=participant.rater_id, **item.target).exists()


def skip(assignment: Assignment, reason: str) -> None:
    _refuse_dispute(assignment)
    reason = checked_text(reason, "reason for skipping", required=True)
    if assignment.state == Assignment.State.RATED:
        raise Conflict("You have already rated this item.")
    if assignment.state == Assignment.State.SKIPPED:
        return
    assignment.state, assignment.skip_reason = Assignment.State.SKIPPED, reason
    assignment.skipped_at = timezone.now()
    assignment.save(update_fields=["state", "skip_reason", "skipped_at"])
    if assignment.participant.queue.kind == Queue.Kind.SESSION:
        return
    for item in locked_items().filter(pk=assignment.item_id or 0, round=assignment.round):
        before = counts_of(item)
        item.mark_seen(assignment.participant.rater_id)
        if item.lease_id == assignment.pk:
            item.release()
        if item.state == Item.State.OPEN:
            item.skips += 1
            item.state = Item.State.PARKED if item.skips >= SKIPS_TO_PARK else Item.State.OPEN
        item.save(update_fields=["seen_by", "skips", "state", "lease", "lease_until"])
        note_moves(assignment.participant, before, counts_of(item))
    note_revision(assignment.participant.queue, routine=True)
