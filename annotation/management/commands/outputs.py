"""Import and export model outputs."""

from dataclasses import replace
from functools import partial

from annotation.exchange.options import ImportOptions, pack_attachments
from annotation.exchange.outputs import ImportedOutputs, import_outputs
from annotation.exchange.previews import Preview, preview_outputs
from annotation.exchange.requests import OutputsFile, OutputsToExport
from evalsite.console.commands import EvalsiteCommand, SuiteOption, progress_bar
from evalsite.console.remote import remotely_calls, remotely_exports
from evalsite.console.requests import command
from evalsite.errors import Refusal
from evalsite.files.tables import TableFormat
from evalsite.files.tables.requests import OutputFile
from runner.formats.lm_eval import results_beside
from runner.outputs.export import COLUMNS, export_rows, runs_to_export
from runner.outputs.selection import pilot_notes
from suites.cases.suite_lookup import suite_named
from suites.media.parcels import with_attachments


def _options(sent: OutputsFile) -> ImportOptions:
    return ImportOptions(
        **sent.import_options(), companion=sent.companion, media=sent.media or sent.file.parent
    )


class Command(EvalsiteCommand):
    help = __doc__

    @command(name="import", remote=True)
    def import_(self, sent: OutputsFile, suite: SuiteOption) -> None:
        """Import a file of outputs, making and freezing the suite if it is new."""
        # A site on another machine cannot look for it there.
        sent = replace(sent, companion=sent.companion or results_beside(sent.file))
        pack = partial(pack_attachments, sent.file, _options(sent))
        found = with_attachments(partial(self._import, suite), sent, pack)
        if isinstance(found, Preview):
            self.show(found)
            if found.problem:
                raise Refusal(found.problem)
            return
        self.warn(*found.warnings)
        self.show(found, brief=[key for key, value in vars(found).items() if value and key != "warnings"])

    @remotely_calls("import_outputs")
    def _import(self, suite: str, sent: OutputsFile) -> ImportedOutputs | Preview:
        if sent.preview:
            return preview_outputs(self.project, sent.file, suite, _options(sent))
        with progress_bar() as progress:
            return import_outputs(self.project, sent.file, suite, _options(sent), progress=progress)

    @command(remote=True)
    @remotely_exports("suites/{suite}/outputs/", TableFormat.JSONL)
    def export(self, suite: SuiteOption, only: OutputsToExport, to: OutputFile) -> None:
        """Export the outputs of each model's newest valid run."""
        runs = runs_to_export(suite_named(self.project, suite), only.models, only.runs)
        self.warn(*(() if only.runs else pilot_notes(runs)))
        self.deliver(COLUMNS, export_rows(runs), to, default=TableFormat.JSONL)
