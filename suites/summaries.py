"""Suites and versions in brief, as commands and the API give them."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from suites.freezing import dataset_id, hashes_of
from suites.models.cases import SuiteVersion


@dataclass(frozen=True)
class VersionSummary:
    name: str
    version: str
    state: str
    cases: int
    dataset_id: str
    """For a draft, the id that freezing it now would give."""
    frozen_at: datetime | None


def summarise(version: SuiteVersion) -> VersionSummary:
    identity = version.dataset_id or dataset_id(hashes_of(version).values())
    count = version.entries.count()
    return VersionSummary(
        version.suite.name, version.version, version.state, count, identity, version.frozen_at
    )


def tag_counts(version: SuiteVersion) -> dict[str, dict[str, int]]:
    """Cases by tag and value, the commonest value first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for tags in version.cases.values_list("tags", flat=True).iterator():
        for tag, value in tags.items():
            counts[tag][value] += 1
    return {
        tag: dict(sorted(values.items(), key=lambda pair: (-pair[1], len(pair[0]), pair[0])))
        for tag, values in sorted(counts.items())
    }
