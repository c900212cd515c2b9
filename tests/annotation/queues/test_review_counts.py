"""Queues of one review for each item, and of three or more."""

import pytest

from annotation.assignments.claims import claim
from annotation.exchange.rating_import import import_ratings
from annotation.judge_calibration.calibration import calibrate, result_of
from annotation.models.queues import Queue
from annotation.models.ratings import Rating
from annotation.queues.figures.progress import status_of
from annotation.queues.figures.staffing import staffing_warnings
from annotation.queues.setup.creation import build
from annotation.queues.setup.extension import draft_extension
from annotation.raters.withdrawal import restore, withdraw
from annotation.rating.blinding import blind_item
from evalsite.errors import Refusal
from grading.judges.versions import judge_named
from tests.rating import make_queue, rate, send, skip

PAIR = {"models": ("ant", "bee"), "pairwise": True}


def standing(queue):
    item = queue.items.get()
    return item.resolution, item.evaluation and item.evaluation.scores["accuracy"]


def load(queue, folder, scores, first=0):
    key = queue.items.get().case.key
    rows = [f"{key},zebra-7b,crowd-{n},{score},3" for n, score in enumerate(scores, first)]
    (file := folder / "ratings.csv").write_text("\n".join(["case_id,model,rater,accuracy,tone", *rows]))
    import_ratings(queue, file)


def test_one_review_settles_at_once_and_can_be_corrected(project, ana, ben):
    queue = make_queue(project, plan={"reviews": 1})
    assignment = rate(ana, queue, 4)
    assert standing(queue) == ("single", 4)
    assert (claim(queue, ben).reason, status_of(queue).settled) == ("finished", 1)
    assert send(ana, assignment, 2).outcome == "corrected"
    assert standing(queue) == ("single", 2)


@pytest.mark.parametrize(("second", "then"), [(5, ("agreed", 4.5)), (1, ("", None))])
def test_an_imported_second_rating_takes_the_usual_rule(project, ana, tmp_path, second, then):
    queue = make_queue(project, plan={"reviews": 1})
    rate(ana, queue, 4)
    load(queue, tmp_path, [second])
    assert standing(queue) == then
    assert bool(staffing_warnings(queue)) == (second == 1)
    withdraw(queue, queue.participants.get(rater__name="crowd-0"), None)
    assert standing(queue) == ("single", 4)


def test_the_overlap_is_its_share_of_the_items_and_waits_for_a_second_person(project, ana):
    queue = make_queue(project, cases=10, plan={"reviews": 1, "overlap": 0.3, "sample": 4})
    build(draft_extension(queue, cases=6))
    for _ in range(10):
        rate(ana, queue)
    status = status_of(queue)
    assert (status.single, status.awaiting_second) == (7, 3)
    assert "overlap needs two reviewers" in status.warnings[0]


def test_figures_say_when_agreement_was_not_measured(project, ana, lead, cli, client_for, tmp_path):
    queue = make_queue(project, plan={"reviews": 1})
    rate(ana, queue, 4)

    def said():
        pages = ("queues/q/", "queues/q/raters/", "reports/q/")
        texts = [client_for(lead).get(f"/p/default/{page}", follow=True).text for page in pages]
        texts.append(cli("queue", "scores", "q", "--json")["summary"])
        texts.append(str(cli("report", "scores", "--suite", "q", "--queue", "q", "--json")["notes"]))
        return {"greement was not measured" in text for text in texts}

    assert said() == {True}
    load(queue, tmp_path, [4])
    assert said() == {False}


def test_all_of_a_crowds_ratings_count(project, tmp_path):
    queue = make_queue(project, plan={"reviews": 3})
    load(queue, tmp_path, [0, 5])
    assert (standing(queue), status_of(queue).awaiting_second) == (("", None), 1)
    load(queue, tmp_path, [5] * 8 + [1] * 10, first=2)
    assert standing(queue) == ("agreed", 55 / 20)


def test_only_a_tie_is_a_dispute_and_its_decision_goes_with_its_reviews(project, ana, ben, cleo, lead):
    queue = make_queue(project, **PAIR, plan={"reviews": 3})
    for user, choice in ((ana, "left"), (ben, "left"), (cleo, "tie")):
        rate(user, queue, choice=choice)
    assignment = claim(queue, lead)
    assert (assignment.seat, len(blind_item(queue, assignment).reviews)) == ("adjudication", 3)
    send(lead, assignment, choice="tie")
    third = queue.participants.get(rater__user=cleo)
    withdraw(queue, third, None)
    assert Rating.objects.get(seat="adjudication").status == "outdated"
    restore(queue, third, None)
    assert queue.items.get().resolution == "adjudicated"


