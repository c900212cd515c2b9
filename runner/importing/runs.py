"""Turning a staged file into runs of a suite."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db.models import Exists, F, Min, OuterRef, Q, QuerySet, Subquery

from evalsite.models.accounts import User
from runner.importing import additions, output_rows
from runner.importing.drafts import Draft
from runner.importing.fields import stored_digest
from runner.importing.known_cases import CaseChanges, match_cases, match_rows_of, write_cases
from runner.importing.stage import Stage
from runner.models.runs import Output, Run, RunPart
from runner.outputs.corrections import MOST_CORRECTED, unchanged_outputs
from runner.outputs.run_rows import cases_answered, in_batches, save_run
from runner.outputs.selection import newest_runs
from suites.cases.suite_lookup import newest_frozen
from suites.cases.uses import record_scoring
from suites.models.cases import Case, SuiteVersion

LISTED_CASES = 20


@dataclass(frozen=True)
class ImportedRun:
    id: int
    model: str
    new: bool
    """False when the suite already had these outputs. Otherwise the run is new, or has gained them."""


@dataclass(frozen=True)
class Unmatched:
    """The suite's cases on which a model has no output."""

    model: str
    cases: int
    case_ids: list[str]
    """The first few."""


@dataclass(frozen=True)
class DraftRuns:
    runs: list[ImportedRun]
    onto: SuiteVersion | None
    """The version that has all of the file's cases already. Without one, the draft becomes the next."""
    changes: CaseChanges
    originals: dict[int, int]
    """For each output that a new run keeps from its model's earlier run, the earlier output's id."""
    warnings: list[str]
    added: Sequence[additions.Addition] = ()
    """The outputs that go into runs which the suite has."""
    labelled: SuiteVersion | None = None
    """The suite's newest version, if the outputs are stored on the cases as they were before its references."""
    replaced: Sequence[Run] = ()
    """The suite's runs whose cases or outputs it takes the place of. They stay stored."""


def write_runs(stage: Stage, draft: Draft, as_rated: SuiteVersion | None = None) -> DraftRuns:
    """Write the staged cases and outputs that the suite lacks. They stay hidden until `publish_runs`.

    `as_rated` is a version to store them on, which has the newest one's cases without their references.
    """
    suite = draft.suite
    base = newest_frozen(suite) if suite.versions.exclude(state=SuiteVersion.State.IMPORTING) else None
    earlier = {run.model: run for run in newest_runs(suite)}
    every_model = set(earlier) <= {run.model for run in stage.runs}
    changes = match_cases(stage, draft, base, may_redescribe=every_model and not (base and base.spec))
    labelled = None
    if as_rated and not changes.changed:
        labelled, base = base, as_rated
        match_rows_of(stage, as_rated)
    old, new, growing = _find_or_start(stage, draft, earlier, None if changes.changed else base)
    runs = [ImportedRun((new | old | growing)[run.n].pk, run.model, run.n in new) for run in stage.runs]
    if not new:
        superseded = [
            f"They are in {run.label} of {run.model}. New queues use its later {earlier[run.model].label}."
            for run in old.values()
            if earlier[run.model] not in old.values()
        ]
        held = max(old.values(), key=lambda run: run.pk).version
        return DraftRuns(runs, held, CaseChanges(), {}, ["The suite already has these outputs.", *superseded])

    onto = None if changes.new or changes.changed else base
    if not onto:
        write_cases(stage, draft, base, changes)
    output_rows.write_outputs(stage, draft, new)
    warnings, originals = _case_warnings(changes), dict[int, int]()
    for n, run in new.items():
        if n not in growing and (before := earlier.get(run.model)):
            copied = _copy_left_out(draft, before, run, onto or draft.version)
            originals |= _note_correction(before, run, copied)
            if before.renamed_to and (copied or run.corrects):
                # It carries on the earlier run, which a file still knows by the old name.
                run.renamed_to = before.renamed_to
                save_run(run, "renamed_to")
            warnings.append(_later_run_warning(before, run, copied))
        run.case_count = cases_answered(run)
        save_run(run, "case_count")
    added = [additions.prepare(draft, new[n], run) for n, run in growing.items()]
    anew = {run.model for n, run in new.items() if n not in growing}
    replaced = [run for run in earlier.values() if changes.changed or run.model in anew]
    return DraftRuns(runs, onto, changes, originals, warnings, added, labelled, replaced)


