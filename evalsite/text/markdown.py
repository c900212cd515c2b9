"""Markdown from people and models, as HTML that is safe to put in an element of class `prose`.

A rater scores what they see, so where Markdown would hide something (raw HTML, a link's address, a list's
own numbers, a table's surplus cells, a backslash) it is shown instead.
"""

import math
import re
import time
from collections.abc import Sequence
from functools import lru_cache
from html import escape, unescape
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from evalsite.text.characters import loses_letters
from evalsite.text.code_html import highlight
from evalsite.text.direction import direction, has_right_to_left
from evalsite.text.formulas import CLOSERS, DISPLAYED, block_formula, inline_formula
from evalsite.text.mathml import mathml
from evalsite.text.simple_blocks import MARKUP, simple_block

MAX_MARKDOWN_CHARACTERS = 100_000
MAX_REMEMBERED_CHARACTERS = 10_000
MAX_CPU_SECONDS = 0.5
MAX_COLOURING_SECONDS = 0.5
MAX_NESTING = 30
SHORT_FORMULA = 15

_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
# The marks in 2*3*4, x**2, .*a.* and __init__ are not markup. Nor is a backslash, or the mark that follows it: in
# \d+\.\d+ or D:\logs\*.txt, both are part of the answer.
_LITERAL = re.compile(
    r"(?<=[A-Za-z0-9).\]/])(?:\*(?=[A-Za-z0-9(])|\*\*(?=[0-9]))|__[a-z]{1,20}__|\\[^\w\s`]?|(?<=\\)_"
)
_MARKUP = re.compile(f"[{MARKUP}]")
_TAG = re.compile(r"<[^>]*>")


class _TooComplex(Exception):
    """The text cannot be formatted quickly and completely."""


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Anything but a web address stays as it was typed, which also keeps `table[i](x)` whole."""
        return bool(_WEB_ADDRESS.match(url))

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


def render_markdown(text: str, seconds: float = math.inf) -> str:
    """Safe HTML for `text`. What cannot be formatted quickly, or without losing a letter, is shown as plain text.

    `seconds` lowers the limits on CPU time, for a page that has many texts to show.
    """
    # An answer such as "#" or "-" is all markup, and would come out empty.
    if len(text) > MAX_MARKDOWN_CHARACTERS or seconds <= 0 or not any(map(str.isalnum, text)):
        return _plain(text)
    if len(text) <= MAX_REMEMBERED_CHARACTERS and seconds >= MAX_CPU_SECONDS + MAX_COLOURING_SECONDS:
        return _remembered(text)
    return _rendered(text, seconds)


@lru_cache(maxsize=256)
def _remembered(text: str) -> str:
    """A prompt is shown with each of its outputs, and an output to each of its reviewers."""
    return _rendered(text, math.inf)


def _rendered(text: str, seconds: float) -> str:
    env: EnvType = {
        "deadline": time.thread_time() + min(seconds, MAX_CPU_SECONDS),
        "colouring": min(seconds, MAX_COLOURING_SECONDS),
        "any_right_to_left": has_right_to_left(text),
        # Source that is shown in another form than text: formulas, and the numbers of a list.
        "drawn": [],
    }
    try:
        html: str = _PARSER.render(text, env)
    except _TooComplex:
        return _plain(text)
    shown = " ".join([unescape(_TAG.sub("", html)), *env["drawn"]])
    return _plain(text) if loses_letters(text, shown) else html


def _plain(text: str) -> str:
    return f'<div class="plain" dir="{direction(text)}">{escape(text)}</div>'


def _check_time(env: EnvType) -> None:
    if time.thread_time() > env["deadline"]:
        raise _TooComplex


def _guard_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    # The parser drops whatever lies past its nesting limit, and one list adds two levels.
    if state.level >= MAX_NESTING - 2:
        raise _TooComplex
    _check_time(state.env)
    return False


def _lone_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that begins with a letter and has none beneath it is a paragraph, so no other rule need look."""
    alone = start + 1 >= end or state.isEmpty(start + 1)
    if (
        alone
        and state.src[state.bMarks[start] + state.tShift[start]].isalpha()
        and not state.is_code_block(start)
    ):
        return paragraph(state, start, end, silent)
    return False


def _inline(state: StateCore) -> None:
    """Most lines hold no character at which an inline rule could begin, and are one piece of text."""
    for token in state.tokens:
        if token.type == "inline":
            token.children = []
            if _MARKUP.search(token.content):
                state.md.inline.parse(token.content, state.md, state.env, token.children)
            elif token.content:
                token.children.append(Token("text", "", 0, content=token.content))


def _literal(state: StateInline, silent: bool) -> bool:
    _check_time(state.env)
    match = _LITERAL.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.pending += match.group()
    state.pos = match.end()
    return True


