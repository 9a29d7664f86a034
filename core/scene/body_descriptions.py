"""Describes a scene's bodies and joints to a `World`, as the slots now have them."""

from collections.abc import Sequence
from math import inf, isinf

from ..maths import matrix
from ..physics.bodies import Body, Collider, Filter, Joint, JointDrive, JointLimit, Material
from ..physics.scaling import tapered_capsule, tapered_cylinder, transformed
from ..physics.shapes import SMALLEST, Box, HalfSpace, Shape, Sphere, TriangleMesh
from ..values import Value, has_nan
from .body_poses import relative_matrix, relative_pose
from .model import SceneModel
from .rigid_bodies import (
    BodyDefaults,
    ImplicitShape,
    MotionSlot,
    SceneBody,
    SceneCollider,
    SceneJoint,
    SceneMaterial,
)

ENDLESS = 2000.0
"""The size that a plane has along an endless side, unless it is a whole half space."""
VANISHED = Collider(Sphere(SMALLEST), filter=Filter(0, 0), density=0.0)
"""Stands for a collider that is scaled to nothing, as when an object is hidden that way."""
REST_SPEED = 0.01
"""At the engine's own, a body that drifts or turns slowly would stop."""
FLAT = 1e-3
"""The scale that a collider keeps along one axis that is scaled to nothing."""


def implicit_shape(shape: ImplicitShape, slots: Sequence[Value]) -> Shape:
    sizes = slots[shape.slots.start : shape.slots.stop]
    match shape.kind:
        case "sphere":
            return Sphere(*sizes)
        case "box":
            return Box(*sizes)
        case "capsule":
            return tapered_capsule(*sizes)
        case "cylinder":
            return tapered_cylinder(*sizes)
    if isinf(sizes[0]) and isinf(sizes[1]) and not sizes[2]:
        return HalfSpace()
    x, z = (ENDLESS / 2 if each == inf else each / 2 for each in sizes[:2])
    return TriangleMesh.of([(-x, 0, -z), (-x, 0, z), (x, 0, z), (x, 0, -z)], [(0, 1, 2), (0, 2, 3)])


def colliders_of(scene: SceneModel, key: int, slots: Sequence[Value]) -> tuple[Collider, ...]:
    """Return the colliders of the body at a node."""
    assert scene.bodies
    found, defaults = scene.bodies.bodies[key].colliders, scene.bodies.defaults
    return tuple(_collider(scene, key, each, defaults, slots) for each in found)


def _collider(
    scene: SceneModel,
    key: int,
    given: SceneCollider,
    defaults: BodyDefaults,
    slots: Sequence[Value],
) -> Collider:
    node, source, material, filter_, is_trigger = given
    transform = relative_matrix(scene, node, key, slots)
    position, rotation, scale = matrix.decompose(transform)
    thinnest, middle, _ = sorted(map(abs, scale))
    if middle < 10 * SMALLEST:
        return VANISHED._replace(is_sensor=is_trigger)
    if thinnest < SMALLEST:
        scale = tuple(each if abs(each) >= SMALLEST else FLAT for each in scale)
        transform = matrix.compose(position, rotation, scale)
    own = implicit_shape(source, slots) if isinstance(source, ImplicitShape) else source
    surface = _material(material, defaults.material, slots)
    return Collider(*transformed(own, transform), surface, filter_, is_trigger)


def _material(given: SceneMaterial | None, default: Material, slots: Sequence[Value]) -> Material:
    if given is None:
        return default
    static, dynamic, restitution = (slots[each] for each in given.slots)
    return Material(
        dynamic,
        restitution,
        given.friction_combine or default.friction_combine,
        given.restitution_combine or default.restitution_combine,
        None if static == dynamic else static,
    )


def body_of(
    scene: SceneModel,
    key: int,
    colliders: tuple[Collider, ...],
    motion: Sequence[Value],
    slots: Sequence[Value],
) -> Body:
    """Return the body at a node. `motion` has the values of its `MotionSlot`s, if it has any."""
    assert scene.bodies
    given: SceneBody = scene.bodies.bodies[key]
    spin_damping = given.angular_damping
    spin_damping = scene.bodies.defaults.angular_damping if spin_damping is None else spin_damping
    body = Body(
        "static",
        colliders,
        linear_damping=given.linear_damping or 0.0,
        angular_damping=spin_damping,
        rest_speed=REST_SPEED,
    )
    if not motion:
        return body
    mass, centre, inertia, orientation = (
        None if has_nan(each) else each
        for each in motion[MotionSlot.MASS : MotionSlot.LINEAR_VELOCITY]
    )
    if centre:
        centre = matrix.transform((*centre, 0.0), relative_matrix(scene, key, key, slots))[:3]
    return body._replace(
        type="kinematic" if motion[MotionSlot.IS_KINEMATIC] else "dynamic",
        gravity_factor=motion[MotionSlot.GRAVITY_FACTOR],
        mass=mass,
        centre_of_mass=centre,
        inertia=inertia,
        inertia_orientation=orientation or body.inertia_orientation,
    )


def joint_of(scene: SceneModel, given: SceneJoint, slots: Sequence[Value]) -> Joint:
    limits = []
    for axes, own in given.limits:
        low, high, stiffness, damping = (slots[each] for each in own)
        limits.append(JointLimit(axes, low, high, None if stiffness == inf else stiffness, damping))
    drives = []
    for axis, is_acceleration, own in given.drives:
        position, velocity, stiffness, damping, force = (slots[each] for each in own)
        drives.append(
            JointDrive(axis, position, velocity, stiffness, damping, force, is_acceleration)
        )
    first, second = (
        relative_pose(scene, node, body, slots)
        for node, body in zip(given.nodes, given.bodies, strict=True)
    )
    return Joint(*given.bodies, first, second, tuple(limits), tuple(drives), slots[given.collision])
