from typing import Any

from evalsite.errors import Refusal
from evalsite.jobqueue import Progress, handles
from evalsite.models.jobs import Job
from grading.judges.running import JOB, Judged, judge_runs
from grading.judges.spec import Example
from grading.judges.versions import judge_by_id
from grading.models.samples import Sample
from runner.models.runs import Run


@handles(JOB)
def run_judge(
    job: Job,
    progress: Progress,
    judge_id: int,
    run_ids: list[int],
    sample_id: int | None,
    gold: list[dict[str, Any]],
    **options: Any,
) -> Judged:
    runs = list(Run.objects.filter(pk__in=run_ids).select_related("version__suite"))
    if not runs or not job.project:
        raise Refusal("The outputs to judge have been deleted.")
    sample = Sample.objects.filter(pk=sample_id).first() if sample_id else None
    examples = [Example.model_validate(item) for item in gold]
    judge = judge_by_id(job.project, judge_id)
    return judge_runs(judge, runs, sample=sample, gold=examples, progress=progress, **options)
