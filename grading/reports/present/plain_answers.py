"""Questions and answers for a reader who is no statistician, filled from the report's figures."""

import numpy as np

from evalsite.text.names import listed
from grading.policy.outcomes import Outcome
from grading.reports.compute.recommendation import by_decision
from grading.reports.compute.results import ModelReport, Report

SOURCES = {"people": "people", "judge": "a model acting as a judge", "code": "automatic checks"}


def money(amount: float) -> str:
    """Two decimals, or three significant digits for less than one unit."""
    if abs(amount) >= 1 or amount == 0:
        return f"{amount:z,.{0 if abs(amount) >= 1000 else 2}f}".replace("-", "−")
    return np.format_float_positional(amount, 3, fractional=False, trim="-").replace("-", "−")


def questions(report: Report) -> list[tuple[str, str]]:
    advice = report.recommendation
    which = ("Which model should we use?", " ".join([advice.headline, advice.certainty, *report.caveats]))
    if not report.ranked:
        return [which]
    model = report.model(advice.model) or report.ranked[0]
    return [
        which,
        ("What was tested?", _tested(report)),
        (f"What does a quality of {model.quality.adjusted.value:.2f} mean?", _quality(report, model)),
        ("Who gave the scores?", _sources(model)),
        ("Why is there a range beside each score?", _interval(model)),
        ("Is the top model really better than the next?", _lead(report)),
        ("Is one model best at everything?", _strata(report)),
        ("How is the decision made?", _decision(report)),
        ("How often does it fail?", _failures(model)),
        ("How fast is it, and what does it cost?", _running(model)),
        ("What can this report not tell us?", _limits(report)),
    ]


def _tested(report: Report) -> str:
    source = report.provenance
    return (
        f"The answers of {listed([model.model for model in report.models])} to a fixed set of {source.cases:,} "
        f"cases: version {source.version} of the suite {source.suite}. A case is one prompt."
    )


def _quality(report: Report, model: ModelReport) -> str:
    passes = model.quality.pass_rate.estimate.value or 0
    return (
        f"It is the average score of {model.model}, where 0 is the worst possible and 5 the best. {report.weighting} "
        f"About {100 * passes:.0f} in 100 of its answers scored {report.policy.thresholds.good_answer:g} or more "
        "and broke no hard requirement."
    )


def _sources(model: ModelReport) -> str:
    quality = model.quality
    answer = f"The scores come from {listed([SOURCES[source] for source in quality.sources])}."
    if quality.human_cases and quality.judged_cases:
        answer += (
            f" The judge scored {quality.judged_cases:,} cases and people rated {quality.human_cases:,}, drawn at "
            "random. Comparing the two shows how far the judge is off, and the score is corrected by that much."
        )
    elif quality.human_cases:
        answer += f" People rated {quality.human_cases:,} cases."
    return f"{answer} Of the answers expected from {model.model}, {quality.coverage:.0%} have a score: its coverage."


def _interval(model: ModelReport) -> str:
    quality = model.quality.adjusted
    if quality.low is None:
        return (
            "A score depends on which cases happened to be chosen. Too few are scored yet to say by how much."
        )
    return (
        f"Other cases of the same kind would give a slightly different score. From {model.quality.cases:,} cases, "
        f"the long-run score of {model.model} very likely lies between {quality.low:.2f} and {quality.high:.2f}. "
        "Ranges made this way hold the true value about 19 times in 20. Four times the cases would halve the range."
    )


def _untested(model: str, rivals: list[str]) -> str:
    return (
        f"{model} cannot be compared with {listed(rivals)}: that needs enough scores on the same cases, "
        "from the same graders."
    )


def _lead(report: Report) -> str:
    if not report.gaps:
        return "There is no second model with scores to compare it with."
    gap = report.gaps[0]
    if gap.adjusted_p is None:
        return _untested(gap.first, [gap.second])
    size = f"{gap.difference.value:+z.2f}"
    lead = f"On the {gap.cases:,} cases that both have, {gap.first} differs from {gap.second} by {size}"
    if gap.winner:
        return f"{lead}. That is too much to be chance, so on cases like these {gap.winner} is the better."
    return (
        f"{lead}. That could be chance, so they cannot be told apart. Choose between them on cost or speed."
    )


def _strata(report: Report) -> str:
    if upsets := [f"{stratum.leader} where {tag} is {stratum.value}" for tag, stratum in report.upsets]:
        return f"No. {report.ranked[0].model} leads overall, but is clearly beaten by {listed(upsets)}."
    if len(report.ranked) < 2 or not any(len(breakdown.strata) > 1 for breakdown in report.breakdowns):
        return "This report cannot say. That takes two models, and cases tagged by kind, such as by language."
    top = report.ranked[0].model
    if rivals := [gap.second for gap in report.gaps if gap.first == top and gap.adjusted_p is None]:
        return f"This report cannot say. {_untested(top, rivals)}"
    return f"No other model clearly beats {top} on any kind of case. Small groups can hide a gap."


def _decision(report: Report) -> str:
    policy = report.policy
    parts = {
        "quality": "quality",
        "efficiency": "efficiency (speed and tokens)",
        "reliability": "reliability",
    }
    counted = listed([words for part, words in parts.items() if getattr(policy.weights, part)])
    ordered = by_decision(policy, report.models)
    tally = [
        f"{outcome}: {listed(names)}"
        for outcome in Outcome
        if (names := [model.model for model in ordered if model.decision is outcome])
    ]
    if policy.on_quality:
        limits = policy.thresholds
        return (
            f"The policy decides on quality. It says adopt when the whole range is at {limits.adopt:g} or more and "
            f"{limits.success_percent:g}% of answers are complete, and reject when the whole range is below "
            f"{limits.reject:g} or a requirement or limit is missed. Otherwise it says review. Speed and cost only "
            f"choose between models that cannot be told apart. Here it says {'; '.join(tally)}."
        )
    return (
        f"The policy makes one figure, the composite, from {counted}, in a way that lets no weak part hide. "
        f"From {policy.thresholds.adopt:g} it says adopt, and below {policy.thresholds.reject:g} reject. In between, "
        f"or when the range reaches across either line, it says review. Here it says {'; '.join(tally)}."
    )


def _failures(model: ModelReport) -> str:
    success = model.readings.get("success_percent")
    if success is None:
        return "No call reached the model, so this is not known."
    failed = sum(failure.outputs for failure in model.failures if failure.counts_against_model)
    return (
        f"{model.model} gave a complete answer within its token budget {success.estimate.value:.4g}% of the time. "
        f"Of its {model.outputs:,} answers, {failed:,} were refused, empty, cut off or timed out. "
        "A complete answer can still be wrong: quality measures that."
    )


def _running(model: ModelReport) -> str:
    speed, cost = "No timings were recorded.", "No cost was recorded."
    if model.latency:
        half, most = (model.latency.percentiles[key] / 1000 for key in ("p50", "p95"))
        speed = f"Half of the answers of {model.model} came within {half:.3g} seconds, and 19 in 20 within {most:.3g}."
    if model.cost:
        cost = f"A thousand tasks would cost about {money(1000 * (model.cost.per_task.value or 0))}."
    return f"{speed} {cost}"


def _limits(report: Report) -> str:
    return " ".join(
        [
            "It speaks only for cases like those in the suite, and for the models as they were when tested.",
            *report.other_warnings,
        ]
    )
