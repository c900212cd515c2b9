"""Editing a draft, and freezing it once it is sound."""

from evalsite.errors import Refusal
from evalsite.models.accounts import User
from suites.adding import require_sound_design
from suites.drift import file_drift
from suites.freezing import freeze
from suites.models.cases import SuiteVersion


def freeze_draft(version: SuiteVersion, by: User | None = None) -> SuiteVersion:
    """Freezing a frozen version changes nothing."""
    if drift := file_drift(version):
        raise Refusal(" ".join(drift))
    if not version.frozen:
        tags = dict(version.cases.values_list("key", "tags"))
        if not tags:
            raise Refusal(f"Draft {version.version} of {version.suite} has no cases yet.")
        require_sound_design(version.settings(), tags)
    return freeze(version, by)
