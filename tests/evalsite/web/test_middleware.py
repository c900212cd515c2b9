import pytest
from django.http import StreamingHttpResponse

from evalsite.web.middleware import DownloadLengthMiddleware
from tests.building import frozen_suite, imported_run


@pytest.mark.parametrize(
    ("protocol", "has_length"), [("HTTP/1.0", True), ("HTTP/1", True), ("HTTP/1.1", False)]
)
def test_an_export_has_a_length_where_a_stream_has_no_end(protocol, has_length, project, lead, api_for):
    imported_run(frozen_suite(project, cases=3), "m")
    reply = api_for(lead).get(
        "/api/v1/projects/default/suites/demo/outputs/?format=jsonl", SERVER_PROTOCOL=protocol
    )
    body = reply.getvalue()
    assert (body.count(b"\n"), reply.get("Content-Length")) == (3, str(len(body)) if has_length else None)


def test_an_export_that_breaks_off_fails_before_any_of_it_is_sent(rf):
    def rows():
        yield b"first\n"
        raise OSError("The database went away.")

    with pytest.raises(OSError, match="went away"):
        DownloadLengthMiddleware(lambda _: StreamingHttpResponse(rows()))(
            rf.get("/", SERVER_PROTOCOL="HTTP/1.0")
        )


@pytest.mark.parametrize("path", ["/sign-in/", "/nowhere/", "/api/v1/account/"])
def test_every_reply_forbids_inline_code_and_framing(client, db, path):
    assert set(client.get(path)["Content-Security-Policy"].split("; ")) == {
        "default-src 'self'",
        "img-src 'self' data:",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
        "object-src 'none'",
    }
