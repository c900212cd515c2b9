"""Cutting long work into groups, to keep transactions short and queries within the database's limits."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def batched_by_size(
    values: Iterable[T], size_of: Callable[[T], int], count: int, size: int
) -> Iterator[list[T]]:
    """A batch ends when it has `count` values, or when their sizes add up to more than `size`."""
    batch, held = [], 0
    for value in values:
        batch.append(value)
        held += size_of(value)
        if len(batch) == count or held > size:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


@contextmanager
def prepared_ahead(batches: Iterator[T]) -> Iterator[Iterator[T]]:
    """The same batches, of which another thread makes the next while the caller stores this one.

    A database's work leaves the interpreter free, so the two use a core each. That thread is outside the caller's
    transactions, so making a batch must ask nothing of the site's database.
    """
    with ThreadPoolExecutor(1) as helper:

        def taken() -> Iterator[T]:
            coming = helper.submit(next, batches, None)
            while (batch := coming.result()) is not None:
                coming = helper.submit(next, batches, None)
                yield batch

        yield taken()
