from typing import Any

from django import template
from django.http import HttpRequest
from django.urls import NoReverseMatch, reverse

from annotation.models.queues import Queue
from evalsite.access import LEADS

register = template.Library()

_TABS = (
    ("Overview", "queue"),
    ("Items", "item-list"),
    ("Model by model", "queue-differences"),
    ("With judges", "queue-scores"),
    ("Raters", "queue-raters"),
)


@register.simple_tag
def queue_tabs(request: HttpRequest, queue: Queue) -> list[tuple[str, str, bool]]:
    tabs = []
    for label, name in _TABS:
        if name == "queue-raters" and request.role not in LEADS:  # type: ignore[attr-defined]
            continue
        try:
            tabs.append((label, reverse(name, args=[queue.project, queue])))
        except NoReverseMatch:
            continue
    current = max((url for _, url in tabs if request.get_full_path().startswith(url)), key=len, default="")
    return [(label, url, url == current) for label, url in tabs]


@register.filter
def rank(model: Any) -> str:
    if model.rank_best is None:
        return "–"
    return (
        str(model.rank_best)
        if model.rank_best == model.rank_worst
        else f"{model.rank_best}–{model.rank_worst}"
    )
