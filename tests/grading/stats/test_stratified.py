import numpy as np
import pytest

from grading.scores.estimator import Estimator
from grading.scores.score_arrays import Scores
from suites.criteria.bounds import Bounds

# Each batch's size, rated cases and chance of a point, out of five tries.
DESIGNS = {
    "a large batch, thinly rated": [(40, 40, 0.9), (600, 8, 0.4)],
    "a week": [(50, 25, 0.9), (400, 10, 0.5), (100, 10, 0.8), (300, 30, 0.3), (20, 2, 0.7), (200, 5, 0.95)],
    "one or two a day": [(10 + 15 * (n % 3), 1 + n % 2, 0.3 + 0.02 * n) for n in range(30)],
}


@pytest.mark.parametrize("judged", [False, True])
@pytest.mark.parametrize("these_cases", [False, True])
@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_cover_batches_of_different_quality(design, these_cases, judged):
    rng, (sizes, rated, chances) = np.random.default_rng(1), map(np.array, zip(*DESIGNS[design], strict=True))
    batch = np.repeat(np.arange(len(sizes)), sizes)
    drawn = np.concatenate([np.arange(size) < count for size, count in zip(sizes, rated, strict=True)])
    population = {"m": np.ones(len(batch), dtype=bool)} if these_cases else None
    estimator, covered, errors = Estimator(Bounds(0, 5), len(batch), population=population), [], []
    for _ in range(300):
        scores = rng.binomial(5, chances[batch]).astype(float)
        judge = 1 + 0.7 * scores + rng.normal(0, 0.5, len(batch)) if judged else None
        found = estimator.mean(Scores(np.where(drawn, scores, np.nan), judge, drawn_in=batch)).estimate
        truth = scores.mean() if these_cases else 5 * chances[batch].mean()
        covered.append(found.low <= truth <= found.high)
        errors.append((found.value - truth, (found.high - found.low) / 2))
    error, margin = np.array(errors).T
    assert np.mean(covered) >= 0.93
    assert abs(error.mean()) < 0.06
    assert margin.mean() < 3.5 * error.std()


def test_batches_that_are_all_rated_give_the_plain_figure():
    scores, estimator = np.array([1.0, 2, 5, 5, 4]), Estimator(Bounds(0, 5), 5)
    batched = Scores(scores, drawn_in=np.array([1, 1, 2, 2, 2]))
    assert estimator.mean(batched).estimate == estimator.mean(Scores(scores)).estimate


def test_passes_and_differences_are_weighted_too():
    estimator, batch = Estimator(Bounds(0, 1), 8), np.array([1, 1, 2, 2, 2, 2, 2, 2])
    first = Scores(np.array([1, 1, 0, 0, *[np.nan] * 4]), binary=True, drawn_in=batch)
    second = Scores(np.array([0, 0, 1, 1, *[np.nan] * 4]), binary=True, drawn_in=batch)
    assert estimator.mean(first).estimate.value == 0.25
    assert estimator.difference(first, second).estimate.value == -0.5
