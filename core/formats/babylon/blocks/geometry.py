"""Vectors, quaternions, matrices and colours."""

from collections.abc import Callable
from functools import partial
from itertools import permutations
from math import atan2, hypot, inf, isfinite, nan

from ....maths import ieee, matrix, quaternion, vector
from ....runtime.node_context import NodeContext
from ....runtime.operands import Function, Operand, call
from ....values import (
    DYNAMIC,
    FLOAT,
    FLOAT2,
    FLOAT2X2,
    FLOAT3,
    FLOAT3X3,
    FLOAT4,
    FLOAT4X4,
    Value,
    Vector,
)
from ..catalogue import Config, Placed, Shape, block, placed
from ..operations import Variant, about, adapted, existing, fixed, giving, operation, several
from ..values import (
    AXES,
    CLASSES,
    DEFAULTS,
    IDENTITY,
    MATRICES,
    ONE,
    QUATERNION,
    VECTORS,
    ZERO,
    Kind,
    decompose,
    default_for,
    from_euler,
    kind_of,
)

FLAT = 1e-6
"""A matrix that keeps less of a volume than this, for its scale, cannot be decomposed."""
define = partial(operation, family="geometry")
plain, parts = partial(fixed, family="geometry"), partial(several, family="geometry")
XY, MATRIX = DEFAULTS["Vector2"], DEFAULTS["Matrix"]


def _like(name: str, op: str, default: Value, **inputs: Value) -> None:
    """A block that does what a glTF operation does."""
    types = (FLOAT4 if kind == QUATERNION else kind for kind in map(kind_of, inputs.values()))
    plain(name, about(op), inputs, default, existing(op, *types))


def _length(_config: Config, a: Kind) -> Variant | None:
    return Variant(lambda v: hypot(*v), FLOAT) if a in VECTORS else None


def _dot(_config: Config, a: Kind, b: Kind) -> Variant | None:
    wanted = FLOAT4 if a == QUATERNION else a
    return adapted(Variant(vector.dot, FLOAT), [a, wanted], [a, b]) if a in VECTORS else None


def _slerp(_config: Config, a: Kind, b: Kind, c: Kind) -> Variant | None:
    if a not in (FLOAT2, FLOAT3):
        return None
    return adapted(Variant(existing("math/slerp", a, a, FLOAT), a), [a, a, FLOAT], [a, b, c])


def _turn(_config: Config, *kinds: Kind) -> Variant | None:
    return adapted(giving(QUATERNION, quaternion.slerp), [FLOAT4, FLOAT4, FLOAT], kinds)


define("Length", about("math/length"), {"a": None}, 0.0, _length, is_steady=True)
define("Dot", about("math/dot"), dict.fromkeys("ab"), 0.0, _dot, is_steady=True)
define("VectorSlerp", about("math/slerp"), {"a": None, "b": None, "c": 0.0}, None, _slerp)
define("MathSlerp", about("math/quatSlerp"), {"a": None, "b": None, "c": 0.0}, None, _turn)
_like("Cross", "math/cross", ZERO, a=ZERO, b=ZERO)
_like("Rotate2D", "math/rotate2D", XY, a=XY, b=0.0)
_like("Rotate3D", "math/rotate3D", ZERO, a=ZERO, b=IDENTITY)
_like("Conjugate", "math/quatConjugate", IDENTITY, a=IDENTITY)
_like("QuaternionFromDirections", "math/quatFromDirections", IDENTITY, a=ZERO, b=ZERO)
_like("QuaternionFromUpForward", "math/quatFromUpForward", IDENTITY, a=ZERO, b=ZERO)


def _unit_kind(p: Placed) -> dict[str, Kind]:
    given = p.takes["a"]
    return {"value": given if given in VECTORS or given == DYNAMIC else FLOAT3}


