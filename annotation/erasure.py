"""Deleting a project and anonymising a person. Neither can be undone."""

import secrets
from dataclasses import dataclass
from typing import Any

from axes.utils import reset as forget_failed_sign_ins
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotation.mentions import replace_mentions
from annotation.models.queues import Rater
from annotation.rating.participants import imported_as, made_up_name
from annotation.rating.settlement import note_revision
from evalsite import ledger
from evalsite.background.job_queue import Progress, enqueue, wait
from evalsite.errors import Conflict, NotFound, Refusal
from evalsite.files.storage import names_of_project
from evalsite.ledger.bulk_delete import delete_dependents
from evalsite.ledger.events import EMPTIED
from evalsite.models.accounts import ApiToken, Link, User
from evalsite.models.jobs import Job
from evalsite.models.projects import Project
from evalsite.people.roles import remove_member
from grading.models.monitoring import Schedule
from grading.monitoring.schedules import pause_schedule

DELETION_JOB = "project.delete"


@dataclass(frozen=True)
class Deleted:
    rows: int
    files: int


@dataclass(frozen=True)
class DeletedProject(Deleted):
    project: str


@dataclass(frozen=True)
class AnonymisedPerson:
    name: str
    """What the person is now called."""


def existing_project(name: str) -> Project:
    if project := Project.objects.filter(name=name).first():
        return project
    raise NotFound(f"There is no project named {name!r}.")


@transaction.atomic
def start_deletion(project: Project, by: User | None = None) -> Job:
    """Shut the project at once and free its name. The job deletes what it holds."""
    if job := project.jobs.filter(state=Job.State.RUNNING, lease_until__gt=timezone.now()).first():
        raise Conflict(f"Project {project} has work under way ({job.title}). Cancel it or let it finish.")
    project.jobs.filter(finished_at=None).delete()
    for schedule in Schedule.objects.filter(suite__project=project):
        pause_schedule(schedule)
    # Even with no members: from this event on, the ledger expects the project to be incomplete.
    ledger.record(project.pk, EMPTIED, removed=project.memberships.all())
    project.memberships.all().delete()
    Project.objects.filter(pk=project.pk).update(name=f"deleting-{secrets.token_hex(4)}")
    return enqueue(DELETION_JOB, None, title="Delete a project", by=by, project_id=project.pk)


def delete_project(project: Project) -> DeletedProject:
    job = wait(start_deletion(project))
    if job.state != Job.State.DONE:
        project.refresh_from_db()
        raise Refusal(f"{job.error} What is left is now project {project}: delete that to finish.")
    return DeletedProject(project=project.name, **job.result)


def empty_and_delete(project_id: int, progress: Progress, by: User | None) -> Deleted:
    """The ledger keeps the project's hashes, and gains a tombstone."""
    rows = files = 0
    # Files go first, since on a full disk that makes the room in which to delete rows.
    for name in names_of_project(project_id):
        default_storage.delete(name)
        files += not name.endswith("/")
        progress(files, None, "Deleting files")
    for deleted in delete_dependents(Project, [project_id], project_id, EMPTIED):
        rows += deleted
        progress(rows, None, "Deleting rows")
    with transaction.atomic():
        ledger.record(project_id, ledger.TOMBSTONE, actor_id=by.pk if by else None)
        rows += Project.objects.filter(pk=project_id).delete()[0]
    return Deleted(rows, files)


@transaction.atomic
def anonymise(person: User, by: User | None = None) -> AnonymisedPerson:
    """Remove all that names the person or lets them in. Their ratings stay, so that no figure changes."""
    others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=person.pk)
    if person.is_superuser and not others.exists():
        raise Refusal(f"{person.username} is the only administrator. Make another one first.")
    name = made_up_name()
    # Ratings imported under the person's name are theirs too, even if they never rated here.
    imported = [imported_as(membership.project_id, person) for membership in person.memberships.all()]
    raters = [*person.raters.all(), *filter(None, imported)]
    names = [person.username, person.email, *(rater.name for rater in raters)]
    for project_id in {
        *(rater.project_id for rater in raters),
        *person.memberships.values_list("project", flat=True),
    }:
        replace_mentions(project_id, names, name)
    for rater in raters:
        _rename(rater, name if rater.user_id else made_up_name())
    for membership in person.memberships.all():
        remove_member(membership, by=by)
    for relation in User._meta.related_objects:
        if relation.related_model in (ApiToken, Link) or _is_single_sign_on(relation.related_model):
            getattr(person, str(relation.get_accessor_name())).all().delete()
    forget_failed_sign_ins(username=person.username)
    person.username = name
    person.first_name = person.last_name = person.email = person.oidc_subject = ""
    person.is_active = person.is_superuser = person.is_staff = False
    person.last_login = person.reminded_at = person.reset_mailed_at = None
    person.set_unusable_password()
    person.save()
    ledger.record(None, "person.anonymised", [person], actor_id=by.pk if by else None)
    return AnonymisedPerson(person.username)


@transaction.atomic
def anonymise_rater(project: Project, name: str) -> AnonymisedPerson:
    """For someone who is known only from an imported file of ratings."""
    rater = project.raters.filter(name=name).select_related("user").first()
    if rater is None:
        raise NotFound(f"No one named {name!r} has rated in project {project}.")
    if rater.user:
        raise Refusal(f"{name} has an account. Use `evalsite erase person` instead.")
    replace_mentions(project.pk, [rater.name], stand_in := made_up_name())
    _rename(rater, stand_in)
    ledger.record(project.pk, "person.anonymised")
    return AnonymisedPerson(rater.name)


def _rename(rater: Rater, name: str) -> None:
    rater.name = name
    rater.save()
    # Cached reports hold the old name.
    for participant in rater.participations.select_related("queue"):
        note_revision(participant.queue)


def _is_single_sign_on(model: Any) -> bool:
    """Whether the model is one of single sign-on's, whose tables exist only where that package is installed."""
    return bool(model.__module__.startswith("allauth."))
