"""The outline of an instance as seen from the front, and the colliders that stand for it.

Lengths are in cells, and y is up, as in glTF. The engine has three dimensions, so an outline
becomes a prism that is deep enough for every contact to push within the plane.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from math import atan2, cos, hypot, sin, tau
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...maths.vector import rotate2d
from ...physics.bodies import Collider, Material, Pose
from ...physics.shapes import Box, Hull, Shape, Sphere
from ...values import Vector
from ..gltf.bounds import Box as Corners
from . import limits
from .physics_settings import CAPSULE, CIRCLE, POLYGON, RECTANGLE
from .values import bounded

Point = tuple[float, float]
THINNEST = 0.01
"""The least width and height, so that a plane that is seen edge-on is a floor."""
DIRECTIONS = np.array([(cos(tau * (i + 0.5) / 32), sin(tau * (i + 0.5) / 32)) for i in range(32)])
"""A polygon has the vertices that lie furthest in these directions."""
CUT = 0.3
"""How much of a capsule's corners is cut off, as a share of its shorter side."""


class FrontOutline(NamedTuple):
    """A shape in its instance's own axes, with the rectangle that the instance's mesh fills."""

    shape: str
    centre: Point
    size: Point
    points: tuple[Point, ...] = ()
    """A polygon's corners, from `centre`."""

    def shrunk(self, margin: float) -> "FrontOutline":
        """Return the outline with a margin taken off each side, but at least half as large."""
        x, y = (max(1 - 2 * margin / each, 0.5) for each in self.size)
        size, *points = ((across * x, up * y) for across, up in (self.size, *self.points))
        return self._replace(size=size, points=tuple(points))


class PlacedOutline(NamedTuple):
    """Where an instance is in the level. The angle is in radians, anticlockwise."""

    x: float
    y: float
    angle: float
    outline: FrontOutline

    @property
    def pose(self) -> Pose:
        return plane_pose(self.x, self.y, self.angle)

    @property
    def pose_of_centre(self) -> Pose:
        return plane_pose(*self.in_level(0.0, 0.0), self.angle)

    def from_centre(self, x: float, y: float) -> Point:
        """Return a point of the level in the outline's axes, from its centre."""
        across, up = rotated(x - self.x, y - self.y, -self.angle)
        return across - self.outline.centre[0], up - self.outline.centre[1]

    def in_level(self, across: float, up: float) -> Point:
        """Return the point of the level that `from_centre` gives as these numbers."""
        x, y = rotated(across + self.outline.centre[0], up + self.outline.centre[1], self.angle)
        return x + self.x, y + self.y

    def covers(self, x: float, y: float) -> bool:
        """Return whether a point of the level is in the mesh's rectangle."""
        (across, up), (width, height) = self.from_centre(x, y), self.outline.size
        return abs(across) <= width / 2 and abs(up) <= height / 2

    def corners(self, margin: float = 0.0) -> list[Point]:
        """Return the corners of the mesh's rectangle in the level, with a margin around it."""
        width, height = (each + 2 * margin for each in self.outline.size)
        return [self.in_level(x * width, y * height) for x, y in product((-0.5, 0.5), repeat=2)]


def rotated(x: float, y: float, angle: float) -> Point:
    if angle:
        x, y = rotate2d((x, y), angle)
    return x, y


def plane_pose(x: float, y: float, angle: float = 0.0) -> Pose:
    return Pose((x, y, 0.0), (0.0, 0.0, sin(angle / 2), cos(angle / 2)))


def projection(matrix: Vector) -> tuple[float, Vector]:
    """Split what a matrix does, as seen from the front, into an angle and what comes before.

    The second part holds the x and y of the mesh's three axes.
    """
    axes = [(bounded(matrix[i]) + 0.0, bounded(matrix[i + 1]) + 0.0) for i in (0, 4, 8)]
    if hypot(*axes[0]) > 1e-3 * hypot(*axes[1]):
        angle = atan2(axes[0][1], axes[0][0])
    else:
        angle = atan2(0.0 - axes[1][0], axes[1][1])
    return angle, tuple([round(each, 6) + 0.0 for x, y in axes for each in rotated(x, y, -angle)])


