"""What the code graders made of a run: overall, over repeats and by tag."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from grading.policy.outcomes import straddles
from grading.policy.spec import HardRequirements
from grading.scores.class_scores import Classes, class_scores
from grading.scores.estimator import Estimator, Result
from grading.scores.run_measures import MOST_TAG_VALUES, Grades, Measures
from grading.scores.score_arrays import Scores
from grading.stats.arrays import Floats, Mask
from grading.stats.estimate import Estimate
from grading.stats.means import Mean
from suites.cases.spec import GraderSpec
from suites.criteria.bounds import SHARE


@dataclass(frozen=True)
class GraderResult:
    name: str
    type: str
    score: Estimate
    pass_rate: Estimate
    cases: int
    provisional: bool
    coverage: float | None
    """Scored outputs over those planned for the cases that the grader applies to."""
    errors: int
    unclear: int
    """Outputs whose score rests on a guess. The intervals allow for any score on those."""
    spread: float | None
    """The standard deviation of a case's scores over its repeats, averaged over cases."""
    hard: bool
    required_rate: float | None
    met: bool | None
    """None if nothing is required or graded, or if unclear replies could put it either way."""
    classes: Classes | None = None
    """Where its references are class labels."""


@dataclass(frozen=True)
class PassedShare:
    """The share of outputs that passed every code grader that applies to them."""

    estimate: Estimate
    cases: int
    provisional: bool


@dataclass(frozen=True)
class TagResult:
    tag: str
    value: str
    coverage: float
    passed: PassedShare
    metrics: dict[str, Estimate]


def spread_over_repeats(scores: Floats, case: np.ndarray) -> float | None:
    known = ~np.isnan(scores)
    scores, case = scores[known], case[known]
    counts = np.bincount(case)
    if not (repeated := counts > 1).any():
        return None
    means = np.bincount(case, scores) / np.maximum(counts, 1)
    squares = np.bincount(case, (scores - means[case]) ** 2)
    return float(np.sqrt(squares[repeated] / (counts[repeated] - 1)).mean())


def rate(
    measures: Measures, values: Floats, cases: Mask | bool = True, grades: Sequence[Grades] = ()
) -> Mean:
    """The mean over some of the planned cases. `grades` are those that the values are made of."""
    found = _rate(measures, values, cases, grades)
    return Mean(found.estimate, found.cases)


def _rate(measures: Measures, values: Floats, cases: Mask | bool, grades: Sequence[Grades]) -> Result:
    cases = np.broadcast_to(cases, measures.case_ids.shape)
    outputs = cases[measures.case]
    if np.isnan(values[outputs]).all():
        return Result(Estimate.undefined("nothing was graded"))
    scores = Scores(np.where(outputs, values, np.nan))
    if (batches := measures.batches(*grades)) is not None:
        answered = np.bincount(measures.case[outputs], minlength=len(batches)) > 0
        scores = replace(scores, drawn_in=np.where(answered, batches, -1))
        scores = scores.with_skips(None if measures.disputed is None else measures.disputed & outputs)
    if grades and measures.absent is not None:
        owed = cases & np.any([each.applies for each in grades], axis=0)
        scores = replace(scores, absent=np.where(owed, measures.absent, np.nan))
    if grades:
        # An output that surely fails one grader fails them all together, whatever another was unsure of.
        surely_fails = np.any([(each.passed == 0) & ~each.unclear for each in grades], axis=0)
        scores = scores.doubting(np.any([each.unclear for each in grades], axis=0) & ~surely_fails)
    estimator = Estimator(SHARE, len(measures.case_ids))
    return estimator.mean(estimator.by_case(measures.case, scores))


def _score(measures: Measures, grades: Grades, cases: Mask | bool = True) -> Mean:
    return rate(measures, grades.scores, cases, [grades])


def metrics(measures: Measures) -> dict[str, Estimate]:
    return {grades.grader.name: _score(measures, grades).estimate for grades in measures.grades}


def passed_all(measures: Measures, cases: Mask | bool = True) -> PassedShare:
    passed = np.where(measures.unlabelled, np.nan, measures.passed)
    mean = rate(measures, passed, cases, measures.grades)
    return PassedShare(mean.estimate, mean.cases, mean.provisional or bool(measures.doubt(*measures.grades)))


def _required_rate(grader: GraderSpec, hard: HardRequirements) -> float | None:
    own = None if grader.required_rate is None else 100 * grader.required_rate
    percent = hard.required_percents({grader.name: own} if grader.hard else {}).get(grader.name)
    return None if percent is None else round(percent / 100, 11)


def grader_result(measures: Measures, grades: Grades, hard: HardRequirements) -> GraderResult:
    grader = grades.grader
    score = _score(measures, grades)
    passed = _rate(measures, grades.passed, True, [grades])
    planned = int(grades.applies.sum()) * measures.run.repeats
    required = _required_rate(grader, hard)
    met = None
    if (
        required is not None
        and passed.estimate.value is not None
        and not straddles(passed.extremes, required)
    ):
        met = round(passed.estimate.value - required, 9) >= 0
    return GraderResult(
        name=grader.name,
        type=grader.type,
        score=score.estimate,
        pass_rate=passed.estimate,
        cases=score.cases,
        provisional=score.provisional or bool(measures.doubt(grades)),
        coverage=min(int((~np.isnan(grades.scores)).sum()) / planned, 1) if planned else None,
        errors=grades.errors,
        unclear=int(grades.unclear.sum()),
        spread=spread_over_repeats(grades.scores, measures.case),
        hard=required is not None,
        required_rate=required,
        met=met,
    )


def classes_of(measures: Measures, grader: str) -> Classes | None:
    if not (labels := measures.labels(grader)):
        return None
    tagged = (
        (tag, value, cases[measures.case]) for tag, value, cases in _groups(measures) if not cases.all()
    )
    own = (grades for grades in measures.grades if grades.grader.name == grader)
    return class_scores(labels, measures.case, tagged, measures.batches(*own))


def tag_results(measures: Measures) -> list[TagResult]:
    return [_tag_result(measures, *group) for group in _groups(measures)]


def _groups(measures: Measures) -> Iterator[tuple[str, str, Mask]]:
    """Each tag and value, with the planned cases that have it."""
    values = defaultdict(set)
    for tags in measures.tags.values() if measures.grades else ():
        for tag, value in tags.items():
            values[tag].add(str(value))
    return (
        (tag, value, cases)
        for tag in sorted(tag for tag in values if len(values[tag]) <= MOST_TAG_VALUES)
        for value, cases in measures.tagged(tag).items()
        if value
    )


def _tag_result(measures: Measures, tag: str, value: str, cases: Mask) -> TagResult:
    return TagResult(
        tag,
        value,
        coverage=measures.coverage_of(cases),
        passed=passed_all(measures, cases),
        metrics={
            grades.grader.name: _score(measures, grades, cases).estimate
            for grades in measures.grades
            if (grades.applies & cases).any()
        },
    )
