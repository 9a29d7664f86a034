"""Square matrices of size 2, 3 and 4, as flat column-major tuples."""

from itertools import repeat
from math import hypot, inf, isfinite, isqrt
from operator import itemgetter, truediv

from ..values import Vector
from . import quaternion
from .vector import cross, dot

IDENTITY = tuple(float(i % 5 == 0) for i in range(16))


def transpose(a: Vector) -> Vector:
    size = isqrt(len(a))
    return tuple([x for row in range(size) for x in a[row::size]])


def transform(a: Vector, m: Vector) -> Vector:
    """Return the matrix `m` times the column vector `a`."""
    if len(a) == 4:
        x, y, z, w = a
        return (
            m[0] * x + m[4] * y + m[8] * z + m[12] * w,
            m[1] * x + m[5] * y + m[9] * z + m[13] * w,
            m[2] * x + m[6] * y + m[10] * z + m[14] * w,
            m[3] * x + m[7] * y + m[11] * z + m[15] * w,
        )
    return tuple([dot(m[row :: len(a)], a) for row in range(len(a))])


def move_point(a: Vector, m: Vector) -> Vector:
    """Return the first three components of the 4 by 4 matrix `m` times (x, y, z, 1)."""
    x, y, z = a
    a0, a1, a2, _, b0, b1, b2, _, c0, c1, c2, _, d0, d1, d2, _ = m
    return (
        a0 * x + b0 * y + c0 * z + d0,
        a1 * x + b1 * y + c1 * z + d1,
        a2 * x + b2 * y + c2 * z + d2,
    )


def multiply(a: Vector, b: Vector) -> Vector:
    if len(a) < 16:
        size = isqrt(len(a))
        return tuple([x for i in range(0, len(b), size) for x in transform(b[i : i + size], a)])
    a0, a1, a2, a3, b0, b1, b2, b3, c0, c1, c2, c3, d0, d1, d2, d3 = a
    e, f, g, h, i, j, k, m, n, o, p, q, r, s, t, u = b
    return (
        a0 * e + b0 * f + c0 * g + d0 * h, a1 * e + b1 * f + c1 * g + d1 * h,
        a2 * e + b2 * f + c2 * g + d2 * h, a3 * e + b3 * f + c3 * g + d3 * h,
        a0 * i + b0 * j + c0 * k + d0 * m, a1 * i + b1 * j + c1 * k + d1 * m,
        a2 * i + b2 * j + c2 * k + d2 * m, a3 * i + b3 * j + c3 * k + d3 * m,
        a0 * n + b0 * o + c0 * p + d0 * q, a1 * n + b1 * o + c1 * p + d1 * q,
        a2 * n + b2 * o + c2 * p + d2 * q, a3 * n + b3 * o + c3 * p + d3 * q,
        a0 * r + b0 * s + c0 * t + d0 * u, a1 * r + b1 * s + c1 * t + d1 * u,
        a2 * r + b2 * s + c2 * t + d2 * u, a3 * r + b3 * s + c3 * t + d3 * u,
    )  # fmt: skip


def attach(parent: Vector, child: Vector) -> Vector:
    """Return the product of two affine matrices, without -0, so equal factors give equal bits."""
    a0, a1, a2, _, b0, b1, b2, _, c0, c1, c2, _, d0, d1, d2, _ = parent
    e, f, g, _, i, j, k, _, n, o, p, _, r, s, t, _ = child
    return (
        a0 * e + b0 * f + c0 * g + 0.0, a1 * e + b1 * f + c1 * g + 0.0,
        a2 * e + b2 * f + c2 * g + 0.0, 0.0,
        a0 * i + b0 * j + c0 * k + 0.0, a1 * i + b1 * j + c1 * k + 0.0,
        a2 * i + b2 * j + c2 * k + 0.0, 0.0,
        a0 * n + b0 * o + c0 * p + 0.0, a1 * n + b1 * o + c1 * p + 0.0,
        a2 * n + b2 * o + c2 * p + 0.0, 0.0,
        a0 * r + b0 * s + c0 * t + d0 + 0.0, a1 * r + b1 * s + c1 * t + d1 + 0.0,
        a2 * r + b2 * s + c2 * t + d2 + 0.0, 1.0,
    )  # fmt: skip


