"""Checking each finished run of a scheduled model for drift and breached thresholds."""

from collections.abc import Iterator, Sequence

from django.db import transaction

from evalsite.background.job_queue import Progress, enqueue
from evalsite.errors import Refusal
from evalsite.models.projects import Project
from evalsite.text.figures import beside, in_full
from grading.judges.creation import up_to_date
from grading.judges.judge_runs import judge_runs
from grading.models.monitoring import Alert, Watch
from grading.monitoring.alerts import raise_alert
from grading.monitoring.scheduled_runs import active_watches, note_answering_model, runs_under
from grading.monitoring.schedules import scheduled_judge
from grading.policy.bands import settled
from grading.policy.outcomes import TURNS_ON_UNCLEAR, Outcome, straddles
from grading.policy.spec import PolicySpec
from grading.policy.versions import policy_named
from grading.reports.compute.baselines import change_from, previous_run, scored_alone
from grading.reports.compute.results import ModelReport
from grading.reports.load.selection import Scope, ScoreSource
from grading.runs.validity import GRADER_ERROR
from grading.scores.evidence import rated_in_note
from runner.models.runs import Run

DRIFT_P = 0.005
"""Far below the usual 0.05, at which a nightly test would raise a false alert every three weeks."""
UNDECIDED = "A drop cannot be ruled out"
UNCHECKED = "Drift could not be checked"


def queue_run_checks() -> None:
    for watch in active_watches():
        suite, name, runs = watch.schedule.suite, watch.candidate.name, runs_under(watch).filter(pilot=False)
        for run in runs.filter(state=Run.State.PAUSED):
            raise_alert(
                Alert.Kind.RUN_FAILED,
                (run.pk, run.job_id),
                suite,
                name,
                f"The run is paused. {run.pause_reason}",
                run,
            )
        ended = runs.filter(finished_at__gt=watch.checked_until).exclude(state=Run.State.CANCELLED)
        if finished := list(ended.order_by("finished_at")):
            unclaimed = Watch.objects.filter(pk=watch.pk, checked_until=watch.checked_until)
            with transaction.atomic():
                # Every worker looks; the row count says which one won.
                if unclaimed.update(checked_until=finished[-1].finished_at):
                    for run in finished:
                        enqueue(
                            "schedule.check",
                            suite.project,
                            title=f"Check run {run.pk}",
                            watch_id=watch.pk,
                            run_id=run.pk,
                        )


def check_run(watch: Watch, run: Run, progress: Progress) -> None:
    schedule = watch.schedule
    judges: list[str] = []

    def alert(kind: Alert.Kind, text: str) -> None:
        raise_alert(
            kind, (run.pk, run.finished_at, text), schedule.suite, run.current_model, text, run, judges
        )

    if not run.valid:
        # A grader's error can quote an output, and raters may read the webhook's channel.
        reasons = " ".join(reason.partition(GRADER_ERROR)[0] for reason in run.reasons)
        alert(Alert.Kind.RUN_FAILED, f"The run is invalid. {reasons}")
        return
    earlier = previous_run(run)
    if run.model_answered and run.fingerprint == watch.candidate.configuration_id:
        if earlier and earlier.fingerprint != run.fingerprint:
            Watch.objects.filter(pk=watch.pk).update(model_answered=run.model_answered)
        else:
            note_answering_model(watch, run.model_answered, run)

    # The run before is judged too, so that one version of each judge has scored both.
    runs = [run, earlier] if earlier else [run]
    for name in schedule.judges:
        try:
            _judge(schedule.suite.project, name, runs, progress)
            judges.append(name)
        except Refusal as refusal:
            alert(Alert.Kind.RUN_FAILED, f"The run is checked without judge {name}. {refusal}")
    # If every judge failed, compare by code graders alone. Otherwise only the earlier run would have judges' scores.
    by_code = Scope(schedule.suite.name, scores=ScoreSource.CODE)
    scope = by_code if schedule.judges and not judges else Scope(schedule.suite.name, judges=tuple(judges))
    try:
        findings = list(_findings(watch, run, earlier, scope))
    except Refusal as refusal:
        judges.clear()
        alert(Alert.Kind.RUN_FAILED, f"The run is checked by its code graders alone. {refusal}")
        findings = list(_findings(watch, run, earlier, by_code))
    for kind, text in findings:
        alert(kind, text)


def _judge(project: Project, name: str, runs: Sequence[Run], progress: Progress) -> None:
    judged = judge_runs(up_to_date(scheduled_judge(project, name)), runs, progress=progress)
    if judged.unscored >= judged.scored:
        raise Refusal(f"It scored only {judged.scored:,} of {judged.scored + judged.unscored:,} outputs.")


