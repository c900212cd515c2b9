"""The report's conclusion in words: which model, how sure that is, and the cheapest that would do."""

import math
from collections.abc import Iterator, Sequence

from evalsite.text.names import listed
from grading.policy.bands import settled
from grading.policy.outcomes import Outcome
from grading.policy.spec import PolicySpec
from grading.reports.compute.results import Gap, ModelReport, Recommendation
from grading.reports.load.facts import Preference


def by_decision(policy: PolicySpec, models: Sequence[ModelReport]) -> list[ModelReport]:
    """Best decision first, then by the figure that decides. `models` come in order of quality."""

    def place(model: ModelReport) -> tuple[int, float]:
        return list(Outcome).index(model.decision), 0 if policy.on_quality else -(model.composite.value or 0)

    return sorted(models, key=place)


def recommend(
    policy: PolicySpec,
    models: Sequence[ModelReport],
    gaps: Sequence[Gap],
    as_graded: Sequence[Gap],
    preference: Preference | None,
) -> Recommendation:
    """`models` come from the highest quality to the lowest.

    `as_graded` are the gaps with no allowance for unclear replies, which must not make a model level with the best.
    """
    scored = [model for model in models if model.quality.adjusted.value is not None]
    if preference and not scored:
        return Recommendation(*_preferred(preference, models), *_cheapest(models))
    if not scored:
        return Recommendation(
            None,
            "No model has a quality score yet.",
            "The scores chosen for this report give none. Choose others, rate the outputs in a queue with a rubric, "
            "run a judge, or give the suite a code grader.",
            *_cheapest(models),
        )
    best, tie_break = by_decision(policy, scored)[0], ""
    if best.decision is Outcome.ADOPT and policy.on_quality:
        best, tie_break = _among_equals(best, scored, as_graded)
    undecided = [model for model in scored if model.decision is Outcome.INSUFFICIENT]
    chosen = best.model if best.decision in (Outcome.ADOPT, Outcome.REVIEW) else None
    if best.decision is Outcome.ADOPT:
        headline = f"Adopt {best.model}."
    elif best.decision is Outcome.REVIEW:
        headline = f"No model clears the bar yet. Review {best.model} first."
    elif undecided:
        best = undecided[0]
        lead = "leads on quality" if best is scored[0] and len(scored) > 1 else "has a quality score"
        headline = f"{best.model} {lead}, but the policy needs more to decide."
    elif len(scored) < len(models):
        headline = f"No scored model meets the policy, not even {best.model}."
    else:
        headline = f"No model meets the policy, not even {best.model}."
    certainty = " ".join(filter(None, [best.reason, *_standing(best, models, gaps), tie_break]))
    return Recommendation(chosen, headline, certainty, *_cheapest(models))


def _winners(model: ModelReport, gaps: Sequence[Gap]) -> dict[str, str | None]:
    """For each model that this one could be tested against, the better of the two, or None."""
    return {
        gap.second if gap.first == model.model else gap.first: gap.winner
        for gap in gaps
        if model.model in (gap.first, gap.second) and gap.adjusted_p is not None
    }


def _among_equals(
    best: ModelReport, models: Sequence[ModelReport], gaps: Sequence[Gap]
) -> tuple[ModelReport, str]:
    """The cheapest, and then the fastest, of the adopted models that cannot be told from the best."""
    # A model that a search dropped has too few cases to be told from any, and is not their equal for that.
    dropped = {model.model for model in models if model.dropped}
    level = {rival for rival, winner in _winners(best, gaps).items() if winner is None} - dropped
    equals = [best, *(each for each in models if each.model in level and each.decision is Outcome.ADOPT)]

    def cost(model: ModelReport) -> float:
        return settled(model.cost.per_task.value or 0) if model.cost else math.inf

    def latency(model: ModelReport) -> float:
        return model.latency.percentiles["p50"] if model.latency else math.inf

    for word, figure in (("cheapest", cost), ("fastest", latency)):
        # A model is not passed over for a figure that it lacks: it may well be the cheaper one.
        if figure(equals[0]) < math.inf:
            lowest = min(map(figure, equals))
            unknown = [model.model for model in equals if figure(model) == math.inf]
            kept = [model for model in equals if figure(model) == lowest]
            if len(kept) == 1 and len(equals) - len(unknown) > 1:
                apart = f", leaving aside {listed(unknown)}, for which that is not known" if unknown else ""
                return kept[0], f"It is the {word} of the adopted models that are level with the best{apart}."
            equals = [model for model in equals if figure(model) in (lowest, math.inf)]
    return equals[0], ""


