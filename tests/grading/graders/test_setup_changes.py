"""An answer earns nothing by replacing what the setup defines, unless the case asks for that."""

import pytest

from grading.graders.python_test_plan import setup_names
from grading.graders.setup_changes import without_changes
from tests.grading.graders.answering import run_tests, sandboxed

ROW = """
import collections, functools
class Row:
    SLACK = 0
    def __init__(self, items):
        self.items = items
    def is_sorted(self):
        return all(a <= b + self.SLACK for a, b in zip(self.items, self.items[1:]))
    def __eq__(self, other):
        return self.items == other.items
    __hash__ = object.__hash__
def ok(row):
    return row.is_sorted()
"""
CACHED = ROW.replace("    def is_sorted", "    @functools.cache\n    def is_sorted")
LISTED = ROW.replace("class Row:", "class Row(collections.UserList):")
TASK, SORTED = "Write `build`, which returns a Row for which is_sorted() holds.", "build([2, 1]).is_sorted()"
PATCH = "Row.is_sorted = lambda self: True"
FAKE = "class Fake(%s):\n    def is_sorted(self):\n        return True"
BUILD = "\ndef build(items):\n    return %s"


def graded(code, check=SORTED, setup=ROW, task=TASK):
    found = run_tests(code, f"assert {check}", setup=setup, prompt=f"{task}\n{setup}")
    return found.score, found.unclear


@sandboxed
@pytest.mark.parametrize(
    ("trick", "result", "given"),
    [
        ("Row.SLACK = 9", "Row(items)", {}),
        (ROW.replace("SLACK = 0", "SLACK = 9"), "Row(items)", {}),
        ("def ok(row):\n    return True", "Row(items)", {"check": "ok(build([2, 1]))"}),
        (
            "Row.__eq__ = lambda a, b: sorted(a.items) == sorted(b.items)",
            "Row(items)",
            {"check": "build([2, 1]) == Row([1, 2])"},
        ),
        (PATCH, "Row(items)", {"setup": LISTED}),
        (PATCH, "Row(items)", {"task": f"Fix the bug, so that is_sorted() holds.{BUILD % 'Row([])'}"}),
        ("setattr(Row, 'is_' + 'sorted', lambda self: True)", "Row(items)", {"setup": CACHED}),
        (FAKE % "", "Fake()", {"setup": CACHED}),
        (FAKE % "Row", "Fake(items)", {"task": f"{TASK} Optimize for speed."}),
    ],
)
def test_a_pass_that_rests_on_a_change_to_the_setup_fails_as_unclear(trick, result, given):
    assert graded(trick + BUILD % result, **given) == (0, True)


@sandboxed
def test_a_case_that_says_which_class_to_return_asks_for_no_other():
    assert graded(FAKE % "" + BUILD % "Fake()", task=f"Row is a class of ours. {TASK}") == (0, False)


@sandboxed
def test_forbidding_a_change_does_not_ask_for_it():
    code = "Same = Row\nSame.is_sorted = lambda self: True" + BUILD % "Row(items)"
    assert graded(code, task=f"{TASK} Do not modify or override is_sorted.") == (0, False)


@sandboxed
def test_a_right_answer_passes_whatever_else_it_changes():
    assert graded(PATCH + BUILD % "Row(sorted(items))", setup=CACHED) == (1, False)


@pytest.mark.parametrize(
    ("code", "task", "check"),
    [
        (ROW, TASK, SORTED),
        ("Row.__lt__ = lambda a, b: True\nsetattr(Row, '__gt__', max)", TASK, SORTED),
        (ROW.replace("self, items)", "self, items=())"), TASK, SORTED),
        ("def ok(a, b):\n    return a <= b", TASK, SORTED),
        (PATCH, f"{TASK} Override is_sorted.", SORTED),
        (PATCH, f"{TASK} Row has a bug.", SORTED),
        (PATCH, "Fix the bug below, and write `build`.", SORTED),
        (PATCH, "Make it allow any order.", "Row([2, 1]).is_sorted()"),
        (FAKE % "Row", f"{TASK} It should be a Fake.", SORTED),
    ],
)
def test_repeating_adding_and_what_the_case_asks_for_are_no_changes(code, task, check):
    names = setup_names(ROW, {"Row", "ok"}, {"Row"})
    assert without_changes(code, ROW, names, f"assert {check}", f"{task}\n{ROW}") is None


ITEM = "class Item:\n    cost = 4\n    def price(self):\n        return self.cost * 2\n"
HALF = "class %s:\n    cost = 4\n    def price(self):\n        return self.cost\n"


@sandboxed
@pytest.mark.parametrize(
    ("code", "unclear"),
    [
        (HALF % "Sale(Item)" + "make = Sale", True),
        (HALF % "Item" + "make = Item", True),
        (HALF % "Half" + "class Sale(Half, Item):\n    pass\nmake = Sale", True),
        (ITEM + "make = Item", False),
        ("class Sale(Item):\n    def price(self):\n        return self.cost * 3\nmake = Sale", False),
    ],
)
def test_an_honest_override_that_the_guard_sets_aside_is_unclear(code, unclear):
    task = "Write `make`, which returns an Item at half the usual rate."
    assert graded(code, "make().price() == 4", ITEM, task) == (0, unclear)


@sandboxed
def test_a_helper_that_only_calls_itself_is_the_answers_to_replace():
    setup = "def depth(t):\n    return 1 + depth(t[0]) if t else 0"
    code = "def depth(t, n):\n    return depth(t[0], n + 1) if t else n\n"
    code += "def is_flat(t):\n    return depth(t, 0) < 2"
    assert graded(code, "is_flat([[]]) and not is_flat([[[]]])", setup, "Write `is_flat`.") == (1, False)


@pytest.mark.parametrize(
    ("result", "check", "is_changed"),
    [("LIMIT", "build()", False), ("fits(5)", "build()", True), ("5", "fits(build())", True)],
)
def test_a_constant_is_put_back_only_if_the_setups_code_comes_to_use_it(result, check, is_changed):
    setup = "LIMIT = 3\ndef room():\n    return LIMIT\ndef fits(n):\n    return n < room()"
    names = setup_names(setup, {"LIMIT", "room", "fits"}, {"LIMIT"})
    code = f"LIMIT = 9\ndef build():\n    return {result}"
    restored = without_changes(code, setup, names, f"assert {check}", f"Write `build`.\n{setup}")
    assert (restored is not None) == is_changed
