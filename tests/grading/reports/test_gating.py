import io
import json

import pytest
from django.core.management import CommandError, call_command

from runner.models.runs import Run
from tests.building import frozen_suite, imported_run
from tests.reporting import grade, graded_run, rated_queue


@pytest.fixture
def version(project):
    return frozen_suite(project, cases=40)


def failures(*options):
    """The checks that fail. The command must exit non-zero just when there are any, and still print."""
    out, refused = io.StringIO(), False
    try:
        call_command("report", "gate", "--suite", "demo", *map(str, options), "--json", stdout=out)
    except CommandError:
        refused = True
    result = json.loads(out.getvalue())
    assert result["passed"] != refused
    return {check["check"]: check["detail"] for check in result["checks"] if not check["passed"]}


def test_thresholds(version):
    graded_run(version, "m", lambda i: i % 2)
    assert failures() == failures("--min-quality", 2.5, "--min-coverage", 1) == {}
    assert set(failures("--min-quality", 2.51, "--min-composite", 4.5)) == {"quality", "composite"}
    assert set(failures("--require", "adopt")) == {"decision"}


def test_a_hard_requirement_holds_whatever_else_is_asked(version):
    grade(graded_run(version, "m", lambda i: 1), lambda i: i > 0, "json", hard=True)
    assert failures("--min-quality", 1) == {"requirement json": "97.5%, and 100% is required."}


def test_only_a_significant_drop_is_a_regression(version):
    first = graded_run(version, "m", lambda i: 1)
    assert failures("--baseline", "previous") == {}
    graded_run(version, "m", lambda i: i >= 5)
    assert failures("--baseline", "previous") == {}
    worst = graded_run(version, "m", lambda i: i >= 6)
    assert "moved by -0.75" in failures("--baseline", first.pk)["regression"]
    assert failures("--baseline", worst.pk, "--run", first.pk) == {}


def test_a_broken_run_does_not_pass_on_an_older_one(version):
    graded_run(version, "m", lambda i: 1)
    Run.objects.filter(pk=graded_run(version, "m", lambda i: 1).pk).update(
        valid=False, reasons=["Wrong model."]
    )
    assert failures() == {"valid": "Wrong model."}


def test_what_cannot_be_measured_or_compared_fails(version):
    graded_run(version, "m", lambda i: 1)
    grade(imported_run(version, "m"), lambda i: 1, fingerprint="2")
    assert "graders differ" in failures("--baseline", "previous")["regression"]
    imported_run(version, "m")
    assert set(failures()) == {"decision"}
    assert set(failures("--min-quality", 0)) == {"quality"}


def test_a_run_that_no_one_has_rated_is_compared_by_code(version, tmp_path):
    graded_run(version, "m", lambda i: 1)
    rated_queue(version, tmp_path, lambda i, model: 1)
    graded_run(version, "m", lambda i: i >= 20)
    assert "moved by -2.50" in failures("--baseline", "previous")["regression"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "typo"], "typo"),
        (["--baseline", "yesterday"], "run's id"),
        (["--min-quality", "80"], "0 and 5"),
    ],
)
def test_a_mistyped_gate_is_refused(version, cli, options, cause):
    graded_run(version, "m", lambda i: 1)
    with pytest.raises(CommandError, match=cause):
        cli("report", "gate", "--suite", "demo", *options)


def test_the_api(version, api_for, engineer):
    graded_run(version, "m", lambda i: 0.5)
    url = "/api/v1/projects/default/reports/demo/gate/"
    assert [api_for(engineer).get(url, {"min_quality": floor}).json()["passed"] for floor in (2, 3)] == [
        True,
        False,
    ]
