"""Writing very many rows. `bulk_create` spends most of an import preparing each value on its own."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import UTC
from itertools import chain
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.base import ModelState

from evalsite.db.columns import all_at_once, all_one, columns_of, once_each
from evalsite.db.table_statistics import note_inserted
from evalsite.text.json_batches import encode_each
from evalsite.text.time_batches import all_in_utc, written_times

Saved = TypeVar("Saved", bound=models.Model)
PASSED_AS_THEY_ARE = (
    models.CharField,
    models.TextField,
    models.IntegerField,
    models.FloatField,
    models.BooleanField,
    models.ForeignKey,
)
MANY_ROWS = 100
LONGEST_STATEMENT = 512
_encoder = json.JSONEncoder()
Columns = Mapping[str, Sequence[Any]]


def row_maker(model: type[Saved]) -> Callable[[Mapping[str, Any]], Saved]:
    """A quicker `model(**values)`, by column name. The rows share their defaults, so change none in place."""
    defaults = dict(vars(model()).items())

    def make(values: Mapping[str, Any]) -> Saved:
        row = object.__new__(model)
        row.__dict__ = own = defaults.copy()
        own.update(values)
        own["_state"] = ModelState()
        return row

    return make


def loaded_rows(rows: "models.QuerySet[Saved]", only: Sequence[str] = ()) -> list[Saved]:
    """A quicker `list(rows)`, for a query with no related objects. With `only`, other fields are deferred."""
    loaded, meta = [], rows.model._meta
    names = [field.attname for field in meta.concrete_fields if field.primary_key or field.name in only]
    for values in rows.values(*names, *rows.query.annotations) if only else rows.values():
        values["_state"] = state = ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        loaded.append(row := object.__new__(rows.model))
        row.__dict__ = values
    return loaded


def insert_rows(rows: Sequence[Saved]) -> Sequence[Saved]:
    """Save new rows of one model and set their ids. Values must already be of their field's type."""
    if not rows:
        return rows
    model = type(rows[0])
    for row, pk in zip(rows, insert_columns(model, _columns(_inserted_fields(model), rows)), strict=True):
        vars(row)["id"], row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS
    return rows


def _inserted_fields(model: type[models.Model]) -> list[Any]:
    return [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]


def defaults_of(model: type[models.Model]) -> dict[str, Any]:
    """A new row's values, by attribute name."""
    return {field.attname: field.get_default() for field in _inserted_fields(model)}


def ready_columns(model: type[models.Model], values: Columns) -> Columns:
    """For `insert_columns`, from every field's values by attribute name. It asks nothing of the database."""
    quote = connections[DEFAULT_DB_ALIAS].ops.quote_name
    return {quote(field.column): _ready(field, values[field.attname]) for field in _inserted_fields(model)}


def insert_columns(model: type[models.Model], ready: Columns) -> list[int]:
    """Save at least one new row, with no instance made for it, and give the ids."""
    table, connection = model._meta.db_table, connections[DEFAULT_DB_ALIAS]
    columns = {name: values for name, values in ready.items() if values[0] is not None or not all_one(values)}
    count = len(next(iter(ready.values())))
    in_bulk = _copied if connection.vendor == "postgresql" else _selected
    ids = (_inserted if count < MANY_ROWS else in_bulk)(connection.ops.quote_name(table), columns)
    note_inserted(table, count)
    return ids


def _values(columns: Collection[Sequence[Any]], start: int, end: int) -> tuple[str, list[Any]]:
    """Some of the rows as a VALUES list, and its parameters."""
    marks, rows = (
        f"({', '.join(['%s'] * len(columns))})",
        zip(*(each[start:end] for each in columns), strict=True),
    )
    return f"VALUES {', '.join([marks] * (end - start))}", list(chain.from_iterable(rows))


def _statements(count: int) -> Iterator[tuple[int, int]]:
    """Compiling a statement costs more than running it. Lengths are powers of two, so that few are compiled."""
    start = 0
    while start < count:
        end = start + min(LONGEST_STATEMENT, 1 << (count - start).bit_length() - 1)
        yield start, end
        start = end


def _split(columns: Columns) -> tuple[dict[str, Any], Columns]:
    """The values that all rows share, which a statement needs only once, and the other columns, with the first."""
    shared = {name: values[0] for name, values in list(columns.items())[1:] if all_one(values)}
    return shared, {name: values for name, values in columns.items() if name not in shared}