def _preferred(preference: Preference, models: Sequence[ModelReport]) -> tuple[str | None, str, str]:
    # The highest win rate may have been earned against weak opponents, by a model that another beats.
    first, *others = sorted(preference.models, key=lambda row: (row.rank[0] > 1, row.rank != (1, 1)))
    tied = [row.model for row in others if row.rank[0] == 1]
    favourite = first.model if first.rank == (1, 1) and others else None
    if favourite:
        headline = f"People prefer {favourite}."
        finding = f"the votes put it significantly above {listed([row.model for row in others])}"
    elif not others:
        headline, finding = f"Only {first.model} has a win rate here.", "no other model's is beside it"
    else:
        still_tied = f": {listed([first.model, *tied])} are still tied" if tied else ""
        headline, finding = f"People's votes show no clear favourite{still_tied}.", "its lead may be chance"
    rate = "the highest win rate" if others else "a win rate"
    lead = f"On {first.cases:,} case{'s' * (first.cases != 1)}, {first.model} has {rate}, and {finding}."
    if first is not preference.models[0]:
        lead = f"{preference.models[0].model} has the highest win rate, but it is behind another model like for like."
    if preference.chosen:
        alone, favourite = favourite == preference.chosen, preference.chosen
        headline = headline if alone else f"A search chose {favourite} as the best."
        lead = f"No model beats {favourite} by the gap that the search was given, with 95% confidence."
    voted = {row.model for row in preference.models}
    unvoted = [model.model for model in models if model.model not in voted]
    sentences = [
        lead,
        *([f"There is no win rate for {listed(unvoted)}."] if unvoted else []),
        "Votes do not say how good a model is, so a decision needs scores from a rubric queue, a judge or a "
        "code grader.",
    ]
    return favourite, headline, " ".join(sentences)


def _standing(model: ModelReport, models: Sequence[ModelReport], gaps: Sequence[Gap]) -> Iterator[str]:
    winners = _winners(model, gaps)
    ruled_out = [] if model.dropped else [each.model for each in models if each.dropped]
    groups = {
        "is significantly below that of": [rival for rival, winner in winners.items() if winner == rival],
        "cannot be told apart from that of": [
            rival for rival, winner in winners.items() if winner is None and rival not in ruled_out
        ],
    }
    if not any(groups.values()):
        groups = {"is significantly above that of": [rival for rival in winners if winners[rival]]}
    if findings := [f"{words} {listed(rivals)}" for words, rivals in groups.items() if rivals]:
        named = {rival for rivals in groups.values() for rival in rivals}
        shared = {gap.cases for gap in gaps if {gap.first, gap.second} - named == {model.model}}
        cases = " to ".join(f"{count:,}" for count in sorted({min(shared), max(shared)}))
        yield f"On {cases} scored cases, its quality {', and '.join(findings)}."
    if ruled_out:
        yield f"A search has ruled out {listed(ruled_out)}."
    if model.dropped:
        yield "A search for the best model ruled it out, but the policy puts it ahead of those that remain."
    if untested := [each.model for each in models if each is not model and each.model not in winners]:
        yield f"It cannot be compared with {listed(untested)}: that needs the same cases and graders."


def _cheapest(models: Sequence[ModelReport]) -> tuple[str | None, str]:
    adopted = [model for model in models if model.decision is Outcome.ADOPT]
    costs = {model.model: model.cost.per_task.value or 0.0 for model in adopted if model.cost}
    if not any(model.cost for model in models):
        return None, "No cost was recorded. Give each model its prices, or import a cost column."
    if not adopted:
        return None, "No model reaches adopt, so none counts as good enough."
    if not costs:
        return None, "No model that reaches adopt has a recorded cost."
    name = min(costs, key=costs.__getitem__)
    reason = "It costs least per task of the models that reach adopt."
    if len(adopted) == 1:
        reason = "It is the only model that reaches adopt."
    if unpriced := [model.model for model in adopted if not model.cost]:
        reason += f" No cost was recorded for {listed(unpriced)}."
    return name, reason
