import numpy as np
import pytest

from grading.scores.criteria import Criteria
from grading.scores.estimator import Estimator
from grading.scores.predictions import JudgedRun, Predictor
from grading.scores.score_arrays import Scores
from suites.criteria.bounds import Bounds

SCALE = Bounds(1, 5)
CRITERIA = Criteria(("a",), (1,), (SCALE,), SCALE)
CASES = 200


def test_a_judge_that_guesses_is_told_from_one_that_does_not():
    rng = np.random.default_rng(0)
    true = rng.normal(3, 0.5, 60)
    verdicts = np.c_[true + rng.normal(0, 0.5, 60), rng.normal(3, 0.5, 60), np.full(60, 4)]
    run = JudgedRun(np.arange(60), true[:, None], verdicts[..., None], np.zeros(60))
    good, guessing, constant = Predictor([run], CRITERIA, 60).judge_weights("abc")
    assert [each.beats_chance for each in (good, guessing, constant)] == [True, False, False]
    assert (good.correlation, constant.correlation) == pytest.approx(
        (np.corrcoef(true, verdicts[:, 0])[0, 1], 0)
    )


@pytest.mark.parametrize(("noise", "batches"), [(0.5, False), (0.5, True), (50, False)])
def test_intervals_hold_with_one_model_twenty_simulated_ratings_and_four_judges(noise, batches):
    rng, case, held, errors = np.random.default_rng(0), np.arange(CASES), [], []
    # With batches, the weaker quarter of the cases has half of the ratings.
    batch = (case >= 50).astype(int) if batches else None
    rated = (case < 10) | (case >= 190)
    for _ in range(300):
        true = rng.normal(3.5, 0.5, CASES) + batches * np.where(case < 50, -0.75, 0.25)
        verdicts = 0.5 + true[:, None] + rng.normal(0, [noise, 50, 50, 50], (CASES, 4))
        human = np.where(rated, true, np.nan)
        run = JudgedRun(case, human[:, None], verdicts[..., None], rng.normal(size=CASES))
        proxy = Predictor([run], CRITERIA, CASES).predict(run)[:, 0]
        scores = Scores(human, proxy, drawn_in=batch, weighted=True)
        merged, alone = (Estimator(SCALE, CASES).mean(each).estimate for each in (scores, scores.alone()))
        held.append(merged.holds(3.5))
        errors.append([merged.value - 3.5, alone.value - 3.5])
    assert np.mean(held) >= 0.93
    assert np.divide(*np.square(errors).sum(axis=0)) < (0.9 if noise < 1 else 1.15)
