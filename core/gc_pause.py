"""Keeps Python's cycle collector out of the way while a large structure is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

MANY_OBJECTS = 500_000


@contextmanager
def paused() -> Iterator[None]:
    """Turn the cycle collector off inside a `with` statement or a decorated function.

    It would search a growing structure again and again, and find nothing.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def skip_young_generations(least: int = MANY_OBJECTS) -> bool:
    """If many objects have been made during a pause, count them as old. Says whether it did.

    That saves two long searches through them. But the collector then does not notice that the heap
    has grown, so the caller has to run `gc.collect` from time to time.
    """
    is_large = gc.get_count()[0] > least and not gc.get_freeze_count()
    if is_large:
        gc.freeze()
        gc.unfreeze()
    return is_large
