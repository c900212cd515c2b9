"""Importing a file of outputs. The command, the API and the upload page all end here."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from annotation.exchange.labelled_suites import version_as_rated
from annotation.exchange.leftovers import leftovers_removed
from annotation.exchange.model_votes import check_model_votes, with_members_as_people
from annotation.exchange.options import ImportOptions, records_of
from annotation.exchange.scores import carry_scores, save_scores
from annotation.exchange.vote_jobs import as_file, finish_earlier_votes, queue_votes, wait_for_votes
from annotation.exchange.votes import Ballot, ImportedVotes, add_new_rubric, plan_votes, save_votes, votes_in
from annotation.queues.setup.batches import note_before_growth
from annotation.queues.setup.following import follow_import
from evalsite.background.job_queue import NO_PROGRESS, Progress
from evalsite.errors import Refusal
from evalsite.files.tables import TableRefusal
from evalsite.files.tables.columns import fold
from evalsite.models.accounts import User
from evalsite.models.jobs import Job
from evalsite.models.projects import Project
from evalsite.text.names import checked_name
from grading.runs.imported import queue_grading, wait_for_grading
from runner.formats.detection import recognise
from runner.formats.records import Record
from runner.formats.source import Source
from runner.importing.drafts import Draft, open_draft
from runner.importing.known_cases import save_documents
from runner.importing.known_tasks import apart_from_other_tasks
from runner.importing.known_traces import as_first_imported, check_share, note_traces
from runner.importing.redaction import holds_details
from runner.importing.rereading import Overtaken, again_if_overtaken, held_by
from runner.importing.runs import DraftRuns, ImportedRun, Unmatched, publish_runs, unmatched_cases, write_runs
from runner.importing.stage import Stage
from runner.models.runs import Run
from suites.cases.suite_lookup import newest_frozen
from suites.media.sources import open_media
from suites.models.cases import SuiteVersion

# Up to this many cases, outputs and votes are published in one transaction. More would keep raters waiting.
ROWS_IN_ONE_STEP = 2_000
STILL_STORED = (
    "Redaction changed only this file's copy. The cases and outputs that it replaces stay stored as they were, "
    "private details included, and queues that have them still show them. To be rid of that text, import into a "
    "new project and have the administrator erase this one."
)


@dataclass(frozen=True)
class ImportedOutputs:
    suite: str
    version: str
    dataset_id: str
    format: str
    cases: int
    """In the file, as are `outputs` and `models`."""
    outputs: int
    models: list[str]
    new_cases: int
    changed_cases: int
    scores: int
    queue: str | None
    """Where the file's votes went, of which `ratings` were new."""
    ratings: int
    runs: list[ImportedRun]
    unmatched: list[Unmatched]
    warnings: list[str]


@again_if_overtaken
def import_outputs(
    project: Project,
    path: Path,
    suite: str,
    options: ImportOptions | None = None,
    *,
    name: str = "",
    progress: Progress = NO_PROGRESS,
    by: User | None = None,
) -> ImportedOutputs:
    """Import all of the file or none of it. `name` is what messages call the file."""
    options, suite = options or ImportOptions(), checked_name(suite, "suite")
    source = Source(path, options, name)
    format = recognise(source)
    share = options.share if format.of_traces else None
    if share:
        check_share(project, suite, share)
    held = held_by(project, suite) if format.of_traces or format.name == "inspect" else None
    with open_media(options.media, project.pk) as media, closing(Stage(media, source.name)) as stage:
        records = with_members_as_people(project, records_of(source, format, options))
        if format.of_traces:
            records = as_first_imported(project, suite, source, records, redacting=options.redacts)
        elif format.name == "inspect":
            records = apart_from_other_tasks(project, suite, source, records)
        _fill(stage, source, records, progress)
        ballot = plan_votes(project, suite, stage, source, options)
        check_model_votes(stage, source)
        with leftovers_removed(project, media), open_draft(project, suite, progress) as draft:
            if held is not None and held != held_by(project, suite):
                raise Overtaken
            if share:
                # Another import may have been the suite's first of traces while this file was read.
                check_share(project, suite, share)
            as_rated = version_as_rated(draft.suite, {run.model for run in stage.runs})
            written = write_runs(stage, draft, as_rated)
            carry_scores(draft, written.originals)
            save_scores(stage, format.name, draft)
            media.store(project.pk, lambda: draft.report(97, "Saving attachments"))
            finish_earlier_votes(project, suite)
            votes = votes_in(stage, draft.suite, ballot, written.runs)
            published = _publish(stage, draft, written, ballot, votes, by, source if share else None)
        save_documents(stage)
        ratings = wait_for_votes(published.votes_job) if published.votes_job else published.ratings
        not_followed = follow_import(draft.suite)
        ungraded = published.warnings + wait_for_grading(published.grading)
        version = published.version
        if options.redacts and holds_details(written.replaced, stage, options.rules):
            source.warn(STILL_STORED)
        return ImportedOutputs(
            suite=suite,
            version=version.version,
            dataset_id=version.dataset_id,
            format=format.name,
            cases=stage.count("cases"),
            outputs=stage.count("outputs"),
            models=sorted({run.model for run in written.runs}),
            new_cases=written.changes.new,
            changed_cases=written.changes.changed,
            scores=stage.count("scores") + stage.count("verdicts"),
            queue=votes.queue if votes else None,
            ratings=ratings,
            runs=written.runs,
            # Each trace is a case of its own, which no other model was asked.
            unmatched=[] if format.of_traces else unmatched_cases(version),
            warnings=[*source.warnings, *written.warnings, *not_followed, *ungraded],
        )


