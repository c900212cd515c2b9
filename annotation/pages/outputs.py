from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from annotation.exchange.previews import Preview
from annotation.exchange.uploads import (
    BUSY,
    add_files,
    find_upload,
    preview_upload,
    proposed_suite,
    receive,
    start_import,
)
from annotation.models.uploads import Upload
from annotation.pages.upload_forms import (
    FileForm,
    OptionsForm,
    column_options,
    in_upload_words,
    rare_uses,
    suggested_mapping,
    use_choices,
)
from annotation.queues.queue_lookup import queues_of
from evalsite.errors import NotFound, Refusal
from evalsite.files.tables.delivery import download_table
from evalsite.files.tables.requests import Download
from evalsite.models.jobs import Job
from evalsite.models.projects import Project
from evalsite.text.hashes import content_hash
from evalsite.text.names import MAX_NAME, is_id
from evalsite.web.access import STAFF, PageRequest, project_page
from evalsite.web.forms import form_for, refusals_on
from evalsite.web.query_strings import asked_in
from runner.formats.detection import FORMATS
from runner.formats.records import Json
from runner.outputs.export import COLUMNS, export_rows, runs_to_export
from suites.cases.suite_lookup import suite_named, suites_of


@project_page(STAFF)
def choose_file(request: PageRequest, project: Project) -> HttpResponse:
    form = form_for(request, FileForm)
    if form.is_valid():
        suite = "".join(filter(str.isprintable, request.GET.get("suite", "")))[:MAX_NAME]
        return redirect("upload", project, receive(project, form.cleaned_data, suite).pk)
    return render(request, "outputs/choose.html", {"form": form})


@project_page(STAFF)
def upload_page(request: PageRequest, project: Project, upload_id: int) -> HttpResponse:
    upload = find_upload(project, upload_id)
    if upload.job and upload.job.state in (*BUSY, Job.State.DONE):
        warnings = [in_upload_words(warning) for warning in (upload.job.result or {}).get("warnings", ())]
        runs = [run["id"] for run in (upload.job.result or {}).get("runs", ())]
        queues = queues_of(project).filter(sample__runs__in=runs, archived=False).distinct()[:3]
        context = {"upload": upload, "job": upload.job, "warnings": warnings, "queues": queues}
        return render(request, "outputs/imported.html", context)

    form = form_for(request, OptionsForm, initial=upload.options)
    options = upload.options
    if form.is_bound:
        form.is_valid()
        add_files(upload, form.cleaned_data)
        options = form.options()
        with refusals_on(form):
            options = options | _chosen_columns(request, upload, options)
    suite = form.cleaned_data.get("suite", "") if form.is_bound else ""
    preview = preview_upload(upload, options, suite, blind=True)
    if "mapping" not in options and not form.errors and (mapping := suggested_mapping(preview)):
        options = options | {"mapping": mapping}
        preview = preview_upload(upload, options, suite, blind=True)
    if not form.is_bound:
        suite = proposed_suite(upload, options)
        form.initial = {**form.initial, "suite": suite}
        if (
            suite != upload.suite
            and suites_of(project).filter(name=suite, trace_share__isnull=False).exists()
        ):
            preview = preview_upload(upload, options, suite, blind=True)
    if form.is_valid() and "start" in request.POST and not preview.problem:
        with refusals_on(form):
            start_import(upload, form.cleaned_data["suite"], options, request.user)
            return redirect("upload", project, upload.pk)

    # Choices that clash stay on the page to be mended, although the preview cannot use them.
    clashing = form.non_field_errors() and request.POST.get("layout") == _layout(preview)
    uses = request.POST.getlist("use") if clashing else [column.use for column in preview.columns]
    every_use = "every_use" in request.POST
    context = {
        "upload": upload,
        "job": None if form.is_bound else upload.job,
        "failure": "" if form.is_bound or not upload.job else in_upload_words(upload.job.error),
        "form": form,
        "preview": preview,
        "problem": in_upload_words(preview.problem),
        "warnings": [in_upload_words(warning) for warning in preview.warnings],
        "format": FORMATS.get(preview.format),
        "layout": _layout(preview),
        "uses": uses,
        "has_rare_uses": bool(rare_uses(preview)),
        "every_use": every_use,
        "columns": [
            (column, use, use_choices(preview, column, preview.uses if every_use else [use]))
            for column, use in zip(preview.columns, uses, strict=False)
        ],
        "suites": suites_of(project).values_list("name", flat=True)[:200],
    }
    return render(request, "outputs/preview.html", context)


def _layout(preview: Preview) -> str:
    return content_hash([preview.format, preview.worksheet, [column.heading for column in preview.columns]])


def _chosen_columns(request: PageRequest, upload: Upload, options: Json) -> Json:
    """The choices count only while the format, encoding and worksheet still give the same columns."""
    guess, chosen = preview_upload(upload, options, blind=True), request.POST.getlist("use")
    if request.POST.get("layout") != _layout(guess) or len(chosen) != len(guess.columns):
        return {}
    if any(
        use not in dict(use_choices(guess, column, guess.uses))
        for column, use in zip(guess.columns, chosen, strict=True)
    ):
        raise Refusal("One of the columns' uses is not among the choices.")
    return column_options(guess.columns, chosen)


@project_page(STAFF)
def export_outputs(request: PageRequest, project: Project, name: str) -> HttpResponseBase:
    run_ids = request.GET.getlist("run")
    if not all(map(is_id, run_ids)):
        raise NotFound("There is no such run.")
    runs = runs_to_export(suite_named(project, name), request.GET.getlist("model"), list(map(int, run_ids)))
    to = asked_in(Download, request.GET)
    return download_table(
        f"{name}-outputs",
        to.format,
        COLUMNS,
        export_rows(runs, request.user),
        exact=to.exact,
        for_excel=not to.exact,
    )


urlpatterns = [
    path("p/<project>/suites/-/upload/", choose_file, name="outputs-upload"),
    path("p/<project>/suites/-/upload/<int:upload_id>/", upload_page, name="upload"),
    path("p/<project>/suites/<name>/outputs/export/", export_outputs, name="outputs-export"),
]
