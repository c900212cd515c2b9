"""Taking turns at SQLite's write lock.

SQLite keeps no line: a writer that finds the lock held sleeps, ever longer, and tries again. An import that
commits and at once begins its next batch would win nearly every time. So a writer holds the turn while it waits
for the lock, and the import must wait for the turn. This only orders writers; SQLite's lock keeps them apart.
"""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

POLL_SECONDS = 0.001
# After this long a writer goes ahead out of turn, so that a suspended process cannot stop the others.
PATIENCE_SECONDS = 2

_threads = threading.Lock()


@cache
def _descriptor(path: Path) -> int:
    return os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)


def _wait_for(descriptor: int, deadline: float) -> None:
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            time.sleep(POLL_SECONDS)


@contextmanager
def turn(path: Path) -> Iterator[None]:
    """Wait until no other thread, and no other process that names this file, is inside."""
    descriptor, deadline = _descriptor(path), time.monotonic() + PATIENCE_SECONDS
    first_in_line = _threads.acquire(blocking=False)
    if not first_in_line and not _threads.acquire(timeout=PATIENCE_SECONDS):
        yield
        return
    try:
        if not first_in_line:
            # This process has just had a turn, and another may be polling for one.
            time.sleep(2 * POLL_SECONDS)
        _wait_for(descriptor, deadline)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        _threads.release()
