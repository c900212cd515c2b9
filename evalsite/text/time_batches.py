"""Writing many times as text, where most fall in the same second as the one before."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

SECOND = timedelta(seconds=1)


def all_in_utc(values: Iterable[object]) -> bool:
    return all(type(value) is datetime and value.tzinfo is UTC for value in values)


def written_times(times: Iterable[datetime], before: str = "", after: str = "") -> list[str]:
    """For times in UTC: each one's `str` without the zone, between `before` and `after`."""
    texts, head, start = [], "", None
    for time in times:
        if not (start and start <= time and time - start < SECOND):
            start = time.replace(microsecond=0)
            head = before + str(start).removesuffix("+00:00")
        # A million more, less its first digit, is the quickest way to six digits.
        texts.append(
            f"{head}.{str(1_000_000 + part)[1:]}{after}" if (part := time.microsecond) else head + after
        )
    return texts
