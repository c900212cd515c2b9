"""The program that runs inside the sandbox. It may import the standard library alone.

It reports on a private copy of standard output, and marks each line with a token made for this run.
So nothing that the answer prints is a report, and an answer that exits early leaves the report unfinished.
The answer shares this process, so that tests can pass it any object; the rest keeps it from rigging them.
"""

import ast
import builtins
import json
import os
import sys
import types
import unittest
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

# The functions below keep this copy, whatever the answer does to the original.
BUILTINS = dict(vars(builtins))
__builtins__ = BUILTINS  # type: ignore[assignment]
MACHINERY = (
    "builtins",
    "ast",
    "json",
    "os",
    "unittest",
    "unittest.case",
    "unittest.suite",
    "unittest.result",
)
MACHINERY_CLASSES = (unittest.TestCase, unittest.TestResult, unittest.TestSuite, unittest.TestLoader)
OPERAND = "_operand_"
SUITES_CODE = ("setup", "tests")
PARTS_LOOKED_AT = 8


class Names(dict[str, Any]):
    """Where tests find the names that they do not define: Python's own, and then the answer's."""

    def __init__(self, solution: types.ModuleType, asked_for: list[str]) -> None:
        set_up = {
            name: value for name, value in vars(solution).items() if name in BUILTINS and name[0] != "_"
        }
        super().__init__(
            {name: value for name, value in (BUILTINS | set_up).items() if name not in asked_for}
        )
        self.answer = vars(solution)

    def __missing__(self, name: str) -> Any:
        return self.answer[name]


class Machinery:
    """The functions and classes that the tests rely on, as they were before the answer ran."""

    def __init__(self, tests: ast.Module) -> None:
        nodes = list(ast.walk(tests))
        imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        imported += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
        # Tests may also use a module that only the setup or the answer imports.
        used = [
            node.id for node in nodes if isinstance(node, ast.Name) and node.id in sys.stdlib_module_names
        ]
        self.places: list[tuple[str, Any, dict[str, Any]]] = []
        for name in {*MACHINERY, *imported, *used} - {"solution"}:
            with suppress(ImportError, ValueError):
                __import__(name)
                held = vars(sys.modules[name])
                self.places.append(("", sys.modules, {name: sys.modules[name]}))
                self.places.append((f"{name}.", held, {k: v for k, v in held.items() if callable(v)}))
        for kind in MACHINERY_CLASSES:
            self.places.append((f"{kind.__name__}.", vars(kind), dict(vars(kind))))
        # What the tests themselves replace, by assignment or with `mock.patch`.
        self.patched = {
            node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        } | {
            argument.value.rpartition(".")[2]
            for node in nodes
            if isinstance(node, ast.Call) and "patch" in ast.unparse(node.func)
            for argument in node.args
            if isinstance(argument, ast.Constant) and isinstance(argument.value, str)
        }

    def replaced(self) -> str:
        """The name of something that has been replaced, or nothing."""
        for prefix, now, before in self.places:
            for name, value in before.items():
                if now.get(name) is not value and name not in self.patched:
                    return prefix + name
        return ""


class MarkOperands(ast.NodeTransformer):
    """Passes whatever the tests compare through `operand`."""

    def marked(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Constant | ast.Starred):
            return node
        return ast.Call(ast.Name(OPERAND, ast.Load()), [node], [])

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        node.left, *node.comparators = map(self.marked, [node.left, *node.comparators])
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr.startswith("assert"):
            node.args = [*map(self.marked, node.args)]
        return node


def operand(value: Any, depth: int = 4) -> Any:
    """The value, unless it or a part of it claims to equal anything, and so would pass any test."""
    equality = getattr(type(value), "__eq__", None)
    if isinstance(equality, types.FunctionType) and equality.__code__.co_filename not in SUITES_CODE:
        equals_anything = False
        with suppress(Exception):
            equals_anything = bool(value == object())
        if equals_anything:
            raise AssertionError("the result claims to equal anything")
    if depth and isinstance(value, list | tuple | dict):
        parts = dict.values(value) if isinstance(value, dict) else value
        # Looking at the first few alone keeps a comparison within a loop from becoming slow.
        for part in [*islice(parts, PARTS_LOOKED_AT)]:
            operand(part, depth - 1)
    return value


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
        name = ast.unparse(statement).splitlines()[0][:120]
        marked = ast.fix_missing_locations(MarkOperands().visit(ast.Module([statement], [])))
        failure = attempt(partial(exec, compile(marked, "tests", "exec"), names))
        is_check = isinstance(statement, ast.Assert | ast.Expr | ast.For | ast.While | ast.Try | ast.With)
        if failure or is_check:
            yield name, failure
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
    channel, write, dumps, leave = os.dup(1), os.write, json.dumps, os._exit
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)

    def report(**fields: Any) -> None:
        write(channel, f"\n{job['token']}{dumps(fields)}\n".encode())

    def stop_if_rigged() -> None:
        if name := machinery.replaced():
            report(stage="tampering", name=name)
            leave(0)

    solution = types.ModuleType("solution")
    vars(solution)["__builtins__"] = builtins
    # An answer that imports __main__ gets itself, and not this program.
    sys.modules["solution"] = sys.modules["__main__"] = solution
    tests = ast.parse(job["tests"])
    report(
        stage="setup", failure=attempt(lambda: exec(compile(job["setup"], "setup", "exec"), vars(solution)))
    )
    machinery, found = Machinery(tests), Names(solution, job["asked_for"])
    if failure := attempt(partial(exec, job["code"], vars(solution))):
        report(stage="code", failure=failure)
    else:
        stop_if_rigged()
        # Tests that use `mock.ANY` compare with such a value on purpose.
        found[OPERAND] = (lambda value: value) if "ANY" in job["tests"] else operand
        results = []
        for result in checks(tests, {"__name__": "solution", "__builtins__": found}):
            stop_if_rigged()
            results.append(result)
        report(stage="tests", checks=results)
    # Threads and exit handlers that the answer left behind must not hold the result up.
    leave(0)


if __name__ == "__main__":
    main()
