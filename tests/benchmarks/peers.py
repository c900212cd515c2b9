"""Other programs, each installed from PyPI on first use into an environment of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.figures import note
from tests.processes import free_port
from tests.sites import ROOT

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "evalsite-bench"
DRIVER = Path(os.environ.get("LABEL_STUDIO_DRIVER") or ROOT.parent / "shared/tools/label_studio_bench.py")
REQUIREMENTS = {
    "label-studio": ["label-studio==1.23.*"],
    "inspect-ai": ["inspect-ai==0.3.*", "openai"],
    "krippendorff": ["krippendorff"],
}


def environment(name):
    folder = CACHE / name
    if not (folder / "installed").exists():
        note(f"installing {name} into {folder}")
        uv = shutil.which("uv", path=os.pathsep.join([str(ROOT / ".tools/bin"), os.environ["PATH"]])) or "uv"
        CACHE.mkdir(parents=True, exist_ok=True)
        for step in (
            ["venv", "--clear", "--no-project", "--python", sys.executable, folder],
            ["pip", "install", "--compile-bytecode", "--python", folder, *REQUIREMENTS[name]],
        ):
            subprocess.run([uv, "--quiet", *step], cwd=CACHE, check=True)
        (folder / "installed").touch()
    return folder


def run(name, program, *arguments, folder, **variables):
    """What one of the peer's programs prints. All that it stores goes in `folder`."""
    command = [environment(name) / "bin" / program, *map(str, arguments)]
    places = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"), str(folder))
    variables |= places | {"PATH": os.environ["PATH"]}
    return subprocess.check_output(command, cwd=folder, env=variables, text=True, timeout=900)


def version(name):
    [metadata] = environment(name).glob(f"lib/*/site-packages/{name.replace('-', '_')}-[0-9]*.dist-info")
    return metadata.stem.partition("-")[2]


def label_studio(folder, items, raters, cycles):
    """The driver's figures. It starts Label Studio on loopback, with telemetry off."""
    if not DRIVER.exists():
        note(f"Label Studio is left out: set LABEL_STUDIO_DRIVER, as there is no {DRIVER}")
        return None
    command = [DRIVER, environment("label-studio"), items, raters, "--port", free_port(), "--cycles", cycles]
    variables = {name: value for name, value in os.environ.items() if not name.startswith("DJANGO_")}
    printed = subprocess.check_output([sys.executable, *map(str, command)], cwd=folder, env=variables)
    figures = json.loads(printed)
    note(f"Label Studio: {json.dumps(figures)}")
    assert figures["import"]["status"] == 201
    return figures | {"name": f"Label Studio {version('label-studio')}"}
