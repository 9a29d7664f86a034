"""The properties of a motion that the simulation works out: velocities, and mass if none is set."""

from collections.abc import Callable, Iterable
from math import nan

from ...maths import matrix
from ...maths.quaternion import conjugate, rotate
from ...maths.vector import scale
from ...physics.bodies import Velocity
from ...physics.world import World
from ...scene.body_poses import pose_of, relative_matrix
from ...scene.model import SceneModel
from ...scene.rigid_bodies import MotionSlot, SceneBodies
from ...values import Value, has_nan
from ..state import State

MASS_SLOTS = range(MotionSlot.MASS, MotionSlot.LINEAR_VELOCITY)
VELOCITY_SLOTS = range(MotionSlot.LINEAR_VELOCITY, len(MotionSlot))


class MotionSlots:
    """Keeps up to date only the slots that the graph uses. Others are computed when asked for.

    As in glTF's draft, a velocity's slot has the axes of the body's node.
    """

    def __init__(
        self, scene: SceneModel, layout: SceneBodies, state: State, world: World, used: set[int]
    ) -> None:
        self._scene, self._slots, self._world = scene, state.slots, world
        self._seen: dict[int, Value] = state.table("physics slots")
        self._computed: dict[tuple[int, int], Value] = state.table("physics computed masses")
        """What was last put in a mass property's slot, to tell it from a value that was set."""
        self._firsts = {k: b.motion for k, b in layout.bodies.items() if b.motion is not None}
        self._owners = {
            first + part: (key, part)
            for key, first in self._firsts.items()
            for part in (*MASS_SLOTS, *VELOCITY_SLOTS)
        }
        self._state, self._used = state, used
        self._metre = layout.space.scale if layout.space else 1.0
        self.with_velocity = frozenset(
            key
            for slot, (key, part) in self._owners.items()
            if slot in used and part in VELOCITY_SLOTS
        )
        """The bodies whose velocities the graph reads or writes."""

    def given(self, key: int) -> list[Value]:
        """Return the values of a body's motion, with NaN for a mass property that is not set."""
        first = self._firsts.get(key)
        values = [] if first is None else self._slots[first : first + len(MotionSlot)]
        return [
            nan if self._computed.get((key, i)) == each else each for i, each in enumerate(values)
        ]

    def written_velocity(self, key: int) -> Velocity:
        """Return what a body's slots say of its velocity, in the world's axes."""
        values, rotation = self.given(key), self._world.pose(key).rotation
        if not values:
            return Velocity()
        linear, angular = (rotate(values[each], rotation) for each in VELOCITY_SLOTS)
        return Velocity(scale(linear, self._metre), angular)

    def value(self, slot: int, is_pending: Callable[[int], bool]) -> Value:
        """Return the present value of any slot.

        `is_pending` says whether the bodies have yet to be given the last write to a slot.
        """
        key, part = self._owners.get(slot, (-1, -1))
        if is_pending(slot) or key not in self._world.bodies or not self._is_computed(key, part):
            return self._slots[slot]
        found = self._compute(key, part)
        if part in VELOCITY_SLOTS and is_pending(self._scene.transform_slots(key)[1]):
            in_world = rotate(found, self._world.pose(key).rotation)
            return rotate(in_world, conjugate(pose_of(self._scene, key, self._slots).rotation))
        return found

    def update(self, key: int, parts: Iterable[int]) -> None:
        """Write those of some of a body's slots that the graph uses."""
        first = self._firsts.get(key)
        for part in parts if first is not None else ():
            if (slot := (first or 0) + part) in self._used and self._is_computed(key, part):
                self._slots[slot] = self._compute(key, part)
                self._state.invalidate_cache()
                if slot in self._seen:
                    self._seen[slot] = self._slots[slot]
                if part in MASS_SLOTS:
                    self._computed[key, part] = self._slots[slot]

    def update_velocities(self, awake: set[int]) -> None:
        """Write the velocities of the bodies that are awake, or have just fallen asleep."""
        for key in self.with_velocity:
            first = self._firsts[key]
            used = (first + part for part in VELOCITY_SLOTS if first + part in self._used)
            if key in awake or any(any(self._slots[slot]) for slot in used):
                self.update(key, VELOCITY_SLOTS)

    def _is_computed(self, key: int, part: int) -> bool:
        return part in VELOCITY_SLOTS or has_nan(self.given(key)[part])

    def _compute(self, key: int, part: int) -> Value:
        world = self._world
        if part in VELOCITY_SLOTS:
            found = world.velocity(key)[part - VELOCITY_SLOTS.start]
            if part == MotionSlot.LINEAR_VELOCITY:
                found = scale(found, 1 / self._metre)
            return rotate(found, conjugate(world.pose(key).rotation))
        mass = world.mass(key)
        if part != MotionSlot.CENTRE_OF_MASS:
            return mass[part - MASS_SLOTS.start]
        to_node = matrix.inverse(relative_matrix(self._scene, key, key, self._slots))[0]
        return matrix.transform((*mass.centre, 0.0), to_node)[:3]
