from importlib import import_module

import pytest
from django.apps import apps

from grading.suite_checks.admission import add_suite
from suites.cases.drift import find_drift
from suites.cases.suite_files import Origin
from tests.running import graded_suite, write_suite

migration = import_module("suites.migrations.0008_leave_checklists_unread")


def drift_after_upgrade(version):
    migration.leave_checklists_unread(apps, None)
    version.refresh_from_db()
    return find_drift(version)


@pytest.mark.parametrize(
    "column",
    [
        {"checklist": "+5 Says it"},
        {"checklist": [1, 2]},
        {"rubrics": [{"criterion": "Says it", "points": 5}]},
    ],
)
def test_a_column_that_was_not_read_before_an_upgrade_is_no_drift(project, tmp_path, column):
    version = graded_suite(project, tmp_path)
    write_suite(tmp_path, each=lambda i: column)
    assert drift_after_upgrade(version) == []
    write_suite(tmp_path, each=lambda i: column | {"reference": "pear"})
    assert "has drifted" in find_drift(version)[0]


def test_a_version_with_checklists_goes_on_reading_them(project, tmp_path):
    path = write_suite(tmp_path, each=lambda i: {"checklist": "+5 Says it"})
    assert drift_after_upgrade(add_suite(project, Origin(path=path)).version) == []
