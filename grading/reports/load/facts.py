"""What a report is computed from: measurements and scores as arrays, before any policy. NaN is unknown."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalsite.text.names import natural_order
from grading.policy.spec import TOP_SCORE, HardRequirements
from grading.scores.class_labels import ClassLabels
from grading.scores.stops import EarlyStop
from grading.stats.arrays import Floats, Ints, Mask, group_means
from grading.stats.estimate import Estimate
from suites.criteria.bounds import Bounds

UNTAGGED = "(none)"
QUALITY = Bounds(0, TOP_SCORE)


def code_label(grader: str, criteria: Collection[str]) -> str:
    """A code grader's name in a report, which keeps it apart from a criterion of the same name."""
    return f"{grader} (code)" if grader in criteria else grader


class Strata(NamedTuple):
    """The values that one tag takes, and which of them each case has."""

    values: tuple[str, ...]
    of_case: Ints


@dataclass(frozen=True)
class RunLabel:
    """Which run a row of the report stands for."""

    id: int
    model: str
    created: str = ""
    imported: bool = False
    pilot: bool = False
    hardware: str = ""
    answered_by: str = ""
    configuration_id: str = ""
    grader_id: str = ""
    """Names the set of code grader versions that scored the run."""


@dataclass(frozen=True)
class Step:
    """A figure on the way from people's scores to a report's quality."""

    kind: str
    label: str
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class RunFacts:
    """One run. Each array has an entry for each of its outputs, in the order in which they were stored."""

    label: RunLabel
    expected_outputs: int
    output_ids: Ints
    case: Ints
    """Positions among the suite version's cases."""
    began: Ints
    """Places in the order in which the calls began. Slow calls are stored later than their place."""
    status: NDArray[Any]
    answered: Mask
    harness_failed: Mask
    """An output that is neither answered nor the harness's failure is the model's own failure."""
    prompt_tokens: Floats
    reasoning_tokens: Floats
    final_tokens: Floats
    tokens_estimated: Mask
    measured_tokens: Floats
    likely_tokens: Floats
    """The counts that budgets apply to, without and with estimates. Each has a row for each that `excess` takes."""
    latency_ms: Floats
    cost: Floats
    errored: Floats
    """1 where some attempt at the call ended in an error."""
    recovered: Mask
    """Whether the last attempt ended without one."""
    human: Mapping[str, Floats] = field(default_factory=dict)
    judge: Mapping[str, Floats] = field(default_factory=dict)
    code: Mapping[str, Floats] = field(default_factory=dict)
    """Each of the three holds scores from 0 to 5, by criterion or by code grader."""
    passed: Mapping[str, Floats] = field(default_factory=dict)
    """By code grader, hard or scored: 1 for a pass and 0 for a fail."""
    covered: Mapping[str, Floats] = field(default_factory=dict)
    """By criterion or code grader: 1 where there is a score, 0 where one is owed, NaN where it does not apply."""
    unclear: Mapping[str, Mask] = field(default_factory=dict)
    """By code grader, the outputs whose score rests on a guess, if there are any."""
    hard_graders: Mapping[str, float | None] = field(default_factory=dict)
    """As in `Facts`, those that this run was graded by."""
    classes: Mapping[str, ClassLabels] = field(default_factory=dict)
    """By code grader, where its references are class labels."""
    predicted: Mapping[str, Floats] = field(default_factory=dict)
    """Where judges are merged in, people's scores as the judges predict them."""
    tuned: Mask | None = None
    """Where judges are merged in, the outputs on the cases that tuned them."""
    picked: bool = False
    """Whether the cases that people rated were chosen, and so cannot speak for the others."""
    drawn_in: Ints | None = None
    """For each of the version's cases, the batch in which a queue drew it. See `Scores`."""
    partial: bool = False
    """Whether too many of its cases were skipped, or lie in batches of which people have rated none."""
    lent: Mask | None = None
    """The outputs whose `human` scores were given to what the model wrote in an earlier run."""
    rated_in: tuple[str, ...] = ()
    """The labels of those earlier runs."""
    skipped: Mask | None = None
    """The outputs that raters skipped, and that have no score from people."""
    referenced: frozenset[str] = frozenset()
    """The code graders that score only the cases with a reference."""
    labelled_in: Ints | None = None
    """As `drawn_in`, for those graders: the batch in which a queue drew each case to be labelled."""
    disputed: Mask | None = None
    """The outputs that have no reference because people disputed their case."""
    absent: Floats | None = None
    """For each of the version's cases, the share of its outputs that timed out in silence."""
    open_disputes: int = 0
    stop: EarlyStop | None = None
    steps: tuple[Step, ...] = ()
    """Those on the rubric's own scale."""
    shares: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    cpu_percent: float | None = None
    memory_gb: float | None = None

    def extremes(self) -> "tuple[RunFacts, RunFacts]":
        """The run if every unclear reply is wrong, and if every one is right."""
        return self.supposing(right=False), self.supposing(right=True)

    def supposing(self, *, right: Mask | bool) -> "RunFacts":
        """The run if, of its unclear replies, these are right and the others wrong."""

        def decided(scores: Mapping[str, Floats], top: float) -> dict[str, Floats]:
            return {
                name: np.where(self.unclear.get(name, False) & ~np.isnan(each), right * top, each)
                for name, each in scores.items()
            }

        return replace(self, code=decided(self.code, TOP_SCORE), passed=decided(self.passed, 1), unclear={})


