"""The program that runs inside the sandbox. It may import the standard library alone.

It reports on a private copy of standard output, and marks each line with a token made for this run.
So nothing that the answer prints is a report, and an answer that exits early leaves the report unfinished.
"""

import ast
import json
import os
import sys
import types
import unittest
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any


def attempt(step: Callable[[], Any]) -> str:
    """Why the step failed, or nothing."""
    try:
        if isinstance(result := step(), types.CoroutineType):
            import asyncio  # Slow to load, and few tests need it.

            asyncio.run(result)
    except BaseException as error:
        return f"{type(error).__name__}: {error}".removesuffix(": ")[:300]
    return ""


def run_case(case: unittest.TestCase) -> None:
    result = unittest.TestResult()
    unittest.TestSuite([case]).run(result)
    for _, trace in result.errors + result.failures:
        raise AssertionError(trace.strip().splitlines()[-1])
    if result.skipped or not result.wasSuccessful():
        raise AssertionError("the test did not run to its end")


def checks(tests: ast.Module, names: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each check's name and its failure, if any. Tests that the answer defines are not among them."""
    for statement in tests.body:
        failure = attempt(partial(exec, compile(ast.Module([statement], []), "tests", "exec"), names))
        is_check = isinstance(statement, ast.Assert | ast.Expr | ast.For | ast.While | ast.Try | ast.With)
        if failure or is_check:
            yield ast.unparse(statement).splitlines()[0][:120], failure
    for statement in tests.body:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef) and statement.name.startswith(
            "test"
        ):
            yield statement.name, attempt(names[statement.name])
        elif isinstance(statement, ast.ClassDef) and isinstance(group := names.get(statement.name), type):
            for method in unittest.TestLoader().getTestCaseNames(group):
                if issubclass(group, unittest.TestCase):
                    yield f"{statement.name}.{method}", attempt(partial(run_case, group(method)))
                else:
                    yield f"{statement.name}.{method}", attempt(getattr(group(), method))


def main() -> None:
    job = json.load(sys.stdin)
    channel = os.dup(1)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)

    def report(**fields: Any) -> None:
        os.write(channel, f"\n{job['token']}{json.dumps(fields)}\n".encode())

    solution = sys.modules["solution"] = types.ModuleType("solution")
    names = vars(solution)
    tests = ast.parse(job["tests"])
    report(stage="setup", failure=attempt(partial(exec, job["setup"], names)))
    if failure := attempt(partial(exec, job["code"], names)):
        report(stage="code", failure=failure)
    else:
        report(stage="tests", checks=list(checks(tests, names)))
    # Threads and exit handlers that the answer left behind must not hold the result up.
    os._exit(0)


if __name__ == "__main__":
    main()
