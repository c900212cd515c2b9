import json
from collections import Counter
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from django.db import transaction

from annotation.assignments import submission
from annotation.assignments.claims import claim
from annotation.models.queues import Item
from grading.scores.estimator import Estimator
from grading.scores.model_scores import PAIRS_LACK_VOTES
from grading.scores.sampled_pairs import on_either_ones_cases, some_pairs_lack_votes
from grading.scores.score_arrays import Scores
from suites.criteria.bounds import SHARE
from tests.rating import make_queue, send
from tests.sampled_votes import DESIGNS

NAN = np.nan


def test_a_difference_is_the_gap_between_the_win_rates(project, cli, tmp_path):
    outputs = [
        {"case_id": case, "prompt": f"Question {case}", "model": model, "output": "Yes."}
        for case in range(30)
        for model in "abc"
    ]
    (tmp_path / "outputs.jsonl").write_text("\n".join(map(json.dumps, outputs)))
    cli("outputs", "import", tmp_path / "outputs.jsonl", "--suite", "s")
    cli(
        "queue",
        "create",
        "q",
        "--suite",
        "s",
        "--pairwise",
        "--pair-share",
        0.33,
        "--reviews",
        1,
        "--seed",
        0,
    )
    drawn = Item.objects.values_list("case__key", "pair__a__run__model", "pair__b__run__model")
    pairs = {case: sorted(models) for case, *models in drawn}
    assert Counter(map("".join, pairs.values())) == {"ab": 10, "ac": 10, "bc": 10}
    votes = [f"{case},x,{first},{second},a" for case, (first, second) in pairs.items()]
    (tmp_path / "votes.csv").write_text("\n".join(["case_id,rater,model_a,model_b,winner", *votes]))
    cli("queue", "import", "q", tmp_path / "votes.csv")

    scores = cli("report", "scores", "--suite", "s", "--queue", "q", "--json")
    assert [each["overall"]["value"] for each in scores["models"]] == [1, 0.5, 0]
    assert [each["difference"]["value"] for each in scores["differences"]] == pytest.approx([0.5, 1, 0.5])
    assert [each["winner"] for each in scores["differences"]] == ["a", "a", "b"]

    # Every case has a vote on one of any two models, which does not make their gap certain.
    these = cli("report", "scores", "--suite", "s", "--queue", "q", "--these-cases", "--json")
    assert (these["models"], these["differences"]) == (scores["models"], scores["differences"])
    assert these["notes"] == [*scores["notes"], PAIRS_LACK_VOTES]

    cli("queue", "set", "q", "--stop-model", "c")
    stopped = cli("report", "scores", "--suite", "s", "--queue", "q", "--json")
    assert [each["difference"]["value"] for each in stopped["differences"]] == pytest.approx([0.5, 1, 0.5])


def test_only_a_case_with_some_of_its_pairs_voted_on_lacks_votes():
    def runs(*voted):
        """Three models on two cases. Each of `voted` is a case and two models."""
        for model in range(3):
            pairs = [(case, other) for case in range(2) for other in range(3) if other != model]
            human = [[1 if (case, *sorted((model, other))) in voted else NAN] for case, other in pairs]
            case, opponent = np.array(pairs).T
            reached = np.array(human)[:, 0] == 1
            yield SimpleNamespace(
                case=case,
                opponent=opponent,
                human=np.array(human),
                reached=reached,
                answered=np.ones(2, bool),
            )

    whole = (0, 0, 1), (0, 0, 2), (0, 1, 2)
    assert not some_pairs_lack_votes(list(runs()))
    assert not some_pairs_lack_votes(list(runs(*whole)))
    assert some_pairs_lack_votes(list(runs(*whole, (1, 0, 1))))


@pytest.mark.parametrize("later", [[0, 0, NAN, NAN], [0, NAN, NAN, NAN]])
def test_each_batch_counts_by_its_size_in_a_difference(later):
    """The first wins in a batch of 4 cases and loses in one of 16, so its win rate is 0.2. The second's is 0.5."""
    batches, unrated = np.repeat([0, 1], [4, 16]), [NAN] * 12
    first = Scores(np.array([1, 1, 1, 1, *later, *unrated]), drawn_in=batches)
    second = Scores(np.array([0.5] * 8 + unrated), drawn_in=batches)
    both = on_either_ones_cases(first, second, np.ones(20, dtype=bool))
    assert Estimator(SHARE, 20).difference(*both).estimate.value == pytest.approx(-0.3)


def test_a_case_that_a_model_did_not_answer_or_was_skipped_on_stays_out():
    first = Scores(np.array([1, 0, 1, 1, 1.0]))
    second = Scores(np.array([0, 1, NAN, NAN, NAN]), skipped=np.array([0, 0, NAN, 1, NAN]))
    _, filled = on_either_ones_cases(first, second, np.array([True, True, True, True, False]))
    assert filled.trusted == pytest.approx([0.5 - 3**0.5 / 2, 0.5 + 3**0.5 / 2, 0.5, NAN, NAN], nan_ok=True)
    assert filled.skipped == pytest.approx([0, 0, 1 / 3, 1, NAN], nan_ok=True)