def _line_break(state: StateInline, silent: bool) -> bool:
    """Keep the break and the next line's indentation, which verse and unfenced code depend on."""
    if state.src[state.pos] != "\n":
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos += 1
    return True


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table whose surplus cells join the last column, where the standard drops them."""
    first = len(state.tokens)
    if not table(state, start, end, silent):
        return False
    cells: list[Token] = []
    for token in state.tokens[first:]:
        if style := token.attrs.pop("style", None):
            token.attrSet("class", str(style).replace("text-align:", "align-"))
        if token.type == "inline":
            # The parser has taken the backslash from each \|.
            token.content = token.content.replace("|", "\\|")
            cells.append(token)
        elif token.type == "tr_close":
            assert cells[-1].map is not None
            typed = escapedSplit(getLine(state, cells[-1].map[0]).strip().removeprefix("|"))
            if not typed[-1]:
                typed.pop()
            if len(typed) > len(cells):
                cells[-1].content = "|".join(
                    cell.replace("|", "\\|") for cell in typed[len(cells) - 1 :]
                ).strip()
            cells = []
    return True


def _text_within(tokens: Sequence[Token], opening: int) -> str:
    inner = (tokens[index] for index in range(opening + 1, len(tokens)))
    within = takewhile(lambda token: token.level > tokens[opening].level, inner)
    return "\n".join(token.content for token in within if token.type == "inline")


class _Renderer(RendererHTML):
    """Each method draws the token of its name."""

    def renderToken(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        if token.block and token.nesting == 1:
            runs = direction(_text_within(tokens, idx)) if env["any_right_to_left"] else "auto"
            # A browser ignores children with their own `dir` when it picks a parent's.
            if token.level == 0 or (runs != "auto" and token.tag not in ("thead", "tbody", "tr")):
                token.attrSet("dir", runs)
            _check_time(env)
        if token.type == "list_item_open" and token.info:
            token.attrSet("value", token.info)
            env["drawn"].append(str(int(token.info)))
        return super().renderToken(tokens, idx, options, env)

    def hardbreak(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return "<br>"

    def code_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f'<code dir="ltr">{escape(tokens[idx].content)}</code>'

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        info = token.info.strip()
        label = f'<div class="code-label" dir="ltr">{escape(info)}</div>' if info else ""
        began = time.thread_time()
        code = highlight(token.content, info.split()[0] if info else "", env["colouring"])
        # Colours have an allowance of their own, so that slow code costs the text its colours and nothing else.
        spent = time.thread_time() - began
        env["colouring"] -= spent
        env["deadline"] += spent
        return f'{label}<pre dir="ltr" tabindex="0"><code>{code}</code></pre>\n'

    def code_block(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return self.fence(tokens, idx, options, env)

    def formula(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        _check_time(env)
        tex, opener = tokens[idx].content, tokens[idx].markup
        if not (drawn := mathml(tex, displayed=opener in DISPLAYED)):
            return f'<code dir="ltr">{escape(opener + tex + CLOSERS[opener])}</code>'
        env["drawn"].append(tex)
        # A long one may have to scroll, which a keyboard can do only with the focus.
        focus = ' tabindex="0"' if len(_TAG.sub("", drawn)) > SHORT_FORMULA else ""
        return f'<span class="formula" dir="ltr"{focus}>{drawn}</span>'

    def link_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        env.setdefault("links", []).append(token)
        address = escape(str(token.attrs["href"]))
        return f'<a href="{address}" target="_blank" rel="noopener noreferrer nofollow">'

    def link_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        link = env["links"].pop()
        address = str(link.attrs["href"])
        if "title" not in link.attrs and (link.markup == "autolink" or tokens[idx - 1].content == address):
            return "</a>"
        return "</a>" + _address(address, link)

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        shown = f'<span class="unfetched">Image: {escape(token.content)}</span>'
        return shown + _address(str(token.attrs["src"]), token)


def _address(address: str, token: Token) -> str:
    shown = f"{address} {token.attrs.get('title', '')}".strip()
    return f' <span class="address" dir="ltr">({escape(shown)})</span>'


def _build_parser() -> MarkdownIt:
    parser = _Parser("js-default", {"html": False, "maxNesting": MAX_NESTING}, renderer_cls=_Renderer)
    # Link definitions would vanish, and `&lt;` is what the author typed.
    parser.disable(["reference", "entity"])
    parser.block.ruler.before("table", "guard", _guard_block)
    parser.block.ruler.after("guard", "formula", block_formula, {"alt": ["paragraph", "blockquote", "list"]})
    parser.block.ruler.after("guard", "lone line", _lone_line)
    parser.block.ruler.after("guard", "simple", simple_block)
    parser.block.ruler.at("table", _whole_table, {"alt": ["paragraph"]})
    parser.core.ruler.at("inline", _inline)
    parser.inline.ruler.at("newline", _line_break)
    parser.inline.ruler.before("escape", "formula", inline_formula)
    parser.inline.ruler.at("escape", _literal)
    # Rule chains are compiled on first use, which is not safe between threads.
    parser.parse("*ready*", {"deadline": math.inf, "any_right_to_left": True})
    return parser


_PARSER = _build_parser()
