"""The choice grader: which one of several labels an answer commits to."""

import re
from collections.abc import Set

from grading.graders.interface import Answer, Case, Grade, expected_texts, verdict
from grading.graders.reading.doubts import (
    BUT,
    RESERVATION,
    RETHINK,
    is_marked_by_bold,
    marks,
    may_be_right,
    may_be_wrong,
    opens_with_bold,
)
from grading.graders.reading.prose import (
    SECOND_THOUGHT,
    SENTENCE_END,
    bare,
    denied,
    first_clause,
    is_asserted,
    normal,
    occurrences,
    only_bold,
    unbolded,
    without_pleasantries,
)
from grading.graders.reading.statements import not_withdrawn, stated_answer, statements
from suites.cases.spec import Spec, Text, Texts

# "A good guess", "I think" and "no doubt" name no choice; "A is right" and "A or B" do.
AS_A_WORD = re.compile(r"(?:'| (?!(?:is|and|or|because|since|seems|fits|looks)\b)[a-z\d])")
INTRODUCED = re.compile(r"(?:option|choice|choose|pick|with|is) \Z", re.IGNORECASE)
LEADING_LABEL = re.compile(r"\W*([^\W_][\w -]{0,40}?)[*\"]*(?:[).:,!]|\s[—–-]\s|$)(?!\d)")
# The C of "18 C" is a unit, and the E of "W = \Delta E" a variable.
IN_A_FORMULA = re.compile(r"(?:\d ?|° ?|[=+×^_] ?|\\[A-Za-z]+ )\Z")
OFFERED_TOO = re.compile(r"(?:\b(?:or|and|also)|[/&]) ?[(*]*(\w+)\b(?! (?:is|are|was|were)\b| [a-z]{3})")
LIST_ITEM = re.compile(r"(?<!\S)\(?(\w)[.)] ")
LATEX_TEXT = re.compile(r"\\(?:text(?:bf)?|math(?:rm|bf))\{([^{}]*)\}")
# An item with a tick or a verdict is more than a remark on its choice.
BULLET = re.compile(
    r"^(?!.*(?:[✅✓✔]|\b[Cc]orrect\b))(?: *(?:[-*•]|\d+\.) |\*\*[^*\n]+\*\* ?[–—:-] ).*", re.MULTILINE
)
OFFERED = re.compile(r"(?<!\S)\(?([A-Z])[).:] (.{1,200}?)(?=[ ,;]+\(?[A-Z][).:] |$)", re.MULTILINE)
FIELD_NAME = re.compile(r"\A[#* ]*\w+(?: \w+)?\**:\** ")
A_REMARK = re.compile(r"\s*\S+ (?:is|would)\b")
VERDICT = re.compile(r" is ([^\s.]{1,30})\.\Z")
SHORT_LINE = 6
NONE_OF_THEM = re.compile(r"\W*(?:none|neither)\b", re.IGNORECASE)


class ChoiceOptions(Spec):
    choices: dict[Text, Text] | list[Text] = ["A", "B", "C", "D", "E"]
    expected: Texts | None = None
    extract: str | None = None


def choice(case: Case, answer: Answer, options: ChoiceOptions) -> Grade:
    choices = options.choices if isinstance(options.choices, dict) else dict.fromkeys(options.choices, "")
    expected = {label_named(text, choices) for text in expected_texts(options.expected, case)}
    if None in expected:
        raise ValueError(f"The expected answer is not one of the choices: {', '.join(choices)}.")
    chosen = _chosen(answer.text, choices, options.extract)
    passed = len(chosen) == 1 and chosen <= expected
    unclear = options.extract is None and _is_unclear(answer.text, case.prompt, choices, chosen, expected)
    reason = {0: "names no choice", 1: "is another choice"}.get(len(chosen), "names several choices")
    return verdict(passed, f"The answer {reason}.", unclear=unclear, found=sorted(chosen))


