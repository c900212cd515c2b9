"""Running a judge on a suite's outputs. Running it again picks up where it stopped."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction
from pydantic import TypeAdapter

from evalsite.background.job_queue import NO_PROGRESS, Cancelled, LeaseLost, Progress, enqueue
from evalsite.db.batches import batched
from evalsite.errors import Refusal
from evalsite.models.accounts import User
from evalsite.models.jobs import Job
from grading.evaluations import evaluations_on, save_evaluations
from grading.judges.calls import Asker
from grading.judges.creation import is_current, model_of, up_to_date
from grading.judges.fixtures import FixtureResult, check_fixtures
from grading.judges.material import Material, load_material
from grading.judges.prompts import Prompt
from grading.judges.spec import Example
from grading.judges.verdicts import cost_of, output_evaluation, pair_evaluation, total_cost
from grading.judges.versions import lock
from grading.judges.workload import statuses, still_to_judge, units_to_judge
from grading.models.evaluations import Evaluation
from grading.models.judges import JudgeVersion
from grading.models.samples import Sample
from runner.calling.answers import Paused
from runner.models.candidates import Candidate
from runner.models.runs import Run
from runner.outputs.selection import newest_runs, pilot_notes
from runner.outputs.topics import names_of
from suites.cases.allowed_endpoints import require_allowed
from suites.models.cases import Suite

JOB = "judge.run"


@dataclass(frozen=True)
class Judged:
    scored: int
    unscored: int
    """Outputs or pairs with no readable verdict. Both counts include what earlier runs did."""
    calls: int | None
    cost: float | None
    """Of this run's calls, fixtures included. None where the model has no prices."""
    structured: bool | None
    """Whether the server enforced the verdict's schema. None where nothing had to be asked."""
    fixtures: tuple[FixtureResult, ...]
    problems: dict[str, int]
    """Why this run's verdicts were unscored, commonest first."""


@dataclass(frozen=True)
class JudgeRunStatus(Judged):
    """Until the job is done, the counts are of what has been judged so far, and the rest is empty."""

    judge: str
    version: int
    caveat: str | None
    """`unchecked` or `failed its fixtures`. None for a judge that has passed fixtures or a calibration."""
    job: int
    state: str
    error: str | None


def run_status(job: Job) -> JudgeRunStatus:
    judge = JudgeVersion.objects.select_related("grader").get(pk=job.arguments["judge_id"])
    if job.result:
        judged = TypeAdapter(Judged).validate_python(job.result)
    else:
        evaluations = evaluations_on(job.arguments["run_ids"], judge.grader.pairwise).filter(
            grader=judge.grader
        )
        scored = evaluations.filter(status=Evaluation.Status.SCORED).count()
        judged = Judged(scored, evaluations.count() - scored, None, None, None, (), {})
    return JudgeRunStatus(
        **vars(judged),
        judge=judge.name,
        version=judge.number,
        caveat=judge.caveat,
        job=job.pk,
        state=job.state,
        error=job.error or None,
    )


@transaction.atomic
def start_judging(
    judge: JudgeVersion,
    suite: Suite,
    *,
    models: Sequence[str] = (),
    sample: Sample | None = None,
    cases: int | None = None,
    gold: Sequence[Example] = (),
    retry_unscored: bool = False,
    by: User | None = None,
) -> Job:
    """Queue the judge on the sample's runs, or else on each model's newest."""
    judge = up_to_date(judge, by)
    runs = newest_runs(suite, models)
    if sample:
        runs = [run for run in sample.current_runs if not models or run.model in models]
    if len(runs) < (2 if judge.grader.pairwise else 1):
        needs = "two models' outputs" if judge.grader.pairwise else "outputs"
        raise Refusal(f"Judge {judge.name} needs {needs} on suite {suite}. Import or run some first.")
    if cases is not None and cases < 1:
        raise Refusal("A sample needs at least one case.")
    _require_allowed(Prompt.of(judge), suite, model_of(judge))
    arguments = {
        "judge_id": judge.pk,
        "run_ids": [run.pk for run in runs],
        "sample_id": sample.pk if sample else None,
        "cases": cases,
        "gold": [item.model_dump() for item in gold],
        "retry_unscored": retry_unscored,
    }
    lock(judge)
    for job in (job for job in jobs_of(judge) if not job.finished):
        if job.arguments == arguments:
            return job
        if set(job.arguments["run_ids"]) & {run.pk for run in runs}:
            raise Refusal(
                f"Judge {judge} is already at work on these outputs, in job {job.pk}. Wait, or cancel it."
            )
    return enqueue(JOB, suite.project, title=f"Judge {suite} with {judge}", by=by, **arguments)


