"""Vectors and matrices."""

import operator
from functools import partial
from itertools import starmap
from math import hypot

from ..maths import matrix, vector
from ..runtime.operands import SAME, ZIP, CallOperand, Operand, StreamFunction, call
from ..values import BOOL, FLOAT, FLOAT3, FLOAT4, FLOAT4X4, MATRICES, VECTORS, WIDTHS
from .pure_functions import Overload, function

TUPLES = VECTORS[1:]
TRS = ("translation", "rotation", "scale")
_XYZ, _LAST_COLUMN = operator.itemgetter(0, 1, 2), operator.itemgetter(12, 13, 14, 15)


def _normalize_scalar(a: float) -> tuple[float, bool]:
    (unit,), valid = vector.normalize((a,))
    return unit, valid


def _unit(type_: str, a: Operand) -> Operand:
    return call(vector.unit3 if type_ == FLOAT3 else vector.unit, [a])


def _translation(a: Operand) -> Operand:
    """Link a matrix's translation. Of a product that nothing else reads, one column is enough."""
    match a:
        case CallOperand(
            function=matrix.multiply,
            operands=[outer, CallOperand(function=matrix.compose, operands=[point, _, _])],
        ):
            return call(matrix.move_point, [point, outer])
        case CallOperand(function=matrix.multiply):
            return call(_XYZ, [_last_column(a)])
    return call(matrix.translation, [a])


def _last_column(a: Operand) -> Operand:
    match a:
        case CallOperand(function=matrix.multiply, operands=[outer, inner]):
            return call(matrix.transform, [_last_column(inner), outer])
    return call(_LAST_COLUMN, [a])


function(
    "math/length",
    "How long a vector is.",
    Overload([FLOAT], FLOAT, abs),
    *(Overload([t], FLOAT, StreamFunction(partial(starmap, hypot))) for t in TUPLES),
)
function(
    "math/normalize",
    "The vector of length 1 in the same direction.",
    Overload([FLOAT], [FLOAT, BOOL], _normalize_scalar),
    *(Overload([t], [t, BOOL], vector.normalize, partial(_unit, t)) for t in TUPLES),
    outputs=("value", "isValid"),
    hides_nan=True,
)
function(
    "math/dot",
    "Dot product.",
    Overload([FLOAT, FLOAT], FLOAT, operator.mul),
    *(Overload([t, t], FLOAT, vector.dot) for t in TUPLES),
)
function("math/cross", "Cross product.", Overload([FLOAT3, FLOAT3], FLOAT3, vector.cross))
function(
    "math/transform",
    "Applies the matrix b to the vector a.",
    *(Overload([v, m], v, matrix.transform) for v, m in zip(TUPLES, MATRICES, strict=True)),
)

function(
    "math/transpose",
    "Swaps rows and columns.",
    *(Overload([t], t, matrix.transpose) for t in MATRICES),
)
function(
    "math/determinant",
    "The factor by which a matrix scales area or volume.",
    *(Overload([t], FLOAT, matrix.determinant) for t in MATRICES),
)
function(
    "math/inverse",
    "The matrix that undoes this one.",
    *(Overload([t], [t, BOOL], matrix.inverse) for t in MATRICES),
    is_costly=True,
    outputs=("value", "isValid"),
    hides_nan=True,
)
function(
    "math/matMul",
    "The matrix product: b, then a.",
    *(Overload([t, t], t, matrix.multiply) for t in MATRICES),
    is_costly=True,
)
function(
    "math/matCompose",
    "A matrix from translation, rotation and scale.",
    Overload([FLOAT3, FLOAT4, FLOAT3], FLOAT4X4, matrix.compose),
    inputs=TRS,
    is_costly=True,
)
function(
    "math/matDecompose",
    "The translation, rotation and scale of a matrix.",
    Overload([FLOAT4X4], [FLOAT3, FLOAT4, FLOAT3], matrix.decompose, _translation),
    is_costly=True,
    outputs=TRS,
    hides_nan=True,
)

for _type in TUPLES + MATRICES:
    _size, _floats = _type.removeprefix(FLOAT), [FLOAT] * WIDTHS[_type]
    function(
        f"math/combine{_size}",
        f"A {_type} from its components.",
        Overload(_floats, _type, ZIP),
    )
    function(
        f"math/extract{_size}",
        f"The components of a {_type}.",
        Overload([_type], _floats, SAME),
        outputs=[str(position) for position in range(len(_floats))],
    )
