"""What applies to every request."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from ipaddress import ip_address
from tempfile import TemporaryFile
from typing import cast
from wsgiref.util import FileWrapper

from django.conf import settings
from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponsePermanentRedirect,
    StreamingHttpResponse,
)
from django.middleware.common import CommonMiddleware
from django.utils.deprecation import MiddlewareMixin

from evalsite.db.faults import explain, is_disk_full
from evalsite.web.error_pages import bare_error

POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
    "object-src 'none'"
)
Respond = Callable[[HttpRequest], HttpResponse]


def client_address(request: HttpRequest) -> str | None:
    """Behind a proxy, the last forwarded address: a client can write the earlier ones."""
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "") if settings.BEHIND_PROXY else ""
    last = forwarded.rpartition(",")[2].strip()
    # Some proxies add the client's port, which is new for each connection.
    for spelling in (last, last.rpartition(":")[0]):
        with suppress(ValueError):
            return str(ip_address(spelling.strip("[]")))
    return request.META.get("REMOTE_ADDR")


def content_security_policy(get_response: Respond) -> Respond:
    def with_policy(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        # Attachments and charts bring their own.
        response.setdefault("Content-Security-Policy", POLICY)
        return response

    return with_policy


class _SameMethodRedirect(HttpResponsePermanentRedirect):
    status_code = 308


class SlashMiddleware(CommonMiddleware):
    """After Django's 301 for a missing slash, a script's POST would go on as a GET and seem to succeed."""

    response_redirect_class = _SameMethodRedirect


class DownloadLengthMiddleware(MiddlewareMixin):
    """HTTP/1.0, which nginx speaks unless told otherwise, has no mark for the end of a stream.

    An export that broke off would look whole, so there it is written out first, and sent with its length.
    """

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        old = request.META.get("SERVER_PROTOCOL") in ("HTTP/1", "HTTP/1.0")
        if not old or not isinstance(response, StreamingHttpResponse) or "Content-Length" in response:
            return response
        with ExitStack() as stack:
            file = stack.enter_context(TemporaryFile())
            file.writelines(cast(Iterator[bytes], response.streaming_content))
            response["Content-Length"] = file.tell()
            file.seek(0)
            stack.pop_all()
        response.streaming_content = FileWrapper(file, 1 << 16)
        return response


def fault_page(request: HttpRequest, fault: Exception) -> HttpResponse | None:
    if reason := explain(fault):
        return bare_error(request, 507 if is_disk_full(fault) else 503, "That was not saved", reason)
    return None


class FaultMiddleware(MiddlewareMixin):
    """Says so when the disk or the database failed, and turns away what no database could look up."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return bare_error(request, 400, "That address is not valid", "It holds a NUL character.")
        return None

    def process_exception(self, request: HttpRequest, fault: Exception) -> HttpResponse | None:
        return fault_page(request, fault)
