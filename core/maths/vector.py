"""Vectors."""

from functools import reduce
from math import hypot, inf
from operator import add, mul

from ..values import Vector
from .ieee import cos, sin


def dot(a: Vector, b: Vector) -> float:
    if len(a) == 3:
        return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    # Not sum(): since Python 3.12 it compensates for rounding, and results must not vary.
    total: float = reduce(add, map(mul, a, b))
    return total


def cross(a: Vector, b: Vector) -> Vector:
    ax, ay, az = a
    bx, by, bz = b
    return (ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def normalize(a: Vector) -> tuple[Vector, bool]:
    """Return the unit vector and True, or zeros and False where there is no direction."""
    found = unit(a)
    return found, any(found)


def unit(a: Vector) -> Vector:
    """Return the unit vector, or zeros where there is no direction."""
    if len(a) == 3:
        return unit3(a)
    if len(a) == 4:
        x, y, z, w = a
        n = hypot(x, y, z, w)
        return (x / n, y / n, z / n, w / n) if 0.0 < n < inf else (0.0, 0.0, 0.0, 0.0)
    n = hypot(*a)
    return tuple([x / n for x in a]) if 0.0 < n < inf else (0.0,) * len(a)


def unit3(a: Vector) -> Vector:
    """Return what `unit` does, for three components."""
    x, y, z = a
    n = hypot(x, y, z)
    return (x / n, y / n, z / n) if 0.0 < n < inf else (0.0, 0.0, 0.0)


def scale(a: Vector, factor: float) -> Vector:
    return tuple([x * factor for x in a])


def lerp(a: Vector, b: Vector, c: float) -> Vector:
    rest = 1.0 - c
    if len(a) == 3:
        (x, y, z), (u, v, w) = a, b
        return rest * x + c * u, rest * y + c * v, rest * z + c * w
    return tuple([rest * x + c * y for x, y in zip(a, b, strict=False)])


def perpendicular(a: Vector) -> Vector:
    """Return some unit vector at a right angle to `a`."""
    return unit(cross(a, (1.0, 0.0, 0.0) if abs(a[0]) < abs(a[1]) else (0.0, 1.0, 0.0)))


def rotate2d(a: Vector, angle: float) -> Vector:
    c, s = cos(angle), sin(angle)
    return (a[0] * c - a[1] * s, a[0] * s + a[1] * c)
