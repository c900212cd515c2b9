"""The suites that ship with Evalsite.

Each is a folder with a suite.yaml. Its cases are those in cases/*.yaml, followed by any that a function makes.
A released version's cases never change, since users' results name them by dataset id: raise the version instead.
"""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from evalsite.errors import NotFound
from suites.builtin.arms import grounding_cases, matched_cases, nullschema_cases
from suites.builtin.chains import chain_cases
from suites.builtin.files import FOLDER, read
from suites.builtin.toolboxes import toolbox_cases
from suites.spec import CaseSpec, Spec, SuiteSpec

_MADE_CASES: dict[str, Callable[[Path], Iterable[CaseSpec]]] = {
    "matrix": matched_cases,
    "capability": lambda folder: (),
    "toolscale": toolbox_cases,
    "chainwalk": lambda folder: chain_cases(),
    "grounding": grounding_cases,
    "nullschema": nullschema_cases,
}


class _CasesFile(Spec):
    cases: list[CaseSpec]


def names() -> list[str]:
    return list(_MADE_CASES)


@cache
def load(name: str) -> SuiteSpec:
    """A built-in suite with its cases inline."""
    if name not in _MADE_CASES:
        raise NotFound(f"There is no built-in suite named {name!r}. There are: {', '.join(names())}.")
    folder = FOLDER / name
    written = [case for path in sorted(folder.glob("cases/*.yaml")) for case in read(path, _CasesFile).cases]
    cases = [*written, *_MADE_CASES[name](folder)]
    return read(folder / "suite.yaml", SuiteSpec).model_copy(update={"cases": cases})
