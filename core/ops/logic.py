"""Comparisons, bits, booleans and conversions between scalar types."""

import math
import operator

from ..maths.ieee import wrap
from ..runtime.operands import Function
from ..values import BOOL, FLOAT, INT, MATRICES, REF, VECTORS
from .pure_functions import Overload, function

BITS = 0xFFFF_FFFF


def _order(name: str, description: str, compare: Function) -> None:
    function(
        name, description, *(Overload([t, t], BOOL, compare) for t in (FLOAT, INT)), hides_nan=True
    )


def _bitwise(name: str, description: str, combine: Function) -> None:
    function(name, description, *(Overload([t, t], t, combine) for t in (BOOL, INT)))


def _unary(
    name: str, description: str, takes: str, gives: str, compute: Function, hides_nan: bool = False
) -> None:
    function(name, description, Overload([takes], gives, compute), hides_nan=hides_nan)


# Graphs test for NaN with equality, so that does not count as hiding one.
function(
    "math/eq",
    "Whether a equals b.",
    *(Overload([t, t], BOOL, operator.eq) for t in (FLOAT, INT, BOOL)),
    # Comparing the tuples themselves would find a NaN equal to itself.
    *(
        Overload([t, t], BOOL, lambda a, b: all(map(operator.eq, a, b)))
        for t in VECTORS[1:] + MATRICES
    ),
)
function(
    "ref/eq",
    "Whether a and b refer to one thing.",
    Overload([REF, REF], BOOL, operator.eq),
    title="Ref Eq",
)
_order("math/lt", "Whether a is less than b.", operator.lt)
_order("math/le", "Whether a is at most b.", operator.le)
_order("math/gt", "Whether a is greater than b.", operator.gt)
_order("math/ge", "Whether a is at least b.", operator.ge)
_unary("math/isNaN", "Whether a is not a number.", FLOAT, BOOL, math.isnan)
_unary("math/isInf", "Whether a is infinite, of either sign.", FLOAT, BOOL, math.isinf)

function(
    "math/not",
    "The opposite, or every bit flipped.",
    Overload([BOOL], BOOL, operator.not_),
    Overload([INT], INT, operator.invert),
)
_bitwise("math/and", "True where both are.", operator.and_)
_bitwise("math/or", "True where either is.", operator.or_)
_bitwise("math/xor", "True where just one is.", operator.xor)
function(
    "math/asr",
    "Shifts the bits of a right, keeping its sign.",
    Overload([INT, INT], INT, lambda a, b: a >> (b & 31)),
)
function(
    "math/lsl",
    "Shifts the bits of a left.",
    Overload([INT, INT], INT, lambda a, b: wrap(a << (b & 31))),
)
_unary("math/clz", "Counts leading zero bits.", INT, INT, lambda a: 32 - (a & BITS).bit_length())
_unary(
    "math/ctz", "Counts trailing zero bits.", INT, INT, lambda a: (~a & a - 1 & BITS).bit_count()
)
_unary("math/popcnt", "Counts one bits.", INT, INT, lambda a: (a & BITS).bit_count())

_unary("type/boolToInt", "1 for true, 0 for false.", BOOL, INT, int)
_unary("type/boolToFloat", "1.0 for true, 0.0 for false.", BOOL, FLOAT, float)
_unary("type/intToBool", "Whether a is not zero.", INT, BOOL, bool)
_unary("type/intToFloat", "The same number as a float.", INT, FLOAT, float)
_unary(
    "type/floatToBool",
    "Whether a is neither zero nor NaN.",
    FLOAT,
    BOOL,
    lambda a: abs(a) > 0,
    hides_nan=True,
)
_unary(
    "type/floatToInt",
    "Drops the fraction, and wraps to 32 bits.",
    FLOAT,
    INT,
    lambda a: wrap(int(a)) if math.isfinite(a) else 0,
    hides_nan=True,
)
