"""More of SQLite's pages in memory, for as long as a bulk write lasts."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

USUAL_KB, ROOMY_KB = 2_000, 32_000


@contextmanager
def roomy_cache() -> Iterator[None]:
    """A batch touches more pages than the usual cache holds, and would read and write each of them many times.

    A long statement also copies each page that it changes, in case it fails halfway. Those copies play no part in
    recovering from a crash, so they stay in memory too.
    """
    _set(ROOMY_KB, "MEMORY")
    try:
        yield
    finally:
        _set(USUAL_KB, "DEFAULT")


def _set(kilobytes: int, temporary: str) -> None:
    # A transaction that has failed takes no more statements.
    if connection.vendor == "sqlite" and not connection.needs_rollback:
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA cache_size = -{kilobytes}")
            if not connection.in_atomic_block:
                cursor.execute(f"PRAGMA temp_store = {temporary}")
