import fcntl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from django.db import connection, transaction

from evalsite.db.sqlite import turns
from evalsite.models.projects import Project
from tests.processes import eventually


def is_held(path):
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.sqlite
def test_a_waiting_writer_goes_before_the_next_batch_of_a_long_one(transactional_db, monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 120)

    def write(name):
        with transaction.atomic():
            Project.objects.create(name=name)
        connection.close()

    with transaction.atomic():
        Project.objects.create(name="first-batch")
        rater = threading.Thread(target=write, args=["rating"])
        rater.start()
        eventually(turns.next_thread.locked)
    write("second-batch")
    rater.join()
    assert [project.name for project in Project.objects.order_by("pk")] == [
        "first-batch",
        "rating",
        "second-batch",
    ]


def test_a_turn_that_is_never_given_up_stops_no_one(tmp_path, monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 0.02)
    path = tmp_path / "lock"

    def pass_through(number):
        with ExitStack() as writing, turns.turn(path, writing):
            return number

    with path.open("w") as suspended, ThreadPoolExecutor(3) as pool:
        fcntl.flock(suspended, fcntl.LOCK_EX)
        assert list(pool.map(pass_through, range(3))) == [0, 1, 2]
        assert is_held(path)


def test_another_process_can_take_the_next_turn_during_a_transaction(tmp_path):
    with ExitStack() as writing:
        with turns.turn(tmp_path / "lock", writing):
            assert is_held(tmp_path / "lock")
        assert not is_held(tmp_path / "lock")


def test_a_failure_gives_the_turn_up(tmp_path):
    with pytest.raises(KeyError), turns.turn(tmp_path / "lock", ExitStack()):
        raise KeyError
    assert not is_held(tmp_path / "lock")
    assert not turns.next_thread.locked()
    assert not turns._writing_thread.locked()


@pytest.mark.sqlite
@pytest.mark.parametrize("rolls_back", [False, True])
def test_the_end_of_a_transaction_wakes_the_next_thread(transactional_db, rolls_back):
    with transaction.atomic():
        assert turns._writing_thread.locked()
        transaction.set_rollback(rolls_back)
    assert not turns._writing_thread.locked()


def test_other_processes_can_see_when_a_transaction_ends(tmp_path):
    with ExitStack() as writing:
        with turns.turn(tmp_path / "lock", writing):
            pass
        assert is_held(tmp_path / "lock.held")
    assert not is_held(tmp_path / "lock.held")


@pytest.mark.parametrize(
    ("shares_turns", "seconds", "kept"), [(True, 120, True), (True, 0, False), (False, 120, False)]
)
def test_raters_in_line_share_one_turn_for_a_while(tmp_path, monkeypatch, shares_turns, seconds, kept):
    monkeypatch.setattr(turns, "line", turns.WaitingLine(shares_turns))
    monkeypatch.setattr(turns, "SHARED_SECONDS", seconds)
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 120)
    path = tmp_path / "lock"

    def write():
        with ExitStack() as writing, turns.turn(path, writing):
            pass

    second = threading.Thread(target=write)
    with ExitStack() as writing:
        with turns.turn(path, writing):
            second.start()
            eventually(lambda: len(turns.line.threads) == 2)
        assert is_held(path) == kept
    second.join()
    assert not is_held(path)
