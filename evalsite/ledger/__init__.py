"""The tamper-evident record of what was written."""

from evalsite.ledger.recording import record

__all__ = ["record"]
