from collections import Counter
from contextlib import nullcontext

import pytest
from django.core.management import CommandError

from annotation.assignments.claims import claim
from annotation.models.queues import Queue
from annotation.queues.figures.standings import scores_of
from annotation.queues.queue_lookup import queue_named
from annotation.queues.requests import Plan
from annotation.queues.setup import creation, new_items
from annotation.queues.setup.case_order import random_order
from annotation.queues.setup.creation import build, create_queue
from annotation.queues.setup.extension import draft_extension
from evalsite.errors import Refusal
from suites.rubrics.spec import parse_rubric
from suites.rubrics.versions import add_rubric
from tests.building import frozen_suite, imported_run
from tests.rating import RUBRIC, make_queue, rate

MODELS = ("w", "x", "y", "z")


def cases_of(queue):
    return list(dict.fromkeys(queue.items.order_by("position").values_list("case__key", flat=True)))


def pairs_of(queue):
    return Counter(queue.items.values_list("pair__a__run__model", "pair__b__run__model"))


def test_a_seed_fixes_the_sample_and_more_cases_extend_it(project):
    small, large, other = (
        make_queue(project, name, 30, plan={"sample": size, "seed": seed})
        for name, size, seed in (("a", 5, 7), ("b", 12, 7), ("c", 5, 8))
    )
    assert cases_of(small) == cases_of(large)[:5] != cases_of(other)
    assert cases_of(build(draft_extension(small, cases=7))) == cases_of(large)


def test_every_prefix_of_a_stratified_order_is_in_proportion():
    order = random_order({case: "rare" if case < 20 else "common" for case in range(100)}, seed=3)
    assert all(abs(sum(case < 20 for case in order[:size]) - size / 5) <= 1 for size in range(101))


def test_a_sample_can_be_stratified_by_tag(project):
    plan = {"sample": 10, "stratify_by": "language"}
    queue = make_queue(project, cases=50, tags=lambda i: {"language": "de" if i < 10 else "en"}, plan=plan)
    assert Counter(item.case.tags["language"] for item in queue.items.all()) == {"de": 2, "en": 8}


def test_picked_cases_are_not_called_random(project):
    queue = make_queue(project, cases=5, plan={"cases": ["c3", "c1"]})
    assert (cases_of(queue), queue.sample.random) == (["c3", "c1"], False)


def test_all_pairs_a_baseline_or_a_balanced_share(project):
    def pairs(name, **plan):
        return pairs_of(make_queue(project, name, 12, MODELS, pairwise=True, plan=plan))

    assert list(pairs("all").values()) == [12] * 6
    assert pairs("baseline", baseline="x") == {("w", "x"): 12, ("x", "y"): 12, ("x", "z"): 12}
    assert list(pairs("share", pair_share=0.5).values()) == [6] * 6


def test_a_model_added_later_is_paired_on_every_case(project):
    queue = make_queue(project, cases=6, models=("x", "y"), pairwise=True, plan={"sample": 4})
    imported_run(queue.sample.version, "a")
    build(draft_extension(queue, models=["a"]))
    assert pairs_of(queue) == {("x", "y"): 4, ("a", "x"): 4, ("a", "y"): 4}
    assert [case.unsettled for case in queue.sample.cases.order_by("position")] == [3, 3, 3, 3, 0, 0]


@pytest.mark.parametrize(("answered", "models"), [(38, ["x", "y"]), (37, ["x"])])
def test_a_model_is_not_added_to_a_sample_that_missed_many_of_its_cases(project, answered, models):
    version = frozen_suite(project, cases=40)
    imported_run(version, "x", status=lambda i: "ok" if i < answered else "error")
    imported_run(version, "y")
    queue = create_queue(project, Plan("q", "demo", "standard", models=["x"], sample=10))
    with nullcontext() if "y" in models else pytest.raises(Refusal, match="drawn without 3 of the 40 that y"):
        build(draft_extension(queue, models=["y"]))
    assert Counter(queue.items.values_list("output__run__model", flat=True)) == dict.fromkeys(models, 10)


