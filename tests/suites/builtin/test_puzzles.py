"""Each puzzle is solved here by exhaustive search, which must find the reference and nothing else."""

import calendar
import re
from fractions import Fraction
from itertools import combinations, permutations, product

import pytest

from suites.builtin.catalogue import load


def bench():
    for row in permutations(["baker", "cook", "driver", "editor", "farmer"]):
        seat = row.index
        if (
            seat("driver") == seat("baker") + 1
            and seat("cook") < seat("baker")
            and not {"cook", "farmer"} & {row[0], row[4]}
            and abs(seat("farmer") - seat("editor")) != 1
        ):
            yield row[2]


def guards():
    for a, b, c, d in product([True, False], repeat=4):
        if (a, b, c, d) == (not b, a == c, not d, a):
            yield "".join("T" if truthful else "L" for truthful in (a, b, c, d))


def padlock():
    for a, b, c in product(range(10), repeat=3):
        if a + b + c == 14 and a == 2 * c and int(f"{a}{b}{c}") - int(f"{c}{b}{a}") == 297:
            yield f"{a}{b}{c}"


def eggs():
    return (n for n in range(100, 201) if (n % 4, n % 5, n % 7) == (1, 2, 3))


def two_oaks():
    ages = product(range(300), repeat=2)
    return (oak for oak, birch in ages if oak - 4 == 3 * (birch - 4) and oak + 6 == 2 * (birch + 6))


def van():
    crates = [(6, 30), (5, 24), (5, 23), (4, 15), (3, 14), (2, 10)]
    loads = (load for size in range(7) for load in combinations(crates, size))
    yield max(sum(worth for _, worth in load) for load in loads if sum(tonnes for tonnes, _ in load) <= 10)


def peppers():
    yield sum("PP" not in word for word in set(map("".join, permutations("PEPPERS"))))


def month():
    for first in range(7):
        days = [(first + day) % 7 for day in range(31)]
        if days.count(calendar.MONDAY) == days.count(calendar.FRIDAY) == 4:
            yield calendar.day_name[days[19]]


def dice():
    rolls = [roll for roll in product(range(1, 7), repeat=2) if 6 in roll]
    yield Fraction(sum(sum(roll) >= 9 for roll in rolls), len(rolls))


def jugs():
    states, moves = {(0, 0)}, 0
    while not any(6 in state for state in states):
        moves += 1
        for a, b in list(states):
            right, left = min(a, 9 - b), min(b, 4 - a)
            states |= {(4, b), (a, 9), (0, b), (a, 0), (a - right, b + right), (a + left, b - left)}
    yield moves


def contractors():
    quotes = [(9, 2, 7), (6, 3, 12), (5, 8, 9)]
    yield min(sum(row[job] for row, job in zip(quotes, jobs, strict=True)) for jobs in permutations(range(3)))


def gantry():
    def quickest(waiting, over):
        if len(waiting) == 2:
            return max(waiting)
        return min(
            max(two) + back + quickest(waiting - set(two) | {back}, (over | set(two)) - {back})
            for two in combinations(waiting, 2)
            for back in over | set(two)
        )

    yield quickest({1, 3, 8, 9}, set())


def refit():
    painted = 2 + max(4, 3) + 3 + 2
    yield max(painted, 8) + 1


SOLVERS = {
    "reasoning-bench": bench,
    "reasoning-guards": guards,
    "reasoning-padlock": padlock,
    "reasoning-eggs": eggs,
    "reasoning-two-oaks": two_oaks,
    "reasoning-van": van,
    "reasoning-peppers": peppers,
    "reasoning-calendar": month,
    "reasoning-dice": dice,
    "reasoning-jugs": jugs,
    "delegation-cheapest-assignment": contractors,
    "planning-night-crossing": gantry,
    "planning-critical-path": refit,
}


@pytest.mark.parametrize("case_id", SOLVERS)
def test_the_reference_is_the_only_answer(case_id):
    case = next(case for case in load("capability").cases + load("matrix").cases if case.case_id == case_id)
    assert [str(answer) for answer in SOLVERS[case_id]()] == [case.reference]


def test_every_reasoning_task_has_a_solver():
    assert {
        c.case_id for c in load("capability").cases if c.tags["category"] == "reasoning"
    } <= SOLVERS.keys()


def test_each_chain_leads_to_its_reference_in_as_many_steps_as_its_rung():
    for case in load("chainwalk").cases:
        lines = re.findall(r"^(\w+) = (.+)$", case.prompt, re.MULTILINE)
        definitions = dict(lines)
        assert len(definitions) == len(lines)
        name, total, steps = re.search(r"What is (\w+)\?", case.prompt)[1], 0, 0
        while not definitions[name].isdecimal():
            name, sign, size = definitions[name].split()
            total, steps = total + int(sign + size), steps + 1
        assert (total + int(definitions[name]), steps) == (int(case.reference), int(case.tags["rung"]))
        assert case.reference not in case.prompt
