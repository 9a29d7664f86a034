"""Keeps large runs from Python's cycle collector, and frees them once they are no longer shown."""

import gc
import weakref
from collections.abc import Collection
from dataclasses import dataclass, field

from ...core import gc_pause
from .. import file_state
from .running_asset import RunningAsset


@dataclass
class LargeRuns:
    """The runs whose growth the collector has not noticed, and so would not search for."""

    hidden: set[RunningAsset] = field(default_factory=set)


_runs = file_state.part(LargeRuns)


def hide(assets: Collection[RunningAsset], least: int = gc_pause.MANY_OBJECTS) -> None:
    """Call while the collector is paused, after making some runs with at least so many objects."""
    if gc_pause.skip_young_generations(least):
        _runs.hidden.update(assets)


def free_all_but(kept: Collection[RunningAsset]) -> None:
    """Free the hidden runs that have been replaced."""
    machines = [_unlinked(each) for each in _runs.hidden.difference(kept)]
    _runs.hidden.intersection_update(kept)
    if any(each() for each in machines):  # A debugger, for one, has cycles of its own.
        gc.collect()


def _unlinked(running: RunningAsset) -> weakref.ref[object]:
    running.plain_player.unlink()
    return weakref.ref(running.player.machine)
