"""Keeping an old file from bringing an erased rater back as a second person, who would agree with themselves.

Erasure keeps no trace of the name, so the rater is known only by their answers.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from annotation.models.queues import Queue
from annotation.rating.answers import Checked
from annotation.rating.participants import ERASED_NAME, people_who_rate
from evalsite.errors import Refusal

Turn = tuple[int, int, str]
"""The item, its round, and the kind of seat."""


def refuse_erased_raters(
    queue: Queue, ratings: Mapping[tuple[int, int, str, str], Checked], lines: Iterable[tuple[str, int]]
) -> None:
    """`ratings` are the queue's and the file's, by item, round, rater and kind. `lines` has each new row's rater."""
    raters = queue.project.raters.values_list("name", flat=True)
    if not (erased := list(raters.filter(name__regex=ERASED_NAME))):
        return
    known = {*raters, *(person.username for person in people_who_rate(queue.project))}
    strangers = {name: line for name, line in lines if name not in known}
    given: dict[str, dict[Turn, Checked]] = defaultdict(dict)
    for (item, number, name, kind), answer in ratings.items():
        given[name][item, number, kind] = answer
    for name, line in strangers.items():
        for stand_in in erased:
            fewer, more = sorted((given[name], given[stand_in]), key=len)
            if fewer and all(_same(queue, answer, more.get(turn)) for turn, answer in fewer.items()):
                # A job stores its error, so this must not hold the name.
                raise Refusal(
                    f"Line {line}: this rater's answers are those of {stand_in}, whose name was erased, and would "
                    f"count twice. Call the rater {stand_in} in the file, or take their rows out. "
                    "If this is someone else, invite them to the project first."
                )


def _same(queue: Queue, one: Checked, other: Checked | None) -> bool:
    """Erasure may have rewritten comments and critiques, so those are not compared."""
    if other is None:
        return False
    written = {each.name for each in queue.rubric_spec.criteria if each.in_own_words}
    first, second = (
        Checked({name: answer for name, answer in each.scores.items() if name not in written}, "")
        for each in (one, other)
    )
    return first.matches(second, queue.rubric_spec)
