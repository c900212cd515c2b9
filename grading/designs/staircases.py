"""A run's climb: which cases to ask next, and how far it got."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from grading.designs.stop_rule import State, Stop, Tally, ending, ending_in_words, rule_in_words, state_of
from grading.scores.run_measures import Measures
from grading.scores.score_arrays import Scores
from grading.stats.estimate import Estimate
from grading.stats.means import pass_rate
from runner.models.runs import Output, Run
from suites.cases.designs import Staircase
from suites.models.cases import SuiteVersion


@dataclass(frozen=True)
class Rung:
    rung: int
    state: State
    pass_rate: Estimate
    """Among the graded outputs that fitted the context window."""
    cases: int
    passed: int
    failed: int
    cut: int
    """Failed outputs that ran into the limit on tokens."""
    context_full: int
    close: bool
    """Whether the interval holds the pass mark, so that another run could decide the rung otherwise."""


@dataclass(frozen=True)
class Climb:
    reached: int | None
    stop: Stop | None
    stopped_at: int | None
    tag: str
    unit: str
    summary: str
    rule: str
    rungs: list[Rung]
    pass_mark: float


def first_cases(version: SuiteVersion) -> list[int] | None:
    """The ids of the lowest rung's cases, or None when the suite is no staircase."""
    staircase = version.settings().staircase
    return next(iter(_cases_by_rung(version, staircase).values()), None) if staircase else None


def next_cases(run: Run) -> list[int]:
    """The ids of the next rung's cases, or none when the climb is over."""
    staircase = run.version.settings().staircase
    if staircase is None or not (cases := _cases_by_rung(run.version, staircase)):
        return []
    end = ending([tally for tally, _ in _read_rungs(run, staircase, cases)], staircase)
    return [] if end.stop else cases[end.rung]


def climb(run: Run) -> Climb | None:
    staircase = run.version.settings().staircase
    if staircase is None or not (cases := _cases_by_rung(run.version, staircase)):
        return None
    read = _read_rungs(run, staircase, cases)
    tallies, rungs = [tally for tally, _ in read], [rung for _, rung in read]
    end, summary = ending(tallies, staircase), ending_in_words(tallies, staircase)
    if cut := sum(rung.cut for rung in rungs if rung.state == "failed" and rung.rung <= end.rung):
        summary += (
            f" The token limit cut off {cut} of the answers on failed rungs; a higher limit may help, "
            "or a larger context window, since some servers report a full one in the same way."
        )
    stopped_at = end.rung if end.stop else None
    return Climb(
        end.reached,
        end.stop,
        stopped_at,
        staircase.tag,
        staircase.unit,
        summary,
        rule_in_words(staircase),
        rungs,
        staircase.pass_rate,
    )


def _cases_by_rung(version: SuiteVersion, staircase: Staircase) -> dict[int, list[int]]:
    cases = defaultdict(list)
    for pk, tags in version.entries.order_by("position").values_list("case_id", "case__tags"):
        # Imported outputs can bring cases that stand on no rung.
        if (rung := str(tags.get(staircase.tag, ""))).isdecimal():
            cases[int(rung)].append(pk)
    return dict(sorted(cases.items()))


def _read_rungs(run: Run, staircase: Staircase, cases: dict[int, list[int]]) -> list[tuple[Tally, Rung]]:
    measures = Measures(run)
    deciding = next((grades for grades in measures.grades if grades.grader.name == staircase.grader), None)
    passed = Scores(np.full(len(measures.ids), np.nan))
    if deciding:
        passed = Scores(deciding.passed).doubting(deciding.unclear)
    return [_read_rung(number, ids, measures, passed, staircase) for number, ids in cases.items()]


def _read_rung(
    number: int, case_ids: list[int], measures: Measures, scores: Scores, staircase: Staircase
) -> tuple[Tally, Rung]:
    passed, planned = scores.trusted, np.isin(measures.case_ids, case_ids)
    here = planned[measures.case]
    full = here & (measures.status == Output.Status.CONTEXT_FULL)
    graded = here & ~full & ~np.isnan(passed)
    passes = int(passed[graded].sum())
    tally = Tally(
        number, int(planned.sum()) * measures.run.repeats, passes, int(graded.sum()) - passes, int(full.sum())
    )
    if graded.any():
        rate, *ends = (
            pass_rate(each.trusted[graded], measures.case[graded]).estimate
            for each in (scores, *(scores.extremes or ()))
        )
        rate = rate.spanning(*ends)
    else:
        reason = "did not fit" if full.any() else "nothing graded" if tally.planned else "not asked"
        rate = Estimate.undefined(reason)
    return tally, Rung(
        rung=number,
        state=state_of(tally, staircase.pass_rate),
        pass_rate=rate,
        cases=len(np.unique(measures.case[graded])),
        passed=tally.passed,
        failed=tally.failed,
        cut=int((graded & (measures.status == Output.Status.CUT)).sum()),
        context_full=tally.context_full,
        close=rate.holds(staircase.pass_rate),
    )
