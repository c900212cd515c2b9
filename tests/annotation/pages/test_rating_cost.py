"""One query that Django must compile adds a tenth to a rating's time."""

import json
import re

import pytest
from django.db.models.sql.compiler import SQLCompiler

from annotation.queues.setup.creation import Plan, create_queue
from suites.rubrics.spec import parse_rubric
from suites.rubrics.versions import add_rubric
from tests.building import frozen_suite, imported_run

SPAN = {"start": 0, "end": 2, "label": "Wrong"}


@pytest.mark.parametrize(
    ("criterion", "answer"),
    [
        ("{name: c, scale: {min: 1, max: 5}}", 3),
        ("{name: c, type: spans, options: [Wrong]}", json.dumps([SPAN])),
    ],
)
def test_a_rating_runs_only_prepared_queries(project, ana, client_for, monkeypatch, criterion, answer):
    imported_run(frozen_suite(project, "s", 3), "m", text="Reply {}".format)
    add_rubric(project, parse_rubric(f"{{name: r, criteria: [{criterion}]}}"))
    create_queue(project, Plan("q", "s", "r"))
    client, compiled, execute = client_for(ana), [], SQLCompiler.execute_sql
    address = re.search(r"/assignments/\w+/rating/", client.get("/p/default/queues/q/rate/").text)[0]

    def noting(compiler, *arguments, **options):
        compiled.append(compiler.query.model.__name__)
        return execute(compiler, *arguments, **options)

    monkeypatch.setattr(SQLCompiler, "execute_sql", noting)
    assert "1 rated" in client.post(address, {"score:c": answer}, HTTP_HX_REQUEST="true").text
    assert compiled == []
