"""An accepted file of ratings is stored whole and once, whatever interrupts it."""

import errno
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError
from django.utils import timezone

from annotation.exchange import rating_batches
from annotation.exchange.rating_files import read_ratings
from annotation.exchange.rating_import import accept_rows, start_import
from annotation.jobs.ratings import take_up_imports
from annotation.judge_calibration.calibration import calibrate
from annotation.models.imports import RatingBatch, RatingImport
from annotation.models.queues import Item
from annotation.models.ratings import Rating
from annotation.queues.figures.progress import status_of
from annotation.queues.queue_settings import configure
from annotation.rating import arrivals
from evalsite.background.job_queue import LeaseLost, cancel, run_job
from evalsite.errors import Conflict
from evalsite.files.tables import ReadOptions
from evalsite.ledger.verification import verify
from grading.judges.score_import import import_scores
from grading.judges.versions import judge_named
from tests.rating import make_queue, rate

ROWS = [f"c{case},zebra-7b,{rater},3,3" for case in range(3) for rater in ("ana", "r2")]


@pytest.fixture
def queue(project, monkeypatch):
    monkeypatch.setattr(rating_batches, "ITEMS_PER_BATCH", 1)
    return make_queue(project, cases=3)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "ratings.csv").write_text("\n".join(["case_id,model,rater,accuracy,tone", *ROWS]))
    return path


@pytest.fixture
def job(queue, file, lead):
    return start_import(queue, ContentFile(file.read_bytes(), file.name), ReadOptions(), False, lead)


@pytest.fixture
def amid_the_second_batch(monkeypatch):
    def arrange(fault):
        settle, calls = arrivals.settle, []

        def settling(*arguments):
            calls.append(arguments)
            if len(calls) == 2:
                raise fault
            return settle(*arguments)

        monkeypatch.setattr(arrivals, "settle", settling)

    return arrange


def counts(queue):
    status = status_of(queue)
    return status.ratings, status.ratings_to_store, status.agreed


def assert_whole(queue):
    assert counts(queue) == (6, 0, 3)
    assert sorted(queue.participants.values_list("rated", flat=True)) == [3, 3]
    assert not RatingBatch.objects.exists()
    assert verify().problems == []


def test_an_interrupted_job_goes_on_and_reports_the_whole_file(queue, job, amid_the_second_batch):
    amid_the_second_batch(LeaseLost())
    run_job(job.pk)
    assert counts(queue) == (2, 4, 1)
    configure(queue, state="closed")
    run_job(job.pk)
    job.refresh_from_db()
    assert job.result == {"ratings": 6, "unchanged": 0, "left_out": 0, "late": 0, "not_needed": 0}
    assert_whole(queue)


def test_cancelling_before_the_check_ends_stores_nothing(queue, job):
    cancel(job)
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, counts(queue)) == ("cancelled", (0, 0, 0))


def test_cancelling_afterwards_does_not_leave_half(queue, job, amid_the_second_batch):
    amid_the_second_batch(LeaseLost())
    run_job(job.pk)
    cancel(job)
    run_job(job.pk)
    job.refresh_from_db()
    assert job.state == "done"
    assert_whole(queue)


def test_a_job_that_fails_is_followed_by_one_that_finishes(queue, job, amid_the_second_batch, work):
    amid_the_second_batch(OSError(errno.ENOSPC, "No space left"))
    work()
    job.refresh_from_db()
    assert "4 ratings still to store" in job.error
    for _ in range(2):
        take_up_imports()
    assert queue.project.jobs.filter(state="queued").count() == 1
    work()
    assert_whole(queue)


@pytest.mark.parametrize("finisher", ["worker", "import"])
def test_what_a_dead_command_left_is_announced_and_finished(
    queue, file, cli, amid_the_second_batch, work, capsys, engineer, client_for, finisher
):
    amid_the_second_batch(OSError(errno.ENOSPC, "No space left"))
    with pytest.raises(CommandError):
        cli("queue", "import", "q", file)
    cli("queue", "status", "q")
    assert "4 ratings still to store" in capsys.readouterr().err
    assert "4 ratings still to store" in client_for(engineer).get("/p/default/queues/q/").text
    for reader in ("scores", "agreement", "export"):
        with pytest.raises(CommandError, match="4 ratings still to store"):
            cli("queue", reader, "q")
    if finisher == "worker":
        file.unlink()
        RatingImport.objects.update(created_at=timezone.now() - timedelta(minutes=2))
        take_up_imports()
        work()
    else:
        assert cli("queue", "import", "q", file, "--json")["unchanged"] == 6
    assert_whole(queue)


def test_no_reader_of_scores_takes_half_an_import(queue, file, cli, amid_the_second_batch, engineer, api_for):
    (judged := file.with_name("judge.csv")).write_text(
        "\n".join(["case_id,model,rater,accuracy,tone", *(f"c{case},zebra-7b,j,3,3" for case in range(3))])
    )
    import_scores(queue.drawn.version.suite, queue.rubric, judged)
    amid_the_second_batch(OSError(errno.ENOSPC, "No space left"))
    with pytest.raises(CommandError):
        cli("queue", "import", "q", file)
    api = api_for(engineer)
    routes = [f"queues/q/{part}/" for part in ("scores", "merged-scores", "merged-scores/export", "export")]
    routes += ["reports/q/", "reports/q/outputs/", "reports/q/gate/?min_quality=2"]

    def statuses():
        return {route: api.get(f"/api/v1/projects/default/{route}").status_code for route in routes}

    assert statuses() == dict.fromkeys(routes, 409)
    with pytest.raises(Conflict, match="still to store"):
        calibrate(judge_named(queue.project, "j"), queue)
    cli("queue", "import", "q", file)
    assert statuses() == dict.fromkeys(routes, 200)


def test_an_import_that_died_before_it_was_accepted_is_never_stored(queue, file, work):
    accept_rows(queue, *read_ratings(queue, file))
    RatingImport.objects.update(accepted=False, created_at=timezone.now() - timedelta(days=2))
    take_up_imports()
    work()
    assert (counts(queue), RatingBatch.objects.count()) == ((0, 0, 0), 0)


def test_a_rating_made_here_after_the_check_stands_and_the_files_is_kept_uncounted(queue, file, ana):
    source = accept_rows(queue, *read_ratings(queue, file))
    rate(ana, queue, 3, 3)
    differing = rate(ana, queue, 4, 4).item
    assert rating_batches.store(source) == rating_batches.Imported(ratings=4, unchanged=1, left_out=0, late=1)
    differing.refresh_from_db()
    assert differing.evaluation.scores == {"accuracy": 3.5, "tone": 3.5}
    assert Rating.objects.get(status="late").scores == {"accuracy": 3, "tone": 3}
    assert verify().problems == []


def test_settling_reads_only_the_fields_of_items_that_were_loaded(queue, file, monkeypatch):
    """Any other field would cost a query for each item."""
    monkeypatch.setattr(Item, "refresh_from_db", lambda item, fields: pytest.fail(f"It read {fields}."))
    rating_batches.store(accept_rows(queue, *read_ratings(queue, file)))
    assert_whole(queue)
