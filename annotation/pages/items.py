"""The item browser, and one item with its history."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.pages.queue_forms import VerdictForm
from annotation.pages.session_forms import ReferenceForm, reference_guard
from annotation.queues.items.gold_adoption import adopt_references
from annotation.queues.items.item_filter import ItemFilter
from annotation.queues.items.item_list import (
    corrections_in,
    corrections_shown,
    describe_item,
    summarise,
)
from annotation.queues.items.item_views import VIEWS
from annotation.queues.queue_lookup import item_in, queue_named
from annotation.queues.viewer import hides_unsettled
from annotation.rating.blinding import blind_text, case_and_outputs
from annotation.rating.interventions import reopen, resolve, return_to_queue, undecided
from evalsite.models.projects import Project
from evalsite.web.access import LEADS, STAFF, PageRequest, project_page
from evalsite.web.forms import form_for, page_of, refusals_on
from evalsite.web.query_strings import asked_in
from suites.cases.uses import record_look


@project_page(STAFF)
def item_list(request: PageRequest, project: Project, name: str) -> HttpResponse:
    queue = queue_named(project, name)
    page = page_of(request, asked_in(ItemFilter, request.GET).items(queue))
    corrections_shown(queue, page)
    context = {
        "queue": queue,
        "page": page,
        "items": [summarise(queue, item) for item in page],
        "views": VIEWS,
        "blinded": queue.hides_models and hides_unsettled(queue),
    }
    return render(request, "queues/items.html", context)


@project_page(STAFF)
def item_page(request: PageRequest, project: Project, name: str, item_id: int) -> HttpResponse:
    queue = queue_named(project, name)
    item = item_in(queue, item_id)
    detail = describe_item(item)
    if item.settled_at:
        reference_guard(request, item)
    form = None
    if request.role in LEADS and not item.settled_at:
        form = form_for(request, VerdictForm, item=item, criteria=undecided(item))
        if form.is_valid():
            with refusals_on(form):
                resolve(item, form.entry(), request.user)
                messages.success(request, "The item is settled, and labelled as the lead's resolution.")
                return redirect("item", project, queue, item.pk)
    case, outputs = case_and_outputs(item)
    record_look(project, [case], "queue item page", request.user)
    context = {
        "queue": queue,
        "summary": detail,
        "skipped": item.skips,
        "item": blind_text(case, outputs),
        "case": case,
        "criteria": queue.rubric_spec.applicable(case.traits),
        "outputs": outputs,
        "history": detail.history,
        "corrections": corrections_in(queue, detail.history, outputs[0].answer) if outputs else [],
        "form": form,
        "reference": item.settled_at and ReferenceForm(item=item, label_suffix=""),
    }
    return render(request, "queues/item.html", context)


@project_page(LEADS)
@require_POST
def reopen_item(request: PageRequest, project: Project, name: str, item_id: int) -> HttpResponse:
    reopen(item_in(queue_named(project, name), item_id), request.POST.get("reason", ""), request.user)
    messages.success(request, "The item is open for a new round.")
    return redirect("item", project, name, item_id)


@project_page(LEADS)
@require_POST
def return_item(request: PageRequest, project: Project, name: str, item_id: int) -> HttpResponse:
    return_to_queue(item_in(queue_named(project, name), item_id), request.user)
    messages.success(request, "The item is back in the queue.")
    return redirect("item", project, name, item_id)


@project_page(LEADS)
@require_POST
def adopt(request: PageRequest, project: Project, name: str) -> HttpResponse:
    count = adopt_references(queue_named(project, name), request.user)
    messages.success(request, f"Items settled on their reference scores, as your resolution: {count:,}.")
    return redirect("queue", project, name)


_ITEMS = "p/<project>/queues/<name>/items/"
urlpatterns = [
    path(_ITEMS, item_list, name="item-list"),
    path(f"{_ITEMS}adopt-references/", adopt, name="item-adopt-references"),
    path(f"{_ITEMS}<int:item_id>/", item_page, name="item"),
    path(f"{_ITEMS}<int:item_id>/reopen/", reopen_item, name="item-reopen"),
    path(f"{_ITEMS}<int:item_id>/return/", return_item, name="item-return"),
]
