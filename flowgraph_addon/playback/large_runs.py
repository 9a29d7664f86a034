"""Keeps large runs from Python's cycle collector, and frees them once they are no longer shown."""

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
    """Keep new runs from the collector, if making them took at least `least` objects.

    Call it while the collector is paused.
    """
    if gc_pause.skip_young_generations(least):
        _runs.hidden.update(assets)


def free_all_but(kept: Collection[RunningAsset]) -> None:
    """Free the hidden runs that have been replaced. A line of the log can still describe them."""
    for running in _runs.hidden.difference(kept):
        debugger, running.player = running.debugger, running.plain_player
        if debugger:
            vars(debugger).clear()  # It refers to itself, and would keep the graph alive.
        running.player.unlink()
    _runs.hidden.intersection_update(kept)
