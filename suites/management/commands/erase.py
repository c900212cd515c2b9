from typing import Annotated

from django_typer.management import command
from typer import Option

from evalsite.commands import EvalsiteCommand, JsonOption
from evalsite.errors import Refusal
from evalsite.people.accounts import account_named
from suites.redaction.erasure import anonymise, delete_project, existing_project

YesOption = Annotated[bool, Option("--yes", help="Confirm that this cannot be undone.")]


class Command(EvalsiteCommand):
    help = "Delete a project, or anonymise a person."

    @command()
    def project(self, name: str, yes: YesOption = False, as_json: JsonOption = False) -> None:
        """Delete a project with its suites, outputs, ratings and files."""
        project = existing_project(name)
        if not yes:
            raise Refusal(f"This deletes project {name} and all that it holds, for good. Add --yes to go on.")
        self.show(delete_project(project), as_json)

    @command()
    def person(self, name: str, yes: YesOption = False, as_json: JsonOption = False) -> None:
        """Remove a person's name and access, and keep their ratings under a made-up name."""
        person = account_named(name)
        if not yes:
            raise Refusal(f"This removes the name and access of {name}, for good. Add --yes to go on.")
        self.show(anonymise(person), as_json)
