"""Storing cases. An unchanged case is the same row in every version of its suite."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import F, Func, QuerySet, TextField, Value

from evalsite import ledger
from evalsite.db.batches import batched
from evalsite.db.bulk_insert import Columns, defaults_of, insert_columns, ready_columns
from evalsite.db.columns import columns_with
from evalsite.text.hashes import content_hash
from suites.cases.spec import CaseSpec, message_text
from suites.models.cases import Case, Suite, SuiteVersion, VersionCase


def case_hash(case: Case) -> str:
    # Empty fields are left out, so that a field added later changes no stored hash.
    return content_hash({field: value for field in Case.CONTENT if (value := getattr(case, field))})


def question_hash(case: Case) -> str:
    """The same for two cases that ask the same thing, whatever their letter case and spacing."""
    texts = [*map(message_text, case.messages), case.context]
    words = unicodedata.normalize("NFKC", " ".join(texts)).casefold().split()
    parts = [part for message in case.messages for part in _untexted(message)]
    return content_hash([words, parts, case.attachments, case.tools])


def _untexted(message: dict[str, Any]) -> list[Any]:
    content = message.get("content")
    media = [part for part in content if "text" not in part] if isinstance(content, list) else []
    return [*media, *(message.get("tool_calls") or ())]


def unsaved_case(spec: CaseSpec) -> Case:
    return Case(key=spec.case_id, **{field: getattr(spec, field) for field in Case.CONTENT if field != "key"})


def cases_in(version: SuiteVersion) -> QuerySet[Case]:
    """The version's cases, in order."""
    return version.cases.order_by("entries__position")


def positions_in(version: SuiteVersion, case_ids: Iterable[int]) -> dict[int, int]:
    """The places of those of these cases that the version has. The cost does not depend on its size."""
    parts = set(version.parts)
    return {
        case: position
        for some in batched(case_ids)
        for case, part, position in VersionCase.objects.filter(case__in=some).values_list(
            "case", "version", "position"
        )
        if part in parts
    }


class TagText(Func):
    """A tag's value in a query. Django's own lookups take the tag "2024" for an index, and "1" for a number."""

    output_field = TextField()
    arity = 2

    def __init__(self, tag: str) -> None:
        super().__init__(F("tags"), Value(tag))

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "(SELECT value FROM json_each(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE json_each.key = ")

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="(%(expressions)s::text)", arg_joiner=" ->> ")


def with_tag(cases: QuerySet[Case], tag: str, value: str) -> QuerySet[Case]:
    return cases.alias(wanted=TagText(tag)).filter(wanted=value)


def store_cases(suite: Suite, cases: Sequence[Case]) -> list[int]:
    """The row ids for a batch of unsaved cases, in order, saving those that are new. Call it in a transaction."""
    for case in cases:
        case.content_hash = case_hash(case)
    return store_batch(suite, batch_of(suite, cases)) if cases else []


@dataclass(frozen=True)
class CaseBatch:
    """Unsaved cases with all the work done that needs no transaction, since raters wait for as long as that lasts."""

    content_hashes: list[str]
    ledger_hashes: list[str]
    columns: Columns


def batch_of(suite: Suite, cases: Sequence[Case]) -> CaseBatch:
    """From at least one case, each with its `content_hash`. It makes no query."""
    for case in cases:
        case.suite_id, case.question_hash = suite.pk, question_hash(case)
    columns = columns_with(defaults_of(Case), list(map(vars, cases)))
    ledger_hashes = ledger.column_hashes(columns[name] for name in Case.ledger_fields)
    return CaseBatch(list(columns["content_hash"]), ledger_hashes, ready_columns(Case, columns))


def store_batch(suite: Suite, batch: CaseBatch) -> list[int]:
    """As `store_cases`."""
    hashes = batch.content_hashes
    places = {digest: place for place, digest in enumerate(hashes)}
    ids = dict(suite.cases.filter(content_hash__in=places).values_list("content_hash", "pk"))
    if new := [place for digest, place in places.items() if digest not in ids]:
        columns = batch.columns
        if len(new) < len(hashes):
            columns = {name: [values[place] for place in new] for name, values in columns.items()}
        added = insert_columns(Case, columns)
        ledger.record_hashes(
            suite.project_id, "cases.added", Case, added, (batch.ledger_hashes[place] for place in new)
        )
        ids.update(zip((hashes[place] for place in new), added, strict=True))
    return [ids[digest] for digest in hashes]


def drop_unused(suite: Suite, case_ids: Sequence[int]) -> None:
    """Delete those of the cases that no version holds any more, so that removed text does not linger."""
    for batch in batched(case_ids):
        with transaction.atomic():
            unused = suite.cases.filter(pk__in=batch, entries=None).only("pk")
            if gone := list(unused):
                ledger.record(suite.project_id, "cases.removed", removed=gone)
                unused.delete()
