"""Times adding, freezing and checking a suite of random 40-word prompts: python -m tests.benchmarks.suites [CASES]"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

SUITE = """name: big
cases: cases.jsonl
graders:
  - name: correct
    type: contains
    fixtures:
      - {name: right, case_id: c0, output: It is r0., expect: pass}
      - {name: wrong, case_id: c0, output: It is r1., expect: fail}
"""


def main(count):
    chance = random.Random(0)
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "suite.yaml").write_text(SUITE)
        with (folder / "cases.jsonl").open("w") as file:
            for i in range(count):
                prompt = " ".join(f"w{chance.randrange(9000)}" for _ in range(40))
                print(json.dumps({"case_id": f"c{i}", "prompt": prompt, "reference": f"r{i}"}), file=file)
        environment = os.environ | {"EVALSITE_HOME": str(folder / "home")}
        environment.pop("DATABASE_URL", None)
        # The first command sets the data folder up.
        for step in (["list"], ["add", str(folder / "suite.yaml")], ["freeze", "big"], ["check", "big"]):
            started = time.perf_counter()
            command = [sys.executable, "-m", "evalsite", "suite", *step]
            subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
            print(f"suite {step[0]}: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
