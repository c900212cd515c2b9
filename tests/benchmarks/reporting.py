"""Time to serve a report on rated outputs: when first computed, and afterwards.

python -m tests.benchmarks.reporting [OUTPUTS [MODELS]]
"""

import json
import os
import random
import sys
import time
from tempfile import TemporaryDirectory

import django


def build(outputs, models):
    """Every output has 2 KB of text, timings, and agreed scores on four criteria. Three tags divide the cases."""
    from django.db import transaction

    from evalsite.commands import project_named
    from evalsite.inserting import insert_rows
    from grading.models.evaluations import Evaluation, GraderVersion
    from grading.models.samples import Sample, SampleCase
    from runner.models.runs import Output, Run
    from suites.rubrics.versions import rubric_named
    from tests.building import frozen_suite, member

    chance, project = random.Random(0), project_named("default")
    dimensions = ("coding", "rag", "agentic", "chat", "creative")

    def tags(i):
        return {"dimension": dimensions[i % 5], "task": f"task {i % 21}", "language": f"language {i % 4}"}

    version = frozen_suite(project, "big", outputs // models, tags=tags)
    rubric, cases = rubric_named(project, "standard"), list(version.cases.values_list("pk", flat=True))
    with transaction.atomic():
        people = GraderVersion.objects.create(project=project, kind="human", name="q", rubric=rubric)
        sample = Sample.objects.create(version=version, name="q", grader=people, size=len(cases))
        insert_rows([SampleCase(sample=sample, case_id=pk, position=at) for at, pk in enumerate(cases)])
        for number in range(models):
            run = Run.objects.create(
                version=version, model=f"model-{number}", origin="imported", state="done"
            )
            sample.runs.add(run)
            measured = {
                "text": "word " * 400,
                "length": 2000,
                "prompt_tokens": 50,
                "final_tokens": 400,
                "cost": 0.001,
            }
            rows = [
                Output(run=run, case_id=pk, latency_ms=chance.uniform(100, 900), **measured) for pk in cases
            ]
            insert_rows(rows)
            names = [criterion.name for criterion in rubric.spec.criteria]
            scores = ({name: chance.randint(0, 10) / 2 for name in names} for _ in rows)
            insert_rows([Evaluation(grader=people, output_id=row.pk, scores=next(scores)) for row in rows])
    return member(project, "lead", "lead")


def measure(lead):
    from django.test import Client

    from grading.reports.views import VIEWS

    client = Client(SERVER_NAME="localhost")
    client.force_login(lead, "django.contrib.auth.backends.ModelBackend")
    client.get("/p/default/reports/")

    def timed(view):
        started, cpu = time.perf_counter(), time.process_time()
        assert client.get("/p/default/reports/big/", {"view": view}).status_code == 200
        return {
            "seconds": round(time.perf_counter() - started, 2),
            "cpu_seconds": round(time.process_time() - cpu, 2),
        }

    return {"first": timed("summary"), "afterwards": {view: timed(view) for view in VIEWS}}


def main(outputs=100_000, models=4):
    with TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(EVALSITE_HOME=home, DJANGO_SETTINGS_MODULE="evalsite.settings")
        # The product's modules can be imported only once Django has its settings.
        django.setup()
        from evalsite.database import set_up

        set_up()
        print(json.dumps({"outputs": outputs, "models": models, **measure(build(outputs, models))}, indent=2))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
