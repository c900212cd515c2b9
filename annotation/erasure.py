"""Deleting a project and anonymising a person. Neither can be undone."""

import secrets
from dataclasses import dataclass
from typing import Any

from axes.utils import reset as forget_failed_sign_ins
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.models.queues import Rater
from annotation.rating.settling import note_revision
from evalsite import ledger
from evalsite.errors import Conflict, NotFound, Refusal
from evalsite.models.accounts import ApiToken, Link, User
from evalsite.models.jobs import Job
from evalsite.models.projects import Project
from evalsite.people.roles import remove_member


@dataclass(frozen=True)
class DeletedProject:
    project: str
    rows: int
    files: int


@dataclass(frozen=True)
class AnonymisedPerson:
    name: str
    """What the person is now called."""


def existing_project(name: str) -> Project:
    if project := Project.objects.filter(name=name).first():
        return project
    raise NotFound(f"There is no project named {name!r}.")


def delete_project(project: Project, by: User | None = None) -> DeletedProject:
    """Delete all that the project holds. The ledger keeps its hashes and gains a tombstone."""
    if job := project.jobs.filter(state=Job.State.RUNNING, lease_until__gt=timezone.now()).first():
        raise Conflict(f"Project {project} has work under way ({job.title}). Cancel it or let it finish.")
    # Files go first: if this is cut short, the project is still there to be deleted again.
    files = sum(_delete_folder(f"{folder}/{project.pk}") for folder in _list("")[0])
    with transaction.atomic():
        ledger.record_tombstone(project.pk, actor_id=by.pk if by else None)
        rows, _ = project.delete()
    return DeletedProject(project.name, rows, files)


def _list(folder: str) -> tuple[list[str], list[str]]:
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def _delete_folder(folder: str) -> int:
    folders, names = _list(folder)
    deleted = len(names) + sum(_delete_folder(f"{folder}/{inner}") for inner in folders)
    for name in names:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)
    return deleted


@transaction.atomic
def anonymise(person: User, by: User | None = None) -> AnonymisedPerson:
    """Remove all that names the person or lets them in. Their ratings stay, so that no figure changes."""
    others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=person.pk)
    if person.is_superuser and not others.exists():
        raise Refusal(f"{person.username} is the only administrator. Make another one first.")
    name = _made_up_name()
    # Ratings imported under the person's name are theirs too, even if they never rated here.
    imported = Q(user=None, name=person.username, project__in=person.memberships.values("project"))
    for rater in Rater.objects.filter(Q(user=person) | imported):
        _rename(rater, name if rater.user_id else _made_up_name())
    for membership in person.memberships.all():
        remove_member(membership, by=by)
    for relation in User._meta.related_objects:
        if relation.related_model in (ApiToken, Link) or _is_single_sign_on(relation.related_model):
            getattr(person, str(relation.get_accessor_name())).all().delete()
    forget_failed_sign_ins(username=person.username)
    person.username = name
    person.first_name = person.last_name = person.email = person.oidc_subject = ""
    person.is_active = person.is_superuser = person.is_staff = False
    person.last_login = None
    person.set_unusable_password()
    person.save()
    ledger.record(None, "person.anonymised", actor_id=by.pk if by else None)
    return AnonymisedPerson(person.username)


@transaction.atomic
def anonymise_rater(project: Project, name: str) -> AnonymisedPerson:
    """For someone who is known only from an imported file of ratings."""
    rater = project.raters.filter(name=name).select_related("user").first()
    if rater is None:
        raise NotFound(f"No one named {name!r} has rated in project {project}.")
    if rater.user:
        raise Refusal(f"{name} has an account. Use `evalsite erase person` instead.")
    _rename(rater, _made_up_name())
    ledger.record(project.pk, "person.anonymised")
    return AnonymisedPerson(rater.name)


def _rename(rater: Rater, name: str) -> None:
    rater.name = name
    rater.save()
    # Cached reports hold the old name.
    for participant in rater.participations.select_related("queue"):
        note_revision(participant.queue)


def _made_up_name() -> str:
    return f"anonymous-{secrets.token_hex(4)}"


def _is_single_sign_on(model: Any) -> bool:
    """Those tables exist only where the optional package is installed."""
    return bool(model.__module__.startswith("allauth."))
