"""Showing attachments: images that zoom, audio players and PDF viewers."""

from collections.abc import Sequence
from typing import Any

from django import template
from django.urls import reverse

from evalsite.models.projects import Project
from suites.media.attachments import Attachment, file_name, kind_of

register = template.Library()


@register.inclusion_tag("media/attachments.html")
def show_attachments(shown: Sequence[Any], label: str = "") -> dict[str, Any]:
    """Each of `shown` has a `kind` and a `url`. `label` says whose they are, for screen readers."""
    return {"shown": shown, "label": label}


@register.inclusion_tag("media/attachments.html")
def staff_attachments(project: Project, attachments: Sequence[Attachment], label: str = "") -> dict[str, Any]:
    """A case's or an output's attachments, on a page for leads and engineers."""
    shown = [
        {
            "kind": kind_of(one),
            "url": reverse("attachment", args=[project, file_name(one)]),
            "for_staff": True,
        }
        for one in attachments
    ]
    return {"shown": shown, "label": label}
