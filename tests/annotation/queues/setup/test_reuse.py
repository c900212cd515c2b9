import pytest
from django.core.management import CommandError

from annotation.models.queues import Item, Queue
from annotation.queues.figures.progress import status_of
from annotation.queues.figures.standings import scores_of
from annotation.queues.requests import Plan
from annotation.queues.setup.creation import create_queue
from annotation.raters.hours import HoursPeriod, hours_worked
from annotation.raters.supervision import Action, supervise
from annotation.rating.interventions import reopen
from evalsite.ledger.verification import verify
from grading.models.monitoring import Announcement
from grading.monitoring.webhook_settings import change_webhook
from tests.rating import make_queue, rate, send
from tests.search_queues import CASES, MEANS, found, fresh, rows_for, search


def test_reused_ratings_count_once_and_follow_their_originals(project, ana, ben, cleo):
    old = make_queue(project)
    first = rate(ana, old, 4, 4)
    rate(ben, old, 4, 4)
    new = create_queue(project, Plan("new", "q", "replies", reuse_ratings=True))

    def agreed():
        item = Item.objects.get(queue=new)
        return item.evaluation and item.evaluation.scores["tone"]

    assert (agreed(), status_of(new).reused_ratings) == (4, 2)
    assert [each.ratings for each in hours_worked(project, HoursPeriod()).raters] == [1, 1]
    send(ana, first, 3, 3)
    assert agreed() == 3.5
    supervise(fresh(old), "ben", Action.WITHDRAW, "Careless")
    assert (agreed(), status_of(new).awaiting_second) == (None, 1)
    supervise(fresh(old), "ben", Action.RESTORE)
    assert agreed() == 3.5
    reopen(Item.objects.get(queue=old), "Look again")
    assert (agreed(), status_of(new).ratings) == (None, 0)
    assert not verify().problems


def test_a_withdrawal_reaches_the_queue_whose_ratings_were_reused(project, ana, ben):
    old = make_queue(project)
    rate(ana, old, 4, 4)
    rate(ben, old, 3, 3)
    middle, new = (create_queue(project, Plan(name, "q", "replies", reuse_ratings=True)) for name in "mn")

    def settled():
        return [status_of(fresh(queue)).settled for queue in (old, middle, new)]

    assert (supervise(fresh(new), "ben", Action.WITHDRAW, "Careless"), settled()) == (1, [0, 0, 0])
    assert (supervise(fresh(new), "ben", Action.RESTORE), settled()) == (1, [1, 1, 1])
    for queue in (new, old):
        supervise(fresh(queue), "ben", Action.WITHDRAW, "Careless")
    supervise(fresh(new), "ben", Action.RESTORE)
    assert settled() == [0, 0, 0]
    assert not verify().problems


def reusing(project, **plan):
    queue = create_queue(project, Plan("new", "q", "replies", reuse_ratings=True, seed=1, **plan))
    [own] = scores_of(fresh(queue)).models
    return queue, own


def rows_of(queue, reviews_at):
    """A file in which `reviews_at` gives the scores of the item at each place in the queue's order."""
    keys = queue.items.order_by("position").values_list("case__key", flat=True)
    return [
        {"case_id": key, "model": "m", "rater": rater, "accuracy": score, "tone": score}
        for place, key in enumerate(keys)
        for rater, score in zip("xy", reviews_at(place), strict=False)
    ]


@pytest.mark.parametrize("poor", [(1, 3), ()], ids=["disputed", "left out of the file"])
def test_reusing_only_the_good_outputs_ratings_passes_no_gate(project, load, cli, poor):
    old = make_queue(project, cases=44, models=["m"])
    load(old, rows_of(old, lambda place: poor if place % 2 else (5, 5)))
    queue, own = reusing(project)
    assert own.provisional
    with pytest.raises(CommandError, match=r"m \(evidence\)"):
        cli("report", "gate", "--suite", "q", "--queue", "new", "--min-quality", "4")
    load(queue, rows_of(queue, lambda place: (2, 2) if place % 2 else ()))
    [own] = scores_of(fresh(queue)).models
    assert (own.overall.value, own.provisional) == (3.5, False)


def test_a_larger_sample_with_the_same_seed_counts_what_it_reuses(project, load):
    old = make_queue(project, cases=44, models=["m"], plan={"sample": 22})
    load(old, rows_of(old, lambda place: (4, 4)))
    _, own = reusing(project)
    assert (own.overall.value, own.cases, own.provisional) == (4, 22, False)


def test_a_search_that_reuses_enough_is_decided_at_once(project, load):
    load(make_queue(project, cases=CASES, models=tuple(MEANS)), rows_for())
    queue = create_queue(
        project, Plan("new", "q", "replies", find_best=True, gap=0.5, reuse_ratings=True, seed=1)
    )
    assert (found(queue).best, found(queue).ratings_spent) == ("good", 0)


def test_one_that_ran_out_of_cases_goes_on_in_a_new_search(project, load, client_for, lead, cli):
    change_webhook({"url": "http://127.0.0.1:1/hook", "search_decided": True})
    queue = search(project, plan={"sample": 10, "gap": 0.5})
    load(queue, [row for row in rows_for() if queue.items.filter(case__key=row["case_id"]).exists()])
    browser, address = client_for(lead), f"/p/{project}/queues/-/new/?suite=q&aim=best&after=q"
    assert address.replace("&", "&amp;") in browser.get(f"/p/{project}/queues/q/").text
    form = browser.get(address).context["form"]
    browser.post(address, {field.name: field.value() for field in form if field.value() not in (None, False)})
    later = Queue.objects.latest("pk")
    assert (later.gap, later.search.cases, status_of(later).reused_ratings) == (0.5, CASES, 60)
    load(later, rows_for())
    assert cli("queue", "wait", later.name, "--json")["search"]["best"] == "good"
    assert Announcement.objects.count() == 1
