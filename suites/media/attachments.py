"""What an attachment is, and the types of file that can be one."""

from typing import Literal, TypedDict

Kind = Literal["image", "audio", "pdf"]

EXTENSIONS = {
    "image/png": "png",
    "image/jpeg": "jpg",
    "image/gif": "gif",
    "image/webp": "webp",
    "audio/wav": "wav",
    "audio/mpeg": "mp3",
    "audio/flac": "flac",
    "audio/ogg": "ogg",
    "audio/mp4": "m4a",
    "application/pdf": "pdf",
}


class Attachment(TypedDict):
    """A file as a case or an output holds it. It has no name, since names give models away."""

    sha256: str
    """The hash of the file as it was imported."""
    media_type: str


def kind_of(attachment: Attachment) -> Kind:
    if attachment["media_type"].startswith("image/"):
        return "image"
    return "audio" if attachment["media_type"].startswith("audio/") else "pdf"


def file_name(attachment: Attachment) -> str:
    """The name under which staff see the file, and which an import into the same project recognises."""
    return f"{attachment['sha256']}.{EXTENSIONS[attachment['media_type']]}"


def from_file_name(name: str) -> Attachment | None:
    """The inverse of `file_name`, or None for any other name."""
    sha256, _, extension = name.partition(".")
    media_type = next((type_ for type_, known in EXTENSIONS.items() if known == extension), None)
    if media_type is None or len(sha256) != 64 or sha256.strip("0123456789abcdef"):
        return None
    return Attachment(sha256=sha256, media_type=media_type)
