from contextlib import nullcontext

from django.conf import settings
from django.db.backends.sqlite3 import base

from evalsite.sqlite.turns import turn


class DatabaseWrapper(base.DatabaseWrapper):
    transaction_mode: str | None

    def _start_transaction_under_autocommit(self) -> None:
        writes = self.transaction_mode == "IMMEDIATE"
        with turn(settings.HOME / "write.lock") if writes else nullcontext():
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
