"""The instances and their poses, in Flowlab's terms: pixels, y downwards, degrees clockwise.

A placed instance has its node's index as its id, and its pose in the node's slots. A spawned one
has a higher id, and its pose in a table.
"""

from collections import defaultdict
from collections.abc import Iterator
from math import atan2, cos, degrees, hypot, pi, radians, sin
from typing import Any, NamedTuple

from ...maths import matrix, quaternion
from ...runtime.state import State
from ...scene.model import VISIBLE, SceneModel
from ...values import Value, Vector
from .level import Level
from .values import bounded, finite

CELL = 32.0
"""Pixels to one of glTF's units."""
PIXELS_A_SECOND = 27.0
"""At a velocity of 1."""
TRANSLATION, ROTATION, SCALE = range(3)
AT_REST: tuple[Vector, ...] = ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0))
SPAWNED = "flowlab/spawned"


class Spawned(NamedTuple):
    """In glTF's global space."""

    id: int
    template: int
    translation: Vector
    rotation: Vector
    scale: Vector
    alpha: float


def spawned(state: State) -> Iterator[Spawned]:
    """The instances that have no node of their own, oldest first."""
    return iter(state.tables.get(SPAWNED, {}).values())


class World:
    def __init__(self, level: Level, scene: SceneModel, state: State) -> None:
        self.level, self.scene, self._slots = level, scene, state.slots
        self.types: dict[int, int] = state.table("flowlab/instances")
        """By instance, in the order that they evaluate."""
        self.spawned: dict[int, Spawned] = state.table(SPAWNED)
        self.speeds: dict[int, tuple[float, float]] = state.table("flowlab/speeds")
        self.doomed: dict[int, None] = state.table("flowlab/doomed")
        self.memories: dict[int | None, list[dict[int, Any]]] = defaultdict(list)
        """The tables that hold something for each instance: of one type, or of any for None."""
        self.memories[None] += [self.types, self.spawned, self.speeds]
        self.moved: set[int] = set()
        """For whoever keeps boxes: the instances that changed since it last looked."""
        self._homes: dict[int, Value] = state.table("flowlab/homes")
        """By slot, what it held when play began."""
        self._models: dict[int, tuple[Vector, ...]] = state.table("flowlab/models")
        """By template, its global pose at that time."""
        self._counts: dict[str, int] = state.table("flowlab/counts")
        self._first = {i: scene.nodes[i].translation for i in level.placed}
        self._parents = {i: up for i in level.placed if (up := scene.nodes[i].parent) is not None}

    def load(self) -> None:
        """Begin the level, the first time or again."""
        if not self._homes:
            self._remember()
        for slot, value in self._homes.items():
            self._slots[slot] = value
        for tables in self.memories.values():
            for table in tables:
                table.clear()
        self.doomed.clear()
        self.types.update(sorted(self.level.placed.items()))

    def spawn(self, type_: int, template: int, x: float, y: float) -> int:
        count = self._counts["spawned"] = self._counts.get("spawned", 0) + 1
        me = len(self.scene.nodes) + count - 1
        translation, rotation, scale = self._models[template]
        self.types[me] = type_
        self.spawned[me] = Spawned(me, template, translation, rotation, scale, 1.0)
        self.move(me, x, y)
        return me

    def remove_doomed(self) -> None:
        for me in self.doomed:
            if me in self._first:
                self._slots[self.scene.flags[VISIBLE][me]] = False
            for owner in (*self.level.types[self.types[me]].lineage, None):
                for table in self.memories.get(owner, ()):
                    table.pop(me, None)
        self.doomed.clear()

    def advance(self, seconds: float) -> None:
        pace = PIXELS_A_SECOND * seconds
        for me, (across, down) in self.speeds.items():
            x, y = self.position(me)
            self.move(me, x + across * pace, y + down * pace)

    def set_speed(self, me: int, across: float, down: float) -> None:
        if across or down:
            self.speeds[me] = bounded(across), bounded(down)
        else:
            self.speeds.pop(me, None)

    def is_a(self, me: int, type_: int) -> bool:
        return type_ in self.level.types[self.types[me]].lineage

    def node_of(self, me: int) -> int:
        """Its own node, or its template."""
        return me if me in self._first else self.spawned[me].template

    def matrix(self, me: int) -> Vector:
        if me in self._first:
            return self.scene.matrices.world(me, self._slots)
        return matrix.compose(*self.spawned[me][2:5])

    def position(self, me: int) -> tuple[float, float]:
        x, y, _ = self.matrix(me)[12:15] if me in self._parents else self._get(me, TRANSLATION)
        return finite(x * CELL), finite(0.0 - y * CELL)

    def move(self, me: int, x: float, y: float) -> None:
        x, y = bounded(x) / CELL, 0.0 - bounded(y) / CELL
        if me not in self._parents:
            self._set(me, TRANSLATION, (x, y, self._get(me, TRANSLATION)[2]))
            return
        back, is_usable = matrix.inverse(self.scene.matrices.world(self._parents[me], self._slots))
        if is_usable:
            self._set(me, TRANSLATION, matrix.transform((x, y, self.matrix(me)[14], 1.0), back)[:3])

    def angle(self, me: int) -> float:
        """From 0 up to 360: the part of its rotation that is about the depth axis."""
        x, y, z, w = self._get(me, ROTATION)
        twist = 2 * atan2(z, w) if hypot(z, w) > 1e-6 else 2 * atan2(y, x) - pi
        return round(finite(-degrees(twist)), 9) % 360

    def turn(self, me: int, angle: float) -> None:
        half = radians(self.angle(me) - angle % 360) / 2
        turned = quaternion.multiply((0.0, 0.0, sin(half), cos(half)), self._get(me, ROTATION))
        self._set(me, ROTATION, turned)

    def heading(self, me: int, offset: float = 0.0) -> tuple[float, float]:
        angle = radians(self.angle(me) + offset % 360)
        return round(cos(angle), 15), round(sin(angle), 15)

    def resize(self, me: int, axes: tuple[int, ...], factor: float) -> None:
        """Against the size that it began with."""
        if me not in self._first:
            whole = self._models[self.spawned[me].template][SCALE]
        else:
            whole = self._homes[self._first[me] + SCALE] if self._turns(me) else AT_REST[SCALE]
        now = enumerate(self._get(me, SCALE))
        self._set(me, SCALE, tuple(whole[i] * bounded(factor) if i in axes else s for i, s in now))

    def fade(self, me: int, alpha: float) -> None:
        if me in self.spawned:
            self.spawned[me] = self.spawned[me]._replace(alpha=alpha)
        for slot in self.level.colours.get(me, ()):
            self._slots[slot] = (*self._slots[slot][:3], alpha)

    def _turns(self, node: int) -> bool:
        """A node that the file places by a matrix has a translation alone."""
        return self.scene.nodes[node].basis is None

    def _get(self, me: int, part: int) -> Vector:
        first, found = self._first.get(me), AT_REST[part]
        if first is None:
            found = self.spawned[me][2:5][part]
        elif not part or self._turns(me):
            found = self._slots[first + part]
        return found

    def _set(self, me: int, part: int, value: Vector) -> None:
        self.moved.add(me)
        first = self._first.get(me)
        if first is None:
            parts: list[Any] = list(self.spawned[me])
            parts[2 + part] = value
            self.spawned[me] = Spawned(*parts)
        elif not part or self._turns(me):
            self._slots[first + part] = value

    def _remember(self) -> None:
        """From the slots and not the file, since a host gives its edits before the first frame."""
        slots, scene = self._slots, self.scene
        for node, first in self._first.items():
            kept = [*range(first, first + (3 if self._turns(node) else 1))]
            kept += [scene.flags[VISIBLE][node], *self.level.colours.get(node, ())]
            self._homes.update({slot: slots[slot] for slot in kept})
        for template in (each.template for each in self.level.types):
            if template is None:
                continue
            _, parent, first, basis, _ = scene.nodes[template]
            is_plain = parent is None and basis is None
            pose = matrix.decompose(scene.matrices.world(template, slots))
            self._models[template] = tuple(slots[first : first + 3]) if is_plain else pose
