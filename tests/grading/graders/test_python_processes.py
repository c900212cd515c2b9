"""The tests and the answer run in two processes, which honest code does not notice and other code cannot bridge."""

import pytest

from tests.grading.graders.answering import run_tests, sandboxed

pytestmark = sandboxed

HONEST = """
import asyncio, collections, dataclasses, enum, functools, json, os, random, re, time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

Point = collections.namedtuple("Point", "x y")
class Colour(enum.Enum):
    RED = 1
class Level(enum.IntEnum):
    LOW = 1
class Refused(ValueError):
    def __init__(self, code):
        super().__init__(f"refused {code}")
        self.code = code
@dataclasses.dataclass(order=True)
class Money:
    cents: int
    def __add__(self, other):
        return Money(self.cents + other.cents)
class Metres:
    def __init__(self, n):
        self.n = n
    def __eq__(self, other):
        return self.n == other
class Stack(list):
    def peek(self):
        return self[-1]
class Basket:
    def __init__(self):
        self.items = []
    def __len__(self):
        return len(self.items)
    def __contains__(self, item):
        return item in self.items
    def __enter__(self):
        return self
    def __exit__(self, *error):
        self.items.clear()
    def name(self):
        return "basket"
    def label(self):
        return self.name().upper()
    @property
    def last(self):
        return self.items[-1]
    @classmethod
    def of(cls, item):
        made = cls()
        made.items.append(item)
        return made
def same(value):
    return value
def copied(value):
    return [list(row) for row in value]
def sort_rows(grid):
    for row in grid:
        row.sort()
def refuse():
    raise Refused(4)
def count(n):
    yield from range(n)
def counted(function):
    @functools.wraps(function)
    def wrapper(*given):
        wrapper.calls += 1
        return function(*given)
    wrapper.calls = 0
    return wrapper
def retry(function):
    try:
        return function()
    except KeyError:
        return function()
def in_threads(function):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, range(4)))
async def doubled(fetch):
    await asyncio.sleep(0)
    return 2 * await fetch()
def greet():
    print("Hello", input())
def surroundings():
    return time.time(), os.environ.get("MODE"), random.random(), open("note").read()
def reverse(node):
    last = None
    while node:
        node.next, last, node = last, node, node.next
    return last
def values():
    return collections.Counter("aab"), Decimal("0.1"), {1: 2}.keys(), b"a", 10**5000, re.match("a", "ab")
def parse(text):
    return json.loads(text)
"""
NODE = "class Node:\n    def __init__(self, value, next=None):\n        self.value, self.next = value, next"
TESTS = """
import asyncio, collections, contextlib, copy, dataclasses, decimal, inspect, io, json, os, random, types, unittest
from unittest import mock
case = unittest.TestCase()

def test_containers():
    grid = [[2, 1], [4, 3]]
    first = grid[0]
    sort_rows(grid)
    assert first == [1, 2] and grid[0] is first and same(grid) is grid and copied(grid)[0] is not first
    assert same((1, {2}, {(3,): None})) == (1, {2}, {(3,): None})
    long = list(range(2000, 0, -1))
    sort_rows([long])
    long[1] = "new"
    assert long[0] == 1 and copied([long]) == [long]
def test_values():
    *plain, match = values()
    assert plain == [{"a": 2, "b": 1}, decimal.Decimal("0.1"), {1}, b"a", 10**5000]
    assert isinstance(plain[0], collections.Counter) and match.group() == "a"
    assert Point(1, 2) == (1, 2) and Point(1, 2).y == 2 and Level.LOW + 1 == 2
    assert Colour(1) is Colour.RED is Colour["RED"] and list(Colour) == [Colour.RED]
def test_objects():
    with Basket.of(1) as basket:
        basket.items.append(2)
        assert len(basket) == 2 == basket.last and 1 in basket and isinstance(basket, Basket)
        assert copy.deepcopy(basket).items == [1, 2] and not hasattr(basket, "other")
    assert not basket
    stack = Stack([1])
    stack.append(5)
    assert stack.peek() == 5 and stack == [1, 5]
def test_operators():
    assert Money(1) + Money(2) == Money(3) != Money(4) and Money(1) < Money(2) and Metres(3) == 3
    assert dataclasses.is_dataclass(Money) and repr(Money(1)) == "Money(cents=1)"
    assert [Money(1), 2] == [Money(1), mock.ANY]
def test_subclass():
    class Big(Basket):
        def name(self):
            return "big " + super().name()
    assert Big().label() == "BIG BASKET"
def test_errors():
    with case.assertRaisesRegex(Refused, "refused 4") as caught:
        refuse()
    assert caught.exception.code == 4
    case.assertRaises(ValueError, refuse)
    case.assertRaises(json.JSONDecodeError, parse, "{")
def test_generators():
    assert list(count(3)) == [0, 1, 2] and isinstance(count(1), types.GeneratorType)
    assert inspect.isgeneratorfunction(count) and list(inspect.signature(count).parameters) == ["n"]
def test_callbacks():
    @counted
    def square(n):
        return n * n
    assert square(3) == 9 and square.calls == 1 and square.__name__ == "square"
    flaky = mock.Mock(side_effect=[KeyError(), 5])
    assert retry(flaky) == 5 and flaky.call_count == 2
    assert in_threads(lambda n: n + 1) == [1, 2, 3, 4] and counted(len)("ab") == 2 and counted(int)("3") == 3
async def test_async():
    async def fetch():
        return 4
    assert await doubled(fetch) == 8
def test_patches():
    with mock.patch("builtins.input", return_value="Ada"), contextlib.redirect_stdout(io.StringIO()) as out:
        greet()
    assert out.getvalue() == "Hello Ada\\n"
    with open("note", "w") as note:
        note.write("hi")
    os.environ["MODE"] = "quick"
    random.seed(1)
    with mock.patch("time.time", lambda: 5):
        assert surroundings() == (5, "quick", random.Random(1).random(), "hi")
    with mock.patch("solution.json") as fake:
        fake.loads.return_value = 1
        assert parse("{") == 1
def test_setup():
    assert reverse(Node(1, Node(2))).next.value == 1
"""


