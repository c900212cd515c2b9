"""Inserting very many rows. `bulk_create` spends most of an import preparing each value on its own."""

import json
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection, models

from evalsite.batching import batched

Saved = TypeVar("Saved", bound=models.Model)
PASSED_AS_THEY_ARE = (
    models.CharField,
    models.TextField,
    models.IntegerField,
    models.FloatField,
    models.BooleanField,
    models.ForeignKey,
)
MOST_PARAMETERS = 30_000


def insert_rows(rows: Sequence[Saved]) -> Sequence[Saved]:
    """Save new rows of one model and set their ids. Values must already be of their field's type."""
    if not rows:
        return rows
    meta, quote = rows[0]._meta, connection.ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    names = ", ".join(quote(str(field.column)) for field in fields)
    marks = f"({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        for batch in batched(rows, MOST_PARAMETERS // len(fields)):
            columns = [_column(field, batch) for field in fields]
            cursor.execute(
                f"INSERT INTO {quote(meta.db_table)} ({names}) "
                f"VALUES {', '.join([marks] * len(batch))} RETURNING id",
                [value for values in zip(*columns, strict=True) for value in values],
            )
            for row, (pk,) in zip(batch, sorted(cursor.fetchall()), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, connection.alias
    return rows


def _column(field: "models.Field[Any, Any]", rows: Sequence[models.Model]) -> list[Any]:
    if isinstance(field, PASSED_AS_THEY_ARE):
        return list(map(attrgetter(field.attname), rows))
    if isinstance(field, models.JSONField):
        values = map(attrgetter(field.attname), rows)
        return [None if value is None else "[]" if value == [] else json.dumps(value) for value in values]
    return [field.get_db_prep_save(field.pre_save(row, True), connection) for row in rows]
