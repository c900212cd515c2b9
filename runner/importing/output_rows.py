"""Writing staged outputs into a draft's runs."""

import hashlib
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from evalsite import ledger
from evalsite.db.batches import batched, prepared_ahead
from evalsite.db.bulk_insert import Columns, defaults_of, insert_columns, ready_columns
from evalsite.db.columns import columns_with
from runner.formats.records import Json
from runner.importing.drafts import Draft
from runner.importing.fields import says_the_same
from runner.importing.stage import Stage, StagedRun
from runner.models.runs import Output, Run
from runner.outputs.run_rows import add_run


@dataclass(frozen=True)
class _Unsaved:
    """Outputs with all the work done that needs no transaction, since raters wait for as long as that lasts."""

    columns: Columns
    hashes: list[str]


def fingerprint(stage: Stage, run: StagedRun) -> str:
    """Names the run's outputs and the cases that they answer, whatever the order of the rows."""
    rows = stage.db.execute(
        "SELECT hash, repeat, digest FROM outputs JOIN matched ON matched.n = case_n WHERE run = ?", [run.n]
    )
    return extended_fingerprint("0", rows)


def extended_fingerprint(fingerprint: str, rows: Iterable[tuple[str, int, bytes]]) -> str:
    """The fingerprint with more outputs, each given as its case's hash, its repeat and its digest."""
    digests = (
        hashlib.sha256(f"{case} {repeat} ".encode() + digest).digest() for case, repeat, digest in rows
    )
    return f"{(int(fingerprint, 16) + sum(map(int.from_bytes, digests))) % 2**256:064x}"


def shared_with(stage: Stage, draft: Draft, run: StagedRun, stored: Run) -> dict[int, int] | None:
    """The ids of the staged run's outputs that the stored run has, by their numbers. None if any of them differs."""
    rows = stage.db.execute(
        "SELECT outputs.n, pk, repeat, digest FROM outputs JOIN matched ON matched.n = case_n "
        "WHERE run = ? AND pk IS NOT NULL",
        [run.n],
    )
    shared = {}
    for batch in batched(rows):
        draft.report(55, "Finding the stored outputs")
        outputs = stored.outputs.filter(case__in={row[1] for row in batch})
        held = {(output.case_id, output.repeat): output for output in outputs}
        for n, case, repeat, digest in batch:
            if output := held.get((case, repeat)):
                if not says_the_same(output, digest):
                    return None
                shared[n] = output.pk
    return shared


def count_of(stage: Stage, run: StagedRun) -> int:
    return int(stage.db.execute("SELECT count(*) FROM outputs WHERE run = ?", [run.n]).fetchone()[0])


def start_run(stage: Stage, draft: Draft, run: StagedRun, fingerprint: str) -> Run:
    (repeats,) = stage.db.execute(
        "SELECT count(DISTINCT repeat) FROM outputs WHERE run = ?", [run.n]
    ).fetchone()
    with draft.writing():
        return add_run(
            version=draft.version,
            model=run.model,
            origin=Run.Origin.IMPORTED,
            state=Run.State.IMPORTING,
            repeats=repeats,
            fingerprint=fingerprint,
            source=stage.name,
        )


def write_outputs(stage: Stage, draft: Draft, runs: Mapping[int, Run]) -> None:
    """Store the outputs of the staged runs that `runs` has a new run for, but for those already in `saved`."""
    total, judged = stage.count("outputs"), stage.judged
    saved = []
    with prepared_ahead(_batches(stage, {n: run.pk for n, run in runs.items()})) as batches:
        for numbers, outputs in batches:
            draft.report(65 + 30 * numbers[-1] / total, "Saving outputs")
            ids = _save(draft, outputs)
            if judged:
                saved.append((array("q", numbers), array("q", ids)))
    for columns in saved:
        stage.db.executemany("INSERT INTO saved VALUES (?, ?)", zip(*columns, strict=True))


def _batches(stage: Stage, run_ids: Mapping[int, int]) -> Iterator[tuple[list[int], _Unsaved]]:
    """The outputs to store, with their numbers in the stage."""
    stored = {n for (n,) in stage.db.execute("SELECT n FROM saved")}
    for batch in stage.outputs():
        numbers, rows = [], []
        for n, run, known in batch:
            if run in run_ids and n not in stored:
                known["run_id"] = run_ids[run]
                numbers.append(n)
                rows.append(known)
        if rows:
            yield numbers, _unsaved(rows)


def save_copies(draft: Draft, outputs: Sequence[Output]) -> None:
    """Store each as a new row."""
    _save(draft, _unsaved(list(map(vars, outputs))))


def _unsaved(rows: Sequence[Json]) -> _Unsaved:
    columns = columns_with(defaults_of(Output), rows)
    hashes = ledger.column_hashes(columns[name] for name in Output.ledger_fields)
    return _Unsaved(ready_columns(Output, columns), hashes)


def _save(draft: Draft, outputs: _Unsaved) -> list[int]:
    with draft.writing():
        ids = insert_columns(Output, outputs.columns)
        ledger.record_hashes(draft.suite.project_id, "outputs.added", Output, ids, outputs.hashes)
    return ids


def find_outputs(stage: Stage, draft: Draft, run: StagedRun, stored: Run) -> None:
    """Note the ids of outputs that an earlier import stored, for the file's scores and verdicts."""
    rows = stage.db.execute(
        "SELECT outputs.n, hash, repeat FROM outputs JOIN matched ON matched.n = case_n WHERE run = ?",
        [run.n],
    )
    for batch in batched(rows):
        draft.report(65, "Finding the stored outputs")
        outputs = stored.outputs.filter(
            case__suite=draft.suite, case__content_hash__in={case for _, case, _ in batch}
        ).values_list("case__content_hash", "repeat", "pk")
        ids = {(case, repeat): pk for case, repeat, pk in outputs}
        stage.db.executemany("INSERT INTO saved VALUES (?, ?)", [(n, ids[case, at]) for n, case, at in batch])
