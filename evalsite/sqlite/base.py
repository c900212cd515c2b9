from contextlib import ExitStack, nullcontext
from typing import Any

from django.conf import settings
from django.db.backends.sqlite3 import base

from evalsite.sqlite.turns import turn


class DatabaseWrapper(base.DatabaseWrapper):
    transaction_mode: str | None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._writing = ExitStack()

    def _start_transaction_under_autocommit(self) -> None:
        writes = self.transaction_mode == "IMMEDIATE"
        with turn(settings.HOME / "write.lock", self._writing) if writes else nullcontext():
            super()._start_transaction_under_autocommit()  # type: ignore[misc]

    def commit(self) -> None:
        with self._writing:
            super().commit()

    def rollback(self) -> None:
        with self._writing:
            super().rollback()

    def close(self) -> None:
        with self._writing:
            super().close()
