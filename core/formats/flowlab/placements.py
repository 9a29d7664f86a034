"""Works out where each instance's outline is, from the poses in the run's state.

Nothing here is state. It is a cache, which has the same content however a frame was reached.
"""

from collections.abc import Iterable
from itertools import compress
from operator import ne

from ...runtime.state import State
from ...values import Value, Vector
from .instances import Instances
from .outlines import FrontOutline, PlacedOutline, outline_of, projection
from .physics_settings import POLYGON
from .poses import SpawnedInstance
from .values import bounded

BACKLOG = 10_000
"""How many instances that are gone may wait for a cache to hear of them, where none is asked."""


class Placements:
    """The placement of each living instance, except those beneath a destroyed one."""

    def __init__(self, instances: Instances, state: State) -> None:
        self._instances, self._slots = instances, state.slots
        self._all: dict[int, PlacedOutline] = {}
        self.changed: set[int] = set()
        """The instances whose placements have changed since the spatial index last looked."""
        nodes = instances.scene.nodes
        self._owners = {
            each.translation + part: index
            for index, each in enumerate(nodes)
            for part in range(1 if each.basis else 3)
        }
        """The node that each slot of a pose belongs to."""
        self._end = max(self._owners, default=-1) + 1
        self._seen_slots: list[Value] = state.slots[: self._end]
        self._seen_types: dict[int, int] = {}
        self._seen_spawned: dict[int, SpawnedInstance] = {}
        self._shapes: dict[int, tuple[object, float, FrontOutline]] = {}
        """By instance: what its angle and outline were worked out from, and those two."""
        self._is_checked = False

    def open_frame(self) -> None:
        """Note that the host may have edited or restored the state since the last frame."""
        self._is_checked = False
        if len(self._instances.moved) > len(self._instances.types) + BACKLOG:
            self._instances.moved.clear()  # The check finds the same.

    def all(self) -> dict[int, PlacedOutline]:
        """Return the placements as they are now. The caller must not change them."""
        if moved := self._instances.moved:
            self._update(moved)
            moved.clear()
        if not self._is_checked:
            self._is_checked = True
            self._update(self._changed_from_outside())
        return self._all

    def of(self, instance: int) -> PlacedOutline:
        """Return the placement of any living instance."""
        return self.all().get(instance) or self._placement(instance)

    def _changed_from_outside(self) -> set[int]:
        found: set[int] = set()
        slots, seen = self._slots[: self._end], self._seen_slots
        if slots != seen:
            changed = compress(range(self._end), map(ne, slots, seen))
            found.update(self._owners[slot] for slot in changed if slot in self._owners)
            self._seen_slots = slots
        if self._instances.types != self._seen_types:
            found.update(key for key, _ in self._instances.types.items() ^ self._seen_types.items())
        if (spawned := self._instances.spawned) != self._seen_spawned:
            found.update(key for key, _ in spawned.items() ^ self._seen_spawned.items())
        return found

    def _update(self, changed: Iterable[int]) -> None:
        """Place some instances again, with all that is beneath their nodes."""
        instances, seen = self._instances, self._seen_slots
        scene, types, placed = instances.scene, instances.types, instances.level.placed
        for first in changed:
            if first >= len(scene.nodes):
                self._seen_spawned.pop(first, None)
                if first in instances.spawned:
                    self._seen_spawned[first] = instances.spawned[first]
                self._place(first, first in types)
                continue
            start = scene.nodes[first].translation
            end = start + (1 if scene.nodes[first].basis else 3)
            seen[start:end] = self._slots[start:end]
            if scene.nodes[first].parent is None and not scene.children[first]:
                self._place(first, first in types)
                continue
            for node in scene.subtree(first):
                above = (each for each in scene.ancestry(node) if each in placed)
                self._place(node, node in types and all(each in types for each in above))

    def _place(self, instance: int, is_there: bool) -> None:
        types = self._instances.types
        if instance in types:
            self._seen_types[instance] = types[instance]
        else:
            self._seen_types.pop(instance, None)
        if is_there:
            self._all[instance] = self._placement(instance)
        else:
            self._shapes.pop(instance, None)
            if self._all.pop(instance, None) is None:
                return
        self.changed.add(instance)

    def _placement(self, instance: int) -> PlacedOutline:
        instances = self._instances
        (x, y, _), rest = instances.pose_key(instance)
        source = instances.types[instance], rest
        known = self._shapes.get(instance)
        if known is None or known[0] != source:
            angle, axes = projection(instances.matrix(instance))
            known = self._shapes[instance] = source, angle, self._outline(instance, axes)
        return PlacedOutline(bounded(x) + 0.0, bounded(y) + 0.0, known[1], known[2])

    def _outline(self, instance: int, axes: Vector) -> FrontOutline:
        level, node = self._instances.level, self._instances.node_of(instance)
        shape = self._instances.settings(instance).actual_shape
        vertices = level.vertices[node] if shape == POLYGON else ()
        return outline_of(shape, level.bounds[node], vertices, axes)
