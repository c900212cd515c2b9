"""The number that an answer ends on. Values are fractions, so tolerances suffer no rounding."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

from grading.graders.reading.prose import denied, first_clause, only_bold, stated_answer

NUMBER = re.compile(
    r"(?<![A-Za-z\d_.^])(?P<sign>(?<![)%])-)?[$€£¥]?"
    r"(?:(?P<whole>\d{1,100}) (?=\d{1,3}/[1-9]\d{0,2}(?![\d/])))?"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3}){1,20}(?!\d)|\d{1,100}(?!\d))(?:\.\d{1,100})?|\.\d{1,100})"
    r"(?:(?:[eE]| ?(?:×|x|\*|\\times) ?10\^\{?)(?P<exponent>[-+]?\d{1,3})\}?)?"
    r"(?:(?:/| / )(?P<denominator>[1-9]\d{0,30}(?:\.\d{1,30})?))?"
    r"(?:(?P<scale> (?ai:thousand|million|billion|trillion)|k)\b)?"
)
SCALES = {"": 1, "k": 10**3, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
WORDS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
).split()
NUMBER_WORD = re.compile(
    rf"(?<!-)(?<!no )(?<!ty )\b({'|'.join(WORDS)})\b"
    rf"(?!-| (?:hundred|thousand|million|of|{'|'.join(WORDS)})\b)",
    re.IGNORECASE,
)
LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}")
FRACTION_SIGN = re.compile("[¼-¾⅐-⅞]")
DASH_AS_MINUS = re.compile(r"(?:^|(?<=[:=({*$])|(?<=[^\d\s%] ))–(?=[$€£¥]?\.?\d)", re.MULTILINE)
NEGATIVE = re.compile(r"(?<![\w-])[Nn]egative (?=\.?\d)")
# Other groups of three, as in "100 200 300", may as well be a list.
SPACED_THOUSANDS = re.compile(r"(?<![\w.,])(?<!\d )\d{1,3}(?: \d{3}){0,5} 0\d\d(?: \d{3}){0,5}(?!\d)")
# A power, root or multiple of pi, whose value is none of the numbers written in it.
SYMBOL_BEFORE = re.compile(r"(?:(?:sqrt|√)(?:\[\d\])? ?[{(]?|\^[{(]?-?|(?:\\pi|π)(?: ?/ ?|\}\{))\Z")
SYMBOL_AFTER = re.compile(r"\^(?!\{?\\circ)|[²³]| ?(?:\\sqrt|sqrt\b|√|\\pi\b|π)")
SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n")
HEDGE = re.compile(r"\W*(?:\w+,? )?\(?or(?: (?:maybe|perhaps|possibly))?\W*|\s*[-–]\s*")
UNFINISHED = re.compile(r"[(^]|[xyz]\b| ?[-+*×÷/] ?[\d(]")
ASIDE = re.compile(r"(?<![\w)])\((?!or\b)[^()]*\)")


@dataclass(frozen=True)
class Number:
    value: Fraction
    start: int
    end: int


def plain(text: str, decimal_comma: bool) -> str:
    """With one spelling of signs, separators and fractions."""
    text = text.replace("−", "-").replace("{,}", ",").replace("\\$", "$")
    text = DASH_AS_MINUS.sub("-", text.replace(",\\!", ","))
    text = NEGATIVE.sub("-", SPACED_THOUSANDS.sub(lambda number: number[0].replace(" ", ""), text))
    # In a mixed number, a space keeps the whole part from running into the numerator.
    text = re.sub(r"(?<=\d)(?=\\[dt]?frac|[¼-¾⅐-⅞])", " ", text)
    text = FRACTION_SIGN.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]).replace("\u2044", "/"), text)
    text = re.sub(r"(?<=\d)(?:[\u00a0\u202f\u2009]|\\,)(?=\d{3})", "", LATEX_FRACTION.sub(r"\1/\2", text))
    if decimal_comma:
        return re.sub(r"(?<=\d)[.,](?=\d)", lambda mark: "," if mark[0] == "." else ".", text)
    return text


def numbers_in(text: str) -> list[Number]:
    found = []
    for match in NUMBER.finditer(text):
        value = Fraction(match["digits"].replace(",", "")) * Fraction(10) ** int(match["exponent"] or 0)
        value = int(match["whole"] or 0) + value / Fraction(match["denominator"] or 1)
        value *= SCALES[(match["scale"] or "").strip().lower()]
        found.append(Number(-value if match["sign"] else value, *match.span()))
    return found


def is_symbolic(text: str, number: Number) -> bool:
    before = text[max(0, number.start - 12) : number.start]
    return bool(SYMBOL_BEFORE.search(before) or SYMBOL_AFTER.match(text, number.end))


def final_number(text: str, question: str, pattern: str | None, decimal_comma: bool) -> Fraction | None:
    """The stated answer's number, else the one in bold, else that of the last sentence to have one.

    None where there is no number, where it is part of a power or root, or where the answer offers two.
    """
    text = plain(text, decimal_comma)
    given = {number.value for number in numbers_in(plain(question, decimal_comma))}
    stated = stated_answer(text, pattern)
    if stated is not None:
        clause = _in_digits(first_clause(stated))
        if numbers_in(clause) or pattern is not None:
            return _result(clause, set(), first=True)
    if (bold := only_bold(text)) and numbers_in(bold) and not bold.lower().startswith("step"):
        return _result(bold, given, first=False)
    for sentence in reversed(SENTENCE_END.split(_in_digits(text))):
        if numbers_in(sentence):
            without_asides = ASIDE.sub("", sentence)
            return _result(without_asides if numbers_in(without_asides) else sentence, given, first=False)
    return None


def _in_digits(text: str) -> str:
    """Small numbers in words count only where there are no digits, since "one" is so often no number."""
    if NUMBER.search(text):
        return text
    return NUMBER_WORD.sub(lambda word: str(WORDS.index(word[1].casefold())), text)


def _result(sentence: str, given: set[Fraction], *, first: bool) -> Fraction | None:
    for side in reversed(re.split("[=≈]", sentence)[1:]):
        # In "x = 4 solves 3x = 2(x + 2)" the last side only repeats the question.
        if (found := numbers_in(side)) and not UNFINISHED.match(side, found[0].end):
            sentence, first, given = side, True, set()
            break
    numbers = [number for number in numbers_in(sentence) if not denied(sentence, number.start, number.end)]
    # "42 apples in the 3 baskets" repeats the 3 from the question.
    candidates = [number for number in numbers if number.value not in given] or numbers
    if not candidates:
        return None
    chosen = candidates[0 if first else -1]
    if is_symbolic(sentence, chosen):
        return None
    for other in numbers:
        between = sentence[min(chosen.end, other.end) : max(chosen.start, other.start)]
        is_range = between == " and " and "between" in sentence.lower()
        offered = is_range or (len(between) < 40 and HEDGE.fullmatch(between))
        # "0.5, or 50%" is one value said twice.
        same = chosen.value == other.value or (
            "%" in sentence and (chosen.value == 100 * other.value or other.value == 100 * chosen.value)
        )
        if offered and not same:
            return None
    return chosen.value
