"""Python's garbage collector takes a third of the time of whatever makes many objects and drops none."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def kept_for_good() -> Iterator[None]:
    """For imports and plans, which last as long as the process."""
    with uncollected():
        yield
        gc.freeze()
