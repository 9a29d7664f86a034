"""Quaternions, in XYZW order."""

import math
from collections.abc import Iterable
from functools import reduce

from ..values import Vector
from .ieee import cos, divide, sin, sqrt
from .vector import normalize

IDENTITY = (0.0, 0.0, 0.0, 1.0)
NEARLY_ONE = 1.0 - 1e-12
"""Past this cosine two directions count as parallel."""


def multiply(a: Vector, b: Vector) -> Vector:
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def conjugate(a: Vector) -> Vector:
    return (-a[0], -a[1], -a[2], a[3])


def rotate(a: Vector, rotation: Vector) -> Vector:
    x, y, z = a
    rx, ry, rz, rw = rotation
    cx, cy, cz = ry * z - rz * y, rz * x - rx * z, rx * y - ry * x
    return (
        x + 2.0 * (ry * cz - rz * cy + rw * cx),
        y + 2.0 * (rz * cx - rx * cz + rw * cy),
        z + 2.0 * (rx * cy - ry * cx + rw * cz),
    )


def from_axis_angle(axis: Vector, angle: float) -> Vector:
    s = sin(0.5 * angle)
    return (axis[0] * s, axis[1] * s, axis[2] * s, cos(0.5 * angle))


def from_turns(axes: Iterable[Vector], angles: Iterable[float]) -> Vector:
    """Return the rotation by several angles, each about an axis that the earlier have turned."""
    return reduce(multiply, map(from_axis_angle, axes, angles))


def from_axes(x: Vector, y: Vector, z: Vector) -> Vector:
    """Return the rotation whose matrix has these columns."""
    # Each row is the quaternion times one of its own components; the largest is the most exact.
    (x0, x1, x2), (y0, y1, y2), (z0, z1, z2) = x, y, z
    best, row = 3, (y2 - z1, z0 - x2, x1 - y0, 1.0 + x0 + y1 + z2)
    if not row[3] > 1.0:
        rows = (
            (1.0 + x0 - y1 - z2, x1 + y0, x2 + z0, y2 - z1),
            (x1 + y0, 1.0 - x0 + y1 - z2, y2 + z1, z0 - x2),
            (x2 + z0, y2 + z1, 1.0 - x0 - y1 + z2, x1 - y0),
        )
        diagonal = [rows[0][0], rows[1][1], rows[2][2]]
        best = diagonal.index(max(diagonal))
        row = rows[best]
    unit, valid = normalize(row)
    return unit if valid else tuple(divide(c, sqrt(row[best])) for c in row)


def slerp(a: Vector, b: Vector, c: float) -> Vector:
    return along(a, arc(a, b), c)


def arc(a: Vector, b: Vector) -> Vector:
    """Return the shorter arc from a to b: its end, its angle (0 if tiny) and that angle's sine."""
    bx, by, bz, bw = b
    d = a[0] * bx + a[1] * by + a[2] * bz + a[3] * bw
    angle = 0.0 if abs(d) > NEARLY_ONE else math.acos(abs(d))
    if d < 0.0:
        return -bx, -by, -bz, -bw, angle, math.sin(angle)
    return bx, by, bz, bw, angle, math.sin(angle)


def along(a: Vector, way: Vector, c: float) -> Vector:
    """Return the rotation at the fraction `c` of an `arc` that starts at `a`."""
    ax, ay, az, aw = a
    bx, by, bz, bw, angle, sine = way
    ka, kb = 1.0 - c, c
    if sine:
        try:
            ka, kb = math.sin(angle * ka) / sine, math.sin(angle * c) / sine
        except ValueError:
            ka = kb = math.nan
    return (ax * ka + bx * kb, ay * ka + by * kb, az * ka + bz * kb, aw * ka + bw * kb)
