"""A setting for the processes that zhadv owns. A host program's collector is left alone."""

import gc


def collect_garbage_rarely() -> None:
    """Searches make millions of short-lived tuples, which the default keeps rescanning."""
    gc.set_threshold(100_000, 20, 100)
