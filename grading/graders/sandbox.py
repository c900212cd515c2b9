"""Runs Python that a model wrote: in bubblewrap, not as root, with no network and within limits.

There is no fallback. Where the sandbox cannot start, nothing runs.
"""

import math
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

NOBODY = "65534"
MEGABYTE = 2**20
FILE_BYTES = 16 * MEGABYTE
SCRATCH_BYTES = 64 * MEGABYTE
PROCESSES = 64
SYSTEM_PATH = "/usr/bin:/bin"
# Programs and libraries only: the rest of /usr may hold the site's own code and data.
SYSTEM_FILES = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo"),
    *("/bin", "/lib", "/lib64", "/etc/ld.so.cache"),
)


class SandboxUnavailable(RuntimeError):
    """The sandbox did not start, which says nothing about the code."""


@dataclass(frozen=True)
class Finished:
    output: str
    errors: str
    exit_code: int | None
    """None where the wall-clock limit ended it."""


def run_python(program: str, given: str, *, cpu_seconds: float, memory_mb: int) -> Finished:
    """Run a program with the standard library alone, and `given` as its standard input.

    The wall-clock limit is looser than the CPU limit, so that a busy machine does not fail sound code.
    """
    command = [*_bubblewrap(), *_limits(cpu_seconds, memory_mb), str(_python()), "-sSB", "-c", program]
    # Files, unlike pipes, are bounded by the size limit however much the code prints.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            exit_code: int | None = subprocess.run(
                command,
                input=given.encode(),
                stdout=output,
                stderr=errors,
                env={},
                timeout=2 * cpu_seconds + 2,
            ).returncode
        except subprocess.TimeoutExpired:
            exit_code = None
        output.seek(0)
        errors.seek(0)
        return Finished(
            output.read().decode(errors="replace"), errors.read().decode(errors="replace"), exit_code
        )


def _python() -> Path:
    return Path(sys.executable).resolve()


def _program(name: str, package: str, path: str | None = SYSTEM_PATH) -> str:
    if found := shutil.which(name, path=path):
        return found
    raise SandboxUnavailable(
        f"Python tests run only in a sandbox, which needs Linux and {name}. Install the {package} package."
    )


def _bubblewrap() -> list[str]:
    command = [_program("bwrap", "bubblewrap", None), "--die-with-parent", "--new-session"]
    command += ["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"]
    for path in (*SYSTEM_FILES, f"{sys.base_prefix}/lib", f"{sys.base_prefix}/lib64", str(_python())):
        for parent in reversed(Path(path).parents[:-1]):
            command += ["--dir", str(parent)]
        command += ["--ro-bind-try", path, path]
    command += ["--dev", "/dev", "--remount-ro", "/dev"]
    command += ["--perms", "1777", "--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp", "--chdir", "/tmp"]
    command += ["--remount-ro", "/"]
    settings = {"PATH": SYSTEM_PATH, "HOME": "/tmp", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    # Each thread's own arena would count against the address-space limit.
    for name, value in (settings | {"MALLOC_ARENA_MAX": "1"}).items():
        command += ["--setenv", name, value]
    if os.geteuid() != 0:
        return [*command, "--unshare-user", "--uid", NOBODY, "--gid", NOBODY]
    # A user namespace would only rename root, who is exempt from the process limit. So really leave it.
    leave_root = ["--reuid", NOBODY, "--regid", NOBODY, "--clear-groups", "--inh-caps=-all", "--no-new-privs"]
    return [*command, _program("setpriv", "util-linux"), *leave_root]


def _limits(cpu_seconds: float, memory_mb: int) -> list[str]:
    seconds = math.ceil(cpu_seconds)
    return [
        _program("prlimit", "util-linux"),
        f"--cpu={seconds}:{seconds + 1}",
        f"--as={memory_mb * MEGABYTE}",
        f"--fsize={FILE_BYTES}",
        f"--nproc={PROCESSES}",
        "--nofile=256",
        "--core=0",
    ]
