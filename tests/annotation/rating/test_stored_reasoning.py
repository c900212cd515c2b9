"""Outputs that were stored with their reasoning, or a server's JSON, inside their text."""

import json

import pytest

from annotation.queues.setup.creation import Plan, create_queue
from evalsite.ledger.verification import verify
from evalsite.text.masking import Reach, mask_for
from grading.judges.material import Material
from runner.models.runs import Output
from suites.criteria.shown import Shown
from suites.models.cases import Case
from suites.rubrics.spec import parse_rubric
from suites.rubrics.versions import add_rubric
from tests.building import frozen_suite, imported_run

RUBRIC = parse_rubric("""
name: r
criteria:
  - {name: errors, type: spans}
  - {name: corrected, type: text, prefill: output}
""")
ERRORS, CORRECTED = RUBRIC.criteria
STORED = "<think>As orchid, MARKER says five.</think>\nIt is five."
TURN = {"role": "assistant", "content": "[THINK]MARKER[/THINK]Let me see."}
CLAIM = "/api/v1/projects/default/queues/q/claim/"


@pytest.mark.parametrize("settings", [{}, {"show_identity": True}])
def test_a_rater_reads_marks_and_corrects_only_the_answer(
    project, ana, api_for, client_for, cli, tmp_path, settings
):
    imported_run(frozen_suite(project, "s", 1), "orchid", text=STORED, turns=[TURN])
    add_rubric(project, RUBRIC)
    queue = create_queue(project, Plan("q", "s", "r", reviews=1), **settings)
    claimed = api_for(ana).post(CLAIM)
    assert "MARKER" not in claimed.text + client_for(ana).get("/p/default/queues/q/rate/").text
    (output,) = claimed.json()["outputs"]
    assert (output["text"], output["turns"][0]["content"]) == ("It is five.", "Let me see.")

    scores = {"errors": [{"start": 6, "end": 10}], "corrected": "It is five."}
    sent = api_for(ana).post(
        f"/api/v1/assignments/{claimed.json()['assignment']}/rating/", {"scores": scores}
    )
    assert sent.status_code == 201
    (span,) = queue.items.get().evaluation.answers["errors"]
    assert (span["start"], span["end"], span["quote"]) == (len(STORED) - 5, len(STORED) - 1, "five")
    cli("queue", "export", "q", "--preferences", "--output", (pairs := tmp_path / "pairs.jsonl"))
    assert not pairs.read_text().strip()
    assert (Output.objects.get().text, verify().problems) == (STORED, [])


def test_the_same_file_again_only_adds_its_new_rows(project, cli, tmp_path):
    texts = [STORED, STORED, "Six."]
    run = imported_run(frozen_suite(project, "s", 2), "orchid", text=STORED)
    rows = [{"case_id": f"c{n}", "model": "orchid", "output": text} for n, text in enumerate(texts)]
    rows[2]["prompt"] = "Three and three?"
    (file := tmp_path / "outputs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("outputs", "import", file, "--suite", "s")
    assert list(Output.objects.order_by("pk").values_list("run", "text")) == [
        (run.pk, text) for text in texts
    ]


def test_a_judge_reads_and_quotes_only_the_answer():
    case = Case(messages=[TURN, {"role": "user", "content": "<think>Mine.</think>"}])
    material = Material(case, (Output(text=STORED, turns=[TURN]),))
    assert ("MARKER" in material.text, "Mine." in material.text) == (False, True)
    (span,) = ERRORS.from_judge([{"quote": "five"}], material.shown)
    assert span["start"] == len(STORED) - 5
    within = span | {"start": 18, "end": 24, "quote": "MARKER"}
    assert [each["quote"] for each in ERRORS.for_judge([span, within], material.shown)] == ["five", ""]


def test_a_lead_corrects_the_answer_too():
    assert CORRECTED.control(Shown(lambda: (Case(), [Output(text=STORED)]))).view == "It is five."


def test_a_reply_whose_server_gave_its_reasoning_apart_is_all_answer():
    assert Output(text=STORED, reasoning="Write the tags.", attempt_count=1).answer == STORED


@pytest.mark.parametrize(("model", "shown"), [("orchid", "[name]"), ("Corolla", "Corolla")])
def test_a_json_wrapper_does_not_name_its_model(model, shown):
    wrapper = json.dumps({"model": model, "content": "An orchid needs light."})
    read = json.loads(mask_for("orchid", reach=Reach.SELF).hide(wrapper))
    assert read == {"model": shown, "content": "An orchid needs light."}
