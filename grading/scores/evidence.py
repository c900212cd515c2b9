"""The scores that count for some runs, and the notes that say what they leave out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalsite.text.names import listed
from grading.models.judges import JudgeVersion
from grading.models.samples import Sample
from grading.scores.coverage import coverage
from grading.scores.criteria import Criteria
from grading.scores.label_batches import MOST_UNSAMPLED, case_weights
from grading.scores.predictions import JudgedRun, JudgeWeight
from grading.scores.reviews import SKIPPED_NOTE, out_of_turn_notes
from grading.scores.stops import EarlyStop, stop_notes
from grading.scores.units import has_any
from grading.stats.arrays import Floats, Ints, Mask
from runner.models.runs import Run
from suites.models.cases import SuiteVersion

EVEN = 0.5
RATED_ONCE = "Agreement was not measured: no item was rated twice."


@dataclass(frozen=True, eq=False)
class QueueAlone:
    """What one of several queues would give for these fields of `RunEvidence`."""

    human: Floats
    skipped: Mask | None
    stop: EarlyStop | None
    drawn_in: Ints | None


@dataclass(frozen=True, eq=False)
class RunEvidence:
    """One run's scores. Arrays have a row for each of its outputs or, seen from its side, each of its pairs.

    Tables have a column for each criterion, with NaN where there is no score.
    """

    run: Run
    ids: Ints
    case: Ints
    """Places among the suite version's cases."""
    opponent: Ints
    """For pairs, the other run's id."""
    human: Floats
    """Agreed scores, and open items at the mean of their reviews."""
    open_disputes: int
    """Those of all the models of its queues together."""
    by_queue: dict[str, QueueAlone]
    judged: Floats
    """The mean of whatever scores the judges gave."""
    stand_in: Floats
    """With no queue to correct them, the scores of calibrated judges on people's scale."""
    panel: Floats | None
    """The judges' mean where it can be merged with people's scores, with failed verdicts filled in."""
    proxy: Floats | None
    """In the same places, people's scores as the judges predict them. This is what is merged."""
    reason: str | None
    """Why there is no proxy."""
    tuned: Mask
    answered: Mask
    """For each of the version's cases, whether the run has something to score on it."""
    passed: Mask
    """For pairs, the cases that raters have got past with the run, whether or not it was drawn on them."""
    picked: bool
    """Whether people's scores are of cases that someone chose, and so say nothing about the others."""
    chosen: Mask
    """Those that were rated out of turn, and count."""
    expected_outputs: int
    drawn_in: Ints | None = None
    """As in `Scores`. None where all of the run's cases were drawn together."""
    lent: Mask | None = None
    """As in `HumanScores`."""
    skipped: Mask | None = None
    """Where raters skipped and no score counts. None if that is nowhere."""
    stop: EarlyStop | None = None
    merging: JudgedRun | None = None
    """What `proxy` was predicted from."""
    waiting: int = 0
    """How many were rated out of turn, and are left out until the queue's order reaches them."""
    rated_in: tuple[str, ...] = ()
    """The labels of the model's earlier runs whose outputs people rated in place of this one's."""

    @cached_property
    def unsampled(self) -> int:
        """How many of its cases no score speaks for: they came later, or a queue was limited to others."""
        if self.drawn_in is None or not len(rated := self.case[has_any(~np.isnan(self.human))]):
            return 0
        return int((self.answered & ~np.isin(self.drawn_in, self.drawn_in[rated])).sum())

    @property
    def reached(self) -> Mask:
        """Those that raters scored or skipped."""
        rated = has_any(~np.isnan(self.human))
        return rated if self.skipped is None else rated | self.skipped

    @property
    def partial(self) -> bool:
        """Whether people's scores say nothing of too many of its cases: never drawn, skipped or passed over."""
        reached = self.reached
        doubtful = 0 if self.skipped is None else self.skipped.sum() / max(reached.sum(), 1)
        if self.chosen.any():
            # Intervals allow for skips at any weight, but not for a few chosen items that speak for a large batch.
            cases = np.flatnonzero(self.answered)
            scored = np.append(reached, np.zeros(len(cases), dtype=bool))
            weights = case_weights(self.drawn_in, np.append(self.case, cases), scored)[: len(reached)]
            doubtful += weights[self.chosen].sum() / weights.sum()
        return bool(self.unsampled > MOST_UNSAMPLED * self.answered.sum() or doubtful > MOST_UNSAMPLED + 1e-9)

    @property
    def scored(self) -> Mask:
        """Where a score stands behind the estimate. A failed verdict is filled in, and is still no score."""
        people = ~np.isnan(self.human)
        return people if self.proxy is None else people | ~np.isnan(self.proxy + self.judged)


@dataclass(frozen=True, eq=False)
class Evidence:
    version: SuiteVersion
    criteria: Criteria
    samples: tuple[Sample, ...]
    """The queues whose scores count, newest first."""
    judges: tuple[JudgeVersion, ...]
    applies: Mask
    """For each of the version's cases, the criteria that it is scored on."""
    runs: dict[int, RunEvidence]
    """By run id."""
    baseline: Run | None
    """The run that several others were each paired with. Its own wins are against other opponents than theirs."""
    notes: tuple[str, ...]
    """These name no queue, so that they can be shown outside the project."""
    queue_notes: tuple[str, ...]
    open_disputes: int
    judge_weights: tuple[JudgeWeight, ...] = ()
    """Empty where no judge is merged in, or the runs are of different queues, each with weights of its own."""

    @property
    def opponents_vary(self) -> bool:
        """Whether its scores are win rates against several models. With a baseline, each is against that one."""
        return self.criteria.pairwise and self.baseline is None

    def coverage(self, own: RunEvidence) -> float:
        if not self.criteria.pairwise:
            return coverage(np.where(self.applies[own.case], own.scored, np.nan), own.expected_outputs)
        # How many pairs an output has depends on the design, so one scored pair covers its case.
        cases = len(np.unique(own.case[has_any(own.scored)]))
        return coverage(np.ones((cases, 1)), own.expected_outputs // own.run.repeats)


def rated_in_note(run: Run, rated_in: Sequence[str]) -> str:
    return (
        f"On cases that were rated before {run.label} of {run.model}, people's scores are of "
        f"its outputs in {listed(rated_in)}."
    )


def earlier_run_notes(runs: Collection[RunEvidence]) -> list[str]:
    return [rated_in_note(own.run, own.rated_in) for own in runs if own.rated_in]


def unsampled_notes(runs: Collection[RunEvidence]) -> Iterator[str]:
    yield from earlier_run_notes(runs)
    if count := max((own.unsampled for own in runs), default=0):
        yield (
            f"People's scores do not speak for {count:,} of the cases: no case of their batch or route is rated "
            "yet, no queue draws from them, or mainly the rated outputs were corrected."
        )
    if any(own.skipped is not None for own in runs):
        yield SKIPPED_NOTE
    # A pair is in the evidence of both of its runs.
    sides = 1 + any((own.opponent != own.run.pk).any() for own in runs)
    yield from out_of_turn_notes(
        sum(own.waiting for own in runs) // sides, sum(int(own.chosen.sum()) for own in runs) // sides
    )
    yield from stop_notes({own.run.current_model: own.stop for own in runs if own.stop})
