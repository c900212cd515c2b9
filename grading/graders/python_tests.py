"""The python_tests grader: the answer's code against the suite's tests, in the sandbox."""

import ast
import json
import re
import secrets
import signal
from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator

from grading.graders.interface import Answer, Case, Grade, share, verdict
from grading.graders.reading.fences import python_code
from grading.graders.sandbox import SandboxUnavailable, run_python
from suites.spec import Spec

PROGRAM = Path(__file__).with_name("sandboxed_tests.py")
# How a case names what it wants written. It matters only for a name that Python has too, such as `pow`.
ASKED_FOR = re.compile(
    r"""(?xi)
    \b(?:def|class)\ (\w+)(?=[(:])(?!\((?:self|cls)\b)
    | \b(?:implement|write|define|complete|create)\ (?:(?:an?\ |the\ )?(?:\w+\ )?function\ )?
      (?:(?:named|called)\ `?(\w+) | `(\w+)[`(] | (\w+)\()
    """
)
OUT_OF_TIME = (None, 128 + signal.SIGXCPU) if hasattr(signal, "SIGXCPU") else (None,)


class PythonTestsOptions(Spec):
    tests: str
    setup: str = ""
    timeout_s: Annotated[float, Field(gt=0, le=120)] = 10
    memory_mb: Annotated[int, Field(ge=64, le=8192)] = 512
    partial: bool = False

    @field_validator("tests")
    @classmethod
    def _check_something(cls, tests: str) -> str:
        try:
            nodes = list(ast.walk(ast.parse(tests)))
        except SyntaxError as error:
            raise ValueError(f"line {error.lineno} is not valid Python: {error.msg}") from error
        methods = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
        if not any(isinstance(node, ast.Assert | ast.Raise) for node in nodes) and not any(
            method.startswith("assert") for method in methods
        ):
            raise ValueError("the tests assert nothing")
        return tests


def python_tests(case: Case, answer: Answer, options: PythonTestsOptions) -> Grade:
    if not (code := python_code(answer.text)).strip():
        return verdict(False, "The answer holds no Python code.")
    token = secrets.token_hex(16)
    asked_for = [
        "".join(found) for found in ASKED_FOR.findall(f"{case.prompt}\n{case.context}\n{case.reference}")
    ]
    job = json.dumps(
        {"token": token, "code": code, "setup": options.setup, "tests": options.tests, "asked_for": asked_for}
    )
    finished = run_python(
        PROGRAM.read_text(encoding="utf-8"), job, cpu_seconds=options.timeout_s, memory_mb=options.memory_mb
    )
    lines = [line.removeprefix(token) for line in finished.output.splitlines() if line.startswith(token)]
    reports = {report["stage"]: report for report in map(json.loads, lines)}
    if "setup" not in reports:
        raise SandboxUnavailable(f"The sandbox did not start: {finished.errors.strip()[-300:] or 'no reply'}")
    if failure := reports["setup"]["failure"]:
        raise ValueError(f"The setup code failed: {failure}")
    if "tampering" in reports:
        return verdict(False, f"The code replaced {reports['tampering']['name']}, which the tests rely on.")
    if "code" in reports:
        return verdict(False, f"The code failed before any test ran: {reports['code']['failure']}")
    if "tests" not in reports:
        if finished.exit_code in OUT_OF_TIME:
            return verdict(False, f"The code ran past its limit of {options.timeout_s:g} s.")
        return verdict(False, "The code exited before the tests finished.")
    if not (checks := reports["tests"]["checks"]):
        raise ValueError("No test ran. Call the checks, or name them test_*.")
    return share(len(checks), [f"{name} → {why}." for name, why in checks if why], options.partial)
