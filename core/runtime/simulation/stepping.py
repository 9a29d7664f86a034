"""Simulates a scene's bodies: takes what the graph has changed, steps, and moves the nodes."""

from dataclasses import dataclass, field
from math import dist
from operator import itemgetter

from ...graph import Graph
from ...physics.bodies import ZERO, BodyType, Moved
from ...physics.world import AT_REST, World
from ...scene.body_descriptions import body_of, colliders_of, joint_of
from ...scene.body_poses import parent_space, pose_of
from ...scene.model import SceneModel
from ...scene.rigid_bodies import MotionSlot, SceneBodies
from ...scene_usage import named_slots, written_slots
from ...values import Value, Vector
from ..state import State
from ..steps import RunListener
from .graph_space import SimulationSpace, scene_in_world
from .motion_slots import MASS_SLOTS, VELOCITY_SLOTS, MotionSlots
from .node_writer import NodeWriter
from .watching import BodyChanges, SlotWatcher

FASTEST_SWEEP = 50.0
"""A node that moves faster, in metres a second, has jumped, and pushes nothing on its way."""
NEVER = -2
SLIGHT_TURN = 0.002
INSTANT = 1e-9
"""The seconds of a step that moves nothing. After one of 0, rays miss a body that was moved."""


@dataclass(frozen=True, slots=True)
class _Version:
    """What a run's bodies were built from. A state may be carried over into an edited scene."""

    layout: SceneBodies
    slots: list[tuple[bool, bool, Value]] = field(repr=False)


