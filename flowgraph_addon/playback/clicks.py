"""One click in the viewport: given to the graph at once, and explained only if someone looks."""

from functools import cached_property
from typing import Any

from ...core.debug.click_explanation import Remark
from ...core.scene.model import SELECTABLE
from . import picking
from .running_asset import RunningAsset


class Click:
    def __init__(self, assets: list[RunningAsset], hits: list[picking.Hit], origin: Any) -> None:
        self._hit = hit = picking.first(hits, SELECTABLE)
        self.running = running = hit.running if hit else hits[0].running if hits else assets[0]
        self._nodes = [each.node for each in hits if each.running is running]
        to_asset = running.sync.bound.space().inverted_safe()
        self._ray = ((to_asset @ hit.point)[:], (to_asset @ origin)[:]) if hit else (None, None)
        self._state = running.player.state.copy()
        self._explainer, self._waits = running.explainer, False

    def give(self) -> bool:
        """Says whether the graph has a use for it."""
        if self._hit is None or not self.running.player.reacts_to_select(self._hit.node):
            return False
        self._waits = self.running.is_held
        self.running.player.select(self._hit.node, *self._ray)
        return True

    @cached_property
    def remarks(self) -> list[Remark]:
        if self._waits:
            return [Remark("The click came during a pause, and is given when play goes on.")]
        return self._explainer.explain(self._state, self._nodes, *self._ray)