@dataclass(frozen=True)
class LeftOut:
    """A run that the report lists and does not rank."""

    run: int
    model: str
    reasons: tuple[str, ...]
    invalid: bool = True


@dataclass(frozen=True)
class Provenance:
    suite: str
    version: str
    dataset_id: str
    cases: int
    queue: str | None = None
    """The newest of `queues`."""
    rubric: str | None = None
    judges: tuple[str, ...] = ()
    graders: tuple[str, ...] = ()
    grader_versions: tuple[int, ...] = ()
    last_evaluation: int | None = None
    """The id of the project's newest evaluation when the figures were computed."""
    queues: tuple[str, ...] = ()
    """Those whose scores make up quality."""


@dataclass(frozen=True)
class WinRate:
    model: str
    run: int
    win_rate: Estimate
    cases: int
    coverage: float
    rank: tuple[int, int]
    judged_cases: int = 0
    """Nought where the rate is from people alone."""
    open_disputes: int = 0
    human_only: Estimate | None = None
    """The rate on the queue's page, before any judge is merged in."""


@dataclass(frozen=True)
class CriterionRate:
    model: str
    win_rate: Estimate
    rank: tuple[int, int]


@dataclass(frozen=True)
class Preference:
    """What people's votes in a pairwise queue say. No policy bears on it."""

    queue: str | None
    models: tuple[WinRate, ...]
    """Highest first."""
    notes: tuple[str, ...]
    queue_notes: tuple[str, ...] = ()
    criteria: tuple[tuple[str, tuple[CriterionRate, ...]], ...] = ()
    """Where the rubric has several, each one's name and its own ranking."""
    chosen: str | None = None
    """The model that a search found to be the best."""


@dataclass(frozen=True, eq=False)
class Facts:
    provenance: Provenance
    tags: Mapping[str, Strata]
    runs: tuple[RunFacts, ...]
    left_out: tuple[LeftOut, ...] = ()
    criteria: Mapping[str, float] = field(default_factory=dict)
    """The rubric's criteria and weights. Empty where only code gives scores."""
    rubric_scale: tuple[float, float] = (0, TOP_SCORE)
    """As it was before the scores were mapped."""
    steps: Mapping[str, float] = field(default_factory=dict)
    """One step of each criterion, in points of quality. Where it is left out, one point of `rubric_scale`."""
    hard_graders: Mapping[str, float | None] = field(default_factory=dict)
    """With the percentage that the suite requires, where it names one."""
    judges_alone: bool = False
    """Whether judges' scores count as they are, with no people's scores to correct them."""
    doubt: str = ""
    """Why these scores cannot settle a decision, if they cannot."""
    notes: tuple[str, ...] = ()
    """What the reader must know about where the scores came from."""
    queue_notes: tuple[str, ...] = ()
    """Which queues were left out, and why. A report for readers outside the project drops these."""
    run_warnings: tuple[str, ...] = ()
    declared_criteria: frozenset[str] = frozenset()
    """Those of the suite's rubric, whether or not anything has scored them."""
    sufficient_graders: frozenset[str] = frozenset()
    preference: Preference | None = None
    peers: tuple[RunFacts, ...] = ()
    """As in `Selection`."""

    def deciding(self, *others: RunFacts) -> "Facts":
        """With the runs that decide how these others are scored: the peers, and the others themselves."""
        runs = tuple(dict.fromkeys((*(self.peers or self.runs), *others)))
        own = {name: percent for run in others for name, percent in run.hard_graders.items()}
        return replace(self, runs=runs, hard_graders={**own, **self.hard_graders})

    @property
    def random_sample(self) -> bool:
        return not any(run.picked for run in self.runs)

    def required_percents(self, hard: HardRequirements) -> dict[str, float]:
        """By each hard grader's label, since a policy names a grader as its suite does."""
        required = hard.required_percents(self.hard_graders)
        return {code_label(name, self.criteria): percent for name, percent in required.items()}

    def strata(self, tag: str) -> Strata:
        return self.tags.get(tag) or Strata((UNTAGGED,), np.zeros(self.provenance.cases, dtype=np.intp))

    def per_case(self, run: RunFacts, values: Floats) -> Floats:
        return group_means(run.case, values, self.provenance.cases)

    @cached_property
    def adversarial(self) -> Mask:
        """The cases tagged `adversarial`, as a label of its own or as some tag's value."""
        found = np.zeros(self.provenance.cases, dtype=bool)
        for tag, (values, of_case) in self.tags.items():
            found |= np.array([_is_adversarial(tag.casefold(), value.casefold()) for value in values])[
                of_case
            ]
        return found


def _is_adversarial(tag: str, value: str) -> bool:
    return value == "adversarial" or (
        tag == "adversarial" and value not in (UNTAGGED, "false", "no", "0", "none")
    )


def strata_by_tag(cases: Sequence[Mapping[str, str]]) -> dict[str, Strata]:
    """Group the cases by each of their tags. A label with no value reads "yes"."""
    found = {}
    for tag in sorted({tag for tags in cases for tag in tags}):
        labels = [(str(tags[tag]) or "yes") if tag in tags else UNTAGGED for tags in cases]
        values = sorted(set(labels), key=lambda value: (value == UNTAGGED, natural_order(value)))
        position = {value: index for index, value in enumerate(values)}
        found[tag] = Strata(tuple(values), np.array([position[label] for label in labels], dtype=np.intp))
    return found
