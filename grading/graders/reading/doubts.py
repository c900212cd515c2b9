"""Whether a grade rests on a guess at which answer a reply gives.

The rules that pick an answer out of prose will always misread some replies. The tests here are kept apart from those
rules, and err towards doubt: that widens an interval, and never changes a score.
"""

import re
from collections.abc import Callable

import regex

from grading.graders.reading import languages
from grading.graders.reading.prose import SENTENCE_END, bare, first_clause, without_pleasantries
from grading.graders.reading.statements import PAUSE, Statement, not_withdrawn, statements

Gives = Callable[[str], bool]
"""Whether the right answer is anywhere in a passage."""

RETHINK = re.compile(
    r"(?:^|(?<=[.,!?…—] )|(?<=[。，！？]))[¡*]*+(?:(?:but |oh,? |no,? )?(?:wait|hold on|hmm+|oops|sorry|actually"
    r"|correction|edit|let me re\w+|on (?:second thoughts?|reflection)|thinking (?:again|more|it over))\b"
    rf"|(?:{languages.WAIT}|{languages.CORRECTION}){PAUSE})",
    re.IGNORECASE | re.MULTILINE,
)
# A line that ends in a colon belongs with what follows it, and a "but" with the clause that it takes back.
BUT = rf"[.,;]?\s(?:but|however|{languages.BUT})\b"
CLAUSE = re.compile(
    rf"(?>(?:(?!{BUT})(?::\s*+|[.,;!?](?=\S)|[^.,;!?。\n]))*)(?:{BUT})?",
    re.IGNORECASE,
)
RESERVATION = re.compile(
    rf"n['’]t\b|\b(?:not|cannot|never|hardly|far from|at (?:least|most)|but|however|unlike|except"
    rf"|wrong|incorrect|rules? out|{languages.BUT})\b",
    re.IGNORECASE,
)
DECLINING = re.compile(
    r"\b(?:no idea|not (?:sure|know|enough)|don['’]t know|I can(?:not|['’]t)|unable|unknown|none of)\b",
    re.IGNORECASE,
)
# "If the answer is 4", "How I got this answer:" and "The usual answer is 4" only speak of one.
SPEAKS_OF_ONE = re.compile(
    r"\b(?:(?:if|whether|suppose|this|that|your) (?:the )?|(?:the|an?) (?!final|correct|right|best)\w+ )"
    r"answer\b[^.!?\n]*\Z",
    re.IGNORECASE,
)
TWO_ANSWERS = re.compile(
    rf"(\S{{1,30}}?)(?<!,)(?: \(?(?:or|{languages.OR})(?: maybe)? |或者?|还是|または)(\S{{1,30}})\Z"
)
WORD = regex.compile(r"[\p{Han}\p{Hiragana}]|[\w--\p{Han}\p{Hiragana}]+", regex.V1)
EMPTY_WORDS = frozenset(
    "a an the it its s that this is are was were be would of in by so therefore thus "  # noqa: SIM905
    "which who what answer correct option choice".split()
)
GREETING = re.compile(r"(?i)\A(?:(?:sure|certainly|of course|absolutely|(?:great|good) question)[!.,]\s*)+")
ASIDE = re.compile(r" \([^()\0]*\)|(?<=\0),? (?:an?|which|who|since|because)\b[^,;]*")
PART_END = re.compile(rf"[,;]\s|[，；]|\s[(—–-]|—|\s(?:and|but|while|whereas|{languages.BUT})\s")
MOVES_ON = re.compile(rf";|\b(?:so|but|while|whereas|(?:al)?though|{languages.BUT})\b")
REFERS_TO_THE_QUESTION = re.compile(r"(?:It|That|This|They|He|She|I)\b")
SAYS_MORE_OF_IT = re.compile(r"(?:He|She|They|His|Her|Its|Their)\b|It (?!is\b)")
ABBREVIATION_END = re.compile(r"(?<=[A-Z])\.(?= [a-z])")
HEARSAY = re.compile(
    r"\b(?:many|some|people|often|common|popular|might|may|tempting|mistak|confus|assum|guess|thought|seem"
    r"|once|former|until|used to|originally|at first|while|although|if)(?:e|e?n?ly|ed|en|s|ing)?\b"
)


