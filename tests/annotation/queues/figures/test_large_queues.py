"""Every queue here counts as large, so its counts come from a stored census and its figures may trail."""

import pickle
import random
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.core.cache import cache
from django.db import connection
from django.db.models import Count, F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from annotation.assignments import reconciliation, submission
from annotation.assignments.claims import claim
from annotation.erasure import anonymise
from annotation.jobs.figures import prepare_large_queues
from annotation.models.queues import CLAIM_GROUP, Queue
from annotation.models.ratings import Assignment
from annotation.queues.figures import counts, figure_cache, staffing
from annotation.queues.figures.progress import status_of
from annotation.queues.figures.standings import scores_of
from annotation.queues.setup.following import change_queue
from annotation.raters.withdrawal import withdraw
from annotation.rating.interventions import reopen, return_to_queue
from evalsite.background import stored_figures
from evalsite.backups.archive import write_backup
from evalsite.errors import Refusal
from evalsite.models.figures import StoredFigures
from evalsite.models.jobs import Worker
from grading.models.decisions import Decision
from grading.policy.versions import add_policy, newest_policies, policy_named
from tests.rating import entry, make_queue, rate, send, skip

API = "/api/v1/projects/default/"
PAGE, REPORT = "/p/default/queues/q/", "/p/default/reports/q/"


@pytest.fixture(autouse=True)
def large(monkeypatch):
    monkeypatch.setattr(figure_cache, "MOST_ALWAYS_EXACT", 0)


@pytest.fixture
def worker(db):
    Worker.objects.create(name="w", seen_at=timezone.now() + timedelta(minutes=5))


def pass_time(seconds):
    earlier = {name: F(name) - timedelta(seconds=seconds) for name in ("as_of", "tried_at", "wanted_since")}
    StoredFigures.objects.update(**earlier)


def catch_up():
    pass_time(3600)
    while stored_figures.refresh_one():
        pass


@pytest.fixture
def behind(project, lead, engineer, ana, ben, cleo, api_for, worker):
    """Figures were read when one item was agreed at 1. Another has been agreed at 5 since."""
    queue, api = make_queue(project, cases=4), api_for(engineer)
    for rater in (ana, ben):
        rate(rater, queue, 1, 1)
    newest_policies(project)
    for route in ("queues/q/scores/", "queues/q/agreement/", "reports/q/"):
        assert "as_of" not in api.get(API + route).json()
    for rater in (ana, ben):
        rate(rater, queue, 5, 5)
    cache.clear()
    return queue


def score(api, **query):
    found = api.get(API + "queues/q/scores/", query).json()
    return found["models"][0]["overall"]["value"], "as_of" in found


def quality(api, route="", **query):
    found = api.get(API + f"reports/q/{route}", query).json()
    return found["models"][0]["quality"]["adjusted"]["value"], "as_of" in found


@pytest.mark.parametrize(
    "settings",
    [{}, {"disputes": "together"}, {"plan": {"reviews": 3}}],
    ids=["third", "together", "majority"],
)
def test_counts_are_those_of_a_full_count_after_every_step(
    project, lead, ana, ben, cleo, settings, monkeypatch
):
    queue, chance, rated = (
        make_queue(project, cases=5, models=("a-1", "b-2"), **settings),
        random.Random(3),
        [],
    )

    def take(rater):
        if isinstance(turn := claim(queue, rater), Assignment):
            send(rater, turn, chance.choice([1, 1, 4]), 3 if "tone" in turn.criteria else None)
            rated.append((rater, turn))

    def correct(_):
        if rated:
            send(*chance.choice(rated[-3:]), chance.choice([1, 4]), 3)

    def pass_over(rater):
        if isinstance(claim(queue, rater), Assignment):
            skip(rater, queue)

    def reconcile(rater):
        for turn in Assignment.objects.filter(state="together", participant__rater__user=rater)[:1]:
            own = submission.own_assignment(rater, turn.token)
            if chance.random() < 0.3:
                reconciliation.pass_on(own)
            else:
                reconciliation.propose(own, replace(entry(), scores={"accuracy": 2}))

    def step_in(_):
        for item in queue.items.filter(state="parked")[:1]:
            return_to_queue(item, lead)
        for item in queue.items.filter(state="settled")[: chance.random() < 0.3]:
            reopen(item, "Look again.", lead)

    for _ in range(35):
        with suppress(Refusal):
            step = chance.choice(
                [take] * 5 + [correct, correct, pass_over, pass_over, reconcile, reconcile, step_in]
            )
            step(chance.choice([ana, ben, cleo]))
        kept, whole = counts.census_of(queue), counts._census(queue)
        assert replace(kept, counts=+kept.counts) == replace(whole, counts=+whole.counts)
        assert min(kept.counts.values()) >= 0
    assert whole.counts["ratings"] > 5


