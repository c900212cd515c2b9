"""How often the interval of a gap between win rates holds the true gap, if only a share of the pairs is rated.

python -m tests.benchmarks.sampled_pairs [--trials 1500]
"""

import argparse

import tests.benchmarks.public_sets  # noqa: F401

# isort: split
from tests.sampled_votes import DESIGNS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1500)
    trials = parser.parse_args().trials
    print("| Design | True gap | Mean estimate | Intervals that held the true gap |")
    for name, design in DESIGNS.items():
        truth, mean, held = design.measure(trials)
        print(f"| {name} | {truth:.3f} | {mean:.3f} | {held:.1%} |", flush=True)


if __name__ == "__main__":
    main()
