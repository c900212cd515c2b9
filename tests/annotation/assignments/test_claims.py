from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.assignments.claims import MOST_COUNTED, Nothing, claim, items_left
from annotation.models.ratings import Assignment, Rating
from annotation.queues.figures.progress import status_of
from annotation.queues.queue_settings import configure
from annotation.rating.interventions import return_to_queue
from annotation.rating.participants import participant_of
from evalsite.ledger.verification import verify
from tests.building import member
from tests.rating import expire, make_queue, rate, send, skip


def test_a_reload_gives_the_same_item_and_sides(pair_queue, ana):
    assert claim(pair_queue, ana) == claim(pair_queue, ana)


def test_sides_are_balanced(project):
    queue = make_queue(project, cases=200, models=("x", "y"), pairwise=True)
    assert 80 < queue.items.filter(swapped=True).count() < 120


def test_three_reasons_for_having_nothing(queue, ana, ben):
    held = claim(queue, ana)
    assert claim(queue, ben).reason == "held_by_others"
    send(ana, held)
    assert claim(queue, ana).reason == "none_eligible"
    rate(ben, queue)
    assert claim(queue, ana).reason == "finished"


def test_disputes_come_first_then_second_reviews(project, ana, ben, cleo):
    queue = make_queue(project, cases=4)
    disputed, half_done = rate(ana, queue, 0).item, rate(ana, queue).item
    rate(ben, queue, 5)
    assert [rate(cleo, queue).item for _ in range(2)] == [disputed, half_done]


def test_a_rater_who_vanishes_does_not_keep_the_queue_from_finishing(queue, ana, ben, cleo):
    claim(queue, ana)
    expire(queue)
    rate(ben, queue)
    rate(cleo, queue)
    assert claim(queue, ana).reason == "finished"


def test_a_skipped_item_comes_before_untouched_ones(project, ana, ben):
    queue = make_queue(project, cases=3)
    skipped = skip(ana, queue).item
    assert claim(queue, ben).item == skipped
    assert claim(queue, ana).item != skipped


def test_three_skips_park_an_item_until_the_lead_returns_it(queue, lead, ana, ben, cleo):
    for rater in (ana, ben, cleo):
        skip(rater, queue)
    status = status_of(queue)
    assert (status.parked, status.held_up_by_parked) == (1, True)
    assert claim(queue, lead).reason == "none_eligible"
    return_to_queue(queue.items.get(), lead)
    assert claim(queue, ana).item == queue.items.get()


def test_only_listed_people_take_each_seat(queue, lead, ana, ben, cleo):
    configure(queue, reviewers=["ana", "ben"], adjudicators=["lead"])
    assert claim(queue, cleo).reason == claim(queue, lead).reason == "none_eligible"
    rate(ana, queue, 0)
    rate(ben, queue, 5)
    assert claim(queue, cleo).reason == "none_eligible"
    assert claim(queue, lead).seat == "adjudication"


def test_a_paused_queue_gives_nothing_but_takes_what_is_under_way(queue, ana, ben):
    held = claim(queue, ana)
    configure(queue, state="paused")
    assert "paused" in claim(queue, ben).detail
    assert send(ana, held).outcome == "counted"


def test_a_dispute_among_two_people_counts_as_no_one_eligible(queue, ana, ben):
    assert "third person" in status_of(queue).warnings[0]
    rate(ana, queue, 0)
    rate(ben, queue, 5)
    assert status_of(queue).no_one_eligible == 1
    member(queue.project, "third")
    assert status_of(queue).no_one_eligible == 0


def queries_in_a_cycle(queue, user, client):
    """For a rater who has already reviewed half of the queue."""
    me = participant_of(queue, user)
    middle = queue.items.order_by("position")[queue.items.count() // 2].position
    queue.items.filter(position__lt=middle).update(stage=2, seen_by=f",{me.rater_id},")
    token = claim(queue, user).token
    with CaptureQueriesContext(connection) as queries:
        reply = client.post(
            f"/assignments/{token}/rating/", {"score:accuracy": 3, "score:tone": 3}, HTTP_HX_REQUEST="true"
        )
    assert "Reply" in reply.text
    return len(queries)


@pytest.mark.slow
def test_a_cycle_makes_as_many_queries_at_50_000_items_as_at_100(project, ana, client_for):
    models = [f"m{number}" for number in range(10)]
    small, large = (make_queue(project, f"q{cases}", cases, models) for cases in (10, 5_000))
    assert large.items.count() == 50_000
    assert queries_in_a_cycle(small, ana, client_for(ana)) == queries_in_a_cycle(large, ana, client_for(ana))


def test_twenty_raters_at_once_give_each_item_exactly_two_reviews(transactional_db, project):
    queue = make_queue(project, cases=200)
    raters = [member(project, f"rater{number}") for number in range(20)]

    def work(rater):
        try:
            for _ in range(2_000):
                if not isinstance(got := claim(queue, rater), Nothing):
                    assert send(rater, got).outcome == "counted"
                elif got.reason != "held_by_others":
                    break
        finally:
            connection.close()

    with ThreadPoolExecutor(len(raters)) as pool:
        list(pool.map(work, raters))
    reviews = list(Rating.objects.values_list("item", "participant"))
    assert len(reviews) == len(set(reviews)) == Assignment.objects.count() == 400
    assert set(Counter(item for item, _ in reviews).values()) == {2}
    assert status_of(queue).completed_cases == 200
    assert verify().problems == []


def test_counting_stops_at_a_thousand_and_is_exact_below(project, ana):
    queue = make_queue(project, cases=MOST_COUNTED + 1)
    me, items = participant_of(queue, ana), queue.items.order_by("pk")
    counts = [items_left(queue, me)]
    for item, seen_by in zip(items[:3], (me.rater_id, me.rater_id + 1, me.rater_id), strict=True):
        items.filter(pk=item.pk).update(seen_by=f",{seen_by},")
        counts.append(items_left(queue, me))
    assert counts == [1000, 1000, 1000, 999]
