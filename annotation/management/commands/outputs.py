from pathlib import Path
from typing import Annotated

from django_typer.management import command
from typer import Argument, Option

from annotation.importing.outputs import ImportOptions, import_outputs
from evalsite.commands import EvalsiteCommand, JsonOption, ProjectOption, project_named
from evalsite.errors import Refusal
from evalsite.tables import TableFormat, parse_mapping
from evalsite.tables.delivery import write_table
from runner.formats.recognising import FORMATS
from runner.importing.exporting import COLUMNS, output_rows, runs_to_export
from suites.finding import suite_named

SuiteOption = Annotated[str, Option("--suite", help="The suite's name.")]


class Command(EvalsiteCommand):
    help = "Import and export model outputs."

    @command(name="import")
    def import_(
        self,
        file: Annotated[Path, Argument(help="A table of outputs, or another tool's log.")],
        suite: SuiteOption,
        model: Annotated[str, Option(help="The model's name, for a file of one model.")] = "",
        mapping: Annotated[
            list[str] | None, Option("--map", help="ours=theirs, such as output=Reply.")
        ] = None,
        encoding: Annotated[str, Option(help="The file's text encoding.")] = "utf-8",
        worksheet: Annotated[str, Option(help="Which worksheet of a workbook to read.")] = "",
        format: Annotated[str, Option(help=f"Overrides recognition: {', '.join(FORMATS)}.")] = "",
        model_columns: Annotated[
            list[str] | None, Option("--model-column", help="A column that holds one model's outputs.")
        ] = None,
        companion: Annotated[
            Path | None,
            Option("--requests", "--results", help="A batch's request file, or lm-eval's results file."),
        ] = None,
        media: Annotated[
            Path | None, Option(help="The folder or ZIP of attachments. Default: the file's folder.")
        ] = None,
        project: ProjectOption = "default",
        as_json: JsonOption = False,
    ) -> None:
        """Import a file of outputs, making and freezing the suite if it is new."""
        options = ImportOptions(
            mapping=parse_mapping(mapping),
            encoding=encoding,
            worksheet=worksheet,
            format=format,
            model=model,
            model_columns=model_columns or (),
            companion=companion,
            media=media or file.parent,
        )
        imported = import_outputs(project_named(project), file, suite, options)
        for warning in imported.warnings:
            self.warn(warning)
        self.show(imported, as_json)

    @command()
    def export(
        self,
        suite: SuiteOption,
        format: Annotated[TableFormat, Option()] = TableFormat.JSONL,
        output: Annotated[Path | None, Option(help="The file to write. Default: standard output.")] = None,
        models: Annotated[list[str] | None, Option("--model", help="Only this model.")] = None,
        runs: Annotated[list[int] | None, Option("--run", help="This run, not the newest ones.")] = None,
        exact: Annotated[bool, Option("--exact", help="In CSV, put no apostrophe before formulas.")] = False,
        project: ProjectOption = "default",
        as_json: JsonOption = False,
    ) -> None:
        """Export the outputs of each model's newest valid run."""
        if as_json and output is None:
            raise Refusal(
                "With --json, standard output holds only the summary. Add --output FILE for the rows."
            )
        chosen = runs_to_export(suite_named(project_named(project), suite), models or (), runs or ())
        written = write_table(output, format, COLUMNS, output_rows(chosen), exact=exact)
        if output:
            self.show({"outputs": written, "file": str(output)}, as_json)
