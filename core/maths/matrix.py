"""Square matrices of size 2, 3 and 4, as flat column-major tuples."""

from math import hypot, inf, isfinite, isqrt

from ..values import Vector
from . import quaternion
from .vector import cross, dot, scale

IDENTITY = tuple(float(i % 5 == 0) for i in range(16))


def transpose(a: Vector) -> Vector:
    size = isqrt(len(a))
    return tuple([x for row in range(size) for x in a[row::size]])


def transform(a: Vector, m: Vector) -> Vector:
    """The matrix `m` times the column vector `a`."""
    if len(a) == 4:
        x, y, z, w = a
        return (
            m[0] * x + m[4] * y + m[8] * z + m[12] * w,
            m[1] * x + m[5] * y + m[9] * z + m[13] * w,
            m[2] * x + m[6] * y + m[10] * z + m[14] * w,
            m[3] * x + m[7] * y + m[11] * z + m[15] * w,
        )
    return tuple([dot(m[row :: len(a)], a) for row in range(len(a))])


def multiply(a: Vector, b: Vector) -> Vector:
    size = isqrt(len(a))
    product: Vector = ()
    for start in range(0, len(b), size):
        product += transform(b[start : start + size], a)
    return product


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
    size = isqrt(len(a))
    return dot(a[:size], adjugate[::size])


def determinant(a: Vector) -> float:
    return _determinant(a, _adjugate(a))


def inverse(a: Vector) -> tuple[Vector, bool]:
    """The inverse and True, or zeros and False where there is none."""
    adjugate = _adjugate(a)
    divisor = _determinant(a, adjugate)
    if divisor and isfinite(divisor):
        return tuple([x / divisor for x in adjugate]), True
    return (0.0,) * len(a), False


def compose(translation: Vector, rotation: Vector, scaling: Vector) -> Vector:
    x, y, z, w = rotation
    sx, sy, sz = scaling
    return (
        sx * (1 - 2 * (y * y + z * z)), sx * 2 * (x * y + z * w), sx * 2 * (x * z - y * w), 0.0,
        sy * 2 * (x * y - z * w), sy * (1 - 2 * (x * x + z * z)), sy * 2 * (y * z + x * w), 0.0,
        sz * 2 * (x * z + y * w), sz * 2 * (y * z - x * w), sz * (1 - 2 * (x * x + y * y)), 0.0,
        *translation, 1.0,
    )  # fmt: skip


def decompose(a: Vector) -> tuple[Vector, Vector, Vector]:
    """Translation, rotation and scale. A mirror image gets a negative X scale."""
    columns = a[0:3], a[4:7], a[8:11]
    sx, sy, sz = lengths = tuple(hypot(*column) for column in columns)
    if not all(0 < length < inf for length in lengths):
        return a[12:15], quaternion.IDENTITY, lengths
    x, y, z = (tuple(c / n for c in column) for column, n in zip(columns, lengths, strict=True))
    if dot(x, cross(y, z)) < 0:
        sx, x = -sx, scale(x, -1.0)
    return a[12:15], quaternion.from_axes(x, y, z), (sx, sy, sz)
