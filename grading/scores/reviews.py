"""What estimates must know of a queue beyond its evaluations: open items, and items rated out of turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from suites.criteria.answers import Answers

SKIPPED_NOTE = (
    "Raters skipped items that no one has rated yet. Intervals allow for any answer on those, so have them rated "
    "or resolve them."
)


@dataclass(frozen=True)
class OpenItem:
    """An output, pair or case that is not settled, and whose reviews count in estimates until it is."""

    unit: int
    reviews: Sequence[Answers]
    disputed: bool
    earlier: Mapping[str, float | None] | None = None
    """For a reopened item with no reviews that count yet, the scores that it was settled on."""

    @property
    def skipped(self) -> bool:
        """Whether raters skipped it and left nothing that counts, so that its score could be anything."""
        return not self.reviews and self.earlier is None


@dataclass(frozen=True)
class OutOfTurn:
    """The outputs, pairs or cases that a file or a lead rated ahead of the random order, perhaps for their quality."""

    waiting: frozenset[int] = frozenset()
    """Left out until the order reaches them, since enough were rated in turn."""
    counted: frozenset[int] = frozenset()
    """Counted for want of a random sample."""
    chosen: frozenset[int] = frozenset()
    """Both of those, and the others that a file or a lead rated beside them, which the order has since passed."""


def out_of_turn_notes(waiting: int, counted: int) -> Iterator[str]:
    ahead = "Items that a file, a lead or an earlier queue rated ahead of this queue's random order"
    if waiting:
        yield f"{ahead} could bias the figures, and count once the raters get that far: {waiting:,}."
    if counted:
        yield (
            f"{ahead} may not be typical: {counted:,}. So the figures speak only for the rated cases. "
            "Have the queue's next cases rated."
        )
