"""Whether judges' scores of a run may be merged with people's, and what the judges then predict."""

from collections.abc import Sequence

import numpy as np

from grading.judges.versions import tuning_cases
from grading.models.judges import JudgeVersion
from grading.models.samples import Sample
from grading.scores.judge_scores import fails_evenly, judged_in_order, load_panel_scores
from grading.scores.predictions import JudgedRun, Predictor
from grading.scores.rated_units import RatedUnits
from grading.scores.samples import holding, run_ids, runs_of
from grading.scores.stored_grades import load_grades
from grading.scores.units import has_any
from grading.stats.arrays import Floats, Ints, Mask
from grading.stats.ppi import MIN_LABELLED
from runner.models.runs import Run


class JudgeMerging:
    def __init__(self, people: RatedUnits, judges: Sequence[JudgeVersion]) -> None:
        self.people, self.judges = people, judges
        self.panel = load_panel_scores(judges, people.units, people.criteria)
        self.tuned = np.isin(
            people.units.case_ids, [case for judge in judges for case in tuning_cases(judge)]
        )
        self.predictors: dict[tuple[Sample, ...], Predictor | None] = {}
        self._judged_runs: dict[Run, JudgedRun | None] = {}
        self.mergeable = {run: self._mergeable(run) for run in people.runs}

    def _mergeable(self, run: Run) -> tuple[Mask | None, str | None]:
        """The cases on which to merge the judges' scores of the run with people's, or else why not."""
        people = self.people
        own = people.of(run)
        rated = people.cases_with(own & people.human.rated)
        if not self.judges:
            return None, "no judge was used"
        if run.pk in people.picked:
            return (
                None,
                "the cases were not drawn at random, so the judge's errors on them may not be typical",
            )
        if (count := int((rated & ~people.cases_with(self.tuned)).sum())) < MIN_LABELLED:
            besides = " besides those that tuned the judge" * (count < int(rated.sum()))
            return None, f"merging needs {MIN_LABELLED} rated cases{besides}, and there are {count}"
        asked = ~has_any(np.isnan(self.panel.filled) & people.applies[people.case])
        # A queue may take only some of the pairs, so the judge owes only those that people voted on.
        owed = people.human.rated if people.criteria.pairwise else people.ratable
        judged = people.cases_with(own & asked) & ~people.cases_with(own & owed & ~asked)
        orders = [
            order
            for sample, batches in people.orders.items()
            if run.pk in run_ids(sample) and (sample.random or judged[people.answered[run.pk]].all())
            for order in batches
        ]
        cases = judged_in_order(orders, people.answered[run.pk], judged)
        if people.criteria.pairwise and run != people.baseline and cases.any():
            judged &= ~self._lacking_opponents(run, asked, cases, rated)
            cases = judged_in_order(orders, people.answered[run.pk], judged)
        if (rated & ~cases).any():
            return (
                None,
                "the judging covers only some of the outputs, which may not be typical. Judge the rest",
            )
        if not fails_evenly(people.cases_with(own & self.panel.failed)[cases], rated[cases]):
            return None, "the unscored verdicts fall unevenly on the rated cases and the others"
        return cases, None

    def _lacking_opponents(self, run: Run, asked: Mask, cases: Mask, rated: Mask) -> Mask:
        """The cases on which the judges missed one of the run's opponents, unless they do so as often on rated ones.

        A merge takes a lower win rate on the unrated cases to mean harder cases, so it must not mean other opponents.
        """
        people, lacking = self.people, np.zeros_like(cases)
        own = people.of(run) & asked
        case, runs = people.case[own], people.units.run_ids[own]
        for other in np.unique(runs[runs != run.pk]).tolist():
            missed = people.answered[other].copy()
            missed[case[has_any(runs == other)]] = False
            if not ((missed & rated).any() and fails_evenly(missed[cases], rated[cases])):
                lacking |= missed
        return lacking

    def verdicts(self, run: Run, cases: Mask) -> Floats:
        """Each judge's scores of the run's units on these cases, seen from its side."""
        people = self.people
        rows, side = np.nonzero(people.units.run_ids == run.pk)
        verdicts = self.panel.verdicts[rows]
        verdicts[side == 1] = 1 - verdicts[side == 1]
        return np.where(self._usable(rows, cases)[:, None], verdicts, np.nan)

    def _usable(self, rows: Ints, cases: Mask) -> Mask:
        return (cases[self.people.case] & self.people.ratable)[rows, None] & ~np.isnan(
            self.panel.filled[rows]
        )

    def judged(self, run: Run) -> JudgedRun | None:
        """What the run's merge starts from, if it has one."""
        if run not in self._judged_runs:
            cases, _ = self.mergeable[run]
            self._judged_runs[run] = None if cases is None else self._judged(run, cases)
        return self._judged_runs[run]

    def _judged(self, run: Run, cases: Mask) -> JudgedRun:
        people, units = self.people, self.people.units
        rows, side = np.nonzero(units.run_ids == run.pk)
        human, usable = people.human.table[rows], self._usable(rows, cases)
        human[side == 1] = 1 - human[side == 1]
        length = np.log1p(units.lengths[rows, side])
        if people.criteria.pairwise:
            length -= np.log1p(units.lengths[rows, 1 - side])
        return JudgedRun(
            people.case[rows],
            np.where(usable & ~self.tuned[rows, None], human, np.nan),
            self.verdicts(run, cases),
            length,
            {} if people.criteria.pairwise else _code_features(run, units.ids[rows], has_any(usable)),
        )

    def predict(self, run: Run, judged: JudgedRun) -> Floats:
        # A run that came after the queue's own can be merged where none of those can.
        predictor = self._predictor(run) or Predictor(
            [judged], self.people.criteria, len(self.people.case_ids)
        )
        return predictor.predict(judged)

    def _predictor(self, run: Run) -> Predictor | None:
        """Fitted on all the runs of this run's queues, so that its figure is the same whichever are loaded with it."""
        people, criteria = self.people, self.people.criteria
        samples = tuple(
            people.queues if criteria.pairwise else holding(people.queues, [run]) or people.queues
        )
        if samples not in self.predictors:
            source, peers = self, people.runs if criteria.pairwise else runs_of(*samples)
            if len(samples) < len(people.queues) or set(peers) != set(people.runs):
                theirs = RatedUnits(people.version, peers, criteria, samples, people.settled_only)
                source = JudgeMerging(theirs, self.judges)
            # The baseline's pairs are the other models' own, seen from the other side.
            merged = [source.judged(each) for each in peers if each != people.baseline or len(peers) == 2]
            fitted = [each for each in merged if each]
            self.predictors[samples] = Predictor(fitted, criteria, len(people.case_ids)) if fitted else None
        return self.predictors[samples]


def _code_features(run: Run, output_ids: Ints, judged: Mask) -> dict[str, Floats]:
    """Only graders that were run on every judged output. One that needs labels may have just the rated cases."""
    tables = load_grades(run, output_ids)
    return {grader.name: table.scores[:, 0] for grader, table in tables.items() if table.asked[judged].all()}
