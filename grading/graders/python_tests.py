"""The python_tests grader: the answer's code against the suite's tests, in the sandbox."""

import builtins
import json
import math
import re
from collections.abc import Collection
from typing import Annotated

from pydantic import Field

from grading.graders.interface import Answer, Case, Grade, share, verdict
from grading.graders.python_test_plan import PythonTestPlan, plan_tests, setup_names
from grading.graders.reading.python_code import global_names, python_code
from grading.graders.sandbox import not_started, run_python
from grading.graders.setup_changes import without_changes
from grading.graders.setup_methods import doubtful_classes, guarded_methods, method_owners, reworked_classes
from suites.cases.spec import Spec

PROGRAM = "grading.graders.sandboxed.main"
# How a case names what it wants written. It matters only for a name that Python has too, such as `pow`.
ASKED_FOR = re.compile(
    r"""(?xi)
    \b(?:def|class)\ (\w+)(?=[(:])(?!\((?:self|cls)\b)
    | \b(?:implement|write|define|complete|create)\ (?:(?:an?\ |the\ )?(?:\w+\ )?function\ )?
      (?:(?:named|called)\ `?(\w+) | `(\w+)[`(] | (\w+)\()
    """
)
CLASS_NAME = re.compile(r"\bclass `?(\w+)[(:`]")
WORD = re.compile(r"\w+")
MANY_REQUESTS = 500
"""For each second of the time limit. From there on, passing calls between the processes may be what used it up."""


class PythonTestsOptions(Spec):
    tests: str
    setup: str = ""
    timeout_s: Annotated[float, Field(gt=0, le=120)] = 10
    memory_mb: Annotated[int, Field(ge=64, le=8192)] = 512
    partial: bool = False


def python_tests(case: Case, answer: Answer, options: PythonTestsOptions) -> Grade:
    plan, code = plan_tests(options.tests, options.setup), python_code(answer.text, options.tests)
    result = _run(case, code, plan, options) if code.strip() else None
    # `suite check` grades an empty answer, and so finds such tests before a run does.
    if (result is None or result.score == 1) and _run(case, "", plan, options).score == 1:
        raise ValueError("The tests pass with no answer at all. Assert on what the answer's code does.")
    if result is None:
        return verdict(False, "The answer holds no Python code.")
    if result.score > 0 and options.setup:
        text = _case_text(case)
        names = setup_names(options.setup, set(WORD.findall(text)), set(WORD.findall(code)))
        restored = without_changes(code, options.setup, names, plan.tests, text)
        if restored is not None and (plainer := _run(case, restored, plan, options)).score < result.score:
            reason = (
                "The answer does better by replacing what the setup defines. If it may, ask for that by name."
            )
            return Grade(plainer.score, plainer.details | {"reason": reason}, unclear=True)
    # The tests cannot tell an honest class of the answer's own from a fake.
    shown = f"{case.prompt}\n{case.context}"
    if result.score < 1 and (
        doubtful := doubtful_classes(options.setup, shown) | reworked_classes(options.setup, code)
    ):
        trusting = _job(case, code, plan, options, doubtful)
        if (
            trusting != _job(case, code, plan, options)
            and _grade(trusting, plan, options).score > result.score
        ):
            reason = (
                "The answer does better by its own methods than by the setup's. "
                "Say which class to return, and which methods it may override."
            )
            return Grade(result.score, result.details | {"reason": reason}, unclear=True)
    return result


def _case_text(case: Case) -> str:
    return f"{case.prompt}\n{case.context}\n{case.reference}"


def _run(case: Case, code: str, plan: PythonTestPlan, options: PythonTestsOptions) -> Grade:
    return _grade(_job(case, code, plan, options), plan, options)


def _grade(job: str, plan: PythonTestPlan, options: PythonTestsOptions) -> Grade:
    finished = run_python(PROGRAM, job, cpu_seconds=options.timeout_s, memory_mb=options.memory_mb)
    # The last line has no end if the process was stopped while it wrote.
    reports = {report["stage"]: report for report in map(json.loads, finished.report.split("\n")[:-1])}
    # The setup is reported before the answer's code runs, so the answer cannot cause either error.
    if "setup" not in reports:
        raise not_started(finished)
    if failure := reports["setup"]["failure"]:
        raise ValueError(f"The setup code failed: {failure}")
    if finished.limit == "memory":
        return verdict(False, f"The code's processes used more than {options.memory_mb} MB.")
    if "code" in reports:
        return verdict(False, f"The code failed before any test ran: {reports['code']['failure']}")
    if "tests" not in reports:
        if finished.limit == "time":
            reason, is_busy = (
                f"The code ran past its limit of {options.timeout_s:g} s.",
                "many_requests" in reports,
            )
            advice = " The tests' many calls took some of that time. Raise timeout_s."
            return verdict(False, reason + advice * is_busy, unclear=is_busy)
        return verdict(False, "The code exited before the tests finished.")
    checks = reports["tests"]["checks"]
    failures = [f"{name} → {why}." for name, why in checks if why]
    if not checks or (not failures and plan.only_asserts and not reports["tests"]["assertions"]):
        return verdict(False, "The tests reached none of their assertions.")
    return share(len(checks), failures, options.partial)


def _job(
    case: Case, code: str, plan: PythonTestPlan, options: PythonTestsOptions, trusted: Collection[str] = ()
) -> str:
    """The answer may put a class of its own in the place of one in `trusted`."""
    text = _case_text(case)
    case_words = set(WORD.findall(text))
    setup = setup_names(options.setup, case_words, set(WORD.findall(code)))
    bound, used = global_names(plan.tests)
    classes = [name for name in used - bound if name[0].isupper() and not hasattr(builtins, name)]
    asked_for = ["".join(found) for found in ASKED_FOR.findall(text)]
    if all(hasattr(builtins, name) for name in used - bound) and "solution" not in plan.tests:
        # Tests that use only Python's own names must mean the answer's by one of them, as with MBPP's `sum`.
        asked_for += [name for name in used & case_words if re.search(rf"(?m)^def {name}\(", code)]
    under_test = sorted({*CLASS_NAME.findall(f"{text}\n{options.setup}"), *classes})
    owners = method_owners(options.setup, setup, text, code, under_test)
    return json.dumps(
        {
            "code": code,
            "setup": options.setup,
            "setup_copied": setup.copied,
            "setup_values": setup.values,
            "setup_shared": setup.shared,
            "setup_private": setup.private,
            "setup_classes": setup.classes,
            "setup_methods": guarded_methods(options.setup, setup, plan.tests, text, code, trusted),
            "method_owners": {method: kinds for method, kinds in owners.items() if kinds[0] not in trusted},
            "case_classes": sorted(case_words.intersection(setup.classes)),
            "case_names_eq": "__eq__" in case_words,
            "case_names_init": not case_words.isdisjoint({"__init__", "__post_init__", "constructor"}),
            "tests": plan.tests,
            "is_check": plan.is_check,
            "asked_for": asked_for,
            "many_requests": math.ceil(MANY_REQUESTS * options.timeout_s),
            "classes_under_test": under_test,
        }
    )
