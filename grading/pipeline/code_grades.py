"""Scoring a run's outputs with a suite version's code graders. No model is called."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import transaction

from evalsite import ledger
from evalsite.batching import batched
from evalsite.hashing import content_hash
from evalsite.jobqueue import Progress
from grading.evaluations import retire, save_evaluations
from grading.graders import Answer, Outcome, check_fixtures, fingerprint, grade
from grading.models.evaluations import Evaluation, GraderVersion
from runner.models.runs import Output, Run
from runner.selecting import scorable_outputs
from suites.models.cases import Case, SuiteVersion
from suites.spec import CaseSpec, GraderSpec

MODEL_FAILURES: dict[str, str] = {
    Output.Status.EMPTY: "The answer was empty.",
    Output.Status.CUT: "The answer was cut off.",
    Output.Status.REFUSED: "The model refused.",
    Output.Status.TIMED_OUT: "The model ran out of time.",
    Output.Status.CONTEXT_FULL: "The case did not fit the model's context window.",
}


def fixture_problems(version: SuiteVersion) -> list[str]:
    graders = version.settings().graders
    named = version.cases.filter(
        key__in={fixture.case_id for grader in graders for fixture in grader.fixtures}
    )
    return check_fixtures(graders, {case.key: case.spec() for case in named}).problems


def grader_id(grader: GraderSpec) -> str:
    """Covers how the grader's scores are used as well as how they are made, since reports read both."""
    return content_hash([fingerprint(grader), grader.hard, grader.required_rate, grader.applies_to])


def counterparts(run: Run, version: SuiteVersion) -> dict[int, int]:
    """For the run's cases, the case in `version` that asks the same, and whose reference is now the one to use."""
    if version.pk == run.version_id:
        return {}
    theirs = list(version.cases.values_list("pk", "key", "question_hash"))
    by_key = {(key, question): pk for pk, key, question in theirs}
    by_question = {question: pk for pk, _, question in theirs}
    return {
        pk: by_key.get((key, question)) or by_question.get(question, pk)
        for pk, key, question in run.planned_cases.values_list("pk", "key", "question_hash")
    }


def outcome_for(grader: GraderSpec, case: CaseSpec, output: Output) -> Outcome:
    """A model's own failure scores nothing, even if what there is of the answer would pass."""
    if reason := MODEL_FAILURES.get(output.status):
        return Outcome(0.0, False, {"reason": reason})
    return grade(grader, case, Answer.of(output.text, output.tool_calls))


def grade_outputs(run: Run, version: SuiteVersion, progress: Progress, since: datetime | None = None) -> None:
    """Give each output the grades that it lacks. With `since`, grades from before then are made again."""
    graders = version.settings().graders
    stored = {grader.name: _stored(version.suite.project_id, grader) for grader in graders}
    run.graded_with, run.grader_ids = version, {name: row.fingerprint for name, row in stored.items()}
    run.graders = [_described(grader) for grader in graders]
    run.save(update_fields=["graded_with", "graders", "grader_ids"])
    counterpart = counterparts(run, version)
    ids = list(scorable_outputs([run]).order_by("pk").values_list("pk", flat=True))
    done = 0
    for batch in batched(ids, 200):
        current = Evaluation.objects.filter(
            output_id__in=batch, current=True, grader__kind=GraderVersion.Kind.CODE
        )
        scored = current.filter(
            status=Evaluation.Status.SCORED, **{"created_at__gte": since} if since else {}
        )
        have = set(scored.values_list("grader_id", "output_id"))
        outputs = list(Output.objects.filter(pk__in=batch).only("case_id", "status", "text", "tool_calls"))
        cases = Case.objects.in_bulk({counterpart.get(output.case_id, output.case_id) for output in outputs})
        new: dict[str, list[Evaluation]] = defaultdict(list)
        applied = set()
        for output in outputs:
            case = cases[counterpart.get(output.case_id, output.case_id)].spec()
            for grader in (grader for grader in graders if grader.applies(case)):
                applied.add(place := (stored[grader.name].pk, output.pk))
                if place not in have:
                    new[grader.name].append(_evaluation(grader, output, outcome_for(grader, case, output)))
            progress(done := done + 1, len(ids), "Grading")
        with transaction.atomic():
            _retire_others(
                version.suite.project_id, [*set(current.values_list("grader_id", "output_id")) - applied]
            )
            for name, evaluations in new.items():
                save_evaluations(stored[name], evaluations)


def _described(grader: GraderSpec) -> dict[str, Any]:
    return grader.model_dump(mode="json", exclude={"fixtures"})


def _stored(project_id: int, grader: GraderSpec) -> GraderVersion:
    return GraderVersion.objects.get_or_create(
        project_id=project_id,
        kind=GraderVersion.Kind.CODE,
        name=grader.name,
        fingerprint=grader_id(grader),
        defaults={"config": _described(grader)},
    )[0]


def _evaluation(grader: GraderSpec, output: Output, outcome: Outcome) -> Evaluation:
    if outcome.score is None:
        return Evaluation(
            output=output, status=Evaluation.Status.GRADER_ERROR, detail={"error": outcome.error}
        )
    detail = {"passed": outcome.passed, "findings": outcome.details}
    return Evaluation(output=output, scores={grader.name: outcome.score}, detail=detail)


def _retire_others(project_id: int, places: Sequence[tuple[int, int]]) -> None:
    """Supersede the grades of graders that have changed, gone, or no longer apply."""
    outputs = defaultdict(list)
    for grader, output in places:
        outputs[grader].append(output)
    if old := [evaluation for grader, ids in outputs.items() for evaluation in retire(grader, outputs=ids)]:
        ledger.record(project_id, "evaluations.superseded", old)
