"""Storing cases. An unchanged case is the same row in every version of its suite."""

from collections.abc import Sequence

from evalsite import ledger
from evalsite.hashing import content_hash
from suites.models.cases import Case, Suite


def case_hash(case: Case) -> str:
    # Empty fields are left out, so that a field added later changes no stored hash.
    return content_hash({field: value for field in Case.CONTENT if (value := getattr(case, field))})


def store_cases(suite: Suite, cases: Sequence[Case]) -> list[int]:
    """The row ids for a batch of unsaved cases, in order, saving those that are new. Call it in a transaction."""
    for case in cases:
        case.suite, case.content_hash = suite, case_hash(case)
    by_hash = {case.content_hash: case for case in cases}
    ids = dict(suite.cases.filter(content_hash__in=by_hash).values_list("content_hash", "pk"))
    if new := Case.objects.bulk_create(case for digest, case in by_hash.items() if digest not in ids):
        ledger.record(suite.project_id, "cases.added", new)
        ids.update((case.content_hash, case.pk) for case in new)
    return [ids[case.content_hash] for case in cases]
