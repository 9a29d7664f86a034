"""Shapes with the scale of a scene node, which the engine's colliders cannot have."""

from dataclasses import replace
from itertools import product
from math import isclose

import numpy as np
from numpy.typing import NDArray

from ..maths import matrix
from ..values import Vector
from .bodies import Pose
from .shapes import Box, Capsule, Cylinder, HalfSpace, Hull, Shape, Sphere, TriangleMesh

SIDES = 24
"""The corners of a circle, where a hull has to stand for a round shape."""
UNEVEN = 1e-3
"""By how much scales may differ, and axes be skewed, for a shape to keep its kind."""
FINE = 400
"""The least number of corners with which a hull may stand for a sphere."""
DIRECTIONS = np.array([e for e in product(range(-2, 3), repeat=3) if any(e)], float)
DIRECTIONS /= np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)


def tapered_cylinder(height: float, bottom: float, top: float) -> Shape:
    """Return a cylinder with a radius for each end."""
    if bottom == top:
        return Cylinder(height, top)
    return Hull.of(_rings([(-height / 2, bottom), (height / 2, top)]))


def tapered_capsule(height: float, bottom: float, top: float) -> Shape:
    """Return a capsule with a radius for each end."""
    return Capsule(height, top) if bottom == top else Hull.of(_two_spheres(height, bottom, top))


def transformed(shape: Shape, transform: Vector) -> tuple[Shape, Pose]:
    """Return the shape and pose that fill the same space as a shape under a matrix."""
    if isinstance(shape, Hull) and (plain := _as_box(shape) or _as_sphere(shape)):
        shape, transform = plain[0], matrix.attach(transform, plain[1])
    position, rotation, scale = matrix.decompose(transform)
    pose, (x, y, z) = Pose(position, rotation), map(abs, scale)
    rigid = matrix.compose(position, rotation, scale)
    is_square = all(
        abs(a - b) <= UNEVEN * max(x, y, z) for a, b in zip(rigid, transform, strict=True)
    )
    is_round = is_square and isclose(x, z, rel_tol=UNEVEN)
    is_even = is_round and isclose(x, y, rel_tol=UNEVEN)
    match shape:
        case Box((width, height, depth)) if is_square:
            return Box((width * x, height * y, depth * z)), pose
        case Sphere(radius) if is_even:
            return Sphere(radius * x), pose
        case Capsule(height, radius) if is_even:
            return Capsule(height * x, radius * x), pose
        case Cylinder(height, radius) if is_round:
            return Cylinder(height * y, radius * x), pose
        case HalfSpace():
            return shape, pose
        case Hull() | TriangleMesh() if is_even and isclose(scale[0], 1.0, rel_tol=1e-6):
            return shape, pose
    linear = np.reshape(transform, (4, 4))[:3, :3]
    with np.errstate(all="ignore"):
        points, is_mirrored = _points(shape) @ linear, scale[0] < 0
    if isinstance(shape, TriangleMesh):
        made = TriangleMesh.of(points, shape.triangles[:, :: -1 if is_mirrored else 1])
        return replace(made, unscaled=(shape, tuple(linear.ravel().tolist()))), Pose(position)
    return Hull.of(points), Pose(position)


def _as_box(hull: Hull) -> tuple[Box, Vector] | None:
    """Return a hull that is a box as a box and its matrix. That rests more steadily."""
    points = hull.points
    low, high = points.min(axis=0), points.max(axis=0)
    if not ((points == low) | (points == high)).all() or len(np.unique(points, axis=0)) != 8:
        return None
    middle = tuple(((low + high) / 2).tolist())
    return Box(tuple((high - low).tolist())), matrix.compose(middle, Pose().rotation, (1.0,) * 3)


def _as_sphere(hull: Hull) -> tuple[Sphere, Vector] | None:
    """Return a fine hull of a sphere as that and its matrix. On its facets it would roll askew."""
    points = hull.points
    if len(points) < FINE or not np.isfinite(points).all():
        return None
    low, high = points.min(axis=0).astype(float), points.max(axis=0)
    middle, radius = (low + high) / 2, float((high - low).max()) / 2
    offsets = points - middle
    if abs(np.linalg.norm(offsets, axis=1) - radius).max() > UNEVEN * radius:
        return None
    # Each direction has to have a point, or a half or a ring of a sphere would pass for one.
    if (offsets @ DIRECTIONS.T).max(axis=0).min() <= 0.98 * radius:
        return None
    return Sphere(radius), matrix.compose(tuple(middle.tolist()), Pose().rotation, (1.0,) * 3)


def _points(shape: Shape) -> NDArray[np.float64]:
    match shape:
        case Box(size):
            return np.array(list(product(*((-each / 2, each / 2) for each in size))))
        case Sphere(radius):
            return _two_spheres(0.0, radius, radius)
        case Capsule(height, radius):
            return _two_spheres(height, radius, radius)
        case Cylinder(height, radius):
            return _rings([(-height / 2, radius), (height / 2, radius)])
    assert isinstance(shape, Hull | TriangleMesh)
    return shape.points.astype(np.float64)


def _two_spheres(height: float, bottom: float, top: float) -> NDArray[np.float64]:
    angles = np.linspace(0.0, np.pi, SIDES // 2 + 1).tolist()
    ends = dict.fromkeys(((-height / 2, bottom), (height / 2, top)))
    rings = product(
        ends, zip(np.cos(angles).tolist(), np.sin(angles).round(9).tolist(), strict=True)
    )
    return _rings([(y + radius * up, radius * out) for (y, radius), (up, out) in rings])


def _rings(rings: list[tuple[float, float]]) -> NDArray[np.float64]:
    """Return the points of some circles about Y, each given by its height and radius."""
    angles = np.arange(SIDES) * (2 * np.pi / SIDES)
    circle = list(zip(np.cos(angles).tolist(), np.sin(angles).tolist(), strict=True))
    return np.array([(radius * x, y, radius * z) for y, radius in rings for x, z in circle])
