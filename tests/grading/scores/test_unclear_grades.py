"""Every figure that is made of code grades allows for those that rest on a guess."""

import pytest
from django.urls import reverse

from grading.policy.versions import policy_named
from grading.reports.compute.baselines import change_from
from grading.reports.compute.cached_report import live_report
from grading.reports.decisions.gate import GateLimits, gate
from grading.reports.load.selection import Scope
from grading.runs.comparison import Pairing
from grading.runs.outputs import OutputFilter, outputs_in
from grading.runs.results import results_of
from runner.models.runs import Run
from tests.running import graded_suite

FIXTURES = [
    {"name": "right", "case_id": "c0", "output": "word0", "expect": "pass"},
    {"name": "wrong", "case_id": "c0", "output": "pear", "expect": "fail"},
]


@pytest.fixture
def runs_of(project, tmp_path, cli):
    """Imports each model's replies. Half of the cases want word0 and half word1."""

    def imported(*, cases=40, costs=None, grader=(), **models):
        graders = [{"name": "label", "type": "exact", "fixtures": FIXTURES, **dict(grader)}]
        graded_suite(project, tmp_path, cases, each=lambda i: {"reference": f"word{i % 2}"}, graders=graders)
        rows = [
            f"c{i},{model},{reply(i).format(f'word{i % 2}')},{(costs or {}).get(model, '')}"
            for model, reply in models.items()
            for i in range(cases)
        ]
        (file := tmp_path / "outputs.csv").write_text("\n".join(["case_id,model,output,cost", *rows]))
        cli("outputs", "import", file, "--suite", "words")
        return [Run.objects.get(model=model) for model in models]

    return imported


def report_of(project):
    return live_report(project, Scope("words"), policy_named(project, "")).report


def test_intervals_run_from_all_wrong_to_all_right(project, runs_of, client_for, lead):
    [run] = runs_of(chatty=lambda i: "{}" if i < 20 else "pear" if i < 30 else "I would call it {} today.")
    results = results_of(run)
    [label] = results.graders
    # Wilson's lower bound for 20 of 40, and his upper bound for 30 of 40.
    expected = pytest.approx((0.5, 0.3520, 0.8581), abs=1e-4)
    assert (label.score.value, label.score.low, label.score.high) == expected
    assert (label.unclear, label.pass_rate, results.run.metrics["label"]) == (10, label.score, label.score)
    # 10 and 15 of 20.
    recall = label.classes.recall["word0"]
    assert (recall.value, recall.low, recall.high) == pytest.approx((0.5, 0.2993, 0.8881), abs=1e-4)
    assert "in 10 outputs" in results.run.warnings[0]
    assert len(outputs_in(run, OutputFilter(grade="unclear"))) == 10
    page = client_for(lead).get(reverse("run", args=[project.name, run.pk])).text
    assert "10 unclear" in page
    assert results.run.warnings[0] in page

    report = report_of(project)
    quality = report.models[0].quality
    for estimate in (quality.adjusted.rescaled(0.2), quality.raw.rescaled(0.2), quality.pass_rate.estimate):
        assert (estimate.value, estimate.low, estimate.high) == expected
    assert any(each.text.startswith("chatty: A grader could not be sure") for each in report.warnings)


def test_a_model_is_not_ranked_below_another_or_rejected_for_its_wording(project, runs_of):
    terse, chatty, wrong = runs_of(
        terse=lambda i: "{}", chatty=lambda i: "I would call it {} today.", wrong=lambda i: "pear"
    )
    assert [Pairing(terse, other).comparison().gaps[0].ahead for other in (chatty, wrong)] == [None, terse.pk]
    found = {model.model: (model.rank, model.decision) for model in report_of(project).models}
    assert found == {"terse": ((1, 2), "adopt"), "chatty": ((1, 3), "review"), "wrong": ((2, 3), "reject")}


def test_unclear_replies_do_not_make_a_cheap_model_level_with_the_best(project, runs_of):
    def hedging(i):
        return "pear / {} / plum" if i < 12 else "{}"

    runs_of(cases=200, costs={"best": 2, "cheap": 1}, best=lambda i: "{}", cheap=hedging)
    report = report_of(project)
    assert [(model.decision, model.rank) for model in report.models] == [("adopt", (1, 2))] * 2
    assert report.recommendation.model == "best"


def replies(right, unclear=0):
    """So many plainly right ones, then so many right ones that fail as unclear, and then wrong ones."""
    return lambda i: "{}" if i < right else "I would call it {} today." if i < right + unclear else "pear"


