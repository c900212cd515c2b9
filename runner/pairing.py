"""Finding or making the Pair rows for outputs."""

from collections.abc import Sequence

from evalsite.batching import batched
from runner.models.pairs import Pair


def pair_ids(outputs: Sequence[tuple[int, int]]) -> list[int]:
    """The Pair id for each (a, b) of output ids, where a's model has the name that sorts first."""
    ids: list[int] = []
    for batch in batched(outputs):
        Pair.objects.bulk_create([Pair(a_id=a, b_id=b) for a, b in batch], ignore_conflicts=True)
        stored = Pair.objects.filter(a_id__in={a for a, _ in batch}).values_list("a_id", "b_id", "pk")
        by_outputs = {(a, b): pk for a, b, pk in stored}
        ids += [by_outputs[outputs] for outputs in batch]
    return ids
