"""Adding, freezing and checking a suite of random 40-word prompts."""

import random

from tests.benchmarks.figures import Figure, duration, seconds_of
from tests.running import write_suite
from tests.sites import Site


def suite_commands(bench):
    site, cases, chance = Site(bench.folder / "suite"), bench.size(100_000), random.Random(0)

    def prompt(_):
        return {"prompt": " ".join(f"w{chance.randrange(9000)}" for _ in range(40))}

    site.run("suite", "list")
    for step, name in (
        ("add", write_suite(site.folder, cases, prompt)),
        ("freeze", "words"),
        ("check", "words"),
    ):
        yield Figure(f"`suite {step}`, {cases:,} cases", duration(seconds_of(site.run, "suite", step, name)))
