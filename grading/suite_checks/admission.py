"""Adding suites, once it is clear that whoever sent them may name their graders."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from django.core.files import File
from django.core.files.uploadedfile import UploadedFile

from evalsite.errors import Refusal
from evalsite.files.tables import parse_mapping
from evalsite.files.uploads import on_disk
from evalsite.files.yaml_files import MAX_YAML_CHARACTERS, parse_yaml, validate
from evalsite.models.accounts import User
from evalsite.models.projects import Project
from evalsite.text.names import some_of
from grading.graders.code_grades import outdated_graders
from grading.graders.registry import grader_type
from grading.suite_checks.requests import SuiteUpload
from runner.models.runs import Run
from suites.builtin import catalogue
from suites.cases.drafts import change_settings, freeze_draft
from suites.cases.registration import add_version
from suites.cases.spec import GraderSpec, SuiteSpec
from suites.cases.suite_files import Origin, SuiteFiles, open_suite, read_settings
from suites.models.cases import SuiteVersion


@dataclass(frozen=True)
class Added:
    version: SuiteVersion
    warnings: list[str]


def origin_of(path: Path, media: Path | None, upload: SuiteUpload) -> Origin:
    mapping = parse_mapping(upload.map)
    return Origin(
        path=path, media=media, mapping=mapping, encoding=upload.encoding, worksheet=upload.worksheet
    )


def add_suite(project: Project, origin: Origin, *, replace: bool = False) -> Added:
    """From files on this machine, which only someone with its shell can name."""
    settings = read_settings(origin.path)
    for grader in settings.graders:
        grader_type(grader.type)
    frozen = SuiteVersion.objects.filter(
        suite__project=project,
        suite__name=settings.name,
        version=settings.version,
        state=SuiteVersion.State.FROZEN,
    )
    if frozen.filter(origin__first_reading=True).exists():
        origin = origin.model_copy(update={"first_reading": True})
    with open_suite(settings, origin, project.pk) as files:
        return _added(add_version(project, files, origin, replace=replace), files)


def install_builtin(project: Project, name: str, by: User | None = None) -> Added:
    """Added and frozen. Its files belong to the program, so an upgrade of them is no drift."""
    settings = catalogue.load(name)
    files = SuiteFiles(settings, {case.case_id: case for case in settings.cases})
    return _added(freeze_draft(add_version(project, files, by=by), by), files)


def upload_suite(project: Project, settings: SuiteSpec, upload: SuiteUpload, by: User) -> Added:
    """From a page or the API. Nothing of the files is kept but the cases and their attachments."""
    require_installed_graders(settings)
    with ExitStack() as stack:
        paths = {file.name: stack.enter_context(on_disk(cast(File, file))) for file in upload.cases}
        media = stack.enter_context(on_disk(cast(File, upload.media))) if upload.media else None
        origin = origin_of(Path(settings.name), media, upload)
        with open_suite(settings, origin, project.pk, paths) as files:
            return _added(add_version(project, files, replace=upload.replace, by=by), files)


def _added(version: SuiteVersion, files: SuiteFiles) -> Added:
    graded = Run.objects.filter(graded_with=version).select_related("graded_with__suite").order_by("pk")
    outdated = [str(run.pk) for run in graded if outdated_graders(run)]
    warning = (
        f"These runs keep the scores of the earlier graders until they are regraded: {some_of(outdated)}."
    )
    return Added(version, [*files.warnings, warning] if outdated else files.warnings)


def uploaded_settings(file: UploadedFile) -> SuiteSpec:
    try:
        return parse_yaml(file.read(4 * MAX_YAML_CHARACTERS).decode("utf-8-sig"), SuiteSpec, "suite")
    except UnicodeDecodeError as error:
        raise Refusal(f"{file.name} is not UTF-8 text. Save it again with that encoding.") from error


def edit_settings(version: SuiteVersion, values: Mapping[str, Any], by: User) -> SuiteVersion:
    """From a page or the API: `values` are the keys of a suite file, apart from its cases."""
    settings = validate(
        {"name": version.suite.name, "version": version.version, **values}, SuiteSpec, "suite"
    )
    require_installed_graders(settings, version.settings().graders)
    return change_settings(version, settings, by)


def require_installed_graders(settings: SuiteSpec, kept: Iterable[GraderSpec] = ()) -> None:
    """Refuse `module:function` without importing it, unless a command already gave it to this version."""
    for kind in {grader.type for grader in settings.graders} - {grader.type for grader in kept}:
        if ":" in kind:
            raise Refusal(
                f"The grader type {kind} runs code on the server, so only `evalsite suite add` accepts it, run there. "
                "An administrator can also install it as an entry point."
            )
        grader_type(kind)
