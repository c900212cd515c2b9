"""Taking turns at SQLite's write lock.

SQLite keeps no line: a writer that finds the lock held sleeps, ever longer, and tries again. An import that
commits and at once begins its next batch would win nearly every time. So a writer holds the turn while it waits
for the lock, and the import must wait for the turn. This only orders writers; SQLite's lock keeps them apart.

A writer also holds a second file until its transaction ends. The next one watches that, and so begins at once, where
SQLite would leave it asleep for up to 100 ms more.
"""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

POLL_SECONDS = 0.001
# After this long a writer goes ahead out of turn, so that a suspended process cannot stop the others.
PATIENCE_SECONDS = 2
# For this long a process may hand its turn from thread to thread.
SHARED_SECONDS = 0.1

next_thread = threading.Lock()
_writing_thread = threading.Lock()


@cache
def _descriptor(path: Path) -> int:
    return os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)


@cache
def _while_writing(path: Path) -> Path:
    return path.with_suffix(".held")


@contextmanager
def _holding(lock: threading.Lock) -> Iterator[bool]:
    held = lock.acquire(timeout=PATIENCE_SECONDS)
    try:
        yield held
    finally:
        if held:
            lock.release()


def _take(path: Path) -> None:
    """This returns at once if the process holds the file already."""
    descriptor, deadline = _descriptor(path), time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            time.sleep(POLL_SECONDS)


def _give_up(path: Path) -> None:
    fcntl.flock(_descriptor(path), fcntl.LOCK_UN)


@dataclass
class WaitingLine:
    """This process's threads that wait to write."""

    shares_turns: bool = False
    """A web process sets this. Otherwise the fourth rater in line would wait for four of an import's batches."""
    threads: set[int] = field(default_factory=set)
    turn_ends: float | None = None

    def keeps_turn(self) -> bool:
        """Asked as a thread leaves the line."""
        now = time.monotonic()
        ends = self.turn_ends or now + SHARED_SECONDS
        self.turn_ends = ends if self.shares_turns and self.threads and now < ends else None
        return self.turn_ends is not None


line = WaitingLine()


@contextmanager
def turn(path: Path, transaction: ExitStack) -> Iterator[None]:
    """Begin a transaction inside this, and close `transaction` when that ends, which wakes the next thread.

    Processes that name the same file take turns too.
    """
    line.threads.add(thread := threading.get_ident())
    with _holding(next_thread) as is_next:
        try:
            if is_next:
                transaction.enter_context(_holding(_writing_thread))
                _take(path)
                _take(writing := _while_writing(path))
                transaction.callback(_give_up, writing)
            yield
        except BaseException:
            transaction.close()
            raise
        finally:
            line.threads.discard(thread)
            if not line.keeps_turn():
                _give_up(path)
