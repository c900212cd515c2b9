"""What a report says. It holds no case or output text, other than class labels.

This is also the report's JSON, and what a saved decision stores: a new field needs a default.
"""

from dataclasses import dataclass, field

from grading.policy.flags import FAILED_CLASS, Flag
from grading.policy.outcomes import Outcome, Requirement
from grading.policy.spec import PolicySpec
from grading.reports.load.facts import LeftOut, Preference, Provenance, RunLabel, Step
from grading.scores.class_scores import Classes
from grading.scores.evidence import RATED_ONCE
from grading.stats.estimate import Estimate, is_provisional

# The kinds of caution that stand beside the recommendation.
LOW_AGREEMENT, UNMEASURED, WEAK_SPOT = "agreement", "agreement not measured", "weak spot"
DISPUTED_LABELS = "disputed labels"


@dataclass(frozen=True)
class Figure:
    estimate: Estimate
    cases: int

    @property
    def provisional(self) -> bool:
        return self.estimate.low is not None and is_provisional(self.cases)


@dataclass(frozen=True)
class Quality:
    adjusted: Estimate
    """After token multipliers. Ranks and decisions use this one."""
    raw: Estimate
    cases: int
    human_cases: int
    judged_cases: int
    coverage: float
    sources: tuple[str, ...]
    """Among "people", "judge" and "code"."""
    criteria: dict[str, Figure]
    pass_rate: Figure
    open_disputes: int = 0
    """Outputs that count at their reviewers' mean until an adjudicator settles them."""
    steps: tuple[Step, ...] = ()
    """From the figure on the queue's page to `adjusted`."""
    partial: bool = False
    """Whether the rated or labelled cases say nothing of too many of the others."""
    rated_in: tuple[str, ...] = ()
    """The model's earlier runs, such as "run 3", whose outputs people rated in place of this one's."""
    extremes: tuple[float, ...] = ()
    """`adjusted` if every unclear reply is wrong, and if every one is right. Empty if there are none."""

    @property
    def provisional(self) -> bool:
        return Figure(self.adjusted, self.cases).provisional or self.open_disputes > 0 or self.partial


@dataclass(frozen=True)
class Reading:
    """One banded measure of one model."""

    estimate: Estimate
    cases: int
    band: int | None = None


@dataclass(frozen=True)
class TokenUse:
    """Means over one dimension's outputs that have token counts."""

    dimension: str
    outputs: int
    prompt: float | None
    reasoning: float | None
    final: float | None
    estimated: bool
    multiplier: Estimate
    overrun_rate: Estimate


@dataclass(frozen=True)
class Latency:
    calls: int
    percentiles: dict[str, float]
    """By "p5", "p25", "p50", "p75", "p90", "p95" and "p99"."""
    timeline: tuple[tuple[int, float], ...]
    """The median of each stretch of the run, beside the number of the call that ends it."""


@dataclass(frozen=True)
class Cost:
    outputs: int
    per_task: Estimate
    per_passed_task: Estimate
    on_frontier: bool = False


@dataclass(frozen=True)
class Failure:
    status: str
    outputs: int
    counts_against_model: bool


@dataclass(frozen=True)
class ModelReport:
    run: RunLabel
    outputs: int
    quality: Quality
    rank: tuple[int, int] | None
    """The best and worst rank by quality that the paired tests allow."""
    readings: dict[str, Reading]
    efficiency: float | None
    reliability: float | None
    composite: Estimate
    decision: Outcome
    reason: str
    flags: tuple[Flag, ...]
    requirements: tuple[Requirement, ...]
    tokens: tuple[TokenUse, ...]
    mean_tokens: float | None
    """Reasoning and final tokens in an output."""
    latency: Latency | None
    cost: Cost | None
    failures: tuple[Failure, ...]
    answered_percent: float | None = None
    """The share of the suite's cases that the run answers."""
    doubt: str = ""
    """Why its quality cannot settle a decision, if it cannot."""
    shares: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    """By criterion and option, the share of its outputs. Shares take no part in a decision."""
    classes: dict[str, Classes] = field(default_factory=dict)
    """By code grader, where its references are class labels."""
    dropped: bool = False
    """Whether a search for the best model ruled it out."""

    @property
    def model(self) -> str:
        return self.run.model

    @property
    def failed_class(self) -> Flag | None:
        return next((flag for flag in self.flags if flag.name == FAILED_CLASS), None)


