import pytest

from tests.rating import make_queue


@pytest.fixture
def queue(project):
    """One output, rated from 0 to 5 on accuracy and tone."""
    return make_queue(project)


@pytest.fixture
def pair_queue(project):
    return make_queue(project, "pairs", models=("zebra-7b", "okapi-9b"), pairwise=True)