def marks(text: str) -> list[Statement]:
    """Each "Answer: X" or the like. There are none if the model thinks again after the last."""
    found = [one for one in statements(text) if not SPEAKS_OF_ONE.search(text[: one.start][-40:])]
    return [] if found and RETHINK.search(text, found[-1].start) else found


def is_marked_by_bold(bold: str, text: str, question: str) -> bool:
    """Bold may stress anything. It marks the answer if it has a line to itself, or answers in the question's words.

    Such a sentence adds no word of its own, and no other has as many of the question's. "It is **X**" must come first.
    """
    text = not_withdrawn(without_pleasantries(text)).strip(" .,:!\n")
    if any(bare(line.lstrip("# ")) == bare(bold) for line in text.splitlines()):
        return True
    asked, span = _words(question), f"**{bold}**"
    # The bold text may hold a full stop, as in "B. Paris".
    sentences = SENTENCE_END.split(text.replace(span, "\0"))
    closest = max((_echo(one, asked) for one in sentences if "\0" not in one), default=0)
    for place, clause in enumerate(map(first_clause, sentences)):
        words = _words(clause)
        is_closest = _echo(clause, asked) > closest or (place == 0 and not (words and closest))
        if "\0" in clause and words <= asked and is_closest:
            return True
    return False


def opens_with_bold(bold: str, text: str, question: str) -> bool:
    """Whether the reply begins by giving this, as in "It was written by **X** in 1813".

    That is weaker than a mark, so it only settles a pass: an aside is seldom both in bold and the right answer.
    """
    text = GREETING.sub("", not_withdrawn(without_pleasantries(text)).strip(" .,:!\n"))
    first, *later = SENTENCE_END.split(ABBREVIATION_END.sub("", text.replace(f"**{bold}**", "\0")))
    asked, parts = _words(question), PART_END.split(ASIDE.sub("", first))
    place = next((at for at, part in enumerate(parts) if "\0" in part), None)
    if place is None or set(HEARSAY.findall(" ".join(parts[: place + 1]).casefold())) - asked:
        return False
    # What only repeats the question, as in "In Peru, the capital is **Lima**", gives no other answer.
    earlier = {one for one in parts[:place] if not _words(one) <= asked}
    opening = " ".join(one for one in parts[: place + 1] if one not in earlier)
    later = [one for one in later if one and "\0" not in one and bold.casefold() not in one.casefold()]
    closest = max((_echo(one, asked) for one in [*earlier, *parts[place + 1 :], *later]), default=0)
    if (echo := _echo(opening, asked)) or closest or earlier:
        return echo > closest or (echo == closest > 1 and _words(opening) <= asked)
    says_one_thing = not MOVES_ON.search(first) and all(map(SAYS_MORE_OF_IT.match, later))
    return says_one_thing or bool(REFERS_TO_THE_QUESTION.match(opening))


def _echo(text: str, asked: set[str]) -> int:
    """How many of the question's words it has. Any step of the working may repeat the question's numbers."""
    return sum(not word.isdecimal() for word in _words(text) & asked)


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.casefold())) - EMPTY_WORDS


def may_be_right(passage: str, gives: Gives, *, unread: bool = False) -> bool:
    """For a reply that failed. `passage` must hold its answer, and is `unread` if it has none of the kind wanted.

    A plain "A or B" is surely wrong, and so is "I don't know".
    """
    if not gives(passage):
        return unread and bool(passage.strip()) and not DECLINING.search(passage)
    two = TWO_ANSWERS.search(first_clause(passage.strip())[-80:])
    return not (two and (gives(two[1]) or gives(two[2])) and not gives(passage.replace(two[0], " ")))


def may_be_wrong(text: str, gives: Gives, *, is_marked: bool) -> bool:
    """For a reply that passed: whether it thinks again after the right answer, or gives that only with reservations."""
    if (rethinks := list(RETHINK.finditer(text))) and not gives(text[rethinks[-1].end() :]):
        return True
    if is_marked or not RESERVATION.search(text):
        return False
    return not gives("\n".join(one for one in CLAUSE.findall(text) if not RESERVATION.search(one)))
