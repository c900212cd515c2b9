"""Telling a model's reasoning from its answer, where both arrive as one text."""

import re

TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
}
OPENING = re.compile(rf"\s*+({'|'.join(map(re.escape, TAGS))})")
ANY_TAG = re.compile("|".join(map(re.escape, [*TAGS, *TAGS.values()])))
LINE_END = re.compile(r"[ \t\r]*+(?:\n|\Z)")
SENTENCE_GOES_ON = re.compile(r" [a-z]|[.,;:)']")


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning that opens a text, and the answer after it. Reasoning that never closes leaves no answer."""
    # Every tag has a bracket and the word. A plain search is many times quicker, above all for one character.
    if not ((("<" in text or "◁" in text) and "think" in text) or ("[" in text and "THINK" in text)):
        return "", text
    parts, position = [], 0
    # A chat template may itself have supplied the opening tag.
    if (tag := ANY_TAG.search(text)) and tag[0] not in TAGS and not _only_mentioned(text, *tag.span()):
        parts, position = [text[: tag.start()]], tag.end()
    while opening := OPENING.match(text, position):
        closing = TAGS[opening[1]]
        end = found if (found := text.find(closing, opening.end())) >= 0 else len(text)
        parts.append(text[opening.end() : end])
        position = end + len(closing)
    if not parts:
        return "", text
    return "\n\n".join(filter(None, map(str.strip, parts))), text[position:].lstrip()


def _only_mentioned(text: str, start: int, end: int) -> bool:
    """Whether the tag stands in code, in a quotation or in the middle of a sentence."""
    if LINE_END.match(text, end):
        return bool(text.count("```", 0, start) % 2 and text.count("```", end) % 2)
    line = text[:start].rpartition("\n")[2]
    return bool(line.count('"') % 2 or line.count("`") % 2 or (line and SENTENCE_GOES_ON.match(text, end)))
