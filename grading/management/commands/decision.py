"""Save, list and export decisions."""

from datetime import datetime
from typing import Annotated

from django_typer.management import command
from typer import Option

from evalsite.commands import (
    EvalsiteCommand,
    JsonOption,
    JudgesOption,
    OutputOption,
    ProjectOption,
    SuiteOption,
    project_named,
)
from grading.models.decisions import Decision
from grading.reports import decisions, options
from grading.reports.exporting import Export, exported
from grading.reports.selection import Source


class Command(EvalsiteCommand):
    help = "Save, list and export decisions."

    @command()
    def save(
        self,
        suite: SuiteOption,
        model: Annotated[str, Option(help="The model decided on.")],
        outcome: Annotated[Decision.Outcome, Option()],
        reasoning: Annotated[str, Option()],
        data_terms: str = "",
        deployment: str = "",
        vendor: str = "",
        review_on: Annotated[
            datetime | None, Option(formats=["%Y-%m-%d"], help="When to look again.")
        ] = None,
        policy: options.PolicyOption = "",
        version: options.VersionOption = "",
        queue: options.QueueOption = "",
        judge: JudgesOption = None,
        run: options.RunsOption = None,
        scores: options.ScoresOption = Source.MERGED,
        project: ProjectOption = "default",
        as_json: JsonOption = False,
    ) -> None:
        """Save a decision, which pins the suite's report as it reads now."""
        live = options.report_for(
            project, options.scope_of(suite, version, queue, judge, None, run, scores), policy
        )
        notes = (reasoning, data_terms, deployment, vendor)
        choice = decisions.Choice(model, str(outcome), *notes, review_on.date() if review_on else None)
        self.show(decisions.described(decisions.save_decision(live, choice, None)), as_json)

    @command(name="list")
    def list_decisions(self, project: ProjectOption = "default", as_json: JsonOption = False) -> None:
        """List saved decisions, newest first."""
        found = decisions.decisions_of(project_named(project))
        self.show({"decisions": list(map(decisions.described, found))}, as_json)

    @command()
    def export(
        self,
        number: int,
        format: options.FormatOption = None,
        output: OutputOption = None,
        aggregate: options.AggregateOption = False,
        project: ProjectOption = "default",
        as_json: JsonOption = False,
    ) -> None:
        """Write a decision with the report that it pinned."""
        saved = decisions.decision_numbered(project_named(project), number)
        export = Export(options.format_for(format, output, as_json), aggregate)
        content = exported(decisions.pinned_report(saved), export, decisions.described(saved))
        options.write_export(self, content, export, output, as_json)
