"""Qualifying for a queue, by a passed session or by a practice round on gold items."""

from dataclasses import dataclass

from annotation.calibration.gold import Mark, assign_gold, gold_under, matches, note_revealed
from annotation.models.gold import Gold
from annotation.models.queues import Participant, Queue
from annotation.models.ratings import Assignment, Rating, Seat
from annotation.rating.answers import choice_of
from annotation.rating.blinding import names_hider
from annotation.rating.consensus import Scores
from evalsite.text.figures import in_full
from grading.models.evaluations import PREFERENCE


class Unqualified(Exception):
    """The rater cannot go on without the lead. The message is for the rater."""


@dataclass(frozen=True)
class Feedback:
    """The reference score, shown after a practice rating. `choice` is in the rater's own sides."""

    matched: bool
    scores: dict[str, float | None] | None
    choice: str | None
    reason: str


def needs_qualifying(queue: Queue, participant: Participant) -> bool:
    return not participant.qualified and bool(queue.required_session_id or queue.practice_items)


def session_mark(session_id: int, rater_id: int | None, tolerance: int) -> Mark:
    """First votes against the session's reference scores. An item with no vote counts as missed."""
    votes = Rating.objects.independent().filter(
        item__queue_id=session_id, participant__rater_id=rater_id or 0
    )
    by_item = {vote.item_id: vote for vote in votes}
    references = Gold.objects.filter(item__queue_id=session_id)
    return Mark.of(((by_item.get(gold.item_id) or Rating(scores={}), gold) for gold in references), tolerance)


def practice_due(queue: Queue, participant: Participant) -> Assignment | None:
    """The rater's next practice item, or None once they are qualified."""
    if not needs_qualifying(queue, participant):
        return None
    session = queue.required_session_id
    if not (
        session and session_mark(session, participant.rater_id, queue.tolerance).reaches(queue.pass_mark)
    ):
        if not queue.practice_items:
            raise Unqualified(
                f"This queue is for those who passed the calibration session “{queue.required_session}”."
            )
        if practice := _next_practice(queue, participant):
            return practice
    participant.qualified = True
    participant.save(update_fields=["qualified"])
    return None


def _next_practice(queue: Queue, participant: Participant) -> Assignment | None:
    given = participant.assignments.filter(seat=Seat.PRACTICE)
    this_round = given.filter(round=participant.practice_round)
    rated = participant.ratings.counted().filter(seat=Seat.PRACTICE, round=participant.practice_round)
    done = [(rating, rating.gold) for rating in rated.select_related("gold") if rating.gold]
    if len(done) < queue.practice_items:
        # An example's score stands beside the rubric, so it would test nothing.
        unused = (
            gold_under(queue.project_id, queue.rubric)
            .filter(example=False)
            .exclude(pk__in=this_round.values("gold"))
        )
        if gold := unused.exclude(pk__in=given.values("gold")).first() or unused.first():
            return assign_gold(queue, participant, gold, Seat.PRACTICE)
        raise Unqualified("There are too few practice items left for you. Ask the lead for another round.")
    mark = Mark.of(done, queue.tolerance)
    if not mark.reaches(queue.pass_mark):
        raise Unqualified(
            f"In practice you matched {mark.matched} of {mark.scores} reference scores, and this queue asks for "
            f"{in_full(100 * queue.pass_mark)}%. Ask the lead for another round."
        )
    return None


def practice_number(assignment: Assignment) -> int:
    """Which item of its practice round this is, from 1."""
    this_round = assignment.participant.assignments.filter(seat=Seat.PRACTICE, round=assignment.round)
    return this_round.filter(pk__lt=assignment.pk, state=Assignment.State.RATED).count() + 1


def missed_criteria(queue: Queue, rating: Rating, reference: Scores) -> list[str]:
    return [
        name
        for name, score in reference.items()
        if not all(matches(rating.scores, {name: score}, queue.tolerance))
    ]


def feedback(queue: Queue, rating: Rating) -> Feedback | None:
    """What a practice rating earns. Having seen it, the rater is never given that output to review."""
    if rating.seat != Seat.PRACTICE or not (gold := rating.gold):
        return None
    note_revealed(gold, [rating.participant.rater_id])
    choice = choice_of(gold.scores[PREFERENCE], False, rating.swapped) if queue.pairwise else None
    matched = all(matches(rating.scores, gold.scores, queue.tolerance))
    reason = names_hider(queue, gold)(gold.reason)
    return Feedback(matched, None if choice else gold.scores, choice, reason)
