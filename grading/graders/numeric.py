"""The numeric grader."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from grading.graders.interface import Answer, Case, Grade, expected_texts, verdict
from grading.graders.reading.doubts import (
    is_marked_by_bold,
    marks,
    may_be_right,
    may_be_wrong,
    opens_with_bold,
)
from grading.graders.reading.expressions import expressions_in, without_markup
from grading.graders.reading.latex import with_factorials
from grading.graders.reading.numbers import final_number, has_rival, possible_values, values_in
from grading.graders.reading.numerals import plain
from grading.graders.reading.prose import only_bold
from grading.graders.reading.statements import DIGITS
from suites.cases.spec import Spec

Tolerance = Annotated[Decimal, Field(ge=0)]


class NumericOptions(Spec):
    expected: int | float | str | None = None
    abs_tol: Tolerance = Decimal(0)
    rel_tol: Tolerance = Decimal(0)
    decimal_comma: bool = False
    extract: str | None = None


def numeric(case: Case, answer: Answer, options: NumericOptions) -> Grade:
    expected = _expected(case, options)
    tolerance = max(Fraction(options.abs_tol), Fraction(options.rel_tol) * abs(expected))
    found = final_number(answer.text, case.prompt, options.extract, options.decimal_comma)

    def is_right(value: Fraction) -> bool:
        return abs(value - expected) <= tolerance

    passed = found is not None and is_right(found)
    is_plain = options.extract is not None or answer.text.strip().isdecimal()
    unclear = not is_plain and _is_unclear(answer.text, case.prompt, options.decimal_comma, found, is_right)
    if found is None:
        return verdict(False, "The answer commits to no one number.", unclear=unclear)
    return verdict(passed, f"The answer is not {_shown(expected)}.", unclear=unclear, found=_shown(found))


def _is_unclear(
    text: str,
    question: str,
    decimal_comma: bool,
    found: Fraction | None,
    is_right: Callable[[Fraction], bool],
) -> bool:
    marked = [mark for mark in marks(text) if mark.boxed or DIGITS.search(mark.text)]
    boxed = bool(marked) and marked[-1].boxed

    def gives(passage: str) -> bool:
        return any(map(is_right, possible_values(passage, question, whole=boxed)))

    bold = "" if marked else only_bold(text) or ""
    in_bold = found in values_in(bold, question, decimal_comma)
    is_bold = in_bold and is_marked_by_bold(bold, text, question)
    if found is not None and is_right(found):
        stands_out = marked or is_bold or (in_bold and opens_with_bold(bold, text, question))
        has_rivals = not stands_out and has_rival(text, question, decimal_comma, found)
        return has_rivals or may_be_wrong(text, gives, is_marked=bool(marked))
    is_new = found is not None and found not in values_in(question, question, decimal_comma)
    # Bold may only stress a step, so its own line and all that follows are still read.
    line = text.rfind("\n", 0, max(text.rfind(f"**{bold}**"), 0)) + 1 if is_bold and is_new else 0
    passage = text[marked[0].start if marked else line :]
    is_bare = boxed or (len((marked[-1].text if marked else text).split()) <= 2 and bool(DIGITS.search(text)))
    unread = not (is_bare or is_new) and set(DIGITS.findall(passage)) <= set(DIGITS.findall(question))
    return may_be_right(passage, gives, unread=unread)


def _expected(case: Case, options: NumericOptions) -> Fraction:
    if isinstance(options.expected, int | float):
        return Fraction(str(options.expected))
    text = expected_texts(None if options.expected is None else [options.expected], case)[0]
    # A worked solution may end in "#### 72", as in GSM8K.
    result = plain(text.rpartition("####")[2], options.decimal_comma and "," in text, case.prompt)
    found = expressions_in(without_markup(with_factorials(result)))
    if len(found) != 1 or (value := found[0].value()) is None:
        raise ValueError(
            f"The expected answer must hold one number: {text[:80]}. "
            "Grade a tuple, an interval or a formula with `exact`."
        )
    return value


def _shown(value: Fraction) -> str:
    return str(Decimal(value.numerator) / value.denominator)
