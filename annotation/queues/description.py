"""A queue's make-up, for commands and the API."""

from dataclasses import dataclass

from annotation.models.queues import Queue
from annotation.queues.figures.staffing import staffing_warnings
from annotation.queues.queue_settings import settings_of
from annotation.queues.requests import Settings
from annotation.queues.rubric_moves import NewerRubric, newer_rubric
from annotation.queues.setup.case_order import cases_to_draw
from annotation.queues.setup.later_runs import replaced_runs
from annotation.queues.setup.mismatches import asked_otherwise, other_prompts
from annotation.queues.setup.reuse import lenders
from annotation.rating.blinding import names_to_mask
from evalsite.text.masking import mask_for
from runner.outputs.selection import pilot_notes
from suites.rubrics.unused import unused_criteria


@dataclass(frozen=True)
class QueueDescription:
    name: str
    items: int
    cases: int
    random: bool
    where: str
    models: list[str]
    renamed: dict[str, str]
    """The name today of each of those that has been renamed."""
    stopped_models: list[str]
    suite: str
    dataset_id: str
    rubric: str | None
    newer_rubric: NewerRubric | None
    tolerance: int
    reviews: int
    overlap: float
    route_by: str
    seed: int
    gap: float | None
    """Null unless it finds the best model."""
    reuse_ratings: bool
    settings: Settings
    warnings: list[str]


def name_warnings(queue: Queue) -> list[str]:
    if mask_for(*names_to_mask(queue)).finds(f"{queue.name} {queue.question} {queue.guidelines}"):
        return ["Raters see the queue's name, question and guidelines, and one of them names a model."]
    return []


def making_warnings(queue: Queue) -> list[str]:
    version, runs = queue.drawn.version, queue.drawn.current_runs
    cases = cases_to_draw(queue, version)
    left_out = [
        f"{other_prompts(run, keys, cases.count())} Those outputs are not rated."
        for run in runs
        if run.version_id != version.pk and (keys := asked_otherwise(run, cases))
    ]
    if queue.reuse_ratings and not lenders(queue).filter(sample__version__suite=version.suite_id).exists():
        left_out.append(
            "No earlier queue asks the same of this suite's outputs, so there is nothing to reuse."
        )
    return [*pilot_notes(runs), *left_out, *unused_criteria(queue.rubric, cases), *name_warnings(queue)]


def describe_queue(queue: Queue) -> QueueDescription:
    sample = queue.drawn
    warnings = staffing_warnings(queue) + making_warnings(queue) + replaced_runs(queue)
    if not (queue.mask_names or queue.show_identity) and (
        named := queue.items.filter(names_a_model=True).count()
    ):
        warnings.append(
            f"{named:,} items name a model or its maker. What a model says of itself is masked, "
            "and raters will see any other mention unless names are masked."
        )
    return QueueDescription(
        name=queue.name,
        items=queue.wanted_items.count(),
        cases=sample.size,
        random=sample.random,
        where=queue.where,
        models=queue.model_names,
        renamed=queue.renamed,
        stopped_models=queue.stopped_models,
        suite=sample.version.suite.name,
        dataset_id=sample.version.dataset_id,
        rubric=str(queue.rubric) if queue.rubric else None,
        newer_rubric=newer_rubric(queue),
        tolerance=queue.tolerance,
        reviews=queue.reviews,
        overlap=queue.overlap,
        route_by=queue.route_by,
        seed=queue.seed,
        gap=queue.gap,
        reuse_ratings=queue.reuse_ratings,
        settings=settings_of(queue),
        warnings=warnings,
    )
