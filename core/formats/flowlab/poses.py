"""The poses of instances, in Flowlab's terms: pixels, y downwards, degrees clockwise.

A placed instance has its node's index as its id, and its pose in the node's slots. A spawned one
has a higher id, and its pose in a table.
"""

from collections.abc import Iterator
from math import atan2, cos, degrees, hypot, pi, radians, sin
from operator import add, mul
from typing import NamedTuple

from ...maths import matrix, quaternion
from ...maths.vector import cross, unit
from ...runtime.state import State
from ...scene.model import SceneModel
from ...values import Value, Vector
from .level import Level
from .outlines import Point, rotated
from .values import bounded, finite

CELL = 32.0
"""The number of pixels in one of glTF's units."""
PIXELS_A_SECOND = 27.0
"""How fast an instance moves at a velocity of 1."""
TRANSLATION, ROTATION, SCALE = range(3)
AT_REST: tuple[Vector, ...] = ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0))
SPAWNED = "flowlab/spawned"


class SpawnedInstance(NamedTuple):
    """An instance that has no scene node of its own. Its pose is in glTF's global space."""

    id: int
    template: int
    translation: Vector
    rotation: Vector
    scale: Vector


def spawned(state: State) -> Iterator[SpawnedInstance]:
    """Return the instances that have no node of their own, oldest first."""
    return iter(state.tables.get(SPAWNED, {}).values())


