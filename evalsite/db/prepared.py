"""Queries that are turned into SQL once. For a short query, building it costs far more than running it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections
from django.db.models import DEFERRED, BigIntegerField, Expression, Field, Model, QuerySet

from evalsite.db.bulk_insert import Saved, row_maker

# By a field's internal type, the class of values that go to the database as they are.
PLAIN: dict[str, type] = {
    "BooleanField": bool,
    "CharField": str,
    "TextField": str,
    "FloatField": float,
    "IntegerField": int,
    "BigIntegerField": int,
    "PositiveIntegerField": int,
    "PositiveSmallIntegerField": int,
    "BigAutoField": int,
    "ForeignKey": int,
}


class Slot(Expression):
    """A value in a prepared queryset's filter, given by name when it is run."""

    def __init__(self, name: str, output_field: "Field[Any, Any] | None" = None) -> None:
        super().__init__(output_field or BigIntegerField())
        self.name, self.plain = name, PLAIN.get(self.output_field.get_internal_type())

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]

    def ready(self, value: Any, connection: Any) -> Any:
        return value if type(value) is self.plain else self.output_field.get_db_prep_value(value, connection)


class _Objects:
    """Makes a row into an object for each of its tables, and links them wherever a foreign key points to one."""

    def __init__(self, selected: Sequence[Any]) -> None:
        tables: dict[str, list[tuple[int, Any]]] = defaultdict(list)
        self.annotations = []
        for place, (column, _, name) in enumerate(selected):
            if name:
                self.annotations.append((name, place))
            else:
                tables[column.alias].append((place, column.target))
        models = [columns[0][1].model for columns in tables.values()]
        assert [len(model._meta.concrete_fields) for model in models] == [*map(len, tables.values())]
        self.tables = [
            (
                row_maker(model),
                [field.attname for _, field in columns],
                slice(columns[0][0], columns[-1][0] + 1),
                next(place for place, field in columns if field.primary_key),
            )
            for model, columns in zip(models, tables.values(), strict=True)
        ]
        self.links = [
            (source, field.name, place, target, self.tables[target][3])
            for source, columns in enumerate(tables.values())
            for place, field in columns
            for target, model in enumerate(models)
            if field.related_model is model and source != target
        ]

    def __call__(self, row: list[Any]) -> Model:
        found = [
            None if row[key] is None else make(dict(zip(names, row[places], strict=True)))
            for make, names, places, key in self.tables
        ]
        for made in filter(None, found):
            made._state.adding, made._state.db = False, DEFAULT_DB_ALIAS
        for source, name, place, target, key in self.links:
            if row[place] is not None and row[place] == row[key]:
                setattr(found[source], name, found[target])
        first: Any = found[0]
        for name, place in self.annotations:
            setattr(first, name, row[place])
        return first


def prepared(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Positional arguments go to `build`, which is called once for each set of them. Keywords fill its Slots.

    The queryset gives objects with all their fields, the values of one column, or tuples of several.
    """

    @cache
    def compiled(*shape: Hashable) -> tuple[str, Any, Any, Callable[[list[Any]], Any]]:
        queryset: Any = build(*shape)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        selected = compiler.select[: compiler.col_count]
        converters = compiler.get_converters([column for column, *_ in selected])
        if queryset._fields is None:
            return sql, params, converters, _Objects(selected)
        return sql, params, converters, itemgetter(*range(len(selected)))

    def run(*shape: Hashable, **values: Any) -> list[Any]:
        sql, slots, converters, result_of = compiled(*shape)
        connection = connections[DEFAULT_DB_ALIAS]
        params = [slot.ready(values[slot.name], connection) if type(slot) is Slot else slot for slot in slots]
        with connection.cursor() as cursor:
            cursor.execute(sql, params)
            rows = [list(row) for row in cursor.fetchall()]
        for row in rows:
            for place, (steps, column) in converters.items():
                if row[place] is not None:
                    for convert in steps:
                        row[place] = convert(row[place], column, connection)
        return [result_of(row) for row in rows]

    return run


@cache
def _statement(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    """An update of the named fields or, with none, an insert; and the field and PLAIN class of each place."""
    meta, quote = model._meta, connections[DEFAULT_DB_ALIAS].ops.quote_name
    own = [field for field in meta.concrete_fields if field is not meta.auto_field]
    fields: list[Any] = [*map(meta.get_field, names)] if names else own
    table, columns = quote(meta.db_table), [quote(field.column) for field in fields]
    if names:
        sql, fields = f"UPDATE {table} SET {' = %s, '.join(columns)} = %s WHERE id = %s", [*fields, meta.pk]
    else:
        places = ", ".join(["%s"] * len(columns))
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places}) RETURNING id"
    return sql, [(field, PLAIN.get(field.get_internal_type())) for field in fields]


def _write(row: Model, names: tuple[str, ...]) -> Any:
    sql, fields = _statement(type(row), names)
    connection = connections[DEFAULT_DB_ALIAS]
    row._prepare_related_fields_for_save("save")  # type: ignore[attr-defined]
    held = vars(row)
    values = [
        value
        if plain and ((value := held.get(field.attname, DEFERRED)) is None or type(value) is plain)
        else field.get_db_prep_save(field.pre_save(row, not names), connection)
        for field, plain in fields
    ]
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.rowcount if names else cursor.fetchone()[0]


@cache
def _maker(model: type[Saved]) -> tuple[Callable[[Mapping[str, Any]], Saved], dict[str, Callable[[], Any]]]:
    fields: Any = model._meta.concrete_fields
    fresh = {f.attname: f.default for f in fields if f.has_default() and callable(f.default)}
    return row_maker(model), fresh


def new_row(model: type[Saved], **columns: Any) -> Saved:
    """A quicker `model(**columns)`. It takes ids, and no related objects."""
    make, fresh = _maker(model)
    return make({name: default() for name, default in fresh.items()} | columns)


def insert(row: Model) -> None:
    """As `row.save()`, for a new row that holds no expressions."""
    row.pk = _write(row, ())
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(row: Model, fields: Sequence[str]) -> None:
    """As `row.save(update_fields=fields)`, for a row that holds no expressions."""
    if fields and not _write(row, tuple(fields)):
        raise DatabaseError(f"{type(row).__name__} {row.pk} is gone, and cannot be updated.")


def add_to(model: type[Model], field: str, amount: int, ids: Sequence[int | None]) -> None:
    """As `filter(pk__in=ids).update(field=F(field) + amount)`, for at least one id."""
    connection = connections[DEFAULT_DB_ALIAS]
    table, column = map(connection.ops.quote_name, (model._meta.db_table, field))
    places = ", ".join(["%s"] * len(ids))
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {table} SET {column} = {column} + %s WHERE id IN ({places})", [amount, *ids])
