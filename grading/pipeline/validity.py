"""Why a run that has been made cannot be believed. Drift, fixtures and probes are tested before it is made."""

from grading.models.evaluations import Evaluation
from grading.pipeline.code_grades import code_grades
from grading.pipeline.measures import Measures
from runner.models.runs import Run
from runner.probing import wrong_model


def answering_models(run: Run) -> list[str]:
    return sorted(run.outputs.exclude(model_answered="").values_list("model_answered", flat=True).distinct())


def wrong_models(run: Run) -> list[str]:
    return [reason for name in answering_models(run) if (reason := wrong_model(run.configuration, name))]


def reasons_invalid(measures: Measures) -> list[str]:
    """An import is never invalid for what it lacks: that only lowers its coverage."""
    run = measures.run
    if run.origin != Run.Origin.EXECUTED:
        return []
    reasons = wrong_models(run)
    unconstrained = run.outputs.filter(finish_reason="schema_enforcement_failed")
    if run.version.settings().constrained_decoding and (count := unconstrained.count()):
        reasons.append(
            f"The suite needs constrained decoding, which failed in {count:,} of the run's outputs."
        )
    if missing := measures.planned - len(measures.ids):
        failure = run.failed_calls.order_by("pk").values_list("error", flat=True).last()
        cause = (
            "it was cancelled." if run.state == Run.State.CANCELLED else failure and f"last error: {failure}"
        )
        lack = f"{missing:,} of the run's {measures.planned:,} outputs are missing"
        reasons.append(f"{lack}; {cause}" if cause else f"{lack}.")
    if ungraded := int((~measures.graded).sum()):
        errors = code_grades().filter(output__run=run, status=Evaluation.Status.GRADER_ERROR)
        error = errors.values_list("grader__name", "detail").first()
        cause = f" Grader error in {error[0]}: {error[1]['error']}" if error else ""
        reasons.append(f"Code grades are missing for {ungraded:,} of the run's outputs.{cause}")
    return reasons
