import csv
import io
import json
import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.queues.creating import Plan, create_queue
from annotation.rating.importing import import_ratings
from evalsite.ledger.verifying import verify
from grading.judges.importing import import_scores
from grading.judges.versions import judge_named
from grading.models.decisions import Decision
from grading.reports.views import VIEWS
from runner.models.runs import Run
from suites.finding import suite_named
from suites.models.cases import SuiteVersion
from suites.rubrics.spec import Rubric
from suites.rubrics.versions import add_rubric
from tests.building import frozen_suite, imported_run
from tests.reporting import grade, graded_run, helpfulness, rated_queue, ratings_file

ODD = "=org/<b>small</b> $1$"
API = "/api/v1/projects/default/"


@pytest.fixture
def version(project):
    def tags(i):
        return {"dimension": ["chat", "coding"][i % 2], "customer": f"Secret Ltd {i % 2}"}

    version = frozen_suite(project, "demo", 40, tags=tags)
    graded_run(version, "big", lambda i: 1, cost=0.02, final_tokens=50, text="private words")
    graded_run(version, ODD, lambda i: i % 4 == 0, cost=0.001, final_tokens=20, text="private words")
    return version


def decided(cli, *more):
    return {
        row["model"]: row for row in cli("report", "decision", "--suite", "demo", *more, "--json")["models"]
    }


def invalid_run(version, model, reason="Case secret-7 drifted."):
    run = graded_run(version, model, lambda i: 1)
    Run.objects.filter(pk=run.pk).update(valid=False, reasons=[reason])
    return run


def test_the_command_and_the_api_give_the_same_decisions(version, cli, api_for, engineer):
    rows = decided(cli)
    keys = ("quality", "efficiency", "reliability", "composite", "decision", "flags")
    assert [rows["big"][key] for key in keys] == [5, 5, 5, 5, "adopt", []]
    assert [rows[ODD][key] for key in keys] == [
        1.25,
        5,
        5,
        pytest.approx(31.25 ** (1 / 3)),
        "review",
        ["tune"],
    ]
    assert api_for(engineer).get(API + "reports/demo/decision/").json()["models"] == list(rows.values())
    assert "Adopt big." in cli("report", "decision", "--suite", "demo")


def test_a_new_evaluation_shows_at_once(version, cli):
    assert decided(cli)["big"]["quality"] == 5
    grade(version.runs.get(model="big"), lambda i: 0.5)
    assert decided(cli)["big"]["quality"] == 2.5


def test_invalid_runs_are_listed_and_never_ranked(version, cli):
    invalid_run(version, "big")
    invalid_run(version, "broken")
    found = cli("report", "decision", "--suite", "demo", "--json")
    assert [(row["model"], row["decision"]) for row in found["models"]][2:] == [
        ("broken", "insufficient evidence")
    ]
    assert [(run["model"], run["reasons"]) for run in found["left_out"]] == [
        (model, ["Case secret-7 drifted."]) for model in ("broken", "big")
    ]


def test_runs_on_other_cases_or_graders_are_not_silently_compared(version, cli):
    second = SuiteVersion.objects.create(suite=version.suite, version="2", state="frozen", dataset_id="other")
    for entry in version.entries.all()[:30]:
        second.entries.create(case_id=entry.case_id, position=entry.position)
    new = grade(imported_run(second, "new"), lambda i: 1, fingerprint="2")
    found = cli("report", "decision", "--suite", "demo", "--json")
    assert [row["model"] for row in found["models"]] == ["new"]
    assert "ran on version 1" in found["left_out"][0]["reasons"][0]
    both = cli(
        "report", "decision", "--suite", "demo", "--run", new.pk, "--run", version.runs.first().pk, "--json"
    )
    assert re.search(
        "another set of cases.*different versions of the code graders", " ".join(both["warnings"])
    )


