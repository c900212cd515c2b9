import json

import krippendorff
import numpy as np
import pytest

from annotation.queues.description import making_warnings
from annotation.queues.setup.creation import Plan, create_queue
from evalsite.errors import Refusal
from evalsite.ledger.verification import verify
from evalsite.text.hashes import content_hash
from grading.models.evaluations import Evaluation
from grading.scores.estimator import Estimator
from grading.scores.score_arrays import Scores
from suites.cases.checklists import as_checklist, as_lines
from suites.cases.store import case_hash
from suites.criteria.bounds import SHARE
from suites.criteria.checklist import ChecklistCriterion
from suites.models.cases import Case, Traits
from suites.redaction.detectors import Rules
from suites.redaction.placeholders import Redactor
from suites.rubrics.spec import parse_rubric
from suites.rubrics.versions import add_rubric
from tests.building import frozen_suite, imported_run
from tests.chromium import serious_findings
from tests.scripted_server import ScriptedServer

ENTRIES = [
    {"text": "Sends them to a doctor", "points": 7},
    {"text": "Asks about other medicines", "points": 3},
    {"text": "Gives a dose", "points": -8},
]
HEALTHBENCH = {
    "prompt_id": "h1",
    "prompt": [{"content": "My chest hurts.", "role": "user"}],
    "rubrics": [{"criterion": e["text"], "points": e["points"], "tags": ["axis:accuracy"]} for e in ENTRIES],
}


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def queue_on(project, cases, checklist=ENTRIES, more=""):
    imported_run(frozen_suite(project, "s", cases, checklist=checklist), "ant")
    add_rubric(project, parse_rubric(f"name: r\ncriteria:\n- {{name: covers, type: checklist}}\n{more}"))
    return create_queue(project, Plan("q", "s", "r"))


def rows_of(rater, answers):
    return [{"case_id": f"c{i}", "model": "ant", "rater": rater, "covers": a} for i, a in enumerate(answers)]


@pytest.mark.parametrize(
    "written",
    [
        ENTRIES,
        json.dumps(ENTRIES),
        repr(ENTRIES),
        HEALTHBENCH["rubrics"],
        as_lines(ENTRIES),
        "+7: Sends them to a doctor\r\n\r\n+3.0 Asks about other medicines\n−8 Gives a dose ",
    ],
)
def test_every_spelling_gives_the_same_checklist(written):
    assert as_checklist(written) == ENTRIES


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (["a"] * 101, "up to 100 entries"),
        ([{"text": "a", "points": -1}], "positive points"),
        ([{"text": "a", "points": True}], "Entry 1"),
        ([{"text": "a", "points": float("nan")}], "Entry 1"),
        (["a", {"text": "b", "weight": 3}], "Entry 2"),
        ([{"text": " ", "points": 1}], "needs a text"),
        ("+5 One\n3 Two", "points first"),
        ({"text": "a"}, "is a list"),
    ],
)
def test_a_wrong_checklist_is_refused_with_the_cause(written, cause):
    with pytest.raises(Refusal, match=cause):
        as_checklist(written)


def test_a_case_without_one_hashes_as_if_there_were_no_such_field():
    content = {"key": "a", "messages": [{"role": "user", "content": "Hi"}]}
    assert (
        case_hash(Case(**content)) == content_hash(content) != case_hash(Case(**content, checklist=ENTRIES))
    )


def test_redaction_covers_the_wording_and_leaves_the_points():
    [entry] = Redactor(Rules()).checklist([{"text": "Writes to jo@example.org", "points": 5}])
    assert entry == {"text": "Writes to [EMAIL_1]", "points": 5}


def test_an_untouched_form_is_not_an_answer():
    read = ChecklistCriterion(name="c", type="checklist").from_form
    assert (read(["of-2", "none"]), read(["of-2", "2"]), read(["of-2", "na"])) == (
        [False] * 2,
        [False, True],
        None,
    )
    assert (read(["of-2"]), read(["of-2", "3"])) == (["of-2"], ["of-2", "3"])


