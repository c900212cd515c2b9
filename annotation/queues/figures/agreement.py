"""Whether a queue's ratings can be trusted."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Count

from annotation.models.queues import Queue
from annotation.queues.figures.figure_cache import until_ratings_change
from annotation.queues.figures.mark_agreement import marked_f1
from annotation.queues.figures.option_agreement import ConfusedOptions, alpha_by_option, confused_options
from annotation.queues.figures.votes import Votes, ratings_in, votes_of
from grading.scores.evidence import RATED_ONCE
from grading.stats.agreement.summary import RELIABLE, TENTATIVE, Agreement, agreement
from grading.stats.estimate import Estimate
from grading.stats.means import unit_mean

# As many decimals as a command prints.
MOST_DIGITS = 4
NEARLY_NONE = 0.1
TOO_LOW = "Too low"


def band_of(alpha: float) -> str:
    alpha = round(alpha, MOST_DIGITS)
    return "Reliable" if alpha >= RELIABLE else "Tentative" if alpha >= TENTATIVE else TOO_LOW


@dataclass(frozen=True)
class CriterionAgreement:
    alpha: Estimate
    exact: float | None
    """The share of pairs of ratings of one item that are the same."""
    exact_interval: Estimate
    within_one: Estimate
    gwet: Estimate
    units: int
    """Each option or entry that is answered by itself is a unit."""
    items: int
    cases: int
    provisional: bool
    reading: str
    ordered: bool
    """Whether answers can be nearer or further. Gwet's coefficient is then AC2, and otherwise AC1."""
    confused: list[ConfusedOptions]
    options: dict[str, Estimate]
    """Alpha for each option that is answered by itself."""
    marked_f1: Estimate | None = None
    """For marks in the text, how far reviewers marked the same characters."""
    point: float = 1
    """The gap that `within_one` allows."""

    @property
    def digits(self) -> int:
        """The fewest decimals, from two, at which alpha does not round into another band."""
        alpha = self.alpha.value or 0
        return next(n for n in range(2, MOST_DIGITS + 1) if band_of(round(alpha, n)) == band_of(alpha))


@dataclass(frozen=True)
class QueueAgreement:
    criteria: dict[str, CriterionAgreement]
    left_share: Estimate | None
    """For pairs, the share of votes that went to the left side. A tie counts half, so 0.5 is no bias."""
    ratings: int

    @property
    def measured(self) -> bool:
        return any(each.units for each in self.criteria.values())

    @property
    def gwet_names(self) -> list[str]:
        return sorted({"AC2" if each.ordered else "AC1" for each in self.criteria.values()})


def _reading(found: Agreement) -> str:
    if found.alpha.value is None:
        return (
            "100% agreement; alpha undefined: no variation"
            if found.exact.value == 1
            else "Not measured: no item rated twice"
        )
    band = band_of(found.alpha.value)
    if not found.skewed:
        return band
    if found.differing <= NEARLY_NONE * found.ratings:
        return f"{band}, but nearly all ratings are the same"
    return f"{band}, on only {found.ratings} ratings"


def _rated_twice(items: np.ndarray, codes: np.ndarray) -> int:
    answered = items[~np.isnan(codes).all(axis=1)]
    return int((np.unique(answered, return_counts=True)[1] > 1).sum())


def agreement_among(queue: Queue, votes: Votes) -> QueueAgreement:
    criteria = {}
    for name, parts in votes.parts.items():
        criterion, width = queue.rubric_spec.by_name[name], len(parts.keys)
        # Each part of an item is a unit of its own.
        found = agreement(
            (votes.items[:, None] * width + np.arange(width)).ravel(),
            parts.codes.ravel(),
            np.repeat(votes.cases, width),
            categories=criterion.points,
            level=criterion.level or "nominal",
            point=criterion.point,
        )
        criteria[name] = CriterionAgreement(
            found.alpha,
            found.exact.value,
            found.exact,
            found.within_one,
            found.gwet,
            found.units,
            _rated_twice(votes.items, parts.codes),
            found.cases,
            found.provisional,
            _reading(found),
            criterion.level != "nominal",
            confused_options(criterion, votes),
            alpha_by_option(criterion, votes),
            marked_f1=marked_f1(criterion, votes),
            point=criterion.point,
        )
    left = unit_mean(for_the_left(votes), votes.cases, 0, 1) if queue.pairwise else None
    return QueueAgreement(criteria, left, len(votes.items))


def for_the_left(votes: Votes) -> np.ndarray:
    return np.where(votes.swapped, 1 - votes.wins, votes.wins)


@until_ratings_change
def agreement_of(queue: Queue) -> QueueAgreement:
    return agreement_among(queue, votes_of(queue))


def unmeasured_note(queue: Queue) -> str:
    """For figures that rest on single reviews alone. Elsewhere no item settles until it has two."""
    if queue.reviews > 1:
        return ""
    twice = ratings_in(queue).independent().values("item").annotate(given=Count("pk")).filter(given__gt=1)
    return "" if twice.exists() else RATED_ONCE


def low_agreement(queue: Queue) -> dict[str, float] | None:
    """None where it was not measured."""
    if unmeasured_note(queue):
        return None
    alphas = {name: found.alpha.value for name, found in agreement_of(queue).criteria.items()}
    return {name: alpha for name, alpha in alphas.items() if alpha is not None and band_of(alpha) == TOO_LOW}
