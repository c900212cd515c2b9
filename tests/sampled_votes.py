"""Simulated votes on a share of each case's pairs. They are dealt, and their gap is estimated, as a queue's are."""

from dataclasses import dataclass, replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np

from grading.scores.criteria import Criteria
from grading.scores.evidence import RunEvidence
from grading.scores.measure import Measure
from grading.scores.predictions import JudgedRun, Predictor
from grading.stats.pairs.balanced_pairs import sample_pairs
from runner.models.runs import Run


@dataclass(frozen=True)
class Design:
    """The gap is that between the first model and the third."""

    models: int
    share: float
    cases: int
    spacing: float = 0.6
    """The log odds that a model beats the next one."""
    repeats: int = 1
    case_effect: float = 0
    """The standard deviation of a model's strength from case to case, which its repeats share."""
    ties: float = 0
    rated: int | None = None
    """If people get only this far, a judge votes on every pair. It differs from them one time in ten."""
    first_until: int | None = None
    """The first model's pairs are rated only this far, as when it was added or resumed and is catching up."""

    def chances(self, chance, cases):
        """By case, how often each model beats each other one, ties aside."""
        strength = -self.spacing * np.arange(self.models)
        strength = strength + self.case_effect * chance.standard_normal((cases, self.models))
        return 1 / (1 + np.exp(strength[:, None, :] - strength[:, :, None]))

    def true_gap(self):
        wins = self.chances(np.random.default_rng(0), 200_000).mean(axis=0).sum(axis=1)
        return (1 - self.ties) * (wins[0] - wins[2]) / (self.models - 1)

    def estimate(self, chance):
        names, criteria = [*map(str, range(self.models))], Criteria.of(None)
        dealt = sample_pairs([names] * self.cases, self.share, int(chance.integers(2**32)))
        pairs = [(case, *pair) for case in range(self.cases) for pair in combinations(names, 2)]
        until = dict.fromkeys(names, self.rated or self.cases)
        until["0"] = self.first_until or until["0"]
        asked = [case < until[a] and (a, b) in dealt[case] for case, a, b in pairs]
        case, a, b, asked = np.repeat(np.c_[np.array(pairs, dtype=int), asked], self.repeats, axis=0).T
        won = chance.random(len(case)) < self.chances(chance, self.cases)[case, a, b]
        votes = np.where(chance.random(len(case)) < self.ties, 0.5, won)
        verdicts = np.where(chance.random(len(case)) < 0.1, 1 - votes, votes)
        votes[asked == 0] = np.nan

        runs, judged = [], []
        for model in range(self.models):
            rows = np.flatnonzero(((a == model) | (b == model)) & ((asked == 1) | bool(self.rated)))
            human, panel = (np.where(a == model, each, 1 - each)[rows, None] for each in (votes, verdicts))
            runs.append(_evidence(model, self.cases, case[rows], (a + b - model)[rows], human))
            judged.append(JudgedRun(case[rows], human, panel[:, None], np.zeros(len(rows))))
        first, third = runs[0], runs[2]
        if self.rated:
            predict = Predictor(judged, criteria, self.cases).predict
            first, third = replace(first, proxy=predict(judged[0])), replace(third, proxy=predict(judged[2]))
        applies = np.ones((self.cases, 1), dtype=bool)
        evidence = SimpleNamespace(
            criteria=criteria, runs={}, applies=applies, opponents_vary=True, baseline=None
        )
        measure = Measure(evidence)
        return measure.estimator.difference(*measure.paired(first, third)).estimate

    def measure(self, trials, seed=1):
        """The true gap, the mean estimate, and the share of intervals that hold the true gap."""
        chance, truth = np.random.default_rng(seed), self.true_gap()
        found = [self.estimate(chance) for _ in range(trials)]
        held = np.mean([each.low <= truth <= each.high for each in found])
        return truth, np.mean([each.value for each in found]), held


def _evidence(model, cases, case, opponent, human):
    nowhere = np.zeros(len(case), dtype=bool)
    return RunEvidence(
        run=Run(pk=model, model=str(model)),
        ids=np.arange(len(case)),
        case=case,
        opponent=opponent,
        human=human,
        open_disputes=0,
        by_queue={},
        judged=human * np.nan,
        stand_in=human * np.nan,
        panel=None,
        proxy=None,
        reason=None,
        tuned=nowhere,
        answered=np.ones(cases, dtype=bool),
        passed=np.arange(cases) <= case[~np.isnan(human[:, 0])].max(),
        picked=False,
        chosen=nowhere,
        expected_outputs=cases,
    )


DESIGNS = {
    "3 models, a third of the pairs, 30 cases": Design(3, 0.33, 30),
    "3 equal models, a third of the pairs, 60 cases": Design(3, 0.33, 60, spacing=0),
    "3 models far apart, a third of the pairs, 60 cases": Design(3, 0.33, 60, spacing=2.5),
    "4 models, half of the pairs, 40 cases, 30% ties": Design(4, 0.5, 40, ties=0.3),
    "4 models, a third of the pairs, 40 cases, 5 repeats": Design(4, 0.33, 40, repeats=5, case_effect=1.5),
    "5 models, a tenth of the pairs, 20 cases": Design(5, 0.1, 20),
    "5 models, a tenth of the pairs, 200 cases": Design(5, 0.1, 200),
    "8 models, a fifth of the pairs, 50 cases": Design(8, 0.2, 50, spacing=0.3, case_effect=1),
    "4 models, a third of the pairs, 90 cases, one model on 30": Design(4, 0.33, 90, 1.5, first_until=30),
    "4 models far apart, all pairs, 100 cases, one model on 70": Design(4, 1, 100, 3, first_until=70),
    "5 models, a fifth of the pairs, 60 of 200 cases, a judge": Design(5, 0.2, 200, rated=60),
    "4 models, a third of the pairs, 40 of 150 cases, 3 repeats, a judge": Design(
        4, 0.33, 150, repeats=3, case_effect=1.5, rated=40
    ),
}
