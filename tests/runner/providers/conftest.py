import pytest

from runner.providers.retries import with_retries
from runner.providers.sending import open_client, send
from runner.providers.shapes import Address, Request
from tests.scripted_server import ScriptedServer, in_turn


@pytest.fixture(scope="module")
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def ask(server):
    """Make one call, with retries, to a server that gives these answers. Waits are noted, not slept."""
    server.requests.clear()

    def ask(*answers, provider="openai", address=None, **settings):
        server.script = in_turn(*answers)
        where = Address(
            **{"provider": provider, "base_url": server.base_url(provider), "model": "m"} | (address or {})
        )
        request = Request(**{"messages": [{"role": "user", "content": "Capital of France?"}]} | settings)
        with open_client() as client:
            return with_retries(lambda: send(client, where, request), 2, ask.waits.append)

    ask.waits = []
    return ask
