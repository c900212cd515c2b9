"""What a reader must know before acting on the recommendation, though it changes no decision."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from evalsite.text.figures import digits_beside
from evalsite.text.names import listed
from grading.models.samples import Sample
from grading.reports.compute.results import (
    DISPUTED_LABELS,
    LOW_AGREEMENT,
    UNMEASURED,
    WEAK_SPOT,
    Caution,
    ModelReport,
    Report,
    Stratum,
)
from grading.scores.unlabelled_cases import disputes_warning
from grading.signals import ask_queue, low_agreement_wanted
from grading.stats.agreement.summary import TENTATIVE
from runner.models.runs import Run

FEWEST_CASES = 5
"""One or two failures say little about a kind of case."""
FAR_BELOW_ITSELF = 0.5
FAR_BELOW_ANOTHER = 1.0
MOST_WEAK_SPOTS = 3


def with_low_agreement(report: Report, samples: Iterable[Sample]) -> Report:
    """The report, warning of those of these queues whose raters hardly agree, or were never compared."""
    found = []
    for sample in samples:
        if (low := ask_queue(low_agreement_wanted, sample)) is None:
            text = f"In queue {sample.name}, no item was rated twice, so agreement was not measured."
            found.append(Caution(UNMEASURED, text))
        elif low:
            alphas = [
                f"{name} (alpha {alpha:z.{digits_beside(alpha, [TENTATIVE], 2)}f})"
                for name, alpha in low.items()
            ]
            text = (
                f"In queue {sample.name}, the raters' agreement is too low on {listed(alphas)}. "
                "Look at their disputes before you rely on these ratings."
            )
            found.append(Caution(LOW_AGREEMENT, text))
    return replace(report, warnings=(*report.warnings, *found))


def with_disputed_labels(report: Report, runs: Iterable[Run]) -> Report:
    """The report, warning of the disputed cases that have no reference to be graded by."""
    texts = dict.fromkeys(map(disputes_warning, {run.graded_with_id: run for run in runs}.values()))
    return replace(report, warnings=(*report.warnings, *(Caution(DISPUTED_LABELS, t) for t in texts if t)))


def with_weak_spots(report: Report) -> Report:
    """The report, warning of the classes and the values of tags on which the recommended model does far worse."""
    if not (model := report.model(report.recommendation.model)):
        return report
    found = sorted(
        spot
        for each in report.breakdowns
        for stratum in each.strata
        for spot in _weakness(model, each.tag, stratum)
    )
    texts = [text for _, text in found[:MOST_WEAK_SPOTS]]
    if more := len(found) - len(texts):
        texts.append(f"The comparison by tag shows {more} more like that.")
    if flag := model.failed_class:
        texts.insert(0, f"{model.model} fails a class. {flag.finding}")
    return replace(report, warnings=(*report.warnings, *(Caution(WEAK_SPOT, text) for text in texts)))


def _weakness(model: ModelReport, tag: str, stratum: Stratum) -> Iterator[tuple[float, str]]:
    figures = {cell.model: cell.quality for cell in stratum.cells}
    own, overall = figures.get(model.model), model.quality.adjusted
    if not own or own.cases < FEWEST_CASES or overall.value is None:
        return
    value, high = own.estimate.value, own.estimate.high
    if value is None or high is None:
        return
    leader = stratum.leader or model.model
    best = figures[leader].estimate.value or 0
    if high < overall.value and overall.value - value >= FAR_BELOW_ITSELF:
        against = f"{overall.value:.2f} overall"
    elif model.model not in (*stratum.level_with, *stratum.untested) and best - value >= FAR_BELOW_ANOTHER:
        against = f"{best:.2f} for {leader}"
    else:
        return
    yield (
        value,
        (
            f"{model.model} is far worse where {tag} is {stratum.value}: its quality is {value:.2f} on those "
            f"{own.cases:,} cases, against {against}."
        ),
    )
