"""What a reader must be warned of before trusting a report."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evalsite.text.names import listed
from grading.policy.bands import MEASURES
from grading.policy.outcomes import TURNS_ON_UNCLEAR
from grading.policy.spec import TOP_SCORE, PolicySpec
from grading.reports.compute.comparisons import MOST_STRATA
from grading.reports.compute.results import Caution, ModelReport
from grading.reports.load.facts import Facts
from grading.scores.estimator import Share
from grading.scores.score_arrays import Scores
from grading.scores.stored_grades import unclear_warning
from grading.stats.estimate import PROVISIONAL_BELOW
from grading.stats.power import cases_needed
from grading.stats.rank_ranges import ModelGap

SATURATED_FROM = 0.95 * TOP_SCORE


def cautions(
    facts: Facts,
    policy: PolicySpec,
    models: Sequence[ModelReport],
    gaps: Sequence[ModelGap],
    shared: frozenset[str],
) -> Iterator[Caution]:
    """`models` come from the highest quality to the lowest, and `gaps` in the same order."""
    yield from (Caution("scores", note) for note in facts.notes)
    yield from (Caution("run", warning) for warning in facts.run_warnings)
    for run in facts.runs:
        if unclear := unclear_warning(run.unclear.values()):
            yield Caution("graders", f"{run.label.model}: {unclear}")
    scored = [model for model in models if model.quality.adjusted.value is not None]
    yield from _size(scored, gaps)
    if scored and all((model.quality.raw.value or 0) >= SATURATED_FROM for model in scored[:2]):
        names = listed([model.model for model in scored if (model.quality.raw.value or 0) >= SATURATED_FROM])
        yield Caution(
            "saturated",
            f"This suite is saturated: the score of {names} is within 5% of the top of the scale. "
            "Add harder cases to separate good models.",
        )
    if len({model.run.grader_id for model in scored if model.run.grader_id}) > 1:
        yield Caution(
            "graders",
            "These runs were scored by different versions of the code graders, which could cause a gap of "
            "their own. Regrade the runs to compare them.",
        )
    ungraded = [model.model for model in scored if not model.run.grader_id]
    if 0 < len(ungraded) < len(scored):
        yield Caution(
            "graders",
            f"The code graders have not scored {listed(ungraded)}, so quality is not made up alike for "
            "every model. Regrade before comparing.",
        )
    yield from _uncounted(facts, policy, scored)
    if mixed_hardware(models):
        yield Caution("hardware", "Speed figures marked † come from different hardware, and may not compare.")
    if pilots := [model.model for model in models if model.run.pilot]:
        yield Caution("pilot", f"Only a pilot sample of the suite was run for {listed(pilots)}.")
    unshared = [
        measure.label.lower().replace("cpu", "CPU")
        for measure in MEASURES
        if measure.name not in shared and any(measure.name in model.readings for model in models)
    ]
    if unshared and not policy.on_quality:
        yield Caution(
            "measures",
            f"Left out of the composite, as not every model of the suite has it: {listed(unshared)}.",
        )
    for model in scored if not policy.on_quality else ():
        if model.composite.value is not None and not shared <= model.readings.keys():
            yield Caution(
                "measures", f"The composite of {model.model} rests on fewer measures than the others'."
            )
    yield from _unmatched(facts, policy)


def unscored_shares(shares: Sequence[Share], by_case: Mapping[str, Scores]) -> Iterator[Caution]:
    scored = [has for scores in by_case.values() if (has := ~np.isnan(scores.trusted)).any()]
    if empty := [share.value for share in shares if not all(has[share.cases].any() for has in scored)]:
        yield Caution("mix", f"The traffic mix needs scores for {listed(empty)}, and some model has none.")


def mixed_hardware(models: Sequence[ModelReport]) -> bool:
    return len({model.run.hardware for model in models if model.latency}) > 1


def _uncounted(facts: Facts, policy: PolicySpec, scored: Sequence[ModelReport]) -> Iterator[Caution]:
    lowered = [
        each.model
        for each in scored
        if (each.quality.adjusted.value or 0) < (each.quality.raw.value or 0) - 1e-9
    ]
    counted = {run.label.model for run in facts.runs if not np.isnan(run.measured_tokens[2:]).all()}
    if policy.on_quality:
        if estimated := [model for model in lowered if model not in counted]:
            text = f"Token budgets lowered the quality of {listed(estimated)}, whose tokens were not counted"
            yield Caution("measures", f"{text} but estimated from the length of the text.")
    elif lowered and (spared := [each.model for each in scored if each.model not in counted]):
        yield Caution(
            "measures",
            f"Token budgets lowered the quality of {listed(lowered)}, but cannot be held against {listed(spared)}, "
            "whose tokens were not counted. Compare them on quality before the penalty.",
        )


def _size(scored: Sequence[ModelReport], gaps: Sequence[ModelGap]) -> Iterator[Caution]:
    # A search has its own test, which can rule a model out on few cases.
    searched = any(model.dropped for model in scored)
    fewest = min((model.quality.cases for model in scored), default=PROVISIONAL_BELOW)
    if fewest < PROVISIONAL_BELOW:
        some = "Some" if searched else "Too small to rank: some"
        yield Caution(
            "small",
            f"{some} figures rest on {fewest} scored case{'s' * (fewest != 1)}. Below "
            f"{PROVISIONAL_BELOW}, intervals are provisional.",
        )
    elif not searched and any(gap.difference.cases for gap in gaps) and not any(gap.winner for gap in gaps):
        widest = max(gaps, key=lambda gap: abs(gap.estimate.value or 0))
        size, deviation = abs(widest.estimate.value or 0), widest.difference.deviation
        advice = ""
        two = [model.quality for model in scored if model.model in (widest.first, widest.second)]
        # More cases bring more unclear replies, which can hide a gap of their own size.
        hidden = sum(max(each.extremes) - min(each.extremes) for each in two if each.extremes)
        if hidden and 2 * hidden >= size:
            yield Caution("graders", f"No two models can be told apart. Their order {TURNS_ON_UNCLEAR}")
            return
        if size >= 0.01 and deviation:
            needed = cases_needed(deviation, size - hidden, len(gaps))
            if needed > widest.difference.cases:
                advice = f" A gap like the widest one here, {size:.2f}, takes about {needed:,} cases to show."
        yield Caution("small", f"Too small to rank: no two models can be told apart on these cases.{advice}")


def _unmatched(facts: Facts, policy: PolicySpec) -> Iterator[Caution]:
    known = {*facts.criteria, *(name for run in facts.runs for name in (*run.code, *run.passed))}
    if known and (unknown := [name for name in policy.weights.criteria if name not in known]):
        yield Caution("policy", f"The policy weighs {listed(unknown)}, which nothing here scores.")
    if crowded := [tag for tag, strata in facts.tags.items() if len(strata.values) > MOST_STRATA]:
        yield Caution("tags", f"Not broken down, having over {MOST_STRATA} values: {listed(crowded)}.")
