from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.db.backends.sqlite3 import base

from evalsite.sqlite.turns import turn


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        # Django's regular expression is needed only to tell an escaped percent sign from a placeholder.
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)


class DatabaseWrapper(base.DatabaseWrapper):
    transaction_mode: str | None

    def create_cursor(self, name: str | None = None) -> Cursor:
        return self.connection.cursor(factory=Cursor)

    def _start_transaction_under_autocommit(self) -> None:
        writes = self.transaction_mode == "IMMEDIATE"
        with turn(settings.HOME / "write.lock") if writes else nullcontext():
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
