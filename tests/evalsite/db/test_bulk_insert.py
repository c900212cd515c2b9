from datetime import UTC, datetime, timedelta, timezone

import pytest
from django.db import IntegrityError

from evalsite.db.bulk_insert import (
    LONGEST_STATEMENT,
    MANY_ROWS,
    defaults_of,
    insert_columns,
    insert_rows,
    loaded_rows,
    ready_columns,
    row_maker,
    update_rows,
)
from evalsite.db.columns import columns_with
from evalsite.models.ledger import Event
from evalsite.models.projects import Project

START = datetime(2026, 1, 1, tzinfo=UTC)


def stored():
    return list(
        Event.objects.filter(action="test").order_by("pk").values_list("pk", "seal", "rows", "created_at")
    )


def held(events):
    return [(event.pk, event.seal, event.rows, event.created_at) for event in events]


def test_rows_of_several_statements_get_their_own_ids_and_values(db):
    make = row_maker(Event)
    events = [
        make(
            {"action": "test", "seal": n or None, "rows": {"é": n}, "created_at": START + timedelta(0, 0, n)}
        )
        for n in range(LONGEST_STATEMENT + 7)
    ]
    insert_rows(events)
    assert stored() == held(events)

    for event in events[:2]:
        event.seal, event.rows, event.created_at, event.action = None, [], START - timedelta(1), "unsaved"
    update_rows(events[:2], ["seal", "rows", "created_at"])
    assert stored() == held(events)

    for n, event in enumerate(events):
        event.seal, event.rows, event.created_at = (
            n % 2 or None,
            {"n": [1, True][n % 2]},
            START + timedelta(n),
        )
    update_rows(events, ["seal", "rows", "created_at"])
    assert repr(stored()) == repr(held(events))
    loaded = loaded_rows(Event.objects.filter(action="test").order_by("pk"))
    assert (loaded, held(loaded)) == (events, held(events))


@pytest.mark.parametrize("count", [2, MANY_ROWS])
def test_awkward_values_are_stored_alike_however_many_the_rows(db, count):
    text = "a\tb\r\n\\N \\.\n'%s\""
    events = [Event(action="test", seal=4.0, signature=text, rows={text: None}) for _ in range(count)]
    insert_rows(events)
    later = Event.objects.create(action="later", rows={})
    assert stored() == held(events)
    assert Event.objects.filter(signature=text).count() == count
    assert later.pk > events[-1].pk


def test_a_time_is_stored_as_django_stores_it_in_any_zone(db):
    times = [START, START + timedelta(0, 0, 1), START.astimezone(timezone(timedelta(hours=-3)))]
    insert_rows([Event(action="test", rows={}, created_at=time) for time in times])
    assert [Event.objects.filter(created_at=time).count() for time in times] == [2, 1, 2]


@pytest.mark.parametrize("count", [2, MANY_ROWS])
def test_a_broken_constraint_raises_the_usual_error(db, count):
    with pytest.raises(IntegrityError):
        insert_rows([Project(name="same") for _ in range(count)])


@pytest.mark.parametrize("count", [2, MANY_ROWS])
def test_rows_saved_as_columns_take_the_defaults_of_what_they_leave_out(db, count):
    rows = [{"rows": {"n": n}} | ({"seal": n} if n % 2 else {}) for n in range(count)]
    columns = columns_with(defaults_of(Event) | {"action": "test", "created_at": START}, rows)
    ids = insert_columns(Event, ready_columns(Event, columns))
    assert stored() == [(pk, n if n % 2 else None, {"n": n}, START) for n, pk in enumerate(ids)]


def test_a_field_that_was_not_loaded_is_read_when_it_is_wanted(db):
    insert_rows([Event(action="test", seal=4, rows={"n": 1})])
    [event] = loaded_rows(Event.objects.filter(action="test"), only=["seal"])
    assert "rows" in event.get_deferred_fields()
    assert (event.seal, event.rows) == (4, {"n": 1})
