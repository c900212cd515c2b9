"""The report's conclusion in words: which model, how sure that is, and the cheapest that would do."""

from collections.abc import Sequence

from grading.policy.outcomes import Outcome
from grading.reports.facts import Preference
from grading.reports.results import Gap, ModelReport, Recommendation

MOST_NAMED = 5


def listed(names: Sequence[str]) -> str:
    """Names as a sentence has them: "a, b and c"."""
    names = list(names)
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def by_decision(models: Sequence[ModelReport]) -> list[ModelReport]:
    """Best decision first, then highest composite. Ties keep their order, which is that of quality."""
    return sorted(
        models, key=lambda model: (list(Outcome).index(model.decision), -(model.composite.value or 0))
    )


def recommend(
    models: Sequence[ModelReport], gaps: Sequence[Gap], preference: Preference | None
) -> Recommendation:
    """`models` come from the highest quality to the lowest."""
    scored = [model for model in models if model.quality.adjusted.value is not None]
    if preference and not scored:
        return Recommendation(None, *_preferred(preference), *_cheapest(models))
    if not scored:
        return Recommendation(
            None,
            "No model has a quality score yet.",
            "Rate the outputs in a queue with a rubric, run a judge, or give the suite a code grader.",
            *_cheapest(models),
        )
    best = by_decision(scored)[0]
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
    else:
        headline = f"No model meets the policy, not even {best.model}."
    certainty = f"{best.reason} {_standing(best, gaps)}".strip()
    return Recommendation(chosen, headline, certainty, *_cheapest(models))


def _preferred(preference: Preference) -> tuple[str, str]:
    first = preference.models[0]
    if first.rank == (1, 1):
        headline, finding = f"People prefer {first.model}.", "it is significantly above every other model's"
    else:
        headline, finding = "People's votes show no clear favourite.", "its lead may be chance"
    return headline, (
        f"On {first.cases:,} case{'s' * (first.cases != 1)}, {first.model} has the highest win rate, and "
        f"{finding}. Votes do not say how good a model is, so a decision needs scores from a rubric queue, "
        "a judge or a code grader."
    )


def _standing(model: ModelReport, gaps: Sequence[Gap]) -> str:
    rivals = {
        gap.second if gap.first == model.model else gap.first: gap.winner
        for gap in gaps
        if model.model in (gap.first, gap.second)
    }
    if not rivals:
        return ""
    better = [rival for rival, winner in rivals.items() if winner == rival]
    level = [rival for rival, winner in rivals.items() if winner is None]
    findings = []
    if better:
        findings.append(f"is significantly below that of {listed(better)}")
    if level:
        findings.append(f"cannot be told apart from that of {listed(level)}")
    finding = ", and ".join(findings) or "is significantly above every other model's"
    return f"On {model.quality.cases:,} scored cases, its quality {finding}."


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