def test_ratings_skips_and_corrections_need_no_new_count(project, ana, ben, cleo):
    queue = make_queue(project, cases=3)
    status_of(queue)
    turn = rate(ana, queue, 1, 3)
    send(ana, turn, 2, 3)
    rate(ben, queue, 5, 3)
    skip(cleo, queue)
    with CaptureQueriesContext(connection) as queries:
        status = status_of(queue)
    assert (status.ratings, status.awaiting_first, status.awaiting_adjudication) == (2, 2, 1)
    assert (status.disputes_by_criterion, status.no_one_eligible) == ({"accuracy": 1}, 1)
    assert not [query for query in queries if "names_a_model" in query["sql"]]


def test_seeking_finds_every_group_of_open_items(project):
    queue, chance = make_queue(project, cases=400), random.Random(0)
    items = list(queue.items.all())
    for item in items[100:]:
        item.stage, item.route = chance.choice([1, 2, 2, 2, 3]), chance.choice(["", "de", "de", "de"])
        item.seen_by, item.known_by = (
            chance.choice(["", ",1,", ",1,", ",1,", ",2,"]),
            chance.choice(["", "", ",7,"]),
        )
    queue.items.bulk_update(items, CLAIM_GROUP)
    # No one rates here, so every group is stuck.
    groups = queue.items.values_list(*CLAIM_GROUP).annotate(Count("pk"))
    assert staffing.stuck_groups(queue) == {tuple(group): size for *group, size in groups}


def test_figures_trail_and_say_so_until_a_worker_catches_up(behind, api_for, engineer):
    api = api_for(engineer)
    assert (score(api), quality(api)) == ((1, True), (1, True))
    assert api.get(API + "queues/q/status/").json()["agreed"] == 2
    catch_up()
    assert (score(api), quality(api)) == ((3, False), (3, False))


def test_commands_exports_decisions_and_whoever_asks_get_exact_figures(
    behind, api_for, client_for, lead, cli
):
    api, browser = api_for(lead), client_for(lead)
    assert cli("queue", "scores", "q", "--json")["models"][0]["overall"]["value"] == 3
    assert api.get(API + "reports/q/decision/").json()["models"][0]["quality"] == 3
    assert quality(api, exact="true") == (3, False)
    assert browser.get(REPORT, {"cards": 1}).json() == api.get(API + "reports/q/cards/").json()
    page = browser.get(REPORT)
    assert "Figures are as of" in page.text
    form = browser.get(page.context["decide_url"])
    assert "differ from those on the page" in form.text
    choice = {"model": "zebra-7b", "outcome": "review", "reasoning": "Why.", **form.context["form"].initial}
    browser.post(page.context["decide_url"], choice)
    assert Decision.objects.get().report["models"][0]["quality"]["adjusted"]["value"] == 3
    assert score(api, exact="true") == (3, False)


def test_a_small_queue_never_trails(behind, api_for, engineer, monkeypatch):
    monkeypatch.setattr(figure_cache, "MOST_ALWAYS_EXACT", 4)
    assert (score(api_for(engineer)), quality(api_for(engineer))) == ((3, False), (3, False))


@pytest.mark.parametrize("change", ["withdrawal", "erasure", "setting", "reopening", "unsettling correction"])
def test_nothing_trails_a_change_other_than_raters_work(behind, change, api_for, engineer, lead, ana, cleo):
    if change == "withdrawal":
        rate(cleo, behind)
        withdraw(behind, behind.participants.get(rater__user=cleo), lead)
    elif change == "erasure":
        anonymise(ana)
        assert not StoredFigures.objects.exists()
    elif change == "setting":
        change_queue(behind, mask_names=True)
    elif change == "reopening":
        reopen(behind.items.filter(state="settled").first(), "Look again.", lead)
    else:
        send(ana, Assignment.objects.filter(participant__rater__user=ana).last(), 0, 5)
    exact = scores_of(Queue.objects.get()).models[0].overall.value
    assert score(api_for(engineer)) == (exact, False)
    assert not quality(api_for(engineer))[1]


