from django import template
from django.urls import reverse

from annotation.models.queues import Queue
from evalsite.access import LEADS, PageRequest

register = template.Library()

_TABS = (
    ("Overview", "queue"),
    ("Items", "item-list"),
    ("Model by model", "queue-differences"),
    ("With judges", "queue-scores"),
    ("Raters", "queue-raters"),
)


@register.simple_tag
def queue_tabs(request: PageRequest, queue: Queue) -> list[tuple[str, str, bool]]:
    mine = [(label, name) for label, name in _TABS if name != "queue-raters" or request.role in LEADS]
    tabs = [(label, reverse(name, args=[request.project, queue])) for label, name in mine]
    current = max((url for _, url in tabs if request.get_full_path().startswith(url)), key=len, default="")
    return [(label, url, url == current) for label, url in tabs]
