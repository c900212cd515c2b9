"""What a lead who also rates in a queue may see of it."""

from django.db import transaction
from django.utils import timezone

from annotation.models.queues import Item, Queue
from annotation.rating.participants import participant_of, people_who_rate, standing
from annotation.rating.settling import release_held
from evalsite.errors import Refusal
from evalsite.models.accounts import User

STILL_RATING = (
    "You may still be given this queue's unsettled items to rate, so their models and scores are hidden from "
    "you. Give up rating in this queue to see them."
)


def blinded(queue: Queue, user: User) -> bool:
    """Whether this person sees models and scores for settled items only."""
    me = standing(queue, user)
    seated = queue.anyone_reviews or queue.anyone_adjudicates or me.listed_reviewer or me.listed_adjudicator
    return seated and not me.unblinded and people_who_rate(queue.project).filter(pk=user.pk).exists()


def look(queue: Queue, user: User) -> bool:
    """As `blinded`, noting that the settled items were in view, so that this person cannot rate them blind."""
    if people_who_rate(queue.project).filter(pk=user.pk).exists():
        participant_of(queue, user)
    queue.participants.filter(rater__user=user).update(looked_at=timezone.now())
    return blinded(queue, user)


def require_sight(item: Item, user: User) -> None:
    if look(item.queue, user) and not item.settled_at:
        raise Refusal(STILL_RATING)


@transaction.atomic
def give_up_rating(queue: Queue, user: User) -> None:
    """There is no way back: what has been seen stays seen."""
    me = participant_of(queue, user)
    me.unblinded = True
    me.save(update_fields=["unblinded"])
    release_held(me)


def sees_only_settled_votes(queue: Queue, user: User) -> bool:
    """A ranking that moved with each vote would tell a lead who is voting which model they had just seen."""
    return look(queue, user) and queue.participants.filter(rater__user=user, rated__gt=0).exists()
