"""Items that wait for a second review, were skipped, or were chosen to be rated first must not bias a score."""

import numpy as np
import pytest
from django.db import transaction

from annotation.assignments import submission
from annotation.assignments.claims import claim
from annotation.exchange.rating_import import import_ratings
from annotation.queues.figures.standings import ranking_of, scores_of
from annotation.queues.requests import Plan
from annotation.queues.setup.creation import create_queue
from annotation.rating.answers import Entry
from annotation.rating.interventions import resolve
from grading.policy.versions import policy_named
from grading.reports.compute.cached_report import live_report
from grading.reports.load.selection import Scope
from grading.scores.estimator import Estimator
from grading.scores.score_arrays import Scores
from grading.stats.pairs.ranking import Skipped, rank_models
from suites.criteria.bounds import Bounds
from tests.building import frozen_suite, imported_run
from tests.rating import make_queue, skip
from tests.reporting import helpfulness, ratings_file


@pytest.fixture
def queue(project):
    imported_run(frozen_suite(project, "demo", 40), "m")
    return create_queue(project, Plan("q", "demo", helpfulness(project).name))


def give(queue, folder, raters, scores):
    import_ratings(queue, ratings_file(folder / "r.csv", {(i, "m"): s for i, s in scores.items()}, raters))


def reported(project):
    return live_report(project, Scope("demo"), policy_named(project)).report.models[0]


@pytest.mark.parametrize("first", ["x", "lead"])
def test_second_reviews_of_only_the_worst_outputs_move_nothing(project, lead, queue, tmp_path, first):
    give(
        queue,
        tmp_path,
        [lead.username if first == "lead" else first],
        {i: 1 if i < 10 else 5 for i in range(40)},
    )
    give(queue, tmp_path, "y", dict.fromkeys(range(10), 1))
    [own] = scores_of(queue).models
    assert (own.cases, own.overall.value, reported(project).quality.adjusted.value) == (40, 4, 3.75)


def test_intervals_allow_for_any_score_on_skipped_items(project, queue, tmp_path, ana):
    give(queue, tmp_path, "xy", {i: 4 + i % 2 for i in range(30)})
    before = scores_of(queue).models[0].overall
    for _ in range(10):
        skip(ana, queue)
    found, model = scores_of(queue), reported(project)
    after, quality = found.models[0].overall, model.quality.adjusted
    assert (after.value, after.low, after.high) == pytest.approx(
        (4.5, 0.75 * before.low + 0.25 * 1, 0.75 * before.high + 0.25 * 5)
    )
    assert (quality.low, quality.high) == pytest.approx((1.25 * (after.low - 1), 1.25 * (after.high - 1)))
    assert (found.models[0].provisional, model.quality.provisional) == (True, True)
    assert ("skipped" in model.doubt, "skipped" in found.notes[0]) == (True, True)


@pytest.mark.parametrize(("skips", "winner"), [(1, "a"), (10, None)])
def test_a_model_is_not_ahead_by_what_raters_skipped(skips, winner):
    """Model a leads by a point wherever it was rated. Ten skipped outputs of 1 against 4 would undo that."""
    skipped = np.arange(40) < skips
    scores = {"a": Scores(np.where(skipped, np.nan, 5)).with_skips(skipped), "b": Scores(np.full(40, 4.0))}
    [gap] = Estimator(Bounds(1, 5), 40).compare(scores).gaps
    assert (gap.winner, gap.estimate.excludes(0)) == (winner, bool(winner))


def test_a_skip_weighs_as_much_as_its_batch():
    """One of the two drawn from 30 cases was skipped, which stands for 15 of all 40."""
    trusted, batch = np.repeat([5, np.nan], [11, 29]), np.repeat([0, 1], [10, 30])
    estimator, scores = Estimator(Bounds(1, 5), 40), Scores(trusted, drawn_in=batch)
    plain, wide = (estimator.mean(each).estimate for each in (scores, scores.with_skips(np.arange(40) == 11)))
    assert wide.low == pytest.approx((25 * plain.low + 15 * 1) / 40)


def truth(item):
    return 1 + int(item.case.key[1:]) % 5


def review(user, queue, count):
    """Gives the scores."""
    given = []
    for _ in range(count):
        assignment = claim(queue, user)
        given.append(truth(assignment.item))
        submit(user, assignment, given[-1])
    return given


@transaction.atomic
def submit(user, assignment, score):
    submission.submit(submission.own_assignment(user, assignment.token, lock=True), Entry({"helpful": score}))


