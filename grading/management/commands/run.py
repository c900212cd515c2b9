"""Run models on a frozen suite, and read the results."""

from collections.abc import Sequence
from typing import Annotated

from django.core.management import CommandError
from typer import Argument, Option

# Registers the handlers, so that --wait need not import every package's jobs to find them.
import grading.jobs.runs  # noqa: F401
from evalsite.background.job_queue import due_jobs, live_workers
from evalsite.console.commands import EvalsiteCommand, SuiteName
from evalsite.console.remote import remotely_calls
from evalsite.console.requests import command
from evalsite.errors import Refusal
from evalsite.files.yaml_files import validate
from evalsite.options import Values
from evalsite.text.name_lists import split_names
from evalsite.text.result_text import as_text
from grading.runs import lifecycle
from grading.runs.comparison import Pairing
from grading.runs.printed import brief, printed_results, printed_speed
from grading.runs.requests import ModelsToRun, Regrade, Resume, RunFilter, SpeedQuery
from grading.runs.results import Results, results_of
from grading.runs.speed import speed_of
from grading.runs.status import Runs, RunStatus, status_of, summary_of
from runner.calling.options import RunOptions
from runner.models.runs import Run
from runner.outputs.run_lookup import run_numbered, runs_of
from runner.registry.candidates import candidate_named
from suites.cases.suite_lookup import newest_frozen, suite_named, version_named

Number = Annotated[int, Argument(metavar="ID", help="The run's id.")]
Wait = Annotated[
    bool, Option("--wait", help="Show progress until it ends; with no worker alive, do the work here.")
]