def _is_unclear(
    text: str, question: str, choices: dict[str, str], chosen: set[str], expected: Set[str | None]
) -> bool:
    if label_named(text, choices):
        return False
    # A reply may give a choice's words without its label, and the suite need not list those.
    offered = dict(OFFERED.findall(question))
    worded = {label: words or bare(offered.get(label, "")) for label, words in choices.items()}

    def gives(passage: str) -> bool:
        return not expected.isdisjoint(_mentioned(passage, worded) | _leading(passage, worded))

    # Replies go through the other choices after their own, so a marked or opening choice stands alone.
    clauses = (LATEX_TEXT.sub(r"\1", first_clause(mark.text)) for mark in marks(text))
    marked = [clause for clause in clauses if _mentioned(clause, choices) or _leading(clause, choices)]
    opening, *others = (_leading(line, choices) for line in [*text.strip().splitlines(), ""])
    opens = len(chosen) == 1 and opening == chosen and not any(others) and not A_REMARK.match(text)
    bold = only_bold(text) or ""
    in_bold, stem = _leading(bold.removeprefix("Option "), worded) == chosen, OFFERED.sub("", question)
    is_bold = in_bold and is_marked_by_bold(bold, text, stem)
    # A verdict may be about something else, unless it is in the question's own words.
    subject = set(re.findall(r"\w{4,}", text.partition(" is ")[0].lower()))
    is_to_the_point = subject <= set(re.findall(r"\w+", question.lower()))
    apart = _standing_alone(text, choices) or (is_to_the_point and _opening_verdict(text, choices))
    stands_apart = len(chosen) == 1 and (is_bold or apart == chosen)
    if (opens or stands_apart) and not marked and not RETHINK.search(text):
        marked = [*chosen]
    if len(chosen) != 1 or not chosen <= expected:
        last = re.findall(r"[^\s,./*()&]+", marked[-1] if marked else text)
        only_lists_choices = (
            len(chosen) > 1 and len(last) > 1 and all(label_named(word, choices) for word in last)
        )
        unread = not marked and (not chosen or (len(chosen) > 1 and bool(RESERVATION.search(text))))
        return not only_lists_choices and may_be_right("\n".join(marked) or text, gives, unread=unread)
    stands_out = bool(marked)
    # The other choices' words come up in the reasoning that leads to a closing label.
    ends_on_it = label_named("".join(text.split()[-1:]).strip("()."), choices) in chosen
    leads = stands_out or (in_bold and opens_with_bold(bold, text, stem))
    has_rivals = not leads and bool(_mentioned(text, choices if ends_on_it else worded) - chosen)
    return (
        has_rivals
        or not gives(LATEX_TEXT.sub(r"\1", text))
        or may_be_wrong(text, gives, is_marked=stands_out)
    )


def label_named(text: str, choices: dict[str, str]) -> str | None:
    """The label, where the text is nothing but a label or a choice's own words."""
    key = bare(text).casefold()
    by_label = (label for label in choices if label.casefold() == key.strip("()[]"))
    by_words = (label for label, words in choices.items() if words and bare(words).casefold() == key)
    return next(by_label, None) or next(by_words, None)


def _chosen(text: str, choices: dict[str, str], pattern: str | None) -> set[str]:
    if pattern is None:
        text = not_withdrawn(without_pleasantries(text))
    for stated in reversed(statements(text) if pattern is None else [stated_answer(text, pattern)]):
        said = LATEX_TEXT.sub(r"\1", stated.text).replace("\\ ", " ") if stated else ""
        chosen = _leading(said, choices) or _mentioned(first_clause(said), choices)
        if chosen or pattern is not None or not said.strip() or NONE_OF_THEM.match(said):
            return chosen
        # A box that names no choice holds some working, and leaves an earlier statement standing.
        if not (stated and stated.boxed):
            break
    if (bold := only_bold(text)) and (chosen := _leading(bold, choices) or _mentioned(bold, choices)):
        return chosen
    if chosen := _standing_alone(text, choices) or _opening_verdict(text, choices):
        return chosen
    # A list that goes through the choices often sets each in bold, and so does other emphasis.
    prose = unbolded(BULLET.sub("", text), lambda span: not _leading(span, choices))
    if (bold := only_bold(prose)) and (is_asserted(bold, prose) or not BULLET.search(text)):
        return _leading(bold, choices)
    leading = [_leading(line, choices) for line in text.strip().splitlines()]
    if leading and len(named := set().union(*leading)) == 1 and (leading[0] or leading[-1]):
        return named
    return _mentioned(text, choices)


