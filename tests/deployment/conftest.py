import pytest

from tests.sites import Site


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "site") as site:
        yield site
        print(site.log.read_text())
