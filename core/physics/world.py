"""A run's rigid bodies.

Every change shows at once in what the world says of a body, but reaches the engine only with the
next step. So between two steps the engine is untouched, and only then do its bytes replay exactly.
Contacts, overlaps and rays are those of the last step.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import hypot
from time import perf_counter, process_time
from typing import TYPE_CHECKING, Any, Protocol

from .. import limits
from ..diagnostics import Diagnostic
from ..maths.vector import unit
from ..values import Value, Vector
from . import validation
from .bodies import (
    ZERO,
    Body,
    Contact,
    ContactReview,
    Filter,
    Joint,
    MassProperties,
    Moved,
    Pose,
    RayHit,
    Touch,
    Velocity,
)
from .contact_rules import ContactRules
from .crowding import has_more_pairs
from .edits import BodyEdit
from .engine_access import MISSING, EngineAccess
from .errors import PhysicsError
from .joint_set import JointSet
from .mass import after_impulse, torque_at
from .saving import EngineHolder
from .shape_index import ShapeIndex
from .shapes import TriangleMesh, are_usable, triangle_count
from .step_parts import BodySizes, is_flake, merged_contacts, part_count

if TYPE_CHECKING:
    from .rapier.engine import Engine

ORIGIN, AT_REST, ANYTHING = Pose(), Velocity(), Filter()
SHOT = 8.0
"""The speed from which a body may cross a moving one between two steps."""
BALL_COUNTS = range(2, 65)
"""Among so many bouncy balls, impacts are played out one by one. More would take too long."""


class PhysicsState(Protocol):
    """The part of a run's state in which a world keeps everything."""

    engine: EngineHolder

    def table(self, name: str) -> dict[Any, Value]: ...


