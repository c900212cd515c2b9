from dataclasses import replace

import pytest
from django.db import transaction
from django.template.loader import render_to_string

from annotation.assignments.claims import claim
from annotation.assignments.submission import own_assignment, submit
from annotation.queues.figures.agreement import QueueAgreement, agreement_of, band_of
from annotation.queues.figures.standings import ranking_of, scores_of
from annotation.queues.requests import Plan
from annotation.queues.setup.creation import create_queue
from annotation.rating.answers import Entry
from grading.stats.estimate import Estimate
from suites.rubrics.spec import parse_rubric
from suites.rubrics.versions import add_rubric
from tests.building import frozen_suite, imported_run
from tests.rating import make_queue, rate, send
from tests.reporting import rated_queue


def vote_for_a(user, queue):
    held = claim(queue, user)
    send(user, held, choice="right" if held.swapped else "left")


def test_one_label_throughout_is_full_agreement_with_no_alpha(project, ana, ben, engineer, cli, client_for):
    queue = make_queue(project, cases=3)
    for rater in (ana, ben) * 3:
        rate(rater, queue)
    found = cli("queue", "agreement", "q", "--json")["criteria"]["tone"]
    assert (found["alpha"]["value"], found["exact"], found["units"]) == (None, 1, 3)
    assert (
        "100% agreement; alpha undefined: no variation"
        in client_for(engineer).get("/p/default/queues/q/").text
    )


def test_an_unbeaten_model_gets_a_record_and_a_note_but_no_interval(project, ana, engineer, client_for):
    queue = make_queue(project, cases=4, models=("x", "y"), pairwise=True)
    for _ in range(4):
        vote_for_a(ana, queue)
    best = ranking_of(queue).models[0]
    assert (best.model, best.wins, best.strength.low) == ("x", 4, None)
    page = client_for(engineer).get("/p/default/queues/q/").text
    assert "4 won, 0 tied, 0 lost" in page
    assert "never lost" in page


def test_a_lead_who_votes_sees_the_ranking_of_settled_items_only(pair_queue, lead, engineer, api_for):
    vote_for_a(lead, pair_queue)
    votes = [
        api_for(user).get("/api/v1/projects/default/queues/pairs/ranking/").json()["votes"]
        for user in (lead, engineer)
    ]
    assert votes == [0, 1]


def test_cannot_judge_and_unsettled_items_lower_coverage(project, ana, ben):
    queue = make_queue(project, cases=2)
    assert scores_of(queue).models[0].overall.value is None
    rate(ana, queue, 4, None)
    rate(ben, queue, 5, None)
    model = scores_of(queue).models[0]
    assert (model.overall.value, model.coverage, model.criteria["tone"].value) == (4.5, 0.25, None)


def test_on_a_two_point_scale_a_criterion_gets_the_wilson_interval(project, ana, ben):
    add_rubric(project, parse_rubric("{name: safe, scale: {min: 0, max: 1}, criteria: [{name: safe}]}"))
    imported_run(frozen_suite(project, cases=4), "x")
    queue = create_queue(project, Plan("q", "demo", "safe"))
    for rater in (ana, ben) * 4:
        with transaction.atomic():
            submit(own_assignment(rater, claim(queue, rater).token, lock=True), Entry({"safe": 1}))
    model = scores_of(queue).models[0]
    assert model.criteria["safe"].low == model.overall.low == pytest.approx(0.5101, abs=1e-4)


def test_figures_follow_a_correction(queue, ana, ben):
    slip = rate(ana, queue, 4, 4)
    rate(ben, queue, 4, 4)
    assert scores_of(queue).models[0].overall.value == 4
    send(ana, slip, 5, 5)
    assert scores_of(queue).models[0].overall.value == 4.5


@pytest.mark.parametrize(
    ("alpha", "shown", "band"),
    [
        (0.75, "0.75", "Tentative"),
        (0.796, "0.796", "Tentative"),
        (0.7996, "0.7996", "Tentative"),
        (0.8 - 1e-12, "0.80", "Reliable"),
        (0.666, "0.666", "Too low"),
        (0.668, "0.67", "Tentative"),
    ],
)
def test_alpha_as_shown_lies_in_the_band_beside_it(queue, alpha, shown, band):
    found = replace(
        agreement_of(queue).criteria["tone"],
        units=30,
        alpha=Estimate(alpha, 0.5, 0.9),
        reading=band_of(alpha),
    )
    agreement = QueueAgreement({"tone": found}, None, 2)
    page = render_to_string("queues/agreement.html", {"queue": queue, "agreement": agreement})
    assert f"<b>{shown}</b>" in page
    assert f"<td>{band}" in page


@pytest.mark.parametrize(
    ("scores", "reading"),
    [
        ([1, 2, 3, 4], "Reliable, on only 8 ratings"),
        ([5] * 19 + [1], "Reliable, but nearly all ratings are the same"),
    ],
)
def test_ratings_are_called_the_same_only_when_they_are(project, tmp_path, cli, scores, reading):
    version = frozen_suite(project, cases=len(scores))
    imported_run(version, "m")
    rated_queue(version, tmp_path, lambda i, model: scores[i])
    assert cli("queue", "agreement", "q", "--json")["criteria"]["helpful"]["reading"] == reading
