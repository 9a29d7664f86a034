"""Changes, steps, saves and restores a Rapier world."""

import os
from math import hypot

import rapier3d as rp

from ...values import Vector
from ..bodies import Body, BodyType, ContactReview, Joint, Moved, Pose, Velocity
from ..contact_rules import ContactRules
from ..edits import BodyEdit
from .colliders import is_in_pieces, isometry, new_colliders, rapier_mass, set_surface
from .crossings import Crossings
from .hooks import ContactHooks
from .impacts import Impacts
from .joints import rapier_joints
from .queries import EngineQueries
from .tags import GROUND, tag, untag

SUBSTEP = 1 / 240
"""The seconds that one pass of the solver covers, so that a long frame is as steady."""
PASSES, MOST_PASSES = 4, 64
STIFF_CHAIN = 5
"""So many welded bodies hardly sag with `PASSES`. Twice as many need four times the passes."""
INSTANT = 1e-12
"""Seconds in which nothing moves."""
RECYCLING = 0.01
"""How far two bodies may move before their contacts are looked for again.

Rapier's own 5 cm exceed the 2 cm that it looks ahead, so a body would miss a floor that is near.
"""
CONTACT_FREQUENCY, CONTACT_DAMPING = 30.0, 10.0
"""Rapier's own spring, which is steady with passes of `SUBSTEP`."""
_TYPE = rp.RigidBodyType
TYPES: dict[BodyType, rp.RigidBodyType] = {
    "static": _TYPE.FIXED,
    "kinematic": _TYPE.KINEMATIC_VELOCITY_BASED,
    "dynamic": _TYPE.DYNAMIC,
}


