"""Rapier's shapes, colliders and mass properties, from their descriptions."""

from functools import lru_cache, reduce
from operator import add

import numpy as np
import rapier3d as rp

from ...maths.vector import scale, unit
from .. import shapes
from ..bodies import Body, Collider, Combine, Filter, MassProperties, Pose
from .decomposition import convex_pieces
from .hulls import plain_hull, steady_hulls
from .tags import tag

RULES: dict[Combine | None, rp.CoefficientCombineRule] = {
    None: rp.CoefficientCombineRule.AVERAGE,
    "average": rp.CoefficientCombineRule.AVERAGE,
    "minimum": rp.CoefficientCombineRule.MIN,
    "maximum": rp.CoefficientCombineRule.MAX,
    "multiply": rp.CoefficientCombineRule.MULTIPLY,
}
_TYPES = rp.ActiveCollisionTypes
_SENSED = _TYPES(_TYPES.all().bits & ~_TYPES.FIXED_FIXED.bits)
LEAST_MASS, LEAST_MOMENT = 1e-6, 1e-11
"""With less, as when a body shrinks to nothing, single precision overflows."""
GROUND_SIZE = (2000.0, 100.0, 2000.0)
"""The box that stands for a half space, since hulls sink through Rapier's own."""


def isometry(pose: Pose) -> rp.Isometry3:
    x, y, z, w = unit(pose.rotation)
    return rp.Isometry3(rp.Vec3(*pose.position), rp.Rotation3.from_quaternion(w, x, y, z))


def groups(filter_: Filter) -> rp.InteractionGroups:
    return rp.InteractionGroups(rp.Group(filter_.groups), rp.Group(filter_.mask))


@lru_cache(maxsize=64)
def shared_shape(shape: shapes.Shape) -> rp.SharedShape:
    match shape:
        case shapes.Box((x, y, z)):
            return rp.SharedShape.cuboid(x / 2, y / 2, z / 2)
        case shapes.Sphere(radius):
            return rp.SharedShape.ball(radius)
        case shapes.Capsule(height, radius):
            return rp.SharedShape.capsule_y(height / 2, radius)
        case shapes.Cylinder(height, radius):
            return rp.SharedShape.cylinder(height / 2, radius)
        case shapes.Hull():
            return steady_hulls(shape.points)
        case shapes.TriangleMesh():
            flags = rp.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED
            return rp.SharedShape.trimesh(shape.points, shape.triangles, flags)
    below = rp.Isometry3.from_translation(0.0, -GROUND_SIZE[1] / 2, 0.0)
    return rp.SharedShape.compound([(below, shared_shape(shapes.Box(GROUND_SIZE)))])


@lru_cache(maxsize=64)
def _pieces_of(mesh: shapes.TriangleMesh) -> rp.SharedShape:
    return steady_hulls(*convex_pieces(mesh))


def is_in_pieces(collider: Collider, body: Body) -> bool:
    """Whether convex pieces stand for a collider's mesh."""
    is_solid_mesh = isinstance(collider.shape, shapes.TriangleMesh) and not collider.is_sensor
    return is_solid_mesh and body.type == "dynamic"


def new_colliders(key: int, body: Body) -> list[rp.Collider]:
    """Return a body's colliders without mass, since it is given all of that itself."""
    found = []
    for index, each in enumerate(body.colliders):
        shape = (_pieces_of if is_in_pieces(each, body) else shared_shape)(each.shape)
        made = rp.Collider.new(shape).density(0.0).user_data(tag(key, index))
        found.append(made.position(isometry(each.pose)).build())
        set_surface(found[-1], each)
    return found


def set_surface(target: rp.Collider, collider: Collider) -> None:
    """Give a collider all of a description except its shape and pose."""
    material = collider.material
    target.friction, target.restitution = material.friction, material.restitution
    target.friction_combine_rule = RULES[material.friction_combine]
    target.restitution_combine_rule = RULES[material.restitution_combine]
    target.collision_groups, target.is_sensor = groups(collider.filter), collider.is_sensor
    usual = _SENSED if collider.is_sensor else _TYPES.default_types()
    target.active_collision_types = _TYPES.all() if collider.notices_all else usual
    target.contact_skin = collider.skin


@lru_cache(maxsize=1024)
def _shape_mass(shape: shapes.Shape, density: float) -> rp.MassProperties:
    if isinstance(shape, shapes.Hull):
        return plain_hull(shape.points).mass_properties(density)
    found = shared_shape(shape).mass_properties(density)
    if isinstance(shape, shapes.TriangleMesh):
        # A mesh that is not closed has no volume of its own.
        hull = plain_hull(shape.points).mass_properties(density)
        if not hull.mass / 100 < found.mass <= hull.mass * 1.001:
            return hull
    return found


def mass_of(body: Body) -> MassProperties:
    """Return a body's mass properties. One with no solid collider has a mass and inertia of 1."""
    parts = [
        _shape_mass(each.shape, each.density).transform_by(isometry(each.pose))
        for each in body.colliders
        if not (each.is_sensor or isinstance(each.shape, shapes.HalfSpace))
    ]
    found, total = MassProperties(), reduce(add, parts) if parts else None
    if total is not None and 0.0 < total.mass < np.inf:
        axes = total.principal_inertia_local_frame.quaternion
        found = MassProperties(
            total.mass, total.local_com.to_tuple(), total.principal_inertia.to_tuple(), axes
        )
    mass = found.mass if body.mass is None else body.mass
    inertia = body.inertia or scale(found.inertia, (mass or found.mass) / found.mass)
    return MassProperties(
        mass and max(mass, LEAST_MASS),
        body.centre_of_mass or found.centre,
        tuple([each and max(each, LEAST_MOMENT) for each in inertia]),
        unit(body.inertia_orientation) if body.inertia else found.orientation,
    )


def rapier_mass(body: Body) -> rp.MassProperties:
    mass, centre, inertia, orientation = mass_of(body)
    return rp.MassProperties(
        rp.Vec3(*centre), mass, rp.Vec3(*inertia), isometry(Pose(rotation=orientation)).rotation
    )
