"""Who takes part in a queue, and in which seats."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.models.queues import Item, Participant, Queue, Rater, ids_in
from annotation.models.ratings import Assignment, Seat
from annotation.rating.routes import routes_for
from evalsite import ledger
from evalsite.errors import Refusal
from evalsite.models.accounts import User
from evalsite.models.projects import Project, Role
from evalsite.text.names import folded_name
from evalsite.web.access import RATERS

ERASED_NAME = r"^anonymous-[0-9a-f]{8}$"
"""Matches what `made_up_name` gives."""


def made_up_name() -> str:
    return f"anonymous-{secrets.token_hex(4)}"


def people_who_rate(project: Project) -> QuerySet[User]:
    return User.objects.filter(
        is_active=True, memberships__project=project, memberships__role__in=RATERS
    ).order_by("username")


def is_team_of_two(project: Project) -> bool:
    """Beside two others, a lead who has never rated here is not taken for a third rater."""
    people = people_who_rate(project)
    rated = Participant.objects.filter(rater__user=OuterRef("user"), queue__project=project, rated__gt=0)
    onlookers = project.memberships.filter(~Exists(rated), role=Role.LEAD)
    return people.count() == 2 or people.exclude(pk__in=onlookers.values("user")).count() == 2


def people_named(project: Project, names: Iterable[str]) -> list[User]:
    people = list(people_who_rate(project).filter(username__in=(names := set(names))))
    if unknown := names - {person.username for person in people}:
        raise Refusal(f"Not a lead or evaluator of project {project}: {', '.join(sorted(unknown))}.")
    return people


def imported_as(project_id: int, user: User) -> Rater | None:
    """The rater whom a file named as this person, in any letter case, before they could rate here."""
    unclaimed = Rater.objects.filter(project_id=project_id, user=None)
    return next((each for each in unclaimed if folded_name(each.name) == folded_name(user.username)), None)


def rater_named(project_id: int, name: str, user: User | None) -> Rater:
    """Ratings imported under a person's user name are theirs, so they are not given those items again."""
    with transaction.atomic():
        raters = Rater.objects.select_for_update()
        rater, made = raters.get_or_create(project_id=project_id, name=name, defaults={"user": user})
        if made or (user and rater.user_id != user.pk):
            rater.user = user
            rater.save(update_fields=["user"])
            ledger.record(project_id, "rater.added", [rater])
    return rater


def rater_of(project_id: int, user: User) -> Rater:
    if known := Rater.objects.filter(project_id=project_id, user=user).first():
        return known
    if imported := imported_as(project_id, user):
        Rater.objects.filter(pk=imported.pk).update(name=user.username)
    return rater_named(project_id, user.username, user)


@transaction.atomic
def join(queue: Queue, rater: Rater) -> Participant:
    participant, made = queue.participants.get_or_create(rater=rater)
    if made:
        ledger.record(queue.project_id, "rater.joined", [participant])
    return participant


def standing(queue: Queue, user: User) -> Participant:
    """The person's standing in the queue, unsaved if they have none yet."""
    if known := queue.participants.filter(rater__user=user).select_related("rater").first():
        return known
    rater = Rater.objects.filter(project_id=queue.project_id, user=user).first()
    return Participant(queue=queue, rater=rater or Rater(name=user.username, user=user))


def participant_of(queue: Queue, user: User) -> Participant:
    participant = standing(queue, user)
    return participant if participant.pk else join(queue, rater_of(queue.project_id, user))


def stages_for(queue: Queue, participant: Participant) -> list[int]:
    """The stages at which this person may be given items, most urgent first."""
    if participant.paused or (participant.unblinded and not participant.rates_not_blind):
        return []
    stages: list[int] = []
    if queue.anyone_adjudicates or participant.listed_adjudicator:
        stages.append(Item.Stage.ADJUDICATION)
    if queue.anyone_reviews or participant.listed_reviewer:
        stages += [Item.Stage.SECOND, Item.Stage.FIRST]
    return stages


def room_left(queue: Queue, participant: Participant) -> int | None:
    """How many more items the queue's limit allows this person, or None if it has no limit.

    Practice is free. Hidden checks count, since a count that stood still would give them away.
    """
    if not queue.rater_limit:
        return None
    practice = Assignment.objects.filter(
        participant_id=participant.pk or 0, state=Assignment.State.RATED, seat=Seat.PRACTICE
    )
    return max(0, queue.rater_limit - participant.rated + (participant.rated and practice.count()))


@dataclass(frozen=True)
class Eligibility:
    """Which of a queue's items one person may be given."""

    stages: list[int]
    rater: int | None
    blind_user: int | None
    """Their user's id, if they are kept from the items whose models they know."""
    routes: tuple[str, ...]

    @classmethod
    def of(cls, queue: Queue, participant: Participant) -> "Eligibility":
        blind = queue.hides_models and not participant.rates_not_blind
        rater = participant.rater
        routes = routes_for(queue, rater.user_id)
        return cls(stages_for(queue, participant), rater.pk, rater.user_id if blind else None, routes)

    def covers(self, stage: int, route: str, seen_by: str, known_by: str = "") -> bool:
        return (
            stage in self.stages
            and route in self.routes
            and self.rater not in ids_in(seen_by)
            and self.blind_user not in ids_in(known_by)
        )

    def covers_item(self, item: Item) -> bool:
        return self.covers(item.stage, item.route, item.seen_by, item.known_by)


def standings(queue: Queue) -> list[Participant]:
    """Every active lead's and evaluator's standing, unsaved for those who have none yet."""
    known = {p.rater.user_id: p for p in queue.participants.select_related("rater")}
    raters = {folded_name(name): pk for pk, name in queue.project.raters.values_list("pk", "name")}
    return [
        known.get(person.pk)
        or Participant(
            queue=queue,
            rater=Rater(pk=raters.get(folded_name(person.username)), name=person.username, user=person),
        )
        for person in people_who_rate(queue.project)
    ]
