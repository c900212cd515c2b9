"""Writing many short values as JSON, where starting the encoder is half of the work."""

import json
from collections.abc import Sequence
from typing import Any

BETWEEN = "\0"
_WRITTEN_BETWEEN = json.dumps(BETWEEN)


def encode_each(encoder: json.JSONEncoder, values: Sequence[Any]) -> list[str]:
    """As `map(encoder.encode, values)`. They are written as one list, which is cut at a mark between them."""
    marked: list[Any] = [BETWEEN] * (2 * len(values) - 1)
    marked[::2] = values
    text = encoder.encode(marked)
    if text.count(_WRITTEN_BETWEEN) != len(values) - 1:
        # A value holds the mark itself.
        return list(map(encoder.encode, values))
    return text[1:-1].split(f"{encoder.item_separator}{_WRITTEN_BETWEEN}{encoder.item_separator}")
