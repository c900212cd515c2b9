import json
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.core.management import CommandError
from django.urls import reverse
from django.utils import timezone

from evalsite.background.job_queue import NO_PROGRESS
from evalsite.errors import Refusal
from grading.graders.outcomes import GraderOutcome
from grading.judges.creation import add_judge
from grading.models.decisions import Decision
from grading.models.monitoring import Alert, Schedule, Watch
from grading.monitoring import alerts, webhook
from grading.monitoring.due_times import cron_of, next_time
from grading.monitoring.run_checks import check_run
from grading.monitoring.schedules import add_schedule, change_schedule
from grading.monitoring.webhook_settings import set_webhook
from grading.runs.validity import GRADER_ERROR
from runner.models.runs import Run
from runner.registry.candidates import change_model
from tests.reporting import helpfulness
from tests.running import graded_suite
from tests.scripted_server import OUT_OF_QUOTA, ScriptedServer

API = "/api/v1/projects/default/"


def kinds():
    return list(Alert.objects.order_by("pk").values_list("kind", flat=True))


@pytest.mark.parametrize(
    ("when", "zone", "due"),
    [
        ("Nightly", "UTC", (3, 29, 2)),
        ("monthly", "UTC", (4, 1, 2)),
        ("0 6 * * 1", "America/New_York", (3, 30, 10)),
        # Berlin skips 02:00 that night.
        ("nightly", "Europe/Berlin", (3, 29, 1)),
    ],
)
def test_next_time(when, zone, due):
    assert next_time(cron_of(when), zone, datetime(2026, 3, 28, 12, tzinfo=UTC)) == datetime(
        2026, *due, tzinfo=UTC
    )


@pytest.mark.parametrize(
    ("when", "zone"),
    [
        ("often", "UTC"),
        ("61 * * * *", "UTC"),
        ("0 0 30 2 *", "UTC"),
        ("nightly", "Mars"),
        ("nightly", "../x"),
    ],
)
def test_a_time_that_cannot_be_read_is_refused(when, zone):
    with pytest.raises(Refusal):
        next_time(cron_of(when), zone, timezone.now())


@pytest.mark.parametrize("key", ["suite", "when", "time_zone", "policy"])
def test_settings_that_no_database_could_hold_are_refused(project, key):
    for text in ("a\0b", "\ud800"):
        with pytest.raises(Refusal, match=key):
            add_schedule(project, {"suite": "s", "models": ["m"], key: text})


def test_missed_nights_are_made_up_once_and_a_steady_model_raises_nothing(site):
    site.tick()
    assert Run.objects.count() == 0
    site.night()
    site.night()
    assert (Run.objects.usable().count(), kinds()) == (2, [])
    assert Schedule.objects.get().next_run_at > timezone.now()


def test_a_drop_raises_alerts_in_the_site_and_at_the_webhook(site, listener, cli, client_for, engineer):
    cli("alert", "webhook", "--url", listener.url)
    site.night()
    site.wrong = 20
    site.night()
    assert kinds() == [body["alert"]["kind"] for body in listener.bodies] == ["threshold", "drift"]
    assert "Quality moved by -5.00" in listener.bodies[1]["text"]
    client, url = client_for(engineer), reverse("alert-list", args=["default"])
    assert "Quality moved" not in client.post(url, {"acknowledge": Alert.objects.last().pk}, follow=True).text
    assert [alert["kind"] for alert in cli("alert", "list", "--json")["alerts"]] == ["threshold"]


def test_a_schedules_judge_scores_each_run_before_it_is_checked(site, project, cli):
    site.night()
    score = SimpleNamespace(now=5)
    with ScriptedServer(
        lambda asked: json.dumps({"reasons": "Read.", "scores": {"helpful": score.now}})
    ) as judge:
        judge.candidate(project, "referee")
        add_judge(project, "j", helpfulness(project), model="referee")
        change_schedule(Schedule.objects.get(), {"judges": ["j"]})
        site.night()
        assert (len(judge.calls), kinds()) == (40, [])
        score.now = 1
        site.night()
    assert "Quality moved by -2.50" in Alert.objects.get(kind="drift").text


def test_drift_that_cannot_be_checked_is_not_passed_over(site):
    site.night()
    Run.objects.update(grader_ids={"correct": "an older version"})
    site.night()
    assert "could not be checked" in Alert.objects.get().text


def night_before_an_upgrade(site, monkeypatch):
    """Its graders pass every reply."""
    with monkeypatch.context() as earlier:
        earlier.setattr("grading.graders.registry._code_id", lambda name: "earlier")
        earlier.setattr("grading.graders.code_grades.outcome_for", lambda *given: GraderOutcome(1.0, True))
        site.night()


def drifts():
    return [alert.text[:22] for alert in Alert.objects.filter(kind="drift").order_by("pk")]


