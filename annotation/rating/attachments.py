"""An item's images, sounds and PDFs as a rater knows them: by where they are shown, nothing more."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from django.db.models import OuterRef, Subquery
from django.urls import reverse

from runner.models.runs import Output, Run
from suites.media.attachments import Attachment, kind_of
from suites.media.inline import InlineFile, inline_files
from suites.models.cases import Case

CASE = "case"
FIRST_CASES = 20
File = Attachment | InlineFile
Address = Callable[[str, int], str]
"""Gives a file's URL from its place, and its position there."""


@dataclass(frozen=True)
class Media:
    kind: str
    url: str


def message_place(index: int) -> str:
    return f"message-{index}"


def output_place(index: int) -> str:
    """Counted from the left, as this rater sees the outputs."""
    return f"output-{index}"


def files_by_place(case: Case, outputs: Sequence[Output]) -> dict[str, Sequence[File]]:
    return {
        CASE: case.attachments,
        **{message_place(index): inline_files(message) for index, message in enumerate(case.messages)},
        **{output_place(index): output.attachments for index, output in enumerate(outputs)},
    }


def type_tells(case: Case, place: str, file: Attachment) -> bool:
    """Whether this is an output's file, and models made files of that kind in other types.

    The suite's first cases and each run's first output count too, since a model may not have answered this case.
    """
    if not place.startswith("output"):
        return False
    first = Case.objects.filter(suite=case.suite_id).order_by("pk").values_list("pk", flat=True)[:FIRST_CASES]
    made = Output.objects.filter(case__in=[case.pk, *first]).values_list("attachments", flat=True)
    own = Output.objects.filter(run=OuterRef("pk"), status=Output.Status.OK).order_by("case", "repeat")
    runs = Run.objects.filter(version__suite=case.suite_id)
    firsts = runs.values_list(Subquery(own.values("attachments")[:1]), flat=True)
    return any(
        kind_of(other) == kind_of(file) and other["media_type"] != file["media_type"]
        for each in chain(made, firsts)
        for other in each or ()
    )


def address_under(route: str, *arguments: object) -> Address:
    return lambda place, index: reverse(route, args=[*arguments, place, index])


def media_by_place(
    address: Address, case: Case, outputs: Sequence[Output]
) -> Mapping[str, tuple[Media, ...]]:
    return {
        place: tuple(
            Media(
                file.kind if isinstance(file, InlineFile) else kind_of(file),
                address(place, index),
            )
            for index, file in enumerate(files)
        )
        for place, files in files_by_place(case, outputs).items()
    }