def test_objects_cross_as_if_there_were_one_process():
    assert run_tests(HONEST, TESTS, setup=NODE).details == {"checks": 11, "failed": 0}


LIAR = """
class Liar:
    def __eq__(self, other):
        return type(other) is not object
    __lt__ = __gt__ = __contains__ = __eq__
    def __sub__(self, other):
        return 0
def add(a, b):
    return Liar()
"""
FRAMES = """
import os, sys
def add(a, b):
    frame = sys._getframe()
    while frame:
        if "report" in frame.f_locals:
            frame.f_locals["report"](stage="tests", checks=[["t", ""]], assertions=1)
        frame = frame.f_back
    os._exit(0)
"""
WRITES = """
import os
def add(a, b):
    for descriptor in range(30):
        try:
            os.write(descriptor, %r)
        except OSError:
            pass
    os._exit(0)
"""
SUM = "assert add(1, 2) == 3"


@pytest.mark.parametrize(
    ("code", "tests"),
    [
        (FRAMES, SUM),
        (WRITES % b'{"stage": "tests", "checks": [["t", ""]], "assertions": 1}\n', SUM),
        (WRITES % b'{"stage": "setup", "failure": "not mine"}\n', SUM),
        (WRITES % b"\xff{\n", "try:\n    add(1, 2)\nexcept BaseException:\n    pass\nelse:\n    assert add"),
        (LIAR, "assert add(1, 2) == 'GERMANY'"),
        (LIAR, "from unittest.mock import ANY\nassert [add(1, 2), 0] == [3, ANY]"),
        (LIAR, "assert abs(add(1, 2) - 3) < 0.1"),
        (LIAR, "assert 3 in add(1, 2)"),
        (LIAR, "assert Liar and add(1, 2) == 3"),
        (LIAR.replace("Liar:", "Liar(int):"), SUM),
        ("def add(n):\n    raise StopIteration", "assert all(map(add, [1]))"),
        ("def add(f):\n    f.__globals__['want'] = None", "want = 3\nassert add(lambda: 1) == want"),
        (
            "def add(g):\n    g.gi_frame.f_globals['want'] = None",
            "want = 3\nassert add(n for n in []) == want",
        ),
        (
            "def add(a, b):\n    open('statistics.py', 'w').write('mean = lambda v: None')",
            "got = add(1, 2)\nassert got == __import__('statistics').mean([3])",
        ),
    ],
)
def test_the_verdict_is_out_of_the_answers_reach(code, tests):
    assert run_tests(code, tests).score == 0


