"""How much a run adds to the time that the model server needs: python -m tests.benchmarks.graded_calls

The clock covers the whole of `evalsite run start --wait`: starting Python, drift, fixtures, probe, calls and grades.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import django

MANAGE = [sys.executable, Path(__file__).parents[2] / "manage.py"]
PADDING = " And here is why." * 110


def measure(folder, calls, at_once, delay):
    os.environ.update(EVALSITE_HOME=str(folder / "home"), DJANGO_SETTINGS_MODULE="evalsite.settings")
    os.environ.pop("DATABASE_URL", None)
    django.setup()
    # These import models, which need the data folder chosen above.
    running, scripted = import_module("tests.running"), import_module("tests.scripted_server")
    arrivals = []

    def script(asked):
        arrivals.append(time.perf_counter())
        return scripted.Say(running.knows(asked) + PADDING, delay=delay)

    def evalsite(*arguments):
        return json.loads(subprocess.check_output([*MANAGE, *map(str, arguments), "--json"]))

    with scripted.ScriptedServer(script) as server:
        evalsite("suite", "add", running.write_suite(folder, calls))
        evalsite("suite", "freeze", "words")
        evalsite(
            "model", "add", "m", "--base-url", server.base_url(), "--model", "m", "--concurrency", at_once
        )
        started = time.perf_counter()
        [run] = evalsite("run", "start", "words", "--model", "m", "--wait")["runs"]
        ended = time.perf_counter()
    assert (run["valid"], run["outputs"], len(arrivals), run["metrics"]["correct"]["value"]) == (
        True,
        calls,
        calls,
        1,
    )
    return {
        "seconds": ended - started,
        "times_the_floor": (ended - started) / (calls / at_once * delay),
        "before_the_first_call": arrivals[0] - started,
        "calling": arrivals[-1] + delay - arrivals[0],
        "after_the_last_call": ended - arrivals[-1] - delay,
        "most_at_once": server.most_at_once,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=2000)
    parser.add_argument("--at-once", type=int, default=32)
    parser.add_argument("--delay", type=float, default=0.2)
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(Path(folder), **vars(parser.parse_args())), indent=2))


if __name__ == "__main__":
    main()
