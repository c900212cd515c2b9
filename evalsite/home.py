"""The data folder and the secrets kept in it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def data_folder() -> Path:
    return Path(os.environ.get("EVALSITE_HOME") or user_data_path("evalsite")).expanduser().resolve()


def secret(name: str) -> str:
    """The secret of that name, made on first use and readable by the folder's owner alone."""
    folder = data_folder() / "secrets"
    path = folder / name
    if not path.exists():
        data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        # Two commands can start on an empty folder at once, and must end up with the same secret.
        with FileLock(folder / "lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.rename(path)
    return path.read_text()
