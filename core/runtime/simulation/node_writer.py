"""Writes simulated poses into the transforms of their nodes."""

from ...physics.world import Moved
from ...scene.body_poses import ParentSpace, parent_space
from ...scene.model import SceneModel
from ...scene.rigid_bodies import SceneBodies
from ...values import Value
from ..state import State


class NodeWriter:
    def __init__(self, scene: SceneModel, layout: SceneBodies, state: State) -> None:
        self._scene, self._slots = scene, state.slots
        self._seen: dict[int, Value] = state.table("physics slots")
        self._places = {
            k: (scene.nodes[k].parent, scene.nodes[k].translation) for k in layout.bodies
        }
        self._matrix_nodes = {key for key in layout.bodies if scene.nodes[key].basis}
        self.depths: dict[int, int] = {}
        """For each body below another, how many there are above it."""
        self.carriers: set[int] = set()
        """The bodies that have others below them."""
        pending: list[tuple[int, int | None]] = [
            (node, None) for node in layout.nodes if scene.nodes[node].parent is None
        ]
        for node, above in pending:
            if node in layout.bodies and above is not None:
                self.depths[node] = self.depths.get(above, 0) + 1
                self.carriers.add(above)
            above = node if node in layout.bodies else above
            pending += [(each, above) for each in scene.children[node] if each in layout.nodes]

    def write(self, moved: Moved) -> None:
        """Write the poses of some bodies, parents first."""
        slots, seen, places, depths = self._slots, self._seen, self._places, self.depths
        spaces: dict[int | None, ParentSpace | None] = {None: None}
        if depths:
            moved = sorted(moved, key=lambda each: depths.get(each[0], 0))
        for key, position, rotation in moved:
            parent, slot = places[key]
            if parent not in spaces:
                spaces[parent] = parent_space(self._scene, parent, slots)
            if space := spaces[parent]:
                if not space.inverse[15]:
                    continue  # The parent is scaled to nothing.
                position, rotation = space.local_pose(position, rotation)
            slots[slot] = seen[slot] = position
            if key not in self._matrix_nodes:
                slots[slot + 1] = seen[slot + 1] = rotation
