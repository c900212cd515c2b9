import json

import pytest


@pytest.fixture
def battles(project, cli, tmp_path):
    """Imports simulated votes. Each set is two models, the cases on which they met, and the first's wins."""

    def imported(*sets, judge=None):
        rows = [
            {"question_id": case, "prompt": f"Question {case}", "model_a": a, "model_b": b}
            | {"response_a": "Yes.", "response_b": "Yes.", "winner": "model_a" if at < wins else "model_b"}
            for a, b, cases, wins in sets
            for at, case in enumerate(cases)
        ]
        rows += [row | {"judge": judge} for row in rows if judge]
        (file := tmp_path / "battles.jsonl").write_text("\n".join(map(json.dumps, rows)))
        cli("outputs", "import", file, "--suite", "s", "--reviews", 1)
        panel = ("--judge", judge) if judge else ()
        scores = cli("report", "scores", "--suite", "s", "--queue", "s-votes", "--json", *panel)
        return scores, cli("report", "decision", "--suite", "s", "--json")

    return imported


def test_a_model_that_another_beats_is_not_a_favourite_for_its_win_rate(battles):
    scores, report = battles(("top", "mid", range(30), 24), ("mid", "weak", range(30, 130), 100))
    assert scores["models"][0]["model"] == "mid"
    assert report["recommendation"] == "People prefer top."
    assert report["certainty"].startswith("mid has the highest win rate, but it is behind another model")
    assert any("met different opponents" in note for note in scores["notes"])


def test_wins_over_a_weak_opponent_do_not_put_a_model_above_one_that_met_a_strong_one(battles):
    cases = range(40)
    scores, _ = battles(("mid", "weak", cases, 40), ("good", "top", cases, 10), ("good", "mid", range(10), 8))
    gaps = {(each["first"], each["second"]): each for each in scores["differences"]}
    # Only their own ten pairs compare them, of which mid won 2 and good 8.
    assert gaps["mid", "good"]["difference"]["value"] == pytest.approx(0.2 - 0.8)
    assert (gaps["mid", "good"]["human_cases"], gaps["mid", "good"]["winner"]) == (10, None)
    assert gaps["mid", "top"]["difference"]["value"] == pytest.approx(0.2 - 0)
    assert gaps["top", "weak"]["difference"]["value"] is None


def test_models_that_all_met_each_other_are_compared_on_all_their_pairs(battles):
    cases = range(30)
    scores, report = battles(("a", "b", cases, 27), ("a", "c", cases, 30), ("b", "c", cases, 15))
    assert scores["differences"][0]["difference"]["value"] == pytest.approx((27 + 30) / 60 - (3 + 15) / 60)
    assert report["recommendation"] == "People prefer a."
    assert not any("opponents" in note for note in scores["notes"])


def ranks_in(scores):
    return {each["model"]: (each["rank_best"], each["rank_worst"]) for each in scores["models"]}


def test_models_that_never_met_are_ranked_through_a_third_as_on_the_queues_page(battles, cli):
    scores, report = battles(("a", "b", range(30), 25), ("b", "c", range(30, 60), 25))
    on_page = cli("queue", "ranking", "s-votes", "--json")
    assert ranks_in(scores) == ranks_in(on_page) == {"a": (1, 1), "b": (2, 2), "c": (3, 3)}
    assert report["recommendation"] == "People prefer a."


def test_models_that_beat_each_other_in_a_circle_have_no_favourite(battles):
    scores, report = battles(
        *((a, b, range(at, at + 20), 20) for a, b, at in zip("abc", "bca", (0, 20, 40), strict=True))
    )
    assert set(ranks_in(scores).values()) == {(2, 2)}
    assert report["recommendation"] == "People's votes show no clear favourite."


def test_a_judge_that_votes_as_people_do_finds_the_same_differences(battles):
    cases = range(30)
    sets = ("top", "mid", range(10), 7), ("mid", "weak", cases, 30), ("top", "strong", cases, 15)
    scores, _ = battles(*sets, judge="llm_judge")
    gap = next(each for each in scores["differences"] if (each["first"], each["second"]) == ("mid", "top"))
    assert gap["judge_only"]["value"] == gap["difference"]["value"] == pytest.approx(0.3 - 0.7)
