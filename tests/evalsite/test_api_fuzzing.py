"""Schemathesis against every API route, on a project that has one of everything. FUZZ_EXAMPLES=200 digs deeper."""

import logging
import os
import re
import socket

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from annotation.rating.claiming import claim
from evalsite.tokens import issue_token
from evalsite.wsgi import application
from runner.candidates import add_model
from tests.rating import make_queue, rate

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))


@pytest.fixture
def offline(monkeypatch):
    """Generated requests hold generated addresses, which nothing may look up or call."""

    def refuse(*arguments, **options):
        raise ConnectionRefusedError("This test has no network.")

    for owner, name in ((socket, "getaddrinfo"), (socket.socket, "connect"), (socket.socket, "connect_ex")):
        monkeypatch.setattr(owner, name, refuse)


@pytest.fixture
def one_connection():
    """As Django's own test client does, keep the test's transaction open across requests."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def real_values(project, lead, ana, ben):
    """For a path's parameter, by its own name or by the segment before it, something that exists."""
    queue = make_queue(project, cases=4, models=("q", "r"))
    rate(ana, queue, 3, 3)
    rate(ben, queue, 3, 3)
    add_model(project, "q", provider="openai", base_url="http://127.0.0.1:1/v1", model="q")
    item = queue.items.get(state="settled")
    return {
        "projects": project.name,
        "assignments": claim(queue, lead).token,
        "people": "ana",
        "rubrics": "replies",
        "items": item.pk,
        "outputs": item.output_id,
        "runs": item.output.run_id,
        "evaluations": item.output.evaluations.get().pk,
    }


@pytest.mark.slow
def test_no_request_causes_a_server_error(offline, one_connection, real_values, lead, caplog):
    lead.is_superuser = True
    lead.save()
    headers = {"Authorization": f"Bearer {issue_token(lead)}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application)
    operations = [found.ok() for found in schema.exclude(path="/api/v1/schema/").get_all_operations()]
    faults, accepted = {}, set()

    def fuzz(operation):
        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(
            st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]),
            st.integers(0, 9),
        )
        def attempt(case, chance):
            for segment, name in re.findall(r"([^/]+)/{(\w+)}", operation.path):
                if chance < 9 or name == "project":
                    case.path_parameters[name] = real_values.get(segment, "q")
            caplog.clear()
            with transaction.atomic():
                if case.call(headers=headers).status_code < 300:
                    accepted.add(operation.label)
                transaction.set_rollback(True)
            for record in caplog.records:
                if record.levelno >= logging.ERROR:
                    faults.setdefault(
                        operation.label, f"{case.query} {case.body!r:.300}\n{caplog.text[-900:]}"
                    )

        attempt()

    for operation in operations:
        fuzz(operation)
    assert not faults, "\n\n".join(f"{label}: {fault}" for label, fault in faults.items())
    assert len(accepted) > len(operations) / 3
