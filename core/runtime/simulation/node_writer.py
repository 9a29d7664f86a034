"""Writes simulated poses into the transforms of their nodes."""

from collections import defaultdict
from operator import itemgetter

from ...physics.bodies import Moved
from ...scene.body_poses import parent_space
from ...scene.model import SceneModel
from ...scene.rigid_bodies import SceneBodies
from ...values import Value
from ..state import State


class NodeWriter:
    """Knows where each body's node has its slots, and which bodies lie below others."""

    def __init__(self, scene: SceneModel, layout: SceneBodies, state: State) -> None:
        self._scene, self._slots = scene, state.slots
        self._seen: dict[int, Value] = state.table("physics slots")
        nodes = [(key, scene.nodes[key]) for key in layout.bodies]
        self._places = {key: (each.translation, not each.basis) for key, each in nodes}
        self._parents = {key: each.parent for key, each in nodes}
        self._depths: dict[int, int] = {}
        """For each body below another, how many there are above it."""
        self.carriers: set[int] = set()
        """The bodies that have others below them."""
        pending: list[tuple[int, int | None]] = [
            (node, None) for node in layout.nodes if scene.nodes[node].parent is None
        ]
        for node, above in pending:
            if node in layout.bodies and above is not None:
                self._depths[node] = self._depths.get(above, 0) + 1
                self.carriers.add(above)
            above = node if node in layout.bodies else above
            pending += [(each, above) for each in scene.children[node] if each in layout.nodes]

    def write(self, moved: Moved) -> list[int]:
        """Write the poses of some bodies, parents first. Return those in a stretched space."""
        stretched: list[int] = []
        for parent, own in self._by_parent(moved):
            space = parent_space(self._scene, parent, self._slots)
            if space is None:
                self._write_local(own)
            elif space.inverse[15]:  # Otherwise the parent is scaled to nothing.
                self._write_local(space.local_poses(own))
                stretched += (each[0] for each in own) if space.is_stretched else ()
        return stretched

    def _by_parent(self, moved: Moved) -> list[tuple[int | None, Moved]]:
        parents, groups = self._parents, defaultdict[int | None, Moved](list)
        if len(only := {*map(parents.__getitem__, map(itemgetter(0), moved))}) == 1:
            return [(only.pop(), moved)]
        for each in moved:
            groups[parents[each[0]]].append(each)
        return sorted(groups.items(), key=lambda group: self._depths.get(group[1][0][0], 0))

    def _write_local(self, moved: Moved) -> None:
        slots, seen, places = self._slots, self._seen, self._places
        for key, position, rotation in moved:
            slot, can_turn = places[key]
            slots[slot] = position
            if can_turn:
                slots[slot + 1] = rotation
            if seen:
                for each in (slot, slot + can_turn):
                    if each in seen:
                        seen[each] = slots[each]
