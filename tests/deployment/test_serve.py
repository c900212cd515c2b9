import signal
import sqlite3
from contextlib import closing

import httpx
import pytest

from tests.processes import descendants, eventually, is_running
from tests.sites import Site, api_client, health, submit_form

pytestmark = pytest.mark.slow
PASSWORD = dict.fromkeys(("new_password1", "new_password2"), "tamarind-lantern")


def verification_by_the_worker(url, token):
    with api_client(url, token) as api:
        job = api.post("projects/default/audit/verify/").json()
        return eventually(lambda: api.get(f"projects/default/jobs/{job['id']}/").json()["result"])


def test_a_first_start_gives_a_working_site_that_outlives_its_children_and_leaves_none(site):
    server = site.serve()
    (link,) = site.printed(r"http://\S+/link/\S+")
    with httpx.Client(follow_redirects=True, trust_env=False) as browser:
        assert "root" in submit_form(browser, link, username="root", **PASSWORD).text
        assert browser.get(f"{server.url}/static/site.css").headers["Content-Type"].startswith("text/css")
    person = site.run("user", "add", "dee", "--role", "lead")
    assert person["invite_url"].startswith(server.url)

    second = site.attempt("serve", "--port", server.port)
    assert second.returncode == 1
    assert "Address already in use" in second.stderr

    first_family = descendants(server.pid)
    for child in first_family:
        if child.ppid() == server.pid and "-m" in child.cmdline():
            child.kill()
    eventually(lambda: not any(map(is_running, first_family)))
    eventually(lambda: health(server.url))
    assert verification_by_the_worker(server.url, person["token"])["ok"]

    family = descendants(server.pid)
    server.send_signal(signal.SIGINT)
    assert server.wait() == 0
    eventually(lambda: not any(map(is_running, family)))
    assert "Traceback" not in site.log.read_text()
    site.assert_verifies()


def test_serve_upgrades_after_a_backup_from_which_the_old_data_restores(site, tmp_path):
    site.run("user", "add", "dee", "--role", "lead")
    assert site.attempt("migrate", "axes", "0005").returncode == 0
    assert "Run `evalsite upgrade`" in site.attempt("user", "list").stderr

    site.serve("--no-worker")
    (backup,) = site.printed(r"after a backup to (\S+)")
    with Site(tmp_path / "restored") as restored:
        restored.run("restore", backup)
        people, audit = restored.run_all(["user", "list"], ["audit", "verify"])
    assert ([person["name"] for person in people["people"]], audit["ok"]) == (["dee"], True)
    with closing(sqlite3.connect(site.folder / "home/evalsite.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM axes_accessfailurelog").fetchone() == (0,)


def test_help_lists_every_command_and_touches_no_data(site):
    listed = site.attempt("--help").stdout.split("\n\n")[2].splitlines()
    described = dict(line.split(maxsplit=1) for line in listed)
    assert {"audit", "backup", "outputs", "restore", "serve", "user", "worker"} <= described.keys()
    assert not (site.folder / "home").exists()
