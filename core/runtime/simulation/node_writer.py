"""Writes simulated poses into the transforms of their nodes."""

from ...physics.world import Moved
from ...scene.body_poses import ParentSpace, parent_space
from ...scene.model import SceneModel
from ...scene.rigid_bodies import SceneBodies
from ...values import Value
from ..state import State


class NodeWriter:
    """Knows where each body's node has its slots, and which bodies lie below others."""

    def __init__(self, scene: SceneModel, layout: SceneBodies, state: State) -> None:
        self._scene, self._slots = scene, state.slots
        self._seen: dict[int, Value] = state.table("physics slots")
        nodes = ((key, scene.nodes[key]) for key in layout.bodies)
        self._places = {key: (each.parent, each.translation, not each.basis) for key, each in nodes}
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

    def write(self, moved: Moved) -> None:
        """Write the poses of some bodies, parents first."""
        slots, seen, places, depths = self._slots, self._seen, self._places, self._depths
        if depths:
            moved = sorted(moved, key=lambda each: depths.get(each[0], 0))
        spaces: dict[int, ParentSpace | None] = {}
        for key, position, rotation in moved:
            parent, slot, can_turn = places[key]
            if parent is not None:
                if parent not in spaces:
                    spaces[parent] = parent_space(self._scene, parent, slots)
                if space := spaces[parent]:
                    if not space.inverse[15]:
                        continue  # The parent is scaled to nothing.
                    position, rotation = space.local_pose(position, rotation)
            slots[slot] = position
            if can_turn:
                slots[slot + 1] = rotation
            if seen:
                for each in (slot, slot + can_turn):
                    if each in seen:
                        seen[each] = slots[each]
