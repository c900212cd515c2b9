"""The data folder and the secrets kept in it."""

import os
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def is_remote() -> bool:
    """Whether commands work on another machine's site, and so must leave the data folder alone."""
    return bool(os.environ.get("EVALSITE_REMOTE"))


def only_on_the_server(command: str) -> str:
    return (
        f"`evalsite {command}` does not work through EVALSITE_REMOTE. "
        "Run it on the site's own machine, without that variable."
    )


def data_folder() -> Path:
    return _resolved(os.environ.get("EVALSITE_HOME") or user_data_path("evalsite"))


@cache
def _resolved(folder: str | Path) -> Path:
    return Path(folder).expanduser().resolve()


@cache
def _secret_path(folder: Path, name: str) -> Path:
    """Every recorded write reads the ledger's key, and building its path takes as long as reading it."""
    return folder / "secrets" / name


def secret(name: str) -> str:
    """The secret of that name, made on first use and readable by the folder's owner alone.

    Machines that share a database share their secrets through the environment.
    """
    if given := os.environ.get(f"EVALSITE_{name.upper().replace('-', '_')}_KEY"):
        return given
    path = _secret_path(data_folder(), name)
    with suppress(FileNotFoundError, NotADirectoryError), path.open("rb", buffering=0) as file:
        return file.readall().decode().strip()
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    # Two commands can start on an empty folder at once, and must end up with the same secret.
    with FileLock(path.with_name("lock")):
        if not path.exists():
            keep_secret(name, secrets.token_urlsafe(50))
    return secret(name)


def keep_secret(name: str, value: str) -> None:
    path = data_folder() / "secrets" / name
    path.parent.mkdir(mode=0o700, exist_ok=True)
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    with draft.open("w") as file:
        file.write(value)
        file.flush()
        os.fsync(file.fileno())
    draft.rename(path)


def secret_names() -> list[str]:
    kept = {path.name for path in (data_folder() / "secrets").glob("*") if not path.suffix}
    return sorted((kept | {"django", "ledger"}) - {"lock"})
