"""Fill the disk under a running site, then free it. Run by test_faults.py, with the folder of a small disk."""

import shutil
import sys
from pathlib import Path

from tests.sites import Site, api_client


def rate_until_refused(api, acknowledged, limit):
    for _ in range(limit):
        reply = api.post("projects/default/queues/q/claim/")
        if reply.is_success:
            token = reply.json()["assignment"]
            reply = api.post(
                f"assignments/{token}/rating/", json={"scores": {"accuracy": 3, "tone": 3}, "comment": token}
            )
        if not reply.is_success:
            return reply
        acknowledged.append(token)
    return None


def main(folder, disk):
    with Site(folder, EVALSITE_HOME=str(disk / "home")) as site:
        (token,) = site.add_queue(items=500, raters=1)
        rows = [{"prompt": f"{i}?", "model": "big", "output": "word " * 2000} for i in range(500)]
        big_import = ["outputs", "import", site.write("big.jsonl", rows), "--suite", "big"]
        acknowledged = []
        with api_client(site.serve().url, token) as api:
            assert rate_until_refused(api, acknowledged, 2) is None
            filler = disk / "filler"
            filler.write_bytes(bytes(shutil.disk_usage(disk).free - 50_000))

            for command in (big_import, ["backup", disk / "site.zip"]):
                refused = site.attempt(*command)
                assert refused.returncode == 1, refused
                assert "disk is full" in refused.stderr, refused.stderr
                assert "Traceback" not in refused.stderr, refused.stderr
            assert not (disk / "site.zip").exists()
            refused = rate_until_refused(api, acknowledged, 400)
            assert refused.status_code == 507, refused.text
            assert "disk is full" in refused.json()["detail"]

            filler.unlink()
            assert rate_until_refused(api, acknowledged, 2) is None
        assert site.stored_comments() == sorted(acknowledged)
        assert site.run(*big_import)["outputs"] == 500
        site.assert_verifies()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
