"""Where a session's people look at a revealed item together."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import retarget

from annotation.calibration.forms import ReferenceForm
from annotation.calibration.revealing import (
    describe_reveal,
    most_disputed_first,
    remark,
    revealed_item,
    vote_again,
    witness,
)
from annotation.calibration.sessions import session_for
from annotation.queues.caching import stamp_of
from annotation.rating.answers import CHOICES
from annotation.rating.blinding import case_and_outputs
from annotation.rating.claiming import items_left
from annotation.rating.participants import stages_for, standing
from evalsite.access import LEADS, MEMBERS, RATERS, STAFF, PageRequest, project_page
from evalsite.models.projects import Project
from evalsite.names import is_id


@project_page(MEMBERS)
@never_cache
def room(request: PageRequest, project: Project, name: str) -> HttpResponse:
    """The item that the lead is showing, or `?item=`. The page asks again, naming what it has, until that changes."""
    session, asked = session_for(project, name, request.user, request.role), request.GET
    queue, stamp = session.queue, stamp_of(session.queue)
    if asked.get("stamp") == stamp:
        return HttpResponse(status=204)
    chosen = asked.get("item", "")
    item = revealed_item(session, int(chosen)) if is_id(chosen) else session.showing
    witness(session, request.user)
    me = standing(queue, request.user)
    takes_part = not session.finished_at and bool(stages_for(queue, me))
    context = {
        "project": project,
        "session": session,
        "queue": queue,
        "stamp": stamp,
        "following": not chosen,
        "reveal": item and describe_reveal(session, item, request.user),
        "revealed": most_disputed_first(session),
        "next_hidden": queue.items.filter(revealed_at=None).order_by("position").first(),
        "takes_part": takes_part,
        "left": items_left(queue, me) if takes_part else 0,
        "rated": me.rated,
        "choices": CHOICES,
        "form": item and request.role in LEADS and ReferenceForm(item=item, label_suffix=""),
        "originals": item and request.role in STAFF and not me.rated and case_and_outputs(item, item.swapped),
    }
    if not request.htmx:
        return render(request, "calibration/room.html", context)
    if item and asked.get("shown") == str(item.pk):
        # The text and any half-written remark stay as they are.
        return render(request, "calibration/votes.html", context)
    return retarget(render(request, "calibration/stage.html", context), "#stage")


@project_page(RATERS)
@require_POST
def say(request: PageRequest, project: Project, name: str, item_id: int) -> HttpResponse:
    session = session_for(project, name, request.user, request.role)
    remark(session, revealed_item(session, item_id), request.user, request.POST.get("text", ""))
    return redirect(
        reverse("session-room", args=[project, name])
        + ("" if session.showing_id == item_id else f"?item={item_id}")
    )


@project_page(RATERS)
@require_POST
def revote(request: PageRequest, project: Project, name: str, item_id: int) -> HttpResponse:
    session = session_for(project, name, request.user, request.role)
    vote_again(session, revealed_item(session, item_id), request.user)
    return redirect("session-rate", project, name)


urlpatterns = [
    path("p/<project>/sessions/<name>/room/", room, name="session-room"),
    path("p/<project>/sessions/<name>/items/<int:item_id>/remark/", say, name="session-remark"),
    path("p/<project>/sessions/<name>/items/<int:item_id>/vote-again/", revote, name="session-vote-again"),
]
