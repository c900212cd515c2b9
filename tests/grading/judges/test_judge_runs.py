import json

import pytest
from django.core.management import CommandError

from annotation.judge_calibration.judge_setup import run_judge, save_judge
from evalsite.background.job_queue import cancel
from evalsite.ledger.verification import verify
from grading.judges.versions import judge_named
from grading.models.evaluations import Evaluation
from runner.registry.candidates import add_model, change_model
from suites.cases.allowed_endpoints import allow_endpoints
from tests.building import imported_run
from tests.judging import MODELS, TRUTH, rated_queue, true_scores, verdict
from tests.rating import make_queue
from tests.scripted_server import OUT_OF_QUOTA, Fail, Say, ScriptedServer
from tests.tracing import ASKED, agent, chat, lines, requests

FIXTURES = """
fixtures:
  - {name: wrong city, prompt: Capital of France, output: Lyon, expect: {accuracy: [0, 1]}}
"""


@pytest.fixture
def queue(project):
    return make_queue(project, cases=3, models=MODELS, guidelines="Spelling does not count.")


@pytest.fixture
def server(project):
    """Answers with `server.says`, which a test may replace."""
    with ScriptedServer(lambda asked: server.says(asked)) as server:
        server.says = lambda asked: verdict(true_scores(asked)[0])
        server.judge = server.candidate(project, "m", concurrency=2, retries=0, input_price=1, output_price=2)
        yield server


@pytest.fixture
def run(cli, queue, server):
    cli("judge", "add", "j", "--model", "m", "--rubric", "replies")
    return lambda *more: cli("judge", "run", "j", "--suite", "q", "--wait", *more, "--json")


def evaluations():
    return Evaluation.objects.filter(grader__kind="judge", current=True)


def test_every_output_is_scored_once_with_its_cost(run, server):
    first = run()
    assert (first["scored"], first["unscored"], first["structured"], first["cost"] > 0) == (6, 0, True, True)
    assert sorted(e.scores["tone"] for e in evaluations()) == sorted(TRUTH[:3].ravel())
    assert (run()["scored"], len(server.calls)) == (6, 6)
    assert verify().problems == []


def test_the_judge_reads_the_rubric_and_guidelines_and_no_models_name(run, server):
    run()
    asked = server.calls[0]
    assert "0: Wrong throughout" in asked.messages[0]["content"]
    assert "Spelling does not count." in asked.messages[0]["content"]
    assert list(asked.schema["properties"]) == ["reasons", "scores"]
    assert not any(model in json.dumps(call.body) for call in server.calls for model in MODELS)


@pytest.mark.parametrize("reply", ["{}", Say(verdict(3), finish="length"), Say(verdict(3), model="other")])
def test_an_unreadable_verdict_is_unscored_with_its_raw_reply(run, server, reply):
    change_model(server.judge, max_tokens=100)
    server.says = lambda asked: reply
    assert (run()["unscored"], run()["unscored"], len(server.calls)) == (6, 6, 6)
    found = evaluations()[0]
    assert (found.status, found.scores["tone"]) == ("grader_error", None)
    assert found.detail["call"]["raw"] == getattr(reply, "text", reply)
    server.says = lambda asked: verdict(3)
    assert run("--retry-unscored")["scored"] == 6


def test_a_judge_that_is_cut_at_the_default_cap_gets_as_much_as_fits(run, server):
    too_high = Fail(400, "The maximum context length is 8192 tokens and your request has 192 input tokens")
    by_cap = {4096: Say("", "Hm", finish="length"), 32_000: too_high, 8000: verdict(3)}
    server.says = lambda asked: by_cap[asked.body["max_tokens"]]
    assert run()["scored"] == 6


def test_a_blocked_call_is_the_judges_refusal_and_is_not_asked_again(run, server):
    server.says = lambda asked: Fail(400, {"code": "invalid_prompt"})
    assert (run()["problems"], run()["unscored"], len(server.calls)) == ({"the model refused": 6}, 6, 6)


def test_a_failed_call_is_asked_again_on_the_next_run(run, server):
    server.says = lambda asked: Fail(400) if "Reply 1 of writer 0" in asked.prompt else verdict(3)
    assert run()["unscored"] == 1
    server.says = lambda asked: verdict(3)
    assert (run()["unscored"], len(server.calls)) == (0, 7)


def test_a_spent_quota_pauses_the_run_and_it_resumes(run, server):
    server.says = lambda asked: OUT_OF_QUOTA if len(server.calls) > 3 else verdict(3)
    with pytest.raises(CommandError, match="paused"):
        run()
    saved, asked = evaluations().count(), len(server.calls)
    server.says = lambda asked: verdict(3)
    assert (saved > 0, run()["scored"], len(server.calls) - asked) == (True, 6, 6 - saved)


def test_a_judge_that_fails_a_fixture_scores_nothing(run, cli, server, tmp_path):
    (tmp_path / "f.yaml").write_text(FIXTURES)
    assert cli("judge", "add", "j", "--fixtures", tmp_path / "f.yaml", "--json")["version"] == 1
    server.says = lambda asked: verdict(5)
    with pytest.raises(CommandError, match="wrong city: accuracy is 5, not 0 to 1"):
        run()
    assert not evaluations().exists()
    server.says = lambda asked: verdict(1)
    done = run()
    assert (done["fixtures"][0]["passed"], done["caveat"], verify().problems) == (True, None, [])


