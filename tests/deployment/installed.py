"""What an installed copy must do. It needs a package index, so `make check-package` names this file."""

import os
import re
from pathlib import Path

import httpx

from suites.builtin.catalogue import load
from tests.perfect_model import case_finder, perfect_answer
from tests.scripted_server import ScriptedServer
from tests.sites import Site


def test_the_demo_serves_styled_pages_and_a_built_in_suite_runs(tmp_path):
    program = Path(os.environ["INSTALLED_EVALSITE"])
    with (
        Site(tmp_path, program=[program]) as site,
        httpx.Client(follow_redirects=True, trust_env=False) as browser,
    ):
        server = site.serve(command="demo")
        page = browser.get(site.printed(r"http://\S+/link/\S+")[0]).raise_for_status()
        assert "/account/" in page.text
        assets = re.findall(r'"(/static/[^"]+)"', page.text)
        assert "/static/site.css" in assets
        for asset in assets:
            browser.get(server.url + asset).raise_for_status()

        site.environment["EVALSITE_HOME"] += "/demo"
        suite, find = load("nullschema"), case_finder("nullschema")
        with ScriptedServer(lambda asked: perfect_answer(suite, find(asked))) as model:
            own = ["--project", "installed"]
            site.run("suite", "add", "builtin:nullschema", *own)
            site.run("model", "add", "m", "--base-url", model.base_url(), "--model", "m", *own)
            (run,) = site.run("run", "start", "nullschema", "--model", "m", "--wait", *own)["runs"]
        assert (run["valid"], run["coverage"]) == (True, 1)
        assert {metric["value"] for metric in run["metrics"].values()} == {1}
        site.assert_verifies()
