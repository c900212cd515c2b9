"""Whether two models' win rates can be compared. One that met weaker opponents wins more without being better."""

import numpy as np

from grading.scores.evidence import RunEvidence
from grading.stats.arrays import Floats, Ints, Mask

CHANCE = 0.01
EACH_OTHER = -1


def comparable_pairs(first: RunEvidence, second: RunEvidence) -> tuple[Mask, Mask] | None:
    """The pairs in which the two met each other, or met the same opponent on the same case.

    None if all of their pairs will do, because their opponents differ no more than a random sample's would.
    """
    ours, theirs = _meetings(first, second), _meetings(second, first)
    on_shared_cases = (ours[np.isin(ours[:, 0], theirs[:, 0])], theirs[np.isin(theirs[:, 0], ours[:, 0])])
    if not _differ(*(each[:, 1] for each in on_shared_cases)):
        return None
    return _among(first, second, theirs), _among(second, first, ours)


def met_different_opponents(first: RunEvidence, second: RunEvidence, cases: Mask | None = None) -> bool:
    """Beyond chance, on these cases or on all of theirs."""
    ours, theirs = _meetings(first, second), _meetings(second, first)
    return _differ(*(each[:, 1] if cases is None else each[cases[each[:, 0]], 1] for each in (ours, theirs)))


def fell_behind(own: RunEvidence, other: RunEvidence) -> bool:
    """Whether raters went on with the other model for too many cases for this one to have missed them by chance.

    The other's further cases then lack this opponent, which biases their gap long before the mix of opponents shows it.
    """
    both = own.answered & other.answered
    reached = np.bincount(own.case[own.reached], minlength=len(both)) > 0
    so_far, further = reached[both & own.passed], reached[both & other.passed & ~own.passed]
    return bool(len(so_far) and not further.any() and (1 - so_far.mean()) ** len(further) < CHANCE)


def pair_weights(own: RunEvidence) -> Floats:
    """The pairs of a meeting share one weight, so that an opponent with more repeats counts no more."""
    meeting = _meeting_numbers(own)
    return 1 / np.bincount(meeting)[meeting]


def _meeting_numbers(own: RunEvidence) -> Ints:
    """For each pair. A meeting is a case and an opponent, and has a pair for each repeat."""
    return np.unique(own.case * (own.opponent.max(initial=0) + 1) + own.opponent, return_inverse=True)[1]


def _pairs(own: RunEvidence, other: RunEvidence) -> Ints:
    """The case and the opponent of each pair."""
    return np.column_stack([own.case, np.where(own.opponent == other.run.pk, EACH_OTHER, own.opponent)])


def _meetings(own: RunEvidence, other: RunEvidence) -> Ints:
    """Those that people have voted on or skipped. An interval allows for any outcome of the skipped ones.

    Repeats are drawn together, so counting each would make a chance difference in opponents look real.
    """
    reached = own.reached
    _, once = np.unique(_meeting_numbers(own)[reached], return_index=True)
    return _pairs(own, other)[reached][once]


def _among(own: RunEvidence, other: RunEvidence, meetings: Ints) -> Mask:
    wanted = set(map(tuple, meetings.tolist()))
    return np.array([tuple(pair) in wanted for pair in _pairs(own, other).tolist()], dtype=bool)


def _differ(ours: Ints, theirs: Ints) -> bool:
    """Pearson's test of whether two lists of opponents have the same mix."""
    opponents, places = np.unique(np.append(ours, theirs), return_inverse=True)
    counts = np.array([np.bincount(part, minlength=len(opponents)) for part in np.split(places, [len(ours)])])
    if len(opponents) < 2 or not counts.any(axis=1).all() or (counts[0] == counts[1]).all():
        return False
    from scipy.special import chdtrc

    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return bool(chdtrc(len(opponents) - 1, ((counts - expected) ** 2 / expected).sum()) < CHANCE)