def _adjugate(m: Vector) -> Vector:
    if len(m) == 4:
        return (m[3], -m[1], -m[2], m[0])
    if len(m) == 9:
        x, y, z = m[0:3], m[3:6], m[6:9]
        return transpose(cross(y, z) + cross(z, x) + cross(x, y))
    a0, a1, a2, a3, b0, b1, b2, b3, c0, c1, c2, c3, d0, d1, d2, d3 = m
    # The 2x2 minors of the first two columns, and of the last two.
    p01, p02, p03 = a0 * b1 - a1 * b0, a0 * b2 - a2 * b0, a0 * b3 - a3 * b0
    p12, p13, p23 = a1 * b2 - a2 * b1, a1 * b3 - a3 * b1, a2 * b3 - a3 * b2
    q01, q02, q03 = c0 * d1 - c1 * d0, c0 * d2 - c2 * d0, c0 * d3 - c3 * d0
    q12, q13, q23 = c1 * d2 - c2 * d1, c1 * d3 - c3 * d1, c2 * d3 - c3 * d2
    return (
        b1 * q23 - b2 * q13 + b3 * q12, a2 * q13 - a1 * q23 - a3 * q12,
        d1 * p23 - d2 * p13 + d3 * p12, c2 * p13 - c1 * p23 - c3 * p12,
        b2 * q03 - b0 * q23 - b3 * q02, a0 * q23 - a2 * q03 + a3 * q02,
        d2 * p03 - d0 * p23 - d3 * p02, c0 * p23 - c2 * p03 + c3 * p02,
        b0 * q13 - b1 * q03 + b3 * q01, a1 * q03 - a0 * q13 - a3 * q01,
        d0 * p13 - d1 * p03 + d3 * p01, c1 * p03 - c0 * p13 - c3 * p01,
        b1 * q02 - b0 * q12 - b2 * q01, a0 * q12 - a1 * q02 + a2 * q01,
        d1 * p02 - d0 * p12 - d2 * p01, c0 * p12 - c1 * p02 + c2 * p01,
    )  # fmt: skip


def _determinant(a: Vector, adjugate: Vector) -> float:
    if len(a) == 16:
        return a[0] * adjugate[0] + a[1] * adjugate[4] + a[2] * adjugate[8] + a[3] * adjugate[12]
    size = isqrt(len(a))
    return dot(a[:size], adjugate[::size])


def determinant(a: Vector) -> float:
    return _determinant(a, _adjugate(a))


def inverse(a: Vector) -> tuple[Vector, bool]:
    """Return the inverse and True, or zeros and False where there is none."""
    adjugate = _adjugate(a)
    divisor = _determinant(a, adjugate)
    if divisor and isfinite(divisor):
        return tuple(map(truediv, adjugate, repeat(divisor))), True
    return (0.0,) * len(a), False


def compose(position: Vector, rotation: Vector, scaling: Vector) -> Vector:
    x, y, z, w = rotation
    sx, sy, sz = scaling
    tx, ty, tz = position
    xx, yy, zz, xy, xz, yz = x * x, y * y, z * z, x * y, x * z, y * z
    xw, yw, zw, ux, uy, uz = x * w, y * w, z * w, sx * 2.0, sy * 2.0, sz * 2.0
    return (
        sx * (1.0 - 2.0 * (yy + zz)), ux * (xy + zw), ux * (xz - yw), 0.0,
        uy * (xy - zw), sy * (1.0 - 2.0 * (xx + zz)), uy * (yz + xw), 0.0,
        uz * (xz + yw), uz * (yz - xw), sz * (1.0 - 2.0 * (xx + yy)), 0.0,
        tx, ty, tz, 1.0,
    )  # fmt: skip


translation = itemgetter(12, 13, 14)


def decompose(a: Vector) -> tuple[Vector, Vector, Vector]:
    """Return a matrix's translation, rotation and scale. A mirror image has a negative X scale."""
    x0, x1, x2, _, y0, y1, y2, _, z0, z1, z2, _, _, _, _, _ = a
    sx, sy, sz = hypot(x0, x1, x2), hypot(y0, y1, y2), hypot(z0, z1, z2)
    if not (0.0 < sx < inf and 0.0 < sy < inf and 0.0 < sz < inf):
        return translation(a), quaternion.IDENTITY, (sx, sy, sz)
    y, z = (y0 / sy, y1 / sy, y2 / sy), (z0 / sz, z1 / sz, z2 / sz)
    c0, c1, c2 = cross(y, z)
    if x0 / sx * c0 + x1 / sx * c1 + x2 / sx * c2 < 0.0:
        sx = -sx
    return translation(a), quaternion.from_axes((x0 / sx, x1 / sx, x2 / sx), y, z), (sx, sy, sz)
