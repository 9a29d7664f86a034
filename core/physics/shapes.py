"""The shapes of colliders. Each is centred on its origin, and round ones stand along Y."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..values import Vector

SMALLEST, LARGEST = 1e-6, 1e9
"""The range of sizes, and the largest of any other number, that single precision simulates."""


@dataclass(frozen=True, slots=True)
class Box:
    size: Vector


@dataclass(frozen=True, slots=True)
class Sphere:
    radius: float


@dataclass(frozen=True, slots=True)
class Capsule:
    height: float
    """The distance between the centres of its two ends."""
    radius: float


@dataclass(frozen=True, slots=True)
class Cylinder:
    height: float
    radius: float


@dataclass(frozen=True, slots=True)
class HalfSpace:
    """The ground below the plane y = 0, for a kilometre to each side."""


@dataclass(frozen=True, slots=True)
class Hull:
    """The convex hull of some points."""

    packed_points: bytes

    @classmethod
    def of(cls, points: ArrayLike) -> Self:
        return cls(_packed(points))

    @property
    def points(self) -> NDArray[np.float32]:
        return np.frombuffer(self.packed_points, np.float32).reshape(-1, 3)


@dataclass(frozen=True, slots=True)
class TriangleMesh:
    packed_points: bytes
    packed_triangles: bytes
    unscaled: "tuple[TriangleMesh, Vector] | None" = None
    """The mesh and the 3 by 3 matrix that it was made from. Those of one mesh share their work."""

    @classmethod
    def of(cls, points: ArrayLike, triangles: ArrayLike) -> Self:
        return cls(_packed(points), np.asarray(triangles, np.uint32).tobytes())

    @property
    def points(self) -> NDArray[np.float32]:
        return Hull(self.packed_points).points

    @property
    def source(self) -> "TriangleMesh":
        return self.unscaled[0] if self.unscaled else self

    @property
    def triangles(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.packed_triangles, np.uint32).reshape(-1, 3)


Shape = Box | Sphere | Capsule | Cylinder | HalfSpace | Hull | TriangleMesh
"""Rapier's voxels are left out, since they crash it. Static boxes side by side have no seams."""


def _packed(points: ArrayLike) -> bytes:
    with np.errstate(over="ignore"):
        return np.asarray(points, np.float32).tobytes()


def are_usable(numbers: Iterable[float]) -> bool:
    """Whether the engine can work with some numbers: none is NaN, infinite or huge."""
    return all(-LARGEST <= each <= LARGEST for each in numbers)


def shape_fault(shape: Shape) -> str | None:
    """Return why the engine cannot use a shape, or None if it can."""
    sizes: Vector = ()
    match shape:
        case Box(size):
            sizes = size
        case Sphere(radius):
            sizes = (radius,)
        case Capsule(height, radius):
            sizes = (height or radius, radius)
        case Cylinder(height, radius):
            sizes = (height, radius)
        case Hull() | TriangleMesh():
            return _mesh_fault(shape)
    if not all(SMALLEST <= each <= LARGEST for each in sizes):
        return f"a size is not between {SMALLEST:g} and {LARGEST:g}"
    return None


def _mesh_fault(shape: Hull | TriangleMesh) -> str | None:
    points = shape.points
    if not (np.abs(points) <= LARGEST).all():
        return "a vertex is not a number, or is too far away"
    if len(points) < 3 or np.ptp(points, axis=0).max() < SMALLEST:
        return "its mesh has no surface"
    if isinstance(shape, TriangleMesh):
        if not shape.packed_triangles:
            return "its mesh has no triangles"
        if shape.triangles.max() >= len(points):
            return "a triangle names a vertex that does not exist"
    return None


def triangle_count(shape: Shape) -> int:
    """Return what a shape counts towards the limit on triangles. A hull's point counts as one."""
    if isinstance(shape, TriangleMesh):
        return len(shape.packed_triangles) // 12
    return len(shape.packed_points) // 12 if isinstance(shape, Hull) else 0
