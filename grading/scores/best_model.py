"""The rule that finds the best model, replayed from the scores alone.

docs/topics/results/search-method.md has its proof.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grading.stats.arrays import Floats, Ints, Mask, divide
from grading.stats.ppi import MIN_LABELLED
from grading.stats.sequential import (
    GROWTH,
    Moments,
    look_sizes,
    margin_above,
    tail_at_each_look,
    unseen_share,
)
from grading.stats.shared_weights import fit_weights
from suites.criteria.bounds import Bounds

RUNNING, DECIDED, OUT_OF_CASES = "running", "decided", "out_of_cases"
ERROR = 0.05
KEPT_FOR_LATER = 0.005
"""The part of the error that is kept for models added after the start."""
LEAST_JUDGED = 0.9
"""The share of a model's cases on which a feature must be known to be used for it."""

Arm = tuple[str, ...]
"""What is rated on a case: one model, or two against each other with their names in sorted order."""


@dataclass(frozen=True, eq=False)
class ArmScores:
    """What is known of one arm. Arrays have a row for each of the search's cases, in the queue's order."""

    scores: Floats
    """NaN where there is none. For a pair, the first model's share of the win."""
    depth: int
    """How many cases, from the first, wait for nothing: they are settled, or will never have a score."""
    features: Floats | None = None
    """Judges' scores and the like, in the same columns for every arm. NaN is unknown."""
    skipped: Floats | None = None
    """The share of each case's items that have no score, because raters skipped them or no one may rate them."""


@dataclass(frozen=True)
class SearchPlan:
    """What was fixed when the search began, and the models that came or went since."""

    models: Sequence[str]
    cases: int
    gap: float
    scale: Bounds
    pairwise: bool = False
    added: Sequence[str] = ()
    """In the order in which they came."""
    stopped: Collection[str] = ()
    """Those of either kind that a lead took out."""


@dataclass(frozen=True)
class Replayed:
    state: str
    leader: str | None
    """None before the first look."""
    contenders: tuple[str, ...]
    """The leader first, then every model that may still be better than it by the gap."""
    dropped: dict[str, int]
    """By model, after how many cases it left."""
    beaten: dict[str, list[str]]
    """For each model that is not the best, those that beat it. Others leave for being no better by the gap."""
    wanted: dict[Arm, int]
    """The depth that these arms must reach for the next look. Empty unless the search is running."""
    ahead: dict[Arm, int]
    """Depths that are likely to be wanted after those, for a rater who would otherwise wait."""
    used: dict[Arm, int]
    """The depth of each arm that the looks so far have read."""
    needed: dict[Arm, int]
    """A guess at the depth at which each contending arm ends. It can be more cases than there are."""
    confidence: float
    """The two-sided level for the interval of a mean that the search stopped."""
    looks: float
    """As many independent looks would make a chance difference between two models as likely as these do."""

    @property
    def best(self) -> str | None:
        return self.leader if self.state == DECIDED else None


def replay(plan: SearchPlan, rated: Mapping[Arm, ArmScores]) -> Replayed:
    """Where the search stands. An arm that is missing from `rated` has no scores yet."""
    return (_Pairs if plan.pairwise else _Models)(plan, rated).replayed()