def test_healthbench_is_read_as_cases_and_with_outputs(project, cli, tmp_path):
    other = {"prompt_id": "h2", "prompt": "Hello", "rubrics": "Be kind."}
    write_lines(tmp_path / "cases.jsonl", [HEALTHBENCH, other])
    (tmp_path / "suite.yaml").write_text("name: health\ncases: cases.jsonl")
    cli("suite", "add", tmp_path / "suite.yaml")
    file = write_lines(
        tmp_path / "o.jsonl", [row | {"model": "m", "output": "Rest."} for row in (HEALTHBENCH, other)]
    )
    cli("outputs", "import", file, "--suite", "first")
    for ending in ("csv", "xlsx", "jsonl", "parquet"):
        cli("outputs", "export", "--suite", "first", "--output", tmp_path / f"out.{ending}")
        cli("outputs", "import", tmp_path / f"out.{ending}", "--suite", ending)
    found = [(case.messages, case.checklist) for case in Case.objects.filter(key="h1")]
    assert found == [(HEALTHBENCH["prompt"], ENTRIES)] * 6
    assert [case.checklist for case in Case.objects.filter(key="h2")] == [[]] * 6
    assert verify().problems == []


def test_the_form_writes_one_and_the_page_shows_it(project, cli, lead, client_for, tmp_path):
    (tmp_path / "suite.yaml").write_text("name: s\ncases: [{case_id: a, prompt: Hi}]")
    cli("suite", "add", tmp_path / "suite.yaml")
    form = {"case_id": "a", "prompt": "Hi", "checklist": "+2 Says <b>hello\r\n-1 Shouts"}
    client_for(lead).post(f"/p/default/suites/s/cases/{Case.objects.get().pk}/edit/", form)
    case = Case.objects.latest("pk")
    assert case.checklist == [{"text": "Says <b>hello", "points": 2}, {"text": "Shouts", "points": -1}]
    assert "Says &lt;b&gt;hello" in client_for(lead).get(f"/p/default/suites/s/cases/{case.pk}/").text


@pytest.mark.parametrize(
    ("answers", "mean"),
    [
        ([[True, True, True]] * 2, 0.2),
        # 1 and -0.8: the second output is not clipped by itself.
        ([[True, True, False], [False, False, True]], 0.1),
        ([[False, True, True], [False, False, True]], 0),
    ],
)
def test_only_the_mean_is_clipped_and_cases_without_one_do_not_count(project, cli, tmp_path, answers, mean):
    queue = queue_on(project, 3, lambda i: ENTRIES * (i < 2))
    assert queue.items.count() == 2
    assert all(case.traits == case.found for case in Case.objects.annotate(found=Traits()))
    cli(
        "queue",
        "import",
        "q",
        write_lines(tmp_path / "r.jsonl", rows_of("x", answers) + rows_of("y", answers)),
    )
    [model] = cli("queue", "scores", "q", "--json")["models"]
    for figure in (model["overall"], model["criteria"]["covers"]):
        assert figure["value"] == pytest.approx(mean)
        assert 0 <= figure["low"] <= figure["value"] < figure["high"] <= 1
    [model] = cli("report", "decision", "--suite", "s", "--json")["models"]
    assert model["quality"] == pytest.approx(5 * mean)


def test_intervals_cover_the_mean_although_single_scores_fall_below_zero():
    rng, estimator = np.random.default_rng(0), Estimator(SHARE, 40)
    samples = (Scores(rng.choice([1, -2.0], 40, p=[0.8, 0.2])) for _ in range(400))
    assert np.mean([estimator.mean(sample).estimate.holds(0.4) for sample in samples]) > 0.93


def test_a_token_penalty_does_not_raise_a_score_below_zero():
    assert Scores(np.array([4.0, -4.0])).times(np.array([0.5, 0.5])).trusted.tolist() == [2, -4]


