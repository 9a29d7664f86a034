"""Reads a Rapier world without changing it.

Nothing here may call `update_query_pipeline`, which changes how the run goes on.
"""

from collections.abc import Callable, Iterator
from operator import attrgetter, neg, sub

import numpy as np
import rapier3d as rp
from numpy.typing import NDArray

from ...values import Vector
from ..bodies import Body, Contact, Filter, MassProperties, Pose, RayHit, Touch, Velocity
from ..shapes import TriangleMesh
from .colliders import groups, is_in_pieces, mass_of
from .decomposition import is_convex
from .tags import GROUND, untag

TOUCHING = 0.005
"""The widest gap that counts as a touch. Rapier also lists the contacts that are about to be."""


class EngineQueries:
    """A Rapier world, and its bodies by our keys."""

    def __init__(self, world: rp.PhysicsWorld) -> None:
        self.world = world
        self.handles: dict[int, rp.RigidBodyHandle] = {}
        self.by_index: dict[int, tuple[int, rp.RigidBody]] = {}
        """The key and the body, by the index of the body's handle."""
        self._masses: dict[int, tuple[Body, MassProperties]] = {}
        for handle, body in world.rigid_bodies:
            if body.user_data == GROUND:
                self.ground = handle
            else:
                self.register(untag(body.user_data)[0], handle)

    def register(self, key: int, handle: rp.RigidBodyHandle) -> None:
        self.handles[key] = handle
        self.by_index[handle.index] = key, self.world.rigid_bodies[handle]

    def body(self, key: int) -> rp.RigidBody | None:
        handle = self.handles.get(key)
        return None if handle is None else self.by_index[handle.index][1]

    def pose(self, key: int) -> Pose:
        body = self.body(key)
        return Pose(body.translation.to_tuple(), body.rotation.quaternion) if body else Pose()

    def velocity(self, key: int) -> Velocity:
        body = self.body(key)
        return Velocity(body.linvel.to_tuple(), body.angvel.to_tuple()) if body else Velocity()

    def speed(self, key: int, reach: float) -> float:
        """Return the most that a point of a body may have, at some distance from its middle."""
        body = self.body(key)
        return body.linvel.norm() + body.angvel.norm() * reach if body else 0.0

    def is_awake(self, key: int) -> bool:
        body = self.body(key)
        return body is not None and not (body.is_fixed or body.is_sleeping)

    def awake(self) -> Iterator[tuple[int, rp.RigidBody]]:
        """Return the key and the body of each that is neither static nor asleep."""
        return map(self.by_index.__getitem__, map(attrgetter("index"), self.world.active_bodies()))

    def swept_box(self, key: int, before: rp.Isometry3) -> tuple[Vector, Vector]:
        """Return the corners of a box around a body, both where it is and where it was."""
        body = self.world.rigid_bodies[self.handles[key]]
        colliders = map(self.world.colliders.__getitem__, body.colliders)
        boxes = [_box_of(each, pose) for each in colliders for pose in (before, body.position)]
        corners = [corner.to_tuple() for box in boxes for corner in (box.mins, box.maxs)]
        axes = [*zip(*corners or [body.translation.to_tuple()], strict=True)]
        return tuple(map(min, axes)), tuple(map(max, axes))

    def bodies_in(self, low: Vector, high: Vector) -> set[int]:
        """Return the bodies that may reach into a box."""
        found: list[rp.ColliderHandle] = []
        box = rp.Aabb(rp.Vec3(*low), rp.Vec3(*high))
        self.world.query_pipeline.intersect_aabb_conservative(box, found.append)
        return {self._owner(each)[0] for each in found}

    def concave_count(self, body: Body) -> int:
        """Return how many of a body's meshes have to be cut into pieces."""
        meshes = (e.shape for e in body.colliders if is_in_pieces(e, body))
        return sum(not is_convex(e.source) for e in meshes if isinstance(e, TriangleMesh))

    def mass(self, body: Body) -> MassProperties:
        if id(body) not in self._masses:
            if len(self._masses) > len(self.handles):
                self._masses.clear()
            self._masses[id(body)] = body, mass_of(body)
        return self._masses[id(body)][1]

    def touches(self, key: int, collider: int | None) -> list[Touch]:
        found, narrow = [], self.world.narrow_phase
        for index, own in enumerate(self._colliders(key)):
            if collider in (None, index):
                pairs = [(a, b) for a, b, is_in in narrow.intersection_pairs_with(own) if is_in]
                pairs += [
                    (pair.collider1, pair.collider2)
                    for pair in narrow.contact_pairs_with(own)
                    if pair.has_any_active_contact and self._is_in_touch(pair)
                ]
                found += [Touch(index, *self._owner(b if a == own else a)) for a, b in pairs]
        return sorted({each for each in found if each.other != key})

    def _is_in_touch(self, pair: rp.ContactPair) -> bool:
        skin = self._skin(pair)
        return any(_is_touching(p, skin) for each in pair.manifolds for p in each.points)

    def _skin(self, pair: rp.ContactPair) -> float:
        colliders = self.world.colliders
        return colliders[pair.collider1].contact_skin + colliders[pair.collider2].contact_skin

    def contacts(self, key: int) -> list[Contact]:
        found = []
        for index, own in enumerate(self._colliders(key)):
            for pair in self.world.narrow_phase.contact_pairs_with(own):
                if pair.has_any_active_contact:
                    is_first = pair.collider1 == own
                    other = self._owner(pair.collider2 if is_first else pair.collider1)
                    found += self._points(pair, Touch(index, *other), is_first)
        return sorted(found)

    def _points(self, pair: rp.ContactPair, touch: Touch, is_first: bool) -> list[Contact]:
        found, skin = [], self._skin(pair)
        for manifold in pair.manifolds:
            data, points = manifold.data, manifold.points
            normal: Vector = data.normal.to_tuple()
            normal = normal if is_first else tuple(map(neg, normal))
            for contact in data.solver_contacts:
                point = points[contact.contact_id]
                if _is_touching(point, skin):
                    places = data.solver_contact_world_points(contact, self.world.rigid_bodies)
                    place = places[is_first].to_tuple()
                    found.append(Contact(touch, place, normal, point.dist - skin, point.impulse))
        return found

    def cast_ray(
        self, start: Vector, end: Vector, filter_: Filter, accepts: Callable[[int, int], bool]
    ) -> RayHit | None:
        ray = rp.Ray(rp.Vec3(*start), rp.Vec3(*map(sub, end, start)))
        wanted = rp.QueryFilter(
            rp.QueryFilterFlags.EXCLUDE_SENSORS,
            groups(filter_),
            predicate=lambda _, collider: accepts(*untag(collider.user_data)),
        )
        hit = self.world.query_pipeline.cast_ray_and_get_normal(ray, 1.0, True, wanted)
        return hit and RayHit(*self._owner(hit[0]), hit[1].toi, hit[1].normal.to_tuple())

    def bounds(self) -> NDArray[np.float64]:
        """Return a row for each collider: the corners of its box, and its body or else -1."""
        rows = []
        for handle in self.handles.values():
            body = self.world.rigid_bodies[handle]
            for each in map(self.world.colliders.__getitem__, body.colliders):
                box = _box_of(each, body.position)
                notices_all = rp.ActiveCollisionTypes.FIXED_FIXED in each.active_collision_types
                owner = -1 if body.is_fixed and not notices_all else handle.index
                rows.append((*box.mins, *box.maxs, owner))
        return np.array(rows, float).reshape(-1, 7)

    def _colliders(self, key: int) -> list[rp.ColliderHandle]:
        body = self.body(key)
        return body.colliders if body else []

    def _owner(self, collider: rp.ColliderHandle) -> tuple[int, int]:
        return untag(self.world.colliders[collider].user_data)


def _box_of(collider: rp.Collider, body_pose: rp.Isometry3) -> rp.Aabb:
    return collider.shape.compute_aabb(body_pose * (collider.position_wrt_parent or rp.Isometry3()))


def _is_touching(point: rp.ContactData, skin: float) -> bool:
    return point.dist - skin <= TOUCHING or point.impulse > 0.0
