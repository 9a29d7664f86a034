"""Finds the contacts that a body makes with the seam between two static boxes.

A floor or wall of boxes has inner edges, on which whatever slides along it would catch.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from math import copysign, dist, hypot
from operator import sub
from typing import NamedTuple

from ..maths.quaternion import multiply, rotate
from ..maths.vector import dot, scale
from ..values import Vector
from .bodies import Body, Filter, Pose
from .shapes import Box

PlaneKey = tuple[int, ...]
Placed = Mapping[int, tuple[Body | None, Pose]]
"""Bodies with their poses, by key. None is one that is gone."""
AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
GAP = 0.002
"""By how much two faces may be apart, or out of line, and still be one surface."""
NEAR_EDGE = 0.05


class StaticBox(NamedTuple):
    """A box of a static body, in the world's space."""

    key: int
    collider: int
    centre: Vector
    axes: tuple[Vector, ...]
    halves: Vector
    filter: Filter
    planes: tuple[PlaneKey, ...]
    """The rounded plane of each face: the two across the first axis, then the others."""

    def local(self, point: Vector) -> list[float]:
        x, y, z = map(sub, point, self.centre)
        return [x * u + y * v + z * w for u, v, w in self.axes]

    def holds(self, point: Vector) -> bool:
        (x, y, z), (u, v, w) = self.local(point), self.halves
        return max(abs(x) - u, abs(y) - v, abs(z) - w) <= 2 * GAP

    def reach(self, direction: Vector) -> float:
        """Return how far the box goes in a direction, from the world's origin."""
        spans = (abs(dot(direction, a)) * h for a, h in zip(self.axes, self.halves, strict=True))
        return dot(self.centre, direction) + sum(spans)


class Seams:
    """The static boxes by the planes of their faces, in two tables of a run's state."""

    def __init__(
        self, boxes: dict[int, tuple[StaticBox, ...]], planes: dict[PlaneKey, tuple[StaticBox, ...]]
    ) -> None:
        self.boxes, self._planes = boxes, planes

    def update(self, bodies: Placed) -> set[int]:
        """Note some bodies' present boxes. Return the bodies that may now have a first seam."""
        planes, added = self._planes, dict[PlaneKey, list[StaticBox]]()
        for key, (body, pose) in bodies.items():
            for box in self.boxes.pop(key, ()):
                for plane in box.planes:
                    added.setdefault(plane, [])
            if body and (boxes := tuple(_boxes(key, body, pose))):
                self.boxes[key] = boxes
                for box in boxes:
                    for plane in box.planes:
                        added.setdefault(plane, []).append(box)
        met = {each.key for plane in added if plane not in planes for each in self._facing(plane)}
        for plane, new in added.items():
            kept = [each for each in planes.pop(plane, ()) if each.key not in bodies]
            if kept or new:
                planes[plane] = (*kept, *new)
        return met

    def may_have_seam(self, box: StaticBox) -> bool:
        return any(next(self._facing(plane), None) for plane in box.planes)

    def covered_faces(self, box: StaticBox) -> list[tuple[Vector, list[StaticBox]]]:
        """Return the normal of each face that other boxes lie against, with those boxes."""
        found = []
        for (axis, sign), plane in zip(product(box.axes, (-1.0, 1.0)), box.planes, strict=True):
            covers = [
                each
                for each in self._facing(plane)
                if dist(each.centre, box.centre) < hypot(*each.halves) + hypot(*box.halves)
                and each is not box
                and each.filter == box.filter
            ]
            if covers:
                covers.sort(key=lambda each: dist(each.centre, box.centre))
                found.append((scale(axis, sign), covers))
        return found

    def _facing(self, plane: PlaneKey) -> Iterator[StaticBox]:
        x, y, z, offset = plane
        for near in (-offset, 1 - offset, -1 - offset):
            yield from self._planes.get((-x, -y, -z, near), ())


def is_on_seam(box: StaticBox, point: Vector, covers: list[StaticBox]) -> bool:
    """Whether a point is at an edge of a box, past which another box continues the surface."""
    for other in covers:
        if other.holds(point):
            for place, axis, half in zip(box.local(point), box.axes, box.halves, strict=True):
                if abs(place) > half - NEAR_EDGE:
                    side = scale(axis, copysign(1.0, place))
                    if abs(other.reach(side) - dot(box.centre, side) - half) <= GAP:
                        return True
    return False


def _boxes(key: int, body: Body, pose: Pose) -> Iterator[StaticBox]:
    for index, each in enumerate(body.colliders if body.type == "static" else ()):
        if isinstance(each.shape, Box) and not (each.is_sensor or each.is_reviewed):
            offset = rotate(each.pose.position, pose.rotation)
            centre = tuple(a + b for a, b in zip(pose.position, offset, strict=True))
            rotation = multiply(pose.rotation, each.pose.rotation)
            axes = tuple(rotate(axis, rotation) for axis in AXES)
            halves = tuple(size / 2 for size in each.shape.size)
            planes = tuple(
                (
                    *(round(97 * sign * x) for x in axis),
                    round((sign * dot(centre, axis) + half) / GAP),
                )
                for (axis, half), sign in product(zip(axes, halves, strict=True), (-1, 1))
            )
            yield StaticBox(key, index, centre, axes, halves, each.filter, planes)