@pytest.mark.parametrize(("before", "found"), [(0, ["Quality moved by -2.50"]), (10, [])])
def test_a_drop_that_new_graders_hid_is_found_once_after_a_regrade(site, cli, monkeypatch, before, found):
    site.wrong = before
    night_before_an_upgrade(site, monkeypatch)
    site.wrong = 10
    site.night()
    cli("run", "regrade", "--suite", "words", "--wait")
    site.night()
    site.night()
    assert drifts() == ["Drift could not be che", *found]


def test_a_decision_that_fell_under_new_graders_is_not_put_down_to_the_model(site, monkeypatch):
    site.wrong = 10
    night_before_an_upgrade(site, monkeypatch)
    site.night()
    assert "the model itself may not have" in Alert.objects.get(kind="threshold").text


def test_a_slow_slide_is_caught_after_all_the_cases_have_changed(site, project, tmp_path):
    site.night()
    graded_suite(project, tmp_path, 20, version="2", each=lambda i: {"prompt": f"Please say {i}"})
    for site.wrong in (0, 5, 10):
        site.night()
    assert drifts() == ["Drift could not be che", "Quality moved by -2.50"]


def test_a_new_version_that_shares_no_case_does_not_hide_a_fall(site, project, tmp_path):
    site.night()
    graded_suite(project, tmp_path, 20, version="2", each=lambda i: {"prompt": f"Please say {i}"})
    site.wrong = 10
    site.night()
    site.night()
    assert "they share too few scored cases" in Alert.objects.get(kind="drift").text


def test_a_drop_within_unclear_replies_raises_an_alert(site):
    for wording in ("Why not word{}?", "It is not word{}.", "It is not word{}."):
        site.wording = wording
        site.night()
    # The third night repeats the second, and is still in doubt beside the first.
    texts = [alert.text for alert in Alert.objects.filter(kind="drift")]
    assert len(texts) == 2
    assert all(text.startswith("A drop cannot be ruled out") and "a drop of 5.00" in text for text in texts)


def test_a_slow_slide_is_caught_once(site):
    for site.wrong in (0, 5, 10, 11):
        site.night()
    assert [alert.text[:22] for alert in Alert.objects.filter(kind="drift")] == ["Quality moved by -2.50"]


def test_a_changed_configuration_is_rerun_once_and_marked_in_the_trend(site, cli, client_for, lead):
    site.night()
    change_model(site.candidate, system_prompt="Be brief.")
    site.tick()
    site.tick()
    (trend,) = cli("report", "trend", "--suite", "words", "--json")["models"]
    assert [(point["quality"]["value"], point["changed"]) for point in trend["points"]] == [
        (5, []),
        (5, ["configuration"]),
    ]
    client, url = client_for(lead), reverse("trend", args=["default", "words"])
    assert "<td>configuration</td>" in client.get(url).text
    assert client.get(url, {"chart": "m"})["Content-Type"] == "image/svg+xml"


def test_another_answering_model_is_rerun_once(site):
    site.night()
    site.server.model = "m-2026-06-01"
    for _ in range(2):
        Watch.objects.update(next_probe_at=timezone.now())
        site.tick()
    assert list(Run.objects.order_by("pk").values_list("model_answered", flat=True)) == ["m", "m-2026-06-01"]
    assert kinds() == ["model_changed"]


def test_paused_and_invalid_runs_raise_one_alert_each(site, tmp_path):
    site.server.script = lambda asked: OUT_OF_QUOTA
    site.night()
    (tmp_path / "cases.jsonl").write_text('{"case_id": "c0", "prompt": "Another"}')
    site.night()
    assert [alert.text[:18] for alert in Alert.objects.order_by("pk")] == [
        "The run is paused.",
        "The run is invalid",
    ]


def test_an_alert_quotes_no_graders_error(site):
    site.night()
    run = Run.objects.get()
    run.valid, run.reasons = False, [f"Code grades are missing.{GRADER_ERROR}own: cannot read 'The answer'"]
    check_run(Watch.objects.get(), run, NO_PROGRESS)
    assert Alert.objects.latest("pk").text == "The run is invalid. Code grades are missing."


def test_paused_schedules_and_retired_models_do_not_run(site, cli):
    site.night()
    cli("schedule", "pause", site.id)
    change_model(site.candidate, temperature=1)
    site.night()
    cli("schedule", "retire", "m", "--reason", "Rejected.")
    cli("schedule", "resume", site.id)
    site.night()
    assert Run.objects.count() == 1
    found = cli("report", "decision", "--suite", "words", "--json")
    assert (found["models"], found["left_out"][0]["reasons"]) == ([], ["The model is retired."])
    cli("schedule", "reinstate", "m")
    assert len(cli("schedule", "run", site.id, "--json")["runs"]) == 1


