"""Cubic Bézier easing, as in CSS."""

from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from ..values import Vector

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

MOST_STEPS, TOLERANCE = 64, 1e-15
_Number = TypeVar("_Number", float, "NDArray[float64]")


@lru_cache(maxsize=256)
def ease(t: float, p1: Vector, p2: Vector) -> float:
    """Solve x(u) = t on the curve from (0, 0) to (1, 1), and return y(u)."""
    low, high, u = 0.0, 1.0, t
    for _ in range(MOST_STEPS):
        miss = bezier(u, p1[0], p2[0]) - t
        if abs(miss) < TOLERANCE:
            break
        low, high = (low, u) if miss > 0 else (u, high)
        slope = bezier_slope(u, p1[0], p2[0])
        newton = u - miss / slope if slope > 0 else low
        u = newton if low < newton < high else (low + high) / 2
    return bezier(u, p1[1], p2[1])


def bezier(u: _Number, first: _Number, second: _Number) -> _Number:
    """Return one coordinate of a cubic Bézier from 0 to 1, given those of its control points."""
    rest = 1.0 - u
    return 3.0 * rest * u * (rest * first + u * second) + u * u * u


def bezier_slope(u: _Number, first: _Number, second: _Number) -> _Number:
    """Return the derivative of `bezier` by u."""
    rest = 1.0 - u
    return 3.0 * (rest * rest * first + 2.0 * rest * u * (second - first) + u * u * (1.0 - second))