@pytest.mark.parametrize(("first", "cases"), [(12, 5), (25, 25)])
def test_a_half_rated_queue_has_the_same_score_once_exported_and_imported(
    project, queue, tmp_path, cli, ana, ben, first, cases
):
    given = review(ana, queue, first)
    review(ben, queue, 5)
    cli("queue", "export", "q", "--ratings", "--output", tmp_path / "out.csv")
    copy = create_queue(project, Plan("copy", "demo", "help"))
    import_ratings(copy, tmp_path / "out.csv")
    [own], [copied] = (scores_of(each).models for each in (queue, copy))
    assert (own.cases, own.overall.value) == (cases, pytest.approx(np.mean(given[:cases])))
    assert copied.overall == own.overall


def test_first_reviews_move_no_figure_while_a_lead_gives_second_ones(queue, lead, ana):
    review(ana, queue, 25)
    review(lead, queue, 2)
    assert scores_of(queue).models[0].cases == 2


@pytest.mark.parametrize("chooser", ["file", "lead"])
def test_chosen_items_wait_until_the_random_order_reaches_them(project, queue, tmp_path, lead, ana, chooser):
    given = review(ana, queue, 20)
    later = list(queue.items.filter(stage=1).order_by("position"))
    best = [item for item in later[1:] if truth(item) > 3]
    if chooser == "file":
        give(queue, tmp_path, "xy", {int(item.case.key[1:]): truth(item) for item in best})
    for item in best if chooser == "lead" else ():
        resolve(item, Entry({"helpful": truth(item)}, comment="Plainly good."), lead)
    found = scores_of(queue)
    assert found.models[0].overall.value == pytest.approx(np.mean(given))
    assert reported(project).quality.adjusted.value == pytest.approx(1.25 * (np.mean(given) - 1))
    assert found.notes[0].endswith(f"get that far: {len(best)}.")
    review(ana, queue, len(later) - len(best))
    assert (scores_of(queue).models[0].overall.value, scores_of(queue).notes) == (3, [])


@pytest.mark.parametrize(
    ("left_out", "decision"), [(slice(1, None, 2), "review"), (slice(20, None), "adopt")]
)
def test_a_file_of_chosen_outputs_earns_no_verdict_on_the_others(
    project, queue, tmp_path, left_out, decision
):
    cases = [int(key[1:]) for key in queue.items.order_by("position").values_list("case__key", flat=True)]
    del cases[left_out]
    give(queue, tmp_path, "xy", dict.fromkeys(cases, 5))
    [own], model = scores_of(queue).models, reported(project)
    assert (own.cases, own.provisional, model.decision) == (20, decision == "review", decision)


@pytest.mark.parametrize(("gaps", "provisional"), [({3, 21}, False), ({21, 25, 29}, True)])
def test_a_file_with_gaps_keeps_all_its_ratings(queue, tmp_path, gaps, provisional):
    keys = queue.items.order_by("position").values_list("case__key", flat=True)
    give(queue, tmp_path, "xy", {int(key[1:]): 4 for at, key in enumerate(keys) if at not in gaps})
    [own] = scores_of(queue).models
    assert (own.cases, own.provisional) == (40 - len(gaps), provisional)


def test_skipped_pairs_widen_a_strength_by_what_they_could_change():
    """With 80 wins in 100, and 10 more pairs that could all be lost, the rate could be 80/110."""
    votes = ["a"] * 100, ["b"] * 100, np.arange(100) < 80, np.arange(100)
    skipped = Skipped(np.array(["b"] * 10), np.array(["a"] * 10), np.ones(10))
    plain, wide = (rank_models(*votes, skipped=each).gap("a", "b").estimate for each in (None, skipped))
    # A win rate moves the log-odds by 1 / (0.8 * 0.2) for each unit.
    assert (wide.low - plain.low, wide.high - plain.high) == pytest.approx((-8 / 110 / 0.16, 2 / 110 / 0.16))


def test_a_queues_ranking_allows_for_its_skipped_pairs(project, tmp_path, ana):
    queue = make_queue(project, "pairs", cases=50, models=("x", "y"), pairwise=True)
    keys = queue.items.order_by("position").values_list("case__key", flat=True)[:30]
    lines = [f"{key},x,y,{rater},{'ab'[at < 6]}" for at, key in enumerate(keys) for rater in "uv"]
    (tmp_path / "v.csv").write_text("\n".join(["case_id,model_a,model_b,rater,winner", *lines]))
    import_ratings(queue, tmp_path / "v.csv")
    [before] = ranking_of(queue).differences
    for _ in range(20):
        skip(ana, queue)
    [after] = ranking_of(queue).differences
    assert (before.adjusted_p < 0.05, after.adjusted_p) == (True, 1)
    assert after.difference.low == pytest.approx(before.difference.low - 0.4 * 0.8 / 0.16)