class Command(EvalsiteCommand):
    help = __doc__

    def _statuses(self, runs: Sequence[Run], wait: bool = False) -> list[RunStatus]:
        runs = lifecycle.wait_for(runs) if wait else runs
        if not live_workers() and due_jobs().filter(pk__in=[run.job_id for run in runs]).exists():
            self.warn("No worker is running. Start `evalsite serve`, or use `evalsite run status ID --wait`.")
        return [status_of(run) for run in runs]

    def show_runs(self, found: list[RunStatus], *, strict: bool, expected: Sequence[str] = ()) -> None:
        """With `strict`, a run that is refused, paused or invalid is an error, unless its state is `expected`."""
        self.show(Runs(found) if self.as_json else {"runs": [*map(brief, found)]})
        for run in found:
            for note in [*run.warnings, *([] if strict and run.state not in expected else run.reasons)]:
                self.warn(f"Run {run.id}: {note}")
            for design in () if self.as_json else filter(None, (run.staircase, *run.contrasts)):
                self.stdout.write(as_text(f"Run {run.id}: {design.summary}"))
        problems = [
            f"Run {run.id} is {'invalid' if run.state == Run.State.DONE else run.state}. {' '.join(run.reasons)}"
            for run in found
            if run.reasons and run.state not in expected
        ]
        if problems and strict:
            raise CommandError(as_text("\n".join(problems)))

    @command(remote=True)
    def start(
        self,
        suite: SuiteName,
        chosen: ModelsToRun,
        asked: Annotated[Values, RunOptions],
        more_models: Annotated[list[str] | None, Argument(hidden=True)] = None,
        suite_version: Annotated[str | None, Option(help="A frozen version; the newest by default.")] = None,
        wait: Wait = False,
    ) -> None:
        """Start a run for each model."""
        names = [*chosen.models, *(name for more in more_models or () for name in split_names(more))]
        self.show_runs(self._start(suite, names, asked, suite_version, wait=wait), strict=True)

    @remotely_calls("start_runs")
    def _start(
        self,
        suite: str,
        names: list[str],
        asked: Annotated[Values, RunOptions],
        suite_version: str | None = None,
        *,
        wait: bool,
    ) -> list[RunStatus]:
        options, found = validate(asked, RunOptions, "run's options"), suite_named(self.project, suite)
        version = version_named(found, suite_version) if suite_version else newest_frozen(found)
        models = [candidate_named(self.project, name) for name in names]
        return self._statuses(lifecycle.start_runs(version, models, options), wait)

    @command(remote=True)
    def status(self, number: Number, wait: Wait = False) -> None:
        """Show a run's state, validity, coverage and scores."""
        self.show_runs([self._status(number, wait)], strict=wait)

    @remotely_calls("run")
    def _status(self, number: int, wait: bool = False) -> RunStatus:
        return self._statuses([run_numbered(self.project, number)], wait)[0]

    @command()
    def resume(self, number: Number, asked: Resume, wait: Wait = False) -> None:
        """Ask for the outputs and grades that a run lacks. Saved outputs are not asked for again."""
        runs = [lifecycle.resume_run(run_numbered(self.project, number), asked.cost_cap)]
        self.show_runs(self._statuses(runs, wait), strict=True)

    @command()
    def cancel(self, number: Number) -> None:
        """Stop a run. What it has is kept, and it can be resumed."""
        run = lifecycle.cancel_run(run_numbered(self.project, number))
        self.show_runs(self._statuses([run]), strict=False)

    @command()
    def regrade(
        self,
        asked: Regrade,
        numbers: Annotated[list[int] | None, Argument(metavar="ID...", help="The runs' ids.")] = None,
        suite: Annotated[
            str | None, Option(help="Regrade every finished or paused run of this suite.")
        ] = None,
        wait: Wait = False,
    ) -> None:
        """Grade stored or imported outputs with the suite's code graders. No model is called."""
        runs = [run_numbered(self.project, number) for number in numbers or ()]
        if suite:
            others = runs_of(self.project).filter(version__suite=suite_named(self.project, suite))
            for run in others.exclude(pk__in=numbers or ()).order_by("pk"):
                if run.state == Run.State.DONE or (run.state == Run.State.PAUSED and run.outputs.exists()):
                    runs.append(run)
                elif run.outputs.exists():
                    self.warn(f"Run {run.pk} is {run.state}, so it was left out. It keeps its old scores.")
        if not runs:
            raise Refusal("Give the ids of runs, or a --suite that has finished runs.")
        runs = [
            lifecycle.regrade_run(
                run, version_named(run.version.suite, asked.suite_version) if asked.suite_version else None
            )
            for run in runs
        ]
        runs = lifecycle.wait_for(runs) if wait else runs
        self.show_runs(self._statuses(runs), strict=wait, expected=(Run.State.PAUSED, Run.State.CANCELLED))
        if errors := {run.job.error for run in runs if run.job and run.job.error}:
            raise CommandError(as_text("\n".join(errors)))

    @command(name="list")
    def list_all(
        self, asked: RunFilter, limit: Annotated[int, Option(help="The most to list.")] = 100
    ) -> None:
        """List runs, newest first."""
        if asked.suite:
            suite_named(self.project, asked.suite)  # Refuses a misspelt name.
        found = [summary_of(run) for run in asked.runs(self.project)[: min(max(limit, 0), 10**6)]]
        self.show({"runs": found if self.as_json else [*map(brief, found)]})

    @command(remote=True)
    def results(self, number: Number) -> None:
        """Show scores by grader and tag, latency, tokens, cost and token budgets."""
        results = self._results(number)
        self.show(results if self.as_json else printed_results(results))

    @remotely_calls("run_results")
    def _results(self, number: int) -> Results:
        return results_of(run_numbered(self.project, number))

    @command()
    def speed(self, number: Number, asked: SpeedQuery) -> None:
        """Show cold start, warm-up and steady-state speed for each workload."""
        run = run_numbered(self.project, number)
        speed = speed_of(run, asked.latency_objective_ms, asked.by)
        self.show(speed if self.as_json else printed_speed(speed))

    @command()
    def compare(
        self,
        first: Annotated[int, Argument(help="One run's id.")],
        second: Annotated[int, Argument(help="The other run's id.")],
    ) -> None:
        """Test the difference between two runs on the cases that they share."""
        found = Pairing(run_numbered(self.project, first), run_numbered(self.project, second)).comparison()
        self.show(
            found if self.as_json else vars(found) | {"first": found.names[0], "second": found.names[1]}
        )
