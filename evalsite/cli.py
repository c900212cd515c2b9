"""The `evalsite` program."""

import os
import sys

from django.core.management import execute_from_command_line

from evalsite.home import data_folder


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
    if sys.argv[1:2] == ["demo"]:
        # Settings read these once, so the demo must leave the real site before Django starts.
        os.environ["EVALSITE_HOME"] = str(data_folder() / "demo")
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("CELERY_BROKER_URL", None)
    execute_from_command_line(["evalsite", *sys.argv[1:]])
