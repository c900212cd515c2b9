import pytest

from evalsite.background.job_queue import Cancelled
from grading.graders.code_grades import code_grades, grade_outputs
from grading.graders.outcomes import GraderOutcome
from grading.runs.comparison import Pairing
from grading.runs.lifecycle import regrade_run, wait_for
from grading.suite_checks.admission import add_suite
from runner.outputs.run_lookup import run_numbered
from suites.cases.suite_files import Origin
from tests.building import imported_run
from tests.running import CORRECT, knows, run_of, write_suite
from tests.scripted_server import Say

STRICTER = [CORRECT | {"options": {"ignore_case": False}}]


def corrected(i):
    return {"reference": "pear"} if i == 3 else {}


def paused_run(project, server, version):
    server.script = lambda asked: Say(knows(asked), final_tokens=100)
    return run_of(
        version, server.candidate(project, concurrency=1, input_price=0, output_price=1e4), cost_cap=2.5
    )


def test_a_run_says_when_its_graders_have_changed_since(
    project, suite, server, cli, tmp_path, client_for, lead
):
    version, candidate = suite(), server.candidate(project)
    old = run_of(version, candidate)
    path = write_suite(tmp_path, graders=STRICTER)
    assert "Add it again" in run_of(version, candidate).warnings[0]
    assert f"until they are regraded: {old.pk}," in add_suite(project, Origin(path=path)).warnings[0]
    [status] = cli("run", "status", old.pk, "--json")["runs"]
    assert status["outdated_graders"] == ["correct"]
    assert "Regrade it" in client_for(lead).get(f"/p/default/runs/{old.pk}/").text
    assert "earlier graders" in client_for(lead).get("/p/default/runs/").text
    warnings = cli("report", "decision", "--suite", "words", "--json")["warnings"]
    assert any("graders have changed since they scored m" in warning for warning in warnings)
    [status] = cli("run", "regrade", old.pk, "--wait", "--json")["runs"]
    assert (status["outdated_graders"], status["warnings"]) == ([], [])
    assert (
        cli("suite", "check", "words", "--json")["graders"][0]["fingerprint"]
        == status["grader_ids"]["correct"]
    )


