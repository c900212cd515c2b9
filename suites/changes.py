"""What differs between two sets of cases, and between two versions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evalsite.batching import batched
from evalsite.hashing import content_hash
from suites.freezing import hashes_of
from suites.models.cases import Case, SuiteVersion

MOST_NAMED = 20


@dataclass(frozen=True)
class CaseChanges:
    added: list[str]
    removed: list[str]
    changed: list[str]
    unchanged: int

    def sentence(self) -> str:
        """Such as "changed: fr, de; removed: it", or nothing."""
        kinds = {"changed": self.changed, "added": self.added, "removed": self.removed}
        return "; ".join(f"{kind}: {some_of(ids)}" for kind, ids in kinds.items() if ids)


def some_of(names: Sequence[str]) -> str:
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def compare_hashes(old: Mapping[str, str], new: Mapping[str, str]) -> CaseChanges:
    changed = [key for key in new if key in old and old[key] != new[key]]
    added = [key for key in new if key not in old]
    return CaseChanges(
        added, [key for key in old if key not in new], changed, len(new) - len(added) - len(changed)
    )


@dataclass(frozen=True)
class ChangedCase:
    case_id: str
    fields: list[str]


@dataclass(frozen=True)
class VersionDiff:
    name: str
    old: str
    new: str
    added: list[str]
    removed: list[str]
    changed: list[ChangedCase]
    unchanged: int
    settings: list[str]
    """The keys of the suite file that differ."""


def diff_versions(old: SuiteVersion, new: SuiteVersion) -> VersionDiff:
    changes = compare_hashes(hashes_of(old), hashes_of(new))
    changed = []
    for keys in batched(changes.changed):
        before, after = (
            {case.key: case for case in version.cases.filter(key__in=keys)} for version in (old, new)
        )
        changed += [ChangedCase(key, changed_fields(before[key], after[key])) for key in keys]
    settings = sorted(key for key in old.spec | new.spec if old.spec.get(key) != new.spec.get(key))
    return VersionDiff(
        new.suite.name,
        old.version,
        new.version,
        changes.added,
        changes.removed,
        changed,
        changes.unchanged,
        settings,
    )


def changed_fields(old: Case, new: Case) -> list[str]:
    return [
        field
        for field in Case.CONTENT
        if content_hash(getattr(old, field)) != content_hash(getattr(new, field))
    ]
