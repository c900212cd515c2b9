"""Labelling, routing, growth and settling together, where they meet."""

import json
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.assignments.reconciliation import (
    accept,
    dispute_assignment,
    listed_disputes,
    pass_on,
    propose,
    read_dispute,
    write,
)
from annotation.models.disputes import DisputeMessage
from annotation.models.ratings import Assignment, Rating
from annotation.queues.figures.case_answers import case_answers
from annotation.queues.figures.progress import status_of
from annotation.queues.queue_lookup import queue_named
from annotation.raters.reminders import send_reminders
from annotation.rating.answers import Entry
from annotation.rating.participants import standing
from evalsite.mail import change_mail
from grading.policy.versions import current_spec, policy_named
from grading.reports.compute.builder import build_report
from grading.reports.compute.cached_report import live_report
from grading.reports.decisions.gate import GateLimits, gate
from grading.reports.load.loader import load_facts
from grading.reports.load.selection import Scope, select
from grading.runs.comparison import Pairing
from grading.runs.lifecycle import regrade_run
from grading.runs.scores import classes_of, passed_all
from grading.runs.status import status_of as run_status
from grading.scores.run_measures import Measures
from runner.models.runs import Run
from suites.cases.drafts import change_settings
from suites.cases.spec import GraderSpec
from suites.cases.suite_lookup import newest_frozen
from tests.labelling import TOPIC, case_rubric, label_all
from tests.rating import skip
from tests.reporting import helpfulness, ratings_file

MODELS = {"zebra-7b": "billing", "okapi-9b": "delivery", "ibex-3b": "no idea"}


@pytest.fixture
def cli(cli):
    return lambda *arguments: cli(*arguments, "--json")


