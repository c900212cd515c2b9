"""The default policy, from stored outputs to the recommendation."""

import pytest
from django.urls import reverse

from annotation.exchange.rating_import import import_ratings
from annotation.queues.requests import Plan
from annotation.queues.setup.creation import create_queue
from grading.models.policies import PolicyVersion
from grading.policy.form_fields import PolicyForm
from grading.policy.outcomes import ModelFigures, Requirement, decide
from grading.policy.spec import PolicySpec, preset
from grading.policy.versions import add_policy, default_name, make_default, policy_named, policy_yaml
from tests.building import frozen_suite, imported_run
from tests.reporting import decided, grade, graded_run, helpfulness, rated_queue
from tests.voting import voted_queue

EDITOR = "/p/default/reports/-/policies/-/new/"


@pytest.fixture
def version(project):
    return frozen_suite(
        project,
        cases=100,
        tags=lambda i: {
            "language": "de" if i % 10 == 0 else "en",
            "client": "acme" if i % 10 == 0 else "other",
        },
    )


def edited(**changes):
    data = preset().model_dump()
    return PolicySpec.model_validate(data | {key: data[key] | value for key, value in changes.items()})


def advice(cli, *more):
    return cli("report", "decision", "--suite", "demo", *more, "--json")


@pytest.mark.parametrize(
    ("interval", "more", "outcome"),
    [
        ((4, 5), {}, "adopt"),
        ((3.999, 5), {}, "review"),
        ((1, 3), {}, "review"),
        ((1, 2.999), {}, "reject"),
        (None, {}, "review"),
        ((4, 5), {"success_percent": 89.9}, "review"),
        ((4, 5), {"answered_percent": 90}, "adopt"),
        ((1, 2), {"answered_percent": 89.9}, "insufficient evidence"),
        ((4, 5), {"invalid_reasons": ("Drifted.",)}, "insufficient evidence"),
        ((4, 5), {"doubt": "Picked."}, "review"),
        ((1, 2), {"doubt": "Picked."}, "reject"),
        ((4, 5), {"requirements": (Requirement("json", 95, 94),)}, "reject"),
        ((4, 5), {"requirements": (Requirement("json", 95, None),)}, "review"),
        ((4, 5), {"requirements": (Requirement("cost", 2, 2, limit=True),)}, "adopt"),
        ((4, 5), {"requirements": (Requirement("cost", 2, 2.1, limit=True),)}, "reject"),
    ],
)
def test_the_first_rule_that_holds_decides(interval, more, outcome):
    evidence = ModelFigures(sum(interval or (9,)) / 2, None, None, interval, **{"success_percent": 90} | more)
    assert decide(preset(), evidence).outcome == outcome


def test_speed_never_makes_up_for_wrong_answers(version, cli):
    graded_run(version, "quick", lambda i: i < 70, latency_ms=150)
    graded_run(version, "right", lambda i: i < 98, latency_ms=1500)
    graded_run(version, "poor", lambda i: i < 38, latency_ms=150)
    grade(imported_run(version, "untimed"), lambda i: i >= 3)
    rows = decided(cli)
    assert [(name, row["decision"]) for name, row in rows.items()] == [
        ("right", "adopt"),
        ("untimed", "adopt"),
        ("quick", "review"),
        ("poor", "reject"),
    ]
    assert (rows["quick"]["composite"], rows["untimed"]["composite"]) == (
        pytest.approx(87.5 ** (1 / 3)),
        None,
    )
    assert advice(cli)["recommendation"] == "Adopt right."


def test_limits_count_once_they_are_set(version, project, cli, client_for, lead):
    graded_run(version, "slow", lambda i: 1, latency_ms=lambda i: 3000 if i < 20 else 100, cost=0.001)
    graded_run(version, "dear", lambda i: 1, cost=0.010004)
    graded_run(version, "fits", lambda i: 1, cost=0.01)
    grade(imported_run(version, "unknown"), lambda i: 1)
    add_policy(project, edited(limits={"p90_latency_ms": 2000, "cost_per_task": 0.01}))
    rows = decided(cli)
    assert {name: row["decision"] for name, row in rows.items()} == {
        "fits": "adopt", "unknown": "review", "slow": "reject", "dear": "reject",
    }  # fmt: skip
    assert rows["slow"]["reason"] == "It misses the limit on p90 latency: 3000 ms against 2000 ms."
    assert "<b>0.010004</b>" in client_for(lead).get(reverse("report", args=["default", "demo"])).text


@pytest.mark.parametrize("required", [{"graders": {"corect": 95}}, {"criteria": {"helpfull": 1}}])
def test_a_requirement_that_matches_nothing_is_never_met(version, project, cli, tmp_path, required):
    graded_run(version, "m", lambda i: 1)
    rated_queue(version, tmp_path, lambda i, model: 5, sample=30)
    assert decided(cli)["m"]["decision"] == "adopt"
    add_policy(project, edited(hard_requirements=required))
    row = decided(cli)["m"]
    assert (row["decision"], "spelling" in row["reason"]) == ("reject", True)


def test_among_equals_the_cheapest_and_then_the_fastest_is_recommended(project, cli):
    version = frozen_suite(project, cases=200)
    graded_run(version, "best", lambda i: 1, cost=0.05)
    graded_run(version, "behind", lambda i: i >= 20, cost=0.001)
    graded_run(version, "cheap", lambda i: i >= 1, cost=0.01, latency_ms=900)
    assert {row["decision"] for row in decided(cli).values()} == {"adopt"}
    assert advice(cli)["recommended_model"] == "cheap"
    graded_run(version, "cheap and quick", lambda i: i >= 2, cost=0.01, latency_ms=300)
    assert advice(cli)["recommended_model"] == "cheap and quick"


