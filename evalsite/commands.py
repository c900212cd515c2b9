"""What every command is built from."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from django.core.management import CommandError
from django_typer.management import TyperCommand
from typer import Option

from evalsite.database import set_up
from evalsite.errors import Refusal
from evalsite.faults import faults_refused
from evalsite.jsonable import plain
from evalsite.ledger.sealing import seal_events
from evalsite.models.projects import Project
from evalsite.names import checked_name
from evalsite.printing import as_text
from evalsite.tables import TableFormat
from evalsite.tables.delivery import write_table

ProjectOption = Annotated[str, Option("--project", help="The project, made on first use.")]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON object.")]


def project_named(name: str) -> Project:
    return Project.objects.get_or_create(name=checked_name(name, "project"))[0]


def listed(names: str) -> list[str]:
    """The names in an option such as `--models a,b`."""
    return [name.strip() for name in names.split(",") if name.strip()]


class EvalsiteCommand(TyperCommand):
    """Sets up an empty data folder, and turns a refusal into a message and a non-zero exit."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "version", "verbosity", "settings", "pythonpath", "traceback", "no_color", "force_color", "skip_checks",
        "show_locals", "hide_locals",
    }  # fmt: skip

    # Set by the commands that may open data from an older release.
    outdated_ok = False

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            with faults_refused():
                set_up(outdated_ok=self.outdated_ok)
                result = super().execute(*args, **options)
                if not self.outdated_ok:
                    # No worker may be running to seal what this command wrote.
                    seal_events()
                return result
        except Refusal as refusal:
            raise CommandError(str(refusal)) from refusal

    def show(self, result: Any, as_json: bool, *, brief: Sequence[str] = ()) -> None:
        """`brief` names the keys that are worth a person's reading, where JSON has more."""
        data = plain(result)
        if brief and not as_json:
            data = {key: data[key] for key in brief}
        self.stdout.write(json.dumps(data, allow_nan=False) if as_json else as_text(data))

    def deliver(
        self,
        export: Any,
        output: Path | None,
        format: TableFormat,
        *,
        exact: bool = False,
        as_json: bool = False,
    ) -> None:
        """Write an export's `columns` and `rows` to a file, or else to standard output."""
        if as_json and output is None:
            raise Refusal(
                "With --json, standard output holds only the summary. Add --output FILE for the rows."
            )
        written = write_table(output, format, export.columns, export.rows, exact=exact)
        if output:
            self.show({"rows": written, "file": str(output)}, as_json)

    def warn(self, message: str) -> None:
        self.stderr.write(as_text(message))
