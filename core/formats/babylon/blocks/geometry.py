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
from ..block_definition import BlockInstance, BlockSockets, Config, block, instance_of
from ..function_blocks import (
    Implementation,
    adapt_to_types,
    define_function_block,
    define_multi_output_block,
    define_typed_block,
    gltf_description,
    gltf_function,
    returning,
)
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
    ValueType,
    decompose,
    default_for,
    from_euler,
    type_of,
)

FLAT = 1e-6
"""The least volume, relative to its scale, that a matrix must keep to be decomposed."""
define = partial(define_function_block, family="geometry")
define_typed, define_multi_output = (
    partial(define_typed_block, family="geometry"),
    partial(define_multi_output_block, family="geometry"),
)
XY, MATRIX = DEFAULTS["Vector2"], DEFAULTS["Matrix"]


def _define_like_gltf(name: str, op: str, default: Value, **inputs: Value) -> None:
    """Define a block that does what a glTF operation does."""
    types = (
        FLOAT4 if value_type == QUATERNION else value_type
        for value_type in map(type_of, inputs.values())
    )
    define_typed(name, gltf_description(op), inputs, default, gltf_function(op, *types))


def _length(_config: Config, a: ValueType) -> Implementation | None:
    return Implementation(lambda v: hypot(*v), FLOAT) if a in VECTORS else None


def _dot(_config: Config, a: ValueType, b: ValueType) -> Implementation | None:
    wanted = FLOAT4 if a == QUATERNION else a
    return (
        adapt_to_types(Implementation(vector.dot, FLOAT), [a, wanted], [a, b])
        if a in VECTORS
        else None
    )


def _slerp(_config: Config, a: ValueType, b: ValueType, c: ValueType) -> Implementation | None:
    if a not in (FLOAT2, FLOAT3):
        return None
    return adapt_to_types(
        Implementation(gltf_function("math/slerp", a, a, FLOAT), a), [a, a, FLOAT], [a, b, c]
    )


def _turn(_config: Config, *value_types: ValueType) -> Implementation | None:
    return adapt_to_types(
        returning(QUATERNION, quaternion.slerp), [FLOAT4, FLOAT4, FLOAT], value_types
    )


define("Length", gltf_description("math/length"), {"a": None}, 0.0, _length, has_fixed_type=True)
define("Dot", gltf_description("math/dot"), dict.fromkeys("ab"), 0.0, _dot, has_fixed_type=True)
define(
    "VectorSlerp", gltf_description("math/slerp"), {"a": None, "b": None, "c": 0.0}, None, _slerp
)
define(
    "MathSlerp", gltf_description("math/quatSlerp"), {"a": None, "b": None, "c": 0.0}, None, _turn
)
_define_like_gltf("Cross", "math/cross", ZERO, a=ZERO, b=ZERO)
_define_like_gltf("Rotate2D", "math/rotate2D", XY, a=XY, b=0.0)
_define_like_gltf("Rotate3D", "math/rotate3D", ZERO, a=ZERO, b=IDENTITY)
_define_like_gltf("Conjugate", "math/quatConjugate", IDENTITY, a=IDENTITY)
_define_like_gltf("QuaternionFromDirections", "math/quatFromDirections", IDENTITY, a=ZERO, b=ZERO)
_define_like_gltf("QuaternionFromUpForward", "math/quatFromUpForward", IDENTITY, a=ZERO, b=ZERO)


def _normalized_type(instance: BlockInstance) -> dict[str, ValueType]:
    given = instance.input_types["a"]
    return {"value": given if given in VECTORS or given == DYNAMIC else FLOAT3}


@block(
    "Normalize",
    BlockSockets({"a": None}, {"value": None, "isValid": False}),
    _normalized_type,
    is_cached=True,
)
def normalize(n: NodeContext) -> Operand | dict[str, Operand]:
    """The vector of length 1 in the same direction."""
    gives_nan = bool(instance_of(n).config.get("nanOnZeroLength"))

    def unit(a: Value) -> tuple[Value, bool]:
        if type_of(a) not in VECTORS:
            return ZERO, False
        found, is_valid = vector.normalize(a)
        return type(a)(
            (nan,) * len(a) if gives_nan and not is_valid else found
        ), is_valid or gives_nan

    if instance_of(n).input_types["a"] == FLOAT3 and not gives_nan:
        found = call(vector.unit3, n.operands())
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


def _from_angles(config: Config, *value_types: ValueType) -> Implementation | None:
    order = str(config.get("order"))
    order = order if tuple(order) in permutations("xyz") else "yxz"
    axes = list(map("xyz".index, order))
    return adapt_to_types(
        Implementation(lambda *each: from_euler(each, axes), QUATERNION), [FLOAT] * 3, value_types
    )


