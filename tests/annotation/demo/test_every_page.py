"""One page of each route that the demo's lead can reach by links, on a phone."""

from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import resolve

from annotation.demo.seeding import seed
from annotation.demo.server import simulated_models
from evalsite.people.accounts import account_named
from grading.reports.views import VIEWS
from tests.chromium import serious_findings

PHONE = 390
LINKS = "[...document.links].filter(a => a.origin == location.origin).map(a => a.pathname + a.search)"
# Pages that are in no top tab, and so are easily cut off.
TUCKED_AWAY = {
    "alert-list",
    "decision",
    "evaluation",
    "gold-list",
    "job-list",
    "outputs-upload",
    "policy",
    "queue-raters",
    "schedule-list",
}


def route_of(link):
    """The route's name, with the view if it is a report. A link that leads nowhere raises."""
    address = urlsplit(link)
    name = resolve(address.path).url_name
    return " ".join([name, *parse_qs(address.query).get("view", [])]) if name == "report" else name


def is_download(link):
    return route_of(link).endswith(("export", "attachment", "schema")) or "format=" in link


@pytest.mark.slow
def test_every_page_opens_fits_a_phone_and_is_accessible(visit):
    with simulated_models(pace=0) as base_url:
        seed(base_url)
    page = visit(account_named("lead"), width=PHONE)
    waiting, opened, faults = ["/"], set(), []
    for link in waiting:
        if route_of(link) in opened or is_download(link):
            continue
        opened.add(route_of(link))
        # The schemes take turns, so that each shared component is seen in both.
        page.emulate_media(color_scheme="dark" if len(opened) % 2 else "light")
        if (status := page.goto(link).status) != 200:
            faults.append((link, "status", status))
        if (width := page.evaluate("document.documentElement.scrollWidth")) > PHONE:
            faults.append((link, "width", width))
        faults += [(link, *finding) for finding in serious_findings(page)]
        waiting += page.evaluate(LINKS)
    assert faults == []
    assert opened >= TUCKED_AWAY | {f"report {view}" for view in VIEWS}
