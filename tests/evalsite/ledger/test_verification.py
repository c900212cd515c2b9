from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError
from django.db import connection, transaction

from annotation.erasure import anonymise, delete_project
from annotation.models.ratings import Rating
from evalsite import ledger
from evalsite.data_folder import secret
from evalsite.errors import Refusal
from evalsite.ledger import seals
from evalsite.ledger.events import FEW_ROWS, row_hash, row_hashes
from evalsite.ledger.seals import chain_head, seal_events
from evalsite.ledger.verification import verify
from evalsite.models.ledger import Event, Seal
from grading.models.evaluations import Evaluation
from runner.models.runs import Output
from tests.building import frozen_suite, imported_run, member
from tests.rating import make_queue, rate


@pytest.fixture
def rated(project, ana, ben):
    """One settled item of two, in several seals."""
    queue = make_queue(project, cases=2)
    for rater in (ana, ben):
        seal_events()
        rate(rater, queue, 3, 4)
    seal_events()
    return queue


def sql(statement, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)


def found(head=""):
    return [(problem.kind, problem.table, int(problem.row)) for problem in verify(head).problems]


def its_item(queue, model):
    """The settled item is named too once it has no current evaluation."""
    return [("inconsistent", "annotation_item", queue.items.get(state="settled").pk)] * (model is Evaluation)


def copy_row(model, pk, new_pk, **changes):
    columns = [field.column for field in model._meta.concrete_fields]
    values = [str({"id": new_pk, **changes}.get(name, f'"{name}"')) for name in columns]
    table, names = model._meta.db_table, ", ".join(f'"{name}"' for name in columns)
    sql(f"INSERT INTO {table} ({names}) SELECT {', '.join(values)} FROM {table} WHERE id = %s", pk)


def test_honest_use_verifies(rated, cli):
    result = cli("audit", "verify", "--json")
    assert (result["ok"], result["problems"], result["unsealed"]) == (True, [], 0)
    assert result["head"] == cli("audit", "head", "--json")["head"]


@pytest.mark.parametrize(
    "values",
    [
        [None],
        [0, False, ""],
        [1, True, 1.0],
        [0, -7],
        [True, False],
        ["", "é;"],
        [{"a": 1}, {"a": True}, {}, None],
        [{"a": 1}, {}],
        [{"b": [4.0, "é"], "a": 0.5}, {1: None}],
    ],
)
def test_rows_hash_alike_in_a_batch_and_alone(values):
    rows = [Output(cost=value, repeat=None, text="é") for value in values * FEW_ROWS]
    assert row_hashes(rows) == list(map(row_hash, rows))


def test_values_hash_alike_before_and_after_the_database(project):
    calls = [{"z": 1e22, "a": [1e-7, -0.0, 4.0, 2**70, None], "é": "😀\u2028"}]
    imported_run(frozen_suite(project), "m", tool_calls=calls, latency_ms=12, cost=0.1 + 0.2, text="007\r\n")
    assert found() == []


@pytest.mark.parametrize(
    ("model", "change"),
    [
        (Rating, "scores = '{\"accuracy\": 5}'"),
        (Output, "text = 'better'"),
        (Evaluation, '"current" = false'),
    ],
)
def test_an_edit_in_sql_is_named(rated, cli, model, change):
    table, pk = model._meta.db_table, model.objects.last().pk
    sql(f"UPDATE {table} SET {change} WHERE id = %s", pk)
    assert found() == [("edited", table, pk), *its_item(rated, model)]
    with pytest.raises(CommandError, match=f"{pk} .table {table}. was changed") as refusal:
        cli("audit", "verify")
    assert refusal.value.returncode == 1


@pytest.mark.parametrize("model", [Rating, Output, Evaluation])
def test_a_deletion_in_sql_is_named(rated, project, model):
    imported_run(frozen_suite(project, "unrated", 1), "m")
    table, pk = model._meta.db_table, model.objects.last().pk
    with transaction.atomic():
        sql(f"DELETE FROM {table} WHERE id = %s", pk)
        assert found() == [("deleted", table, pk), *its_item(rated, model)]
        transaction.set_rollback(True)


@pytest.mark.parametrize(
    ("model", "changes"),
    [(Rating, {"status": "'late'"}), (Output, {"repeat": 2}), (Evaluation, {"current": "false"})],
)
def test_an_insertion_in_sql_is_named(rated, model, changes):
    copy_row(model, model.objects.last().pk, 10**6, **changes)
    assert found() == [("inserted", model._meta.db_table, 10**6)]


