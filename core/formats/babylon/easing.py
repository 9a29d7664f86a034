"""Easing functions, as values."""

from collections.abc import Callable
from dataclasses import dataclass
from math import pi

from ...maths import easing
from ...maths.ieee import divide, exp, floor, log, power, saturate, sin, sqrt


def _back(t: float, amplitude: float = 1.0, *_: float) -> float:
    return t * t * t - t * max(amplitude, 0.0) * sin(pi * t)


def _bounce(t: float, bounces: float = 3.0, bounciness: float = 2.0, *_: float) -> float:
    """Ease along arcs whose lengths form a geometric series. The last is cut at its top."""
    bounces, ratio = max(bounces, 0.0), bounciness if bounciness > 1 else 1.001

    def length_before(arc: float) -> float:
        return (power(ratio, arc) - 1) / (ratio - 1)

    whole = length_before(bounces) + power(ratio, bounces) / 2
    arc = floor(log(t * whole * (ratio - 1) + 1) / log(ratio))
    start, end = (divide(length_before(each), whole) for each in (arc, arc + 1))
    offset = divide(2 * t - start - end, end - start)
    return power(1 / ratio, bounces - arc) * (1 - offset * offset)


def _exponential(t: float, exponent: float = 2.0, *_: float) -> float:
    return t if exponent <= 0 else divide(exp(exponent * t) - 1, exp(exponent) - 1)


def _elastic(t: float, oscillations: float = 3.0, springiness: float = 3.0, *_: float) -> float:
    return _exponential(t, springiness) * sin((2 * pi * max(oscillations, 0.0) + pi / 2) * t)


def _rough_bezier(
    t: float, x1: float = 0, y1: float = 0, x2: float = 1, y2: float = 1, *_: float
) -> float:
    """Ease along a Bézier curve as Babylon does: with five Newton steps, however far off."""
    a, b, c, u = 1 - 3 * x2 + 3 * x1, 3 * x2 - 6 * x1, 3 * x1, t
    for _step in range(5 if t else 0):
        u = saturate(u - (((a * u + b) * u + c) * u - t) * divide(1, (3 * a * u + 2 * b) * u + c))
    return easing.bezier(u, y1, y2)


def _css_bezier(t: float, x1: float, y1: float, x2: float, y2: float) -> float:
    return easing.ease(t, (x1, y1), (x2, y2)) if 0 < t < 1 else saturate(t)


BEZIER, CSS_BEZIER = 11, -1
CURVES: dict[int, Callable[..., float]] = {
    0: lambda t, *_: 1 - sqrt(1 - saturate(t) ** 2),
    1: _back,
    2: _bounce,
    3: lambda t, *_: t * t * t,
    4: _elastic,
    5: _exponential,
    6: lambda t, exponent=2.0, *_: power(t, max(exponent, 0.0)),
    7: lambda t, *_: t * t,
    8: lambda t, *_: power(t, 4.0),
    9: lambda t, *_: power(t, 5.0),
    10: lambda t, *_: 1 - sin(pi / 2 * (1 - t)),
    BEZIER: _rough_bezier,
    CSS_BEZIER: _css_bezier,
}
"""The ease-in curves, by Babylon's number."""


@dataclass(frozen=True)
class Easing:
    """An easing function, as the Easing and BezierCurveEasing blocks output it."""

    curve: int
    mode: float
    """The easing mode: 0 eases in, 1 out and 2 both."""
    parameters: tuple[float, ...]

    def __str__(self) -> str:
        return f"easing {self.curve if self.curve >= 0 else 'curve'}"

    @property
    def is_valid(self) -> bool:
        x1, y1, x2, y2 = (*self.parameters, *(0, 0, 1, 1)[len(self.parameters) :])[:4]
        is_curve = 0 <= x1 <= 1 and 0 <= x2 <= 1 and y1 - y1 == y2 - y2 == 0
        return is_curve or self.curve not in (BEZIER, CSS_BEZIER)

    def at(self, t: float) -> float:
        """Return the eased progress for a progress from 0 to 1."""

        def eased_in(amount: float) -> float:
            return CURVES[self.curve](amount, *self.parameters)

        if self.mode <= 0 or self.mode == 1:
            return 1 - eased_in(1 - t) if self.mode == 1 else eased_in(t)
        return 1 - eased_in(2 - 2 * t) / 2 if t >= 0.5 else eased_in(2 * t) / 2
