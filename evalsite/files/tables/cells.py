"""A cell's value as text, a name, tags or messages. Each function raises `Refusal` with the cause."""

import ast
import json
import math
import re
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from typing import Any

from evalsite.errors import Refusal
from evalsite.files.tables import limits
from evalsite.files.tables.problems import quoted

ROLES = {
    **{role: role for role in ("system", "developer", "user", "assistant", "tool")},
    **{"human": "user", "gpt": "assistant", "ai": "assistant", "model": "assistant", "function": "tool"},
}
TOO_DEEP = f"The JSON is nested more than {limits.NESTING} levels deep."


class Binary(str):
    """A cell of bytes that are not text, as a data URL. It can be an attachment."""


def storable(text: str) -> str:
    """The same text, if every database and export format can hold it."""
    if len(text) > limits.CELL_CHARACTERS:
        raise Refusal(f"The text is longer than the limit of {limits.CELL_CHARACTERS:,} characters.")
    if "\x00" in text:
        raise Refusal("The text holds a NUL character (\\u0000), which cannot be stored. Remove it.")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise Refusal(
                f"The text holds half of a character (\\u{ord(text[error.start]):04x}), "
                "which cannot be stored. Remove it."
            ) from None
    return text


def plain(value: Any, depth: int = 0) -> Any:
    """A parsed JSON value, checked and fit for a JSON column."""
    if depth > limits.NESTING:
        raise Refusal(TOO_DEEP)
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list):
        return [plain(part, depth + 1) for part in value]
    if isinstance(value, dict):
        return {storable(key): plain(part, depth + 1) for key, part in value.items()}
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None
    return value


def as_text(cell: object) -> str:
    """Text is never trimmed or retyped. Other values are spelled as their file showed them."""
    if isinstance(cell, Binary):
        raise Refusal(
            "This is binary data, not UTF-8 text. Images, audio and PDFs go in the attachments column."
        )
    if isinstance(cell, str):
        return storable(cell)
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e21 else f"{cell:.15g}"
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, bool | list | dict):
        return storable(json.dumps(plain(cell), ensure_ascii=False))
    return str(cell)


def as_prose(cell: object, *, json_text: bool = False) -> str:
    """As `as_text`, for what a person or a model wrote. An object is usually a wrapper around that text."""
    if isinstance(cell, list | dict) and not json_text:
        if cell:
            raise Refusal(f"{quoted(as_text(cell))} is a JSON object or list, not text.")
        return ""
    return as_text(cell)


def as_name(cell: object) -> str:
    """An id or a name: trimmed, short and on one line. The JSON number 4.0 is 4; the text "4.0" is not."""
    if type(cell) is str and len(cell) <= limits.NAME_CHARACTERS and cell.isprintable():
        return cell.strip()
    if isinstance(cell, list | dict):
        raise Refusal(f"{quoted(as_text(cell))} is not a name.")
    if isinstance(cell, Decimal) and float(cell).is_integer():
        cell = float(cell)
    name = as_text(cell).strip()
    if len(name) > limits.NAME_CHARACTERS:
        raise Refusal(f"{quoted(name)} is longer than the limit of {limits.NAME_CHARACTERS} characters.")
    if not name.isprintable() and re.search(r"[\x00-\x1f\x7f]", name):
        raise Refusal(f"{quoted(name)} holds a line break or another control character.")
    return name


def as_json(cell: object) -> Any:
    """A nested value, or the JSON that a sheet's cell spells out. None for a blank."""
    if not isinstance(cell, str):
        return plain(cell)
    if not cell.strip():
        return None
    try:
        return plain(json.loads(cell))
    except RecursionError:
        raise Refusal(TOO_DEEP) from None
    except ValueError as error:
        # pandas writes lists and dicts into a CSV as Python spells them.
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            if cell.startswith(("[{'", "['", "{'")):
                return plain(json.loads(json.dumps(ast.literal_eval(cell))))
        raise Refusal(f"{quoted(cell)} is not JSON ({error}).") from None


def as_list(cell: object) -> list[Any]:
    """A JSON list, or text split at semicolons and line breaks."""
    if isinstance(cell, list | dict) or (isinstance(cell, str) and cell.lstrip().startswith(("[", "{"))):
        value = as_json(cell)
        return value if isinstance(value, list) else [value]
    return [part.strip() for part in re.split(r"[;\r\n]", as_text(cell)) if part.strip()]


def as_tags(cell: object) -> dict[str, str]:
    """`language=en; difficulty=hard`, a JSON object, or a list. A bare word is a tag set to "true"."""
    pairs: list[tuple[str, object]] = []
    for entry in as_list(cell):
        if isinstance(entry, dict):
            pairs += entry.items()
            continue
        text = as_text(entry)
        # A comma parts tags unless it is inside a value, as in `topic=food, drink`.
        parts = text.split(",")
        for part in parts if len({"=" in part for part in parts}) == 1 else [text]:
            name, *value = re.split("=" if "=" in part else ":", part, maxsplit=1)
            pairs.append((name, value[0] if value else "true"))
    tags: dict[str, str] = {}
    for name, given in pairs:
        add_tag(tags, name, given)
    return tags


def add_tag(tags: dict[str, str], name: str, cell: object) -> None:
    name, value = as_name(name), as_name(as_text(cell) if isinstance(cell, list | dict) else cell)
    if name and value and tags.setdefault(name, value) != value:
        raise Refusal(f"The tag {quoted(name)} is both {quoted(tags[name])} and {quoted(value)}.")


def as_messages(cell: object, *, unwrap: bool = True) -> list[dict[str, Any]]:
    """Messages as `{"role", "content"}` and any other keys. Content is text unless it holds media.

    Without `unwrap`, only `content` or `value` holds it, and an object there is read as its JSON.
    """
    value = as_json(cell)
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(message, dict) for message in value):
        raise Refusal('Messages are a JSON list such as [{"role": "user", "content": "Hello"}].')
    return [_message(number, message, unwrap) for number, message in enumerate(value, 1)]


def _message(number: int, message: dict[str, Any], unwrap: bool) -> dict[str, Any]:
    rest = {key: value for key, value in message.items() if value is not None}
    role = str(rest.pop("role", None) or rest.pop("from", None) or rest.pop("author", "")).strip().lower()
    if role not in ROLES:
        raise Refusal(
            f"Message {number} has the role {quoted(role)}. Use system, developer, user, assistant or tool."
        )
    keys = ("content", "value", "text", "parts") if unwrap else ("content", "value")
    content = next((rest.pop(key) for key in keys if key in rest), "")
    # Only a tool answers with an object. Elsewhere it is one typed part, or a wrapper that we do not know.
    if unwrap and isinstance(content, dict) and ROLES[role] != "tool":
        if not (_is_text_part(content) and content.keys() <= {"type", "text"}):
            raise Refusal(f"Message {number} holds a JSON object, not text: {quoted(as_text(content))}.")
        content = [content]
    if isinstance(content, list) and all(_is_text_part(part) for part in content):
        content = "\n".join(part if isinstance(part, str) else part["text"] for part in content)
    return {
        "role": ROLES[role],
        "content": content if isinstance(content, list) else as_text(content),
        **rest,
    }


def _is_text_part(part: object) -> bool:
    return isinstance(part, str) or (isinstance(part, dict) and isinstance(part.get("text"), str))
