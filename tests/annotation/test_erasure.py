from datetime import timedelta
from itertools import pairwise

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import transaction
from django.utils import timezone

from annotation.erasure import anonymise, delete_project, empty_and_delete, start_deletion
from annotation.judge_calibration.judge_setup import save_judge
from annotation.models.queues import Rater
from annotation.models.ratings import Rating
from evalsite import ledger
from evalsite.background.job_queue import LeaseLost, Progress, due_jobs, enqueue
from evalsite.errors import Conflict, Refusal
from evalsite.ledger import bulk_delete
from evalsite.ledger.verification import verify
from evalsite.models.projects import Project
from evalsite.people.links import password_link
from grading.judges.versions import amend, judge_named
from grading.models.decisions import Decision
from grading.policy.versions import policy_named
from runner.registry.candidates import add_model
from tests.building import frozen_suite, member
from tests.rating import make_queue, rate


def whole_database():
    return str([list(model._base_manager.values()) for model in apps.get_models()])


@pytest.fixture
def settled(project, ana, ben):
    queue = make_queue(project)
    rate(ana, queue, comment="A private remark")
    rate(ben, queue)
    return queue


def test_a_deleted_project_leaves_no_text_or_file_and_the_ledger_verifies(
    cli, project, settled, outsider, settings, tmp_path
):
    settings.MEDIA_ROOT = tmp_path
    other = Project.objects.get(name="elsewhere")
    make_queue(other, "kept", models=("lynx",))
    for owner in (project, other):
        default_storage.save(f"attachments/{owner.pk}/original/a.png", ContentFile(b"x"))
    with pytest.raises(CommandError, match="--yes"):
        cli("erase", "project", "default")

    assert cli("erase", "project", "default", "--yes", "--json")["files"] == 1
    left = whole_database()
    assert "zebra" not in left
    assert "private remark" not in left
    assert "lynx" in left
    assert [path.name for path in (tmp_path / "attachments").iterdir()] == [str(other.pk)]
    assert verify().problems == []


def test_a_project_is_shut_at_once_and_deleted_in_small_steps_that_each_verify(
    project, settled, ana, client_for, monkeypatch
):
    class Watch(Progress):
        def __call__(self, done, total=None, note=""):
            assert verify().problems == []
            if note == "Deleting rows":
                reached.append(done)

    monkeypatch.setattr(bulk_delete, "BATCH", 1)
    enqueue("any", project, title="Not yet begun")
    reached = [0]
    start_deletion(project)
    assert client_for(ana).get("/p/default/").status_code == 404
    assert [job.kind for job in due_jobs()] == ["project.delete"]
    successor = Project.objects.create(name="default")

    rows = empty_and_delete(project.pk, Watch(), None).rows
    assert max(after - before for before, after in pairwise([*reached, rows])) == 1
    assert (Project.objects.get(), Rating.objects.count(), verify().problems) == (successor, 0, [])


def test_a_project_with_no_members_verifies_when_its_deletion_is_cut_short(project):
    class Stop(Progress):
        def __call__(self, done, total=None, note=""):
            if note == "Deleting rows":
                raise LeaseLost

    version = frozen_suite(project)
    start_deletion(project)
    with pytest.raises(LeaseLost):
        empty_and_delete(project.pk, Stop(), None)
    assert (version.entries.count(), verify().problems) == (0, [])


def test_a_project_with_work_under_way_is_not_deleted(project):
    enqueue("any", project, title="Import")
    project.jobs.update(state="running", lease_until=timezone.now() + timedelta(minutes=1))
    with pytest.raises(Conflict, match="Import"):
        delete_project(project)


def test_only_the_administrator_erases_and_only_after_typing_the_name(
    client_for, administrator, lead, ana, work
):
    for url, name in ((f"/people/{ana.pk}/anonymise/", "ana"), ("/p/default/delete/", "default")):
        assert client_for(lead).post(url, {"confirm": name}).status_code == 403
        assert "not the name" in client_for(administrator).post(url, {"confirm": "yes"}).text
        assert client_for(administrator).post(url, {"confirm": name}).status_code == 302
    ana.refresh_from_db()
    assert ana.username.startswith("anonymous-")
    work()
    assert not Project.objects.exists()