class _Replay:
    """Tables have a row and a column for each model, and speak of the row's score minus the column's."""

    def __init__(self, plan: SearchPlan, rated: Mapping[Arm, ArmScores]) -> None:
        self.plan, self.rated, self.names = plan, rated, [*plan.models, *plan.added]
        self.looks, size = look_sizes(plan.cases), len(self.names)
        self.depths = np.array([0, *self.looks])
        first, later = len(plan.models), np.arange(1, len(plan.added) + 1)
        errors = np.append(
            np.full(first, (ERROR - KEPT_FOR_LATER) / max(first - 1, 1)),
            KEPT_FOR_LATER / (later * (later + 1)) / np.maximum(first + later - 1, 1),
        )
        tails = np.array([tail_at_each_look(self.looks, error) for error in errors.tolist()])
        self.errors, self.tails = np.minimum.outer(errors, errors), np.minimum.outer(tails, tails)
        self.present = np.zeros(size, dtype=bool)
        self.taken = np.zeros((size, size), dtype=np.intp)
        """How many looks each two have had together."""
        self.lead, self.margin = np.zeros((size, size)), np.full((size, size), np.inf)
        """The difference at their latest look, and how far above it the truth may lie."""
        self.leads = np.zeros((len(self.looks), size, size))
        self.bounds = np.full_like(self.leads, np.inf)
        """The difference with every skip in the row's favour, and its upper bound, at each look."""
        self.leader = 0

    def replayed(self) -> Replayed:
        # A model that came later joins after the others' looks, so that those stand while it catches up.
        for count in range(len(self.plan.models), len(self.names) + 1):
            self._run(count)
        return self._result()

    def _run(self, count: int) -> None:
        """Take every look that the scores allow, among the first `count` models."""
        self.present[:count] = [name not in self.plan.stopped for name in self.names[:count]]
        while True:
            self.leader = self._choose_leader()
            look, models = self._next_look()
            if not len(models) or any(self._depth(arm) < self.looks[look] for arm in self._arms(models)):
                return
            self._take(look, models)

    def _result(self) -> Replayed:
        look, models = self._next_look()
        rivals, leader = np.flatnonzero(self._rivals()), self.leader
        rivals = rivals[np.argsort(-self.lead[rivals, leader], kind="stable")]
        state = RUNNING if len(models) else OUT_OF_CASES if len(rivals) else DECIDED
        contenders = [leader, *rivals.tolist()] if self.present.any() else []
        wanted = dict.fromkeys(self._arms(models), self.looks[look]) if len(models) else {}
        used, needed, ahead = self._used(), dict[Arm, int](), dict[Arm, int]()
        for rival in rivals.tolist():
            for arm in self._arms(np.array([leader, rival])):
                reached = max(used.get(arm, 0), wanted.get(arm, 0))
                needed[arm] = max(needed.get(arm, 0), reached, self._cases_to_settle(rival))
                if state == RUNNING:
                    ahead[arm] = next((size for size in self.looks if size > reached), reached)
        lost = (self.bounds < 0).any(axis=0) & self.present
        at_each_end = min(float(self.errors.min()), ERROR / 2)
        strictest = ERROR / 2 / math.comb(len(self.names), 2)
        return Replayed(
            state=state,
            leader=self.names[leader] if contenders and (used or state == DECIDED) else None,
            contenders=tuple(self.names[model] for model in contenders),
            dropped={
                self.names[model]: int(self.depths[self.taken[model].max()])
                for model in np.flatnonzero(self.present).tolist()
                if model not in contenders
            },
            beaten={
                self.names[model]: [self.names[winner] for winner in np.flatnonzero(lost[model]).tolist()]
                for model in np.flatnonzero(self.present & ~self._unbeaten(self.bounds)).tolist()
                if model not in contenders
            },
            wanted=wanted,
            ahead=ahead,
            used=used,
            needed=needed,
            confidence=1 - 2 * tail_at_each_look(self.looks, at_each_end),
            looks=strictest / tail_at_each_look(self.looks, strictest),
        )

    def _unbeaten(self, bounds: Floats) -> Mask:
        found = self.present & ~(bounds[:, :, self.present] < 0).any(axis=(0, 2))
        # Where each has lost to another, a loss rules no one out.
        return np.asarray(found if found.any() else self.present)

    def _not_ruled_out(self, bounds: Floats) -> Mask:
        found = self._unbeaten(bounds) & (bounds[:, :, self.leader].min(axis=0) >= self.plan.gap)
        found[self.leader] = False
        return found

    def _rivals(self) -> Mask:
        """The models that may be the best, and better than the leader by the gap."""
        found = self._not_ruled_out(self.bounds)
        # The last check waits until the others are done, when the leader has most cases to pass it with.
        if (self.taken[found, self.leader] < len(self.looks)).any():
            return found
        return self._not_ruled_out(self._checked_bounds())

    def _checked_bounds(self) -> Floats:
        return self.bounds

    def _next_look(self) -> tuple[int, Ints]:
        """Its number and its models: the leader, then the rivals that have had fewest looks with it."""
        taken, rivals = self.taken[:, self.leader], self._rivals()
        look = int(taken[rivals].min(initial=len(self.looks)))
        if look == len(self.looks):
            return look, np.zeros(0, dtype=np.intp)
        return look, np.append(self.leader, np.flatnonzero(rivals & (taken == look)))

    def _depth(self, arm: Arm) -> int:
        return self.rated[arm].depth if arm in self.rated else 0

    def _scores(self, arms: Sequence[Arm], cases: int) -> Floats:
        return np.array([self.rated[arm].scores[:cases] for arm in arms], dtype=np.float64)

    @cached_property
    def _features(self) -> dict[Arm, Floats]:
        """Each arm's features less their means over all the cases. What is unknown is zero, and corrects nothing."""
        given = {arm: own.features for arm, own in self.rated.items() if own.features is not None}
        found = {}
        for arm, table in given.items():
            known = ~np.isnan(table)
            centred = table - np.where(known, table, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
            found[arm] = np.where(known & (known.mean(axis=0) >= LEAST_JUDGED), centred, 0)
        return {arm: table for arm, table in found.items() if table.any()}

    def _corrected(self, arms: Sequence[Arm], scores: Floats) -> Floats:
        """The scores, less the luck of the draw that the features reveal."""
        cases = scores.shape[1]
        tables = [self._features.get(arm) for arm in arms]
        sample = next((table for table in tables if table is not None), None)
        if sample is None or not MIN_LABELLED <= cases < self.plan.cases:
            return scores
        x = np.array([np.zeros_like(sample[:cases]) if table is None else table[:cases] for table in tables])
        y = scores
        if not self.plan.pairwise:
            # What a case does to every model alike cancels in a difference, so the weights must not chase it.
            x, y = x - x.mean(axis=0), y - divide(np.nansum(y, axis=0), (~np.isnan(y)).sum(axis=0))
        x = x / np.maximum(np.sqrt((x**2).mean(axis=(0, 1))), 1e-9)
        return np.asarray(scores - (x * fit_weights(y, x).held_out).sum(axis=2))

    def _skips_at(self, arms: Sequence[Arm], scores: Floats, score: float) -> Floats:
        """The scores, had every skipped item got this one. With no skips, it is the same array."""
        found = scores
        for row, arm in enumerate(arms):
            if (skipped := self.rated[arm].skipped) is not None and (
                share := skipped[: scores.shape[1]]
            ).any():
                found = scores.copy() if found is scores else found
                filled = share * score + (1 - share) * np.nan_to_num(scores[row])
                found[row] = np.where(share > 0, filled, scores[row])
        return found

    def _record(
        self,
        look: int,
        first: Ints,
        second: Ints,
        scores: tuple[Floats, Floats],
        gaps: Callable[[Floats], tuple[Floats, Floats, Floats]],
        unseen: Floats,
    ) -> None:
        """One look at each first model minus its second, from the arms' raw and corrected `scores`.

        `gaps` turns either into differences by case: as rated, with every skip in the first model's favour, and with
        every skip in the second's. `unseen` is what cases unlike any so far could add to the mean, each way round.
        """
        raw = gaps(scores[0])
        corrected = raw if scores[1] is scores[0] else gaps(scores[1])
        rated = self._moments(raw[0], corrected[0])
        most, least = (rated if raw[at] is raw[0] else self._moments(raw[at], corrected[at]) for at in (1, 2))
        for pair, lead, own, room in (
            ((first, second), rated.mean, most, unseen[0]),
            ((second, first), -rated.mean, -least, unseen[1]),
        ):
            margin = margin_above(own, self.tails[pair], self.plan.scale.step, room)
            self.taken[pair], self.lead[pair], self.margin[pair] = look + 1, lead, own.mean - lead + margin
            self.leads[look][pair], self.bounds[look][pair] = own.mean, own.mean + margin

    def _moments(self, raw: Floats, corrected: Floats) -> Moments:
        found = Moments.of(corrected)
        if corrected is raw:
            return found
        # The features' own means come from only so many cases.
        share = found.count / self.plan.cases
        return replace(found, variance=(1 - share) * found.variance + share * Moments.of(raw).variance)

    def _cases_to_settle(self, rival: int) -> int:
        """If the difference and its spread stay as they are. Before any look, from a usual spread."""
        from scipy import special

        pair, gap = (rival, self.leader), self.plan.gap
        if not np.isfinite(self.margin[pair]):
            spread = self.plan.scale.width * (0.4 if self.plan.pairwise else 0.15)
            return math.ceil((special.ndtri(self.tails[pair]) * spread / (1.5 * gap)) ** 2)
        cases = int(self.depths[self.taken[pair]])
        return math.ceil(cases * max(GROWTH, (self.margin[pair] / (gap + abs(self.lead[pair]))) ** 2))

    def _choose_leader(self) -> int:
        raise NotImplementedError

    def _arms(self, models: Ints) -> list[Arm]:
        """What must be rated to compare the first of these models with the others."""
        raise NotImplementedError

    def _take(self, look: int, models: Ints) -> None:
        raise NotImplementedError

    def _used(self) -> dict[Arm, int]:
        raise NotImplementedError


class _Models(_Replay):
    """Outputs are scored one by one, so two models can be compared as deep as both were rated."""

    def __init__(self, plan: SearchPlan, rated: Mapping[Arm, ArmScores]) -> None:
        super().__init__(plan, rated)
        self.means = np.zeros((len(self.looks), len(self.names)))
        """By look and model. Like `worst`, the bottom of the scale, it is negated where lower is better."""
        self.worst = -plan.scale.high if plan.scale.lower_is_better else plan.scale.low
        self.counts = np.zeros(len(self.names), dtype=np.intp)

    def _choose_leader(self) -> int:
        looks = np.where(self._unbeaten(self.bounds), self.taken.diagonal() * (self.counts > 0), -1)
        deepest = np.flatnonzero(looks == looks.max())
        leads = self.lead[np.ix_(deepest, deepest)].sum(axis=1)
        return int(deepest[np.where(self.counts[deepest] > 0, leads, -np.inf).argmax()])

    def _arms(self, models: Ints) -> list[Arm]:
        return [(self.names[model],) for model in models]

    def _take(self, look: int, models: Ints) -> None:
        self.taken[models, models] = np.maximum(self.taken[models, models], look + 1)
        deep = np.flatnonzero(self.taken.diagonal() > look)
        arms = self._arms(deep)
        scores = self._scores(arms, self.looks[look])
        scale = self.plan.scale.holding(scores)
        self.worst = min(self.worst, -scale.high if scale.lower_is_better else scale.low)
        top = -scale.low if scale.lower_is_better else scale.high
        scores = -scores if scale.lower_is_better else scores
        self.means[look, deep] = means = Moments.of(scores).mean
        a, b = both = np.array(np.nonzero(np.triu(self.taken[np.ix_(deep, deep)] <= look, 1)))

        def gaps(table: Floats) -> tuple[Floats, Floats, Floats]:
            rated, high = table[a] - table[b], self._skips_at(arms, table, top)
            if high is table:
                return rated, rated, rated
            low = self._skips_at(arms, table, self.worst)
            return rated, high[a] - low[b], low[a] - high[b]

        # On an unseen case, one model may rise to the top of the scale or the other fall to its bottom.
        reach = np.maximum(top - means[both], means[both[::-1]] - self.worst)
        unseen = unseen_share((~np.isnan(scores[a] - scores[b])).sum(axis=1), ERROR / 2) * reach
        self._record(look, deep[a], deep[b], (scores, self._corrected(arms, scores)), gaps, unseen)
        self.counts[deep] = np.maximum(self.counts[deep], (~np.isnan(scores)).sum(axis=1))

    def _checked_bounds(self) -> Floats:
        """Of many models with rare failures, one will lead by having had none yet.

        So each bound against a model allows for how far that model has fallen since, and may yet fall.
        """
        latest = self.means[self.taken.diagonal() - 1, np.arange(len(self.names))]
        to_come = unseen_share(self.counts, self.errors) * (latest - self.worst)
        fallen = np.maximum(self.means - latest, 0)[:, None]
        return np.asarray(np.maximum(self.bounds, self.leads + fallen + to_come))

    def _used(self) -> dict[Arm, int]:
        depths = self.depths[self.taken.diagonal()].tolist()
        return {(name,): depth for name, depth in zip(self.names, depths, strict=True) if depth}


class _Pairs(_Replay):
    """Each match-up is rated apart, so only the leader's are asked for."""

    def _choose_leader(self) -> int:
        """The model whose worst result is best. The leader keeps its place in a tie."""
        met = (self.taken > 0) & self.present
        worst = np.where(met, self.lead, np.inf).min(axis=1)
        worst = np.where(self._unbeaten(self.bounds), np.where(met.any(axis=1), worst, -1), -np.inf)
        return self.leader if worst[self.leader] >= worst.max() else int(worst.argmax())

    def _arm(self, first: int, second: int) -> Arm:
        return tuple(sorted((self.names[first], self.names[second])))

    def _arms(self, models: Ints) -> list[Arm]:
        return [self._arm(models[0], model) for model in models[1:]]

    def _take(self, look: int, models: Ints) -> None:
        arms, leader, rivals = self._arms(models), models[0], models[1:]
        leads = np.array([arm[0] == self.names[leader] for arm in arms])
        first, second = np.where(leads, leader, rivals), np.where(leads, rivals, leader)
        scores = self._scores(arms, self.looks[look]) - 0.5
        found = Moments.of(scores)
        unseen = unseen_share(found.count, self.errors[first, second]) * (0.5 + np.outer([-1, 1], found.mean))

        def gaps(table: Floats) -> tuple[Floats, Floats, Floats]:
            return table, self._skips_at(arms, table, 0.5), self._skips_at(arms, table, -0.5)

        self._record(look, first, second, (scores, self._corrected(arms, scores)), gaps, unseen)

    def _used(self) -> dict[Arm, int]:
        return {self._arm(a, b): int(self.depths[self.taken[a, b]]) for a, b in np.argwhere(self.taken)}
