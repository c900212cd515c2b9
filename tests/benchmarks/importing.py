"""Time and memory of `outputs import` and `outputs export`, each in a process of its own.

python -m tests.benchmarks.importing [OUTPUTS [MODELS]]
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

MANAGE = Path(__file__).resolve().parents[2] / "manage.py"


def write_outputs(path, outputs, models):
    """Rows of about 2 KB: a prompt of 200 characters and an output of 1,800."""
    chance = random.Random(0)
    text = " ".join("".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(20_000))
    with path.open("w") as file:
        for number in range(outputs):
            case, at = number // models, chance.randrange(100_000)
            row = {
                "case_id": f"c{case}",
                "prompt": text[case % 100_000 : case % 100_000 + 200],
                "model": f"model-{number % models}",
                "output": text[at : at + 1800],
            }
            file.write(json.dumps(row) + "\n")


def measure(home, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, MANAGE, *arguments],
        env={**environment, "EVALSITE_HOME": home},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    return {
        "seconds": round(time.perf_counter() - started, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": usage.ru_maxrss // (1024 * 1024 if sys.platform == "darwin" else 1024),
    }


def main(outputs=100_000, models=4):
    with TemporaryDirectory() as folder:
        home, path = f"{folder}/home", Path(folder, "outputs.jsonl")
        write_outputs(path, 1, 1)
        start = measure(home, "outputs", "import", str(path), "--suite", "first")
        write_outputs(path, outputs, models)
        figures = {
            "outputs": outputs,
            "models": models,
            "first start": start,
            "import": measure(home, "outputs", "import", str(path), "--suite", "bench"),
            "export": measure(home, "outputs", "export", "--suite", "bench"),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
