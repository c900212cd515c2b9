from collections import Counter

import pytest

from tests.rating import make_queue


def pairs_by_model(queue):
    rows = queue.items.values_list("pair__a__run__model", "pair__b__run__model")
    return Counter(model for row in rows for model in row)


@pytest.mark.parametrize("share", [0.1, 0.33, 0.5])
def test_adding_a_model_again_adds_no_pairs(project, cli, share):
    plan = {"pair_share": share, "models": ("a", "b", "c")}
    queue = make_queue(project, cases=30, models="abcd", pairwise=True, plan=plan)
    cli("queue", "extend", "q", "--models", "d")
    once = pairs_by_model(queue)
    assert once["d"] >= 0.8 * max(once.values())
    cli("queue", "extend", "q", "--models", "d")
    assert pairs_by_model(queue) == once


@pytest.mark.parametrize("share", [0.1, 0.33])
def test_a_resumed_model_gains_pairs_only_on_the_cases_that_it_missed(project, cli, share):
    plan = {"pair_share": share, "sample": 30}
    queue = make_queue(project, cases=60, models="abcd", pairwise=True, plan=plan)
    # It may also gain a pair on the few cases between its last pair and the stop.
    early = queue.items.filter(sample_case__position__lt=25)
    before, early_pairs = pairs_by_model(queue), early.count()
    cli("queue", "set", "q", "--stop-model", "d")
    cli("queue", "set", "q", "--resume-model", "d")
    assert pairs_by_model(queue) == before

    cli("queue", "set", "q", "--stop-model", "d")
    cli("queue", "extend", "q", "--cases", 30)
    cli("queue", "set", "q", "--resume-model", "d")
    after = pairs_by_model(queue)
    assert early.count() == early_pairs
    assert after["d"] >= 0.8 * max(after.values())
