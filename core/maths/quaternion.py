"""Quaternions, in XYZW order."""

from ..values import Vector
from .ieee import acos, cos, divide, sin, sqrt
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


def from_axes(x: Vector, y: Vector, z: Vector) -> Vector:
    """The rotation whose matrix has these columns."""
    # Each row is the quaternion times one of its own components; the largest is the most exact.
    rows = (
        (1.0 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]),
        (x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]),
        (x[2] + z[0], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]),
        (y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]),
    )
    best = 3 if rows[3][3] > 1.0 else max(range(3), key=lambda i: rows[i][i])
    unit, valid = normalize(rows[best])
    return unit if valid else tuple(divide(c, sqrt(rows[best][best])) for c in rows[best])


def slerp(a: Vector, b: Vector, c: float) -> Vector:
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    d = ax * bx + ay * by + az * bz + aw * bw
    if abs(d) > NEARLY_ONE:
        ka, kb = 1.0 - c, c
    else:
        angle = acos(abs(d))
        sine = sin(angle)
        ka, kb = sin(angle * (1.0 - c)) / sine, sin(angle * c) / sine
    if d < 0:
        kb = -kb
    return (ax * ka + bx * kb, ay * ka + by * kb, az * ka + bz * kb, aw * ka + bw * kb)
