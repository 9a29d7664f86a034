"""Scalar arithmetic as IEEE 754 and two's complement define it, where Python's own differs."""

import math
from collections.abc import Callable
from math import copysign, inf, isfinite, nan


def _total(
    function: Callable[[float], float], special: Callable[[float], float] = lambda a: nan
) -> Callable[[float], float]:
    """Wrap a function so that `special` gives its result wherever Python would raise."""

    def total(a: float) -> float:
        try:
            return function(a)
        except (ValueError, OverflowError):
            return special(a)

    return total


sin, cos, tan, asin, acos, acosh, sqrt = map(
    _total, (math.sin, math.cos, math.tan, math.asin, math.acos, math.acosh, math.sqrt)
)
log, log2, log10 = (
    _total(function, lambda a: -inf if a == 0 else nan)
    for function in (math.log, math.log2, math.log10)
)
exp = _total(math.exp, lambda a: inf)
cosh = _total(math.cosh, lambda a: inf)
sinh = _total(math.sinh, lambda a: copysign(inf, a))
atanh = _total(math.atanh, lambda a: copysign(inf, a) if abs(a) == 1 else nan)


def divide(a: float, b: float) -> float:
    return a / b if b else a * copysign(inf, b)


def remainder(a: float, b: float) -> float:
    return math.fmod(a, b) if b and isfinite(a) else nan


def power(a: float, b: float) -> float:
    if abs(a) == 1 and not isfinite(b):
        return nan
    try:
        return math.pow(a, b)
    except (ValueError, OverflowError):
        if a < 0 and b % 1:
            return nan
        return copysign(inf, a) if b % 2 == 1 else inf


def sign(a: float) -> float:
    return 1.0 if a > 0 else -1.0 if a < 0 else a


def floor(a: float) -> float:
    return a // 1.0 if isfinite(a) else a


def round_half_away(a: float) -> float:
    fraction, whole = math.modf(a)
    return whole + copysign(1.0, a) if abs(fraction) >= 0.5 else whole


def minimum(a: float, b: float) -> float:
    return a if a < b else b if b < a else nan if a != b else a if copysign(1.0, a) < 0 else b


def maximum(a: float, b: float) -> float:
    return a if a > b else b if b > a else nan if a != b else b if copysign(1.0, a) < 0 else a


def saturate(a: float) -> float:
    return 0.0 if a <= 0.0 else 1.0 if a > 1.0 else a


def mix(a: float, b: float, c: float) -> float:
    return (1.0 - c) * a + c * b


def wrap(a: int) -> int:
    """Wrap an integer into the signed 32-bit range."""
    return (a + 0x8000_0000 & 0xFFFF_FFFF) - 0x8000_0000
