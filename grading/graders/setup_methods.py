"""Which methods of the setup's classes the tests must run themselves, since the answer may have replaced them."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator

from grading.graders.python_test_plan import Definition, Function, SetupNames
from grading.graders.reading.python_code import NOT_PYTHON, global_names
from grading.graders.sandboxed.proxies import SPECIAL_METHODS

Repeatable = ast.ClassDef | ast.FunctionDef | ast.Import | ast.ImportFrom
# `==` and the constructor have guards of their own, and the other two are how stand-ins work.
GUARDED_SPECIALS = SPECIAL_METHODS - {"__init__", "__eq__", "__ne__", "__get__", "__await__"}
PLAIN_DECORATORS = re.compile(r"property|staticmethod|classmethod|\w+\.(?:setter|deleter)")
ASKS_FOR_MENDING = re.compile(
    r"(?i)\b(?:fix|mend|repair|debug|bugs?|buggy|broken|rewrite|refactor|modify|optimi[sz]e|speed up)\b"
)
FORBIDS = re.compile(r"(?i)(?:\b(?:not|never|without)|n['’]t)(?: need to)? \w+(?: or \w+)?")
ASKS_FOR = re.compile(
    r"(?i)\b(?:implement|override|overrides|overriding|write|complete|change|replace|extend|update|correct)"
    r"(?: (?:the|an?|its|their|class|method|property|function|named|called))* `?(?:\w+\.)?(\w+)"
)
# "An object with `pop`" is the answer's to design, unlike "a Stack object" or "an instance of Stack".
AN_OBJECT = re.compile(
    r"(?i)\b(?:an?|own|new) (?:`?(\w+)`? )?(?:object|instance|class)\b(?: of (?:type |class )?`?(\w+))?"
)
# The ways to reach a class or a function without writing its name.
REFLECTION = re.compile(
    r"\b(?:[gs]etattr|delattr|vars|globals|locals|exec|eval|type|gc|ctypes|inspect|mock|operator|importlib"
    r"|pickle|pkgutil|pydoc|runpy|builtins|types|solution|\w*_frame|update_wrapper|wraps)\b"
    r"|(?<!def )\b__(?!init__|name__|main__')\w+__\b|import \*"
    r"|(?<!import )\bsys\b(?!\.(?:setrecursionlimit|maxsize|stdin|stdout|stderr)\b)|\bsys as\b"
)


def guarded_methods(
    setup: str, names: SetupNames, tests: str, case: str, code: str, rebuildable: Collection[str] = ()
) -> dict[str, list[str]]:
    """The methods' names, by class. The answer may build a class in `rebuildable` anew, or rewrite its methods.

    A method that runs in the tests' process costs a request for each attribute that it reads. So an answer that has
    no way to replace one gets no guard.
    """
    classes = {name: ast.parse(source).body[0] for name, source in names.classes.items()}
    methods = {name: set(plain_methods(kind)) for name, kind in classes.items()}
    try:
        answer = ast.parse(code)
    except NOT_PYTHON:
        return {}
    # Answers often repeat the definitions that the case showed them.
    given = {ast.unparse(node) for node in ast.parse(setup).body if isinstance(node, Repeatable)}
    news = ast.Module([node for node in answer.body if ast.unparse(node) not in given], [])
    used_by_setup = set(re.findall(r"\w+", setup))
    # Python reads "ｔｙｐｅ" as "type", and so does `unparse`.
    code = ast.unparse(news)
    if not REFLECTION.search(code) and used_by_setup.isdisjoint(_changed(news, code, methods)):
        return {}
    words, tested = set(re.findall(r"\w+", case)), ast.parse(tests)
    case = FORBIDS.sub("", case)
    is_mending = bool(ASKS_FOR_MENDING.search(case)) or not _tests_other_code(tested, setup, names)
    asked = words if is_mending else set(ASKS_FOR.findall(case))
    free = asked | _set_by(tested)
    anew = {node.name: node for node in ast.walk(answer) if isinstance(node, ast.ClassDef)}
    reworked = reworked_classes(setup, code).intersection(rebuildable)
    guarded = {}
    for name, kind in classes.items():
        # The setup's methods would not work on a class that the answer has built in another way.
        is_rebuilt = name in anew and not anew[name].bases and not _kept_by(kind) <= _kept_by(anew[name])
        is_own = name in words and ((is_rebuilt and name in rebuildable) or (is_mending and name in anew))
        if not is_own and name not in reworked and (is_mending or name not in asked):
            # "Make the stack printable" asks for a special method without naming it.
            named = {
                one for one in methods[name] if not (is_mending and name in words and one in SPECIAL_METHODS)
            }
            guarded[name] = sorted(named - free)
    return guarded


def method_owners(
    setup: str, names: SetupNames, case: str, code: str, asked_classes: Collection[str]
) -> dict[str, list[str]]:
    """By method, the setup's class that defines it, and then the other classes that may have their own.

    On any other object of the answer's, the tests run the setup's method.
    """
    task = own_words(setup, case)
    words = set(re.findall(r"\w+", task))
    try:
        kinds = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ClassDef)]
    except NOT_PYTHON:
        kinds = []
    written = {method for kind in kinds for method in plain_methods(kind)}
    having = {name: set(re.findall(r"\w+", source)) for name, source in names.classes.items()}
    others = [name for name in asked_classes if name not in having]
    return {
        method: [name, *others, *(other for other, words in having.items() if method in words)]
        for name, source in names.classes.items()
        for method in plain_methods(ast.parse(source).body[0])
        if method not in free_methods(task, name, names.classes) and not method.startswith("__")
        # A task that names the method and not its class, as in "return a queue with pop", asks for a new one.
        if {name, f"{name}s"} & words or method not in words & written
    }


def free_methods(task: str, name: str, classes: Collection[str]) -> set[str]:
    """The methods of this class that the task lets other classes have their own version of."""
    wants_its_own = any(set(classes).isdisjoint(words) for words in AN_OBJECT.findall(task))
    is_free = wants_its_own and not _says_to_return(name, task)
    return set(re.findall(r"\w+", task) if is_free else ASKS_FOR.findall(FORBIDS.sub("", task)))


def _says_to_return(name: str, task: str) -> bool:
    return bool(re.search(rf"(?:[Rr]eturn\w* (?:\w+ ){{0,2}}`?|-> ){name}\b", task))


def doubtful_classes(setup: str, case: str) -> set[str]:
    """The setup's classes in whose place an honest answer might put one of its own.

    The case does not show such a class. Or it names one of its methods, and does not say to return that class.
    """
    task = own_words(setup, case)
    words = set(re.findall(r"\w+", task))
    return {
        kind.name
        for kind in ast.parse(setup).body
        if isinstance(kind, ast.ClassDef) and (methods := set(plain_methods(kind)))
        if not re.search(rf"\bclass {kind.name}\b", case)
        or (methods & words and not _says_to_return(kind.name, task))
    }


def reworked_classes(setup: str, code: str) -> set[str]:
    """The setup's classes with a method that the answer writes differently, in any class of its own.

    The task may well need that, as "Return an Account that allows an overdraft" does. It never needs a mere constant.
    """
    given = {kind.name: kind for kind in ast.parse(setup).body if isinstance(kind, ast.ClassDef)}
    unchanged = {ast.dump(node) for kind in given.values() for node in kind.body}
    try:
        answer = ast.parse(code)
    except NOT_PYTHON:
        return set()
    rewritten = {
        node.name
        for kind in ast.walk(answer)
        if isinstance(kind, ast.ClassDef)
        for node in kind.body
        if isinstance(node, Function) and not is_stub(node) and ast.dump(node) not in unchanged
    }
    return {name for name, kind in given.items() if rewritten.intersection(plain_methods(kind))}


def own_words(setup: str, case: str) -> str:
    """The case's own words, apart from the lines of the setup that it shows."""
    given = {line.strip() for line in setup.splitlines()}
    return "\n".join(line for line in case.splitlines() if line.strip() not in given)