def test_a_rubrics_scale_is_mapped_and_a_judge_is_corrected_by_people(project, cli, tmp_path):
    version = frozen_suite(project, "demo", 60)
    imported_run(version, "m")
    helpfulness(project)
    judged = ratings_file(tmp_path / "judge.csv", {(i, "m"): 3 + 2 * (i % 2) for i in range(60)}, ["lenient"])
    import_scores(suite_named(project, "demo"), helpfulness(project), judged)
    assert decided(cli)["m"]["quality"] is None
    assert decided(cli, "--scores", "judge")["m"]["quality"] == 3.75

    rated_queue(version, tmp_path, lambda i, model: 1 + 2 * (i % 2), sample=25)
    row = decided(cli)["m"]
    assert (row["quality"], row["sources"], row["coverage"]) == (pytest.approx(1.25), ["people", "judge"], 1)
    scores = cli("report", "scores", "--suite", "demo", "--queue", "q", "--judge", "lenient", "--json")
    on_rubric = scores["models"][0]["overall"]
    assert row["quality_estimate"]["high"] == pytest.approx((on_rubric["high"] - 1) * 1.25)


def test_a_judge_decides_alone_only_once_it_is_calibrated(project, cli, tmp_path):
    helpfulness(project)
    elsewhere = frozen_suite(project, "elsewhere", 2)
    imported_run(elsewhere, "m")
    sample = rated_queue(elsewhere, tmp_path, lambda i, model: 3).drawn
    imported_run(frozen_suite(project, "demo", 40), "m", latency_ms=100)
    judged = ratings_file(tmp_path / "judge.csv", {(i, "m"): 5 for i in range(40)}, ["j"])
    import_scores(suite_named(project, "demo"), helpfulness(project), judged)
    assert decided(cli, "--judge", "j")["m"]["decision"] == "review"
    mapping = {"kind": "linear", "judge": [1, 5], "human": [1, 4.6], "low": 1, "high": 5}
    judge_named(project, "j").calibrations.create(
        sample=sample, held_out=True, trusted={"helpful": mapping}, result={}
    )
    row = decided(cli)["m"]
    assert (row["quality"], row["decision"], row["sources"]) == (pytest.approx(4.5), "adopt", ["judge"])


def test_every_view_opens_and_keeps_names_as_text(version, client_for, engineer):
    client, url = client_for(engineer), reverse("report", args=["default", "demo"])
    for view in VIEWS:
        page = client.get(url, {"view": view, "value": "0.1"}).text
        assert "&lt;b&gt;small" in page
        assert "<b>small" not in page
    assert client.get(url, {"chart": "frontier"})["Content-Type"] == "image/svg+xml"
    assert (
        client.get(url, {"volume": "many"}).status_code
        == client.get(url, {"value": "nan"}).status_code
        == 400
    )
    assert "demo" in client.get(reverse("report-list", args=["default"])).text


@pytest.mark.parametrize("models", [0, 1])
def test_views_open_with_nothing_scored(project, client_for, lead, models):
    version = frozen_suite(project)
    for _ in range(models):
        imported_run(version, "m")
    for view in VIEWS:
        assert (
            client_for(lead).get(reverse("report", args=["default", "demo"]), {"view": view}).status_code
            == 200
        )


def test_figures_lead_to_their_outputs(version, client_for, api_for, engineer):
    cut = {"model": ODD, "tag": "dimension", "value": "chat", "only": "not-passed"}
    found = api_for(engineer).get(API + "reports/demo/outputs/", cut).json()
    assert sorted(int(row["case_id"][1:]) for row in found["results"]) == list(range(2, 40, 4))
    url = reverse("report-outputs", args=["default", "demo"])
    assert "1 output where" in client_for(engineer).get(url, {**cut, "q": "c38"}).text
    assert b"".join(client_for(engineer).get(url, {"format": "csv"}).streaming_content).count(b"\n") == 81


def test_samples_pass_over_hidden_cases_and_those_being_rated(project, client_for, lead):
    version = frozen_suite(project, cases=6, tags=lambda i: {"split": "open" if i == 0 else "test"})
    SuiteVersion.objects.update(spec={"hidden_splits": ["test"]})
    graded_run(version, "m", lambda i: 1)
    url = reverse("report", args=["default", "demo"])

    def shown():
        return re.findall(r"Answer \d", client_for(lead).get(url, {"view": "deep-dive"}).text)

    assert shown() == ["Answer 0"]
    assert "<b>test</b> is fresh" in client_for(lead).get(url).text
    create_queue(project, Plan("q", "demo", helpfulness(project).name))
    assert shown() == []


