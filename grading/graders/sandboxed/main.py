"""Starts the answer's process, then runs the tests against it and writes the report.

The answer's process is split off before the job is read, and keeps neither the job's file nor the report's.
So it never sees the tests, and can only reply to what they ask.
"""

import ast
import ctypes
import itertools
import json
import os
import signal
import socket
import sys
import types
from typing import Any, NoReturn

from grading.graders.sandboxed.checks import Checks, attempt
from grading.graders.sandboxed.connection import Connection
from grading.graders.sandboxed.names import Names
from grading.graders.sandboxed.patches import Patches
from grading.graders.sandboxed.system_calls import refuse_uncounted_memory

PR_SET_DUMPABLE = 4


def main(job_file: int, report_file: int) -> NoReturn:
    # Both processes have one user, so without this the answer could read and write the tests' memory.
    if ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0):
        sys.exit("The tests' process could not be shielded.")
    refuse_uncounted_memory()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.set_int_max_str_digits(0)
    ours, theirs = socket.socketpair()
    answer_process = os.fork()
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    if not answer_process:
        for descriptor in (job_file, report_file, ours.detach()):
            os.close(descriptor)
        serve_answer(theirs)
    theirs.close()

    def report(**fields: Any) -> None:
        os.write(report_file, f"{json.dumps(fields)}\n".encode())

    def lost() -> NoReturn:
        # An exception would not do, since a test that expects one would take it for a pass.
        ours.shutdown(socket.SHUT_RDWR)
        status = os.waitstatus_to_exitcode(os.waitpid(answer_process, 0)[1])
        os._exit(128 - status if status < 0 else 1)

    with os.fdopen(job_file) as file:
        run_tests(json.load(file), Connection(ours, lost, guarded=True), report)
    # Threads that the tests left behind must not hold the result up.
    os._exit(0)


def serve_answer(channel: socket.socket) -> NoReturn:
    sys.path.insert(0, "")
    solution = sys.modules["solution"] = sys.modules["__main__"] = types.ModuleType("solution")
    Connection(channel, lambda: os._exit(0), guarded=False).serve(solution)


def run_tests(job: dict[str, Any], answer: Connection, report: Any) -> None:
    tests = ast.parse(job["tests"])
    names = Names(answer, job)
    failure = attempt(names.set_up)
    report(stage="setup", failure=failure)
    if failure:
        return
    patches, checks = Patches(tests, answer), Checks(tests, names, job)
    if failure := attempt(lambda: answer.ask("run", job["code"])):
        report(stage="code", failure=failure)
        return
    requests = itertools.count(1)

    def before_asking() -> None:
        if next(requests) == job["many_requests"]:
            report(stage="many_requests")
        patches.carry_over()

    answer.before_asking, names.answer_has_run = before_asking, True
    results = list(checks.run())
    report(stage="tests", checks=results, assertions=checks.assertions)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