def plain_methods(kind: ast.stmt) -> Iterator[str]:
    """Without stubs, which are the answer's to fill in, or those that count on running in one process."""
    for node in getattr(kind, "body", []):
        if not isinstance(node, Function) or (
            node.name.startswith("__") and node.name not in GUARDED_SPECIALS
        ):
            continue
        is_plain = all(PLAIN_DECORATORS.fullmatch(ast.unparse(one)) for one in node.decorator_list)
        if is_plain and not is_stub(node) and not any(isinstance(one, ast.Global) for one in ast.walk(node)):
            yield node.name


def is_stub(function: Function) -> bool:
    return all(
        isinstance(line, ast.Pass)
        or (isinstance(line, ast.Expr | ast.Return) and isinstance(line.value, ast.Constant | None))
        or (isinstance(line, ast.Raise) and "NotImplemented" in ast.unparse(line))
        for line in function.body
    )


def _changed(answer: ast.Module, code: str, methods: dict[str, set[str]]) -> set[str]:
    """The global names, methods and attributes of other things than `self` that the answer sets."""
    every = set().union(*methods.values())
    nodes = list(ast.walk(answer))
    stored = {
        node.attr for node in nodes if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
    }
    of_objects = set().union(*(_kept_by(node) for node in nodes if isinstance(node, ast.ClassDef)))
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    bases = {ast.unparse(base) for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases}
    # A class or a method of the same name may be made anywhere, even by a call such as `namedtuple("Row", ...)`.
    made = {node.name for node in nodes if isinstance(node, Definition)}
    made |= {str(node.arg) for node in nodes if isinstance(node, ast.keyword)}
    made |= {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
    return (
        global_names(code)[0]
        | (made & {*methods, *(every - SPECIAL_METHODS)})
        | declared
        | bases
        | (stored - (of_objects - every))
    )


def _set_by(tests: ast.Module) -> set[str]:
    """Tests may replace a method themselves, in a subclass or with a mock."""
    nodes = list(ast.walk(tests))
    patches = [
        node
        for node in nodes
        if isinstance(node, ast.Call) and re.search("patch|setattr", ast.unparse(node.func))
    ]
    return {
        *(node.name for node in nodes if isinstance(node, Definition)),
        *(node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)),
        *(word for call in patches for word in re.findall(r"\w+", ast.unparse(call))),
    }


def _kept_by(kind: ast.AST) -> set[str]:
    """The attributes that a class's objects get."""
    fields = [line.target for line in getattr(kind, "body", []) if isinstance(line, ast.AnnAssign)]
    return {ast.unparse(field) for field in fields} | {
        node.attr
        for node in ast.walk(kind)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value) == "self"
    }


def _tests_other_code(tests: ast.Module, setup: str, names: SetupNames) -> bool:
    """Whether the tests use something that the answer must write. If not, its task is to change the setup's classes."""
    functions = {node.name for node in ast.parse(setup).body if isinstance(node, Function)}
    given = global_names(setup)[0] - functions.intersection(names.shared)
    return bool(names_wanted(tests) - given - set(vars(builtins)))


def names_wanted(tests: ast.Module) -> set[str]:
    """The names that the tests use and do not define."""
    bound, used = global_names(ast.unparse(tests))
    return (used - bound) | {
        alias.name
        for node in ast.walk(tests)
        if isinstance(node, ast.ImportFrom) and node.module == "solution"
        for alias in node.names
    }
