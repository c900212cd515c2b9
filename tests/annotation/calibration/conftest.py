import pytest

from annotation.calibration.gold import record_reference
from annotation.calibration.revealing import reveal
from annotation.calibration.sessions import SessionPlan, create_session
from tests.building import frozen_suite, imported_run
from tests.rating import entry


@pytest.fixture
def session(queue, project, ana, ben):
    """Four items of a suite of its own, for ana and ben, by the rubric of `queue`."""
    imported_run(frozen_suite(project, "practice", 4), "okapi-9b")
    return create_session(
        project, SessionPlan("s", "practice", "replies", items=4, participants=["ana", "ben"], seed=1)
    )


@pytest.fixture
def make_gold(session):
    def record(examples=0):
        reveal(session)
        items = enumerate(session.queue.items.order_by("pk"))
        return [
            record_reference(item, entry(4, 4, comment="Nearly right."), example=n < examples)
            for n, item in items
        ]

    return record
