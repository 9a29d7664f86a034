"""Babylon's values, which carry their own types, and JavaScript's ways with them.

A number is a float and a FlowGraphInteger an int. A plain tuple is a vector, or a matrix of 9 or
16 numbers. None stands for both null and undefined.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import isfinite, nan

from ... import limits
from ...maths import matrix, quaternion, vector
from ...maths.ieee import wrap
from ...values import (
    BOOL,
    DYNAMIC,
    FLOAT,
    FLOAT2,
    FLOAT2X2,
    FLOAT3,
    FLOAT3X3,
    FLOAT4,
    FLOAT4X4,
    INT,
    REF,
    STRING,
    Items,
    Value,
    Vector,
)


class Quaternion(Vector):
    __slots__ = ()


class Color3(Vector):
    __slots__ = ()


class Color4(Vector):
    __slots__ = ()


class Matrix2D(Vector):
    __slots__ = ()


class Ref(str):
    """A reference to a scene object or to a context's variables, as a pointer."""

    __slots__ = ()


@dataclass(frozen=True, eq=False)
class Record:
    """A plain JavaScript object."""

    members: dict[str, Value]

    def __str__(self) -> str:
        return show(self)


ValueType = str
"""The name of a value's type: one of those below, a type that glTF has too, or DYNAMIC."""
QUATERNION, COLOR3, COLOR4, OBJECT, UNDEFINED = "quaternion", "color3", "color4", "object", "none"
VECTORS = {FLOAT2: 2, FLOAT3: 3, FLOAT4: 4, QUATERNION: 4}
MATRICES = {FLOAT2X2: 4, FLOAT3X3: 9, FLOAT4X4: 16}
WIDTHS = {**VECTORS, **MATRICES, COLOR3: 3, COLOR4: 4}
CLASSES = {QUATERNION: Quaternion, COLOR3: Color3, COLOR4: Color4, FLOAT2X2: Matrix2D}
VALUE_TYPES: dict[object, ValueType] = {2: FLOAT2, 3: FLOAT3, 4: FLOAT4, 9: FLOAT3X3, 16: FLOAT4X4}
VALUE_TYPES |= {float: FLOAT, int: INT, bool: BOOL, str: STRING, Ref: REF, type(None): UNDEFINED}
VALUE_TYPES |= {cls: value_type for value_type, cls in CLASSES.items()}
"""The type of a value, by its class or, for a plain tuple, by its length."""
ZERO, ONE, IDENTITY = (0.0,) * 3, (1.0,) * 3, Quaternion(quaternion.IDENTITY)


def _identity(size: int) -> Vector:
    return tuple(float(row == column) for row in range(size) for column in range(size))


DEFAULTS: dict[str, Value] = {
    "number": 0.0,
    "FlowGraphInteger": 0,
    "boolean": False,
    "string": "",
    "Vector2": (0.0, 0.0),
    "Vector3": ZERO,
    "Vector4": (0.0,) * 4,
    "Quaternion": IDENTITY,
    "Color3": Color3(ZERO),
    "Color4": Color4((0.0,) * 4),
    "Matrix2D": Matrix2D(_identity(2)),
    "Matrix3D": _identity(3),
    "Matrix": _identity(4),
}
"""The default value of each type, by Babylon's name for the type."""
AXES = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


def type_of(value: Value) -> ValueType:
    return VALUE_TYPES.get(len(value) if type(value) is tuple else type(value), OBJECT)


def common_type(a: ValueType, b: ValueType) -> ValueType:
    """Return the type of a value that may have either of two types."""
    return a if a == b else DYNAMIC


def socket_type(value_type: ValueType) -> str:
    """Return the graph's socket type for a Babylon type."""
    types = {QUATERNION: FLOAT4, COLOR3: FLOAT3, COLOR4: FLOAT4, OBJECT: DYNAMIC}
    return DYNAMIC if value_type == UNDEFINED else types.get(value_type, value_type)


def default_for(type_: object) -> Value:
    """Return the default value of a type that a file names, or None."""
    name = type_.members.get("typeName") if isinstance(type_, Record) else type_
    return DEFAULTS.get(name) if isinstance(name, str) else None


