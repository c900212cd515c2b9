from collections import Counter
from importlib import import_module

import pytest
from django.apps import apps

from annotation.models.deals import Deal
from annotation.queues.setup import new_items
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
    early = queue.items.filter(sample_case__position__lt=30)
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


def test_a_resumed_model_catches_up_after_a_short_stop(project, cli):
    plan = {"pair_share": 0.33, "sample": 10}
    queue = make_queue(project, cases=50, models="abcdefghij", pairwise=True, plan=plan)
    cli("queue", "set", "q", "--stop-model", "d")
    cli("queue", "extend", "q", "--cases", 40)
    cli("queue", "set", "q", "--resume-model", "d")
    assert list(pairs_by_model(queue).values()) == pytest.approx([150] * 10, abs=5)


def test_a_resumed_model_meets_one_that_joined_meanwhile(project, cli):
    plan = {"pair_share": 0.33, "models": tuple("abcd")}
    queue = make_queue(project, cases=60, models="abcde", pairwise=True, plan=plan)
    cli("queue", "set", "q", "--stop-model", "d")
    cli("queue", "extend", "q", "--models", "e")
    cli("queue", "set", "q", "--resume-model", "d")
    met = Counter(queue.items.values_list("pair__a__run__model", "pair__b__run__model"))
    assert list(met.values()) == pytest.approx([20] * 10, abs=2)


def test_resuming_again_finishes_a_resumption_that_was_cut_short(project, cli, monkeypatch):
    queue = make_queue(
        project, cases=100, models="abcde", pairwise=True, plan={"pair_share": 0.1, "sample": 10}
    )
    cli("queue", "set", "q", "--stop-model", "d")
    cli("queue", "extend", "q", "--cases", 90)
    store, before = new_items._store, queue.items.count()

    def failing(*arguments):
        stored = store(*arguments)
        if queue.items.count() > before + 15:
            raise RuntimeError
        return stored

    with monkeypatch.context() as patch:
        patch.setattr(new_items, "ITEMS_PER_BATCH", 50)
        patch.setattr(new_items, "_store", failing)
        with pytest.raises(RuntimeError):
            cli("queue", "set", "q", "--resume-model", "d")
    assert queue.items.count() > before
    cli("queue", "set", "q", "--resume-model", "d")
    assert list(pairs_by_model(queue).values()) == pytest.approx([65] * 5, abs=4)


def test_an_upgrade_records_the_deals_of_an_older_queue(project):
    make_queue(project, cases=10, models="abcd", pairwise=True, plan={"pair_share": 0.1})
    deals = dict(Deal.objects.values_list("place", "among"))
    Deal.objects.all().delete()
    import_module("annotation.migrations.0017_deals").record_deals(apps, None)
    assert dict(Deal.objects.values_list("place", "among")) == deals