def outermost(vertices: NDArray[np.floating], axes: Vector) -> NDArray[np.floating]:
    """Return the vertices that make a mesh's polygon, under the axes that `projection` gives."""
    usable: NDArray[np.floating] = vertices[(np.abs(vertices) <= limits.MAGNITUDE).all(axis=-1)]
    flat = usable @ np.reshape(axes, (3, 2))
    if not len(flat):
        return usable
    flat /= np.maximum(np.ptp(flat, axis=0), THINNEST)
    furthest = {int((flat @ each).argmax()) for each in DIRECTIONS}
    return usable[sorted(furthest)]


@lru_cache(maxsize=4096)
def outline_of(
    shape: str, box: Corners, vertices: tuple[Vector, ...], axes: Vector
) -> FrontOutline:
    """Return the outline of a mesh with a box, or with some vertices if it is a polygon."""
    given = np.array(vertices or list(product(*zip(*box, strict=True))))
    flat = np.clip(np.nan_to_num(given @ np.reshape(axes, (3, 2))), -1e7, 1e7).round(6)
    low, high = flat.min(axis=0), flat.max(axis=0)
    (x, y), (width, height) = ((low + high) / 2).tolist(), (high - low).tolist()
    centre, size = (x, y), (max(width, THINNEST), max(height, THINNEST))
    if shape != POLYGON:
        return FrontOutline(shape, centre, size)
    points = np.unique(flat, axis=0) - centre
    is_rectangle = np.isclose(np.abs(points), (width / 2, height / 2)).all(axis=1).sum() == 4
    if is_rectangle or min(width, height) < THINNEST:
        return FrontOutline(RECTANGLE, centre, size)
    return FrontOutline(POLYGON, centre, size, tuple(map(tuple, points.tolist())))


@lru_cache(maxsize=1024)
def shape_of(outline: FrontOutline) -> Shape:
    """Return an outline as one shape about its centre."""
    width, height = outline.size
    if outline.shape == CIRCLE:
        return Sphere(height / 2)
    if outline.shape == CAPSULE:
        return _prism(outline, _cut_corners(outline, 0.0))
    if outline.shape == POLYGON:
        return _prism(outline, outline.points)
    return Box((width, height, _depth(outline)))


@lru_cache(maxsize=1024)
def colliders_of(
    outline: FrontOutline, material: Material, is_sensor: bool
) -> tuple[Collider, ...]:
    """Return an outline's colliders. A capsule has slippery sides around a core that grips."""
    whole = Collider(shape_of(outline), plane_pose(*outline.centre), material, is_sensor=is_sensor)
    if outline.shape != CAPSULE or is_sensor:
        return (whole,)
    width, height = outline.size
    core = Box((width - 2 * CUT * min(width, height), height, _depth(outline)))
    sides = _prism(outline, _cut_corners(outline, 0.04))
    slippery = material._replace(friction=0.0)
    return whole._replace(shape=core), whole._replace(shape=sides, material=slippery)


def _cut_corners(outline: FrontOutline, inset: float) -> list[Point]:
    """Return a capsule's corners, with its top and bottom moved in by a share of its size."""
    side = min(outline.size)
    x, y, cut = outline.size[0] / 2, outline.size[1] / 2, CUT * side
    quarter = ((x, y - cut), (x - cut, y - inset * side))
    return [(a * px, b * py) for px, py in quarter for a, b in product((-1, 1), repeat=2)]


def _prism(outline: FrontOutline, points: Sequence[Point]) -> Hull:
    return Hull.of([(x, y, end * _depth(outline)) for x, y in points for end in (-0.5, 0.5)])


def _depth(outline: FrontOutline) -> float:
    """Return a depth beyond any overlap in the plane, but one that single precision can handle."""
    return 2 * max(min(max(outline.size), 32.0), min(outline.size))
