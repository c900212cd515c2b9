from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request

from annotation.rating.attachments import files_by_place
from annotation.rating.blinding import case_and_outputs
from annotation.rating.submitting import own_assignment
from evalsite.apiviews import SignedInAPI
from evalsite.errors import NotFound
from evalsite.tokens import BearerAuthentication
from suites.media.inline import InlineFile
from suites.media.responses import AnyAccept, attachment_response, inline_response


class AssignmentAttachmentAPI(SignedInAPI):
    # The rating page shows the same addresses, and an <img> sends a cookie, not a token.
    authentication_classes = (BearerAuthentication, SessionAuthentication)
    content_negotiation_class = AnyAccept

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, token: str, place: str, index: int) -> HttpResponseBase:
        """A file of one of your own assignments, without its metadata. A claim gives these addresses."""
        assignment = own_assignment(self.user, token)
        files = files_by_place(*case_and_outputs(assignment.subject, assignment.swapped)).get(place, ())
        if index >= len(files):
            raise NotFound("Your assignment has no such attachment.")
        file = files[index]
        if isinstance(file, InlineFile):
            return inline_response(request, file)
        return attachment_response(request, assignment.participant.queue.project_id, file)


urlpatterns = [
    path(
        "assignments/<token>/attachments/<place>/<int:index>/",
        AssignmentAttachmentAPI.as_view(),
        name="assignment-attachment",
    )
]
