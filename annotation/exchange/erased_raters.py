"""Keeping an old file from bringing an erased rater back as a second person, who would agree with themselves.

Erasure keeps no trace of the name, so the rater is known only by their answers.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from annotation.models.queues import Queue
from annotation.rating.answers import Checked
from annotation.rating.participants import ERASED_NAME, people_who_rate
from evalsite.errors import Refusal

Turn = tuple[int, int, str]
"""The item, its round, and the kind of seat."""
TELLING_ANSWERS = 10
"""Two people may well agree on fewer answers than this."""


def refuse_erased_raters(
    queue: Queue,
    ratings: Mapping[tuple[int, int, str, str], Checked],
    lines: Iterable[tuple[str, int]],
    named: Collection[str],
) -> None:
    """`ratings` are the queue's and the file's, by item, round, rater and kind. `lines` has each new row's rater.

    An erased rater whom the file has `named` by their made-up name is not looked for.
    """
    raters = queue.project.raters.values_list("name", flat=True)
    if not (erased := [name for name in raters.filter(name__regex=ERASED_NAME) if name not in named]):
        return
    known = {*raters, *(person.username for person in people_who_rate(queue.project))}
    strangers = {name: line for name, line in lines if name not in known}
    given: dict[str, dict[Turn, Checked]] = defaultdict(dict)
    for (item, number, name, kind), answer in ratings.items():
        given[name][item, number, kind] = answer
    likeness = {
        (name, each): _likeness(queue, given[name], given[each]) for name in strangers for each in erased
    }
    if any(likeness.values()):
        name, stand_in = max(likeness, key=likeness.__getitem__)
        # A job stores its error, so this must not hold the name.
        raise Refusal(
            f"Line {strangers[name]}: this rater's answers are those of {stand_in}, whose name was erased, and would "
            f"count twice. Call the rater {stand_in} in the file, or take their rows out. "
            "If this is someone else, invite them to the project first."
        )


def _likeness(queue: Queue, one: Mapping[Turn, Checked], other: Mapping[Turn, Checked]) -> float:
    """The share of the busier rater's work that the other repeats, or 0 if they may well be two people."""
    fewer, more = sorted((one, other), key=len)
    if not fewer or not all(_same(queue, answer, more.get(turn)) for turn, answer in fewer.items()):
        return 0
    share = len(fewer) / len(more)
    answers = len(fewer) * sum(not each.in_own_words for each in queue.rubric_spec.criteria)
    return share if share >= 0.5 or answers >= TELLING_ANSWERS else 0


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
