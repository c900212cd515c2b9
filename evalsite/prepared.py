"""Querysets that are turned into SQL once. For a short query, building it costs far more than running it."""

from collections.abc import Callable, Hashable
from copy import copy
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import BigIntegerField, Expression, Field, QuerySet


class Slot(Expression):
    """A value in a prepared queryset's filter, given by name when it is run."""

    def __init__(self, name: str, output_field: "Field[Any, Any] | None" = None) -> None:
        super().__init__(output_field or BigIntegerField())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def prepared(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Positional arguments go to `build`, which is called once for each set of them. Keywords fill its Slots."""

    @cache
    def compiled(*shape: Hashable) -> tuple[Any, Any, str, Any]:
        queryset = build(*shape)
        compiler = queryset.query.get_compiler(connection.alias)
        sql, slots = compiler.as_sql()
        return queryset, compiler, sql, slots

    def run(*shape: Hashable, **values: Any) -> list[Any]:
        template, compiler, sql, slots = compiled(*shape)
        params = [
            slot.output_field.get_db_prep_value(values[slot.name], connection)
            if isinstance(slot, Slot)
            else slot
            for slot in slots
        ]
        # Copies, because threads share what was compiled and each has its own connection.
        query, compiler = copy(template.query), copy(compiler)
        compiler.connection, compiler.as_sql = connection, lambda: (sql, params)
        query.get_compiler = lambda *_, **__: compiler
        queryset: Any = QuerySet(template.model, query)
        queryset._iterable_class, queryset._fields = template._iterable_class, template._fields
        return list(queryset)

    return run