def test_only_the_newest_valid_run_and_no_harness_error_is_queued(project):
    version = frozen_suite(project, cases=2)
    imported_run(version, "x")
    newest = imported_run(version, "x", status=lambda i: ("empty", "error")[i])
    invalid = imported_run(version, "x")
    invalid.valid = False
    invalid.save()
    assert create_queue(project, Plan("q", "demo", "standard")).items.get().output.run == newest


def test_a_criterion_is_asked_only_where_it_applies(project, ana):
    imported_run(frozen_suite(project, cases=1, tags={"dimension": "coding"}), "x")
    queue = create_queue(project, Plan("q", "demo", "standard"))
    assert claim(queue, ana).criteria == ["accuracy", "coherence", "relevance"]


def test_on_a_two_point_scale_any_gap_is_a_dispute(project):
    add_rubric(project, parse_rubric("{name: safe, scale: {min: 0, max: 1}, criteria: [{name: safe}]}"))
    imported_run(frozen_suite(project), "x")
    assert create_queue(project, Plan("q", "demo", "safe")).tolerance == 0


def test_a_queue_past_the_limit_is_refused_with_how_to_sample(project, monkeypatch):
    monkeypatch.setattr(new_items, "MAX_ITEMS", 50)
    with pytest.raises(Refusal, match=r"about 60 items.*--sample"):
        make_queue(project, cases=10, models=MODELS, pairwise=True)
    assert not Queue.objects.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "either a rubric or pairwise"),
        ("--pairwise", "two models"),
        ("--rubric nope", "no rubric named"),
        ("--rubric standard --models nope", "no valid run of nope"),
        ("--rubric standard --sample 0", "one case or more"),
        ("--rubric standard --stratify-by language", "No case has the tag"),
        ("--rubric standard --reviewers nobody", "Not a lead or evaluator"),
        ("--rubric standard --tolerance 5", "at most 4"),
    ],
)
def test_a_refused_queue_names_the_cause_and_leaves_nothing(project, cli, options, cause):
    imported_run(frozen_suite(project), "x")
    with pytest.raises(CommandError, match=cause):
        cli("queue", "create", "q", "--suite", "demo", *options.split())
    assert not Queue.objects.exists()
    assert not project.graders.exists()


def test_a_name_is_taken_once(queue, project):
    with pytest.raises(Refusal, match="already has a queue"):
        create_queue(project, Plan("q", "q", "standard"))


def test_the_worker_builds_a_large_queue(project, engineer, api_for, work, monkeypatch):
    monkeypatch.setattr(creation, "MADE_AT_ONCE", 2)
    imported_run(frozen_suite(project), "x")
    api = api_for(engineer)
    reply = api.post("/api/v1/projects/default/queues/", {"name": "q", "suite": "demo", "rubric": "standard"})
    assert reply.status_code == 202
    assert api.get("/api/v1/projects/default/queues/q/").status_code == 404
    work()
    assert queue_named(project, "q").items.count() == 3


def test_a_model_added_while_cases_are_being_added_gets_all_of_them(project):
    queue = make_queue(project, cases=4, models=("x", "y"), plan={"sample": 1, "models": ["x"]})

    def add_model_once(*report):
        if (same := queue_named(project, "q")).model_names == ["x"]:
            build(draft_extension(same, models=["y"]))

    build(draft_extension(queue, cases=3), add_model_once)
    assert Counter(queue.items.values_list("output__run__model", flat=True)) == {"x": 4, "y": 4}


@pytest.fixture
def import_model(project, cli, tmp_path):
    """Import a model's answers to four cases, of which the first `reworded` have another prompt."""

    def run(model, reworded=0):
        rows = [f"c{i},Question {i}{'!' * (i < reworded)},{model},Answer {i}" for i in range(4)]
        (path := tmp_path / "outputs.csv").write_text("\n".join(["case_id,prompt,model,output", *rows]))
        cli("outputs", "import", path, "--suite", "demo")

    return run


