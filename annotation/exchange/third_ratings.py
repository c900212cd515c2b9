"""Telling adjudications from independent third reviews, in a file that has no `seat` column."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from math import prod

from annotation.exchange.rating_batches import Arrival
from annotation.models.queues import Queue
from annotation.models.ratings import Rating, Seat
from suites.criteria.answers import Answers, with_flag

# The largest chance at which third reviews that all fell on disputes are put down to more than luck.
TOO_UNLIKELY = 0.01


def adjudications_among(queue: Queue, rows: Iterable[Arrival]) -> dict[int, Arrival]:
    """By item, the third ratings, if they were plainly given only because the first two differed.

    Counted as reviews, those would add an agreeing pair to every dispute, and nothing to the other items.
    """
    if queue.reviews > 2:
        return {}
    reviews: dict[int, list[Answers]] = defaultdict(list)
    stored = Rating.objects.independent().filter(item__queue=queue).order_by("place", "pk")
    for item, scores, both_bad in stored.values_list("item", "scores", "both_bad").iterator():
        reviews[item].append(with_flag(scores, both_bad))
    thirds = {}
    for row in rows:
        if row.seat == Seat.REVIEW and row.round == 1:
            reviews[row.item].append(row.scores)
            if len(reviews[row.item]) == 3:
                thirds[row.item] = row
    if not thirds or any(len(given) > 3 for given in reviews.values()):
        return {}
    twice = [given for given in reviews.values() if len(given) > 1]
    # Whoever made the file may have sent every difference to a third rater, however small.
    follows = any(_follow_disputes(queue, twice, each) for each in dict.fromkeys((queue.tolerance, 0)))
    return thirds if follows else {}


def _follow_disputes(queue: Queue, items: Collection[list[Answers]], tolerance: int) -> bool:
    combiners = [(each.name, each.combine) for each in queue.rubric_spec.criteria]

    def is_disputed(given: list[Answers]) -> bool:
        first, second = given[:2]
        for name, combine in combiners:
            if name in first and name in second and combine([first[name], second[name]], tolerance).disputed:
                return True
        return False

    thrice = [given for given in items if len(given) == 3]
    if not all(map(is_disputed, thrice)):
        return False
    disputed = sum(map(is_disputed, items))
    return prod((disputed - n) / (len(items) - n) for n in range(len(thrice))) <= TOO_UNLIKELY