define_typed(
    "AngleBetween",
    gltf_description("math/quatAngleBetween"),
    dict.fromkeys("ab", IDENTITY),
    0.0,
    _angle_between,
)
define_typed(
    "QuaternionFromAxisAngle",
    gltf_description("math/quatFromAxisAngle"),
    {"a": ZERO, "b": 0.0},
    IDENTITY,
    _from_axis_angle,
)
define_multi_output(
    "AxisAngleFromQuaternion",
    gltf_description("math/quatToAxisAngle"),
    {"a": IDENTITY},
    {"axis": ZERO, "angle": 0.0, "isValid": False},
    lambda _: _to_axis_angle,
)
define(
    "QuaternionFromAngles",
    gltf_description("math/quatFromAngles"),
    dict.fromkeys("abc", 0.0),
    IDENTITY,
    _from_angles,
    has_fixed_type=True,
)


def transform_point(a: Vector, m: Vector) -> Vector:
    """Return a point transformed by a matrix, with the perspective division."""
    *point, w = matrix.transform((*a, 1.0), m)
    return vector.scale(tuple(point), ieee.divide(1.0, w))


def _transform(_config: Config, a: ValueType, b: ValueType) -> Implementation | None:
    is_pair = (a, b) in ((FLOAT2, FLOAT2X2), (FLOAT3, FLOAT3X3), (FLOAT4, FLOAT4X4))
    return Implementation(matrix.transform, a) if is_pair else None


def _vector_type(config: Config) -> Value:
    return default_for(config.get("vectorType") or "Vector3")


def _transform_inputs(config: Config) -> dict[str, Value]:
    a = _vector_type(config)
    return {
        "a": a,
        "b": DEFAULTS[{FLOAT2: "Matrix2D", FLOAT3: "Matrix3D"}.get(type_of(a), "Matrix")],
    }


define(
    "TransformVector",
    gltf_description("math/transform"),
    _transform_inputs,
    _vector_type,
    _transform,
)
define_typed(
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
    example = example if type_of(example) in MATRICES else MATRIX
    return type(example)([0.0] * len(example))


def _of_matrices(
    name: str, op: str, inputs: str, default: Value, make: Callable[[ValueType], Implementation]
) -> None:
    def resolve(_config: Config, *value_types: ValueType) -> Implementation | None:
        return (
            make(value_types[0])
            if len({*value_types}) == 1 and value_types[0] in MATRICES
            else None
        )

    define(
        name,
        gltf_description(op),
        lambda config: dict.fromkeys(inputs, _matrix_type(config)),
        default,
        resolve,
    )


def _inverse(a: Vector) -> Vector | None:
    found, is_valid = matrix.inverse(a)
    return found if is_valid else None


_of_matrices(
    "Transpose", "math/transpose", "a", _matrix_type, lambda k: returning(k, matrix.transpose)
)
_of_matrices(
    "Determinant", "math/determinant", "a", 0.0, lambda _: Implementation(matrix.determinant, FLOAT)
)
_of_matrices(
    "InvertMatrix", "math/inverse", "a", _no_inverse, lambda k: returning(k, _inverse, True)
)
_of_matrices(
    "MatrixMultiplication",
    "math/matMul",
    "ab",
    _matrix_type,
    lambda k: returning(k, matrix.multiply),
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
define_multi_output(
    "MatrixDecompose",
    gltf_description("math/matDecompose"),
    {"input": MATRIX},
    {**TRS, "isValid": False},
    _decomposer,
)
define_multi_output(
    "MatrixCompose",
    gltf_description("math/matCompose"),
    TRS,
    {"value": MATRIX},
    lambda _: lambda *trs: (matrix.compose(*trs),),
)
for _name, _inputs, _outputs in (("RGBToOkLCh", "rgb", "lch"), ("RGBFromOkLCh", "lch", "rgb")):
    _op = f"math/rgb{_name[3:]}"
    _sockets = dict.fromkeys(_inputs, 0.0), dict.fromkeys(_outputs, 0.0)
    define_multi_output(
        _name,
        gltf_description(_op),
        *_sockets,
        partial(lambda op, _: gltf_function(op, *[FLOAT] * 3), _op),
    )


def _combine_and_extract(name: str) -> None:
    example = DEFAULTS[name]
    value_type, places = type_of(example), range(len(example))
    make = CLASSES.get(value_type, tuple)

    def combine(config: Config, *value_types: ValueType) -> Implementation | None:
        if value_type in MATRICES and config.get("inputIsColumnMajor") is False:
            implementation = Implementation(lambda *each: make(matrix.transpose(each)), value_type)
        else:
            implementation = Implementation(lambda *each: make(each), value_type)
        return adapt_to_types(implementation, [FLOAT] * len(value_types), value_types)

    inputs, outputs = ({f"{side}_{i}": 0.0 for i in places} for side in ("input", "output"))
    define(
        f"Combine{name}",
        f"A {name} from its components.",
        inputs,
        example,
        combine,
        has_fixed_type=True,
    )
    define_multi_output(
        f"Extract{name}",
        f"The components of a {name}.",
        {"input": example},
        outputs,
        lambda _: tuple,
    )


for _name in ("Vector2", "Vector3", "Vector4", "Matrix", "Matrix2D", "Matrix3D"):
    _combine_and_extract(_name)
