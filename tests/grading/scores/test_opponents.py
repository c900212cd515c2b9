import json

import pytest


@pytest.fixture
def battles(project, cli, tmp_path):
    """Imports simulated votes. Each set is two models, the cases on which they met, and the first's wins."""

    def imported(*sets):
        rows = [
            {"question_id": case, "prompt": f"Question {case}", "model_a": a, "model_b": b}
            | {"response_a": "Yes.", "response_b": "Yes.", "winner": "model_a" if at < wins else "model_b"}
            for a, b, cases, wins in sets
            for at, case in enumerate(cases)
        ]
        (file := tmp_path / "battles.jsonl").write_text("\n".join(map(json.dumps, rows)))
        cli("outputs", "import", file, "--suite", "s", "--reviews", 1)
        scores = cli("report", "scores", "--suite", "s", "--queue", "s-votes", "--json")
        return scores, cli("report", "decision", "--suite", "s", "--json")

    return imported


def test_a_model_that_another_beats_is_not_a_favourite_for_its_win_rate(battles):
    scores, report = battles(("top", "mid", range(30), 24), ("mid", "weak", range(30, 130), 100))
    assert scores["models"][0]["model"] == "mid"
    assert report["recommendation"] == "People's votes show no clear favourite."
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