@block(
    "Normalize", Shape({"a": None}, {"value": None, "isValid": False}), _unit_kind, is_cached=True
)
def normalize(n: NodeContext) -> Operand | dict[str, Operand]:
    """The vector of length 1 in the same direction."""
    gives_nan = bool(placed(n).config.get("nanOnZeroLength"))

    def unit(a: Value) -> tuple[Value, bool]:
        if kind_of(a) not in VECTORS:
            return ZERO, False
        found, is_valid = vector.normalize(a)
        return type(a)(
            (nan,) * len(a) if gives_nan and not is_valid else found
        ), is_valid or gives_nan

    if placed(n).takes["a"] == FLOAT3 and not gives_nan:
        found = call(vector.unit, n.operands())
        return {"value": found, "isValid": call(any, [found])}
    return call(unit, n.operands())


def _angle_between(a: Vector, b: Vector) -> float:
    return 2 * ieee.acos(ieee.minimum(ieee.maximum(vector.dot(a, b), -1.0), 1.0))


def _from_axis_angle(axis: Vector, angle: float) -> Vector:
    return quaternion.from_axis_angle(vector.scale(axis, ieee.divide(1.0, hypot(*axis))), angle)


def _to_axis_angle(a: Vector) -> tuple[Vector, float, bool]:
    if (sine := hypot(*a[:3])) > 0:
        return tuple(part / sine for part in a[:3]), 2 * atan2(sine, a[3]), True
    return AXES[0], 0.0, True


def _from_angles(config: Config, *kinds: Kind) -> Variant | None:
    order = str(config.get("order"))
    order = order if tuple(order) in permutations("xyz") else "yxz"
    axes = list(map("xyz".index, order))
    return adapted(Variant(lambda *each: from_euler(each, axes), QUATERNION), [FLOAT] * 3, kinds)


plain(
    "AngleBetween",
    about("math/quatAngleBetween"),
    dict.fromkeys("ab", IDENTITY),
    0.0,
    _angle_between,
)
plain(
    "QuaternionFromAxisAngle",
    about("math/quatFromAxisAngle"),
    {"a": ZERO, "b": 0.0},
    IDENTITY,
    _from_axis_angle,
)
parts(
    "AxisAngleFromQuaternion",
    about("math/quatToAxisAngle"),
    {"a": IDENTITY},
    {"axis": ZERO, "angle": 0.0, "isValid": False},
    lambda _: _to_axis_angle,
)
define(
    "QuaternionFromAngles",
    about("math/quatFromAngles"),
    dict.fromkeys("abc", 0.0),
    IDENTITY,
    _from_angles,
    is_steady=True,
)


def transform_point(a: Vector, m: Vector) -> Vector:
    *point, w = matrix.transform((*a, 1.0), m)
    return vector.scale(tuple(point), ieee.divide(1.0, w))


def _transform(_config: Config, a: Kind, b: Kind) -> Variant | None:
    is_pair = (a, b) in ((FLOAT2, FLOAT2X2), (FLOAT3, FLOAT3X3), (FLOAT4, FLOAT4X4))
    return Variant(matrix.transform, a) if is_pair else None


def _vector_type(config: Config) -> Value:
    return default_for(config.get("vectorType") or "Vector3")


def _transform_inputs(config: Config) -> dict[str, Value]:
    a = _vector_type(config)
    return {
        "a": a,
        "b": DEFAULTS[{FLOAT2: "Matrix2D", FLOAT3: "Matrix3D"}.get(kind_of(a), "Matrix")],
    }


define("TransformVector", about("math/transform"), _transform_inputs, _vector_type, _transform)
plain(
    "TransformCoordinates",
    "Applies the matrix b to the point a.",
    {"a": ZERO, "b": MATRIX},
    ZERO,
    transform_point,
)


def _matrix_type(config: Config) -> Value:
    return default_for(config.get("matrixType") or "Matrix")


def _no_inverse(config: Config) -> Value:
    example = _matrix_type(config)
    example = example if kind_of(example) in MATRICES else MATRIX
    return type(example)([0.0] * len(example))


