"""Python's own settings, for a program that holds many rows at once and serves people meanwhile."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# How many objects may be made between two searches for garbage.
USUAL_OBJECTS, BULK_OBJECTS = 20_000, 1_000_000


def tune_interpreter() -> None:
    """Call this before numpy is imported."""
    # A rating gives up the interpreter at every call into the database. Beside a thread that computes a
    # report, each would cost it the default of 5 ms.
    sys.setswitchinterval(0.0003)
    # By default, reading 100,000 rows sets off hundreds of collections that find nothing.
    gc.set_threshold(USUAL_OBJECTS)
    # The matrices here are thin, and spare threads would spin on the cores that raters need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """For work on very many rows. They form no cycles, so searching among them for garbage only costs time."""
    gc.set_threshold(BULK_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(USUAL_OBJECTS)
