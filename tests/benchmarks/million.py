"""Importing and rating at a million, against the same at smaller sizes."""

import shutil
import sqlite3
from contextlib import closing

from tests.benchmarks.bench import RATERS, BenchSite
from tests.benchmarks.figures import Figure, duration
from tests.benchmarks.importing import memory
from tests.benchmarks.rating import median_cycle

NEEDED_BYTES = 16e9
WITHIN = 1.3
# Imported ratings have no assignments, as those made on the page do.
ADD_ASSIGNMENTS = """
INSERT INTO annotation_assignment
    (participant_id, item_id, seat, round, swapped, created_at, token, state, criteria, skip_reason)
SELECT participant_id, item_id, seat, round, swapped, created_at, lower(hex(randomblob(16))), 'rated', '[]', ''
FROM annotation_rating WHERE assignment_id IS NULL
"""


def million(bench):
    assert shutil.disk_usage(bench.folder).free > NEEDED_BYTES * bench.scale, "Too little free disk"
    site, items, history = BenchSite(bench.folder / "large"), bench.size(1_000_000), bench.size(50_000)
    meter = site.import_outputs("big", items)
    slowing = meter.seconds / bench.medium.imported.seconds / 10
    target = f"linear: each within {WITHIN}× of one at {bench.size(100_000):,}"
    yield Figure(
        f"Import {items:,} outputs", duration(meter.seconds), target, slowing <= WITHIN, ratio=slowing
    )
    yield memory("Its peak memory", meter, 600)

    def against_small(work, rater):
        # Measured again here, since a machine's speed drifts over minutes.
        with bench.small.serving(), site.serving():
            base, seconds = (
                median_cycle(bench, bench.small, RATERS[0], "q"),
                median_cycle(bench, site, rater, "q"),
            )
        ratio, peer = seconds / base, f"At {bench.size(10_000):,} items: {duration(base)}"
        return Figure(work, duration(seconds), f"within {WITHIN}×", ratio <= WITHIN, peer, ratio)

    site.add_queue("q", "big", items)
    yield against_small(f"Rate and get the next item, {items:,} items, median", RATERS[0])
    site.import_ratings("q", history, RATERS[1:2])
    with closing(sqlite3.connect(site.folder / "home" / "evalsite.sqlite3")) as database, database:
        database.execute(ADD_ASSIGNMENTS)
    yield against_small(f"The same, for a rater who has done {history:,}", RATERS[1])
    shutil.rmtree(site.folder)
