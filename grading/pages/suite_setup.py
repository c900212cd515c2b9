"""The pages that add a suite or change its graders, and that add an output's case to a draft."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from evalsite.errors import Refusal
from evalsite.files.yaml_files import download_yaml, load_yaml, validate
from evalsite.models.projects import Project
from evalsite.options import filled
from evalsite.text.names import MAX_NAME
from evalsite.web.access import STAFF, PageRequest, project_page
from evalsite.web.edit_guard import EditGuard
from evalsite.web.forms import RequestForm, form_for, refusals_on
from grading.graders.registry import installed_types
from grading.suite_checks.admission import edit_settings, install_builtin, upload_suite, uploaded_settings
from grading.suite_checks.harvest import OutputUse, add_to_draft, case_from_output
from grading.suite_checks.requests import SuiteUpload
from runner.outputs.run_lookup import output_numbered
from suites.cases.drafts import next_draft, upcoming_version
from suites.cases.spec import SuiteSpec, as_yaml
from suites.cases.suite_lookup import suites_of
from suites.models.cases import SuiteVersion
from suites.pages.case_forms import CaseForm, ManyFiles, text_area, unix_lines
from suites.pages.navigation import address, asked_version, show

EXAMPLE = """graders:
  - name: correct
    type: contains
    fixtures:
      - {name: full sentence, case_id: fr, output: "That would be Paris.", expect: pass}
      - {name: wrong city, case_id: fr, output: "I believe it is Lyon.", expect: fail}"""


class UploadForm(RequestForm):
    asks = SuiteUpload
    FIRST = ("name", "cases", "suite_file")
    field_order = [*FIRST, "media"]
    MORE = "Attachments, column headings and more"

    name = forms.CharField(max_length=MAX_NAME, required=False, help_text="Not needed with a suite file.")
    cases = ManyFiles(
        label="Cases",
        required=False,
        help_text="CSV, TSV, XLSX, Parquet, JSON Lines, JSON or YAML, with a case_id and a prompt for each case. "
        "Leave it empty to write the cases here.",
    )


class SuiteSettingsForm(forms.Form):
    version = forms.CharField(max_length=MAX_NAME)
    description = text_area(2, "Description")
    source = forms.CharField(required=False, help_text="Where the cases came from.")
    collected_from = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))
    collected_to = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))
    deduplication = forms.CharField(label="De-duplication rule", required=False)
    rest = text_area(18, "Graders and other settings", mono=True)

    def __init__(self, stored: dict[str, Any], frozen: bool, **options: Any) -> None:
        rest = {key: value for key, value in stored.items() if key not in self.base_fields}
        super().__init__(initial=stored | {"rest": as_yaml(rest)}, **options)
        self.fields["version"].disabled = frozen
        self.fields["rest"].widget.attrs["placeholder"] = EXAMPLE
        self.fields["rest"].help_text = (
            "YAML, as in a suite file: graders, hidden_splits, rubric and so on. "
            f"Grader types: {', '.join(installed_types())}."
        )

    def values(self) -> dict[str, Any]:
        named = {key: value for key, value in self.cleaned_data.items() if value and key != "rest"}
        rest = load_yaml(self.cleaned_data["rest"], "suite") or {}
        if not isinstance(rest, dict):
            raise Refusal("The YAML must be made of 'key: value' lines, starting with graders: for instance.")
        return named | {"description": unix_lines(named.get("description", ""))} | rest


class HarvestForm(CaseForm):
    suite = forms.CharField(
        label="Add to the next draft of",
        max_length=MAX_NAME,
        help_text="A new name starts a new suite. A case with this id and question is brought up to date.",
        widget=forms.TextInput({"list": "suite-names"}),
    )
    use = forms.ChoiceField(
        label="The output",
        widget=forms.RadioSelect,
        initial=OutputUse.NONE.value,
        choices=[
            (OutputUse.NONE.value, "Leave it out"),
            (OutputUse.REFERENCE.value, "It is right: make it the reference"),
            (OutputUse.FAILURE.value, "It is wrong: quote it in the grading notes"),
        ],
    )


@project_page(STAFF)
def upload_page(request: PageRequest, project: Project) -> HttpResponse:
    form = form_for(request, UploadForm, initial={"name": request.GET.get("suite", "")})
    if form.is_valid():
        with refusals_on(form):
            given = form.cleaned_data
            if not given["suite_file"] and not given["cases"]:
                return redirect(address("suite-cases", next_draft(project, given["name"])))
            if given["suite_file"]:
                settings = uploaded_settings(given["suite_file"])
            else:
                settings = validate(upcoming_version(project, given["name"]), SuiteSpec, "suite")
            added = upload_suite(project, settings, filled(SuiteUpload, form.values()), request.user)
            for warning in added.warnings:
                messages.warning(request, warning)
            return redirect(address("suite", added.version))
    context = {
        "form": form,
        "title": "New suite",
        "intro": "It starts as a draft, which you can edit and check before you freeze it. "
        "The name of a suite that exists gives it a new set of cases.",
        "submit": "Create the draft",
        "back": reverse("suite-list", args=[project]),
    }
    return render(request, "form.html", context)


@project_page(STAFF)
@require_POST
def install_page(request: PageRequest, project: Project) -> HttpResponse:
    added = install_builtin(project, request.POST.get("name", ""), request.user)
    messages.success(request, f"{added.version.suite} is installed and frozen, and can be run.")
    for warning in added.warnings:
        messages.warning(request, warning)
    return redirect(address("suite", added.version))


def _stored_settings(version: SuiteVersion) -> dict[str, Any]:
    return version.spec | {"version": version.version}


@project_page(STAFF)
def settings_page(request: PageRequest, project: Project, name: str) -> HttpResponse:
    guard = EditGuard(request, lambda: _stored_settings(asked_version(request, name)))
    version = asked_version(request, name)
    if request.GET.get("format") == "yaml":
        head = {"name": name, "version": version.version, "cases": f"{name}-{version.version}-cases.jsonl"}
        return download_yaml(name, as_yaml(head | version.spec))
    form = form_for(request, SuiteSettingsForm, stored=_stored_settings(version), frozen=version.frozen)
    if form.is_valid():
        with refusals_on(form), guard.saving():
            version = edit_settings(version, form.values(), request.user)
            messages.success(request, "The settings are saved. Check the suite to try its graders.")
            return redirect(address("suite", version))
    return show(request, version, "suite-settings", "settings", form=form)


@project_page(STAFF)
def harvest_page(request: PageRequest, project: Project, output_id: int) -> HttpResponse:
    output = output_numbered(project, output_id)
    original = case_from_output(output, bool(request.GET.get("disputed")), request.user)
    form = form_for(request, HarvestForm, original=original)
    form.initial["suite"] = output.case.suite.name
    form.order_fields(["suite", "use"])
    if form.is_valid():
        with refusals_on(form):
            given = form.cleaned_data
            draft, case = add_to_draft(output, form.case(project), given["suite"], given["use"], request.user)
            messages.success(request, f"Case {case.key} is in draft {draft.version} of {draft.suite}.")
            return redirect(address("case", draft, case.pk))
    context = {
        "form": form,
        "text": output.answer,
        "names": suites_of(project).values_list("name", flat=True),
    }
    return render(request, "suites/harvest.html", context | {"back": reverse("suite-list", args=[project])})


urlpatterns = [
    path("p/<project>/suites/-/new/", upload_page, name="suite-new"),
    path("p/<project>/suites/-/install/", install_page, name="suite-install"),
    path("p/<project>/suites/-/from-output/<int:output_id>/", harvest_page, name="case-from-output"),
    path("p/<project>/suites/<name>/settings/", settings_page, name="suite-settings"),
]