def _findings(watch: Watch, run: Run, earlier: Run | None, scope: Scope) -> Iterator[tuple[Alert.Kind, str]]:
    policy = policy_named(watch.schedule.suite.project, watch.schedule.policy).spec
    now = scored_alone(run, policy, scope)
    before = scored_alone(earlier, policy, scope) if earlier else None
    if found := " ".join(breaches(now, before, watch.schedule.min_quality)):
        if earlier and earlier.grader_ids != run.grader_ids:
            found += f" The graders have changed since {earlier.label}, so the model itself may not have."
        rated_in = now.quality.rated_in
        yield Alert.Kind.THRESHOLD, f"{found} {rated_in_note(run, rated_in)}" if rated_in else found
    if now.quality.adjusted.value is None:
        yield (
            Alert.Kind.RUN_FAILED,
            "The run's quality could not be checked: no code grader or judge scored it.",
        )
    if not (earlier and before):
        return
    if earlier.grader_ids != run.grader_ids:
        yield Alert.Kind.DRIFT, f"{UNCHECKED}: {earlier.label} had other graders. Regrade it to compare."
    scored = None not in (now.quality.adjusted.low, before.quality.adjusted.low)
    if drift := _drift(watch, run, earlier, policy, scope, scored):
        yield Alert.Kind.DRIFT, drift


def breaches(now: ModelReport, before: ModelReport | None, min_quality: float | None) -> Iterator[str]:
    quality = now.quality.adjusted.value
    if min_quality is not None and (quality is None or settled(quality) < min_quality):
        found = "not scored" if quality is None else beside(quality, min_quality)
        yield f"Quality is {found}, and {in_full(min_quality)} is required."
        if straddles(now.quality.extremes, min_quality):
            yield f"That {TURNS_ON_UNCLEAR}"
    if now.decision is Outcome.REJECT:
        yield f"The policy rejects it. {now.reason}"
    elif before and list(Outcome).index(now.decision) > list(Outcome).index(before.decision):
        yield f"The decision fell from {before.decision} to {now.decision}. {now.reason}"
    known = {flag.name for flag in before.flags} if before else set()
    yield from (f"New flag, {flag.name}: {flag.finding}" for flag in now.flags if flag.name not in known)


def _drift(watch: Watch, run: Run, earlier: Run, policy: PolicySpec, scope: Scope, scored: bool) -> str:
    """Against the run before, and against the first since the last drift, which shows a slow slide.

    If both runs are `scored` but cannot be compared, that is reported, since no alert would read as no drift.
    """
    obstacle = ""
    for baseline in dict.fromkeys([earlier, *_first_since_drift(watch, run)]):
        change = change_from(baseline, run, policy, scope)
        if change.obstacle and scope.judges:
            # A judge that was added or edited since has not scored the older run.
            change = change_from(baseline, run, policy, Scope(scope.suite, scores=ScoreSource.CODE))
        if (p_value := change.difference.p_value) is not None and p_value < DRIFT_P:
            is_sure = all((each.p_value or 0) < DRIFT_P for each in change.supposed)
            return change.in_words(p_value) + ("" if is_sure else f" That {TURNS_ON_UNCLEAR}")
        if change.obstacle and scored and baseline == earlier and earlier.grader_ids == run.grader_ids:
            obstacle = f"{UNCHECKED}. {change.in_words(None)}"
        elif not obstacle and any(change.drops([each.p_value for each in change.readings], DRIFT_P)):
            obstacle = f"{UNDECIDED}. {change.in_words(p_value)} That {TURNS_ON_UNCLEAR}"
    return obstacle


def _first_since_drift(watch: Watch, run: Run) -> Iterator[Run]:
    """The first run with the same graders since the last drift, and the first since a check that could not be made.

    Such a check may have hidden a drop, which the runs before it show once they are regraded.
    """
    alike = runs_under(watch).filter(state=Run.State.DONE, valid=True, pilot=False, pk__lt=run.pk)
    drifts = Alert.objects.filter(kind=Alert.Kind.DRIFT, run__in=alike).exclude(text__startswith=UNDECIDED)
    for alerts in (drifts.exclude(text__startswith=UNCHECKED), drifts):
        last = alerts.order_by("run").last()
        since = alike.filter(pk__gte=last.run_id if last else 0, created_at__gte=watch.schedule.created_at)
        if first := next((each for each in since.order_by("pk") if each.grader_ids == run.grader_ids), None):
            yield first
