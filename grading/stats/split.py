"""The split of cases into those that may tune a judge and those that test it."""

import hashlib


def in_test_split(case: str, seed: int = 0) -> bool:
    """True for half of all case names. A case keeps its side when others are added or removed."""
    return hashlib.sha256(f"{seed}:{case}".encode()).digest()[0] < 128