def verdict(project, run, check, **limits):
    checks = gate(
        project, Scope("words", runs=(run.pk,)), policy_named(project, ""), GateLimits(**limits)
    ).checks
    [found] = [each for each in checks if each.check == check]
    return "pass" if found.passed else "undecided" if "cannot tell" in found.detail else "fail"


def test_a_threshold_is_decided_only_if_unclear_replies_cannot_change_the_result(project, runs_of):
    def doubtful(i):
        return "Many think of **{}** but it is pear." if i < 10 else "{}"

    low, high = runs_of(low=replies(20, 10), high=doubtful)
    # Quality is 2.5 and could be 3.75, or is 5 and could be 3.75.
    found = [verdict(project, low, "quality", min_quality=floor) for floor in (2.5, 3.75, 3.8)]
    assert found == ["pass", "undecided", "fail"]
    assert [verdict(project, high, "quality", min_quality=floor) for floor in (3.75, 4)] == [
        "pass",
        "undecided",
    ]


def test_a_hard_requirement_is_not_missed_for_unclear_replies(project, runs_of):
    runs = runs_of(
        grader={"hard": True, "required_rate": 0.9}, a=replies(36, 4), b=replies(34, 2), c=replies(33, 2)
    )
    assert [results_of(run).graders[0].met for run in runs] == [True, None, False]
    found = [verdict(project, run, "requirement label", min_coverage=1) for run in runs]
    assert found == ["pass", "undecided", "fail"]
    assert [model.decision for model in report_of(project).models] == ["review", "review", "reject"]


def test_a_regression_does_not_rest_on_unclear_replies(project, runs_of):
    terse, chatty, twin, worse = runs_of(
        terse=replies(40), chatty=replies(20, 20), twin=replies(20, 20), worse=replies(20)
    )
    pairs = (chatty, terse), (twin, chatty), (worse, terse), (worse, chatty), (terse, chatty)
    found = [verdict(project, new, "regression", baseline=str(old.pk)) for new, old in pairs]
    assert found == ["undecided", "pass", "fail", "undecided", "pass"]


def hedged(cases, wording):
    return lambda i: wording if i in cases else "{}"


MEANT, NOT_MEANT = "I would call it {} today.", "Some call it {} and I call it pear."


def test_the_gate_does_not_pass_a_drop_that_unclear_replies_could_hide(project, runs_of):
    old, *runs = runs_of(
        old=hedged(range(6), MEANT),
        reworded=hedged(range(6), NOT_MEANT),
        elsewhere=hedged(range(6, 12), NOT_MEANT),
        one_repeated=lambda i: hedged(range(6), NOT_MEANT if i else MEANT)(i),
    )
    # The sign test gives 2/64 for six cases lost and none gained, and 2/32 for five.
    changes = [change_from(old, run, policy_named(project, "").spec, Scope("words")) for run in runs]
    found = [(one.difference.estimate.value, one.drop_at_worst, one.readings[-1].p_value) for one in changes]
    assert found == [pytest.approx(one) for one in [(0, 0.75, 2 / 64)] * 2 + [(0, 0.625, 2 / 32)]]
    found = [verdict(project, run, "regression", baseline=str(old.pk)) for run in runs]
    assert found == ["undecided", "undecided", "pass"]


def test_a_few_unclear_replies_do_not_fail_large_runs(project, runs_of):
    old, *runs = runs_of(
        cases=350,
        old=hedged(range(7), MEANT),
        six=hedged(range(6), NOT_MEANT),
        seven=hedged(range(7), NOT_MEANT),
    )
    # Six of 350 could cost 0.086 points, and seven 0.1. Both would be significant, at 2/64 and 2/128.
    found = [verdict(project, run, "regression", baseline=str(old.pk)) for run in runs]
    assert found == ["pass", "undecided"]


def test_a_regression_is_not_certain_if_unclear_replies_could_cancel_it(project, runs_of):
    old, new = runs_of(
        old=hedged(range(8), "Many think of **{}** but it is pear."),
        new=lambda i: "pear" if i < 8 else MEANT if i < 16 else "{}",
    )
    # As graded, 16 cases are lost. With all unclear replies wrong or all right, 8 are. In truth none is.
    assert verdict(project, new, "regression", baseline=str(old.pk)) == "undecided"


def test_more_cases_are_advised_only_where_they_would_help(project, runs_of):
    runs_of(chatty=replies(20, 20), terse=replies(36, 1))
    report = report_of(project)
    advised = {model.model: "More scored cases" in model.reason for model in report.models}
    assert advised == {"terse": True, "chatty": False}
    warnings = " ".join(each.text for each in report.warnings)
    assert "Their order turns on replies" in warnings
    assert "Too small" not in warnings
