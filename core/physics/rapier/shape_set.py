"""Shapes in a Rapier world that is only searched, and never stepped or saved."""

from math import dist

import rapier3d as rp

from ...values import Vector
from ..bodies import Pose
from ..shapes import Shape
from .colliders import isometry, shared_shape


class ShapeSet:
    """Does the work of a `ShapeIndex`."""

    ERRORS = (rp.RapierError,)

    def __init__(self) -> None:
        self._world, self._is_stale = rp.PhysicsWorld(), False
        self._entries: dict[int, tuple[rp.ColliderHandle, Shape]] = {}
        self._keys: dict[int, int] = {}
        """The keys, by the index of a collider's handle."""

    def put(self, key: int, shape: Shape, pose: Pose) -> None:
        self._is_stale = True
        if key in self._entries and self._entries[key][1] == shape:
            self._world.colliders[self._entries[key][0]].position = isometry(pose)
            return
        self.remove(key)
        made = rp.Collider.new(shared_shape(shape)).position(isometry(pose))
        handle = self._world.add_collider(made)
        self._entries[key], self._keys[handle.index] = (handle, shape), key

    def remove(self, key: int) -> None:
        if key in self._entries:
            self._world.remove_collider(self._entries.pop(key)[0])
            self._is_stale = True

    def at(self, point: Vector) -> list[int]:
        found: list[rp.ColliderHandle] = []
        self._queries().intersect_point(rp.Vec3(*point), found.append)
        return [self._keys[each.index] for each in found]

    def overlapping(self, shape: Shape, pose: Pose) -> list[int]:
        found: list[rp.ColliderHandle] = []
        self._queries().intersect_shape(isometry(pose), shared_shape(shape), found.append)
        return [self._keys[each.index] for each in found]

    def along(self, start: Vector, end: Vector) -> list[tuple[float, int]]:
        found: list[tuple[float, int]] = []
        length = dist(start, end)
        way = rp.Vec3(*((b - a) / length for a, b in zip(start, end, strict=True)))

        def note(handle: rp.ColliderHandle, hit: rp.RayIntersection) -> bool:
            found.append((hit.toi, self._keys[handle.index]))
            return True

        self._queries().intersect_ray(rp.Ray(rp.Vec3(*start), way), length, True, note)
        return found

    def _queries(self) -> rp.QueryPipeline:
        if self._is_stale:
            self._world.update_query_pipeline()
            self._is_stale = False
        return self._world.query_pipeline