@pytest.mark.parametrize("reworded", [1, 4])
def test_a_model_that_was_given_other_prompts_is_not_added(project, import_model, reworded):
    import_model("x")
    queue = create_queue(project, Plan("q", "demo", "standard"))
    import_model("y", reworded)
    with pytest.raises(Refusal, match=rf"For {reworded} of the 4 cases \(c0.*y answered another version"):
        draft_extension(queue, models=["y"])
    assert queue_named(project, "q").model_names == ["x"]


def test_a_new_queue_names_a_model_that_was_given_other_prompts(import_model, cli):
    create = ("queue", "create", "q", "--suite", "demo", "--rubric", "standard", "--json")
    import_model("x")
    import_model("y", 4)
    with pytest.raises(CommandError, match="x answered none of the cases"):
        cli(*create)
    import_model("x", 3)
    with pytest.raises(CommandError, match=r"For 1 of the 4 cases \(c3\), y answered"):
        cli(*create)
    with pytest.raises(CommandError, match=r"For 1 of the 2 cases \(c3\), y answered"):
        cli(*create, "--case", "c0", "--case", "c3")
    assert cli(*create, "--case", "c0", "--case", "c1")["items"] == 4


def test_cases_that_a_model_was_asked_otherwise_lower_its_coverage(project, import_model, ana, ben):
    import_model("y", 1)
    import_model("x")
    queue = create_queue(
        project, Plan("q", "demo", add_rubric(project, parse_rubric(RUBRIC)).name, cases=["c1"])
    )
    build(draft_extension(queue, cases=3))
    for rater in (ana, ben) * 7:
        rate(rater, queue)
    queue = queue_named(project, "q")
    assert {row.model: row.coverage for row in scores_of(queue).models} == {"x": 1, "y": 0.75}


@pytest.mark.parametrize("pairwise", [False, True])
def test_more_cases_are_not_added_for_some_models_only(project, cli, pairwise):
    queue = make_queue(project, cases=4, models=MODELS[:3], pairwise=pairwise, plan={"sample": 1})
    with pytest.raises(CommandError, match="already holds w, x"):
        cli("queue", "extend", "q", "--cases", 2, "--models", "w,x")
    assert queue.items.count() == 3


def test_an_extension_by_cases_and_a_model_that_was_cut_short_can_be_repeated(project, cli):
    queue = make_queue(project, cases=4, models=("x", "y"), plan={"sample": 1, "models": ["x"]})
    draft_extension(queue, cases=2, models=["y"])
    assert cli("queue", "extend", "q", "--cases", 2, "--models", "y", "--json")["items"] == 6


def test_a_criterion_that_applies_to_no_case_is_named(project, cli):
    criteria = "[{name: tone, applies_to: chat}, {name: safety, applies_to: topic=helth}]"
    add_rubric(project, parse_rubric(f"{{name: r, scale: {{min: 0, max: 3}}, criteria: {criteria}}}"))
    imported_run(frozen_suite(project, tags=lambda i: {"topic": "health", "kind": "chat" * (i == 2)}), "x")
    warnings = cli("queue", "create", "q", "--suite", "demo", "--rubric", "r", "--json")["warnings"]
    assert [warning for warning in warnings if "limited to" in warning] == [
        "No one will be asked about safety: it is limited to topic=helth, and no case here has such a tag."
    ]


@pytest.mark.parametrize("pairwise", [False, True])
def test_the_items_that_name_a_model_are_marked_in_every_batch(project, monkeypatch, pairwise):
    monkeypatch.setattr(new_items, "ITEMS_PER_BATCH", 4)
    version = frozen_suite(project, "q", 5)
    imported_run(version, "x", text=lambda i: "Ça va. I am Claude." if i in (0, 3) else "Hello.")
    imported_run(version, "y", text=lambda i: "I am ChatGPT." if i == 4 else "Hello.")
    rubric = None if pairwise else add_rubric(project, parse_rubric(RUBRIC)).name
    items = create_queue(project, Plan("q", "q", rubric, pairwise)).items
    assert items.count() == (5 if pairwise else 10)
    named = items.filter(names_a_model=True).values_list("case__key", flat=True)
    assert sorted(named) == ["c0", "c3", "c4"]
