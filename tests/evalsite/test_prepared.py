from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from django.db.models import TextField

from evalsite.models.projects import Membership, Project
from evalsite.prepared import Slot, prepared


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
