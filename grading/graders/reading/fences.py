"""Fenced blocks, and the code or document that an answer holds."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("inline")
# Models often open or close a fence at the end of a line of text, which Markdown does not allow.
FENCE_AFTER_TEXT = re.compile(r"^([^`\n]*[^\s`>])[ \t]*(```\w*)[ \t]*$", re.MULTILINE)
DEFINITION = re.compile(r"^(?:async def|def|class) (?![Tt]est)\w", re.MULTILINE)
IMPORT = re.compile(r"import \w|from [\w.]+ import ")
CODE_START = re.compile(
    r"^(?:async def |def |class |import |from [\w.]+ import |@\w|\w+ ?= ?\S)", re.MULTILINE
)
PROSE_LINE = re.compile(r"^[A-Z][a-z']*[,:!]? [\w`']+[,:]? [\w`]", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    language: str
    text: str


def fenced_blocks(text: str) -> list[Block]:
    if "```" not in text and "~~~" not in text:
        return []
    tokens = MARKDOWN.parse(FENCE_AFTER_TEXT.sub(r"\1\n\2", text.replace("\r\n", "\n")))
    return [
        Block(token.info.strip().partition(" ")[0].lower(), token.content)
        for token in tokens
        if token.type == "fence"
    ]


def blocks_in(text: str, *languages: str) -> list[str]:
    """The blocks marked with one of these languages or, failing that, the unmarked ones."""
    blocks = fenced_blocks(text)
    marked = [block.text for block in blocks if block.language in languages]
    return marked or [block.text for block in blocks if not block.language]


def python_code(text: str) -> str:
    """The blocks that define something, in order, so that a later version replaces an earlier one.

    Blocks that only show usage, output or the model's own tests are left out.
    """
    blocks = blocks_in(text, "python", "py", "python3")
    # Small models mislabel their fences.
    if blocks := blocks or [block.text for block in fenced_blocks(text) if DEFINITION.search(block.text)]:
        if any(DEFINITION.search(block) for block in blocks):
            blocks = [block for block in blocks if DEFINITION.search(block) or _only_imports(block)]
        return "\n".join(blocks)
    start = CODE_START.search(text)
    if start is None:
        return ""
    code = text[start.start() :]
    for prose in PROSE_LINE.finditer(code):
        before = code[: prose.start()]
        if (before.count('"""') + before.count("'''")) % 2 == 0:
            return before
    return code


def _only_imports(block: str) -> bool:
    return all(IMPORT.match(line) for line in block.splitlines() if line.strip())
