import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from django.utils import timezone

from grading.models.monitoring import Schedule
from grading.monitoring import run_checks, scheduled_runs, webhook
from tests.running import graded_suite, number
from tests.scripted_server import ScriptedServer


@pytest.fixture
def site(project, tmp_path, cli, work):
    """A model on a nightly schedule. It gets the first `site.wrong` cases wrong."""
    site = SimpleNamespace(wrong=0, wording="It is word{}.", version=graded_suite(project, tmp_path, 20))

    def tick():
        # Each is called twice, as two workers would.
        for chore in (
            scheduled_runs.queue_due_runs,
            scheduled_runs.queue_change_checks,
            run_checks.queue_run_checks,
            webhook.queue_deliveries,
        ):
            chore()
            chore()
            work()

    def night():
        Schedule.objects.filter(paused=False).update(next_run_at=timezone.now() - timedelta(days=3))
        tick()

    def reply(asked):
        return "pear" if number(asked) < site.wrong else site.wording.format(number(asked))

    with ScriptedServer(reply) as server:
        site.server, site.candidate, site.tick, site.night = server, server.candidate(project), tick, night
        added = cli(
            "schedule",
            "add",
            "--suite",
            "words",
            "--model",
            "m",
            "--when",
            "nightly",
            "--policy",
            "hosted",
            "--on-change",
            "--json",
        )
        site.id = added["id"]
        yield site


@pytest.fixture
def listener():
    """A webhook on loopback, which answers with `status` and keeps what it was sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.bodies.append(json.loads(body))
            server.messages.append((dict(self.headers), body))
            self.send_response(server.status)
            self.send_header("Location", "/moved")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}/s3cret"
        server.messages = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
