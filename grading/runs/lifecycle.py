"""Starting, resuming, cancelling and regrading runs. The work itself is a job."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from evalsite import ledger
from evalsite.background import job_queue
from evalsite.errors import Conflict, Refusal
from evalsite.files.yaml_files import validate
from evalsite.models.accounts import User
from evalsite.text.hashes import content_hash
from grading.designs.staircases import first_cases, next_cases
from grading.runs.validity import wrong_models
from grading.scores.silent_cases import unanswered
from runner.calling.options import RunOptions
from runner.models.candidates import Candidate
from runner.models.runs import PlannedCase, Run
from runner.outputs.run_rows import add_run, save_run
from suites.cases.allowed_endpoints import require_allowed
from suites.cases.drift import file_drift, find_drift, settings_behind_file
from suites.cases.suite_lookup import newest_frozen
from suites.cases.uses import record_scoring, record_tuning
from suites.models.cases import SuiteVersion

MOST_CALLS = 5_000_000
UNDER_WAY = (Run.State.QUEUED, Run.State.RUNNING)


def start_runs(
    version: SuiteVersion,
    candidates: Sequence[Candidate],
    options: RunOptions | None = None,
    by: User | None = None,
) -> list[Run]:
    """Queue a run for each candidate. If the cases have drifted, the runs are kept as refused instead."""
    options, candidates = options or RunOptions(), list(dict.fromkeys(candidates))
    _require_frozen(version)
    if not candidates:
        raise Refusal("Choose at least one model.")
    for candidate in candidates:
        require_fit(version, candidate, options)
    rung = first_cases(version)
    if rung is not None and options.sample:
        raise Refusal(
            f"Suite {version.suite} is a staircase, which is climbed in order and cannot be sampled."
        )
    sample = _sample(version, options)
    if (calls := (len(sample or ()) or version.entries.count()) * options.repeats) > MOST_CALLS:
        raise Refusal(f"That is {calls:,} calls, and a run makes at most {MOST_CALLS:,}.")
    drift, warnings = find_drift(version), settings_behind_file(version)
    with transaction.atomic():
        runs = [_new_run(version, candidate, options, sample or rung) for candidate in candidates]
        for run in runs:
            run.pilot, run.warnings = sample is not None, list(warnings)
            if drift:
                run.state = Run.State.REFUSED
                run.valid = False
                run.reasons = drift
                run.finished_at = timezone.now()
                save_run(run)
            else:
                _queue(run, by)
    for run in [] if drift else runs:
        record_use(run, by)
    return runs


def _require_frozen(version: SuiteVersion) -> None:
    if not version.frozen:
        raise Refusal(f"Version {version.version} of suite {version.suite} is a draft. Freeze it first.")


def require_fit(version: SuiteVersion, candidate: Candidate, options: RunOptions) -> None:
    endpoint = candidate.endpoint
    require_allowed(version.suite, endpoint.name)
    if options.cost_cap and candidate.input_price is None:
        raise Refusal(f"A cost cap needs prices, and {candidate} has none.")
    if options.concurrency and options.concurrency > endpoint.concurrency:
        raise Refusal(
            f"Endpoint {endpoint} allows {endpoint.concurrency} calls at once, not {options.concurrency}. "
            "The administrator can raise its concurrency."
        )


def _sample(version: SuiteVersion, options: RunOptions) -> list[int] | None:
    """With one seed, every model gets the same cases, and a larger pilot holds the smaller."""
    if not options.sample or options.sample >= version.entries.count():
        return None
    pair_tags = [contrast.pair_tag for contrast in version.settings().contrasts]

    def place(key: str, tags: dict[str, str]) -> tuple[str, str]:
        # The arms of a pair are drawn together, since one alone shows no difference.
        return content_hash([options.seed, [tags[tag] for tag in pair_tags if tag in tags] or key]), key

    cases = sorted((place(key, tags), pk) for pk, key, tags in version.cases.values_list("pk", "key", "tags"))
    return [pk for _, pk in cases[: options.sample]]


def _new_run(
    version: SuiteVersion, candidate: Candidate, options: RunOptions, cases: list[int] | None
) -> Run:
    run = add_run(
        version=version,
        model=candidate.name,
        origin=Run.Origin.EXECUTED,
        state=Run.State.QUEUED,
        repeats=options.repeats,
        candidate=candidate,
        fingerprint=candidate.configuration_id,
        configuration=candidate.configuration,
        options=options.model_dump(exclude_defaults=True),
        concurrency=options.concurrency or candidate.endpoint.concurrency,
        whole_suite=cases is None,
    )
    plan_cases(run, cases or ())
    return run


@transaction.atomic
def plan_cases(run: Run, case_ids: Sequence[int]) -> None:
    Run.objects.select_for_update(no_key=True).only("pk").get(pk=run.pk)
    planned = set(run.plan.values_list("case", flat=True))
    if new := [PlannedCase(run=run, case_id=pk) for pk in dict.fromkeys(case_ids) if pk not in planned]:
        ledger.record(run.version.suite.project_id, "cases.planned", PlannedCase.objects.bulk_create(new))


def record_use(run: Run, by: User | None) -> None:
    """Note in the cases' exposure that this run was scored, or tuned, on them."""
    record = record_tuning if run.options.get("tuning") else record_scoring
    record(run.version.suite.project, run.planned_cases, f"run {run.pk}", by)


