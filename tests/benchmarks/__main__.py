"""Measure Evalsite and its peers, and print a table. docs/performance.md gives the method."""

import argparse
import compileall
import os
import platform
import sqlite3
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import psutil

from evalsite.discovery import PACKAGES

ROWS = {
    "start": "starting:first_start",
    "commands": "starting:queue_commands",
    "rating": "rating:one_rater",
    "raters": "rating:eight_raters",
    "export": "importing:export",
    "import": "importing:import_outputs",
    "queue": "importing:make_queue",
    "ratings": "importing:import_ratings",
    "pages": "pages:staff_pages",
    "crowd": "pages:rater_report",
    "busy": "rating:while_busy",
    "calls": "graded_calls:graded_calls",
    "alpha": "alpha:resampled_alpha",
    "million": "million:million",
    "site": "site_load:site_under_load",
    "suite": "suites:suite_commands",
}


def arguments():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; default: all")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size, from 0.01 to 1")
    parser.add_argument("--no-peers", action="store_true", help="measure only Evalsite")
    parser.add_argument("--keep", type=Path, help="for `site`: build it in this folder, or use the one there")
    parser.add_argument(
        "--minutes", type=float, default=10, help="for `site`: how long people rate; 0 only builds"
    )
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    if not 0.01 <= options.scale <= 1:
        parser.error("the scale must be from 0.01 to 1")
    return options


def main():
    options, failed = arguments(), []
    # The scripted model server imports models. These settings keep them away from any real site.
    os.environ.pop("DATABASE_URL", None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    # An installed program has its bytecode, and so have the peers.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for package in PACKAGES:
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    django.setup()
    figures, benches = import_module("tests.benchmarks.figures"), import_module("tests.benchmarks.bench")
    print(
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, {platform.machine()}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, scale {options.scale:g}, "
        f"load average {os.getloadavg()[0]:.1f}\n\n{figures.HEADER}",
        flush=True,
    )
    with TemporaryDirectory(prefix="evalsite-bench-") as folder:
        bench = benches.Bench(
            Path(folder), options.scale, not options.no_peers, options.keep, options.minutes
        )
        for name in [name for name in ROWS if name in (options.rows or ROWS)]:
            module, function = ROWS[name].split(":")
            started = time.monotonic()
            try:
                for figure in getattr(import_module(f"tests.benchmarks.{module}"), function)(bench):
                    print(figure.line(judged=options.scale == 1), flush=True)
            except Exception:
                # The other rows are still worth their minutes.
                traceback.print_exc()
                failed.append(name)
            figures.note(f"{name} took {time.monotonic() - started:.0f} s")
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
