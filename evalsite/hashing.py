"""Content hashes that come out the same before and after a trip through either database."""

import hashlib
import json
from typing import Any


def _canonical(value: Any) -> Any:
    # A database may return 4.0 for a stored 4, and the reverse.
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, dict):
        return {str(key): _canonical(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(inner) for inner in value]
    return value


def content_hash(content: Any) -> str:
    """The SHA-256 of anything shaped like JSON. Stored ids depend on it, so it must never change."""
    text = json.dumps(_canonical(content), sort_keys=True, separators=(",", ":"), default=str)
    return hashlib.sha256(text.encode()).hexdigest()
