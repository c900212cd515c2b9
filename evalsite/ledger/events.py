"""Writing events. A model is covered when it lists the columns to hash in `ledger_fields`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

from evalsite.db.columns import all_at_once, all_one, columns_of
from evalsite.db.prepared import insert, new_row
from evalsite.ledger.signatures import Keyring, event_digest
from evalsite.models.ledger import NOT_ROUTINE, Event
from evalsite.text.hashes import parts_hash, spelt_values, values_hash

FEW_ROWS = 10
EMPTIED = "project.emptied"
TOMBSTONE = "project.deleted"
"""Says that every row recorded for the project is gone. Record it in the transaction that deletes the project."""


def row_hash(row: Any) -> str:
    held = vars(row)
    return values_hash([held[field] if field in held else getattr(row, field) for field in row.ledger_fields])


def row_hashes(rows: Sequence[Any]) -> list[str]:
    """Each one's `row_hash`, for rows of one model."""
    try:
        columns = columns_of(rows, rows[0].ledger_fields) if len(rows) >= FEW_ROWS else []
    except KeyError:
        # A field is deferred, and `row_hash` loads it.
        columns = []
    return column_hashes(columns) if columns else list(map(row_hash, rows))


def column_hashes(columns: Iterable[Sequence[Any]]) -> list[str]:
    """Each row's `row_hash`, from the values of each of the model's `ledger_fields`."""
    parts: list[Iterable[str]] = []
    for place, values in enumerate(columns):
        spell = partial(spelt_values, place)
        if not (all_one(values) or isinstance(values[0], dict)):
            parts.append(spell(values))
        elif any(spelt := all_at_once(spell, values)) or not parts:
            parts.append(spelt)
    return list(map(parts_hash, zip(*parts, strict=True)))


def record(
    project_id: int | None,
    action: str,
    rows: Iterable[Any] = (),
    *,
    removed: Iterable[Any] = (),
    hashed: Iterable[tuple[Any, str]] = (),
    actor_id: int | None = None,
) -> None:
    """Add one event for saved rows, inside the transaction that wrote them. A changed row is recorded again.

    `hashed` holds rows with their `row_hash`, for a writer that worked them out before it took the write lock.
    """
    by_model: dict[Any, dict[str, str | None]] = defaultdict(dict)
    model: Any
    for model, group in groupby(rows, type):
        alike = list(group)
        ids = map(str, map(attrgetter(model._meta.pk.attname), alike))
        by_model[model].update(zip(ids, row_hashes(alike), strict=True))
    for row, digest in hashed:
        by_model[type(row)][str(row.pk)] = digest
    for row in removed:
        by_model[type(row)][str(row.pk)] = None
    _add_event(project_id, action, by_model, actor_id)


def record_hashes(
    project_id: int, action: str, model: Any, ids: Iterable[int], hashes: Iterable[str]
) -> None:
    """As `record`, for rows that were saved as columns."""
    _add_event(project_id, action, {model: dict(zip(map(str, ids), hashes, strict=True))}, None)


def _add_event(
    project_id: int | None,
    action: str,
    by_model: Mapping[Any, Mapping[str, str | None]],
    actor_id: int | None,
) -> None:
    hashes = {model._meta.label_lower: digests for model, digests in by_model.items()}
    event = new_row(Event, project_id=project_id, actor_id=actor_id, action=action, rows=hashes)
    event.signature = Keyring().sign(event_digest(event))
    insert(event)


def revision(project_id: int) -> int:
    """Grows with every recorded write but raters' own work. It counts, because PostgreSQL commits ids out of order."""
    return Event.objects.filter(NOT_ROUTINE, project_id=project_id).count()