def is_truthy(value: Value) -> bool:
    """Return whether JavaScript takes a value as true. Any object is, even the integer 0."""
    if type(value) is float:
        return value == value and value != 0.0
    return bool(value) if value is None or isinstance(value, bool | str) else True


def numeric(value: Value) -> float:
    """Return a number or an integer as a float, and anything else as NaN."""
    return float(value) if type(value) in (float, int) else nan


def to_number(value: Value) -> float:
    """Convert a value to a number, as JavaScript's arithmetic does."""
    if type(value) is str:
        try:
            return float(value.strip() or 0)
        except ValueError:
            return nan
    return float(value) if isinstance(value, float | int) else nan


def to_integer(number: float) -> int:
    """Truncate a number to 32 bits, as JavaScript does."""
    return wrap(int(number)) if isfinite(number) else 0


def from_euler(angles: Vector, order: Sequence[int] = (1, 0, 2)) -> Quaternion:
    """Return the quaternion for Euler angles: by default yaw, then pitch, then roll."""
    return Quaternion(quaternion.from_turns([AXES[i] for i in order], [angles[i] for i in order]))


def decompose(m: Vector) -> tuple[Vector, Quaternion, Vector]:
    """Return a matrix's position, rotation and scale. A mirror image gets a negative Y scale."""
    sign = -1.0 if vector.dot(m[:3], vector.cross(m[4:7], m[8:11])) < 0 else 1.0
    position, rotation, (x, y, z) = matrix.decompose((*m[:4], *vector.scale(m[4:8], sign), *m[8:]))
    return position, Quaternion(rotation), (x, y * sign, z)


def fit(value_type: ValueType, value: Value) -> Value:
    """Convert a value as a socket or property of a type does, or return None if it does not fit."""
    given = type_of(value)
    if given == value_type or value_type == DYNAMIC:
        return value
    if value_type == BOOL:
        return is_truthy(value)
    if value_type == FLOAT:
        return float(value) if given in (INT, BOOL) else None
    if value_type == QUATERNION and given == FLOAT3:
        return from_euler(value)
    if value_type == QUATERNION and given == FLOAT4X4:
        return Quaternion(quaternion.from_axes(value[0:3], value[4:7], value[8:11]))
    if (value_type in VECTORS and given in VECTORS) or (value_type, given) == (COLOR3, COLOR4):
        return CLASSES.get(value_type, tuple)((*value, nan, nan)[: WIDTHS[value_type]])
    return None


def show(value: Value) -> str:
    """Return a value as Babylon writes it into a log line."""
    value_type = type_of(value)
    if value_type == FLOAT:
        return _number(value)
    if value_type in MATRICES:
        parts = list(map(_number, value))
        rows = "\n".join(", ".join(parts[i : i + 4]) for i in range(0, 16, 4))
        name = "Matrix2D" if value_type == FLOAT2X2 else "Matrix3D"
        return f"{{{rows}}}" if value_type == FLOAT4X4 else f"{name}({', '.join(parts)})"
    if value_type in WIDTHS:
        named = zip("XYZW" if value_type in VECTORS else "RGBA", map(_number, value), strict=False)
        return "{" + " ".join(f"{axis}: {text}" for axis, text in named) + "}"
    if isinstance(value, Items):
        shown = value[: limits.LOG_LINE_CHARACTERS]
        return ",".join("" if each is None else show(each) for each in shown)
    if isinstance(value, Record):
        return _as_json(value)
    return (
        "undefined" if value is None else str(value).lower() if value_type == BOOL else str(value)
    )


def _number(number: float) -> str:
    if not isfinite(number):
        return "NaN" if number != number else "Infinity" if number > 0 else "-Infinity"
    if number == 0 or 1e-6 <= abs(number) < 1e21:
        return format(Decimal(repr(number + 0.0)).normalize(), "f")
    digits, _, exponent = repr(number).partition("e")
    return f"{digits}e{int(exponent):+}"


def _as_json(value: Value) -> str:
    if isinstance(value, Record):
        members = (f"{_as_json(name)}:{_as_json(each)}" for name, each in value.members.items())
        return f"{{{','.join(members)}}}"
    if isinstance(value, tuple):
        return f"[{','.join(map(_as_json, value))}]"
    return _number(value) if type(value) is float else json.dumps(value, ensure_ascii=False)
