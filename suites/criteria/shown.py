"""What someone had before them when they answered, or has as they read an answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evalsite.text.positions import MaskedText, Replacement

Case = Any
"""A row of `suites.models.cases`, which cannot be imported here: the models import the types."""


def _nothing() -> tuple[Case, Sequence[Any]]:
    raise LookupError("Showing a stored answer must need neither its case nor its outputs.")


@dataclass(frozen=True)
class Shown:
    """The case and outputs are loaded on first use, so a type that ignores them costs no query."""

    load: Callable[[], tuple[Case, Sequence[Any]]] = _nothing
    """Gives the case, and its outputs from left to right."""
    swapped: bool = False
    """Whether a pair's `b` is on the left."""
    hide: Callable[[str], str] = str
    """Masks what this person may not read."""
    names_in: Callable[[str], Sequence[Replacement]] | None = None
    """Finds what is masked in the outputs that this person reads. Where it is given, so is `load`."""
    for_judge: bool = False

    @cached_property
    def _loaded(self) -> tuple[Case, Sequence[Any]]:
        return self.load()

    @property
    def was_loaded(self) -> bool:
        """Whether anything has looked at the case or the outputs."""
        return "_loaded" in vars(self)

    @property
    def case(self) -> Case:
        return self._loaded[0]

    @property
    def texts(self) -> list[str]:
        """The outputs as they are stored, unmasked."""
        return [output.text for output in self._loaded[1]]

    @property
    def as_stored(self) -> bool:
        """Whether this is a lead or a file, which has the outputs whole and unmasked."""
        return not (self.names_in or self.for_judge)

    @cached_property
    def start(self) -> int:
        """Where this person begins to read the first output. Raters and judges begin after any reasoning."""
        return 0 if self.as_stored else len(self.texts[0]) - len(self._loaded[1][0].answer)

    @cached_property
    def output(self) -> MaskedText:
        """The first output from `start` on, both as it is stored and as this person reads it."""
        text = self.texts[0][self.start :]
        return MaskedText(text, self.names_in(text) if self.names_in else ())

    @property
    def answer(self) -> MaskedText:
        """`output`, without its reasoning even for a lead."""
        return MaskedText(self._loaded[1][0].answer) if self.as_stored else self.output
