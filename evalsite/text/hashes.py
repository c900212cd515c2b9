"""Content hashes that come out the same before and after a trip through either database."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from evalsite.text.json_batches import encode_each
from evalsite.text.time_batches import all_in_utc, written_times

_PLAIN = frozenset({str, int, bool, type(None)})
_encoder = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str)
_encode = _encoder.encode


def _canonical(value: Any) -> Any:
    # Most values are plain, and a call for each of them would be a quarter of an import's time.
    if isinstance(value, float):
        # A database may return 4.0 for a stored 4, and the reverse; and 1e23 as a 1 with 23 zeros.
        return int(value if abs(value) < 1e15 else Decimal(str(value))) if value.is_integer() else value
    if isinstance(value, dict):
        return {
            str(key): inner if type(inner) in _PLAIN else _canonical(inner) for key, inner in value.items()
        }
    if isinstance(value, (list, tuple)):
        return [inner if type(inner) in _PLAIN else _canonical(inner) for inner in value] if value else value
    return value


def content_hash(content: Any) -> str:
    """The SHA-256 of anything shaped like JSON. Stored ids depend on it, so it must never change."""
    text = _encode(_canonical(content))
    return hashlib.sha256(text.encode()).hexdigest()


def spelt_value(place: int, value: Any) -> str:
    """Empty values are left out, so a column that is added at the end changes no earlier row's hash."""
    if (kind := type(value)) is int:
        return f"{place}={value}"
    if kind is bool:
        return f"{place}=true" if value else f"{place}=false"
    if not value and value != 0:
        return ""
    if isinstance(value, str):
        return f"{place}:{len(value)}:{value!s}"
    if kind is datetime:
        return f'{place}="{value!s}"'
    return f"{place}={_encode(_canonical(value))}"


def spelt_values(place: int, values: Sequence[Any]) -> list[str]:
    """Each one's `spelt_value`."""
    kinds, start = set(map(type, values)), f"{place}="
    if kinds == {int}:
        return [f"{start}{value}" for value in values]
    if kinds == {dict} and all(values):
        return [start + text for text in encode_each(_encoder, list(map(_canonical, values)))]
    if kinds == {datetime} and all_in_utc(values):
        return written_times(values, f'{start}"', '+00:00"')
    if kinds in ({str}, {bool}):
        spelt = {value: spelt_value(place, value) for value in set(values)}
        return list(map(spelt.__getitem__, values))
    return [spelt_value(place, value) for value in values]


def parts_hash(parts: Iterable[str]) -> str:
    return hashlib.sha256(";".join(filter(None, parts)).encode()).hexdigest()[:32]


def values_hash(values: Iterable[Any]) -> str:
    """A row's hash in the ledger, which must never change either."""
    return parts_hash([spelt_value(place, value) for place, value in enumerate(values) if value is not None])
