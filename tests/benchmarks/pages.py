"""The pages about a large rated queue."""

from statistics import median

from tests.benchmarks.figures import Figure, duration, seconds_of

PAGES = {
    "Queue page": "/p/default/queues/q/",
    "Report": "/p/default/reports/big/",
    "Project home": "/p/default/",
    "Item list": "/p/default/queues/q/items/",
}


def staff_pages(bench):
    for name, path in PAGES.items():
        # A server of its own, so that no page gains from another's work.
        with bench.rated.serving() as site:
            staff = site.browser("staff")
            first, *later = (seconds_of(load, staff, path) for _ in range(6))
        yield Figure(
            f"{name}, {bench.size(100_000):,} rated items",
            f"{duration(median(later))}; {duration(first)} at first",
            "under 1 s; 3 s at first",
            median(later) < 1 and first < 3,
        )


def load(browser, path):
    browser.get(path).raise_for_status()
