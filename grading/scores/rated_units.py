"""People's scores of some runs: which of them may count together, and which cases each speaks for."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from grading.evaluations import require_whole_imports
from grading.models.samples import Sample, SampleRun, held_cases
from grading.scores.corrected_cases import corrected_outputs, mended_by_their_ratings, rated_before
from grading.scores.criteria import Criteria
from grading.scores.human_scores import HumanScores, load_human_scores, load_voted_pairs, pooled
from grading.scores.samples import answered_twice, baseline_of, holding, maturity, unfinished_routes
from grading.scores.score_arrays import crossed
from grading.scores.stops import EarlyStop, Stops
from grading.scores.units import has_any, load_units
from grading.signals import ask_queue, stops_wanted
from grading.stats.arrays import Ints, Mask
from runner.models.runs import Run
from runner.outputs.selection import scorable_outputs
from suites.models.cases import SuiteVersion, Traits


class RatedUnits:
    """The runs' outputs or pairs. Masks of units and tables have a row for each, in the order of `units`."""

    def __init__(
        self,
        version: SuiteVersion,
        runs: Sequence[Run],
        criteria: Criteria,
        samples: Sequence[Sample],
        settled_only: bool,
        sampled_only: bool = False,
        all_pairs: bool = False,
    ) -> None:
        self.version, self.runs, self.criteria, self.settled_only = version, runs, criteria, settled_only
        entries, outputs = version.entries.order_by("position"), scorable_outputs(runs)
        sampled = held_cases(samples).values("case") if sampled_only else None
        # A batch is weighted by how many of its cases have an output, so that takes all of them.
        if sampled is not None and not any(
            sample.batches.exists() or sample.runs.count() > len(sample.current_runs) for sample in samples
        ):
            outputs = outputs.filter(case__in=sampled)
        self.case_ids = np.array(entries.values_list("case_id", flat=True), dtype=np.intp)
        self.applies = np.ones((len(self.case_ids), len(criteria.names)), dtype=bool)
        if criteria.depend_on_tags:
            self.applies = criteria.apply_to(list(entries.values_list(Traits("case__"), flat=True)))
        self.stops: dict[Sample, Stops] = {each: ask_queue(stops_wanted, each) for each in samples}
        against = baseline_of(samples[0]) if samples else None
        if criteria.pairwise and len(samples) == 1 and not all_pairs:
            # In a search the models have met different opponents, and the leader is the one that they share.
            against = against or self.stops[samples[0]].leader
        self.baseline = next((run for run in runs if run.model == against), None)

        # People are never asked about an earlier version's cases, nor about pairs off the baseline.
        units = (
            load_voted_pairs(samples, runs, criteria, sampled)
            if criteria.pairwise
            else load_units(runs, False, sampled)
        )
        kept = np.isin(units.case_ids, self.case_ids)
        if self.baseline:
            kept &= has_any(units.run_ids == self.baseline.pk)
        self.units = units.only(kept)
        self.case = self._places(self.units.case_ids)
        self.shape = len(self.case), len(criteria.names)
        self.scorable = (
            np.array(list(outputs.values_list("pk", "run", "case")), dtype=np.intp).reshape(-1, 3).T
        )
        self.ratable = has_any(self.applies[self.case])
        if not criteria.pairwise:
            self.ratable &= np.isin(self.units.ids, self.scorable[0])
        self.answered = {run.pk: self._answered(run, self.scorable) for run in runs}

        self.queues = {each: load_human_scores(each, self.units, criteria, settled_only) for each in samples}
        require_whole_imports(sample.grader_id for sample in samples)
        self.picked, self.set_aside = self._weigh_picked_cases()
        self.counted = [
            scores if sample.random else scores.only(~self.set_aside)
            for sample, scores in self.queues.items()
        ]
        self.human = pooled(self.counted, self.shape)
        self.used = {
            sample: scores
            for (sample, scores), counted in zip(self.queues.items(), self.counted, strict=True)
            if counted.rated.any() or not scores.rated.any()
        }
        skipped = [unit for scores in self.used.values() for unit in scores.skipped]
        self.skipped = np.isin(self.units.ids, skipped) & ~self.human.rated

    def _places(self, case_ids: Ints) -> Ints:
        """The places, among the version's cases, of those of these cases that it has."""
        order = np.argsort(self.case_ids)
        return order[np.searchsorted(self.case_ids, case_ids[np.isin(case_ids, self.case_ids)], sorter=order)]

    def cases_with(self, units: Mask) -> Mask:
        """The cases that have any of these units."""
        return np.bincount(self.case[units], minlength=len(self.case_ids)) > 0

    def of(self, run: Run) -> Mask:
        return has_any(self.units.run_ids == run.pk)

    def _answered(self, run: Run, scorable: Ints) -> Mask:
        """The cases on which the run has an output to score; for pairs, one that an opponent can meet."""
        _, runs, cases = scorable
        found = np.isin(self.case_ids, cases[runs == run.pk]) & has_any(self.applies)
        if self.criteria.pairwise:
            opponents = runs == self.baseline.pk if self.baseline and run != self.baseline else runs != run.pk
            found &= np.isin(self.case_ids, cases[opponents])
        return found

    def _weigh_picked_cases(self) -> tuple[set[int], Mask]:
        """The runs whose figures rest on picked cases, and the units on which picked queues do not count.

        Picked cases would bias a random sample. They join it only where the two hold every case between them,
        or where it is too young to stand alone.
        """
        drawn, chosen, set_aside = np.zeros((3, self.shape[0]), dtype=bool)
        for sample, scores in self.queues.items():
            (drawn if sample.random else chosen)[scores.rated] = True
        picked: set[int] = set()
        # A pair has two runs, so pairs are decided for all the runs at once.
        for runs in [self.runs] if self.criteria.pairwise else [[run] for run in self.runs]:
            own = np.any([self.of(run) for run in runs], axis=0)
            answered = np.any([self.answered[run.pk] for run in runs], axis=0)
            at_random, by_hand = self.cases_with(drawn & own), self.cases_with(chosen & own)
            if not by_hand.any() or ((at_random | by_hand)[answered].all() and not at_random[answered].all()):
                continue
            if maturity(int(at_random.sum())) >= maturity(int(by_hand.sum())):
                set_aside |= own
            else:
                picked |= {run.pk for run in runs}
        return picked, set_aside

    @cached_property
    def orders(self) -> dict[Sample, list[Ints]]:
        """For each queue, each of its batches' cases in their order."""
        found = {}
        for sample in self.queues:
            ids = np.array(sample.cases.order_by("position").values_list("case_id", flat=True), dtype=np.intp)
            # A batch starts where the one before it ends, which is not so of the first.
            sizes = list(sample.batches.order_by("-start").values_list("size", flat=True))
            starts = len(ids) - np.cumsum(sizes, dtype=np.intp)[::-1]
            here = np.isin(ids, self.case_ids)
            found[sample] = np.split(self._places(ids), np.append(0, np.cumsum(here))[starts])
        return found

    @cached_property
    def _in_time(self) -> dict[Sample, Ints]:
        """For each queue, the columns of `scorable` that it had when it last drew cases."""
        ids, runs, _ = self.scorable
        late = {sample.pk: np.zeros(len(ids), dtype=bool) for sample in self.queues}
        links = SampleRun.objects.filter(sample__in=list(late), last_output__isnull=False)
        going_on = {(each.pk, run.pk) for each in self.queues for run in self.runs if each.runs_before(run)}
        for sample, run, last in links.values_list("sample", "run", "last_output"):
            # Until a later run is taken in, its cases keep the batches that the earlier run gave them.
            if last or (sample, run) not in going_on:
                late[sample] |= (runs == run) & (ids > (last or 0))
        return {sample: self.scorable[:, ~late[sample.pk]] for sample in self.queues}

    @cached_property
    def _routes(self) -> dict[Sample, Ints]:
        """For each queue that has `unfinished_routes`, each case's number among them, or 0."""
        return {
            sample: np.array([routes.get(case, 0) for case in self.case_ids.tolist()], dtype=np.intp)
            for sample in self.queues
            if (routes := unfinished_routes(sample))
        }

    def _awaiting_new_ratings(self, sample: Sample, run: Run) -> Mask:
        """The corrected cases, while the queue holds an unrated one. They are unlike the rest, being the bad rows."""
        scores = self.queues[sample]
        corrected = np.isin(self.units.ids, list(scores.corrected)) & self.of(run) & self.ratable
        held = np.isin(self.units.case_ids, list(sample.held.values_list("case", flat=True)))
        return self.cases_with(corrected & (corrected & held & ~scores.rated).any())

    def _after_corrections(self, sample: Sample, run: Run) -> Iterator[Mask]:
        """The sets of cases that corrections have made unlike the rest."""
        # A correction bears on the opponents' win rates too.
        runs = self.runs if self.criteria.pairwise else [run]
        corrected = np.isin(
            self.case_ids, list(corrected_outputs([sample], runs).values_list("case", flat=True))
        )
        if not corrected.any():
            return
        yield corrected if self.criteria.pairwise else self._awaiting_new_ratings(sample, run)
        batches = (order[self.answered[run.pk][order]] for order in self.orders[sample])
        yield mended_by_their_ratings(batches, corrected, np.isin(self.case_ids, rated_before(sample, runs)))

    def drawn_in(self, run: Run, only: Sample | None = None) -> Ints | None:
        """Cases that share a batch in every queue, or in the `only` one, had the same chance to be rated."""
        answered, draws = self.answered[run.pk], []
        for sample, scores in [(only, self.queues[only])] if only else self.queues.items():
            if sample.random and run.pk not in self.picked and (scores.rated & self.of(run)).any():
                draw = np.zeros(len(answered), dtype=np.intp)
                for number, order in enumerate(self.orders[sample], 1):
                    draw[order] = number
                draws.append(np.where(self._answered(run, self._in_time[sample]), draw, 0))
                if sample in self._routes:
                    draws.append(self._routes[sample])
                draws += [cases.astype(np.intp) for cases in self._after_corrections(sample, run)]
        found = crossed([np.where(answered, 0, -1), *draws])
        return found if len(np.unique(found[answered])) > 1 else None

    def passed(self, run: Run) -> Mask:
        """The cases of each batch's order, up to the last on which one of the run's pairs was voted on or skipped."""
        found = np.zeros(len(self.case_ids), dtype=bool)
        for sample, scores in self.used.items() if self.criteria.pairwise else ():
            skipped = np.isin(self.units.ids, list(scores.skipped))
            reached = self.cases_with((scores.rated | skipped) & self.of(run))
            for order in self.orders[sample]:
                found[order[: np.flatnonzero(reached[order]).max(initial=-1) + 1]] = True
        return found

    def queues_of(self, runs: Sequence[Run]) -> dict[Sample, HumanScores]:
        """The queues that count for any of these runs."""
        return {sample: self.used[sample] for sample in holding(self.used, runs)}

    def rated_in(self, run: Run) -> tuple[str, ...]:
        """An import keeps only the ratings of its very outputs. So does a run beside its earlier one."""
        earlier = {each.pk: each.label for sample in self.used for each in sample.runs_before(run)}
        apart = not self.criteria.pairwise and any(answered_twice(each, self.runs) for each in self.used)
        if apart or not run.executed:
            return ()
        return tuple(earlier[pk] for pk in sorted(earlier.keys() - {each.pk for each in self.runs}))

    def stop(self, run: Run, rows: Ints) -> EarlyStop | None:
        """That of the queue which has rated most of the run. One that went on with it outweighs one that stopped."""
        if not (counts := {each: int(scores.rated[rows].sum()) for each, scores in self.used.items()}):
            return None
        fullest = max(counts, key=counts.__getitem__)
        return self.stops[fullest].models.get(run.model) if counts[fullest] else None
