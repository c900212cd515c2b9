"""Writing events. A model is covered when it lists the columns to hash in `ledger_fields`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from evalsite.hashing import content_hash
from evalsite.models.ledger import Event


def row_hash(row: Any) -> str:
    return content_hash([getattr(row, field) for field in row.ledger_fields])[:32]


def record(
    project_id: int | None,
    action: str,
    rows: Iterable[Any] = (),
    *,
    removed: Iterable[Any] = (),
    actor_id: int | None = None,
) -> None:
    """Add one event for saved rows, inside the transaction that wrote them. A changed row is recorded again."""
    hashes: dict[str, dict[str, str | None]] = defaultdict(dict)
    for row in rows:
        hashes[row._meta.label_lower][str(row.pk)] = row_hash(row)
    for row in removed:
        hashes[row._meta.label_lower][str(row.pk)] = None
    Event.objects.create(project_id=project_id, actor_id=actor_id, action=action, rows=hashes)
