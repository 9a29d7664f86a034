"""Applying a scalar function to each component of vectors.

The shapes and functions that heavy graphs are made of are spelled out, for speed.
"""

from collections.abc import Callable
from functools import cache
from operator import add, mul, sub

from ..values import Value, Vector

_Function = Callable[..., Value]
SCALAR_OF: dict[object, _Function] = {}
"""The scalar function behind each that `lift` has returned."""


def _add3(a: Vector, b: Vector) -> Vector:
    x, y, z = a
    u, v, w = b
    return x + u, y + v, z + w


def _sub3(a: Vector, b: Vector) -> Vector:
    x, y, z = a
    u, v, w = b
    return x - u, y - v, z - w


def _mul3(a: Vector, b: Vector) -> Vector:
    x, y, z = a
    u, v, w = b
    return x * u, y * v, z * w


@cache
def lift(f: _Function, arity: int, width: int) -> _Function:
    """Return a function that applies a scalar function to each component of its arguments."""

    def one_by_3(a: Vector) -> Vector:
        x, y, z = a
        return f(x), f(y), f(z)

    def two_by_2(a: Vector, b: Vector) -> Vector:
        return f(a[0], b[0]), f(a[1], b[1])

    def two_by_3(a: Vector, b: Vector) -> Vector:
        x, y, z = a
        u, v, w = b
        return f(x, u), f(y, v), f(z, w)

    def two_by_4(a: Vector, b: Vector) -> Vector:
        return f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2]), f(a[3], b[3])

    def three_by_3(a: Vector, b: Vector, c: Vector) -> Vector:
        return f(a[0], b[0], c[0]), f(a[1], b[1], c[1]), f(a[2], b[2], c[2])

    if width == 1:
        return f
    operators: dict[object, _Function] = {add: _add3, sub: _sub3, mul: _mul3}
    spelled: dict[object, _Function] = {
        (1, 3): one_by_3,
        (2, 2): two_by_2,
        (2, 3): operators.get(f, two_by_3),
        (2, 4): two_by_4,
        (3, 3): three_by_3,
    }
    lifted = spelled.get((arity, width), lambda *each: tuple(map(f, *each)))
    SCALAR_OF[lifted] = f
    return lifted
