from importlib import import_module

import pytest
import yaml
from django.apps import apps

from grading.suite_checks.admission import add_suite
from suites.cases.drafts import freeze_draft
from suites.cases.drift import find_drift
from suites.cases.suite_files import Origin
from tests.running import CORRECT, graded_suite, write_suite

migration = import_module("suites.migrations.0008_keep_first_reading")


def drift_after_upgrade(version):
    migration.keep_first_reading(apps, None)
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


@pytest.mark.parametrize(
    ("name", "text", "prompt"),
    [
        ("cases.tsv", 'case_id\tprompt\nc0\t"Say it"\n', "Say it"),
        ("cases.csv", 'case_id,prompt\nc0,"Say it\na,b\n1,2"\n', "Say it\na,b\n1,2"),
        (
            "cases.jsonl",
            '{"id": "c0", "prompt": "Say it", "conversations": [{"from": "human", "value": "Hi"}]}',
            "Say it",
        ),
        (
            "cases.jsonl",
            '{"id": "c0", "messages": [{"role": "user", "content": {"task": "Say it"}}]}',
            '{"task": "Say it"}',
        ),
    ],
)
def test_a_file_gives_the_cases_that_the_first_release_read(project, tmp_path, name, text, prompt):
    path, suite = tmp_path / "suite.yaml", {"name": "words", "cases": [{"case_id": "c0", "prompt": prompt}]}
    path.write_text(yaml.safe_dump(suite))
    version = freeze_draft(add_suite(project, Origin(path=path)).version, None)
    path.write_text(yaml.safe_dump(suite | {"cases": name}))
    (tmp_path / name).write_text(text)
    assert "has drifted" in find_drift(version)[0]
    assert drift_after_upgrade(version) == []

    path.write_text(yaml.safe_dump(suite | {"cases": name, "graders": [CORRECT]}))
    version = add_suite(project, Origin(path=path)).version
    assert len(version.settings().graders) == 1
    assert find_drift(version) == []

    (tmp_path / name).write_text(text.replace("Say", "Spell"))
    assert "(changed: c0)" in find_drift(version)[0]


def test_a_new_version_of_an_upgraded_suite_is_read_by_the_current_rules(project, tmp_path):
    drift_after_upgrade(graded_suite(project, tmp_path))
    path = write_suite(tmp_path, each=lambda i: {"checklist": "+5 Says it"}, version="2")
    assert all(case.checklist for case in add_suite(project, Origin(path=path)).version.cases)