def test_a_run_graded_before_an_upgrade_says_so_and_a_regrade_corrects_it(
    project, suite, server, cli, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr("grading.graders.registry._code_id", lambda name: "earlier")
        earlier.setattr("grading.graders.code_grades.outcome_for", lambda *given: GraderOutcome(0.0, False))
        run = run_of(suite(), server.candidate(project))
    [before] = cli("run", "status", run.pk, "--json")["runs"]
    [after] = cli("run", "regrade", run.pk, "--wait", "--json")["runs"]
    assert [(one["outdated_graders"], one["metrics"]["correct"]["value"]) for one in (before, after)] == [
        (["correct"], 0),
        ([], 1),
    ]


def test_a_report_gives_no_gap_between_graders(project, suite, server, cli, monkeypatch, client_for, lead):
    def report():
        return cli("report", "decision", "--suite", "words", "--json")

    version = suite(20)
    with monkeypatch.context() as earlier:
        earlier.setattr("grading.graders.registry._code_id", lambda name: "earlier")
        earlier.setattr("grading.graders.code_grades.outcome_for", lambda *given: GraderOutcome(0.0, False))
        old = run_of(version, server.candidate(project, name="old"))
    run_of(version, server.candidate(project, name="new"))
    before = report()
    assert "cannot be compared with old" in before["certainty"]
    assert "significantly" not in before["certainty"]
    page = client_for(lead).get("/p/default/reports/words/", {"view": "comparison"}).text
    assert "1\N{EN DASH}2" in page
    assert "different graders" in page
    assert "is better" not in page
    wait_for([regrade_run(old)])
    assert "cannot be told apart" in report()["certainty"]


def test_runs_that_other_graders_scored_are_not_called_level_within_a_tag(
    project, suite, server, monkeypatch, client_for, lead
):
    def page(view):
        return client_for(lead).get("/p/default/reports/words/", {"view": view}).text

    version = suite(40, each=lambda i: {"tags": {"half": str(i % 2)}})
    with monkeypatch.context() as earlier:
        earlier.setattr("grading.graders.registry._code_id", lambda name: "the last release's code")
        earlier.setattr("grading.graders.code_grades.outcome_for", lambda *given: GraderOutcome(0.0, False))
        old = run_of(version, server.candidate(project, name="old"))
    run_of(version, server.candidate(project, name="new"))
    comparison, questions = page("comparison"), page("questions")
    assert comparison.count("Not tested against old") == 2
    assert "told apart" not in comparison
    assert "Significantly better" not in comparison
    assert "far worse" not in comparison
    assert "new cannot be compared with old" in questions
    assert "clearly beats" not in questions
    wait_for([regrade_run(old)])
    assert page("comparison").count("Cannot be told apart from") == 2
    assert "No other model clearly beats" in page("questions")


def test_a_corrected_reference_is_no_gap_between_runs(project, suite, server, cli):
    version = suite()
    first, second = (run_of(version, server.candidate(project, name=name)) for name in "ab")
    suite(version="2", each=corrected)
    [first] = wait_for([regrade_run(first)])
    comparison = Pairing(first, second).comparison()
    assert [(gap.cases, gap.difference.value) for gap in comparison.gaps] == [(3, 0)]
    assert "different references" in comparison.cautions[0]
    report = cli("report", "decision", "--suite", "words", "--json")
    assert any("different references" in warning for warning in report["warnings"])
    [second] = wait_for([regrade_run(second)])
    comparison = Pairing(first, second).comparison()
    assert ([gap.cases for gap in comparison.gaps], comparison.cautions) == ([4], [])


@pytest.mark.parametrize(("change", "left"), [({"graders": STRICTER}, 0), ({"each": corrected}, 3), ({}, 4)])
def test_a_regrade_cut_short_leaves_no_outdated_grade_standing(project, suite, server, change, left):
    def cancelled(*progress):
        raise Cancelled

    run = run_of(suite(), server.candidate(project))
    with pytest.raises(Cancelled):
        grade_outputs(run_numbered(project, run.pk), suite(version="2", **change), cancelled)
    assert code_grades().count() == left


def test_grades_that_a_cancelled_regrade_left_undone_lower_a_reports_coverage(
    project, suite, cli, monkeypatch
):
    def cancelled(*given):
        raise Cancelled

    run = imported_run(suite(graders=[CORRECT, CORRECT | {"name": "cased"}]), "m")
    wait_for([regrade_run(run)])
    second = suite(version="2", graders=[CORRECT, STRICTER[0] | {"name": "cased"}])
    monkeypatch.setattr("grading.graders.code_grades.outcome_for", cancelled)
    wait_for([regrade_run(run, second)])
    assert cli("report", "decision", "--suite", "words", "--json")["models"][0]["coverage"] == 0.5


@pytest.mark.parametrize("by_suite", [False, True])
def test_a_paused_run_is_regraded_without_an_error(project, suite, server, cli, tmp_path, by_suite):
    version = suite(6)
    run = paused_run(project, server, version)
    add_suite(project, Origin(path=write_suite(tmp_path, 6, graders=STRICTER)))
    assert cli("run", "status", run.pk, "--json")["runs"][0]["outdated_graders"] == ["correct"]
    [status] = cli("run", "regrade", *(["--suite", "words"] if by_suite else [run.pk]), "--wait", "--json")[
        "runs"
    ]
    assert (status["state"], status["outdated_graders"]) == ("paused", [])


def test_a_suites_regrade_names_the_runs_that_it_leaves_out(project, suite, server, cli, capsys):
    version = suite(6)
    stopped = paused_run(project, server, version)
    cli("run", "cancel", stopped.pk)
    done = imported_run(version, "other")
    assert [run["id"] for run in cli("run", "regrade", "--suite", "words", "--wait", "--json")["runs"]] == [
        done.pk
    ]
    assert f"Run {stopped.pk} is cancelled, so it was left out" in capsys.readouterr().err