def _of_matrices(
    name: str, op: str, inputs: str, default: Value, make: Callable[[Kind], Variant]
) -> None:
    def resolve(_config: Config, *kinds: Kind) -> Variant | None:
        return make(kinds[0]) if len({*kinds}) == 1 and kinds[0] in MATRICES else None

    define(
        name,
        about(op),
        lambda config: dict.fromkeys(inputs, _matrix_type(config)),
        default,
        resolve,
    )


def _inverse(a: Vector) -> Vector | None:
    found, is_valid = matrix.inverse(a)
    return found if is_valid else None


_of_matrices(
    "Transpose", "math/transpose", "a", _matrix_type, lambda k: giving(k, matrix.transpose)
)
_of_matrices(
    "Determinant", "math/determinant", "a", 0.0, lambda _: Variant(matrix.determinant, FLOAT)
)
_of_matrices("InvertMatrix", "math/inverse", "a", _no_inverse, lambda k: giving(k, _inverse, True))
_of_matrices(
    "MatrixMultiplication", "math/matMul", "ab", _matrix_type, lambda k: giving(k, matrix.multiply)
)


def _decomposer(config: Config) -> Function:
    keeps = config.get("keepDegenerateComponents")

    def checked(m: Vector) -> tuple[Value, ...]:
        position, sizes = m[12:15], tuple(hypot(*m[i : i + 3]) for i in (0, 4, 8))
        is_finite = all(size < inf for size in sizes) and (keeps or all(map(isfinite, position)))
        volume = abs(vector.dot(m[:3], vector.cross(m[4:7], m[8:11])))
        if is_finite and all(sizes) and not volume < FLAT * sizes[0] * sizes[1] * sizes[2]:
            return *decompose(m), True
        is_kept = keeps or (is_finite and not all(sizes))
        return position if is_kept else ZERO, IDENTITY, sizes if is_kept else ONE, False

    return checked


TRS = {"position": ZERO, "rotationQuaternion": IDENTITY, "scaling": ZERO}
parts(
    "MatrixDecompose",
    about("math/matDecompose"),
    {"input": MATRIX},
    {**TRS, "isValid": False},
    _decomposer,
)
parts(
    "MatrixCompose",
    about("math/matCompose"),
    TRS,
    {"value": MATRIX},
    lambda _: lambda *trs: (matrix.compose(*trs),),
)
for _name, _takes, _gives in (("RGBToOkLCh", "rgb", "lch"), ("RGBFromOkLCh", "lch", "rgb")):
    _op = f"math/rgb{_name[3:]}"
    _sockets = dict.fromkeys(_takes, 0.0), dict.fromkeys(_gives, 0.0)
    parts(_name, about(_op), *_sockets, partial(lambda op, _: existing(op, *[FLOAT] * 3), _op))


def _combine_and_extract(name: str) -> None:
    example = DEFAULTS[name]
    kind, places = kind_of(example), range(len(example))
    make = CLASSES.get(kind, tuple)

    def combine(config: Config, *kinds: Kind) -> Variant | None:
        if kind in MATRICES and config.get("inputIsColumnMajor") is False:
            variant = Variant(lambda *each: make(matrix.transpose(each)), kind)
        else:
            variant = Variant(lambda *each: make(each), kind)
        return adapted(variant, [FLOAT] * len(kinds), kinds)

    inputs, outputs = ({f"{side}_{i}": 0.0 for i in places} for side in ("input", "output"))
    define(
        f"Combine{name}", f"A {name} from its components.", inputs, example, combine, is_steady=True
    )
    parts(
        f"Extract{name}",
        f"The components of a {name}.",
        {"input": example},
        outputs,
        lambda _: tuple,
    )


for _name in ("Vector2", "Vector3", "Vector4", "Matrix", "Matrix2D", "Matrix3D"):
    _combine_and_extract(_name)
