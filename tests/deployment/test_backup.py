import zipfile

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.media_files import image
from tests.processes import eventually
from tests.servers import postgres_server
from tests.sites import Site, api_client, raters_at_work

pytestmark = pytest.mark.slow


@pytest.fixture
def s3():
    """The variables for a bucket on a loopback S3 server."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    boto3.client("s3", "us-east-1", endpoint_url=url, **keys).create_bucket(Bucket="media")
    yield {
        "EVALSITE_S3_BUCKET": "media/site",
        "AWS_ENDPOINT_URL": url,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        **{name.upper(): value for name, value in keys.items()},
    }
    server.stop()


def add_picture_suite(site):
    (site.folder / "picture.png").write_bytes(image())
    site.write(
        "cases.jsonl", [{"case_id": "c", "prompt": "Which colour? 色 😀", "attachments": ["picture.png"]}]
    )
    suite = site.write("suite.yaml", "{name: pictures, version: '1', cases: cases.jsonl}")
    return site.run_all(["suite", "add", suite], ["user", "add", "dee", "--role", "lead"], ["audit", "head"])


def entries(backup, folder):
    with zipfile.ZipFile(backup) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.startswith(folder)}


def test_a_backup_under_load_moves_whole_to_postgresql_and_s3_and_back(site, tmp_path, s3):
    tokens = site.add_queue(items=600, raters=4)
    _, lead, saved = add_picture_suite(site)
    first, second = tmp_path / "sqlite.zip", tmp_path / "postgres.zip"
    server = site.serve()
    with raters_at_work([server.url], tokens, pause=0.05) as acknowledged:
        eventually(lambda: len(acknowledged) >= 10)
        before = set(acknowledged)
        assert site.run("backup", first)["files"] > 0
    server.kill()
    assert first.stat().st_mode & 0o777 == 0o600
    files = entries(first, "files/")
    name = next(iter(files))

    with postgres_server() as postgres, Site(tmp_path / "moved", DATABASE_URL=postgres.url, **s3) as moved:
        moved.run("restore", first)
        assert moved.run("audit", "verify", "--head", saved["head"])["ok"]
        url = moved.serve("--no-worker").url
        with api_client(url, lead["token"]) as api:
            assert (
                api.get(f"projects/default/attachments/{name.rpartition('/')[2]}?original=true").content
                == image()
            )
        with raters_at_work([url], tokens, pause=0.05) as afterwards:
            eventually(lambda: len(afterwards) >= 10)
            before |= set(afterwards)
            moved.run("backup", second)
        assert not (moved.folder / "home/files").exists()
    assert entries(second, "files/") == files

    with Site(tmp_path / "back") as back:
        back.run("restore", second)
        assert before <= set(back.stored_comments())
        back.assert_verifies()


def test_restore_loses_nothing(site, tmp_path):
    backup, damaged, notes = tmp_path / "site.zip", tmp_path / "damaged.zip", site.write("notes.txt", "Mine")
    site.run_all(
        ["user", "add", "dee", "--role", "lead"],
        *[["backup", backup]] * 2,
        ["user", "add", "eli", "--role", "lead"],
    )
    with zipfile.ZipFile(damaged, "w") as archive:
        for name, content in entries(backup, "").items():
            # Its checksums are sound, so the loss shows only once the old tables have been dropped.
            archive.writestr(name, content.splitlines()[0] if "evalsite_event" in name else content)
    for arguments, reason in [
        (["restore", backup], "already holds data"),
        (["restore", damaged, "--replace"], "nothing was restored"),
        (["restore", notes], "not a whole Evalsite backup"),
        (["backup", notes], "left alone"),
    ]:
        refused = site.attempt(*arguments)
        assert (refused.returncode, reason in refused.stderr, "Traceback" in refused.stderr) == (
            1,
            True,
            False,
        ), refused

    with Site(tmp_path / "mistyped") as other:
        assert "not a backup of this site" in other.attempt("backup", backup).stderr

    kept, _, restored, audit = site.run_all(
        ["user", "list"], ["restore", backup, "--replace"], ["user", "list"], ["audit", "verify"]
    )
    assert (len(kept["people"]), len(restored["people"]), audit["ok"]) == (2, 1, True)
    saved = max((site.folder / "home/backups").iterdir())
    assert b'"eli"' in entries(saved, "tables/")["tables/evalsite_user.jsonl"]
