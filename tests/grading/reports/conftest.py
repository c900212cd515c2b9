import pytest

from tests.building import frozen_suite
from tests.reporting import ODD, graded_run


@pytest.fixture
def version(project):
    def tags(i):
        return {"dimension": ["chat", "coding"][i % 2], "customer": f"Secret Ltd {i % 2}"}

    version = frozen_suite(project, "demo", 40, tags=tags)
    graded_run(version, "big", lambda i: 1, cost=0.02, final_tokens=50, text="private words")
    graded_run(version, ODD, lambda i: i % 4 == 0, cost=0.001, final_tokens=20, text="private words")
    return version
