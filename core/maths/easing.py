"""Cubic Bézier easing, as in CSS."""

from functools import lru_cache

from ..values import Vector


@lru_cache(maxsize=256)
def ease(t: float, p1: Vector, p2: Vector) -> float:
    """Solve x(u) = t on the curve from (0, 0) to (1, 1), and return y(u)."""
    low, high, u = 0.0, 1.0, t
    for _ in range(64):
        miss = bezier(u, p1[0], p2[0]) - t
        if abs(miss) < 1e-15:
            break
        low, high = (low, u) if miss > 0 else (u, high)
        rest = 1.0 - u
        slope = 3 * (rest * rest * p1[0] + 2 * rest * u * (p2[0] - p1[0]) + u * u * (1 - p2[0]))
        newton = u - miss / slope if slope > 0 else low
        u = newton if low < newton < high else (low + high) / 2
    return bezier(u, p1[1], p2[1])


def bezier(u: float, first: float, second: float) -> float:
    """Return one coordinate of a cubic Bézier from 0 to 1, given those of its control points."""
    rest = 1.0 - u
    return 3 * rest * u * (rest * first + u * second) + u * u * u
