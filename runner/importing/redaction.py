"""Redacting records on their way in, so that the private text is never stored."""

from collections.abc import Sequence
from dataclasses import replace

from evalsite.db.batches import batched
from runner.formats.records import Json, Record, content_id
from runner.importing.stage import Stage
from runner.models.runs import Output, Run
from suites.criteria.marks import relocated
from suites.redaction.detectors import Rules
from suites.redaction.placeholders import Redactor


def redacted(record: Record, rules: Rules) -> tuple[Record, int]:
    """The record and its number of replacements.

    Placeholders are numbered afresh for each case, so that a case comes out the same in every file that
    holds it, whatever the order of the rows.
    """
    redactor, case = Redactor(rules), record.case
    redactor.reserve(repr(case))
    case = replace(
        case,
        # Two cases that differ only in a private detail are still two cases.
        case_id=case.case_id or content_id(case.messages, case.context, case.attachments or ""),
        messages=redactor.structure(list(case.messages)),
        context=redactor.text(case.context),
        reference=redactor.text(case.reference),
        notes=redactor.text(case.notes),
        tags=redactor.data(dict(case.tags)),
        tools=redactor.structure(list(case.tools)),
        checklist=redactor.checklist(case.checklist),
    )
    redactor.reserve(repr((record.outputs, record.votes)))
    outputs = [
        replace(
            output,
            text=redactor.text(output.text),
            reasoning=redactor.text(output.reasoning),
            error=redactor.text(output.error),
            tool_calls=redactor.structure(list(output.tool_calls)),
            turns=redactor.structure(list(output.turns)),
            own_prompt=redactor.structure(list(output.own_prompt)),
            scores=[replace(score, explanation=redactor.text(score.explanation)) for score in output.scores],
        )
        for output in record.outputs
    ]
    votes = [
        replace(
            vote,
            comment=redactor.text(vote.comment),
            texts={box: redactor.text(text) for box, text in vote.texts.items()},
        )
        for vote in record.votes
    ]
    replaced = len(redactor.take_replacements())

    def moved(span: Json) -> Json:
        """Placeholders change the output's length."""
        if span["start"] is None:
            return span
        start = len(redactor.text(record.outputs[0].text[: span["start"]]))
        return relocated({**span, "start": start, "quote": redactor.text(span["quote"])}, outputs[0].text)

    votes = [
        replace(vote, marks={name: [*map(moved, spans)] for name, spans in vote.marks.items()})
        for vote in votes
    ]
    redactor.take_replacements()
    return Record(record.line, case, outputs, votes), replaced


def holds_details(runs: Sequence[Run], stage: Stage, rules: Rules) -> bool:
    """Whether the rules find anything in what the runs have stored for the file's cases."""
    redactor = Redactor(rules)
    case_ids = (key for (key,) in stage.db.execute("SELECT key FROM matched")) if runs else ()
    for batch in batched(case_ids, 200):
        for output in Output.objects.filter(run__in=runs, case__key__in=batch).select_related("case"):
            case = output.case
            redactor.structure(
                [case.messages, case.tools, output.tool_calls, output.turns, output.own_prompt]
            )
            redactor.data(case.tags)
            redactor.checklist(case.checklist)
            for text in (
                case.context,
                case.reference,
                case.notes,
                output.text,
                output.reasoning,
                output.error,
            ):
                redactor.text(text)
            if redactor.take_replacements():
                return True
    return False
