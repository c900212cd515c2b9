"""Code graders. These names are the public interface, for the pipeline and for users' own graders."""

from grading.graders.fixtures import FixtureReport, FixtureResult, check_fixtures
from grading.graders.interface import Answer, Case, Grade, ToolCall
from grading.graders.registry import fingerprint
from grading.graders.scoring import Outcome, grade

__all__ = [
    "Answer",
    "Case",
    "FixtureReport",
    "FixtureResult",
    "Grade",
    "Outcome",
    "ToolCall",
    "check_fixtures",
    "fingerprint",
    "grade",
]
