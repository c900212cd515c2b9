"""What a user can say about how to import a file, and reading the file that way."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from annotation.rating.previewed_outputs import Previews
from evalsite.errors import Refusal
from evalsite.files.tables.cells import as_name
from runner.formats.detection import Format, read_records, recognise
from runner.formats.records import Record
from runner.formats.source import Source, SourceOptions
from runner.importing.redaction import redacted
from runner.importing.stage import Stage
from suites.media.sources import open_media
from suites.redaction.detectors import Rules
from suites.redaction.draft_redaction import NOT_FOUND


@dataclass(frozen=True)
class ImportOptions(SourceOptions):
    media: Path | None = None
    """The folder or ZIP that holds the attachments."""
    redact: bool = False
    redact_terms: Sequence[str] = ()
    """Giving any turns redaction on."""
    queue: str = ""
    """Where the file's votes go. Blank for a queue named after the suite."""
    rubric: str = ""
    """The rubric of the file's ratings. Blank to make one from them."""
    reviews: int | None = None
    """For each item of a queue that is made for the votes."""

    def __post_init__(self) -> None:
        if self.model and not as_name(self.model):
            raise Refusal("The model's name is blank.")

    @property
    def redacts(self) -> bool:
        return bool(self.redact or self.redact_terms)

    @property
    def rules(self) -> Rules:
        return Rules(terms=tuple(self.redact_terms))


def pack_attachments(path: Path, options: ImportOptions, archive: ZipFile) -> None:
    """Put the files that the outputs name into the archive."""
    source = Source(path, options, "")
    with open_media(options.media) as media, closing(Stage(media, source.name)) as stage:
        for record in read_records(source, recognise(source)):
            stage.add(record)
        media.pack(archive)


def before_and_after_redaction(
    source: Source, format: Format, options: ImportOptions
) -> Iterator[tuple[Record, Record]]:
    records = read_records(source, format)
    if not options.redacts:
        yield from ((record, record) for record in records)
        return
    rules, previews = options.rules, Previews()
    source.warn(NOT_FOUND)
    for record in records:
        clean, replacements = redacted(record, rules)
        source.count("Private details replaced", replacements)
        if replacements:
            previews.follow(record, clean)
        yield record, clean


def records_of(source: Source, format: Format, options: ImportOptions) -> Iterator[Record]:
    for _, record in before_and_after_redaction(source, format, options):
        yield record