def test_exports(version, cli, tmp_path):
    cli("report", "export", "--suite", "demo", "--output", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert all(f"<h2>{title}</h2>" in page for title in VIEWS.values())
    assert {link[:18] for link in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:image/svg+xml"}

    rows = list(csv.DictReader(io.StringIO(cli("report", "export", "--suite", "demo", "--format", "csv"))))
    assert [(row["model"], row["quality"]) for row in rows if row["value"] == "chat"] == [
        ("big", "5.0"),
        ("'" + ODD, "2.5"),
    ]
    assert cli("report", "export", "--suite", "demo", "--json")["ledger_head"] == rows[0]["ledger_head"] != ""

    (card,) = cli("report", "card", "--suite", "demo", "--model", ODD, "--json")["cards"]
    assert (card["suite_version"], card["overall"]["value"], card["latency_ms"]["p50"]) == ("1", 1.25, 100)
    assert card["categories"]["dimension"]["coding"]["value"] == 0


@pytest.mark.parametrize("format", ["json", "csv", "html"])
def test_the_aggregate_form_names_no_case_customer_or_machine(version, cli, format):
    invalid_run(version, "broken")
    Run.objects.update(hardware="secret-host")
    export = ("report", "export", "--suite", "demo", "--format", format)
    assert "secret" in cli(*export).lower()
    shared = cli(*export, "--aggregate")
    assert "coding" in shared
    assert not re.search("secret|private words|Question \\d", shared, re.IGNORECASE)


def test_a_saved_decision_reads_the_same_later(version, cli, client_for, lead, engineer):
    client, url = client_for(lead), reverse("decision-new", args=["default", "demo"])
    assert client_for(engineer).get(url).status_code == 403
    form = {"model": "big", "outcome": "adopt", "reasoning": "Best by far.", "vendor": "Two-year term"}
    stale = client.post(url, {**form, "shown": "older figures"})
    assert "figures changed" in stale.text
    assert "Two-year term" in stale.text
    saved = client.post(url, {**form, "shown": stale.context["form"]["shown"].value()}).url
    number = Decision.objects.get().pk

    def pinned():
        return json.dumps({**cli("decision", "export", number, "--json"), "exported_at": 0, "ledger_head": 0})

    before = pinned()
    grade(version.runs.get(model="big"), lambda i: 0)
    assert decided(cli)["big"]["decision"] != "adopt"
    assert pinned() == before
    assert "80 evaluations, of which 40 have since been superseded" in client.get(saved).text
    assert all(client.get(saved, {"view": view}).status_code == 200 for view in VIEWS)
    assert verify().problems == []
    Decision.objects.update(outcome="reject")
    assert len(verify().problems) == 1


def test_decisions_by_command_and_api(version, cli, api_for, lead, engineer):
    save = (
        "decision",
        "save",
        "--suite",
        "demo",
        "--outcome",
        "reject",
        "--reasoning",
        "Too weak.",
        "--model",
    )
    assert cli(*save, ODD, "--review-on", "2999-01-01", "--json")["policy"] == "standard@1"
    for wrong, cause in (
        (["nobody"], "no valid run of nobody"),
        ([ODD, "--review-on", "2001-01-01"], "passed"),
    ):
        with pytest.raises(CommandError, match=cause):
            cli(*save, *wrong)
    body = {"model": "big", "outcome": "adopt", "reasoning": "Best."}
    assert api_for(engineer).post(API + "reports/demo/decide/", body).status_code == 403
    assert api_for(lead).post(API + "reports/demo/decide/", body).json()["decided_by"] == "lead"
    assert [row["model"] for row in api_for(engineer).get(API + "decisions/").json()["results"]] == [
        "big",
        ODD,
    ]


@pytest.mark.slow
def test_summeval(shared, project, cli):
    data = shared / "data" / "summeval"
    names = ("coherence", "consistency", "fluency", "relevance")
    add_rubric(
        project, Rubric(name="r", scale={"min": 1, "max": 5}, criteria=[{"name": name} for name in names])
    )
    cli("outputs", "import", data / "outputs.jsonl", "--suite", "demo")
    import_ratings(create_queue(project, Plan("q", "demo", "r")), data / "ratings.csv")
    scores = cli("report", "scores", "--suite", "demo", "--queue", "q", "--json")["models"]
    rows = decided(cli)
    assert len(rows) == 16
    assert {row["decision"] for row in rows.values()} == {"insufficient evidence"}
    for model in scores:
        assert rows[model["model"]]["quality"] == pytest.approx((model["overall"]["value"] - 1) * 1.25)
