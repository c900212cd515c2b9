"""A report's step for one of several queues gives what that queue's own page does."""

import pytest

from annotation.models.queues import Queue
from annotation.queues.requests import Plan
from annotation.queues.setup.creation import create_queue
from tests.rating import make_queue, rate, skip
from tests.search_queues import CLEAR, rows_for, search


def assert_steps_match_the_queues(cli):
    report = cli("report", "decision", "--suite", "q", "--json")
    for queue in ("q", "full"):
        pages = cli("queue", "scores", queue, "--json")["models"]
        for model in report["models"]:
            (step,) = (each for each in model["steps"] if each["label"] == f"Queue {queue} alone")
            (page,) = (each for each in pages if each["model"] == model["model"])
            assert step["estimate"] == pytest.approx(page["overall"])


def test_skips_count_though_another_queue_rated_those_items(project, ana, cli):
    queue = make_queue(project, cases=20, reviews=1)
    full = create_queue(project, Plan("full", "q", queue.rubric.name), reviews=1)
    for case in range(20):
        rate(ana, full)
        (rate if case % 10 else skip)(ana, queue)
    assert_steps_match_the_queues(cli)


def test_a_search_keeps_its_wider_intervals_beside_a_full_queue(project, load, cli):
    queue = search(project, models=CLEAR)
    for each in (queue, create_queue(project, Plan("full", "q", queue.rubric.name))):
        load(each, rows_for(CLEAR))
    assert_steps_match_the_queues(cli)


def test_a_queue_on_a_part_of_the_cases_does_not_weight_another(project, ana, cli):
    queue = make_queue(
        project, cases=40, plan={"sample": 11}, tags=lambda i: {"kind": "ab"[i % 2]}, reviews=1
    )
    cli(
        "queue",
        "create",
        "full",
        "--suite",
        "q",
        "--rubric",
        queue.rubric.name,
        "--where",
        "kind=a",
        "--reviews",
        1,
    )
    for case in range(11):
        rate(ana, queue, case % 5 + 1)
    for _ in range(20):
        rate(ana, Queue.objects.get(name="full"))
    assert_steps_match_the_queues(cli)