def test_a_decision_that_is_due_is_raised_once(site, cli):
    site.night()
    today = timezone.localdate()
    cli(
        "decision",
        "save",
        "--suite",
        "words",
        "--model",
        "m",
        "--outcome",
        "adopt",
        "--reasoning",
        "Good.",
        "--review-on",
        today + timedelta(days=1),
    )
    alerts.alert_on_due_decisions()
    assert kinds() == []
    Decision.objects.update(review_on=today)
    alerts.alert_on_due_decisions()
    alerts.alert_on_due_decisions()
    assert kinds() == ["decision_due"]


def test_a_failing_webhook_is_retried_and_its_redirect_is_not_followed(site, listener):
    set_webhook(listener.url)
    listener.status = 307
    alerts.raise_alert(Alert.Kind.DRIFT, 1, site.version.suite, "<!channel>", "Moved.")
    site.tick()
    assert (len(listener.bodies), Alert.objects.get().send_error) == (1, "The webhook answered 307.")
    listener.status = 204
    Alert.objects.update(send_at=timezone.now())
    site.tick()
    assert (len(listener.bodies), Alert.objects.get().send_at) == (2, None)
    assert "<" not in listener.bodies[0]["text"]
    assert len({headers["webhook-id"] for headers, _ in listener.messages}) == 1


def test_the_webhook_is_not_told_what_a_models_server_said(site, listener):
    set_webhook(listener.url)
    site.server.script = lambda asked: OUT_OF_QUOTA
    site.night()
    site.tick()
    (body,) = listener.bodies
    assert ("HTTP 429" in body["text"], "exceeded" in str(body)) == (True, False)
    assert "You exceeded your current quota." in Alert.objects.get().text


def test_the_signature_is_that_of_the_standards_own_example():
    headers = webhook.signed_headers(
        "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
        "msg_p5jXN8AQM9LWM0D4loKWxJek",
        1614265330,
        b'{"test": 2432232314}',
    )
    assert headers["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_a_message_is_signed_with_the_secret_of_its_address(db, listener, cli, caplog):
    def secret(url, *more):
        return cli("alert", "webhook", "--url", url, "--secret", *more, "--json")["secret"]

    caplog.set_level("INFO")
    first = secret(listener.url, "--test")
    ((headers, body),) = listener.messages
    signed = webhook.signed_headers(first, headers["webhook-id"], int(headers["webhook-timestamp"]), body)
    assert signed.items() <= headers.items()
    assert (listener.bodies[0]["event"], "s3cret" in caplog.text) == ("test", False)
    assert secret(listener.url) == first != secret(listener.url + "2")


@pytest.mark.parametrize("url", ["http://127.0.0.1:99999/", "http://xn--/", "http:///x"])
def test_an_address_that_could_never_be_posted_to_is_refused(db, url):
    with pytest.raises(Refusal, match="address"):
        set_webhook(url)


def test_only_the_administrator_sets_the_webhook_and_no_one_reads_it(
    listener, client_for, lead, administrator, cli
):
    assert client_for(lead).post("/webhook/", {"url": listener.url}).status_code == 403
    client = client_for(administrator)
    assert "s3cret" not in client.post("/webhook/", {"url": listener.url}, follow=True).text
    assert "took the test" in client.post("/webhook/", {"action": "test"}, follow=True).text
    assert cli("alert", "webhook", "--json")["host"] == "127.0.0.1"
    with pytest.raises(CommandError, match="https://"):
        cli("alert", "webhook", "--url", "not an address")


def test_schedules_by_page_and_api(site, client_for, api_for, engineer, lead):
    client, api = client_for(engineer), api_for(engineer)
    form = {"suite": "words", "models": ["m"], "when": "", "time_zone": "UTC", "repeats": 2}
    assert "needs a time to run" in client.post(reverse("schedule-new", args=["default"]), form).text
    page = client.post(
        reverse("schedule", args=["default", site.id]), {**form, "when": "30 6 * * 1-5"}, follow=True
    )
    assert "At 06:30 on Monday through Friday" in page.text
    changed = api.patch(f"{API}schedules/{site.id}/", {"paused": True}).json()
    assert (changed["repeats"], changed["next_run_at"]) == (2, None)
    assert (
        api.post(API + "schedules/", {"suite": "words", "models": ["typo"], "when": "nightly"}).status_code
        == 404
    )
    assert api.post(API + "retirements/", {"model": "m", "reason": "Old."}).status_code == 403
    assert api_for(lead).post(API + "retirements/", {"model": "m", "reason": "Old."}).status_code == 201
    assert "Reinstate" in client_for(lead).get(reverse("schedule-list", args=["default"])).text
    assert api.delete(f"{API}schedules/{site.id}/").status_code == 204
