"""Constants, and maths that works component by component."""

import math
import operator

from ..maths import ieee
from ..maths.ieee import maximum, minimum, wrap
from ..runtime.operands import Function
from ..values import FLOAT, MATRICES, VECTORS
from .pure_functions import Overload, componentwise, function

ALL = VECTORS + MATRICES


def _constant(name: str, description: str, value: float) -> None:
    function(name, description, Overload((), FLOAT, lambda: value))


# Python compares ints of up to 30 bits the quickest.
def _add_ints(a: int, b: int) -> int:
    return result if -0x3FFF_FFFF < (result := a + b) < 0x3FFF_FFFF else wrap(result)


def _subtract_ints(a: int, b: int) -> int:
    return result if -0x3FFF_FFFF < (result := a - b) < 0x3FFF_FFFF else wrap(result)


def _multiply_ints(a: int, b: int) -> int:
    return result if -0x3FFF_FFFF < (result := a * b) < 0x3FFF_FFFF else wrap(result)


def _quotient(a: int, b: int) -> int:
    return int(a / b) if b else 0


def _clamp(low: Function, high: Function) -> Function:
    return lambda a, b, c: low(high(a, low(b, c)), high(b, c))


def _smooth_step(a: float, b: float, c: float) -> float:
    t = ieee.saturate(ieee.divide(c - minimum(a, b), abs(b - a)))
    return t * t * (3.0 - 2.0 * t)


_constant("math/E", "Euler's number.", math.e)
_constant("math/Pi", "Half a turn, in radians.", math.pi)
_constant("math/Tau", "A whole turn, in radians.", math.tau)
_constant("math/Inf", "Positive infinity.", math.inf)
_constant("math/NaN", "Not a number.", math.nan)

componentwise("math/abs", "Drops the sign.", 1, abs, ALL, lambda a: wrap(abs(a)))
componentwise("math/sign", "-1, 0 or 1, by sign.", 1, ieee.sign, ALL, lambda a: (a > 0) - (a < 0))
componentwise("math/neg", "Flips the sign.", 1, operator.neg, ALL, lambda a: wrap(-a))
componentwise("math/trunc", "Rounds towards zero.", 1, lambda a: math.modf(a)[1], ALL)
componentwise("math/floor", "Rounds down.", 1, ieee.floor, ALL)
componentwise("math/ceil", "Rounds up.", 1, lambda a: -ieee.floor(-a), ALL)
componentwise("math/round", "Rounds; halves go away from zero.", 1, ieee.round_half_away, ALL)
componentwise("math/fract", "What rounding down removes.", 1, lambda a: a - ieee.floor(a), ALL)
componentwise("math/add", "a plus b.", 2, operator.add, ALL, _add_ints)
componentwise("math/sub", "a minus b.", 2, operator.sub, ALL, _subtract_ints)
componentwise("math/mul", "a times b, per component.", 2, operator.mul, ALL, _multiply_ints)
componentwise(
    "math/div", "a divided by b.", 2, ieee.divide, ALL, lambda a, b: wrap(_quotient(a, b))
)
componentwise(
    "math/rem",
    "What is left of a after dividing by b, with the sign of a.",
    2,
    ieee.remainder,
    ALL,
    lambda a, b: a - b * _quotient(a, b) if b else 0,
)
componentwise("math/min", "The smaller of two.", 2, minimum, ALL, min)
componentwise("math/max", "The larger of two.", 2, maximum, ALL, max)
componentwise(
    "math/clamp", "Keeps a between b and c.", 3, _clamp(minimum, maximum), ALL, _clamp(min, max)
)
componentwise("math/saturate", "Keeps a between 0 and 1.", 1, ieee.saturate, ALL)
componentwise("math/mix", "Goes from a to b as c goes from 0 to 1.", 3, ieee.mix, ALL)
componentwise(
    "math/smoothStep", "Eases from 0 to 1 as c goes from a to b.", 3, _smooth_step, VECTORS
)

componentwise("math/rad", "Degrees to radians.", 1, lambda a: a * math.pi / 180, VECTORS)
componentwise("math/deg", "Radians to degrees.", 1, lambda a: a * 180 / math.pi, VECTORS)
componentwise("math/sin", "Sine.", 1, ieee.sin, VECTORS)
componentwise("math/cos", "Cosine.", 1, ieee.cos, VECTORS)
componentwise("math/tan", "Tangent.", 1, ieee.tan, VECTORS)
componentwise("math/asin", "The angle with this sine.", 1, ieee.asin, VECTORS)
componentwise("math/acos", "The angle with this cosine.", 1, ieee.acos, VECTORS)
componentwise("math/atan", "The angle with this tangent.", 1, math.atan, VECTORS)
componentwise("math/atan2", "The angle of the point with y = a and x = b.", 2, math.atan2, VECTORS)
componentwise("math/sinh", "Hyperbolic sine.", 1, ieee.sinh, VECTORS)
componentwise("math/cosh", "Hyperbolic cosine.", 1, ieee.cosh, VECTORS)
componentwise("math/tanh", "Hyperbolic tangent.", 1, math.tanh, VECTORS)
componentwise("math/asinh", "Inverse hyperbolic sine.", 1, math.asinh, VECTORS)
componentwise("math/acosh", "Inverse hyperbolic cosine.", 1, ieee.acosh, VECTORS)
componentwise("math/atanh", "Inverse hyperbolic tangent.", 1, ieee.atanh, VECTORS)

componentwise("math/exp", "e to the power of a.", 1, ieee.exp, VECTORS)
componentwise("math/log", "Logarithm to base e.", 1, ieee.log, VECTORS)
componentwise("math/log2", "Logarithm to base 2.", 1, ieee.log2, VECTORS)
componentwise("math/log10", "Logarithm to base 10.", 1, ieee.log10, VECTORS)
componentwise("math/sqrt", "Square root.", 1, ieee.sqrt, VECTORS)
componentwise("math/cbrt", "Cube root.", 1, math.cbrt, VECTORS)
componentwise("math/pow", "a to the power of b.", 2, ieee.power, VECTORS)