@pytest.fixture
def bring(cli, tmp_path):
    """Every fourth case is in French. Each model always gives the same answer."""

    def bring(numbers, asks="Complaint", models=MODELS):
        rows = [
            {"case_id": f"c{n}", "prompt": f"{asks} {n}", "model": model, "output": text}
            | {"tags": {"language": "de" if n % 4 else "fr"}}
            for n in numbers
            for model, text in models.items()
        ]
        (path := tmp_path / "day.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return cli("outputs", "import", path, "--suite", "demo")

    return bring


@pytest.fixture
def make(project, cli):
    def make(*options):
        case_rubric(project)
        cli("queue", "create", "q", "--suite", "demo", "--rubric", "labels", *options)
        return queue_named(project, "q")

    return make


def again(queue):
    return queue_named(queue.project, queue.name)


def turn(user, queue):
    return dispute_assignment(user, listed_disputes(standing(queue, user))[0].token)


def reconcile(queue, proposer, other, topic):
    propose(turn(proposer, queue), Entry({"topic": topic}))
    accept(theirs := turn(other, queue), read_dispute(theirs).proposal.id)


def by_language(n):
    return "delivery" if n % 4 else "billing"


def qualities(cli):
    return {each["model"]: each["quality"] for each in cli("report", "decision", "--suite", "demo")["models"]}


def test_a_labelled_suite_takes_new_cases_and_keeps_its_scores(ana, cli, bring, make):
    bring(range(4))
    queue = make("--reviews", "1", "--follow")
    label_all(ana, queue, by_language)
    cli("suite", "set-references", "demo", "--queue", "q")
    first = {"zebra-7b": 5 / 4, "okapi-9b": 15 / 4, "ibex-3b": 0}
    assert qualities(cli) == first
    assert [run["new"] for run in bring(range(4))["runs"]] == [False] * 3
    runs = [[run["id"] for run in bring(day)["runs"]] for day in (range(4, 6), range(6, 8))]
    assert (runs[0], qualities(cli), queue.items.count()) == (runs[1], first, 8)
    with pytest.raises(CommandError, match="differs from"):
        bring([0], asks="Another complaint")
    label_all(ana, again(queue), lambda n: "billing")
    assert cli("suite", "set-references", "demo", "--queue", "q")["references"] == 8
    assert qualities(cli) == {"zebra-7b": 25 / 8, "okapi-9b": 15 / 8, "ibex-3b": 0}
    tags = cli("run", "results", runs[0][0])["tags"]
    assert {tag["value"]: tag["metrics"]["topic"]["value"] for tag in tags} == {"fr": 1, "de": 0.5}
    assert cli("audit", "verify")["ok"]


def test_a_queue_of_outputs_goes_on_after_references_are_set(project, ana, cli, bring, make, tmp_path):
    """Zebra always says billing. People give it 5 on the first four cases, and 1 on the next four."""

    def rate(scores, model="zebra-7b"):
        cli(
            "queue", "import", "r", ratings_file(tmp_path / "r.csv", {(n, model): s for n, s in scores}, "xy")
        )

    def quality(model="zebra-7b"):
        return qualities(cli)[model]

    zebra = {"zebra-7b": "billing"}
    [run] = bring(range(4), models=zebra)["runs"]
    cli("queue", "create", "r", "--suite", "demo", "--rubric", helpfulness(project).name, "--follow")
    rate((n, 5) for n in range(4))
    queue = make("--reviews", "1", "--follow")
    label_all(ana, queue, by_language)
    cli("suite", "set-references", "demo", "--queue", "q")
    assert quality() == pytest.approx((5 * 1 / 4 + 5) / 2)

    for day, is_new in ((range(4), False), (range(2, 6), True), (range(6, 8), True), (range(2, 6), False)):
        done = bring(day, models=zebra)
        assert done["runs"] == [run | {"new": is_new}]
        assert not any("queue" in warning for warning in done["warnings"])
    with pytest.raises(CommandError, match="differs from"):
        bring([0], asks="Another complaint", models=zebra)
    newest = newest_frozen(queue.drawn.version.suite)
    assert (newest.cases.count(), newest.cases.exclude(reference="").count()) == (8, 4)
    assert [queue_named(project, name).items.count() for name in "qr"] == [8, 8]

    rate((n, 1) for n in range(4, 8))
    label_all(ana, again(queue), lambda n: "billing")
    cli("suite", "set-references", "demo", "--queue", "q")
    assert quality() == pytest.approx((5 * 5 / 8 + 5 / 2) / 2)

    # A model that comes later can be rated beside the first, and is graded by the same references.
    bring(range(8), models={"okapi-9b": "delivery"})
    rate(((n, 5) for n in range(8)), "okapi-9b")
    assert [quality(), quality("okapi-9b")] == pytest.approx([(5 * 5 / 8 + 5 / 2) / 2, (5 * 3 / 8 + 5) / 2])
    cli("queue", "create", "pairs", "--suite", "demo", "--pairwise")
    assert queue_named(project, "pairs").items.count() == 8

    # A correction keeps the other ratings. The corrected output is right, and gets 5.
    [corrected] = bring([1], models={"zebra-7b": "delivery"})["runs"]
    rows = [f"c1,zebra-7b,{corrected['id']},{rater},5" for rater in "xy"]
    (tmp_path / "r.csv").write_text("\n".join(["case_id,model,run,rater,helpful", *rows]))
    cli("queue", "import", "r", tmp_path / "r.csv")
    assert quality() == pytest.approx((5 * 6 / 8 + 5 / 2) / 2)
    assert cli("audit", "verify")["ok"]


def evidence(project):
    checks = gate(project, Scope("demo"), policy_named(project), GateLimits(min_quality=0)).checks
    return next(check for check in checks if check.check == "evidence")


def test_scores_weight_each_labelled_batch_by_its_size(project, ana, cli, bring, make):
    """All 4 cases of one batch are about billing, and the 2 drawn from 8 of another about delivery."""
    bring(range(4))
    queue = make("--reviews", "1", "--follow", "--follow-share", "0.25")
    cli("queue", "extend", "q", "--all-cases")
    label_all(ana, again(queue), lambda n: "billing")
    bring(range(4, 12))
    cli("suite", "set-references", "demo", "--queue", "q")
    zebra, okapi = (Run.objects.filter(model=name).latest("pk") for name in ("zebra-7b", "okapi-9b"))
    assert (evidence(project).passed, "only some of its cases" in evidence(project).detail) == (False, True)
    assert "provisional" in " ".join(run_status(zebra).warnings)

    label_all(ana, again(queue), lambda n: "delivery")
    assert cli("suite", "set-references", "demo", "--queue", "q")["references"] == 6
    assert qualities(cli) == pytest.approx({"zebra-7b": 5 * 4 / 12, "okapi-9b": 5 * 8 / 12, "ibex-3b": 0})
    zebra, okapi = Run.objects.get(pk=zebra.pk), Run.objects.get(pk=okapi.pk)
    [gap] = Pairing(zebra, okapi).comparison().gaps
    found = [zebra.metrics["topic"]["value"], gap.first.value, gap.difference.value]
    assert found == pytest.approx([1 / 3, 1 / 3, -1 / 3])
    model = live_report(project, Scope("demo"), policy_named(project)).report.model("zebra-7b")
    for classes in (model.classes["topic"], classes_of(Measures(zebra), "topic")):
        # Billing's F1 is 2 * 4 / (4 + 12), and delivery's is 0.
        assert [classes.precision["billing"].value, classes.macro_f1.value] == pytest.approx([1 / 3, 1 / 4])
        assert classes.cases == {"billing": 4, "delivery": 2}
    assert (model.doubt, evidence(project).passed) == ("", True)


def test_scores_weight_a_half_labelled_language_by_its_size(ana, ben, cli, bring, make):
    """Both French cases are about billing, and two of the six German ones are labelled, as delivery."""
    bring(range(8))
    cli("user", "skills", "ana", "language=fr")
    cli("user", "skills", "ben", "language=de")
    queue = make("--reviews", "1", "--route-by", "language", "--rater-limit", "2")
    for rater in (ana, ben):
        label_all(rater, queue, by_language)
    cli("suite", "set-references", "demo", "--queue", "q")
    expected = pytest.approx({"zebra-7b": 5 * 2 / 8, "okapi-9b": 5 * 6 / 8, "ibex-3b": 0})
    assert qualities(cli) == expected
    # Labels that are not references yet change nothing.
    cli("queue", "set", "q", "--rater-limit", "9")
    label_all(ben, again(queue), lambda n: "billing")
    assert qualities(cli) == expected


def test_scores_say_that_they_leave_out_disputed_cases(lead, ana, ben, cli, client_for, bring, make):
    def warned():
        said = (
            " ".join(cli("report", "decision", "--suite", "demo")["caveats"]),
            client_for(lead).get(reverse("run", args=["default", run])).text,
        )
        return ["leave out 1 case whose" in text for text in said]

    run = bring(range(4))["runs"][0]["id"]
    queue = make("--disputes", "together")
    label_all(ana, queue, by_language)
    label_all(ben, queue, lambda n: "delivery")
    cli("suite", "set-references", "demo", "--queue", "q")
    assert warned() == [True, True]
    assert "1 case whose label was disputed (c0)" in evidence(queue.project).detail
    reconcile(queue, ana, ben, "billing")
    assert warned() == [True, True]
    cli("suite", "set-references", "demo", "--queue", "q")
    assert warned() == [False, False]


def test_intervals_allow_for_any_result_on_disputed_cases(project, ana, ben, cli, bring, make):
    """One case of four is disputed, so an interval keeps three quarters of each end, and its top gains a quarter."""
    bring(range(4))
    queue = make("--disputes", "together")
    label_all(ana, queue, by_language)
    label_all(ben, queue, lambda n: "delivery")
    cli("suite", "set-references", "demo", "--queue", "q")
    facts = load_facts(select(project, Scope("demo")))
    unbounded = replace(facts, runs=tuple(replace(run, disputed=None) for run in facts.runs))
    after, before = (build_report(each, current_spec(project)) for each in (facts, unbounded))
    for model in after.models:
        own, plain = model.quality.adjusted, before.model(model.model).quality.adjusted
        assert (own.low, own.high) == pytest.approx((0.75 * plain.low, 0.75 * plain.high + 1.25))
        score = passed_all(Measures(Run.objects.get(pk=model.run.id))).estimate
        assert (5 * score.low, 5 * score.high) == pytest.approx((own.low, own.high))


def test_shares_weight_each_language_by_its_size(ana, ben, cli, bring, make):
    """Both French cases are about billing, and two of the six German ones are labelled: 2 of 8, not 2 of 4."""
    bring(range(8))
    cli("user", "skills", "ana", "language=fr")
    cli("user", "skills", "ben", "language=de")
    queue = make("--reviews", "1", "--route-by", "language", "--rater-limit", "2")
    for rater in (ana, ben):
        label_all(rater, queue, by_language)
    found = case_answers(again(queue))
    assert (found.cases, found.shares["topic"]["billing"].value) == (4, pytest.approx(0.25))


def test_a_routed_queue_of_one_language_grows_and_changes_rubric(project, ana, ben, cli, bring, make):
    bring(range(8))
    for name in ("ana", "ben"):
        cli("user", "skills", name, "language=de")
    queue = make(
        *("--reviews", "1", "--overlap", "0.5", "--where", "language=de", "--route-by", "language"),
        *("--follow", "--disputes", "together"),
    )
    label_all(ana, queue, lambda n: "billing")
    label_all(ben, queue, lambda n: "delivery")
    case_rubric(project, TOPIC.replace("what)]", "what), staff]"))
    cli("queue", "set", "q", "--rubric-version", "2")
    bring(range(8, 16))
    reconcile(queue := again(queue), ana, ben, "staff")
    status = status_of(queue)
    assert (status.items, queue.items.filter(in_overlap=True, route="de").count()) == (12, 6)
    assert (status.single, status.reconciled, status.awaiting_reconciliation) == (3, 1, 2)
    # Three billing, one staff, and two disputes that are each half billing.
    shares = case_answers(queue).shares["topic"]
    assert [shares[name].value for name in ("billing", "staff")] == pytest.approx([4 / 6, 1 / 6])


@pytest.fixture
def at_their_limit(ana, ben, cleo, cli, bring, make):
    """The two who know French have each rated the one item that they may, and differ."""
    bring([0])
    for name in ("ana", "ben"):
        cli("user", "skills", name, "language=fr")
    queue = make(
        *("--disputes", "together", "--route-by", "language", "--rater-limit", "1", "--due", "2099-01-01")
    )
    label_all(ana, queue, lambda n: "billing")
    label_all(ben, queue, lambda n: "delivery")
    return queue


def test_a_language_lacks_people_only_once_its_dispute_is_passed_on(at_their_limit, ana, cleo, cli):
    queue = at_their_limit
    assert status_of(queue).warnings == []
    pass_on(turn(ana, queue))
    assert "these values of language: fr" in " ".join(status_of(queue).warnings)
    cli("user", "skills", "cleo", "language=fr")
    assert status_of(queue).warnings == []
    label_all(cleo, queue, lambda n: "billing")
    assert status_of(queue).adjudicated == 1


def test_the_daily_mail_goes_to_the_one_whose_turn_it_is(inbox, at_their_limit, ana, ben, cleo):
    for user in (ana, ben, cleo):
        change_mail(user, f"{user}@example.org")
    propose(turn(ana, at_their_limit), Entry({"topic": "billing"}))
    send_reminders()
    [(to, text)] = inbox
    assert (to, "- q, in default: 1 dispute to settle" in text) == ("ben@example.org", True)
    assert [word for word in ("Complaint", "billing") if word in text] == []


def test_settling_together_counts_as_hours_and_in_the_pace(at_their_limit, ana, ben, cli):
    """Both review from 8:57 to 9:00. Ana writes at 9:04 and proposes at 9:06. Ben accepts after lunch."""
    queue, nine = at_their_limit, datetime(2030, 6, 3, 9, tzinfo=UTC)
    write(turn(ana, queue), "It is about a bill.")
    reconcile(queue, ana, ben, "billing")
    pace = status_of(queue).pace
    assert (pace.due, pace.ratings_per_day) == (date(2099, 1, 1), 3)
    Assignment.objects.update(created_at=nine)
    Rating.objects.filter(seat="review").update(created_at=nine, seconds=180)
    DisputeMessage.objects.update(created_at=nine + timedelta(minutes=4))
    for user, minutes in ((ana, 6), (ben, 300)):
        steps = Rating.objects.filter(seat="reconciliation", participant__rater__user=user)
        steps.update(created_at=nine + timedelta(minutes=minutes))
    hours = [tuple(row.values()) for row in cli("raters", "hours")["raters"]]
    assert hours == [("ana", 1, 9 / 60, 0), ("ben", 1, 6 / 60, 1)]


def test_quality_that_mixes_references_with_other_scores_is_weighted(
    project, ana, cli, bring, make, tmp_path
):
    """Yak is right on all 4 cases of one batch, and wrong on the 2 labelled among 8. People give it full marks."""
    bring(range(4))
    queue = make("--reviews", "1", "--follow", "--follow-share", "0.25")
    cli("queue", "extend", "q", "--all-cases")
    label_all(ana, again(queue), lambda n: "billing")
    bring(range(4, 12))
    label_all(ana, again(queue), lambda n: "delivery")
    cli("suite", "set-references", "demo", "--queue", "q")
    bring(range(12), models={"yak-2b": "billing"})
    cli(
        "queue", "create", "r", "--suite", "demo", "--rubric", helpfulness(project).name, "--models", "yak-2b"
    )
    file = ratings_file(tmp_path / "r.csv", {(n, "yak-2b"): 5 for n in range(12)}, "xy")
    cli("queue", "import", "r", file)
    model = live_report(project, Scope("demo", models=("yak-2b",)), policy_named(project)).report.models[0]
    assert (model.quality.adjusted.value, model.doubt) == (pytest.approx((5 * 4 / 12 + 5) / 2), "")


def test_labels_over_time_keep_their_periods_once_they_are_references(
    lead, ana, cli, client_for, bring, make
):
    bring(range(4))
    queue = make("--reviews", "1", "--follow")
    label_all(ana, queue, by_language)
    cli("suite", "set-references", "demo", "--queue", "q")
    bring(range(4, 7))
    skip(ana, again(queue))
    label_all(ana, again(queue), lambda n: "billing")
    periods = [(each["cases"], each["answers"]) for each in cli("queue", "trend", "q")["periods"]]
    assert [
        (cases, own["cases"], own["skipped"], own["shares"]["topic"]["billing"]["value"])
        for cases, own in periods
    ] == [(4, 4, 0, 0.25), (3, 2, 1, 1)]
    assert "Topic over time" in client_for(lead).get(reverse("queue-trend", args=["default", "q"])).text
    assert "Raters skipped" in client_for(lead).get(reverse("queue", args=["default", "q"])).text


def test_skips_and_dispute_messages_are_exported(project, lead, ana, ben, cleo, cli, client_for, bring, make):
    def exported(what):
        reply = client_for(lead).get(f"/p/default/queues/q/export/?what={what}&format=jsonl")
        return [json.loads(line) for line in reply.getvalue().splitlines()]

    bring([0])
    queue = make("--disputes", "together")
    assert [row["item:skipped"] for row in exported("all")] == [False]
    skip(cleo, queue)
    label_all(ana, queue, lambda n: "billing")
    label_all(ben, queue, lambda n: "delivery")
    write(turn(ana, queue), "It is about a bill.")
    pass_on(turn(ben, queue))
    assert [(row["case_id"], row["rater"], row["kind"], row["message"]) for row in exported("messages")] == [
        ("c0", "cleo", "skip", Assignment.objects.get(state="skipped").skip_reason),
        ("c0", "ana", "message", "It is about a bill."),
        ("c0", "ben", "pass", ""),
    ]
    assert [row["item:skipped"] for row in exported("all")] == [True]


def test_a_second_grader_leaves_the_references_their_weight(ana, cli, bring, make, work):
    """Zebra is right on 4 of 4 cases, and on 0 of the 2 labelled among 8. It passes the other grader on all 12."""
    bring(range(4))
    queue = make("--reviews", "1", "--follow", "--follow-share", "0.25")
    cli("queue", "extend", "q", "--all-cases")
    label_all(ana, again(queue), lambda n: "billing")
    bring(range(4, 12))
    label_all(ana, again(queue), lambda n: "delivery")
    cli("suite", "set-references", "demo", "--queue", "q")
    zebra = Run.objects.get(model="zebra-7b")
    settings = zebra.graded_with.settings()
    given = {"pass": "billing", "fail": "no"}
    fixtures = [
        {"name": text, "case_id": "c0", "output": text, "expect": grade} for grade, text in given.items()
    ]
    other = GraderSpec(name="form", type="exact", options={"expected": "billing"}, fixtures=fixtures)
    change_settings(zebra.graded_with, settings.model_copy(update={"graders": [*settings.graders, other]}))
    regrade_run(zebra, newest_frozen(zebra.version.suite))
    work()
    assert qualities(cli)["zebra-7b"] == pytest.approx(5 * (4 / 12 + 1) / 2)
    assert passed_all(Measures(Run.objects.get(pk=zebra.pk))).estimate.value == pytest.approx(4 / 12)