def test_a_batch_in_which_a_model_has_no_vote_stays_out():
    batches = np.array([0, 0, 0, 1, 1])
    first, second = (
        Scores(np.ones(5), drawn_in=batches),
        Scores(np.array([0, 0, NAN, NAN, NAN]), drawn_in=batches),
    )
    _, filled = on_either_ones_cases(first, second, np.ones(5, dtype=bool))
    assert filled.trusted == pytest.approx([0, 0, 0, NAN, NAN], nan_ok=True)


@pytest.mark.parametrize(("per_case", "cases", "rated"), [(1, 20, 20), (1, 200, 200), (2, 400, 60)])
def test_intervals_hold_the_true_gap(per_case, cases, rated):
    """Simulated votes on five models. A judge votes on the cases that people did not reach."""
    chance, pairs = np.random.default_rng(1), np.array(list(combinations(range(5), 2)))
    beats = 1 / (1 + np.exp(0.6 * np.subtract.outer(range(5), range(5))))
    truth = (beats[0] - beats[2]).sum() / 4

    def trial():
        a, b = pairs[np.argsort(chance.random((cases, len(pairs))))[:, :per_case]].T
        votes = chance.random(a.shape) < beats[a, b]
        verdicts = votes ^ (chance.random(a.shape) < 0.1)

        def rates(model, wins):
            met = ((a == model) | (b == model)).sum(axis=0)
            return np.where(
                met, ((a == model) & wins | (b == model) & ~wins).sum(axis=0) / np.maximum(met, 1), NAN
            )

        both = (
            Scores(
                np.where(np.arange(cases) < rated, rates(model, votes), NAN),
                rates(model, verdicts),
                weighted=True,
            )
            for model in (0, 2)
        )
        return (
            Estimator(SHARE, cases)
            .difference(*on_either_ones_cases(*both, np.ones(cases, dtype=bool)))
            .estimate
        )

    found = [trial() for _ in range(300)]
    assert np.mean([each.value for each in found]) == pytest.approx(truth, abs=0.04)
    assert np.mean([each.low <= truth <= each.high for each in found]) > 0.92
    assert all(each.low >= -1 and each.high <= 1 for each in found)


@pytest.mark.parametrize("name", DESIGNS)
def test_intervals_hold_the_true_gap_on_pairs_as_they_are_dealt(name):
    truth, mean, held = DESIGNS[name].measure(500)
    assert mean == pytest.approx(truth, abs=0.04)
    assert held > 0.92


@pytest.mark.parametrize("skips", [8, 20])
def test_a_difference_allows_for_skips_on_cases_where_the_other_has_no_pair(project, cli, ana, skips):
    """Each case has one pair, and each model about 40. Votes are ties, but some meetings of a and c are skipped."""
    queue = make_queue(project, cases=60, models="abc", pairwise=True, plan={"pair_share": 0.33}, reviews=1)
    left = skips
    for _ in range(queue.items.count()):
        assignment = claim(queue, ana)
        pair = assignment.item.pair
        if left and {pair.a.run.model, pair.b.run.model} == {"a", "c"}:
            left -= 1
            with transaction.atomic():
                submission.skip(submission.own_assignment(ana, assignment.token, lock=True), "Too long")
        else:
            send(ana, assignment, choice="tie")

    for gap in cli("report", "scores", "--suite", "q", "--queue", "q", "--json")["differences"]:
        most = len({gap["first"], gap["second"]} - {"b"}) * skips / 40 / 2
        assert gap["difference"]["low"] <= -most
        assert gap["difference"]["high"] >= most


def rate_all(queue, rater, winner):
    """`winner` takes a pair's two models, in order of name, and gives one of them, or None to skip the pair."""
    while queue.items.filter(settled_at=None, skips=0).exclude(state=Item.State.ASIDE).exists():
        assignment = claim(queue, rater)
        item = assignment.item
        first, second = item.pair.a.run.model, item.pair.b.run.model
        if best := winner(first, second):
            send(rater, assignment, choice="left" if (best == first) != item.swapped else "right")
        else:
            with transaction.atomic():
                submission.skip(submission.own_assignment(rater, assignment.token, lock=True), "Too long")


def gap_between(cli, *models):
    gaps = cli("report", "scores", "--suite", "q", "--queue", "q", "--json")["differences"]
    return next(gap for gap in gaps if (gap["first"], gap["second"]) == models)


def test_two_models_whose_every_meeting_was_skipped_are_not_told_apart(project, cli, ana):
    """a beats b, which beats c. If c would beat a, all three win rates are a half."""
    queue = make_queue(project, cases=20, models="abc", pairwise=True, reviews=1)
    rate_all(queue, ana, lambda *two: None if two == ("a", "c") else two[0])
    gap = gap_between(cli, "a", "c")
    assert (gap["difference"]["low"], gap["difference"]["high"], gap["winner"]) == (-1, 1, None)


def test_a_stopped_model_that_met_everyone_is_compared_on_its_own_cases(project, cli, ana):
    queue = make_queue(project, cases=12, models="abc", pairwise=True, plan={"sample": 10}, reviews=1)
    rate_all(queue, ana, min)
    cli("queue", "set", "q", "--stop-model", "c")
    cli("queue", "extend", "q", "--cases", 2)
    rate_all(queue, ana, min)
    gap = gap_between(cli, "b", "c")
    assert (gap["difference"]["value"], gap["human_cases"]) == (0.5, 10)
