"""Graders that look for text: exact, contains, regex and ordered_parts."""

import unicodedata
from typing import Annotated, Self

import regex
from pydantic import Field, model_validator

from grading.graders.interface import Answer, Case, Grade, expected_texts, share, verdict
from grading.graders.reading import languages
from grading.graders.reading.doubts import (
    is_marked_by_bold,
    marks,
    may_be_right,
    may_be_wrong,
    opens_with_bold,
)
from grading.graders.reading.fences import fenced_blocks
from grading.graders.reading.latex import is_latex, respelled, with_factorials
from grading.graders.reading.prose import (
    PATTERN_SECONDS,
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
from grading.graders.reading.statements import is_description, not_withdrawn, stated_answer, taken_back
from suites.cases.spec import Spec, Texts

SHOWN = 200
FIELD = regex.compile(r"\*\*([^*:\n]+)(?::\*\*|\*\*:) (.+)")
EMOJI = regex.compile(r"(?<=\S) [\p{Emoji_Presentation}\ufe0f--❌❓]++\Z", regex.V1)
CLOSING = regex.compile(rf"(?:{languages.CLOSING})\W*\Z")


class ExactOptions(Spec):
    expected: Texts | None = None
    ignore_case: bool = True
    strict: bool = False
    extract: str | None = None

    @model_validator(mode="after")
    def _one_reading(self) -> Self:
        if self.strict and self.extract is not None:
            raise ValueError("`strict` compares the whole output, so it cannot go with `extract`")
        return self


def exact(case: Case, answer: Answer, options: ExactOptions) -> Grade:
    expected = expected_texts(options.expected, case)
    said = answer.text if options.strict or options.extract else _to_the_point(answer.text, case.prompt)
    readings = [answer.text] if options.strict else _readings(said, options.extract)
    if said != answer.text:
        readings = _readings(answer.text, None) + readings
    stated = None if options.strict else stated_answer(said, options.extract)
    is_formula = stated is not None and (stated.boxed or is_latex(stated.text))

    def key(text: str, as_formula: bool) -> str:
        if not options.strict:
            text = respelled(bare(with_factorials(text))) if as_formula else bare(text)
        return text.strip().casefold() if options.ignore_case else text.strip()

    def is_expected(reading: str) -> bool:
        kinds = ((text, is_formula or is_latex(text)) for text in expected)
        return any(key(reading, as_formula) == key(text, as_formula) for text, as_formula in kinds)

    match = next(filter(is_expected, readings), None)
    found = (match or readings[-1]).strip()[:SHOWN]
    ruled_by_suite = options.strict or options.extract is not None
    unclear = not ruled_by_suite and _is_unclear(
        answer.text, case.prompt, expected, match, options.ignore_case
    )
    return verdict(match is not None, "The answer is not the expected one.", unclear=unclear, found=found)


def _is_unclear(text: str, question: str, expected: list[str], match: str | None, ignore_case: bool) -> bool:
    def gives(passage: str) -> bool:
        return any(
            not denied(within, *span)
            for one in expected
            for phrase, within in ((bare(one), normal(passage)), (_as_typeset(one), _as_typeset(passage)))
            if phrase.strip()
            for span in occurrences(phrase, within, ignore_case=ignore_case)
        )

    if match == text:
        return False
    marked = marks(text)
    if match is not None:
        # Any other word could be a rival, so there is no telling that the reply names none.
        is_only_bold = f"**{match}**" in text and not any(match in mark.text for mark in marked)
        is_guess = is_only_bold and not (
            is_marked_by_bold(match, text, question) or opens_with_bold(match, text, question)
        )
        return is_guess or may_be_wrong(text, gives, is_marked=bool(marked))
    return may_be_right(text[marked[0].start :] if marked and marked[-1].is_labelled(text) else text, gives)


def _as_typeset(text: str) -> str:
    """Without accents, or what only changes a formula's look."""
    letters = regex.sub(r"(?<=\p{Latin})\p{Mn}+", "", unicodedata.normalize("NFD", respelled(bare(text))))
    return normal(letters.replace("␣", " "))


def _to_the_point(text: str, question: str) -> str:
    """Without pleasantries, or the question's own words in bold, as in "**Capital:** Lima"."""
    text = without_pleasantries(text)
    if (field := FIELD.fullmatch(text.strip())) and field[1].casefold() in question.casefold():
        return field[2]
    plainer = unbolded(text, lambda span: span in question and not is_asserted(span, text))
    bold = only_bold(plainer)
    return plainer if bold and is_asserted(bold, plainer) else text


def _readings(text: str, pattern: str | None) -> list[str]:
    """The ways to read the one answer that the text commits to."""
    if pattern is None and (rest := not_withdrawn(text)) != text:
        return [text, *_readings(rest.lstrip(" .,:!\n"), None)]
    stated = stated_answer(text, pattern)
    if stated is not None:
        clause = stated.text if stated.boxed else first_clause(stated.text)
        if stated.foreign:
            bold = only_bold(text if is_description(stated) else clause)
            return [text, stated.text, *filter(None, [bold]), clause, CLOSING.sub("", EMOJI.sub("", clause))]
        return [*([] if pattern else [text]), stated.text, clause, EMOJI.sub("", clause)]
    if len(blocks := fenced_blocks(text)) == 1:
        return [text, blocks[0].text]
    if bold := only_bold(text):
        return [text, bold]
    standing_alone = [line for line in map(str.strip, text.splitlines()) if line and not _is_prose(line)]
    return [text, *standing_alone] if len(standing_alone) == 1 else [text]


def _is_prose(line: str) -> bool:
    return line.endswith(":") or (len(line.split()) >= 4 and line.endswith((".", "!", "?")))


class ContainsOptions(Spec):
    all: Texts = []
    any: Texts = []
    none: Texts = []
    ignore_case: bool = True
    whole_words: bool = True


def contains(case: Case, answer: Answer, options: ContainsOptions) -> Grade:
    text = normal(answer.text.replace("**", ""))

    def spans_of(phrase: str) -> list[tuple[int, int]]:
        return occurrences(
            phrase.replace("**", ""), text, ignore_case=options.ignore_case, whole_words=options.whole_words
        )

    def mentioned(phrase: str, *, withdrawn_too: bool = False) -> bool:
        return any(
            not denied(text, *span) and (withdrawn_too or not taken_back(text, *span))
            for span in spans_of(phrase)
        )

    required = options.all
    only_forbids = options.none and ("all" in options.model_fields_set or not case.reference.strip())
    if not (options.all or options.any or only_forbids):
        required = [bare(expected_texts(None, case)[0])]
    failures = [f"“{phrase}” is missing." for phrase in required if not mentioned(phrase)]
    if options.any and not any(map(mentioned, options.any)):
        failures.append(f"None of these occurs: {', '.join(options.any)}.")
    forbidden = [
        f"“{phrase}” must not occur." for phrase in options.none if mentioned(phrase, withdrawn_too=True)
    ]
    if not text:
        return verdict(False, "The answer is empty.")
    # A text that occurs and is still missing was taken as denied or withdrawn, which may be a misreading.
    unclear = bool(failures) and not forbidden and all(map(spans_of, required))
    unclear = unclear and (not options.any or any(map(spans_of, options.any)))
    return verdict(not (failures or forbidden), " ".join(failures + forbidden), unclear=unclear)


class RegexOptions(Spec):
    pattern: str
    full: bool = False
    absent: bool = False
    ignore_case: bool = False
    timeout_s: Annotated[float, Field(gt=0, le=60)] = PATTERN_SECONDS


def matches(case: Case, answer: Answer, options: RegexOptions) -> Grade:
    pattern = regex.compile(options.pattern, regex.IGNORECASE if options.ignore_case else 0)
    find = pattern.fullmatch if options.full else pattern.search
    match = find(answer.text.strip(), timeout=options.timeout_s)
    if match is None:
        return verdict(options.absent, "The pattern does not match.")
    return verdict(not options.absent, "The pattern must not match.", found=match[0][:SHOWN])


class OrderedPartsOptions(Spec):
    parts: Annotated[Texts, Field(min_length=1)]
    regex: bool = False
    ignore_case: bool = True
    partial: bool = False


def ordered_parts(case: Case, answer: Answer, options: OrderedPartsOptions) -> Grade:
    text = answer.text if options.regex else normal(answer.text)
    flags = regex.MULTILINE | (regex.IGNORECASE if options.ignore_case else 0)
    position, failures = 0, []
    for part in options.parts:
        if options.regex:
            spans = [match.span() for match in regex.finditer(part, text, flags, timeout=PATTERN_SECONDS)]
        else:
            spans = occurrences(part, text, ignore_case=options.ignore_case)
        if later := [end for start, end in spans if start >= position]:
            position = later[0]
        else:
            failures.append(f"“{part}” is {'out of order' if spans else 'missing'}.")
    return share(len(options.parts), failures, options.partial)