def test_an_edit_cannot_be_covered_by_a_new_event_even_once_that_is_sealed(rated, project):
    Output.objects.update(text="better")
    rows = {"runner.output": {str(output.pk): row_hash(output) for output in Output.objects.all()}}
    event = Event.objects.create(
        project_id=project.pk, action="x", rows=rows, signature=Event.objects.last().signature[:-1]
    )
    seal_events()
    assert found() == [("forged", "evalsite_event", event.pk)]


def test_a_role_cannot_be_brought_back_by_copying_its_old_event(project, ana, cli):
    was_evaluator = Event.objects.last()
    cli("user", "role", "ana", "--role", "lead")
    ana.memberships.update(role="evaluator")
    copy_row(Event, was_evaluator.pk, 10**6, seal="NULL")
    assert found() == [("replayed", "evalsite_event", 10**6)]


def test_a_row_deleted_with_its_event_breaks_the_seal(rated, project):
    member(project, "dee").memberships.all().delete()
    seal_events()
    Event.objects.last().delete()
    assert found() == [("broken", "evalsite_seal", Seal.objects.count())]


def test_a_missing_seal_is_named(rated):
    Seal.objects.filter(number=2).delete()
    assert found() == [("broken", "evalsite_seal", 3), ("deleted", "evalsite_seal", 2)]


def test_a_cut_tail_shows_only_against_a_saved_head(rated, project):
    earlier = chain_head()
    member(project, "dee").memberships.all().delete()
    saved = chain_head()
    Event.objects.last().delete()
    Seal.objects.last().delete()
    assert found() == found(earlier) == []
    assert found(saved) == [("head_missing", "evalsite_seal", 4)]
    with pytest.raises(Refusal, match="Copy it whole"):
        verify(saved[:20])


def test_a_new_key_signs_while_the_old_one_still_verifies(rated, project, monkeypatch):
    monkeypatch.setenv("EVALSITE_LEDGER_KEY", f"new-key {secret('ledger')}")
    member(project, "dee")
    assert found() == []
    monkeypatch.setenv("EVALSITE_LEDGER_KEY", "new-key")
    assert found() == [("unknown_key", "evalsite_event", Event.objects.first().pk)]


def test_erasure_still_verifies_and_spares_other_projects(rated, project, ana, outsider):
    anonymise(ana)
    delete_project(project)
    assert found() == []
    pk = outsider.memberships.get().pk
    outsider.memberships.all().delete()
    assert found() == [("deleted", "evalsite_membership", pk)]


def test_an_event_that_commits_late_is_still_sealed(rated):
    late = Event.objects.first()
    Event.objects.all().delete()
    Seal.objects.all().delete()
    ledger.record(None, "later id")
    seal_events()
    late.seal = None
    late.save()
    seal_events()
    assert [*Event.objects.order_by("pk").values_list("seal", flat=True)] == [2, 1]


def test_recording_is_one_insert(rated, django_assert_num_queries):
    rows = [*Rating.objects.all(), *Evaluation.objects.all()]
    with django_assert_num_queries(1):
        ledger.record(rated.project_id, "rating.added", rows)


def test_a_sealer_whose_number_was_taken_uses_the_next_and_has_no_statement_refused(project, monkeypatch):
    member(project, "eve")
    seal_events()
    taken = seals.newest_seal()
    member(project, "dee")
    answers, refused = iter([None, taken]), []
    monkeypatch.setattr(seals, "newest_seal", lambda: next(answers))

    def watch(execute, sql, *rest):
        refused.append(sql)
        result = execute(sql, *rest)
        refused.pop()
        return result

    with connection.execute_wrapper(watch):
        seal_events()
    assert (taken.number, Seal.objects.count(), refused) == (1, 2, [])
    assert (verify().ok, verify().unsealed) == (True, 0)


def test_writers_sealers_and_verifiers_at_once(transactional_db, project, monkeypatch):
    monkeypatch.setattr(seals, "BATCH", 3)

    def write_seal_and_verify(number):
        try:
            for turn in range(5):
                imported_run(frozen_suite(project, f"suite {number}.{turn}", 2), "m")
                seal_events()
                assert found() == []
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write_seal_and_verify, range(6)))
    result = verify()
    assert (result.ok, result.unsealed) == (True, 0)
    assert sum(Seal.objects.values_list("events", flat=True)) == result.events >= 60
