"""The tamper-evident record of what was written."""

from evalsite.ledger.events import (
    TOMBSTONE,
    column_hashes,
    record,
    record_hashes,
    revision,
    row_hash,
    row_hashes,
)

__all__ = ["TOMBSTONE", "column_hashes", "record", "record_hashes", "revision", "row_hash", "row_hashes"]