def notes_on_runs(job: Job) -> list[str]:
    """What to tell whoever started the job on a suite, and so did not choose its runs."""
    if job.arguments["sample_id"]:
        return []
    return pilot_notes(list(Run.objects.filter(pk__in=job.arguments["run_ids"])))


def jobs_of(judge: JudgeVersion) -> list[Job]:
    jobs = Job.objects.filter(project=judge.grader.project_id, kind=JOB, arguments__judge_id=judge.pk)
    return list(jobs.order_by("-pk")[:20])


def judge_runs(
    judge: JudgeVersion,
    runs: Sequence[Run],
    *,
    sample: Sample | None = None,
    cases: int | None = None,
    gold: Sequence[Example] = (),
    retry_unscored: bool = False,
    progress: Progress = NO_PROGRESS,
) -> Judged:
    suite = runs[0].version.suite
    units = units_to_judge(judge, runs, sample, cases)
    todo = still_to_judge(judge, units, retry_unscored)
    structured, problems = None, Counter[str]()
    fixtures: tuple[FixtureResult, ...] = ()
    costs: list[float | None] = []
    # Fixtures that came after its scores still tell whether those can be believed.
    if todo or ((judge.fixtures or gold) and not judge.passed_fixtures):
        progress(len(units) - len(todo), len(units), "Checking the model and the fixtures")
        prompt = Prompt.of(judge, names_of(runs))
        candidate = model_of(judge)
        if not is_current(judge):
            raise Refusal(
                f"Model {candidate} changed while this waited. Run the judge again, as a new version."
            )
        _require_allowed(prompt, suite, candidate)
        asker = Asker.probed(prompt, candidate)
        structured, fixtures = asker.structured, check_fixtures(judge, asker, gold)
        costs, problems = _score(judge, asker, suite, todo, len(units), progress)
    status = statuses(judge)
    scored = sum(status.get(unit) == Evaluation.Status.SCORED for unit in units)
    calls = (len(todo) + len(fixtures)) * (2 if judge.grader.pairwise else 1)
    cost = total_cost([*costs, *(fixture.cost for fixture in fixtures)])
    return Judged(
        scored, len(units) - scored, calls, cost, structured, fixtures, dict(problems.most_common(5))
    )


def _score(
    judge: JudgeVersion, asker: Asker, suite: Suite, todo: Sequence[int], total: int, progress: Progress
) -> tuple[list[float | None], Counter[str]]:
    costs: list[float | None] = []
    problems: Counter[str] = Counter()
    stops: list[Exception] = []

    def work() -> Iterator[tuple[int, Material]]:
        for batch in batched(todo, 50):
            shown = load_material(batch, judge.grader.pairwise)
            yield from ((unit, shown[unit]) for unit in batch if unit in shown)

    try:
        for group in asker.ask(work(), halt=lambda: "stopped" if stops else ""):
            build = pair_evaluation if judge.grader.pairwise else output_evaluation
            save_evaluations(
                judge.grader, [build(asker.prompt.rubric, unit, *verdicts) for unit, verdicts in group]
            )
            costs += [cost_of(verdicts) for _, verdicts in group]
            problems.update(v.problem for _, verdicts in group for v in verdicts if v.problem)
            # Stopping through `halt` lets the calls in flight, which are paid for, be saved.
            try:
                progress(total - len(todo) + len(costs), total, "Judging")
                _require_allowed(asker.prompt, suite, asker.candidate)
            except (Cancelled, LeaseLost, Refusal) as stop:
                stops.append(stop)
    except Paused as pause:
        if stops:
            raise stops[0] from None
        left = len(todo) - len(costs)
        raise Refusal(
            f"Judging is paused with {left:,} left. {pause} Run the judge again to go on."
        ) from pause
    return costs, problems


def _require_allowed(prompt: Prompt, suite: Suite, candidate: Candidate) -> None:
    """The prompt's examples may come from other suites, which have their own say."""
    others = {material.case.suite_id for material, _ in prompt.examples} - {suite.pk}
    for sent in (suite, *Suite.objects.filter(pk__in=others)):
        require_allowed(sent, candidate.endpoint.name)
