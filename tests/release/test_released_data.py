"""A data folder made by the released version opens in this one, and says the same."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.release.figures import changes, read_figures
from tests.sites import Site

HERE = Path(__file__).parent


@pytest.mark.slow
def test_the_released_data_folder_upgrades_verifies_and_keeps_its_figures(tmp_path):
    with Site(tmp_path) as site, tarfile.open(HERE / "home.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
        # A backup reads every column, and so finds a model that was changed without a migration.
        _, verified, _ = site.run_all(["upgrade"], ["audit", "verify"], ["backup", tmp_path / "backup.zip"])
        assert verified["ok"]
        assert verified["rows"] > 1000
        released = json.loads((HERE / "figures.json").read_text())
        assert list(changes(released, read_figures(site, list(released)))) == []


@pytest.mark.parametrize(
    ("later", "found"),
    [
        ({"models": [{"score": 0.5 + 1e-12, "new": 1}], "why": "Now it reads otherwise.", "more": 2}, []),
        (
            {"models": [{"score": 0.51}], "why": "It is a sentence."},
            [".models[0].score was 0.5, and is 0.51"],
        ),
        (
            {"models": [{"score": None}], "why": "It is a sentence."},
            [".models[0].score was 0.5, and is None"],
        ),
        ({"models": []}, [".models had 1 entries, and has 0", ".why is gone"]),
    ],
)
def test_new_keys_and_wording_pass_and_other_figures_do_not(later, found):
    assert list(changes({"models": [{"score": 0.5}], "why": "It is a sentence."}, later)) == found
