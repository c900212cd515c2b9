"""What a judge said about one output, or about a pair in one order, and the evaluation that follows."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from grading.models.evaluations import PREFERENCE, Evaluation

FIRST_WINS = {"a": 1.0, "b": 0.0, "tie": 0.5, "both_bad": 0.5}


@dataclass(frozen=True, slots=True)
class Verdict:
    scores: dict[str, float | None]
    """Every criterion that was asked. A pair's is 1 where the output shown first won."""
    reasons: str = ""
    problem: str = ""
    """Why a score is missing."""
    call: dict[str, Any] = field(default_factory=dict)
    """The raw reply, the model that answered, tokens, cost and attempts."""

    def stored(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}


def _status(problem: bool) -> str:
    return Evaluation.Status.GRADER_ERROR if problem else Evaluation.Status.SCORED


def output_evaluation(output_id: int, verdict: Verdict) -> Evaluation:
    detail = {name: value for name, value in verdict.stored().items() if name != "scores"}
    status = _status(all(score is None for score in verdict.scores.values()))
    return Evaluation(output_id=output_id, status=status, scores=verdict.scores, detail=detail)


def pair_preference(forward: Verdict | None, backward: Verdict | None) -> float | None:
    """The mean over the orders that were judged, for `pair.a`.

    One failed order leaves no score: the other alone would carry the judge's taste for a position.
    """
    orders = {"forward": forward, "backward": backward}
    wins = [for_first_of_pair(name, v.scores[PREFERENCE]) for name, v in orders.items() if v]
    known = [win for win in wins if win is not None]
    return sum(known) / len(known) if len(known) == len(wins) else None


def pair_evaluation(pair_id: int, forward: Verdict | None, backward: Verdict | None) -> Evaluation:
    preference = pair_preference(forward, backward)
    detail = {name: v.stored() for name, v in (("forward", forward), ("backward", backward)) if v}
    return Evaluation(
        pair_id=pair_id, status=_status(preference is None), scores={PREFERENCE: preference}, detail=detail
    )


def cost_of(verdicts: Iterable[Verdict]) -> float | None:
    return total_cost(verdict.call.get("cost") for verdict in verdicts)


def total_cost(costs: Iterable[float | None]) -> float | None:
    """None where no cost is known."""
    known = [cost for cost in costs if cost is not None]
    return sum(known) if known else None


def for_first_of_pair(order: str, shown_first_won: float | None) -> float | None:
    """A verdict on the output shown first, as a verdict on `pair.a`."""
    return shown_first_won if order == "forward" or shown_first_won is None else 1 - shown_first_won


def verdicts_in(evaluation: Evaluation) -> dict[str, Verdict]:
    """The verdicts behind an evaluation: by order for a pair, and one under "" for an output."""
    if evaluation.pair_id:
        return {order: Verdict(**stored) for order, stored in evaluation.detail.items()}
    return {"": Verdict(evaluation.scores, **evaluation.detail)}
