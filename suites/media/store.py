"""Attachments in Django's default storage, by project and content hash.

Each has two files: the original, which its hash vouches for, and the cleaned copy that is shown and sent.
"""

from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from evalsite.errors import NotFound
from suites.media.attachments import EXTENSIONS, Attachment, Kind, file_name, kind_of


@dataclass(frozen=True)
class EncodedAttachment:
    """An attachment as a provider's request carries it."""

    kind: Kind
    media_type: str
    base64: str

    @property
    def extension(self) -> str:
        return EXTENSIONS[self.media_type]

    @property
    def file_name(self) -> str:
        return f"attachment.{self.extension}"

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


def _key(project_id: int, attachment: Attachment, *, original: bool = False) -> str:
    return f"attachments/{project_id}/{'original' if original else 'cleaned'}/{file_name(attachment)}"


def is_stored(project_id: int, attachment: Attachment) -> bool:
    return default_storage.exists(_key(project_id, attachment))


def save_attachment(project_id: int, attachment: Attachment, original: Path, cleaned: Path) -> None:
    """Store both files, unless they are there already."""
    for key, path in (
        (_key(project_id, attachment, original=True), original),
        (_key(project_id, attachment), cleaned),
    ):
        if default_storage.exists(key):
            if default_storage.size(key) >= path.stat().st_size:
                continue
            # A process was killed while it wrote this file.
            default_storage.delete(key)
        with path.open("rb") as file:
            saved_as = default_storage.save(key, File(file))
        # Another import stored the same content first, and the storage chose a new name for ours.
        if saved_as != key:
            default_storage.delete(saved_as)


def delete_attachment(project_id: int, attachment: Attachment) -> None:
    for original in (False, True):
        default_storage.delete(_key(project_id, attachment, original=original))


def open_attachment(project_id: int, attachment: Attachment, *, original: bool = False) -> File:
    try:
        return default_storage.open(_key(project_id, attachment, original=original))
    except FileNotFoundError as error:
        raise NotFound(
            "An attachment is missing from storage. Import it again or restore a backup."
        ) from error


def encode_attachment(project_id: int, attachment: Attachment) -> EncodedAttachment:
    with open_attachment(project_id, attachment) as file:
        return EncodedAttachment(
            kind_of(attachment), attachment["media_type"], b64encode(file.read()).decode()
        )
