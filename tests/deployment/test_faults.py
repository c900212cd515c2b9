import subprocess
import sys

import pytest

from tests.processes import descendants, eventually, is_running
from tests.servers import program
from tests.sites import ROOT, raters_at_work

pytestmark = pytest.mark.slow


def test_kill_9_amid_twenty_raters_loses_no_acknowledged_rating(site):
    tokens = site.add_queue(items=1000, raters=20)
    server = site.serve()
    family = descendants(server.pid)
    with raters_at_work([server.url], tokens) as acknowledged:
        eventually(lambda: len(acknowledged) >= 60)
        server.kill()
        eventually(lambda: not any(map(is_running, family)))

    with raters_at_work([site.serve(port=server.port).url], tokens) as after_restart:
        eventually(lambda: len(after_restart) >= 20)
    stored = site.stored_comments()
    assert set(acknowledged + after_restart) <= set(stored)
    assert len(stored) == len(set(stored))
    site.assert_verifies()


def test_a_full_disk_gives_a_clear_error_and_no_damage(site):
    """The data folder is on a small file system that only this test's processes see."""
    disk = site.folder / "disk"
    disk.mkdir()
    small_disk = [
        program("bwrap"),
        "--dev-bind",
        "/",
        "/",
        "--die-with-parent",
        "--size",
        str(32 << 20),
        "--tmpfs",
        disk,
    ]
    if subprocess.run([*small_disk, "true"], capture_output=True).returncode:
        pytest.skip("bubblewrap cannot make a file system here")
    scenario = [sys.executable, "-m", "tests.deployment.full_disk", site.folder, disk]
    done = subprocess.run([*small_disk, *scenario], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