def test_a_new_policy_is_applied_at_once(behind, project, api_for, engineer):
    add_policy(project, policy_named(project).spec.model_copy(update={"description": "Stricter."}))
    assert quality(api_for(engineer)) == (3, False)


def test_a_lead_who_votes_is_not_given_figures_stored_for_another(
    project, lead, engineer, ana, api_for, worker
):
    queue = make_queue(project, cases=3, models=("a-1", "b-2"), pairwise=True)
    rate(ana, queue, choice="left")
    skip(lead, queue)
    rate(lead, queue, choice="left")
    votes = [api_for(who).get(API + "queues/q/ranking/").json()["votes"] for who in (engineer, lead)]
    assert votes == [2, 0]


def test_reading_stored_figures_counts_as_a_look(behind, api_for, lead):
    assert score(api_for(lead)) == (1, True)
    assert behind.participants.get(rater__user=lead).looked_at


@pytest.mark.parametrize("fault", ["stopped", "stuck"])
def test_a_reader_does_the_work_that_no_worker_does(behind, fault, api_for, engineer):
    if fault == "stopped":
        Worker.objects.all().delete()
    else:
        assert score(api_for(engineer)) == (1, True)
    pass_time(3600)
    assert score(api_for(engineer)) == (3, False)


def test_a_worker_rests_for_longer_after_longer_work(behind, api_for, engineer):
    score(api_for(engineer))
    StoredFigures.objects.update(seconds=100)
    pass_time(290)
    assert not stored_figures.refresh_one()
    pass_time(20)
    assert [stored_figures.refresh_one(), stored_figures.refresh_one()] == [True, False]


def test_a_worker_prepares_what_no_one_has_opened(behind, client_for, engineer):
    StoredFigures.objects.all().delete()
    prepare_large_queues()
    catch_up()
    prepared = Counter(StoredFigures.objects.values_list("key", "as_of"))
    for page in (PAGE, REPORT):
        assert client_for(engineer).get(page).status_code == 200
    assert len(prepared) == 4
    assert Counter(StoredFigures.objects.values_list("key", "as_of")) == prepared


@pytest.mark.parametrize("page", [PAGE, REPORT, reverse("queue-differences", args=["default", "q"])])
def test_a_page_asks_again_until_its_figures_reach_the_time_it_was_opened(
    behind, page, client_for, engineer, cleo
):
    browser = client_for(engineer)
    asking = {"Evalsite-Awaited": re.search(r'Awaited": "([^"]+)', browser.get(page).text)[1]}
    assert browser.get(page, headers=asking).status_code == 204
    catch_up()
    rate(cleo, behind)
    newer = browser.get(page, headers=asking).text
    assert ("as of" in newer, "Evalsite-Awaited" in newer) == (True, False)


@pytest.mark.slow
def test_newer_figures_wait_for_an_open_menu(transactional_db, behind, engineer, visit):
    page = visit(engineer, PAGE)
    page.locator("summary", has_text="Export").click()
    page.get_by_label("Each person's ratings").check()
    catch_up()
    # A page asks once more only if it has not taken the newer figures.
    for _ in range(2):
        with page.expect_response(lambda reply: reply.url.endswith(PAGE) and reply.status == 200):
            pass
    expect(page.get_by_label("Each person's ratings")).to_be_checked()
    page.get_by_role("heading", level=1).click()
    expect(page.get_by_text("Newer figures will appear")).to_be_hidden(timeout=10_000)


def test_only_what_this_release_signed_is_unpickled(behind, api_for, engineer, monkeypatch):
    StoredFigures.objects.update(answer=bytes(32) + pickle.dumps("forged"), question=pickle.dumps("forged"))
    catch_up()
    assert score(api_for(engineer)) == (3, False)
    monkeypatch.setattr(stored_figures, "_release", lambda: "the next")
    assert not [
        row
        for row in StoredFigures.objects.all()
        if stored_figures._opened(row.answer, row.key, row.basis, row.ratings)
    ]


def test_a_backup_holds_no_stored_figures(behind, tmp_path):
    with ZipFile(write_backup(tmp_path / "b.zip").file) as archive:
        assert len(archive.read("tables/evalsite_storedfigures.jsonl").splitlines()) == 1
