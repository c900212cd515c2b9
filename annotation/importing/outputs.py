"""Importing a file of outputs. The command, the API and the upload page all end here."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from annotation.importing.scores import carry_scores, forget_unused_graders, save_scores
from evalsite.errors import Refusal
from evalsite.jobqueue import NO_PROGRESS, Cancelled, Progress
from evalsite.models.projects import Project
from evalsite.names import checked_name
from evalsite.tables import TableRefusal
from evalsite.tables.cells import as_name
from runner.formats.recognising import Format, read_records, recognise
from runner.formats.source import Source, SourceOptions
from runner.importing.runs import Additions, ImportedRun, Unmatched, store_runs, unmatched_cases
from runner.importing.staging import Stage
from suites.media.sources import open_media


@dataclass(frozen=True)
class ImportOptions(SourceOptions):
    media: Path | None = None
    """The folder or ZIP that holds the attachments."""


@dataclass(frozen=True)
class Imported:
    suite: str
    version: str
    dataset_id: str
    format: str
    cases: int
    """In the file, as are `outputs` and `models`."""
    outputs: int
    models: list[str]
    new_cases: int
    changed_cases: int
    scores: int
    runs: list[ImportedRun]
    unmatched: list[Unmatched]
    warnings: list[str]


def import_outputs(
    project: Project,
    path: Path,
    suite: str,
    options: ImportOptions | None = None,
    *,
    name: str = "",
    progress: Progress = NO_PROGRESS,
) -> Imported:
    """Import all of the file or none of it. `name` is what messages call the file."""
    options, suite = options or ImportOptions(), checked_name(suite, "suite")
    as_name(options.model)
    source = Source(path, options, name)
    format = recognise(source)
    with open_media(options.media, project.pk) as media, closing(Stage(media, source.name)) as stage:
        _fill(stage, source, format, progress)
        additions = Additions(partial(save_scores, stage, format.name), carry_scores)
        try:
            stored = store_runs(stage, project, suite, progress, additions)
        except (Refusal, Cancelled, KeyboardInterrupt):
            forget_unused_graders(project)
            raise
        return Imported(
            suite=suite,
            version=stored.version.version,
            dataset_id=stored.version.dataset_id,
            format=format.name,
            cases=stage.count("cases"),
            outputs=stage.count("outputs"),
            models=sorted({run.model for run in stored.runs}),
            new_cases=stored.changes.new,
            changed_cases=stored.changes.changed,
            scores=stage.count("scores"),
            runs=stored.runs,
            unmatched=unmatched_cases(stored.version),
            warnings=[*source.warnings, *stored.warnings],
        )


def _fill(stage: Stage, source: Source, format: Format, progress: Progress) -> None:
    progress(0, 100, "Checking the file")
    for number, record in enumerate(read_records(source, format), 1):
        stage.unit = source.problems.unit
        try:
            stage.add(record)
        except TableRefusal:
            raise
        except Refusal as refusal:
            source.problems.add(record.line, str(refusal))
        if number % 50 == 0:
            progress(int(50 * source.fraction_read()), 100, f"Checking the file: {number:,} rows")
    source.problems.check()
    if not stage.runs:
        raise Refusal(" ".join([f"{source.name} holds no outputs.", *source.warnings]))
    source.count("Rows that repeat another exactly, read once", stage.repeated_rows)
    source.count("Empty outputs, kept as real outputs", stage.statuses["empty"])
    source.count("Errors, kept with nothing to rate", stage.statuses["error"])