class Engine(EngineQueries):
    """A Rapier world. Change it only just before `step`, or its bytes will not replay exactly."""

    ERRORS = (rp.RapierError,)

    def __init__(self, saved: bytes | None, rules: ContactRules) -> None:
        world = rp.PhysicsWorld.restore(saved) if saved else rp.PhysicsWorld()
        if not saved:
            world.add_body(rp.RigidBody.fixed().user_data(GROUND))
            world.integration_parameters.normalized_contact_recycle_distance = RECYCLING
            # Clustering drops contacts that hold a body of several pieces, and hides the others.
            world.integration_parameters.contact_clustering = False
        world.set_num_threads(1)
        super().__init__(world)
        self.process, self._hooks = os.getpid(), ContactHooks(rules)
        self.impacts = Impacts(self, rules.bodies)
        self.crossings = Crossings(self, rules.bodies)
        self._joints: dict[int, list[rp.ImpulseJointHandle]] = {}
        self._sweeps: list[tuple[rp.RigidBody, rp.Isometry3, rp.Isometry3]] = []
        """The kinematic bodies that the coming step moves, each from one pose to another."""
        for handle, joint in world.impulse_joints:
            self._joints.setdefault(untag(joint.data.user_data)[0], []).append(handle)

    def save(self) -> bytes:
        return self.world.snapshot()

    def add(self, key: int, body: Body, pose: Pose, velocity: Velocity) -> None:
        made = rp.RigidBody.new_body(TYPES[body.type]).position(isometry(pose))
        made = made.linvel(rp.Vec3(*velocity.linear)).angvel(rp.Vec3(*velocity.angular))
        built = made.allow_fast_rotation(True).user_data(tag(key)).build()
        _set_properties(built, body)
        self.register(key, self.world.add_body(built, [*new_colliders(key, body)]))
        self.crossings.forget(key)

    def remove(self, key: int) -> None:
        if not self.world.integration_parameters.dt:
            # After a step of no length, Rapier panics on a removal unless it simulates first.
            for each in self.world.rigid_bodies[self.handles[key]].colliders:
                self.world.remove_collider(each)
            self.world.integration_parameters.dt = INSTANT
            self.step(0, None)
        handle = self.handles.pop(key)
        del self.by_index[handle.index]
        self._hooks.forget()
        self.crossings.forget(key)
        self.world.remove_body(handle)

    def edit(self, key: int, body: Body, edit: BodyEdit) -> None:
        target, was = self.world.rigid_bodies[self.handles[key]], edit.was
        if was and was is not body:
            if was.type != body.type:
                target.body_type = TYPES[body.type]
            self._change_colliders(key, was, body)
            _set_properties(target, body)
            self.crossings.forget(key)
        if body.type == "kinematic":
            is_swept = edit.is_swept and edit.pose is not None
            wanted = _TYPE.KINEMATIC_POSITION_BASED if is_swept else TYPES[body.type]
            if target.body_type != wanted and (is_swept or edit.linear or edit.angular):
                target.body_type, target.linvel, target.angvel = (
                    wanted,
                    rp.Vec3.zeros(),
                    rp.Vec3.zeros(),
                )
        if edit.pose and edit.is_swept and body.type == "kinematic":
            self._sweeps.append((target, target.position, isometry(edit.pose)))
        elif edit.pose:
            target.position = isometry(edit.pose)
        if edit.linear:
            target.linvel = rp.Vec3(*edit.linear)
        if edit.angular:
            target.angvel = rp.Vec3(*edit.angular)
        self.world.wake_up(self.handles[key])

    def _change_colliders(self, key: int, old: Body, new: Body) -> None:
        """Change colliders. Those that change in place keep their contacts, even outdated ones."""
        world, handle = self.world, self.handles[key]
        present = world.rigid_bodies[handle].colliders
        before, after = (
            [(c.shape, c.is_sensor, is_in_pieces(c, each)) for c in each.colliders]
            for each in (old, new)
        )
        if before != after:
            for each in present:
                world.remove_collider(each)
            for made in new_colliders(key, new):
                world.add_collider(made, handle)
            return
        for each, was, now in zip(present, old.colliders, new.colliders, strict=True):
            if was != now:
                target = world.colliders[each]
                target.position_wrt_parent = isometry(now.pose)
                set_surface(target, now)

    def set_corrected(self, key: int, needs: list[bool]) -> None:
        """Choose the colliders of a body whose contacts go through `ContactHooks`."""
        self._hooks.forget()
        for handle, is_needed in zip(self._colliders(key), needs, strict=True):
            collider = self.world.colliders[handle]
            if collider.active_hooks.is_empty() == is_needed:
                hooks = rp.ActiveHooks
                collider.active_hooks = hooks.MODIFY_SOLVER_CONTACTS if is_needed else hooks.NONE

    def set_shot(self, key: int, is_shot: bool) -> None:
        """Keep a body from passing through moving ones too, unless those are shot as well."""
        self.world.rigid_bodies[self.handles[key]].ccd_enabled = is_shot

    def set_chain_length(self, key: int, length: int) -> None:
        """Give a body the further passes of the solver that keep so many jointed ones stiff."""
        passes = min(round(PASSES * (length / STIFF_CHAIN) ** 2), MOST_PASSES)
        self.world.rigid_bodies[self.handles[key]].additional_solver_iterations = max(
            passes - PASSES, 0
        )

    def set_joint(self, key: int, joint: Joint | None) -> None:
        """Replace a joint. It is left out unless the engine has both its bodies."""
        joints = self.world.impulse_joints
        for handle in sorted(self._joints.pop(key, ()), key=lambda each: each.index):
            if joints.get(handle) is not None:
                joints.remove(handle)
        if joint is None or joint.first == joint.second:
            return
        first, second = (self.ground if k is None else self.handles.get(k) for k in joint[:2])
        if first is not None and second is not None:
            for made in rapier_joints(joint):
                made.user_data = tag(key)
                self._joints.setdefault(key, []).append(joints.insert(first, second, made))

    def joint_force(self, key: int) -> float:
        joints, parameters = self.world.impulse_joints, self.world.integration_parameters
        parts = filter(None, map(joints.get, self._joints.get(key, ())))
        impulse = sum(hypot(*each.impulses[:3]) for each in parts)
        # Rapier keeps the impulse of the last of a step's parts.
        return impulse * parameters.num_solver_iterations * parameters.inv_dt()

    def prepare(self, seconds: float, fineness: int, gravity: Vector) -> None:
        """Set how long each of the next parts of a step is, and how stiff its contacts are."""
        world, parameters = self.world, self.world.integration_parameters
        if not world.gravity.bitwise_equal(wanted := rp.Vec3(*gravity)):
            world.gravity = wanted
            world.wake_up_all()
        parameters.dt, passes = seconds, round(fineness * seconds / SUBSTEP)
        parameters.num_solver_iterations = min(max(passes, PASSES), MOST_PASSES)
        frequency = fineness * CONTACT_FREQUENCY
        parameters.contact_softness = rp.SpringCoefficients(frequency, CONTACT_DAMPING)
        parameters.static_contact_softness = rp.SpringCoefficients(2 * frequency, CONTACT_DAMPING)

    def step(self, share: float, review: ContactReview | None) -> None:
        """Simulate one part, after which a share of the whole step is done."""
        world = self.world
        for body, start, end in self._sweeps:
            body.set_next_kinematic_position(start.lerp_slerp(end, share) if share < 1 else end)
        if share == 1:
            self._sweeps.clear()
        # Rapier needs only the hooks that a collider asks for, though its types want all.
        world.physics_hooks = self._hooks.for_step(review)
        world.step()
        world.physics_hooks = None

    def awake_poses(self) -> Moved:
        """Return the key, position and rotation of each body that is awake."""
        awake = self.awake()
        return [(key, body.translation.to_tuple(), body.rotation.quaternion) for key, body in awake]

    def lost_bodies(self) -> list[int]:
        """Return the bodies that the last step gave up, because their motion became NaN."""
        return [self.by_index[handle.index][0] for handle in self.world.quarantine.bodies]


def _set_properties(target: rp.RigidBody, body: Body) -> None:
    target.gravity_scale = body.gravity_factor
    target.linear_damping, target.angular_damping = body.linear_damping, body.angular_damping
    target.enabled_translations, target.enabled_rotations = body.moves_along, body.turns_about
    if body.rest_speed is not None:
        activation = target.activation
        activation.linear_threshold = activation.angular_threshold = body.rest_speed
        target.activation = activation
    if body.type == "dynamic" or body.centre_of_mass:  # A kinematic body spins about it too.
        target.set_additional_mass_properties(rapier_mass(body))
