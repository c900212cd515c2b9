from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.sessions.models import Session
from django.db import DatabaseError, connection
from django.db.models import TextField
from django.db.models.functions import Length
from django.utils import timezone

from evalsite.db.prepared import Slot, insert, new_row, prepared, update
from evalsite.models.jobs import Job
from evalsite.models.ledger import Event
from evalsite.models.projects import Membership, Project


@prepared
def members(role):
    return Membership.objects.filter(role=role, user__username=Slot("name", TextField())).select_related(
        "user"
    )


@prepared
def names():
    return Project.objects.filter(pk=Slot("pk")).values_list("name", flat=True)


def test_each_run_has_its_own_values_and_one_query(ana, ben, lead, django_assert_num_queries):
    with django_assert_num_queries(4):
        assert [
            [found.user for found in members("evaluator", name=name)]
            for name in ("ana", "ben", "' OR 1=1 --")
        ] == [[ana], [ben], []]
        assert [found.user for found in members("lead", name="lead")] == [lead]


def test_threads_share_a_prepared_query(transactional_db):
    projects = [Project.objects.create(name=f"p{number}") for number in range(4)]

    def read(project):
        try:
            return {name for _ in range(50) for name in names(pk=project.pk)}
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, projects)) == [{project.name} for project in projects]


def test_a_row_is_stored_as_save_would_store_it(db):
    values = {"action": "50% 'done'", "rows": {"a": [1, None, "é"]}, "created_at": timezone.now()}
    ours, theirs = Event(**values), Event.objects.create(**values)
    insert(ours)
    stored = Event.objects.values(*values)
    assert stored.get(pk=ours.pk) == stored.get(pk=theirs.pk) == values

    ours.action, ours.rows = "not named", {}
    update(ours, ["rows"])
    assert stored.get(pk=ours.pk) == values | {"rows": {}}
    assert stored.get(pk=theirs.pk) == values


def test_updating_a_deleted_row_fails(db):
    with pytest.raises(DatabaseError, match="is gone"):
        update(Project(pk=404, name="p"), ["name"])


def test_an_expired_session_signs_no_one_in(client, ana):
    client.force_login(ana, "evalsite.people.sessions.Backend")
    assert client.get("/").status_code == 200
    Session.objects.update(expire_date=timezone.now())
    assert client.get("/").url.startswith("/sign-in/")


def test_a_deactivated_persons_session_signs_no_one_in(client, ana):
    client.force_login(ana)
    assert client.get("/").status_code == 200
    ana.is_active = False
    ana.save()
    assert client.get("/").url.startswith("/sign-in/")


@prepared
def jobs():
    return Job.objects.filter(pk=Slot("pk")).select_related("project").annotate(size=Length("kind"))


@pytest.mark.parametrize("in_project", [True, False])
def test_a_row_is_read_as_a_queryset_would_read_it(project, in_project, django_assert_num_queries):
    owner = project if in_project else None
    stored = Job.objects.create(project=owner, kind="four", result={"a": [1]})
    with django_assert_num_queries(1):
        [found] = jobs(pk=stored.pk)
        assert (found, found.project, found.size) == (stored, owner, 4)
        assert (found.result, found.created_at) == ({"a": [1]}, stored.created_at)


def test_a_value_of_another_type_is_converted_for_its_column(project):
    assert names(pk=str(project.pk)) == [project.name]
    insert(event := Event(action=7, project_id="12", rows={}))
    assert Event.objects.values_list("action", "project_id", "actor_id").get(pk=event.pk) == ("7", 12, None)


def test_each_new_row_has_defaults_of_its_own(db):
    new_row(Event)
    before = timezone.now()
    row = new_row(Event, action="a", rows={})
    assert row.created_at >= before
    assert vars(row) == vars(Event(action="a", rows={}, created_at=row.created_at)) | {"_state": row._state}
