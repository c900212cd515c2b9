"""Coverage and error of merged scores when people rate only a few random cases of a fully rated set.

    python -m tests.benchmarks.merged_scores [--draws 1000] [--cases 30] [--data ../shared/data]

Each draw goes through the product's weights and its estimator. The truth is the mean agreed score over all
cases, so the intervals are those for "these cases only".
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.benchmarks.public_sets import DATA, load

# isort: split
from grading.scores.criteria import Criteria
from grading.scores.evidence_loader import load_evidence
from grading.scores.measure import Measure
from grading.scores.panels import default_panel, named_panel
from grading.scores.predictions import Predictor
from grading.scores.samples import runs_of
from grading.stats.means import mean

BEST_KNOWN = {"summeval": "gpt-4o", "vicuna80": "gpt-4"}


def measure(sample, judges, rated, draws):
    criteria, panel = (
        Criteria.of(sample.grader.rubric),
        named_panel(runs_of(sample), sample.grader.rubric, judges),
    )
    evidence = load_evidence(sample.version, runs_of(sample), criteria, [sample], panel, settled_only=True)
    overall, cases = Measure(evidence, these_cases=True), len(evidence.applies)
    runs = [own for own in evidence.runs.values() if own.merging]
    truths = [np.nanmean(overall.by_case(own, own.human).trusted) for own in runs]
    rng, held, errors = np.random.default_rng(0), [], []
    for _ in range(draws):
        drawn = rng.permutation(cases) < rated
        seen = [
            replace(own.merging, human=np.where(drawn[own.case, None], own.human, np.nan)) for own in runs
        ]
        predictor = Predictor(seen, criteria, cases)
        for own, judged, truth in zip(runs, seen, truths, strict=True):
            scores = overall.by_case(own, judged.human, predictor.predict(judged))
            plain = replace(overall.by_case(own, judged.human, own.panel), weighted=False)
            shared, unshared = (overall.mean(own, each).estimate for each in (scores, plain))
            held.append([shared.holds(truth), unshared.holds(truth)])
            errors.append(np.array([shared.value, unshared.value, np.nanmean(scores.trusted)]) - truth)
    squares = np.square(errors).reshape(draws, len(runs), 3).mean(axis=0)
    summed, median = (
        1 - squares.sum(axis=0) / squares[:, 2].sum(),
        np.median(1 - squares / squares[:, 2:], axis=0),
    )
    alone = sum(
        mean(overall.by_case(own, own.judged).trusted, criteria.low, criteria.high).estimate.holds(truth)
        for own, truth in zip(runs, truths, strict=True)
    )
    figures = [f"{each[0]:.1%} ({each[1]:.1%})" for each in (np.mean(held, axis=0), summed, median)]
    return *figures, f"{alone} of {len(runs)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--cases", type=int, default=30)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--sets", nargs="+", choices=BEST_KNOWN, default=list(BEST_KNOWN))
    options = parser.parse_args()
    print("In brackets: the panel's plain mean, with one weight for each model.")
    print(
        "| Set | Judge | Coverage | Cut in squared error, summed | Median model | Judge's own interval holds |"
    )
    for name in options.sets:
        sample, single = load(options.data / name).drawn, BEST_KNOWN[name]
        panel = [judge.name for judge in default_panel(runs_of(sample), sample.grader.rubric)]
        for label, judges in ((single, [single]), (f"panel of {len(panel)}", panel)):
            print(
                "",
                name,
                label,
                *measure(sample, judges, options.cases, options.draws),
                "",
                sep=" | ",
                flush=True,
            )


if __name__ == "__main__":
    main()
