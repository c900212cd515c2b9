from datetime import UTC, datetime, timedelta, timezone

from evalsite.text.hashes import spelt_value, spelt_values
from evalsite.text.time_batches import all_in_utc, written_times

MIDNIGHT = datetime(2026, 1, 1, tzinfo=UTC)
MICROSECONDS = (-1, 0, 1, 10, 999_999, 1_000_000, 1_000_001, 5, 0, 86_400_000_005, -1_000_000)
TIMES = [MIDNIGHT + timedelta(microseconds=each) for each in MICROSECONDS]


def test_times_are_written_as_python_writes_them_in_any_order():
    times = [*TIMES, datetime.max.replace(tzinfo=UTC), datetime.min.replace(tzinfo=UTC)]
    assert written_times(times) == [str(time.replace(tzinfo=None)) for time in times]


def test_the_ledger_spells_a_column_of_times_as_it_spells_each():
    for times in (TIMES, [*TIMES, MIDNIGHT.astimezone(timezone(timedelta(hours=2)))], [*TIMES, None]):
        assert spelt_values(3, times) == [spelt_value(3, time) for time in times]


def test_a_missing_time_or_one_without_a_zone_is_not_in_utc():
    assert all_in_utc(TIMES)
    assert not all_in_utc([MIDNIGHT, None])
    assert not all_in_utc([MIDNIGHT.replace(tzinfo=None)])
