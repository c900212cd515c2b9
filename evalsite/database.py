"""Making the database's tables on first use."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from filelock import FileLock


def set_up() -> None:
    with FileLock(settings.HOME / "setup.lock"):
        if "evalsite_project" not in connection.introspection.table_names():
            call_command("migrate", verbosity=0, skip_checks=True)
