import pytest

from evalsite.templatetags.ui import estimate, estimate_percent, percent
from grading.stats.estimate import Estimate


@pytest.mark.parametrize(
    ("share", "shown"),
    [(0, "0%"), (0.002, "<1%"), (0.006, "1%"), (0.998, ">99%"), (1, "100%"), (-0.25, "−25%"), (None, "–")],
)
def test_rounding_never_turns_some_into_none_or_all(share, shown):
    assert percent(share) == shown


def test_an_estimate_shows_its_interval_or_its_reason():
    assert "−0.10 to 0.30" in estimate(Estimate(0.1, -0.1, 0.3))
    assert "&lt;no cases&gt;" in estimate(Estimate.undefined("<no cases>"))


def test_an_interval_that_ends_near_all_does_not_read_as_an_arrow():
    assert "83% to &gt;99%" in estimate_percent(Estimate(0.97, 0.83, 0.998))
