"""The lines of the table, and the measuring of time and memory."""

import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

HEADER = "| Work | Evalsite | Peer | Ratio | Target | Met |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Figure:
    work: str
    ours: str
    target: str = ""
    met: bool | None = None
    peer: str = ""
    ratio: float | None = None

    def line(self, judged):
        ratio = f"{self.ratio:.{2 if self.ratio < 2 else 1}f}×" if self.ratio else ""
        met = {True: "yes", False: "no", None: ""}[self.met if judged else None]
        return f"| {self.work} | {self.ours} | {self.peer} | {ratio} | {self.target} | {met} |"


def duration(seconds):
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms" if seconds < 1 else f"{seconds:.1f} s"


def faster(work, seconds, peer, peer_seconds, times=None):
    """`peer_seconds` is None where the peer was not measured."""
    target = f"{times}× faster" if times else ""
    if peer_seconds is None:
        return Figure(work, duration(seconds), target)
    ratio = peer_seconds / seconds
    met = bool(ratio >= times) if times else None
    return Figure(work, duration(seconds), target, met, f"{peer}: {duration(peer_seconds)}", ratio)


def under(work, seconds, limit):
    return Figure(work, duration(seconds), f"under {limit:g} s", bool(seconds < limit))


def note(text):
    print(f"  ({text})", file=sys.stderr, flush=True)


def seconds_of(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


class Meter:
    """The time of a `with` block, and meanwhile the CPU time and peak resident memory of a server's processes."""

    def __init__(self, pid):
        self.processes = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
        self.largest_mb = self.total_mb = 0
        self._ended = threading.Event()

    def _cpu(self):
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    def _sample(self):
        with suppress(psutil.NoSuchProcess):
            while True:
                sizes = [process.memory_info().rss >> 20 for process in self.processes]
                self.largest_mb, self.total_mb = max(self.largest_mb, *sizes), max(self.total_mb, sum(sizes))
                if self._ended.wait(0.05):
                    return

    def __enter__(self):
        threading.Thread(target=self._sample, daemon=True).start()
        self.started, self._cpu_before = time.perf_counter(), self._cpu()
        return self

    def __exit__(self, *exception):
        self._ended.set()
        self.seconds, self.cpu_seconds = time.perf_counter() - self.started, self._cpu() - self._cpu_before
