"""Reading a suite file and the cases that it names."""

import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

from evalsite.errors import Refusal
from evalsite.files.tables import ReadOptions, Table
from evalsite.files.tables.quotes import Quotes
from evalsite.files.yaml_files import parse_yaml, read_text, validate
from suites.cases.case_files import COLUMNS, FIRST_COLUMNS, listed_cases, table_cases, yaml_cases
from suites.cases.spec import CaseSpec, Spec, SuiteSpec
from suites.media.sources import MediaSource, open_media


class Origin(Spec):
    """Where a suite's files are, and how they are read."""

    path: Path
    media: Path | None = None
    """A folder or ZIP of attachments, in place of each cases file's own folder."""
    mapping: dict[str, str] = {}
    encoding: str = "utf-8"
    worksheet: str = ""
    first_reading: bool = False
    """Read tables by the first release's rules, so that a file which it added still gives the same cases."""

    def table(self, path: Path, name: str) -> Table:
        if not self.first_reading:
            return Table(path, COLUMNS, ReadOptions(self.mapping, self.encoding, self.worksheet), name)
        options = ReadOptions({"checklist": "", **self.mapping}, self.encoding, self.worksheet, Quotes.CSV)
        return Table(path, FIRST_COLUMNS, options, name)


class Generator(Spec):
    generator: str
    options: dict[str, Any] = {}


class MissingFile(Refusal):
    """A cases file is not where the suite file says."""


@dataclass
class SuiteFiles:
    """A suite as read. Its attachments can be stored only while `open_suite` holds them."""

    settings: SuiteSpec
    cases: dict[str, CaseSpec] = field(default_factory=dict)
    media: list[MediaSource] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def keep(self, case: CaseSpec) -> CaseSpec:
        if self.cases.setdefault(case.case_id, case) is not case:
            raise Refusal(f"Two cases have the id {case.case_id!r}.")
        return case


def read_settings(path: Path) -> SuiteSpec:
    return parse_yaml(read_text(path), SuiteSpec, "suite")


@contextmanager
def open_suite(
    settings: SuiteSpec,
    origin: Origin,
    project_id: int | None = None,
    uploads: Mapping[str, Path] | None = None,
) -> Iterator[SuiteFiles]:
    """With `uploads`, by file name, the suite may name no other file and no generator."""
    suite = SuiteFiles(settings)
    with ExitStack() as stack:

        def media_beside(path: Path) -> MediaSource:
            root = origin.media or (path.parent if uploads is None else None)
            suite.media.append(stack.enter_context(open_media(root, project_id)))
            return suite.media[-1]

        listed = (
            [settings.cases] if isinstance(settings.cases, str) else settings.cases or list(uploads or ())
        )
        if isinstance(listed, dict):
            listed = _generated(validate(listed, Generator, "suite's generator"), trusted=uploads is None)
        if not isinstance(listed, list):
            raise Refusal("The suite's `cases` must be a file's name, or a list of files or of cases.")
        if all(isinstance(entry, str) for entry in listed):
            for name in listed:
                path = _locate(name, origin, uploads)
                _read_file(suite, path, name, origin, media_beside(path))
        else:
            for case in listed_cases(listed, "the suite", media_beside(origin.path)):
                suite.keep(case)
        if not suite.cases:
            raise Refusal("The suite has no cases. Name their file, as in `cases: cases.jsonl`.")
        yield suite


def pack_attachments(origin: Origin, archive: ZipFile) -> None:
    """Put the files that the suite's cases name into the archive."""
    with open_suite(read_settings(origin.path), origin) as suite:
        for media in suite.media:
            media.pack(archive)


def _generated(source: Generator, trusted: bool) -> list[Any]:
    if not trusted:
        raise Refusal(
            "A generator runs code on the server, so only `evalsite suite add` accepts one, run there."
        )
    try:
        return list(pkgutil.resolve_name(source.generator)(**source.options))
    except Exception as error:
        raise Refusal(f"The generator {source.generator} failed: {type(error).__name__}: {error}") from error


def _locate(name: str, origin: Origin, uploads: Mapping[str, Path] | None) -> Path:
    relative = PurePosixPath(name.replace("\\", "/"))
    if uploads is not None:
        if relative.name not in uploads:
            raise MissingFile(f"The suite names the cases file {name}. Upload it too.")
        return uploads[relative.name]
    if not (path := origin.path.parent / relative).is_file():
        raise MissingFile(f"The suite names the cases file {name}, but there is no {path}.")
    return path


def _read_file(suite: SuiteFiles, path: Path, name: str, origin: Origin, media: MediaSource) -> None:
    if name.lower().endswith((".yaml", ".yml")):
        for case in yaml_cases(path, name, media):
            suite.keep(case)
        return
    table = origin.table(path, name)
    for _ in table_cases(table, media, suite.keep, unwrap=not origin.first_reading):
        pass
    if table.unused:
        suite.warnings.append(
            f"These columns of {name} were not read: {', '.join(table.unused[:20])}. "
            f"To keep one as a tag, head it tag:{table.unused[0]}."
        )