@dataclass(frozen=True)
class Gap:
    """The first model's adjusted quality minus the second's, on the cases that they share."""

    first: str
    second: str
    difference: Estimate
    cases: int
    excluded: int
    adjusted_p: float | None
    winner: str | None


@dataclass(frozen=True)
class Cell:
    model: str
    quality: Figure
    rank: tuple[int, int] | None


@dataclass(frozen=True)
class Stratum:
    value: str
    cases: int
    cells: tuple[Cell, ...]
    """In the order of the report's models."""
    leader: str | None
    level_with: tuple[str, ...]
    """The models that cannot be told apart from the leader here."""
    upset: bool
    """Whether the leader here is significantly better than the model that leads overall."""
    untested: tuple[str, ...] = ()
    """The models scored here that could not be tested against the leader, as when other graders scored them."""


@dataclass(frozen=True)
class Breakdown:
    tag: str
    strata: tuple[Stratum, ...]


@dataclass(frozen=True)
class Recommendation:
    model: str | None
    headline: str
    certainty: str
    cheapest: str | None
    cheapest_reason: str


@dataclass(frozen=True)
class Caution:
    kind: str
    text: str

    @property
    def qualifies_recommendation(self) -> bool:
        return self.kind in (LOW_AGREEMENT, UNMEASURED, WEAK_SPOT, DISPUTED_LABELS)


@dataclass(frozen=True)
class Holdout:
    """How much use a hidden split has had."""

    split: str
    status: str
    sentence: str


@dataclass(frozen=True)
class Report:
    provenance: Provenance
    policy: PolicySpec
    policy_version: int
    weighting: str
    recommendation: Recommendation
    warnings: tuple[Caution, ...]
    models: tuple[ModelReport, ...]
    """From the highest adjusted quality to the lowest."""
    left_out: tuple[LeftOut, ...]
    shared_measures: tuple[str, ...]
    gaps: tuple[Gap, ...]
    breakdowns: tuple[Breakdown, ...]
    exposure: tuple[Holdout, ...] = ()
    preference: Preference | None = None

    @property
    def policy_reference(self) -> str:
        return f"{self.policy.name}@{self.policy_version}"

    @property
    def caveats(self) -> list[str]:
        return [warning.text for warning in self.warnings if warning.qualifies_recommendation]

    @property
    def other_warnings(self) -> list[str]:
        # The recommendation's own caveat says this already.
        said = RATED_ONCE if any(warning.kind == UNMEASURED for warning in self.warnings) else None
        return [
            each.text for each in self.warnings if not each.qualifies_recommendation and each.text != said
        ]

    def model(self, name: str | None) -> ModelReport | None:
        return next((model for model in self.models if model.model == name), None)

    def win_rate_steps(self, name: str) -> tuple[Step, ...]:
        """From the rate on the queue's page to the report's."""
        steps = []
        for row in self.preference.models if self.preference else ():
            if row.model == name and row.human_only:
                steps.append(Step("people", "People's votes", row.human_only))
                steps += [Step("merged", "Merged with the judges' scores", row.win_rate)] * bool(
                    row.judged_cases
                )
        return tuple(steps)

    def win_rate(self, name: str) -> Estimate:
        rows = self.preference.models if self.preference else ()
        return next((row.win_rate for row in rows if row.model == name), Estimate.undefined("no votes"))

    @property
    def ranked(self) -> list[ModelReport]:
        return [model for model in self.models if model.rank]

    @property
    def coverage(self) -> list[float]:
        """The lowest and the highest among the models, or the one that they share."""
        shares = [model.quality.coverage for model in self.models]
        return sorted({min(shares), max(shares)}) if shares else []

    @property
    def has_steps(self) -> bool:
        """Whether some model's quality differs from the first figure behind it."""
        return any(len(model.quality.steps) > 1 for model in self.ranked)

    @property
    def upsets(self) -> list[tuple[str, Stratum]]:
        """Each tag and stratum in which the overall leader is clearly beaten."""
        return [(each.tag, stratum) for each in self.breakdowns for stratum in each.strata if stratum.upset]