def test_a_pairs_sides_stay_balanced(project, ana, ben, cleo, lead):
    queue = make_queue(project, cases=3, **PAIR, plan={"reviews": 4})
    for user in [ana] * 3 + [ben] * 3 + [cleo] * 3 + [lead] * 3:
        rate(user, queue, choice="tie")
    assert [item.ratings.filter(swapped=True).count() for item in queue.items.all()] == [2, 2, 2]
    assert status_of(queue).agreed == 3


def test_a_claim_passes_a_crowds_many_groups_in_few_queries(project, ana, django_assert_max_num_queries):
    queue = make_queue(project, cases=60, plan={"reviews": 5})
    rate(ana, queue)
    me, (*seen, last) = ana.raters.get().pk, queue.items.filter(stage=1)
    for item in seen:
        item.mark_seen(me, 1000 + item.pk)
        item.stage = 2
        item.save()
    with django_assert_max_num_queries(25):
        assert claim(queue, ana).item == last


def test_skips_between_reviews_do_not_park_an_item(project, ana, ben, cleo):
    queue = make_queue(project, plan={"reviews": 5})
    rate(ana, queue)
    skip(ben, queue)
    rate(cleo, queue)
    assert queue.items.get().skips == 0


@pytest.mark.parametrize(
    ("plan", "left", "warning"),
    [
        ({"reviews": 1}, 2, ""),
        ({"reviews": 2}, 6, "a third person"),
        ({"reviews": 5}, 18, "five reviewers, and this queue has 2"),
    ],
)
def test_hours_and_warnings_fit_the_number_of_reviews(project, ana, ben, plan, left, warning):
    queue = make_queue(project, cases=4, plan=plan)
    rate(ana, queue)
    rate(ben, queue)
    Rating.objects.update(seconds=10)
    status = status_of(queue)
    assert status.seconds_left == 10 * left
    assert [warning in each for each in status.warnings] == [True] * bool(warning)


@pytest.mark.parametrize(
    "plan",
    [{"reviews": 0}, {"reviews": 101}, {"overlap": 0.2}, {"reviews": 1, "overlap": float("nan")}],
)
def test_counts_that_make_no_sense_are_refused(project, plan):
    with pytest.raises(Refusal, match=r"(?i)review|overlap"):
        make_queue(project, plan=plan)


def test_the_page_the_route_and_the_command_take_them(project, lead, client_for, api_for, cli):
    make_queue(project)
    asked = {"suite": "q", "rubric": "replies", "reviews": 1, "overlap": 0.5}
    form = asked | {"name": "page", "models": "zebra-7b"}
    client_for(lead).post("/p/default/queues/-/new/?suite=q", form)
    api_for(lead).post("/api/v1/projects/default/queues/", asked | {"name": "route"})
    cli("queue", "create", "command", *(f"--{key}={value}" for key, value in asked.items()))
    assert Queue.objects.filter(reviews=1, overlap=0.5).count() == 3


def test_a_judge_is_calibrated_against_one_expert(project, ana, lead, cli, client_for, tmp_path):
    queue = make_queue(project, cases=3, plan={"reviews": 1})
    for score in (1, 3, 5):
        rate(ana, queue, score)
    cli("queue", "export", "q", "--output", (file := tmp_path / "judge.csv"), "--ratings")
    cli("judge", "import", file, "--suite", "q", "--rubric", "replies")
    record = calibrate(judge_named(project, "ana"), queue, "all")
    assert result_of(record).overall.error.value == 0
    page = client_for(lead).get(f"/p/default/judges/calibrations/{record.pk}/")
    assert "Agreement was not measured" in page.text


def test_someone_who_rates_alone_is_told_once_that_agreement_was_not_measured(project, lead, ana, client_for):
    queue = make_queue(project, cases=2, models=["m"], reviews=1)
    for score in (1, 5):
        rate(ana, queue, score)
    overview, report = (
        client_for(lead).get(f"/p/default/{place}/q/").text for place in ("queues", "reports")
    )
    assert ("no item has been rated twice" in overview, "Gwet" in overview) == (True, False)
    assert report.count("no item was rated twice") == 1
