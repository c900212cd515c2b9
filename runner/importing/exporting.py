"""A suite's outputs as rows that `outputs import` reads back."""

from collections.abc import Iterator, Sequence

from evalsite.errors import NotFound
from evalsite.models.accounts import User
from runner.formats.records import Json
from runner.importing.writing import in_batches
from runner.models.runs import Output, Run
from runner.selecting import newest_runs
from suites.exposure.recording import record_look
from suites.media.attachments import file_name
from suites.models.cases import Case, Suite, SuiteVersion

AS_STORED = (
    "repeat", "status", "error", "finish_reason", "model_answered", "latency_ms", "first_token_ms",
    "prompt_tokens", "reasoning_tokens", "final_tokens", "tokens_estimated", "cost", "reasoning",
)  # fmt: skip
COLUMNS = (
    "case_id", "prompt", "model", "output", "context", "reference", "tags", "run", *AS_STORED,
    "messages", "tools", "grading_notes", "attachments", "tool_calls", "turns", "output_attachments",
)  # fmt: skip


def runs_to_export(suite: Suite, models: Sequence[str] = (), run_ids: Sequence[int] = ()) -> list[Run]:
    """The runs named, or else each model's newest valid run."""
    if not run_ids:
        return newest_runs(suite, models)
    runs = {run.pk: run for run in Run.objects.published().filter(version__suite=suite)}
    if missing := [pk for pk in run_ids if pk not in runs]:
        raise NotFound(f"Suite {suite} has no run {missing[0]}.")
    return [runs[pk] for pk in sorted(set(run_ids))]


def export_rows(runs: Sequence[Run], by: User | None = None) -> Iterator[Json]:
    """The rows, once it is on record that the cases' text was taken away."""
    for version in SuiteVersion.objects.filter(pk__in={run.version_id for run in runs}):
        record_look(version.suite.project, version.cases.all(), "outputs export", by)
    return _rows(runs)


def _rows(runs: Sequence[Run]) -> Iterator[Json]:
    for run in runs:
        for outputs in in_batches(run.outputs.all()):
            cases = Case.objects.in_bulk({output.case_id for output in outputs})
            yield from (_row(run, cases[output.case_id], output) for output in outputs)


def _row(run: Run, case: Case, output: Output) -> Json:
    asked = [message.get("content") for message in case.messages if message["role"] == "user"]
    prompt = asked[-1] if asked and isinstance(asked[-1], str) else ""
    return {
        "case_id": case.key,
        "prompt": prompt,
        "messages": None
        if prompt and case.messages == [{"role": "user", "content": prompt}]
        else case.messages,
        "context": case.context,
        "reference": case.reference,
        "tags": case.tags or None,
        "tools": case.tools or None,
        "grading_notes": case.notes,
        "attachments": list(map(file_name, case.attachments)) or None,
        "model": run.model,
        "run": run.pk,
        "output": output.text,
        "tool_calls": output.tool_calls or None,
        "turns": output.turns or None,
        "output_attachments": list(map(file_name, output.attachments)) or None,
        **{name: getattr(output, name) for name in AS_STORED},
    }
