from pathlib import Path
from typing import Annotated

from django_typer.management import command
from typer import Option

from evalsite.commands import EvalsiteCommand, JsonOption, ProjectOption, project_named
from grading.vetting.admitting import add_suite
from suites.drafts import freeze_draft
from suites.finding import suite_named, version_named
from suites.reading import Origin
from suites.summaries import summarise


class Command(EvalsiteCommand):
    help = "Add, check and freeze suites."

    @command()
    def add(self, file: str, project: ProjectOption = "default", as_json: JsonOption = False) -> None:
        """Register a suite file as a draft."""
        added = add_suite(project_named(project), Origin(path=Path(file).absolute()))
        self.show(summarise(added.version), as_json)

    @command()
    def freeze(self, name: str, project: ProjectOption = "default", as_json: JsonOption = False) -> None:
        """Lock a draft's cases and name the set."""
        self.show(summarise(freeze_draft(version_named(suite_named(project_named(project), name)))), as_json)
