"""A short cut through Markdown's rules, for what most of a model's text is: sentences and bullets, with some bold.

A block that holds anything else is left to those rules. The HTML is the same either way.
"""

import re

from markdown_it.common.utils import escapeHtml
from markdown_it.rules_block import StateBlock

MARKUP = r"\n$*<\[\\_`~"
"""The characters at which an inline rule can begin."""

_WORDS = rf"[^{MARKUP}|]"
_BOLD = rf"(?<![^ \n])\*\*[^\W_]{_WORDS}*(?:(?<=[^\W_])\*\*(?![^ \n.,:;])|(?<=[.:])\*\*(?![^ \n]))"
# It begins with a word, which is not a list's number, and ends with no space.
_LINE = rf"(?=[^\W_]|\*)(?![0-9]+[.)]){_WORDS}*(?:{_BOLD}{_WORDS}*)*(?<!\s)(?:\n|\Z)"
# Whatever else follows a list could be more of it.
_BLOCK = re.compile(rf"((?:{_LINE})*)(?:((?:- {_LINE})+)(?=\n*\Z|\n+(?:\w|#|\*\*\w))|(?=\n|\Z))")
_STARRED = re.compile(r"\*\*(.+?)\*\*")


def _inline(text: str) -> str:
    html = escapeHtml(text.removesuffix("\n"))
    return _STARRED.sub(r"<strong>\1</strong>", html) if "*" in html else html


def simple_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A paragraph, a list of one-line bullets, or the one and then the other, as a single token of HTML."""
    if state.level or state.env["any_right_to_left"]:
        return False
    found = _BLOCK.match(state.src, state.bMarks[start])
    if not found or not found[0]:
        return False
    html, (paragraph, bullets) = "", found.groups()
    if paragraph:
        html += '<p dir="auto">' + _inline(paragraph).replace("\n", "<br>") + "</p>\n"
    if bullets:
        html += (
            '<ul dir="auto">\n<li>' + _inline(bullets[2:]).replace("\n- ", "</li>\n<li>") + "</li>\n</ul>\n"
        )
    state.push("html_block", "", 0).content = html
    state.line = start + found[0].removesuffix("\n").count("\n") + 1
    return True
