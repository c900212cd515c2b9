"""An uploaded file on its way to a job, kept in storage because the worker may be on another machine."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage

from evalsite.errors import Conflict
from evalsite.faults import is_passing
from evalsite.jobqueue import LeaseLost
from evalsite.models.projects import Project

# At four bytes a character, this still fits a file system's 255.
LONGEST_NAME = 60


class Stashed(TypedDict):
    """Plain JSON, to be one of a job's arguments."""

    key: str
    name: str


def stash(project: Project, upload: File) -> Stashed:
    name = "".join(filter(str.isprintable, upload.name or ""))[-LONGEST_NAME:].lstrip(".") or "upload"
    return Stashed(key=default_storage.save(f"stashed/{project.pk}/{uuid4().hex}", upload), name=name)


@contextmanager
def unstashed(stashed: Stashed) -> Iterator[Path]:
    """The file under its own name. It is deleted afterwards, unless the job is going to run again."""
    if not default_storage.exists(stashed["key"]):
        raise Conflict("The file is no longer on the server. Upload it again.")
    again = False
    try:
        with TemporaryDirectory() as folder:
            path = Path(folder, stashed["name"])
            with default_storage.open(stashed["key"]) as source, path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            yield path
    except Exception as fault:
        again = isinstance(fault, LeaseLost) or is_passing(fault)
        raise
    finally:
        if not again:
            default_storage.delete(stashed["key"])
