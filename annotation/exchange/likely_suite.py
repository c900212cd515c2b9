"""The suite that a file most likely belongs to: the one that already has its first cases."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from django.db.models import Count, Q

from annotation.exchange.options import ImportOptions, records_of
from evalsite.errors import Refusal
from evalsite.files.tables.cells import as_name, as_text
from evalsite.models.projects import Project
from runner.formats.detection import recognise
from runner.formats.records import CaseRecord
from runner.formats.source import Source
from suites.cases.spec import message_text
from suites.cases.suite_lookup import suites_of
from suites.models.cases import Case

SAMPLED_CASES = 20
# A question may follow a system prompt.
PLACES = (0, 1)


def likely_suite(project: Project, path: Path, options: ImportOptions, name: str) -> str:
    """Blank unless a suite has at least half of the file's first cases."""
    asked, keys = _first_cases(Source(path, options, name), options)
    # Ids such as 1, 2 and 3 are in many suites, so they count only for a file that has no prompts.
    same = Q(key__in=keys) if not asked else Q()
    for place in PLACES if asked else ():
        same |= Q(**{f"messages__{place}__role": "user", f"messages__{place}__content__in": asked})
    suites = (
        Case.objects.filter(same, suite__in=suites_of(project))
        .values_list("suite__name")
        .annotate(shared=Count("key", distinct=True))
        .order_by("-shared", "-suite")
    )
    return next((suite for suite, shared in suites[:1] if 2 * shared >= len(asked or keys)), "")


def _first_cases(source: Source, options: ImportOptions) -> tuple[set[str], set[str]]:
    """Their first questions, and their ids."""
    cases: list[CaseRecord] = []
    source.wanted = SAMPLED_CASES
    with suppress(Refusal):
        cases.extend(
            record.case for record in islice(records_of(source, recognise(source), options), SAMPLED_CASES)
        )
    asked = {
        next((message_text(message) for message in case.messages if message["role"] == "user"), "")
        for case in cases
    }
    keys = {case.case_id for case in cases}
    if not cases and (layout := source.layout):
        # A table cannot be read until its model is named, but its cells can.
        rows = layout.sample[:SAMPLED_CASES]
        with suppress(Refusal):
            asked = {as_text(cells.get(layout.headings.get("prompt", ""))) for cells in rows}
            keys = {as_name(cells.get(layout.headings.get("case_id", ""))) for cells in rows}
    return asked - {""}, keys - {""}