def test_an_unscored_model_is_not_said_to_be_beaten(version, cli):
    graded_run(version, "good", lambda i: 1)
    graded_run(version, "bad", lambda i: 0)
    imported_run(version, "unscored")
    assert "above that of bad. It cannot be compared with unscored" in advice(cli)["certainty"]


@pytest.mark.parametrize(
    ("vote", "model", "words"),
    [(lambda i: "a", "one", "prefer one"), (lambda i: "ab"[i % 2], None, "are still tied")],
)
def test_votes_alone_name_the_favourite_or_those_still_tied(project, tmp_path, cli, vote, model, words):
    version = frozen_suite(project, cases=24)
    imported_run(version, "one")
    imported_run(version, "two", text="Another answer.")
    voted_queue(version, tmp_path, "one", "two", vote, "pairs")
    found = advice(cli)
    assert (found["recommended_model"], words in found["recommendation"]) == (model, True)


def test_a_weak_spot_stands_beside_the_recommendation(version, cli, client_for, lead):
    graded_run(version, "m", lambda i: i % 20 != 0)
    found = advice(cli)
    sentence = (
        "m is far worse where language is de: its quality is 2.50 on those 10 cases, against 4.75 overall."
    )
    assert (found["recommendation"], sentence in found["caveats"]) == ("Adopt m.", True)
    assert sentence in client_for(lead).get(reverse("report", args=["default", "demo"])).text
    shared = str(cli("report", "export", "--suite", "demo", "--aggregate", "--json"))
    assert (sentence in shared, "acme" in shared) == (True, False)
    graded_run(version, "m", lambda i: i % 21 != 0)
    assert advice(cli)["caveats"] == []


def test_low_agreement_stands_beside_the_recommendation(version, project, cli, tmp_path):
    imported_run(version, "m")
    queue = create_queue(project, Plan("q", "demo", helpfulness(project).name))
    lines = [f"c{i},m,one,{4 + i % 2}\nc{i},m,two,{4 + i // 2 % 2}" for i in range(100)]
    (tmp_path / "r.csv").write_text("\n".join(["case_id,model,rater,helpful", *lines]))
    import_ratings(queue, tmp_path / "r.csv")
    found = advice(cli)
    assert found["recommendation"] == "Adopt m."
    assert "agreement is too low on helpful (alpha 0.01)" in found["caveats"][0]


def test_raters_who_agree_need_no_caveat(version, cli, tmp_path):
    imported_run(version, "m")
    rated_queue(version, tmp_path, lambda i, model: 4 + (i % 3 > 0), sample=30)
    assert advice(cli)["caveats"] == []


def test_only_a_project_that_chose_or_edited_standard_keeps_it(project):
    def store_as_released(number):
        content = preset("standard").model_dump(mode="json", exclude={"decide_on", "limits"})
        PolicyVersion.objects.create(project=project, name="standard", version=number, content=content)

    store_as_released(1)
    assert default_name(project) == "quality-first"
    add_policy(project, preset("standard").model_copy(update={"description": "Edited today."}))
    assert default_name(project) == "quality-first"
    store_as_released(3)
    assert (default_name(project), policy_named(project).spec.decide_on) == ("standard", "composite")
    make_default(project, "quality-first")
    assert default_name(project) == "quality-first"


def test_the_preview_does_not_round_onto_a_threshold(project, client_for, lead):
    graded_run(frozen_suite(project, cases=40), "m", lambda i: 0.7992)
    page = client_for(lead).post(EDITOR, {"yaml": policy_yaml(edited(thresholds={"adopt": 3.1}))}).text
    assert "3.996 → " in page


def test_a_faulty_value_is_named_by_its_label(project, client_for, lead):
    form = {field.name: "" if field.value() is None else field.value() for field in PolicyForm(preset())}
    page = client_for(lead).post(EDITOR, form | {"thresholds.adopt": 7, "bands.latency_ms.0": 900}).text
    assert "“Adopt from” must be 5 or less" in page
    assert "“Mean latency”: lower is better" in page


@pytest.mark.parametrize("scores", ["code", "judge"])
def test_scores_without_people_set_the_chosen_queue_aside(version, tmp_path, client_for, lead, scores):
    graded_run(version, "m", lambda i: 1)
    rated_queue(version, tmp_path, lambda i, model: 1, sample=2)
    page = client_for(lead).get(
        reverse("report", args=["default", "demo"]), {"scores": scores, "queue": "q"}, follow=True
    )
    assert "queue q is not used" in page.text
    assert page.context["report"].models[0].quality.adjusted.value == 5


@pytest.mark.parametrize(
    ("changes", "shown"), [({"thresholds": {"adopt": 4.99}}, False), ({"weights": {"efficiency": 3}}, True)]
)
def test_a_preview_has_the_composite_only_if_it_was_edited(changes, shown, project, client_for, lead):
    graded_run(frozen_suite(project, cases=40), "m", lambda i: float(i > 0))
    page = client_for(lead).post(EDITOR, {"yaml": policy_yaml(edited(**changes))}).text
    assert (">Quality</th>" in page, ">Composite</th>" in page) == (True, shown)


@pytest.mark.parametrize(("name", "folded"), [("quality-first", True), ("standard", False)])
def test_a_policy_that_decides_on_quality_folds_its_bands_away(name, folded, project, client_for, lead):
    page = client_for(lead).get(reverse("policy", args=["default", name])).text
    in_view = page.partition("What it says")[2].partition("<details")[0]
    assert "thresholds:" in in_view
    assert ("bands:" in page, "bands:" not in in_view) == (True, folded)
