"""Traces that a suite has already. Nightly files overlap, and the later one may hold only a trace's last spans."""

from collections.abc import Iterator
from dataclasses import replace

from evalsite.db.batches import batched
from evalsite.errors import Refusal
from evalsite.models.projects import Project
from runner.formats.records import CaseRecord, OutputRecord, Record
from runner.formats.source import Source
from runner.importing.fields import MEASURED
from runner.models.runs import NO_FINAL_ANSWER, REFILED, Output
from runner.outputs.selection import newest_runs
from suites.cases.suite_lookup import frozen_suites
from suites.models.cases import Suite

MOVED = "A later import filed this trace under another model."
NOT_MOVED = (
    "Traces that the suite has under {stored} stay there, with their ratings: --model names only new traces. "
    "To have them all under {asked}, import them into a new suite."
)


def check_share(project: Project, suite_name: str, share: float) -> None:
    """Estimates weight a night by how many traces it brought, which is right only if all had the same chance."""
    suites = Suite.objects.filter(project=project, name=suite_name)
    if (before := suites.values_list("trace_share", flat=True).first()) not in (None, share):
        raise Refusal(
            f"Suite {suite_name} takes a share of {before:.12g} of its traces, and this import would take "
            f"{share:.12g}, so its traces would have the wrong weight in every score. Use --share {before:.12g}, "
            "or import into another suite. To have fewer rated, lower the queue's --follow-share."
        )


def note_traces(suite: Suite, source: Source) -> None:
    """Keep what outlasts the file. Call it while the import holds the suite's draft."""
    stored = Suite.objects.filter(pk=suite.pk)
    before = stored.values_list("traced_models", flat=True).get() or ()
    names = {name for name in source.traced_models if name and name.isprintable()}
    stored.update(trace_share=source.options.share, traced_models=sorted({*before, *names}))


def as_first_imported(
    project: Project, suite_name: str, source: Source, records: Iterator[Record], *, redacting: bool
) -> Iterator[Record]:
    """The records, with the stored output in place of one that tells nothing more. Its ratings then stay."""
    suite = frozen_suites(project).filter(name=suite_name).first()
    if suite is None:
        yield from records
        return
    models = {run.pk: run.model for run in newest_runs(suite)}

    def model_of(case_id: str) -> str:
        outputs = Output.objects.filter(case__in=suite.cases.filter(key=case_id), run__in=list(models))
        stored = outputs.exclude(finish_reason=REFILED).order_by("pk").last()
        return models[stored.run_id] if stored else ""

    source.models_in_suite, source.filed_under = set(models.values()), model_of
    for batch in batched(records, 50):
        cases = list(
            suite.cases.filter(key__in=[each.case.case_id for each in batch]).values_list("pk", flat=True)
        )
        outputs = Output.objects.filter(case__in=cases, run__in=list(models)).select_related("case")
        known = {each.case.key: each for each in outputs.exclude(finish_reason=REFILED).order_by("pk")}
        for record in batch:
            (given,), stored = record.outputs, known.get(record.case.case_id)
            if stored is None:
                yield record
                continue
            filed_under = models[stored.run_id]
            if not _tells_more(record, stored, redacting):
                source.count("Traces that the suite already has")
                if (asked := source.options.model.strip()) not in ("", filed_under):
                    source.warn(NOT_MOVED.format(stored=filed_under, asked=asked))
                fields = {name: getattr(stored, name) for name in MEASURED}
                output = OutputRecord(filed_under, **fields, scores=given.scores)
                yield replace(record, case=CaseRecord(record.case.case_id), outputs=[output])
            elif given.model.strip() == filed_under:
                yield record
            else:
                # An error is never scored, so correcting the earlier output to one leaves the trace counted once.
                source.count("Traces moved to another model, each leaving an error with nothing to rate")
                vacated = OutputRecord(filed_under, error=MOVED, finish_reason=REFILED)
                yield replace(record, outputs=[given, vacated])


def _tells_more(record: Record, stored: Output, redacting: bool) -> bool:
    """More spans mean more tokens or more steps. A new redaction changes the text and neither of those."""
    (given,) = record.outputs
    extent, before = ((each.prompt_tokens or 0, len(each.turns)) for each in (given, stored))
    reworded = (given.text, list(given.turns)) != (stored.text, stored.turns)
    # A root span that comes late adds no step, but may say which reply was the answer.
    if stored.finish_reason == NO_FINAL_ANSWER != given.finish_reason:
        return extent[0] >= before[0]
    if extent == before:
        return redacting and (reworded or list(record.case.messages) != stored.case.messages)
    return extent > before and reworded