class InstancePoses:
    """Reads and changes where each instance is, how it is turned and how large it is."""

    def __init__(self, level: Level, scene: SceneModel, state: State) -> None:
        self.level, self.scene, self._slots = level, scene, state.slots
        self.spawned: dict[int, SpawnedInstance] = state.table(SPAWNED)
        self.moved: set[int] = set()
        """The instances that have come, gone or moved since `Placements` last looked."""
        self._deformed: dict[int, Vector] = state.table("flowlab/deformed")
        """The factors that mirrors and animations have put on an instance's scale."""
        self._initial_slots: dict[int, Value] = state.table("flowlab/initial slots")
        """What each slot held when play began."""
        self._template_poses: dict[int, tuple[Vector, ...]] = state.table("flowlab/template poses")
        """The global pose of each template when play began."""
        self._pose_slots = {i: scene.nodes[i].translation for i in level.placed}
        self._parents = {i: up for i in level.placed if (up := scene.nodes[i].parent) is not None}

    def node_of(self, instance: int) -> int:
        """Return an instance's scene node, or its template if it was spawned."""
        return instance if instance in self._pose_slots else self.spawned[instance].template

    def matrix(self, instance: int) -> Vector:
        if instance in self._pose_slots:
            return self.scene.matrices.world(instance, self._slots)
        return matrix.compose(*self.spawned[instance][2:5])

    def pose_key(self, instance: int) -> tuple[Vector, object]:
        """Return an instance's place in glTF's global space, and what decides its other axes."""
        if instance in self.spawned:
            _, _, translation, rotation, scale = self.spawned[instance]
        elif instance in self._parents or not self._can_turn(instance):
            world = self.matrix(instance)
            return world[12:15], world[:12]
        else:
            first = self._pose_slots[instance]
            translation, rotation, scale = self._slots[first : first + 3]
        return translation, (rotation, scale)

    def offset(self, instance: int, across: float, down: float) -> Point:
        """Return the place that is some pixels from an instance, in its own turned axes."""
        x, y = self.position(instance)
        across, down = rotated(bounded(across), bounded(down), radians(self.angle(instance)))
        return x + across, y + down

    def position(self, instance: int) -> tuple[float, float]:
        x, y, _ = (
            self.matrix(instance)[12:15]
            if instance in self._parents
            else self._get(instance, TRANSLATION)
        )
        return finite(x * CELL), finite(0.0 - y * CELL)

    def move(self, instance: int, x: float, y: float) -> None:
        x, y = bounded(x) / CELL, 0.0 - bounded(y) / CELL
        if instance not in self._parents:
            self._set(instance, TRANSLATION, (x, y, self._get(instance, TRANSLATION)[2]))
            return
        back, is_usable = matrix.inverse(
            self.scene.matrices.world(self._parents[instance], self._slots)
        )
        if is_usable:
            self._set(
                instance,
                TRANSLATION,
                matrix.transform((x, y, self.matrix(instance)[14], 1.0), back)[:3],
            )

    def angle(self, instance: int) -> float:
        """Return an instance's rotation about the depth axis, in degrees from 0 up to 360."""
        x, y, z, w = self._get(instance, ROTATION)
        twist = 2 * atan2(z, w) if hypot(z, w) > 1e-6 else 2 * atan2(y, x) - pi
        return round(finite(-degrees(twist)), 9) % 360

    def turn(self, instance: int, angle: float) -> None:
        """Set an instance's rotation about the depth axis."""
        half = radians(self.angle(instance) - angle % 360) / 2
        turned = quaternion.multiply(
            (0.0, 0.0, sin(half), cos(half)), self._get(instance, ROTATION)
        )
        self._set(instance, ROTATION, turned)

    def turn_in_level(self, instance: int, angle: float) -> None:
        """Turn an instance anticlockwise about the level's depth axis, by some radians."""
        axis: Vector = (0.0, 0.0, 1.0)
        if instance in self._parents:
            above = self.scene.matrices.world(self._parents[instance], self._slots)
            axis = cross(above[0:12:4], above[1:12:4])
        turn = quaternion.from_axis_angle(unit(axis), angle)
        self._set(instance, ROTATION, quaternion.multiply(turn, self._get(instance, ROTATION)))

    def resize(self, instance: int, axes: tuple[int, ...], factor: float) -> None:
        """Scale some axes of an instance to a factor of the size that it began with."""
        whole, own = self._whole_scale(instance), [self._own_axis(instance, i) for i in axes]
        own = [*axes] if len(axes) == 3 else own
        now = enumerate(self._get(instance, SCALE))
        self._set(
            instance, SCALE, tuple(whole[i] * bounded(factor) if i in own else s for i, s in now)
        )

    def size(self, instance: int, axis: int) -> float:
        """Return the factor that `resize` has given an axis."""
        own = self._own_axis(instance, axis)
        whole = self._whole_scale(instance)[own]
        return finite(self._get(instance, SCALE)[own] / whole) if whole else 1.0

    def mirror(self, instance: int, axis: int) -> None:
        own = self._own_axis(instance, axis)
        self.deform(instance, AT_REST[ROTATION], tuple(-1.0 if i == own else 1.0 for i in range(3)))

    def deform(self, instance: int, turn: Vector, factors: Vector) -> None:
        """Turn and scale an instance in its own axes. A later `resize` keeps the factors."""
        if turn != AT_REST[ROTATION]:
            self._set(instance, ROTATION, quaternion.multiply(self._get(instance, ROTATION), turn))
        if factors != AT_REST[SCALE] and (instance in self.spawned or self._can_turn(instance)):
            before = self._deformed.get(instance, AT_REST[SCALE])
            self._deformed[instance] = tuple(map(mul, before, factors))
            self._set(instance, SCALE, tuple(map(mul, self._get(instance, SCALE), factors)))

    def bring_forward(self, instance: int, depth: float) -> None:
        """Move an instance towards the viewer, by some of glTF's units."""
        step: Vector = (0.0, 0.0, depth)
        if instance in self._parents:
            above = self.scene.matrices.world(self._parents[instance], self._slots)
            step = matrix.transform((*step, 0.0), matrix.inverse(above)[0])[:3]
        self._set(instance, TRANSLATION, tuple(map(add, self._get(instance, TRANSLATION), step)))

    def _whole_scale(self, instance: int) -> Vector:
        """Return an instance's scale at a size of 100 percent."""
        whole = AT_REST[SCALE]
        if instance not in self._pose_slots:
            whole = self._template_poses[self.spawned[instance].template][SCALE]
        elif self._can_turn(instance):
            whole = self._initial_slots[self._pose_slots[instance] + SCALE]
        return tuple(map(mul, whole, self._deformed.get(instance, AT_REST[SCALE])))

    def _own_axis(self, instance: int, axis: int) -> int:
        """Return which axis of an instance lies along one of the level's, at an angle of 0.

        They differ for a plane, say, that has been stood up to face the front.
        """
        rotation = self._get(instance, ROTATION)
        if not (rotation[0] or rotation[1]):
            return axis
        half = radians(self.angle(instance)) / 2
        upright = quaternion.multiply((0.0, 0.0, sin(half), cos(half)), rotation)
        wanted = tuple(float(i == axis) for i in range(3))
        own = quaternion.rotate(wanted, quaternion.conjugate(upright))
        return max(range(3), key=lambda i: abs(own[i]))

    def _can_turn(self, node: int) -> bool:
        """Return whether a node can turn and scale. One that a matrix places can only move."""
        return self.scene.nodes[node].basis is None

    def _get(self, instance: int, component: int) -> Vector:
        first, found = self._pose_slots.get(instance), AT_REST[component]
        if first is None:
            found = self.spawned[instance][2:5][component]
        elif not component or self._can_turn(instance):
            found = self._slots[first + component]
        return found

    def _set(self, instance: int, component: int, value: Vector) -> None:
        self.moved.add(instance)
        first = self._pose_slots.get(instance)
        if first is None:
            own = self.spawned[instance]
            pose = [*own[2:]]
            pose[component] = value
            self.spawned[instance] = SpawnedInstance(own.id, own.template, *pose)
        elif not component or self._can_turn(instance):
            self._slots[first + component] = value