def _queue(run: Run, by: User | None) -> None:
    title = f"Run {run.pk}: {run.model} on {run.version.suite}"
    run.job = job_queue.enqueue("run.execute", run.version.suite.project, title=title, by=by, run_id=run.pk)
    run.state = Run.State.QUEUED
    run.valid = True
    run.reasons = []
    run.pause_reason = ""
    run.finished_at = None
    save_run(run)


def require_unchanged(run: Run) -> Candidate:
    """The run's candidate, as long as it would still answer in the same way."""
    if run.candidate is None:
        raise Refusal(f"Model {run.model} has been removed. Start a new run.")
    if run.candidate.configuration_id != run.fingerprint:
        now, then = run.candidate.configuration, run.configuration
        changed = ", ".join(
            sorted(name for name in now.keys() | then.keys() if now.get(name) != then.get(name))
        )
        raise Refusal(
            f"Model {run.model} has changed since run {run.pk} began ({changed}). Undo that, or start anew."
        )
    return run.candidate


def is_busy(run: Run) -> bool:
    return run.job is not None and not run.job.finished


def _locked(run: Run) -> Run:
    return Run.objects.select_for_update().get(pk=run.pk)


def resume_run(run: Run, cost_cap: float | None = None, by: User | None = None) -> Run:
    """Ask for whatever the run lacks. A run that is under way, or whole, is left as it is."""
    if run.origin != Run.Origin.EXECUTED:
        raise Refusal(f"Run {run.pk} was imported, so there is nothing to resume.")
    run = _requeue(run, cost_cap, file_drift(run.version), by)
    record_use(run, run.job.created_by if run.job else None)
    return run


@transaction.atomic
def _requeue(run: Run, cost_cap: float | None, drift: list[str], by: User | None) -> Run:
    run = _locked(run)
    if run.state == Run.State.DONE and run.valid and not unanswered(run) and not next_cases(run):
        return run
    if is_busy(run):
        if cost_cap is not None:
            raise Conflict(f"Run {run.pk} is under way. Cancel it before changing its cost cap.")
        return run
    if drift:
        raise Refusal(" ".join(drift))
    if wrong := wrong_models(run):
        raise Refusal(f"{wrong[0]} Its outputs are in run {run.pk}, so start a new run.")
    options = validate(
        run.options | ({} if cost_cap is None else {"cost_cap": cost_cap}), RunOptions, "cost cap"
    )
    require_fit(run.version, require_unchanged(run), options)
    run.options = options.model_dump(exclude_defaults=True)
    _queue(run, by)
    return run


@transaction.atomic
def cancel_run(run: Run) -> Run:
    """Stop the run. Calls in flight are finished and kept, and it can be resumed."""
    run = _locked(run)
    if run.state not in (*UNDER_WAY, Run.State.PAUSED):
        raise Conflict(f"{run.label.capitalize()} is {run.state}, so there is nothing to cancel.")
    if run.job and is_busy(run):
        job_queue.cancel(run.job)
        if run.job.state == run.job.State.RUNNING:
            return run
    run.state, run.valid, run.pause_reason, run.finished_at = Run.State.CANCELLED, False, "", timezone.now()
    run.reasons, run.job = ["The run was cancelled, so some of its outputs are missing."], None
    save_run(run)
    return run


@transaction.atomic
def regrade_run(
    run: Run, version: SuiteVersion | None = None, by: User | None = None, *, only_missing: bool = False
) -> Run:
    """Grade the outputs again with a frozen version's graders, by default the newest. Old grades are kept."""
    run = _locked(run)
    version = version or newest_frozen(run.version.suite)
    if is_busy(run):
        raise Conflict(f"{run.label.capitalize()} is under way. Regrade it when it has stopped.")
    if not run.outputs.exists():
        raise Refusal(f"{run.label.capitalize()} has no outputs to grade.")
    _require_frozen(version)
    if not version.settings().graders:
        raise Refusal(
            f"Version {version.version} of suite {version.suite} has no graders. Add them in a new version."
        )
    project, title = version.suite.project, f"Regrade {run.label}"
    run.job = job_queue.enqueue(
        "run.regrade",
        project,
        title=title,
        by=by,
        run_id=run.pk,
        version_id=version.pk,
        only_missing=only_missing,
    )
    run.save(update_fields=["job"])
    return run


def wait_for(runs: Sequence[Run]) -> list[Run]:
    """The runs once their jobs have ended, doing the work here if no worker does."""
    for run in runs:
        if run.job:
            job_queue.wait(run.job)
    return [Run.objects.get(pk=run.pk) for run in runs]