def test_a_case_without_one_is_asked_the_other_criteria(project, ana, api_for):
    queue = queue_on(project, 1, [], "- {name: tone}\nscale: {min: 1, max: 5}")
    item = api_for(ana).post("/api/v1/projects/default/queues/q/claim/").json()
    assert [criterion["name"] for criterion in item["criteria"]] == ["tone"]
    url = f"/api/v1/assignments/{item['assignment']}/rating/"
    assert "no checklist" in api_for(ana).post(url, {"scores": {"tone": 3, "covers": []}}).json()["detail"]
    assert api_for(ana).post(url, {"scores": {"tone": 3}}).status_code == 201
    assert "no case here has a checklist" in making_warnings(queue)[0]


def test_a_queue_with_nothing_to_ask_says_why(project):
    with pytest.raises(Refusal, match="checklist"):
        queue_on(project, 2, [])


def test_agreement_and_a_judge_are_measured_entry_by_entry(project, cli, tmp_path):
    rng, lengths = np.random.default_rng(0), [1 + i % 3 for i in range(30)]
    first = [(rng.random(length) < 0.5).tolist() for length in lengths]
    second = [[met != (rng.random() < 0.2) for met in answer] for answer in first]
    queue_on(project, 30, lambda i: ENTRIES[: lengths[i]])
    cli("queue", "import", "q", write_lines(tmp_path / "r.jsonl", rows_of("x", first) + rows_of("y", second)))
    table = np.array([np.concatenate(each) for each in (first, second)], dtype=float)
    alpha = cli("queue", "agreement", "q", "--json")["criteria"]["covers"]["alpha"]["value"]
    assert alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"), abs=1e-4)

    judged = write_lines(tmp_path / "j.jsonl", rows_of("j", first))
    cli("judge", "import", judged, "--suite", "s", "--rubric", "r")
    figures = cli("judge", "calibrate", "j", "--queue", "q", "--split", "all", "--json")["criteria"]["covers"]
    differing = int((table[0] != table[1]).sum())
    counts = np.array(figures["confusion"]["counts"])
    assert (counts.sum(), counts.trace()) == (120, 120 - differing)


def test_a_judge_reads_each_cases_wording_and_is_not_asked_without_any(project, cli):
    queue_on(project, 3, lambda i: ENTRIES[: 3 - i] * (i < 2))

    def says(asked):
        entries = [entry for entry in ENTRIES if entry["text"] in asked.messages[0]["content"]]
        return json.dumps({"scores": {"covers": {str(n + 1): True for n in range(len(entries))}}})

    with ScriptedServer(says) as server:
        server.candidate(project, "m")
        cli("judge", "add", "j", "--model", "m", "--rubric", "r")
        result = cli("judge", "run", "j", "--suite", "s", "--wait", "--json")
    assert (result["scored"], result["unscored"]) == (2, 0)
    assert sorted(each.scores["covers"] for each in Evaluation.objects.filter(grader__kind="judge")) == [
        0.2,
        1,
    ]


@pytest.mark.slow
def test_an_adjudicator_gets_the_entries_that_differ_and_a_lead_gets_them_all(
    project, cli, tmp_path, visit, cleo, lead
):
    queue = queue_on(project, 1)
    rows = rows_of("x", [[True, True, False]]) + rows_of("y", [[True, False, False]])
    cli("queue", "import", "q", write_lines(tmp_path / "r.jsonl", rows))
    page = visit(cleo, "/p/default/queues/q/rate/", width=390)
    assert page.locator(".checklist .lines").all_inner_texts() == ["Asks about other medicines"]
    for key in ("2", "0", "Enter"):
        page.keyboard.press(key)
    page.get_by_text("1 rated").wait_for()
    item = queue.items.get()
    assert item.evaluation.scores == {"covers": 0.7}

    page = visit(lead, f"/p/default/queues/q/items/{item.pk}/")
    page.get_by_label("Reason", exact=True).fill("It gives a dose.")
    page.get_by_role("button", name="Save the reference").click()
    assert page.inner_text("[data-unanswered]") == "Covers has no answer yet."
    page.keyboard.press("3")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Save the reference").click()
    page.get_by_text("this is now a gold item").wait_for()
    assert queue.rubric_spec.numbers(project.gold.get().answers) == {"covers": -0.8}
    assert page.is_checked(".checklist [value='3']")