class Simulation:
    """One run's bodies. Each is moved by the engine, or else follows its node."""

    def __init__(
        self,
        graph: Graph,
        scene: SceneModel,
        state: State,
        world: World,
        observer: RunListener | None,
    ) -> None:
        assert scene.bodies
        self.layout = layout = scene.bodies
        written = written_slots(graph, scene)
        used = written | named_slots(graph, scene)
        scene = scene_in_world(scene)
        self.world, self._scene, self._state, self._observer = world, scene, state, observer
        self.space = SimulationSpace(scene, state.slots)
        self._motions = MotionSlots(scene, layout, state, world, used)
        self._watcher = SlotWatcher(scene, layout, state, written)
        self._writer = NodeWriter(scene, layout, state)
        relevant = sorted(self._watcher.relevant)
        uses = [(slot in used, slot in written, scene.initial[slot]) for slot in relevant]
        self._version = _Version(layout, uses)
        self._built: dict[None, _Version] = state.table("physics version")
        self._followers: dict[int, int] = state.table("physics followers")
        """The bodies that follow their nodes, with the last frame in which each was moved."""
        self._held: dict[int, None] = state.table("physics held")
        """The dynamic bodies that follow their nodes for as long as those are animated."""
        self._shaped: dict[int, Vector] = state.table("physics shaped rotations")
        self._types: dict[int, BodyType] = state.table("physics types")
        """The types that `set_type` has given."""
        moving = [n for n in layout.nodes if not written.isdisjoint(scene.transform_slots(n))]
        self._moves_parents = bool(self._watcher.moved_nodes(moving).carried)
        above = (n for n in layout.nodes if not layout.nodes.isdisjoint(scene.children[n]))
        self._parent_slots = {slot for node in above for slot in scene.transform_slots(node)}
        is_hosted = layout.switch is not None
        self.has_moving_parents = self._moves_parents or (is_hosted and bool(self._parent_slots))
        """Whether the graph, or a host's other graphs, may move a node above a body."""
        world.describe, world.is_in_metres = "node {}".format, True

    @property
    def is_on(self) -> bool:
        """Whether time passes for the bodies."""
        return self.layout.switch is None or self._state.slots[self.layout.switch]

    def step(self) -> None:
        """Simulate one frame. In the first, no time passes."""
        state = self._state
        self.take_changes()
        animated = self._animated_bodies()
        for key in [key for key in self._held if key not in animated]:
            del self._held[key]
            self._describe(key)
        for key in sorted(animated - self._followers.keys()):
            if self.world.bodies[key].type == "dynamic" and self.layout.defaults.obeys_writes:
                self._place(key, is_animated=True)
        if state.frame and not self.is_on:
            self._find_contacts()
            return
        moved = self.world.step(state.delta if state.frame else 0.0)
        if not state.frame:
            return
        if moved:
            self._write(moved)
        if self._motions.with_velocity:
            self._motions.update_velocities({each[0] for each in moved})

    def _animated_bodies(self) -> set[int]:
        """Return the bodies to hold. If a host simulates them, it does that, and lets them go."""
        return self._watcher.animated_bodies() if self.is_on else set()

    def _find_contacts(self) -> None:
        """Bring rays and triggers up to date with where the bodies were put, and change nothing."""
        world = self.world
        before = {key: world.velocity(key) for key in world.bodies if key not in self._followers}
        for key, _, _ in world.step(INSTANT):
            if key in before and world.velocity(key) != before[key]:
                world.set_velocity(key, *before[key])

    def _write(self, moved: Moved) -> None:
        followers = self._followers
        if not followers.keys().isdisjoint(map(itemgetter(0), moved)):
            moved = [each for each in moved if each[0] not in followers]
        for key in self._writer.write(moved):
            self._reshape_if_turned(key)
        if self._observer:
            slots_of = self._scene.transform_slots
            self._observer.simulated(slot for each in moved for slot in slots_of(each[0])[:2])
        if carriers := self._writer.carriers:
            self._apply(
                self._watcher.moved_nodes([each[0] for each in moved if each[0] in carriers])
            )
        self._state.invalidate_cache()

    def _reshape_if_turned(self, key: int) -> None:
        """Give a body below an unevenly scaled parent the shape in which it is now seen."""
        rotation = self._state.slots[self._scene.transform_slots(key)[1]]
        if dist(rotation, self._shaped.get(key, (0.0,) * 4)) > SLIGHT_TURN:
            self._describe(key, is_reshaped=True)
            self._shaped[key] = rotation

    def take_changes(self, key: int | None = None) -> None:
        """Give the bodies what has been written to the scene, or only one what concerns itself."""
        if (built := self._built.get(None)) is not self._version:
            if built != self._version:
                self._build()
            self._built[None] = self._version
        among = None
        if key is not None:
            first = self.layout.bodies[key].motion
            own = () if first is None else range(first, first + len(MotionSlot))
            among = [*self._scene.transform_slots(key), *own]
        if changes := self._watcher.take_changes(among):
            self._apply(changes)

    def follow_parents(self) -> None:
        """End a frame: a dynamic body stays where it is, though a node above it has moved."""
        if self._moves_parents or not self._parent_slots.isdisjoint(self._watcher.edited):
            self.take_changes()

    def value(self, slot: int) -> Value:
        """Return the present value of a slot, even one that is not kept up to date."""
        return self._motions.value(slot, self._watcher.is_pending)

    def before_edit(self, slot: int, value: Value) -> None:
        """Note that a slot is about to be written from outside the graph."""
        if slot in self._watcher.relevant and value != self.value(slot):
            self._watcher.edited[slot] = None

    def set_type(self, key: int, type_: BodyType) -> None:
        """Make any body static, kinematic or dynamic, whatever its node says."""
        self.take_changes(key)
        self._types[key] = type_
        self._describe(key)

    def set_velocity(self, key: int, linear: Vector | None, angular: Vector | None) -> None:
        """Set a body's linear velocity or its spin, in the world's axes."""
        self.take_changes(key)
        self._set_velocity(key, linear, angular)

    def apply_impulse(
        self, key: int, linear: Vector, angular: Vector = ZERO, point: Vector | None = None
    ) -> None:
        """Push a body, as `World.apply_impulse` does."""
        self.take_changes(key)
        self.world.apply_impulse(key, linear, angular, point)
        self._motions.update(key, VELOCITY_SLOTS)
        self._state.invalidate_cache()

    def _build(self) -> None:
        """Add all bodies. Those that a run of an earlier version has left keep their velocity."""
        world, scene, slots = self.world, self._scene, self._state.slots
        velocities = {key: world.velocity(key) for key in world.bodies}
        followed = set(self._followers)
        for key in list(world.joints):
            world.set_joint(key, None)
        for key in velocities:
            world.remove(key)
        self._followers.clear()
        self._held.clear()
        self._shaped.clear()
        self._watcher.accept_all()
        world.gravity = (self.layout.space or self.layout).gravity
        # The engine's results depend on the order of adding. By place, a file's does not matter.
        poses = {key: pose_of(scene, key, slots) for key in self.layout.bodies}
        can_move = {key: each.motion is not None for key, each in self.layout.bodies.items()}
        for key in sorted(poses, key=lambda each: (can_move[each], _rounded(poses[each].position))):
            body = body_of(
                scene, key, colliders_of(scene, key, slots), self._motions.given(key), slots
            )
            world.add(key, body._replace(type=self._types.get(key, body.type)), poses[key])
            velocity = velocities.get(key) or self._motions.written_velocity(key)
            self._set_velocity(key, *(AT_REST if key in followed else velocity))
            self._motions.update(key, MASS_SLOTS)
        joints = self.layout.joints
        for key in sorted(joints, key=lambda each: _rounded(pose_of(scene, each, slots).position)):
            world.set_joint(key, joint_of(scene, joints[key], slots))

    def _apply(self, changes: BodyChanges) -> None:
        scene, world, slots = self._scene, self.world, self._state.slots
        for key in sorted(changes.reshaped | changes.motions.keys()):
            self._describe(key, key in changes.reshaped)
        kept, obeys_writes = [], self.layout.defaults.obeys_writes
        animated = self._animated_bodies()
        # While the simulation is off, the host says where each body is under its parent.
        for key in sorted(changes.placed | changes.carried) if self.is_on else ():
            is_dynamic = world.bodies[key].type == "dynamic"
            is_placed = key in changes.placed or (is_dynamic and key in animated)
            if key in self._followers or (is_placed and (obeys_writes or not is_dynamic)):
                continue
            kept.append((key, *world.pose(key)))
        self._writer.write(kept)
        for key in sorted((changes.placed | changes.carried) - {each[0] for each in kept}):
            self._place(key, key in animated)
        for key, parts in sorted(changes.motions.items()):
            if not parts.isdisjoint(VELOCITY_SLOTS):
                written = zip(VELOCITY_SLOTS, self._motions.written_velocity(key), strict=True)
                self._set_velocity(
                    key, *(each if part in parts else None for part, each in written)
                )
        for key in sorted(changes.joints):
            world.set_joint(key, joint_of(scene, self.layout.joints[key], slots))
        self._state.invalidate_cache()

    def _describe(self, key: int, is_reshaped: bool = False) -> None:
        """Give a body its present type and mass and, if it is reshaped, its colliders."""
        scene, world, slots = self._scene, self.world, self._state.slots
        old = world.bodies[key]
        colliders = colliders_of(scene, key, slots) if is_reshaped else old.colliders
        body = body_of(scene, key, colliders, self._motions.given(key), slots)
        type_ = self._types.get(key, body.type)
        has_moved = self._followers.get(key, NEVER) != NEVER
        if key in self._held or (type_ == "static" and has_moved):
            type_ = "kinematic"
        world.change(key, body._replace(type=type_))
        if world.bodies[key].type != old.type and key not in self._held:
            self._set_velocity(key, None, None)
        self._motions.update(key, MASS_SLOTS)

    def _set_velocity(self, key: int, linear: Vector | None, angular: Vector | None) -> None:
        """Set a velocity, and decide by it whether a kinematic body follows its node."""
        world, own = self.world, self.layout.bodies[key]
        type_ = world.bodies[key].type
        is_static = self._types.get(key, "static" if own.motion is None else type_) == "static"
        if not (is_static or key in self._held):
            if key in self._followers and type_ == "kinematic":
                linear, angular = linear or ZERO, angular or ZERO
            if linear or angular:
                world.set_velocity(key, linear, angular)
        is_simulated = type_ == "dynamic" or (not is_static and world.velocity(key) != AT_REST)
        if is_simulated and key not in self._held:
            self._followers.pop(key, None)
        else:
            self._followers.setdefault(key, NEVER)
        self._motions.update(key, VELOCITY_SLOTS)
        self._state.invalidate_cache()

    def _place(self, key: int, is_animated: bool) -> None:
        """Put a body where its node is. One that keeps moving pushes what is in its way."""
        state, world = self._state, self.world
        pose = pose_of(self._scene, key, state.slots)
        if world.bodies[key].type == "dynamic" and is_animated:
            self._held[key], self._followers[key] = None, NEVER
        is_near = dist(pose.position, world.pose(key).position) <= FASTEST_SWEEP * state.delta
        is_swept = is_near and not self.is_on and world.bodies[key].type == "dynamic"
        if key in self._followers:
            is_swept = self.is_on and is_near and 0 <= self._followers[key] >= state.frame - 1
            self._followers[key] = state.frame
            if world.bodies[key].type != "kinematic":
                world.change(key, world.bodies[key]._replace(type="kinematic"))
                world.set_velocity(key, *AT_REST)
        world.place(key, pose, is_swept)
        space = parent_space(self._scene, self._scene.nodes[key].parent, state.slots)
        if space and space.is_stretched:
            self._reshape_if_turned(key)


def _rounded(place: Vector) -> list[float]:
    return [round(each, 3) for each in place]
