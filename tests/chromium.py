"""Driving the site in a real browser."""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.processes import eventually

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Playwright can fill a field before the page is drawn, when no script hears it. It does wait for a disabled field.
DISABLED_UNTIL_READY = """
new MutationObserver((_, observer) => {
  if (!document.documentElement) return;
  observer.disconnect();
  document.documentElement.ariaDisabled = "true";
  addEventListener("DOMContentLoaded", () => (document.documentElement.ariaDisabled = null));
}).observe(document, { childList: true });
"""


@pytest.fixture(scope="session")
def browser():
    # The headless shell draws no window around the page, and so takes less than half the time.
    first = os.environ.get("CHROMIUM", "chromium-headless-shell")
    names = (first, "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("needs Chromium on the PATH, or named by CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, live_server, client_for):
    """Open a path in a new browser, signed in as `user` if given. A script error or a breach of the CSP fails."""
    contexts, faults = [], []

    def open_page(user, path="/", width=1280, height=720, **options):
        context = browser.new_context(
            base_url=live_server.url, viewport={"width": width, "height": height}, **options
        )
        contexts.append(context)
        context.add_init_script(DISABLED_UNTIL_READY)
        if user:
            cookies = client_for(user).cookies.items()
            context.add_cookies(
                [{"name": name, "value": c.value, "url": live_server.url} for name, c in cookies]
            )
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def fail_ratings(page, status=None):
    """Answer the page's ratings with this status, or with none, until `page.unroute_all()`."""
    caught = []

    def fail(route):
        caught.append(route)
        return route.fulfill(status=status) if status else route.abort()

    page.route("**/rating/", fail)
    # An open page takes up a new route a moment late, so try it until it holds.
    eventually(lambda: page.evaluate("fetch('/rating/').then(() => {}, () => {})") or caught)


def serious_findings(page):
    """What axe-core holds against the page."""
    violations = Axe().run(page).response["violations"]
    return [
        (found["id"], [node["html"][:200] for node in found["nodes"][:3]])
        for found in violations
        if found["impact"] in ("serious", "critical")
    ]
