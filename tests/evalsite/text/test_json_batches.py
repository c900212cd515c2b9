import json

import pytest

from evalsite.text.json_batches import BETWEEN, encode_each


@pytest.mark.parametrize("separators", [None, (",", ":")])
@pytest.mark.parametrize(
    "values",
    [
        [],
        [[]],
        [None, {"é": [1, 2.0, True]}, "a, b", [[], {}]],
        [BETWEEN, BETWEEN],
        [[1, BETWEEN, 2], 3],
        [{BETWEEN: f'"{BETWEEN}'}, r'", "\u0000", "'],
    ],
)
def test_values_are_written_together_as_they_are_alone(values, separators):
    encoder = json.JSONEncoder(separators=separators)
    assert encode_each(encoder, values) == list(map(encoder.encode, values))
