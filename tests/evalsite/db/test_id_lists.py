import pytest

from evalsite.db.id_lists import listed
from evalsite.models.projects import Project


@pytest.mark.parametrize("count", [0, 1, 2])
def test_just_the_listed_rows_are_found(db, count):
    ids = [Project.objects.create(name=name).pk for name in "abc"][:count]
    assert sorted(Project.objects.filter(pk__in=listed(set(ids))).values_list("pk", flat=True)) == ids
