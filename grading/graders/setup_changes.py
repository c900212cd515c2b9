"""The answer's code without its changes to what the setup defines, to see whether its score rests on them."""

import ast
import builtins
import re
import sys
from collections.abc import Collection
from dataclasses import dataclass

from grading.graders.python_test_plan import Definition, Function, SetupNames
from grading.graders.reading.python_code import NOT_PYTHON, global_names
from grading.graders.setup_methods import (
    ASKS_FOR,
    ASKS_FOR_MENDING,
    FORBIDS,
    free_methods,
    is_stub,
    names_wanted,
    own_words,
    plain_methods,
)

A_BUG = re.compile(r"(?i)\b(?:bugs?|buggy|broken)\b")
CLAUSE_END = re.compile(r"[.,;?](?!\w)|\n|\b(?:and|so|until)\b")
Members = dict[str, list[ast.stmt]]
"""The statements that define each name. A property with a setter has two."""


def without_changes(code: str, setup: str, names: SetupNames, tests: str, case: str) -> str | None:
    """None if the answer changes nothing, or only what the case asks it to."""
    try:
        answer = ast.parse(code)
    except NOT_PYTHON:
        return None
    body = ast.parse(setup).body
    stubs = {node.name for node in body if isinstance(node, Function) and is_stub(node)}
    given = global_names(setup)[0] - stubs
    wanted = names_wanted(ast.parse(tests)) - {*vars(builtins), *sys.stdlib_module_names}
    task = FORBIDS.sub("", own_words(setup, case))
    # If the task is to change the setup and does not say where, any part of it may need changing.
    if wanted <= given or _has_a_bug_somewhere(task, given | wanted):
        return None
    mending = " ".join(filter(ASKS_FOR_MENDING.search, CLAUSE_END.split(task)))
    asked = {*ASKS_FOR.findall(task), *_words(mending)}
    open_to_change = _words(case).intersection(names.shared) - asked
    kept = {name: nodes for name, nodes in _members(body, asked).items() if name in open_to_change}
    classes = {
        name: _members(node.body, asked)
        for name, [*_, node] in kept.items()
        if isinstance(node, ast.ClassDef)
    }
    tested = {
        method
        for name, members in classes.items()
        for method in members.keys() - free_methods(task, name, classes)
        if isinstance(members[method][0], Function) and f".{method}" in tests and not method.startswith("__")
    }
    # The tests themselves run the plain methods of plain classes on any look-alike.
    guarded = {one for name in classes.keys() & names.classes.keys() for one in plain_methods(kept[name][-1])}
    before = ast.unparse(answer)
    # The answer's own helper may happen to share its name with one that nothing else comes to use.
    borrowed = _words(code) - set(map(_defined, answer.body))
    in_use = (kept.keys() - classes.keys()) & _reached(_words(tests) | borrowed, body)
    answer.body = _restored(answer.body, {name: kept[name] for name in in_use})
    after = ast.unparse(_Restorer(classes, tested, guarded, _words(f"{tests} {task}")).visit(answer))
    return None if after == before else after


@dataclass
class _Restorer(ast.NodeTransformer):
    classes: dict[str, Members]
    tested: set[str]
    """The methods of those classes that the tests call."""
    guarded: set[str]
    named: set[str]
    """A class that the tests or the task name keeps its own methods."""

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        if members := self.classes.get(node.name):
            # Honest answers often repeat a class with more fields, or with defaults.
            methods = {name: one for name, one in members.items() if name != "__init__"}
            node.body = _restored(node.body, methods)
        elif node.name not in self.named:
            extends = not self.classes.keys().isdisjoint(map(ast.unparse, node.bases))
            lost = self.tested if extends else self.tested - self.guarded
            node.body = [one for one in node.body if _defined(one) not in lost] or [ast.Pass()]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.ctx, ast.Store) and node.attr in self.classes.get(ast.unparse(node.value), ()):
            return ast.Name("_discarded_", ast.Store())
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("setattr"), [ast.Name(kind), name, _]) if kind in self.classes:
                # A new method, such as the `__lt__` that a heap needs, replaces nothing.
                if not isinstance(name, ast.Constant) or name.value in self.classes[kind]:
                    return ast.Constant(None)
        return self.generic_visit(node)


def _has_a_bug_somewhere(task: str, names: set[str]) -> bool:
    """As in "Fix the bug below, and write `mean`", where the case shows no code but the setup's."""
    clauses = filter(A_BUG.search, CLAUSE_END.split(task))
    return "def " not in task and any(names.isdisjoint(_words(one)) for one in clauses)


def _reached(names: set[str], setup: list[ast.stmt]) -> set[str]:
    """These names, and all that they lead to in the setup. Its classes may be reached through their objects."""
    uses = [
        ("" if isinstance(node, ast.ClassDef) else _defined(node), _words(ast.unparse(node)))
        for node in setup
    ]
    reached = {"", *names}
    while more := {word for name, words in uses if name in reached for word in words} - reached:
        reached |= more
    return reached


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _defined(node: ast.stmt) -> str:
    match node:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name), _, ast.expr()):
            return name
    return node.name if isinstance(node, Definition) else ""


def _members(body: list[ast.stmt], asked: Collection[str]) -> Members:
    members: Members = {}
    for node in body:
        if (
            (name := _defined(node))
            and name not in asked
            and not (isinstance(node, Function) and is_stub(node))
        ):
            members.setdefault(name, []).append(node)
    return members


def _restored(body: list[ast.stmt], members: Members) -> list[ast.stmt]:
    """With the setup's definitions in place of any that differ."""

    def originals(node: ast.stmt) -> list[ast.stmt]:
        given = members.get(_defined(node), [node])
        return [node] if ast.dump(node) in map(ast.dump, given) else given

    return [one for node in body for one in originals(node)]
