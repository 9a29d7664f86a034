"""Shows how far a long piece of work has come, as a number in place of the mouse's cursor."""

from collections.abc import Collection, Iterator
from time import monotonic
from typing import Self, TypeVar

import bpy
from bpy.types import WindowManager

INTERVAL = 0.1
"""The seconds before progress is first shown, and from one figure to the next."""
_Item = TypeVar("_Item")


class Progress:
    """A context manager, inside which loops may be nested. Quick work shows nothing."""

    def __init__(self) -> None:
        self._start, self._share = 0.0, 1.0
        """The part of the whole work that the present item of the innermost loop is."""
        self._due = monotonic() + INTERVAL
        self._manager: WindowManager | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._manager:
            self._manager.progress_end()

    def over(self, items: Collection[_Item]) -> Iterator[_Item]:
        """Yield some items, each of which takes about as long."""
        start, share = self._start, self._share
        for position, item in enumerate(items):
            self._start, self._share = start + share * position / len(items), share / len(items)
            if monotonic() > self._due:
                self._show()
            yield item
        self._start, self._share = start, share

    def _show(self) -> None:
        self._due = monotonic() + INTERVAL
        # A render calls frame handlers from its own thread, which must leave the window alone.
        if not (self._manager or bpy.app.is_job_running("RENDER")):
            self._manager = bpy.context.window_manager
            if self._manager:
                self._manager.progress_begin(0, 1)
        if self._manager:
            self._manager.progress_update(self._start)
