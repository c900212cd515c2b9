"""A batch of rows, taken a column at a time. Most columns hold few values, and each needs working on only once."""

from collections.abc import Callable, Mapping, Sequence
from itertools import repeat
from operator import is_, itemgetter
from typing import Any, TypeVar

T = TypeVar("T")


class Alike(list[T]):
    """A column that was made of one value, so that no one need look through it."""


def columns_of(rows: Sequence[Any], names: Sequence[str]) -> list[Sequence[Any]]:
    """For one row or more. Raises KeyError for a deferred field."""
    values = map(itemgetter(*names), map(vars, rows))
    columns = zip(*values, strict=True) if len(names) > 1 else [tuple(values)]
    return [Alike(column) if all_one(column) else column for column in columns]


def columns_with(defaults: Mapping[str, Any], rows: Sequence[Mapping[str, Any]]) -> dict[str, Sequence[Any]]:
    """A column for each of the defaults, from rows that hold only the values which they state."""
    stated = set[str]().union(*rows)
    return {
        name: [row.get(name, default) for row in rows] if name in stated else Alike([default] * len(rows))
        for name, default in defaults.items()
    }


def all_one(values: Sequence[Any]) -> bool:
    """Whether they are the very same object. Equal is not enough, since 1 equals True and is written otherwise."""
    return type(values) is Alike or all(map(is_, values, repeat(values[0])))


def once_each(convert: Callable[[Any], T], values: Sequence[Any]) -> list[T]:
    """As `map`, with one call for each different object."""
    return all_at_once(lambda distinct: list(map(convert, distinct)), values)


def all_at_once(convert: Callable[[Sequence[Any]], list[T]], values: Sequence[Any]) -> list[T]:
    """As `convert(values)`, which is given each different object only once."""
    if all_one(values):
        return Alike(convert(values[:1]) * len(values))
    distinct = dict(zip(ids := list(map(id, values)), values, strict=True))
    if len(distinct) == len(values):
        return convert(values)
    done = dict(zip(distinct, convert(list(distinct.values())), strict=True))
    return list(map(done.__getitem__, ids))