class World:
    """Bodies and joints, by keys that the caller chooses: any 64-bit integers.

    A change with a bad shape or number is left out, with a warning. Past a limit, or if the engine
    fails, a method raises PhysicsError, which stops the graph.
    """

    def __init__(self, state: PhysicsState, warn: Callable[[Diagnostic], None]) -> None:
        self._warn = warn
        self._bodies: dict[int, Body] = state.table("physics bodies")
        self._joints = JointSet(state.table)
        self._edits: dict[int, BodyEdit] = state.table("physics edits")
        self._disabled: dict[int, tuple[Pose, Velocity]] = state.table("physics disabled")
        """The engine does not have these bodies, since it fails on joints between disabled ones."""
        self._totals: dict[str, Value] = state.table("physics totals")
        self._sizes = BodySizes(state.table)
        self._watched: dict[int, tuple[Contact, ...]] = state.table("physics watched contacts")
        self._passes: dict[int, tuple[Touch, ...]] = state.table("physics passes")
        """What has gone through each body's sensors in the last step."""
        self._coasting: dict[int, None] = state.table("physics coasting bodies")
        """The kinematic bodies that move with a velocity of their own."""
        self._rules = ContactRules(state.table, self._bodies)
        self._engine = EngineAccess(state.engine, self._rules)
        self.bodies: Mapping[int, Body] = self._bodies
        self.joints: Mapping[int, Joint] = self._joints.by_key
        self.describe: Callable[[int], str] = "body {}".format
        """Names a body in a message."""
        self.is_in_metres = False
        """Whether steps are made finer for bodies that are thin, light or fast by that measure."""

    @property
    def is_available(self) -> bool:
        """Whether the engine is installed. Without it, a step does nothing."""
        return self._engine.is_available

    @property
    def gravity(self) -> Vector:
        """The acceleration of free fall, at first zero."""
        found: Vector = self._totals.get("gravity", ZERO)
        return found

    @gravity.setter
    def gravity(self, value: Vector) -> None:
        if self._accepts("The gravity", None if are_usable(value) else validation.BAD_NUMBER):
            self._totals["gravity"] = value

    def add(self, key: int, body: Body, pose: Pose = ORIGIN, velocity: Velocity = AT_REST) -> None:
        """Add a body, in place of any that has the key. The key has a body even after a fault."""
        self.remove(key)
        if not self.is_available:
            self._warn(MISSING)
        self._edits[key] = BodyEdit(self._edit(key).was, True, ORIGIN, False, ZERO, ZERO)
        self._bodies[key] = Body("static")
        self.change(key, body)
        self.place(key, pose)
        self.set_velocity(key, *velocity)

    def change(self, key: int, body: Body) -> None:
        """Give a body another type, mass, colliders or the like. It keeps its pose and joints."""
        old = self._bodies[key]
        if body == old or not self._accepts(key, validation.body_fault(body)):
            return
        if body.colliders is not old.colliders:
            usable = [self._accepts(key, validation.collider_fault(c)) for c in body.colliders]
            if not all(usable):
                return
        if body.colliders is not old.colliders or body.type != old.type:
            self._count(old, body)
        self._edits[key], self._bodies[key] = self._edit(key), body
        if body.type == "static":
            self._edits[key] = self._edits[key]._replace(linear=ZERO, angular=ZERO)

    def remove(self, key: int) -> None:
        """Remove a body and its joints, if there is one."""
        if key in self._bodies:
            self._edits[key] = BodyEdit(self._edit(key).was)
            self._count(self._bodies.pop(key), None)
            self._disabled.pop(key, None)
            self._sizes.forget(key)
            for each in [name for name, joint in self.joints.items() if key in joint[:2]]:
                self.set_joint(each, None)

    def place(self, key: int, pose: Pose, is_swept: bool = False) -> None:
        """Put a body somewhere at once. If swept, it passes sensors, and a kinematic one pushes."""
        if self._accepts(key, validation.pose_fault(pose)):
            pose = Pose(pose.position, unit(pose.rotation))
            edit = self._edit(key)
            has_jumped = edit.pose is not None and not edit.is_swept
            self._edits[key] = edit._replace(pose=pose, is_swept=is_swept and not has_jumped)

    def set_velocity(
        self, key: int, linear: Vector | None = None, angular: Vector | None = None
    ) -> None:
        """Set a body's linear velocity, its spin, or both. A static body has neither."""
        fault = None if are_usable((*(linear or ()), *(angular or ()))) else validation.BAD_NUMBER
        if self._accepts(key, fault) and self._bodies[key].type != "static":
            was, is_new, pose, is_swept, old_linear, old_angular = self._edit(key)
            linear, angular = linear or old_linear, angular or old_angular
            self._edits[key] = BodyEdit(was, is_new, pose, is_swept, linear, angular)

    def apply_impulse(
        self, key: int, linear: Vector, angular: Vector = ZERO, point: Vector | None = None
    ) -> None:
        """Push a dynamic body, at its centre of mass, or at a point in place of `angular`.

        For a force that lasts one step, give the force times the step.
        """
        body = self._bodies[key]
        if body.type == "dynamic":
            mass, pose = self.mass(key), self.pose(key)
            impulse = Velocity(linear, torque_at(point, linear, pose, mass) if point else angular)
            self.set_velocity(key, *after_impulse(body, mass, pose, self.velocity(key), impulse))

    def set_joint(self, key: int, joint: Joint | None) -> None:
        """Add or change a joint between bodies that exist. With None, remove it."""
        if joint == self.joints.get(key):
            return
        if joint is None or self._accepts("A joint", validation.joint_fault(joint)):
            self._joints.put(key, joint)
            _check_limit(len(self.joints), limits.JOINTS, "joints")

    def pose(self, key: int) -> Pose:
        edit = self._edits.get(key)
        if edit and edit.pose:
            return edit.pose
        if key in self._disabled:
            return self._disabled[key][0]
        return self._engine.read(lambda engine: engine.pose(key), ORIGIN)

    def velocity(self, key: int) -> Velocity:
        _, _, _, _, linear, angular = self._edit(key)
        if linear and angular:
            return Velocity(linear, angular)
        if key in self._disabled:
            found = self._disabled[key][1]
        else:
            found = self._engine.read(lambda engine: engine.velocity(key), AT_REST)
        return Velocity(linear or found.linear, angular or found.angular)

    def is_awake(self, key: int) -> bool:
        """Whether the last step simulated a body: it is neither static nor asleep."""
        return self._engine.read(lambda engine: engine.is_awake(key), False)

    def mass(self, key: int) -> MassProperties:
        """Return the mass properties that a body has while it is dynamic."""
        return self._engine.read(lambda engine: engine.mass(self._bodies[key]), MassProperties())

    def joint_force(self, key: int) -> float:
        """Return the force with which a joint held its bodies together in the last step."""
        return self._engine.read(lambda engine: engine.joint_force(key), 0.0)

    def new_index(self) -> ShapeIndex:
        """Return an empty index of shapes, with a warning if there is no engine to search it."""
        if not self.is_available:
            self._warn(MISSING)
        return ShapeIndex(self.is_available)

    def touches(self, key: int, collider: int | None = None) -> list[Touch]:
        """Return what a body, or one collider of it, touches or overlaps, in order."""
        found: list[Touch] = self._engine.read(lambda engine: engine.touches(key, collider), [])
        passed = (each for each in self._passes.get(key, ()) if collider in (None, each.collider))
        return sorted({each for each in (*found, *passed) if each.other in self._bodies})

    def watch_contacts(self, key: int) -> None:
        """Have a body's `contacts` include those that end before a step's last part."""
        self._watched.setdefault(key, ())

    def contacts(self, key: int) -> list[Contact]:
        """Return the points at which a body's solid colliders touch others."""
        found = [*self._watched.get(key, ())] or self._engine.read(lambda e: e.contacts(key), [])
        return [each for each in found if each.touch.other in self._bodies]

    def cast_ray(
        self,
        start: Vector,
        end: Vector,
        filter_: Filter | None = None,
        accepts: Callable[[int, int], bool] | None = None,
    ) -> RayHit | None:
        """Return the first solid collider on a line. `accepts` chooses by body and collider."""
        if not are_usable((*start, *end)) or start == end:
            return None

        def is_wanted(key: int, collider: int) -> bool:
            return key in self._bodies and (accepts is None or accepts(key, collider))

        return self._engine.read(
            lambda engine: engine.cast_ray(start, end, filter_ or ANYTHING, is_wanted), None
        )

    def step(self, seconds: float, review: ContactReview | None = None) -> Moved:
        """Apply the changes and simulate. A step of 0 only brings contacts and rays up to date."""
        if not self._bodies and not self._edits:
            return []
        return self._engine.change(lambda engine: self._step(engine, seconds, review), [])

    def _step(self, engine: Engine, seconds: float, review: ContactReview | None) -> Moved:
        if self.is_in_metres:
            engine.crossings.depart(self._travellers())
        arrived = {key for key, edit in self._edits.items() if self._apply(engine, key, edit)}
        self._update_rules(engine)
        self._check_crowding(engine)
        if self.is_in_metres:
            self._refine(engine)
        crossers = self._sizes.crossers(engine.speed, seconds, self._edits.keys())
        self._edits.clear()
        if self._joints.update_engine(engine, arrived) and self.is_in_metres:
            moving = {key for key in engine.handles if self._bodies[key].type != "static"}
            for key, size in self._joints.group_sizes(moving.__contains__).items():
                engine.set_chain_length(key, size)
        began = perf_counter(), process_time()
        engine.crossings.guard(crossers)
        self._simulate(engine, seconds, review)
        if min(perf_counter() - began[0], process_time() - began[1]) > limits.CPU_SECONDS_PER_FRAME:
            what = f"a physics step took more than {limits.CPU_SECONDS_PER_FRAME:g} seconds"
            raise PhysicsError("physics-limit", what)
        for key in engine.lost_bodies():
            raise PhysicsError("physics-failed", f"the motion of {self.describe(key)} became NaN")
        corrected, passes = engine.crossings.finish(seconds, self._joints.let_collide)
        self._passes.clear()
        for key, touch in passes:
            self._passes[key] = (*self._passes.get(key, ()), touch)
        for key, pose in corrected.items():
            self.place(key, pose)
        moved = engine.awake_poses()
        if corrected:
            return [(key, *corrected.get(key, (place, turn))) for key, place, turn in moved]
        return moved

    def _travellers(self) -> set[int]:
        """Return the bodies that coast or are swept to their places, and so may pass sensors."""
        found = self._coasting.keys() - self._edits.keys()
        for key, edit in self._edits.items():
            coasts = edit.was and edit.was.type == "kinematic" and not edit.pose
            if (edit.is_swept or coasts) and not edit.is_new and edit.was == self._bodies.get(key):
                found.add(key)
        return found

    def _simulate(self, engine: Engine, seconds: float, review: ContactReview | None) -> None:
        fineness = self._sizes.fineness()
        count = part_count(seconds, fineness)
        contacts = {key: list[list[Contact]]() for key in self._watched}
        engine.prepare(seconds / count, fineness, self.gravity)
        balls = self._sizes.balls if seconds and len(self._sizes.balls) in BALL_COUNTS else {}
        balls = {key: each for key, each in balls.items() if self._bodies[key].type == "dynamic"}
        for part in range(count):
            for key, each in (
                engine.impacts.pass_on(balls, self._joints.let_collide) if balls else ()
            ):
                contacts.get(key, []).append([each])
            engine.step((part + 1) / count, review)
            if engine.lost_bodies():
                break
            for key, own in contacts.items():
                if own or count > 1:
                    own.append(engine.contacts(key))
        self._watched.update({key: merged_contacts(own) for key, own in contacts.items()})

    def _apply(self, engine: Engine, key: int, edit: BodyEdit) -> bool:
        """Make one body's changes in the engine. Return whether it was added there."""
        body = self._bodies.get(key)
        if edit.was and body and body.is_enabled and not edit.is_new:
            engine.edit(key, body, edit)
            return False
        motion = (self.pose(key), self.velocity(key)) if body else (ORIGIN, AT_REST)
        if edit.was:
            engine.remove(key)
        if body and body.is_enabled:
            self._disabled.pop(key, None)
            engine.add(key, body, *motion)
            return True
        if body:
            self._disabled[key] = motion
        return False

    def _refine(self, engine: Engine) -> None:
        """Note the sizes of the dynamic bodies that have changed, and which are shot or coast."""
        for key, edit in self._edits.items():
            self._coasting.pop(key, None)
            if key not in engine.handles:
                continue
            if (body := self._bodies[key]).type == "kinematic":
                if not edit.is_swept and engine.speed(key, reach=1.0):
                    self._coasting[key] = None
            elif body.type == "dynamic":
                if body is not edit.was:
                    self._sizes.note(key, body, engine.mass(body).mass)
                if edit.linear or body is not edit.was:
                    engine.set_shot(key, hypot(*(edit.linear or ZERO)) > SHOT or is_flake(body))

    def _update_rules(self, engine: Engine) -> None:
        changed = {}
        for key, edit in self._edits.items():
            body = self._bodies[key] if key in engine.handles else None
            if body is not edit.was or edit.is_new or (body and body.type == "static"):
                changed[key] = body, engine.pose(key)
        for key in sorted(self._rules.update(changed)) if changed else ():
            if key in engine.handles:
                engine.set_corrected(key, self._rules.needs(key))

    def _check_crowding(self, engine: Engine) -> None:
        """Refuse a step that would fill the memory, after many colliders have been put in place."""
        placed = (key for key, edit in self._edits.items() if edit.pose and not edit.is_swept)
        count, most = sum(len(self._bodies[key].colliders) for key in placed), limits.COLLIDER_PAIRS
        if count * count > most and has_more_pairs(engine.bounds(), most):
            raise PhysicsError("physics-limit", f"more than {most:,} pairs of colliders overlap")

    def _edit(self, key: int) -> BodyEdit:
        found = self._edits.get(key)
        return found or BodyEdit(None if key in self._disabled else self._bodies.get(key))

    def _count(self, old: Body, new: Body | None) -> None:
        """Keep the totals of colliders and triangles, and check them against the limits."""
        colliders, triangles, cut = self._totals.get("shapes", (0, 0, 0))
        for sign, each in ((-1, old), (1, new or Body())):
            colliders += sign * len(each.colliders)
            triangles += sign * sum(triangle_count(own.shape) for own in each.colliders)
            cut += sign * self._concave_count(each)
        self._totals["shapes"] = colliders, triangles, cut
        _check_limit(len(self._bodies), limits.BODIES, "bodies")
        _check_limit(colliders, limits.COLLIDERS, "colliders")
        _check_limit(triangles, limits.COLLIDER_TRIANGLES, "triangles in colliders")
        _check_limit(cut, limits.CONCAVE_MESHES, "concave meshes on dynamic bodies")

    def _concave_count(self, body: Body) -> int:
        has_mesh = any(isinstance(each.shape, TriangleMesh) for each in body.colliders)
        return self._engine.read(lambda engine: engine.concave_count(body), 0) if has_mesh else 0

    def _accepts(self, subject: int | str, fault: str | None) -> bool:
        if fault:
            name = subject if isinstance(subject, str) else f"A change to {self.describe(subject)}"
            self._warn(Diagnostic("physics-value", "warning", f"{name} was left out: {fault}."))
        return not fault


def _check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise PhysicsError("physics-limit", f"there are more than {limit:,} {what}")
