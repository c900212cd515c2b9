"""The guide's examples, run as they are written, by the real program."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.scripted_server import ScriptedServer
from tests.sites import ROOT, Site

CAPITALS = {
    "France": "Paris", "Italy": "Rome", "Japan": "Tokyo", "Kenya": "Nairobi", "Norway": "Oslo",
    "Peru": "Lima", "Portugal": "Lisbon",
}  # fmt: skip
INTERPRETERS = {"sh": ["sh", "-e", "-c"], "python": [sys.executable, "-c"]}


def examples(text):
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def attempt(site, language, code):
    command = [*INTERPRETERS[language], code]
    return subprocess.run(command, env=site.environment, cwd=site.folder, capture_output=True, text=True)


def printed_by(site, language, code):
    done = attempt(site, language, code)
    assert done.returncode == 0, code + done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_the_guide_works_with_commands_and_with_the_api(tmp_path):
    commands, api = (ROOT / "docs/guide-engineer.md").read_text().split("## With the API")
    with (
        ScriptedServer(lambda asked: CAPITALS[asked.prompt.split()[-1].rstrip("?")]) as models,
        Site(tmp_path, MODEL_URL=models.base_url(), MODEL_ID="scripted", NO_PROXY="127.0.0.1") as site,
    ):
        site.write("evalsite", f'#!/bin/sh\nexec {shlex.join(map(str, site.program))} "$@"').chmod(0o700)
        site.environment["PATH"] = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"

        printed = "".join(printed_by(site, *example) for example in examples(commands))
        assert "agreed: 16" in printed
        assert re.search(r"^terse +4\.5 +5\.0 +4\.75$", printed, re.MULTILINE)

        make_token, *script = examples(api)
        printed_by(site, *make_token)
        site.environment["SITE"] = site.serve().url
        printed = printed_by(site, "python", "\n".join(code for _, code in script))
        assert re.search(r"^terse +8 +5\.0$", printed, re.MULTILINE)

        models.script = lambda asked: "Atlantis"
        worse_build = attempt(site, *examples(commands)[-1])
        assert worse_build.returncode == 1
        assert "The gate failed" in worse_build.stderr