def _standing_alone(text: str, choices: dict[str, str]) -> set[str]:
    """The one choice that has a paragraph to itself, as in "B. Paris" or "Sentiment: neutral"."""
    lines = [bare(FIELD_NAME.sub("", one.strip())) for one in text.split("\n\n") if "\n" not in one.strip()]
    named = [line for line in lines if _leading(line, choices)]
    if not any(len(line.split()) <= SHORT_LINE and not A_REMARK.match(line) for line in named):
        return set()
    found = {label for line in named for label in _leading(line, choices) | _mentioned(line, choices)}
    return found if len(found) == 1 else set()


def _opening_verdict(text: str, choices: dict[str, str]) -> set[str]:
    """The choice in a first sentence such as "It is neutral.", unless a "but" or another verdict follows."""
    first, *others = SENTENCE_END.split(text.strip())
    verdict = VERDICT.search(first)
    if not (verdict and label_named(verdict[1], choices)) or re.search(BUT, text, re.IGNORECASE):
        return set()
    found = _mentioned(" ".join([first, *(" ".join(one.split()[-2:]) for one in others)]), choices)
    return found if len(found) == 1 else set()


def _leading(line: str, choices: dict[str, str]) -> set[str]:
    """The label that opens a line, as in "B) Paris" or "No, it is not", unless others are offered with it."""
    if label := label_named(line, choices):
        return {label}
    match = LEADING_LABEL.match(line)
    if match is None or (label := label_named(match[1], choices)) is None or denied(line, *match.span(1)):
        return set()
    rest = line[match.end() :]
    others = _mentioned(first_clause(rest), choices) - {label}
    if SECOND_THOUGHT.match(rest) or re.match(r"\W*and\b", rest):
        return {label} | _mentioned(rest, choices)
    if label_named(first_clause(rest.strip()), choices) or (len(label) == 1 and match[0].endswith(",")):
        return {label} | others
    # What follows "D." or "D)" is the choice's own words or a remark, unless it offers or lists further choices.
    offered = {label_named(word, choices) for word in OFFERED_TOO.findall(first_clause(rest))}
    listed = set(LIST_ITEM.findall(rest)) & choices.keys() - {label}
    return {label} | (others & offered if len(label) == 1 else set()) | (listed if len(listed) > 1 else set())


def _mentioned(text: str, choices: dict[str, str]) -> set[str]:
    text = normal(text)
    spans = [
        (label, start, end)
        for label, words in choices.items()
        for phrase in filter(None, (label, words))
        for start, end in occurrences(phrase, text, ignore_case=len(phrase) > 1)
        if not _is_no_label(text, start, end)
    ]
    # "Supported" inside "not supported" is no mention of its own.
    distinct = sorted(set(spans), key=lambda span: (span[1], -span[2]))
    reach, found = 0, set()
    for label, start, end in distinct:
        if end > reach and not denied(text, start, end):
            found.add(label)
        reach = max(reach, end)
    return found


def _is_no_label(text: str, start: int, end: int) -> bool:
    in_a_formula = (
        IN_A_FORMULA.search(text[max(0, start - 12) : start]) or text[end : end + 2].strip()[:1] == "="
    )
    if end - start == 1 and text[start].isalpha() and in_a_formula:
        return True
    introduced = INTRODUCED.search(text[max(0, start - 10) : start])
    words = ("A", "I", "a", "no") if start else ("A", "I", "a")
    return text[start:end] in words and not introduced and bool(AS_A_WORD.match(text, end))