@dataclass(frozen=True)
class _Published:
    version: SuiteVersion
    ratings: int
    votes_job: Job | None
    grading: list[Run]
    warnings: list[str]


def _publish(
    stage: Stage,
    draft: Draft,
    written: DraftRuns,
    ballot: Ballot | None,
    votes: ImportedVotes | None,
    by: User | None,
    traces: Source | None,
) -> _Published:
    """A queue is made of published runs, so votes come last: in the same transaction or, if many, by a job."""
    project, run_ids = draft.suite.project, [run.id for run in written.runs]
    rows = draft.suite.cases.all()[:ROWS_IN_ONE_STEP].count() + sum(
        map(stage.count, ("outputs", "votes", "verdicts"))
    )
    for_later = as_file(votes) if votes and rows > ROWS_IN_ONE_STEP else None
    at_once = None if for_later else votes
    votes_job: Job | None = None
    grading: list[Run] = []
    warnings: list[str] = []

    def queue_work() -> None:
        nonlocal votes_job, grading, warnings
        if traces:
            note_traces(draft.suite, traces)
        labelled = newest_frozen(draft.suite) if written.labelled else None
        grading, warnings = queue_grading(run_ids, by, {each.run.pk for each in written.added}, labelled)
        if ballot and votes:
            add_new_rubric(project, ballot, votes, by)
        if for_later:
            votes_job = queue_votes(project, draft.suite.name, for_later, by)

    for addition in written.added:
        note_before_growth(addition.run)
    with transaction.atomic() if at_once else nullcontext():
        version = publish_runs(draft, written, by, queue_work)
        ratings = save_votes(project, at_once, by) if at_once else 0
    return _Published(version, ratings, votes_job, grading, warnings)


def _fill(stage: Stage, source: Source, records: Iterator[Record], progress: Progress) -> None:
    progress(0, 100, "Checking the file")
    for number, record in enumerate(records, 1):
        stage.unit = source.problems.unit
        try:
            stage.add(record)
        except TableRefusal:
            raise
        except Refusal as refusal:
            source.problems.add(record.line, str(refusal))
        if number % 50 == 0:
            progress(int(50 * source.fraction_read()), 100, f"Checking the file: {number:,} rows")
    source.problems.check()
    stage.finish()
    if not stage.runs:
        raise Refusal(" ".join([f"{source.name} holds no outputs.", *source.warnings]))
    for model, runs in Counter(run.model for run in stage.runs).items():
        if runs > 1:
            source.warn(
                f"The file has {runs} runs of {model}, and new queues use only the last. "
                "If they are repeats, use --map repeat=HEADING --map run=."
            )
    spellings = Counter(fold(name) for name in {run.model for run in stage.runs})
    if alike := sorted({run.model for run in stage.runs if spellings[fold(run.model)] > 1}):
        source.warn(f"These names look alike, and are separate models: {', '.join(alike)}.")
    source.count("Rows that repeat another exactly, read once", stage.repeated_rows)
    source.count("Further votes by a rater on the same outputs, left out", stage.repeated_votes)
    source.count("Empty outputs, kept as real outputs", stage.statuses["empty"])
    source.count("Errors, kept with nothing to rate", stage.statuses["error"])