def publish_runs(
    draft: Draft, written: DraftRuns, by: User | None, queue_work: Callable[[], None]
) -> SuiteVersion:
    project = draft.suite.project

    def join(version: SuiteVersion) -> None:
        for each in written.added:
            record_scoring(project, Case.objects.filter(outputs__run=each.hidden), f"run {each.run.pk}", by)
            additions.join(each, version)

    version = draft.publish(written.onto, by, join, queue_work, written.labelled)
    grown = {each.run.pk for each in written.added}
    for run in written.runs:
        if run.new and run.id not in grown:
            record_scoring(project, Case.objects.filter(outputs__run=run.id), f"run {run.id}", by)
    return version


def _find_or_start(
    stage: Stage, draft: Draft, newest: dict[str, Run], kept: SuiteVersion | None
) -> tuple[dict[int, Run], dict[int, Run], dict[int, Run]]:
    """By their numbers in the stage: the runs that the suite has, empty new runs for the others, and the
    stored runs that some of those only add to. `kept` is the suite's version, if the file changes none of its cases.
    """
    old, new, growing = {}, {}, {}
    models = [run.model for run in stage.runs]
    for run in stage.runs:
        fingerprint = output_rows.fingerprint(stage, run)
        current, held = newest.get(run.model), _imported_before(draft, run.model, fingerprint)
        shared = output_rows.shared_with(stage, draft, run, current) if current and not held else None
        if shared and len(shared) == output_rows.count_of(stage, run):
            held = current
        if not held and current and kept and _only_relabelled(stage, current, kept, fingerprint):
            held = current
        if held:
            old[run.n] = held
            if stage.judged:
                output_rows.find_outputs(stage, draft, run, held)
            continue
        new[run.n] = output_rows.start_run(stage, draft, run, fingerprint)
        if current and shared is not None and _may_grow(current, kept) and models.count(run.model) == 1:
            growing[run.n] = current
            stage.db.executemany("INSERT INTO saved VALUES (?, ?)", shared.items())
    return old, new, growing


def _only_relabelled(stage: Stage, run: Run, version: SuiteVersion, fingerprint: str) -> bool:
    """Whether the run has just these outputs, from before their cases gained references.

    A file's scores and votes go by the case's row, so they need a run on the version's own rows.
    """
    if run.version.line == version.line or run.graded_with_id in (None, run.version_id):
        return False
    if run.origin != Run.Origin.IMPORTED or any(map(stage.count, ("scores", "verdicts", "votes"))):
        return False
    outputs = _still_asked(run, version).iterator()
    rows = ((output.case_hash, output.repeat, stored_digest(output)) for output in outputs)  # type: ignore[attr-defined]
    return output_rows.extended_fingerprint("0", rows) == fingerprint


def _may_grow(run: Run, kept: SuiteVersion | None) -> bool:
    return kept is not None and run.origin == Run.Origin.IMPORTED and run.version.line == kept.line


def _imported_before(draft: Draft, model: str, fingerprint: str) -> Run | None:
    runs = Run.objects.usable().filter(version__suite=draft.suite, origin=Run.Origin.IMPORTED, model=model)
    parts = RunPart.objects.filter(fingerprint=fingerprint).values("run")
    return runs.filter(Q(fingerprint=fingerprint) | Q(pk__in=parts)).order_by("pk").last()


def _case_warnings(changes: CaseChanges) -> list[str]:
    warnings = []
    if changes.changed:
        warnings.append(
            f"Cases that differ from the suite's: {changes.changed:,} ({', '.join(changes.changed_ids)}). "
            "They are in a new version; earlier outputs and ratings stay with the old text."
        )
    if changes.redescribed:
        warnings.append(
            f"Cases whose reference, notes, checklist or tags differ in this file: {changes.redescribed:,}. "
            "The suite's are kept, so that the models still share these cases."
        )
    return warnings


