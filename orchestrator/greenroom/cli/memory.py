"""Sparing the garbage collector work that would find nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """Modules and traces are many small objects that live long. By default Python scans them again and again."""
    gc.set_threshold(200_000, 5, 10)


@contextmanager
def lasting() -> Iterator[None]:
    """For imports: no collection scans what exists at its end. So it must open no world, which would never be freed."""
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        gc.enable()
