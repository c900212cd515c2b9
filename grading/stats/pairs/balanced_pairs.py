"""Choosing a balanced share of the pairs on each case."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations


@dataclass(frozen=True)
class Dealt:
    """What a case has already."""

    offered: Collection[tuple[str, str]]
    """The pairs that have had their chance."""
    taken: int


def sample_pairs(
    models_by_case: Iterable[Sequence[str]],
    share: float,
    seed: int = 0,
    earlier: Iterable[tuple[str, str]] = (),
    dealt: Mapping[int, Dealt] | None = None,
) -> list[list[tuple[str, str]]]:
    """For each case, `share` of its pairs of models (rounded up), each pair in sorted order.

    Pairs that link models not yet linked come first, beyond the share if need be, so that all can be
    ranked together; then those furthest behind their share so far. That counts only the cases on which a pair could
    be taken, or a model with few outputs would fill all of its cases. `earlier` holds the pairs that a queue has.

    A case whose index is in `dealt` gains only pairs that had no chance yet, at the rate at which the others were
    taken. Their fractions carry over from case to case.
    """
    rng, owed = random.Random(seed), random.Random(seed).random()
    compared: Counter[tuple[str, str]] = Counter()
    due: dict[tuple[str, str], float] = defaultdict(float)
    appearances: Counter[str] = Counter()
    group: dict[str, set[str]] = {}

    def take(pair: tuple[str, str]) -> None:
        compared[pair] += 1
        appearances.update(pair)
        link(pair)

    def link(pair: tuple[str, str]) -> None:
        if not linked(pair):
            joined = group.get(pair[0], {pair[0]}) | group.get(pair[1], {pair[1]})
            group.update(dict.fromkeys(joined, joined))

    def linked(pair: tuple[str, str]) -> bool:
        return pair[1] in group.get(pair[0], ())

    for pair in earlier:
        link(pair)
    chosen = []
    for index, models in enumerate(models_by_case):
        pairs = list(combinations(sorted(set(models)), 2))
        wanted = math.ceil(round(share * len(pairs), 9))
        if dealt and (before := dealt.get(index)):
            pairs = [pair for pair in pairs if pair not in before.offered]
            owed += min(wanted, len(pairs) * max(share, before.taken / len(before.offered)))
            wanted, owed = int(owed), owed % 1
        rng.shuffle(pairs)
        pairs.sort(key=lambda pair: (compared[pair] - due[pair], appearances[pair[0]] + appearances[pair[1]]))
        picked = set()
        for pair in pairs:
            if not linked(pair):
                picked.add(pair)
                take(pair)
        for pair in [pair for pair in pairs if pair not in picked][: max(0, wanted - len(picked))]:
            picked.add(pair)
            take(pair)
        for pair in pairs:
            due[pair] += len(picked) / len(pairs)
        chosen.append(sorted(picked))
    return chosen