def test_an_anonymised_person_loses_name_and_access_but_their_ratings_count(
    cli, project, ben, api_for, client_for
):
    person = member(project, "wombat")
    person.email = "wombat@example.org"
    person.save()
    password_link(person)
    queue = make_queue(project)
    rate(person, queue)
    rate(ben, queue)
    api, browser = api_for(person), client_for(person)

    cli("erase", "person", "wombat", "--yes")
    assert "wombat" not in whole_database()
    assert not person.links.exists()
    assert api.get("/api/v1/projects/default/rubrics/").status_code == 401
    assert browser.get("/account/").status_code == 302
    assert Rating.objects.counted().count() == 2
    assert verify().problems == []


def test_a_rater_from_a_file_can_be_anonymised(cli, project):
    Rater.objects.create(project=project, name="wombat")
    assert cli("erase", "rater", "wombat", "--yes", "--json")["name"] == Rater.objects.get().name != "wombat"


def test_the_last_administrator_stays(administrator):
    with pytest.raises(Refusal, match="only administrator"):
        anonymise(administrator)


def test_a_name_goes_from_judges_and_saved_decisions(cli, project, ben):
    person = member(project, "wombat")
    queue = make_queue(project, guidelines="Ask Wombat if unsure.")
    rate(person, queue)
    rate(ben, queue)
    add_model(project, "m", base_url="http://127.0.0.1:1/v1", model="m")
    judge = save_judge(project, "j", model="m", queue="q", instructions="Score as wombat does.")
    fixture = {"name": "Wombat's", "prompt": "Hi", "output": "Hi, wombat", "expect": {"tone": 5}}
    amend(judge, "fixtures_set", fixtures=[fixture])
    version, policy = queue.drawn.version, policy_named(project)
    policy.save()
    texts = dict.fromkeys(("reasoning", "data_terms", "deployment", "vendor"), "Wombat checked this.")
    decision = Decision.objects.create(version=version, policy=policy, evaluations=[], report={}, **texts)
    with transaction.atomic():
        ledger.record(project.pk, "decision.saved", [policy, decision])

    name = cli("erase", "person", "wombat", "--yes", "--json")["name"]
    assert "wombat" not in whole_database().lower()
    assert judge_named(project, "j").spec.instructions == f"Score as {name} does."
    assert verify().problems == []


def test_an_old_file_does_not_bring_an_erased_rater_back_as_a_second_reviewer(cli, project, tmp_path):
    queue = make_queue(project, cases=3, models=["m"])
    keys = list(queue.items.values_list("case__key", flat=True))

    def import_as(rater, *scores):
        rows = [f"{key},m,{rater},{score},3,From {rater}" for key, score in zip(keys, scores, strict=False)]
        (file := tmp_path / "r.csv").write_text(
            "\n".join(["case_id,model,rater,accuracy,tone,comment", *rows])
        )
        return cli("queue", "import", "q", file, "--json")["ratings"]

    import_as("wombat", 1, 2)
    name = cli("erase", "rater", "wombat", "--yes", "--json")["name"]
    # The same file, a part of it, and one that has grown since.
    for scores in [(1, 2), (1,), (1, 2, 3)]:
        with pytest.raises(CommandError, match=f"those of {name}") as refusal:
            import_as("wombat", *scores)
        assert "wombat" not in str(refusal.value) + whole_database().lower()
    assert (import_as(name, 1, 2, 3), import_as("numbat", 1, 3)) == (1, 2)
    member(project, "quokka")
    assert import_as("quokka", 1, 2, 3) == 3


def test_a_new_rater_who_merely_agrees_with_an_erased_one_is_let_in(cli, project, tmp_path):
    keys = list(make_queue(project, cases=6, models=["m"]).items.values_list("case__key", flat=True))

    def import_by(**counts):
        rows = [f"{key},m,{rater},4,3" for rater, count in counts.items() for key in keys[:count]]
        (file := tmp_path / "r.csv").write_text("\n".join(["case_id,model,rater,accuracy,tone", *rows]))
        return cli("queue", "import", "q", file, "--json")["ratings"]

    import_by(wombat=1)
    name = cli("erase", "rater", "wombat", "--yes", "--json")["name"]
    assert import_by(numbat=6) == 6
    # The line is that of the closest match, and once that rater has the made-up name no one else can be them.
    with pytest.raises(CommandError, match="Line 4:"):
        import_by(quokka=2, wombat=1)
    assert import_by(quokka=2, **{name: 1}) == 2
