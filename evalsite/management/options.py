"""Options of the commands that act on the whole site."""

from typing import Annotated

from typer import Option

# Scripts pass `--project` to every command.
AnyProject = Annotated[str, Option("--project", help="Has no effect: this applies to every project.")]
