"""Runs the garbage collector less often, since searches and builds make millions of tuples."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

THRESHOLDS = (500_000, 20, 100)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Also a decorator. A host program gets its own thresholds back."""
    before = gc.get_threshold()
    if before[0]:  # 0 means that the host turned collection off
        gc.set_threshold(*THRESHOLDS)
    try:
        yield
    finally:
        # A call that overlapped another thread's lets that one restore the thresholds.
        if before != THRESHOLDS:
            gc.set_threshold(*before)