def _still_asked(run: Run, version: SuiteVersion) -> QuerySet[Output]:
    """The run's outputs on the version's cases, each with that case's id and hash as `case_now` and `case_hash`."""
    if run.graded_with_id in (None, run.version_id):
        held = run.outputs.filter(Exists(version.entries.filter(case=OuterRef("case"))))
        return held.annotate(case_now=F("case"), case_hash=F("case__content_hash"))
    # It was graded by later references. A case that gains one is a new row, which asks the same.
    same = Case.objects.filter(
        Exists(version.entries.filter(case=OuterRef("pk"))),
        key=OuterRef("case__key"),
        question_hash=OuterRef("case__question_hash"),
    )
    return run.outputs.annotate(
        case_now=Subquery(same.values("pk")), case_hash=Subquery(same.values("content_hash"))
    ).filter(case_now__isnull=False)


def _copy_left_out(draft: Draft, earlier: Run, run: Run, version: SuiteVersion) -> int:
    """A model's later file adds to its earlier outputs and corrects them. Those that it leaves out are kept."""
    given = Output.objects.filter(run=run, case=OuterRef("case_now"), repeat=OuterRef("repeat"))
    current = _still_asked(earlier, version)
    kept = current.filter(~Exists(given))
    if not kept.exists() or _is_rerun(current, given):
        return 0
    count = 0
    for outputs in map(list, in_batches(kept)):
        draft.report(95, "Adding the model's earlier outputs")
        for output in outputs:
            output.run_id, output.case_id = run.pk, output.case_now  # type: ignore[attr-defined]
        output_rows.save_copies(draft, outputs)
        rows = [(output.case_hash, output.repeat, stored_digest(output)) for output in outputs]  # type: ignore[attr-defined]
        run.fingerprint = output_rows.extended_fingerprint(run.fingerprint, rows)
        count += len(outputs)
    run.repeats = run.outputs.values("repeat").distinct().count()
    save_run(run, "repeats", "fingerprint")
    return count


def _note_correction(earlier: Run, run: Run, copied: int) -> dict[int, int]:
    """The outputs that keep their scores. A model that answered anew and now and then alike keeps none."""
    originals = unchanged_outputs(earlier.pk, run.pk)
    size = max(earlier.outputs.count(), run.outputs.count())
    if originals and size - len(originals) <= max(1, MOST_CORRECTED * size):
        run.corrects = earlier.pk
        save_run(run, "corrects")
    return originals if copied or 2 * len(originals) >= size else {}


def _later_run_warning(earlier: Run, run: Run, copied: int) -> str:
    if not copied:
        return f"{run.model} already had {earlier.label}. It is kept, and new queues use {run.label}."
    return (
        f"{run.model} already had {earlier.label}. New queues use {run.label}, which holds this file's "
        f"outputs and the {copied:,} from {earlier.label} that the file leaves out."
    )


def _is_rerun(earlier: QuerySet[Output], given: QuerySet[Output]) -> bool:
    """Whether the file answers every case anew from the first repeat on, so that old repeats have no place in it."""
    firsts = earlier.filter(repeat=earlier.aggregate(first=Min("repeat"))["first"])
    anew = given.exclude(**{field: OuterRef(field) for field in ("text", "attachments", "tool_calls")})
    return (
        firsts.count() > 1
        and not firsts.filter(~Exists(given)).exists()
        and firsts.exclude(status=Output.Status.ERROR).filter(Exists(anew)).exists()
    )


def unmatched_cases(version: SuiteVersion) -> list[Unmatched]:
    found, size = [], version.inherited + version.own_entries.count()
    for run in newest_runs(version.suite):
        entries, own = version.entries, run.version
        unanswered = ~Exists(Output.objects.filter(run=run, case=OuterRef("case")))
        if own.line == version.line and own.pk <= version.pk:
            # All of its outputs are on this version's cases, so counts say how many it lacks, and since when.
            answered = cases_answered(run)
            count = size - answered
            if count and answered == own.inherited + own.own_entries.count():
                entries = entries.filter(version__gt=own.pk)
        else:
            count = entries.filter(unanswered).count()
        if count:
            keys = (
                entries.filter(unanswered).order_by("version", "position").values_list("case__key", flat=True)
            )
            found.append(Unmatched(run.model, count, list(keys[: min(count, LISTED_CASES)])))
    return found
