"""One click: given to the graphs at once, and explained only if someone looks."""

from functools import cached_property

from mathutils import Vector

from ...core.debug.click_explanation import Remark
from ...core.runtime.inputs import Point
from ...core.scene.model import SELECTABLE
from . import interleaving, picking
from .running_asset import RunningAsset
from .shared_properties import SharedProperties


class Click:
    """A click along a ray, with the state that it found."""

    def __init__(self, assets: list[RunningAsset], hits: list[picking.Hit], origin: Vector) -> None:
        self._hit, self._origin = picking.first(hits, SELECTABLE), origin
        nodes = self._hit.nodes if self._hit else {}
        self._takers = [each for each, node in nodes.items() if each.player.reacts_to_select(node)]
        behind = (running for each in hits for running in each.nodes)
        self.running = running = next(iter([*self._takers, *nodes, *behind, *assets]))
        """The asset for which it is explained."""
        self._nodes = [each.nodes[running] for each in hits if running in each.nodes]
        self._state, self._ray = running.player.state.copy(), self._in_space_of(running)
        self._explainer, self._waits = running.explainer, bool(self._takers) and running.is_held

    def give(self, shared: SharedProperties) -> bool:
        """Select what was hit. Says whether a graph has a use for that."""
        nodes = self._hit.nodes if self._hit else {}
        selects = {
            running: running.player.inputs.select(nodes[running], *self._in_space_of(running), 0)
            for running in self._takers
        }
        interleaving.give_together(selects, shared)
        return bool(self._takers)

    @cached_property
    def remarks(self) -> list[Remark]:
        if self._waits:
            return [Remark("The click came during a pause, and is given when play goes on.")]
        if self._hit and not self._hit.nodes:
            what = "is in the way" if self._nodes else "was hit"
            advice = " Untick its Selectable to click through it." if self._nodes else ""
            return [Remark(f"{self._hit.name} {what}, and has no behaviour.{advice}")]
        return self._explainer.explain(self._state, self._nodes, *self._ray)

    def _in_space_of(self, running: RunningAsset) -> tuple[Point, Point]:
        """Return the point that was hit, and the ray's origin."""
        if self._hit is None:
            return None, None
        to_asset = running.sync.bound.space().inverted_safe()
        return (to_asset @ self._hit.point)[:], (to_asset @ self._origin)[:]
