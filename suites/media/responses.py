"""An attachment as an HTTP response that a browser can show but never run."""

import re

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase

from evalsite.errors import NotFound
from suites.media.attachments import EXTENSIONS, Attachment, from_file_name, kind_of
from suites.media.store import open_attachment

_RANGE = re.compile(r"bytes=(\d{1,15})-(\d{0,15})")
_MAX_RANGE_BYTES = 4 * 2**20


def attachment_response(request: HttpRequest, project_id: int, attachment: Attachment) -> HttpResponseBase:
    """The cleaned copy. No header carries its hash, name or age, which would link it to an import."""
    file = open_attachment(project_id, attachment)
    media_type = attachment["media_type"]
    response: HttpResponseBase
    # Players cannot seek without ranges, and Django does not serve them.
    if wanted := _RANGE.fullmatch(request.headers.get("Range", "")):
        with file:
            start, size = int(wanted[1]), file.size
            end = min(int(wanted[2] or size), size - 1, start + _MAX_RANGE_BYTES - 1)
            if start > end:
                return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
            file.seek(start)
            response = HttpResponse(file.read(end - start + 1), status=206, content_type=media_type)
        response["Content-Range"] = f"bytes {start}-{end}/{size}"
    else:
        response = FileResponse(file, content_type=media_type)
    policy = "default-src 'none'; media-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'self'"
    # Browsers do not start their PDF viewers in a sandbox.
    response["Content-Security-Policy"] = policy if kind_of(attachment) == "pdf" else f"{policy}; sandbox"
    response["Content-Disposition"] = f'inline; filename="attachment.{EXTENSIONS[media_type]}"'
    response["Accept-Ranges"] = "bytes"
    response["Cache-Control"] = "private, max-age=600"
    response["Cross-Origin-Resource-Policy"] = "same-origin"
    response["X-Content-Type-Options"] = "nosniff"
    response["X-Frame-Options"] = "SAMEORIGIN"
    return response


def staff_response(request: HttpRequest, project_id: int, name: str) -> HttpResponseBase:
    """The attachment of that file name, or with `?original=1` the imported file, as a download only."""
    attachment = from_file_name(name)
    if attachment is None:
        raise NotFound("There is no such attachment.")
    if request.GET.get("original") not in ("1", "true"):
        return attachment_response(request, project_id, attachment)
    file = open_attachment(project_id, attachment, original=True)
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")
