"""Simulated votes in which the earlier letter wins four times in five. The judge always agrees with people."""

import json
import random
from itertools import combinations

import pytest

from annotation.models.queues import Item
from tests.rating import make_queue


@pytest.fixture
def order(project):
    """Of 200 cases, people are asked about the first 40."""
    queue = make_queue(project, cases=200, models="abcd", pairwise=True, plan={"sample": 40}, reviews=1)
    return list(queue.drawn.cases.order_by("position").values_list("case__key", flat=True))


@pytest.fixture
def merged(cli, tmp_path):
    def load(pairs, rater, *command):
        rows = [
            {"case_id": case, "model_a": a, "model_b": b, "rater": rater}
            | {"winner": "a" if random.Random(case + a + b).random() < 0.8 else "b"}
            for case, a, b in pairs
        ]
        (file := tmp_path / "votes.jsonl").write_text("\n".join(map(json.dumps, rows)))
        cli(*command, file)

    def scores(judged, unrated=()):
        asked = Item.objects.values_list("case__key", "pair__a__run__model", "pair__b__run__model")
        load([pair for pair in asked if pair not in unrated], "x", "queue", "import", "q")
        load(judged, "j", "judge", "import", "--suite", "q", "--pairwise")
        found = cli("report", "scores", "--suite", "q", "--queue", "q", "--judge", "j", "--json")
        return {each["model"]: each for each in found["models"]}

    return scores


def pairs(cases, models="abcd"):
    return [(case, *two) for case in cases for two in combinations(models, 2)]


def win_rate_of_c(cases):
    won = [
        (random.Random(case + a + b).random() < 0.8) == (a == "c")
        for case, a, b in pairs(cases)
        if "c" in (a, b)
    ]
    return sum(won) / len(won)


@pytest.mark.parametrize("reached", [40, 100, 180, 200])
def test_a_judge_is_merged_only_as_far_as_it_saw_every_opponent(order, merged, reached):
    """As when d joins, and the judge's run is cut short. Without d, c would win 0.2 of its pairs and not 0.4."""
    c = merged(pairs(order[:reached]) + pairs(order[reached:], "abc"))["c"]
    assert c["overall"]["value"] == pytest.approx(win_rate_of_c(order[:reached]), abs=0.005)


def test_an_opponent_that_is_judged_mainly_on_the_rated_cases_is_not_merged(order, merged):
    left_out = [(order[0], "c", "d")]
    judged = [pair for pair in pairs(order[:40]) + pairs(order[40:], "abc") if pair not in left_out]
    c = merged(judged, unrated=left_out)["c"]
    assert (c["method"], c["overall"]) == ("human_only", c["human_only"])


def test_a_judge_need_not_see_pairs_that_are_left_out_evenly(order, merged):
    left_out = [(case, "c", "d") for case in order[::40]]
    c = merged([pair for pair in pairs(order) if pair not in left_out], unrated=left_out)["c"]
    assert (c["method"], c["judged_cases"]) == ("merged", 200)
