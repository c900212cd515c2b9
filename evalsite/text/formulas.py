"""Finding TeX formulas in Markdown, telling them from money, and drawing them as MathML."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

MAX_FORMULA_CHARACTERS = 4_000
MAX_FORMULA_LINES = 60

_CLOSERS = {"$$": "$$", "\\[": "\\]", "\\(": "\\)", "$": "$"}
_DISPLAYED = ("$$", "\\[")
_DOLLARS = re.compile(r"(?<![A-Za-z0-9$])\$((?:[^$`\\\n]|\\.){1,500})\$(?=th\b|[^A-Za-z0-9{]|\Z)")
_CLEARLY_TEX = re.compile(r"\\[A-Za-z]|[\^_=]|^ [A-Za-z] $")
_AMOUNT_THEN_WORDS = re.compile(r"[\d.,]+[kKmM]? [^\W\d]{2,} ")
_ESCAPED_BRACKETS = re.compile(r"[\w ,.-]*")
# Macros can expand without end, and the rest hide their argument.
_NOT_DRAWN = re.compile(
    r"\\(?:(?:re)?new(?:command|environment)|def|let|Declare\w+|href|[hv]?phantom|style)\b"
)
_CHARACTER_REFERENCE = re.compile(r"&#x[0-9A-Fa-f]+;")
_TAGS = frozenset(
    """math menclose mfrac mi mn mo mover mpadded mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd
    mtext mtr munder munderover""".split()  # noqa: SIM905
)
_ATTRIBUTES = frozenset(
    """accent columnalign display displaystyle fence form largeop linethickness mathvariant movablelimits
    notation scriptlevel stretchy""".split()  # noqa: SIM905
)
# Larger or negative lengths could push text out of sight or over its neighbours.
_LENGTHS = frozenset({"width", "lspace", "rspace", "minsize", "maxsize"})
_SMALL_LENGTH = re.compile(r"[0-4]?(?:\.\d+)?em")


def inline_formula(state: StateInline, silent: bool) -> bool:
    """The Markdown rule for a formula within a paragraph."""
    start = state.pos
    opener = next((mark for mark in _CLOSERS if state.src.startswith(mark, start)), None)
    if opener is None:
        return False
    tex = _enclosed(state.src, start, min(state.posMax, start + MAX_FORMULA_CHARACTERS), opener)
    if not tex or tex.isspace():
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.markup = tex, opener
    state.pos += len(tex) + 2 * len(opener)
    return True


def _enclosed(source: str, start: int, end: int, opener: str) -> str | None:
    if opener == "$":
        match = _DOLLARS.match(source, start, end)
        return match[1] if match and _is_not_money(match[1]) else None
    close = source.find(_CLOSERS[opener], start + 2, end)
    tex = source[start + 2 : close]
    if close < 0 or "`" in tex:
        return None
    if opener == "\\[" and _ESCAPED_BRACKETS.fullmatch(tex) and not _CLEARLY_TEX.search(tex):
        return None
    # "$$ or $$$" is a restaurant's price range.
    if opener == "$$" and (tex.startswith("$") or source.startswith("$$$", close)):
        return None
    return tex


def _is_not_money(tex: str) -> bool:
    if _AMOUNT_THEN_WORDS.match(tex) and not _CLEARLY_TEX.search(tex):
        return False
    if tex.startswith(" ") and tex.endswith(" "):
        return bool(_CLEARLY_TEX.search(tex))
    return tex == tex.strip() and not tex.endswith(("(", "**"))


def block_formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The Markdown rule for a formula on lines of its own, where `-` and `=` begin no list or heading."""
    begin = state.bMarks[start] + state.tShift[start]
    opener = state.src[begin : begin + 2]
    if opener not in _DISPLAYED or state.is_code_block(start):
        return False
    lines: list[str] = []
    for number in range(start, min(end, start + MAX_FORMULA_LINES)):
        line = state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()
        lines.append(line)
        if not line or _CLOSERS[opener] in (line[2:] if number == start else line):
            break
    source = "\n".join(lines)
    tex = _enclosed(source, 0, MAX_FORMULA_CHARACTERS, opener)
    if not tex or tex.isspace() or len(tex) + 4 != len(source):
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.markup = tex, opener
        state.line = start + len(lines)
    return True


def render_formula(tex: str, opener: str) -> str:
    """MathML for `tex`, or its source where it cannot be drawn."""
    source = f'<code dir="ltr">{escape(opener + tex + _CLOSERS[opener])}</code>'
    if _NOT_DRAWN.search(tex):
        return source
    # Models write "50%" meaning per cent, where TeX would drop the rest of the line.
    tex = re.sub(r"(?<!\\)%", r"\\%", tex)
    tex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", tex)
    # Browsers break a formula's lines only between the rows of a table.
    if "\\\\" in tex and "\\begin" not in tex and "\\substack" not in tex:
        tex = f"\\begin{{array}}{{l}}{tex}\\end{{array}}"
    try:
        math = convert_to_element(tex, display="block" if opener in _DISPLAYED else "inline")
        return f'<span class="formula" dir="ltr">{_serialise(math)}</span>'
    except Exception:  # The converter's errors share no base class.
        return source


def _serialise(element: Element) -> str:
    """The converter's own serialiser leaves `\\text{<script>}` unescaped."""
    tag = element.tag if element.tag in _TAGS else "mrow"
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES or (name in _LENGTHS and _SMALL_LENGTH.fullmatch(value))
    )
    text = _CHARACTER_REFERENCE.sub(lambda match: unescape(match.group()), element.text or "")
    if tag == "mtext":
        text = re.sub(r"\\([%$&#_])", r"\1", text)
    return f"<{tag}{attributes}>{escape(text)}{''.join(map(_serialise, element))}</{tag}>"
