"""Searches in which the simulated raters skip what they cannot read."""

import pytest

from annotation.assignments.claims import Nothing, claim
from annotation.queues.search import steering
from annotation.queues.search.looks import Look
from annotation.queues.search.tables import ScoreTables
from tests.search_queues import found, fresh, search


@pytest.fixture
def rate_out(api_for, ana, ben, cleo):
    def rate_out(queue, answer):
        """`answer` gives an item's rating, or None to skip it."""
        people = {person: api_for(person) for person in (ana, ben, cleo)}

        def turn(person):
            if isinstance(held := claim(fresh(queue), person), Nothing):
                return False
            body = answer(held)
            route = f"/api/v1/assignments/{held.token}/{'rating' if body else 'skip'}/"
            assert people[person].post(route, body or {"reason": "Unreadable"}).status_code < 300
            return True

        while found(queue).state == "running" and [person for person in people if turn(person)]:
            pass
        return found(queue)

    return rate_out


def is_every_tenth(queue, held):
    return queue.drawn.cases.get(case=held.item.case).position % 10 == 9


def test_a_model_is_not_chosen_for_having_its_worst_outputs_skipped(project, lead, rate_out, cli):
    """If five unreadable outputs in 50 deserve 0, patchy's 4.05 is more than the gap below steady's 4.5."""
    queue = search(project, cases=50, models=("patchy", "steady"), plan={"gap": 0.44}, reviews=1)

    def answer(held):
        unreadable = held.item.output.run.model == "patchy" and is_every_tenth(queue, held)
        return None if unreadable else {"scores": {"accuracy": 5, "tone": 4}}

    assert rate_out(queue, answer).best != "patchy"
    drawn = fresh(queue).search.findings["history"]["patchy"][-1]
    assert drawn[2] < 4.05

    for item in queue.items.filter(state="parked"):
        scores = ("--score", "accuracy=0", "--score", "tone=0")
        cli("queue", "resolve", "q", item.pk, "--lead", "lead", "--reason", "Unreadable", *scores)
    assert rate_out(queue, answer).best == "steady"


@pytest.mark.parametrize(("gap", "state"), [(0.049, "out_of_cases"), (0.2, "decided")])
def test_skipped_pairs_may_all_be_wins_for_either_model(project, rate_out, gap, state):
    """With nine ties and a skip in every ten pairs, either model's win rate may be 0.55."""
    queue = search(project, cases=100, models="ab", pairwise=True, plan={"gap": gap}, reviews=1)
    status = rate_out(queue, lambda held: None if is_every_tenth(queue, held) else {"choice": "tie"})
    assert status.state == state


def test_cases_that_no_one_has_the_skill_for_may_favour_either_model(project, rate_out, cli):
    """One case in 25 could put either model 0.2 ahead."""
    plan, tags = {"gap": 0.19, "route_by": "language"}, lambda i: {"language": "f" if i % 25 else "d"}
    queue = search(project, cases=150, models="ab", plan=plan, tags=tags, reviews=1)
    for name in ("ana", "ben", "cleo"):
        cli("user", "skills", name, "language=f")
    assert rate_out(queue, lambda held: {"scores": {"accuracy": 3, "tone": 2}}).best is None


def skipping(queue, places):
    """Raters who prefer `good`, and skip its outputs at these places in the order."""

    def answer(held):
        good = held.item.output.run.model == "good"
        if good and queue.drawn.cases.get(case=held.item.case).position in places:
            return None
        return {
            "scores": dict.fromkeys(("accuracy", "tone"), 0 if held.item.output.run.model == "bad" else 5)
        }

    return answer


def test_looks_go_on_once_further_cases_make_early_skips_a_tenth(project, rate_out):
    queue = search(project, cases=60, models=("good", "bad"), reviews=1)
    assert rate_out(queue, skipping(queue, {0, 1, 2})).best == "good"
    assert fresh(queue).drawn.size == 30


def test_later_skips_do_not_undo_the_looks_before_them(project, rate_out):
    queue = search(project, cases=20, models=("good", "twin", "bad"), reviews=1)
    status = rate_out(queue, skipping(queue, {0, 14, 15}))
    assert [(each.model, each.after_cases) for each in status.dropped] == [("bad", 10)]
    assert (status.state, status.cases_read) == ("running", 13)


def test_ratings_made_during_a_look_bring_on_the_next_though_an_item_is_stuck(
    project, api_for, ana, monkeypatch
):
    queue = search(project, cases=60, models=("good", "bad"), reviews=1, reviewers=("ana",))
    answer, api = skipping(queue, {0}), api_for(ana)

    def rate(items):
        for _ in range(items):
            held = claim(fresh(queue), ana)
            body = answer(held)
            route = f"/api/v1/assignments/{held.token}/{'rating' if body else 'skip'}/"
            assert api.post(route, body or {"reason": "Unreadable"}).status_code < 300

    rate(19)
    assert found(queue).stuck_items == 1
    begun = fresh(queue).search
    look = Look(begun, ScoreTables(begun.queue, begun))
    with monkeypatch.context() as patch:
        # The look that is under way is the only one.
        patch.setattr(steering, "steer", lambda *_, **__: None)
        patch.setattr(steering, "steer_soon", lambda *_, **__: False)
        rate(1)
    look.apply()
    assert found(queue).cases_read == 10
