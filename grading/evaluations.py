"""The one way in which evaluations are written."""

from collections.abc import Collection, Sequence

from django.db import transaction

from evalsite import ledger
from evalsite.batching import batched
from evalsite.inserting import insert_rows
from grading.models.evaluations import Evaluation, GraderVersion


def retire(grader_id: int, *, outputs: Collection[int] = (), pairs: Collection[int] = ()) -> list[Evaluation]:
    """Mark the grader's evaluations of these as superseded. The caller records the rows in the ledger."""
    current = Evaluation.objects.filter(grader_id=grader_id, current=True)
    old = [*current.filter(output_id__in=outputs), *current.filter(pair_id__in=pairs)]
    Evaluation.objects.filter(pk__in=[evaluation.pk for evaluation in old]).update(current=False)
    for evaluation in old:
        evaluation.current = False
    return old


def save_evaluations(grader: GraderVersion, evaluations: Sequence[Evaluation]) -> None:
    """Append the grader's evaluations, each superseding its earlier one of the same output or pair."""
    for batch in batched(evaluations):
        with transaction.atomic():
            old = retire(
                grader.pk,
                outputs=[evaluation.output_id for evaluation in batch if evaluation.output_id],
                pairs=[evaluation.pair_id for evaluation in batch if evaluation.pair_id],
            )
            for evaluation in batch:
                evaluation.grader = grader
            insert_rows(batch)
            ledger.record(grader.project_id, "evaluations.added", [*old, *batch])