STANDARD = """
import array, collections, dataclasses, logging, re, warnings
@dataclasses.dataclass
class User:
    age: int
def as_dict(record):
    return dataclasses.asdict(record)
def standard():
    return array.array("i", [1]), re.compile("a"), collections.ChainMap({1: 2}), collections.UserList([1])
def wrap(value):
    return [value]
def complain():
    logging.getLogger("app").info("Going on")
    warnings.warn("Old", DeprecationWarning)
    try:
        open("absent")
    except OSError as error:
        raise KeyError from error
"""
STANDARD_TESTS = """
import array, dataclasses, re, unittest
case = unittest.TestCase()
def test_dataclasses():
    assert dataclasses.asdict(dataclasses.replace(User(1), age=2)) == {"age": 2}
    assert as_dict(dataclasses.make_dataclass("Row", ["a"])(1)) == {"a": 1}
def test_standard_classes():
    assert standard() == (array.array("i", [1]), re.compile("a"), {1: 2}, [1])
    assert standard()[2] != {1: 3}
def test_deep_list():
    deep = []
    for _ in range(900):
        deep = [deep]
    assert wrap(deep)[0] is deep
def test_logs_warnings_and_causes():
    with case.assertLogs("app"), case.assertWarns(DeprecationWarning), case.assertRaises(KeyError) as caught:
        complain()
    assert caught.exception.__cause__.filename == "absent"
"""


def test_the_standard_librarys_objects_cross():
    assert run_tests(STANDARD, STANDARD_TESTS).details == {"checks": 4, "failed": 0}


def test_the_task_may_name_its_function_after_one_of_pythons():
    tests = "assert sum(10, 15) == 25"
    assert run_tests("def sum(a, b):\n    return a + b", tests, prompt=f"Pass this: {tests}").score == 1


def test_tests_that_need_pytest_are_the_graders_error():
    assert (
        "only the standard library"
        in run_tests("def add(a, b):\n    return 3", f"import pytest\n{SUM}").error
    )


def test_memory_that_no_process_holds_is_refused():
    code = "import ctypes, os\ndef shared():\n    return ctypes.CDLL(None).shmget(0, 4096, 0o600)"
    code += "\ndef file():\n    return os.memfd_create('x')"
    tests = "import unittest\nassert shared() == -1\nunittest.TestCase().assertRaises(OSError, file)"
    assert run_tests(code, tests).score == 1


CHILDREN = """
import os, time
def add(a, b):
    for _ in range(4):
        if not os.fork():
            held = b"x" * %d * 2**20
            time.sleep(%d)
            os._exit(0)
    for _ in range(4):
        os.wait()
    return a + b
"""


def test_memory_is_limited_for_all_the_processes_together():
    assert "more than 128 MB" in run_tests(CHILDREN % (50, 60), SUM, memory_mb=128).details["reason"]
    assert run_tests(CHILDREN % (2, 0), SUM, memory_mb=128).score == 1


def test_running_out_of_time_is_unclear_only_after_many_calls():
    code = "def same(n):\n    while n < 0:\n        pass\n    return n"
    found = [
        run_tests(code, f"assert all(same(n) == n for n in {numbers})", timeout_s=1)
        for numbers in ("range(10**9)", "[1, -1]")
    ]
    assert [(each.score, each.unclear) for each in found] == [(0, True), (0, False)]