def _inserted(table: str, columns: Columns) -> list[int]:
    values, params = _values(columns.values(), 0, len(next(iter(columns.values()))))
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(f"INSERT INTO {table} ({', '.join(columns)}) {values} RETURNING id", params)
        return sorted(pk for (pk,) in cursor.fetchall())


def _selected(table: str, columns: Columns) -> list[int]:
    """SQLite has one writer at a time, so the ids of a statement's rows follow one another."""
    (shared, own), ids = _split(columns), list[int]()
    head = f"INSERT INTO {table} ({', '.join([*shared, *own])}) SELECT {'%s, ' * len(shared)}*"
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        for start, end in _statements(len(next(iter(own.values())))):
            values, params = _values(own.values(), start, end)
            cursor.execute(f"{head} FROM ({values})", [*shared.values(), *params])
            ids += range(cursor.lastrowid + 1 - (end - start), cursor.lastrowid + 1)
    return ids


def _copied(table: str, columns: Columns) -> list[int]:
    """COPY spares both sides the parsing of long statements. It returns no ids, so they are drawn first."""
    connection, count = connections[DEFAULT_DB_ALIAS], len(next(iter(columns.values())))
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass)) FROM generate_series(1, %s)",
            [table, count],
        )
        ids = sorted(pk for (pk,) in cursor.fetchall())
        statement = f"COPY {table} (id, {', '.join(columns)}) FROM STDIN"
        with connection.wrap_database_errors, cursor.copy(statement) as copy:
            for values in zip(ids, *columns.values(), strict=True):
                copy.write_row(values)
    return ids


def update_rows(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    """Save the named fields of stored rows of one model. Values must already be of their field's type."""
    if not rows:
        return
    meta, connection = rows[0]._meta, connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = [meta.pk, *map(meta.get_field, names)]
    columns = _columns(fields, rows)
    shared, own = _split(columns)
    # PostgreSQL takes what a VALUES list holds for text.
    casts = {
        name: f"::{field.cast_db_type(connection)}" if connection.vendor == "postgresql" else ""
        for name, field in zip(columns, fields, strict=True)
    }
    key, *given = (f"{name} = given.column{place}{casts[name]}" for place, name in enumerate(own, 1))
    changes = ", ".join([*(f"{name} = %s" for name in shared), *given])
    head = f"UPDATE {connection.ops.quote_name(meta.db_table)} SET {changes}"
    with connection.cursor() as cursor:
        for start, end in _statements(len(rows)):
            values, params = _values(own.values(), start, end)
            cursor.execute(f"{head} FROM ({values}) AS given WHERE {key}", [*shared.values(), *params])


def _columns(fields: Sequence[Any], rows: Sequence[models.Model]) -> Columns:
    """By its quoted name, each column's values as the database takes them."""
    for field in fields:
        if getattr(field, "auto_now_add", False) or getattr(field, "auto_now", False):
            for row in rows:
                field.pre_save(row, row._state.adding)
    quote = connections[DEFAULT_DB_ALIAS].ops.quote_name
    columns = zip(fields, columns_of(rows, [field.attname for field in fields]), strict=True)
    return {quote(field.column): _ready(field, values) for field, values in columns}


def _ready(field: Any, values: Sequence[Any]) -> Sequence[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    if isinstance(field, models.IntegerField):
        # COPY refuses 4.0 for a whole number.
        kinds = {type(values[0])} if all_one(values) else set(map(type, values))
        return once_each(field.get_prep_value, values) if float in kinds else values
    if isinstance(field, PASSED_AS_THEY_ARE):
        return values
    if isinstance(field, models.JSONField):
        return all_at_once(_as_json, values)
    if isinstance(field, models.DateTimeField):
        return all_at_once(_as_times, values)
    return [field.get_db_prep_save(value, connection) for value in values]


def _as_json(values: Sequence[Any]) -> list[str | None]:
    return [None if text == "null" else text for text in encode_each(_encoder, values)]


def _as_times(values: Sequence[Any]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "sqlite" and connection.timezone is UTC and all_in_utc(values):
        # They are in the database's zone already, and converting them would be most of the work.
        return written_times(values)
    return list(map(connection.ops.adapt_datetimefield_value, values))