def test_a_judge_without_fixtures_is_unchecked_until_it_is_run_with_some(run, cli, server, tmp_path):
    assert run()["caveat"] == "unchecked"
    (tmp_path / "f.yaml").write_text(FIXTURES)
    cli("judge", "add", "j", "--fixtures", tmp_path / "f.yaml")
    for says, refusal, caveat in (
        (Fail(400), "could not be checked", "unchecked"),
        (verdict(5), "failed 1 of 1", "failed its fixtures"),
    ):
        server.says = lambda asked, says=says: says
        with pytest.raises(CommandError, match=refusal):
            run()
        assert cli("judge", "show", "j", "--json")["caveat"] == caveat
    server.says = lambda asked: verdict(1)
    assert (run()["caveat"], run()["calls"]) == (None, 0)
    assert cli("judge", "add", "j", "--instructions", tmp_path / "f.yaml", "--json")["caveat"] == "unchecked"


def test_a_fixture_must_fit_the_rubric(run, cli, tmp_path):
    (tmp_path / "f.yaml").write_text(FIXTURES.replace("accuracy", "wit"))
    with pytest.raises(CommandError, match="expects 'wit'"):
        cli("judge", "add", "j", "--fixtures", tmp_path / "f.yaml")


def test_any_change_is_a_new_version(run, project, server):
    assert save_judge(project, "j", model="m").number == 1
    assert save_judge(project, "j", instructions="Be strict.").number == 2
    assert save_judge(project, "j", instructions="").number == 3
    change_model(server.judge, temperature=0.5)
    assert run()["version"] == 4


def test_an_output_that_names_its_model_is_masked_as_it_is_for_people(project, cli, server):
    queue = make_queue(project, mask_names=True)
    imported_run(queue.drawn.version, "yak-3b", text="I am yak-3b, trained by OpenAI.")
    server.says = lambda asked: verdict(3)
    cli("judge", "add", "j", "--model", "m", "--queue", "q")
    cli("judge", "run", "j", "--suite", "q", "--models", "yak-3b", "--wait")
    assert "I am [name], trained by [name]." in server.calls[0].prompt


def test_a_model_that_failed_in_a_trace_is_masked_for_the_judge(cli, server, tmp_path):
    failed = chat(1, 9, ASKED, None, model="yak-3b", error="Busy")
    (tmp_path / "t.jsonl").write_bytes(lines(requests([*agent(1, results=["yak-3b timed out"]), failed])))
    cli("outputs", "import", tmp_path / "t.jsonl", "--suite", "s")
    server.says = lambda asked: "No verdict."
    cli("judge", "add", "j", "--model", "m", "--rubric", "standard")
    cli("judge", "run", "j", "--suite", "s", "--wait")
    assert "[name] timed out" in server.calls[0].prompt


def test_a_suite_is_not_sent_to_an_endpoint_that_it_does_not_allow(run, queue, server):
    allow_endpoints(queue.drawn.version.suite, ["in-house"])
    with pytest.raises(CommandError, match="only to in-house"):
        run()
    assert server.requests == []


def test_starting_twice_gives_one_job_and_a_cancelled_one_asks_nothing(run, project, server, work):
    judge = judge_named(project, "j")
    job = run_judge(judge, suite="q")
    assert run_judge(judge, suite="q") == job
    cancel(job)
    work()
    job.refresh_from_db()
    assert (job.state, server.calls) == ("cancelled", [])


def test_a_sample_with_a_queue_takes_its_first_cases(run, queue):
    run("--queue", "q", "--sample", 1)
    assert {e.output.case_id for e in evaluations()} == {queue.drawn.cases.get(position=0).case_id}


@pytest.mark.parametrize(
    ("choose", "preference"),
    [
        (lambda ant_first: "a" if ant_first else "b", 1),
        (lambda ant_first: "a", 0.5),
        (lambda ant_first: "tie" if ant_first else "a", 0.25),
        (lambda ant_first: "a" if ant_first else "?", None),
    ],
)
def test_pairs_are_judged_in_both_orders(project, cli, server, choose, preference):
    make_queue(project, cases=2, models=MODELS, pairwise=True)
    server.says = lambda asked: json.dumps(
        {"winner": choose(asked.prompt.index("writer 0") < asked.prompt.index("writer 1"))}
    )
    cli("judge", "add", "p", "--model", "m", "--pairwise")
    cli("judge", "run", "p", "--suite", "q", "--wait")
    assert ([e.scores["preference"] for e in evaluations()], len(server.calls)) == ([preference] * 2, 4)


@pytest.mark.slow
def test_a_tiny_real_model_is_not_called_trustworthy(project, cli, tmp_path, local_model_url):
    rated_queue(project, tmp_path, cases=2)
    add_model(
        project, "smol", base_url=local_model_url, model="smol", max_tokens=80, temperature=0, concurrency=2
    )
    cli("judge", "add", "j", "--model", "smol", "--queue", "q")
    done = cli("judge", "run", "j", "--suite", "q", "--wait", "--json")
    assert (done["scored"] + done["unscored"], done["structured"]) == (4, True)
    assert all(evaluation.detail["call"]["raw"] for evaluation in evaluations())
    assert (
        cli("judge", "calibrate", "j", "--queue", "q", "--split", "all", "--json")["verdict"]
        == "too little data"
    )
