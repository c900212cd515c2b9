"""A project's policies, their versions, and the editor."""

from collections import Counter
from difflib import unified_diff

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.text import slugify

from evalsite.files.yaml_files import download_yaml, validate
from evalsite.models.projects import Project
from evalsite.web.access import LEADS, STAFF, PageRequest, project_page
from evalsite.web.edit_guard import EditGuard
from evalsite.web.forms import form_for, page_of, refusals_on
from evalsite.web.query_strings import search_in
from grading.policy.form_fields import PolicyForm, PolicyYamlForm
from grading.policy.spec import PolicySpec, TrafficMix
from grading.policy.versions import (
    add_policy,
    default_name,
    make_default,
    newest_policies,
    policy_named,
    policy_yaml,
)
from grading.reports.decisions.policy_preview import preview
from grading.reports.load.facts import strata_by_tag
from suites.cases.suite_lookup import newest_frozen, suite_named


@project_page(STAFF)
def policy_list(request: PageRequest, project: Project) -> HttpResponse:
    text = search_in(request.GET).casefold()
    found = [policy for policy in newest_policies(project) if text in policy.name.casefold()]
    return render(
        request, "policies/list.html", {"page": page_of(request, found), "default": default_name(project)}
    )


@project_page(STAFF)
def policy(request: PageRequest, project: Project, reference: str) -> HttpResponse:
    shown = policy_named(project, reference)
    if request.method == "POST":
        _require_lead(request)
        make_default(project, shown.name, request.user)
        messages.success(request, f"Reports now use {shown.name} unless another policy is chosen.")
        return redirect("policy", project, shown.name)
    text = policy_yaml(shown.spec)
    if request.GET.get("format") == "yaml":
        return download_yaml(slugify(shown.name) or "policy", text)
    versions = project.policies.filter(name=shown.name).select_related("created_by").order_by("-version")
    earlier, default = versions.filter(version__lt=shown.version).first(), policy_named(project)
    changes = (
        list(unified_diff(policy_yaml(earlier.spec).splitlines(), text.splitlines(), n=0)) if earlier else []
    )
    against = default if default != shown else earlier
    context = {
        "policy": shown,
        "yaml": text,
        "deciding_yaml": policy_yaml(shown.spec, quality_only=shown.spec.on_quality),
        "changes": [line for line in changes[2:] if not line.startswith("@@")],
        "page": page_of(request, versions, 10),
        "is_default": shown.name == default.name,
        "preview": preview(project, shown.spec, str(against)) if against else None,
    }
    return render(request, "policies/policy.html", context)


def _require_lead(request: PageRequest) -> None:
    if request.role not in LEADS:
        raise PermissionDenied("Only the project's leads change its policies.")


def _with_mix(project: Project, spec: PolicySpec, suite: str, tag: str) -> PolicySpec:
    """The policy with the suite's own mix of this tag written out, as a start for the user's."""
    if not (suite and tag) or (spec.traffic_mix.tag == tag and spec.traffic_mix.shares):
        return spec
    tags = list(newest_frozen(suite_named(project, suite)).cases.values_list("tags", flat=True))
    if not (strata := strata_by_tag(tags).get(tag)):
        return spec
    counts = Counter(strata.of_case.tolist())
    shares = {value: round(100 * counts[at] / len(tags), 1) for at, value in enumerate(strata.values)}
    return spec.model_copy(
        update={"traffic_mix": validate({"tag": tag, "shares": shares}, TrafficMix, "traffic mix")}
    )


@project_page(STAFF)
def policy_new(request: PageRequest, project: Project) -> HttpResponse:
    """Engineers may try a policy out; leads save it."""
    guard = EditGuard(request, lambda: {each.name: each.version for each in newest_policies(project)})
    base = policy_named(project, request.GET.get("from"))
    suite = request.GET.get("suite", "")
    action = request.POST.get("action")
    form: PolicyForm | PolicyYamlForm
    if "yaml" in request.POST:
        form = form_for(request, PolicyYamlForm)
    else:
        form = form_for(
            request, PolicyForm, spec=_with_mix(project, base.spec, suite, request.GET.get("mix", ""))
        )
    found = None
    if form.is_valid():
        with refusals_on(form):
            draft = form.spec()
            if action == "save":
                _require_lead(request)
                with guard.saving(only=draft.name.strip()):
                    saved = add_policy(project, draft, request.user)
                messages.success(request, "Nothing had changed." if saved == base else f"Saved as {saved}.")
                return redirect("policy", project, saved.name)
            if action == "as-yaml":
                form = PolicyYamlForm(initial={"yaml": policy_yaml(draft)}, label_suffix="")
            elif action == "as-form":
                form = PolicyForm(draft, label_suffix="")
            else:
                found = preview(project, draft, str(base))
    return render(request, "policies/editor.html", {"base": base, "form": form, "preview": found})


urlpatterns = [
    path("p/<project>/reports/-/policies/", policy_list, name="policy-list"),
    path("p/<project>/reports/-/policies/-/new/", policy_new, name="policy-new"),
    path("p/<project>/reports/-/policies/<reference>/", policy, name="policy"),
]
