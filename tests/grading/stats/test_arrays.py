from hypothesis import given
from hypothesis import strategies as st

from grading.stats.arrays import codes


@given(st.lists(st.integers(-5, 12)) | st.lists(st.integers(-(2**63), 2**63 - 1)))
def test_a_code_is_the_place_among_sorted_distinct_labels(labels):
    distinct = sorted(set(labels))
    positions, size = codes(labels)
    assert (positions.tolist(), size) == ([distinct.index(label) for label in labels], len(distinct))
