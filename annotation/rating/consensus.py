"""From an item's ratings to its agreed scores. Nothing here touches the database."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from annotation.models.queues import Item
from annotation.models.ratings import Rating, Seat
from suites.criteria.answers import Answers
from suites.criteria.shown import Shown

if TYPE_CHECKING:
    from suites.criteria.base import Criterion


@dataclass(frozen=True)
class Consensus:
    stage: int
    disputed: tuple[str, ...] = ()
    answers: Answers | None = None
    """None until the item is settled."""
    resolution: str = ""
    decided_by: int | None = None
    """The id of the rating that settled a dispute."""


def reviews_used(ratings: Iterable[Rating], wanted: int) -> list[Rating]:
    """The reviews that a round's consensus rests on, given its ratings in order of place.

    `wanted` is how many the item needs. From three, all of them count. Below that, the first two do.
    """
    reviews = [each for each in ratings if each.seat == Seat.REVIEW and each.status == Rating.Status.COUNTED]
    return reviews if wanted > 2 else reviews[:2]


def decides_dispute(rating: Rating, criteria: Sequence[str]) -> bool:
    """Whether the rating means nothing without the reviews. A lead's scores on every criterion stand alone."""
    return rating.seat in (Seat.ADJUDICATION, Seat.RECONCILIATION) or (
        rating.seat == Seat.LEAD and not all(name in rating.scores for name in criteria)
    )


def _acceptance(
    ratings: Sequence[Rating], two: Sequence[Rating], disputed: "Sequence[Criterion]"
) -> list[Rating]:
    """The later reconciliation, if the two reviewers have each given one and those say the same."""
    reviewers = {review.participant_id for review in two}
    given = [
        each for each in ratings if each.seat == Seat.RECONCILIATION and each.participant_id in reviewers
    ]
    if (
        len(given) != 2
        or len(reviewers) != 2
        or any(c.name not in each.answers for c in disputed for each in given)
    ):
        return []
    first, second = (
        [None if (answer := each.answers[c.name]) is None else c.as_sent(answer, Shown()) for c in disputed]
        for each in given
    )
    return given[1:] if first == second else []


def consensus(
    ratings: Sequence[Rating], criteria: "Sequence[Criterion]", tolerance: int, wanted: int = 2
) -> Consensus:
    """Where an item that needs `wanted` reviews stands, given the counted ratings of its round in order of place."""
    reviews = [rating for rating in ratings if rating.seat == Seat.REVIEW]
    given = [review.answers for review in reviews_used(reviews, wanted)]
    # A criterion that joined the rubric after one of the reviews was given has no agreed answer on this item.
    for answers in given:
        criteria = [criterion for criterion in criteria if criterion.name in answers]
    combined, agreed = {}, {}
    disputed: tuple[str, ...] = ()
    for criterion in criteria if len(given) >= wanted else ():
        name = criterion.name
        combined[name] = each = criterion.combine([answers[name] for answers in given], tolerance)
        agreed[name] = each.answer
        if each.disputed:
            disputed += (name,)
    stage = Item.Stage.ADJUDICATION if disputed else Item.Stage.SECOND if reviews else Item.Stage.FIRST
    undecided = [criterion for criterion in criteria if criterion.name in disputed] if disputed else criteria

    deciders = [rating for rating in reversed(ratings) if rating.seat == Seat.LEAD]
    if disputed:
        deciders += [rating for rating in reversed(ratings) if rating.seat == Seat.ADJUDICATION]
        deciders += _acceptance(ratings, reviews[: len(given)], undecided)
        # A review beyond those that were used settles their dispute.
        deciders += reviews[len(given) :][:1]
    written = {
        c.name: c.combine([rating.answers.get(c.name) for rating in ratings], tolerance).answer
        for c in criteria
        if c.in_own_words
    }
    # An imported decision may not cover all that is disputed.
    for decider in deciders:
        said = decider.answers
        if any(criterion.name not in said for criterion in undecided):
            continue
        if decider.seat == Seat.LEAD:
            # Reviews imported after a resolution do not replace the answers that the lead gave.
            decided: Answers = {name: answer for name, answer in said.items() if answer is not None}
            decided |= {criterion.name: said[criterion.name] for criterion in undecided}
            return Consensus(stage, disputed, agreed | decided | written, Item.Resolution.LEAD, decider.pk)
        decided = {c.name: c.decided(combined[c.name], said[c.name]) for c in undecided}
        how = (
            Item.Resolution.RECONCILED if decider.seat == Seat.RECONCILIATION else Item.Resolution.ADJUDICATED
        )
        return Consensus(stage, disputed, agreed | decided | written, how, decider.pk)
    if agreed and not disputed:
        return Consensus(
            stage, (), agreed | written, Item.Resolution.AGREED if given[1:] else Item.Resolution.SINGLE
        )
    return Consensus(stage, disputed)
