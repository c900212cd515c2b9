"""Freezing a suite version, which names its set of cases."""

import hashlib
from collections.abc import Iterable

from django.utils import timezone

from suites.models.cases import SuiteVersion


def dataset_id(case_hashes: Iterable[str]) -> str:
    """The name of a set of cases, whatever their order."""
    return hashlib.sha256("\n".join(sorted(case_hashes)).encode()).hexdigest()


def freeze(version: SuiteVersion) -> SuiteVersion:
    if version.state != SuiteVersion.State.FROZEN:
        version.dataset_id = dataset_id(version.cases.values_list("content_hash", flat=True))
        version.state, version.frozen_at = SuiteVersion.State.FROZEN, timezone.now()
        version.save()
    return version
