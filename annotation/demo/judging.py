"""The demo's judges: one whose simulated scores are imported and calibrated, and one that is yet to be run."""

import csv
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from annotation.demo.rating import merit
from annotation.demo.replies import JUDGE, as_seen
from annotation.judge_calibration.calibrating import calibrate, guidelines_of
from annotation.models.queues import Queue
from evalsite.models.accounts import User
from grading.judges.adding import add_judge
from grading.judges.importing import import_scores
from grading.judges.versions import judge_named
from runner.models.runs import Output

IMPORTED = "simulated-judge"
READY_TO_RUN = "simulated-second-judge"


def _write_scores(queue: Queue, path: Path) -> None:
    outputs = Output.objects.filter(run__in=queue.drawn.runs.all()).select_related("case", "run")
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["case_id", "model", "repeat", "rater", *queue.criteria, "comment"])
        for output in outputs:
            named, deserved = [output.case.key, output.run.model, output.repeat], merit(output)
            # It is generous, as judges often are, which gives merging something to correct.
            scores = as_seen(deserved, Random(str(named)), 0.6, 0.8)
            table.writerow(
                [*named, IMPORTED, *map(scores.get, queue.criteria), f"Simulated: {deserved.reason}"]
            )


def add_judges(queue: Queue, by: User) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "simulated-scores.csv")
        _write_scores(queue, path)
        import_scores(queue.drawn.version.suite, queue.rubric, path)
    calibrate(judge_named(queue.project, IMPORTED), queue, by=by)
    add_judge(queue.project, READY_TO_RUN, queue.rubric, model=JUDGE.name, guidelines=guidelines_of(queue))
