"""Refusing a file of ratings, by people or by judges, whose blank cells may mean "no fault".

Read as "cannot judge", they would leave only the outputs with faults in the figures, and make every fault look common.
"""

from collections import Counter
from collections.abc import Mapping

from evalsite.errors import Refusal
from evalsite.files.tables.rows import Row
from suites.rubrics.spec import Rubric

# A few blanks may really mean "cannot judge".
FEW_BLANKS, FEW_BLANKS_SHARE = 5, 0.1
EVERYONE = ""


class BlankFindings:
    """Counts for the whole file and for each rater, since one may write [] where another leaves a blank."""

    def __init__(self, rubric: Rubric) -> None:
        self.names = [each.name for each in rubric.criteria if each.lists_findings and not each.applies_to]
        self._rows, self._blanks = Counter[str](), Counter[tuple[str, str]]()
        self._spelt_out: set[tuple[str, str]] = set()
        self._first_blank: dict[tuple[str, str], int] = {}

    def count(self, row: Row, rater: str, answers: Mapping[str, object]) -> None:
        for who in (EVERYONE, rater):
            self._rows[who] += 1
            for name in self.names:
                if answers.get(name) is None and not row.text(name).strip():
                    self._blanks[who, name] += 1
                    self._first_blank.setdefault((who, name), row.line)
                elif not answers.get(name):
                    self._spelt_out.add((who, name))

    def check(self) -> None:
        for (who, name), blanks in self._blanks.items():
            rows = self._rows[who]
            if (
                max(FEW_BLANKS, FEW_BLANKS_SHARE * rows) < blanks < rows
                and (who, name) not in self._spelt_out
            ):
                # A job stores its error, and erasure would not find a name there.
                whose = "" if who == EVERYONE else f" by the rater of line {self._first_blank[who, name]}"
                raise Refusal(
                    f"{name} is blank in {blanks:,} of {rows:,} rows{whose}, and it is not clear what that means. "
                    'Write [] where the rater found nothing, and the text "null" where they could not judge.'
                )
