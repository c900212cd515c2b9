"""What pages and reports say of a search."""

import csv
import random
from itertools import combinations

import numpy as np
import pytest

from annotation.exchange.queue_export import export_of
from annotation.queues.requests import ExportOptions
from annotation.queues.search.funnels import drawing_of
from annotation.queues.setup.creation import build
from annotation.queues.setup.extension import draft_extension
from grading.scores.estimator import Estimator
from grading.scores.score_arrays import Scores
from grading.scores.stops import EarlyStop, after_search
from runner.registry.candidates import add_model, change_model
from suites.criteria.bounds import Bounds
from tests.building import imported_run
from tests.search_queues import CASES, CLEAR, MEANS, found, fresh, rows_for, score, search


def test_the_cases_can_run_out(project, load):
    queue = search(project, cases=14, plan={"gap": 0.01})
    load(
        queue,
        rows_for(
            cases=14, how=lambda model, case: score("poor" if model == "poor" else "good", model + case)
        ),
    )
    assert (found(queue).state, set(found(queue).contenders)) == ("out_of_cases", {"good", "near"})
    assert "Deciding would take" in found(queue).summary


def test_a_late_winner_is_cited_with_its_own_cases(project, load):
    queue = search(project, models=("one", "two"))
    load(queue, rows_for(["one", "two"], how=lambda model, case: random.Random(model + case).randint(0, 3)))
    imported_run(queue.drawn.version, "newer")
    build(draft_extension(fresh(queue), models=["newer"]))
    load(queue, rows_for(["newer"]))
    rated = queue.items.filter(output__run__model="newer", state="settled").count()
    assert found(queue).cases_read > rated
    assert found(queue).summary.startswith(f"newer is the best, after {rated} cases.")


def test_a_renamed_model_keeps_its_place(project, load):
    model = add_model(project, "good", base_url="http://127.0.0.1:1/v1", model="m")
    queue = search(project, models=CLEAR)
    change_model(model, name="better")
    load(queue, rows_for(CLEAR))
    assert found(queue).best == "good"
    assert found(queue).summary.startswith("better (was good) is the best")


def test_a_file_that_lacks_second_reviews_is_said_to(project, load):
    queue = search(project, cases=12)
    load(queue, rows_for(cases=12, raters="x"))
    assert "waits for 30 items that the imported ratings do not settle" in found(queue).summary


def test_a_dropped_model_comes_last_though_its_few_cases_were_easy():
    kept, dropped = np.array([5.0] * 10 + [1] * 30), np.array([3.0] * 10 + [np.nan] * 30)
    scores = {"dropped": Scores(dropped).stopped(EarlyStop(0.999, 7, dropped=True)), "kept": Scores(kept)}
    compared = Estimator(Bounds(0, 5), 40).compare(scores)
    assert [(model, mean.estimate.value) for model, mean in compared.means.items()] == [
        ("kept", 2),
        ("dropped", 3),
    ]
    assert compared.ranks["kept"] == (1, 1)


def test_scores_and_the_report_widen_a_dropped_models_interval(project, load, cli):
    queue = search(project)
    load(queue, rows_for(how=lambda model, case: 2 if model == "poor" else score(model, case)))
    last = cli("queue", "scores", "q", "--json")["models"][-1]
    assert (last["model"], last["stopped"], last["overall"]["value"]) == ("poor", True, 2)
    assert drawing_of(fresh(queue)).funnels[-1].latest.high == pytest.approx(last["overall"]["high"])
    # Equal scores have an ordinary interval of at most 2.3 x 0.71 / n either way.
    assert last["overall"]["high"] > 2 + 2 / last["cases"]
    report = cli("report", "decision", "--suite", "q", "--json")
    assert [model["model"] for model in report["models"]] == ["good", "near", "poor"]
    assert "A search chose good as the best" in str(report["warnings"])
    assert "Too small to rank" not in str(report["warnings"])
    exported = csv.DictReader(cli("report", "export", "--suite", "q", "--format", "csv").splitlines())
    assert last["rank_best"] == int(next(row for row in exported if row["model"] == "poor")["rank_best"]) > 1


def test_a_beaten_model_is_not_first_where_its_better_is_listed():
    runs = {"a": (1, None), "b": (2, EarlyStop(0.99, 5, beaten_by=frozenset([1]))), "c": (3, None)}
    assert after_search(dict.fromkeys("abc", (1, 3)), runs) == {"a": (1, 3), "b": (2, 3), "c": (1, 3)}
    assert after_search(dict.fromkeys("ab", (1, 2)), runs) == {"a": (1, 1), "b": (2, 2)}
    assert after_search(dict.fromkeys("bc", (1, 2)), runs) == {"b": (1, 2), "c": (1, 2)}


def test_pairs(project, load, client_for, lead, cli):
    queue = search(project, pairwise=True, plan={"gap": 0.1})
    votes = [
        {
            "case_id": f"c{case}",
            "model_a": b,
            "model_b": a,
            "rater": rater,
            "winner": winner,
        }
        for case in range(CASES)
        for a, b in combinations(MEANS, 2)
        for lead_by in [score(a, case) - score(b, case)]
        for winner in ["ab"[lead_by > 0] if lead_by else "tie"]
        for rater in "xy"
    ]
    done = load(queue, votes)
    assert found(queue).best == "good"
    rates = cli("report", "scores", "--suite", "q", "--queue", "q", "--project", project.name, "--json")[
        "models"
    ]
    assert (rates[0]["model"], rates[0]["overall"]["value"]) == ("good", 0.5)
    assert done.not_needed > done.ratings
    ranked = cli("queue", "ranking", "q", "--json")["models"]
    assert (ranked[0]["model"], ranked[-1]["rank_best"] > 1) == ("good", True)
    assert cli("report", "decision", "--suite", "q", "--json")["recommendation"].count("good") == 1
    drawn = {each.model: each.latest for each in drawing_of(fresh(queue)).funnels}
    for row in ranked[1:]:
        rate = row["win_rate"]
        assert (drawn[row["model"]].low, drawn[row["model"]].high) == pytest.approx(
            (rate["low"], rate["high"])
        )
    history = export_of(fresh(queue), ExportOptions(ratings=True, history=True)).rows
    columns = ("case_id", "model_a", "model_b", "rater", "winner")
    assert sorted([row[key] for key in columns] for row in history) == sorted(
        [*row.values()] for row in votes
    )
    assert "good is the best" in client_for(lead).get(f"/p/{project}/queues/q/").text
