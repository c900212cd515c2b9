"""The aggregate-only form of a report, for readers outside the project."""

from dataclasses import replace

from grading.reports.results import Report

# Any other tag might hold a customer's or a person's name.
SHARED_TAGS = frozenset(
    {"dimension", "task", "task_type", "category", "language", "difficulty", "input_quality", "adversarial"}
)
SMALLEST_GROUP = 5


def aggregate_only(report: Report) -> Report:
    """Models, suite and criteria keep their names. Whatever could name a case, a person or a machine goes."""
    machines = list(dict.fromkeys(model.run.hardware for model in report.models))
    return replace(
        report,
        provenance=replace(report.provenance, queue=None),
        policy=report.policy.model_copy(update={"description": ""}),
        warnings=tuple(warning for warning in report.warnings if warning.kind != "tags"),
        models=tuple(
            replace(
                model,
                run=replace(
                    model.run,
                    hardware=model.run.hardware and f"Hardware {machines.index(model.run.hardware) + 1}",
                    answered_by="",
                ),
                tokens=tuple(use for use in model.tokens if use.outputs >= SMALLEST_GROUP),
            )
            for model in report.models
        ),
        left_out=tuple(
            replace(run, reasons=("The reasons are in the full report.",)) if run.invalid else run
            for run in report.left_out
        ),
        breakdowns=tuple(
            replace(breakdown, strata=strata)
            for breakdown in report.breakdowns
            if breakdown.tag.casefold().replace(" ", "_").replace("-", "_") in SHARED_TAGS
            and (strata := tuple(stratum for stratum in breakdown.strata if stratum.cases >= SMALLEST_GROUP))
        ),
    )
