"""Filtering by many ids."""

from collections.abc import Collection

from django.db.models.expressions import RawSQL


def listed(numbers: Collection[int]) -> RawSQL | tuple[()]:
    """For an `__in` filter. Django prepares each value of a plain list, which takes longer than finding its row."""
    return RawSQL(", ".join(["%s"] * len(numbers)), list(numbers)) if numbers else ()
