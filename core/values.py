"""The value types of a graph, and how their values look in Python and as text.

Values are immutable. Vectors and matrices are flat tuples of floats, matrices column-major.
A reference is the JSON pointer of its object, and the null reference is the empty string.
"""

import math
from numbers import Real
from typing import Any, TypeAlias

Value: TypeAlias = Any
Vector: TypeAlias = tuple[float, ...]

BOOL, INT, FLOAT, REF = "bool", "int", "float", "ref"
FLOAT2, FLOAT3, FLOAT4 = "float2", "float3", "float4"
FLOAT2X2, FLOAT3X3, FLOAT4X4 = "float2x2", "float3x3", "float4x4"

VECTORS = (FLOAT, FLOAT2, FLOAT3, FLOAT4)
MATRICES = (FLOAT2X2, FLOAT3X3, FLOAT4X4)
WIDTHS = dict(zip(VECTORS + MATRICES, (1, 2, 3, 4, 4, 9, 16), strict=True))

NULL = ""
DEFAULTS: dict[str, Value] = {
    **{type_: (math.nan,) * width for type_, width in WIDTHS.items()},
    FLOAT: math.nan,
    BOOL: False,
    INT: 0,
    REF: NULL,
}
PLAIN_NUMBERS = frozenset((float, int))
NON_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


def default(type_: str) -> Value:
    """The type-default value. A custom type's values are opaque strings."""
    return DEFAULTS.get(type_, "")


def is_number(item: object) -> bool:
    return type(item) in PLAIN_NUMBERS or (isinstance(item, Real) and not isinstance(item, bool))


def has_nan(value: Value) -> bool:
    return any(map(math.isnan, value)) if isinstance(value, tuple) else value != value


def as_int(item: Any) -> int | None:
    """The 32-bit integer that a JSON value stands for exactly (`5.0` is 5), if there is one."""
    if type(item) is int:
        return item if -(2**31) <= item < 2**31 else None
    if is_number(item) and -(2**31) <= item < 2**31 and item == int(item):
        return int(item)
    return None


def convert(type_: str, given: Any) -> Value:
    """Make a value from a scalar or a sequence of components, or raise ValueError."""
    items = [*given] if hasattr(given, "__len__") and not isinstance(given, str) else [given]
    width = WIDTHS.get(type_, 1)
    if len(items) != width:
        raise ValueError(f"a {type_} has {width} component{'s' * (width > 1)}, not {len(items)}")
    first = items[0]
    if type_ in WIDTHS:
        if not (PLAIN_NUMBERS.issuperset(map(type, items)) or all(map(is_number, items))):
            raise ValueError(f"a {type_} takes numbers only")
        return float(first) if width == 1 else tuple(map(float, items))
    if type_ == INT:
        if as_int(first) is None:
            raise ValueError("an int is a whole number that fits in 32 bits")
        return int(first)
    if type_ == BOOL and not isinstance(first, bool):
        raise ValueError("a bool is true or false")
    if type_ != BOOL and not isinstance(first, str):
        raise ValueError(f"a {type_} is a string")
    return first


def to_text(value: Value) -> str:
    """Spell a value as web viewers do, so that logs can be compared."""
    if isinstance(value, tuple):
        return f"({', '.join(map(to_text, value))})"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace("nan", "NaN").replace("inf", "Infinity")
    return "null" if value == NULL else str(value)


def from_text(type_: str, text: str) -> Value:
    """Read what `to_text` writes, with or without its brackets. Raises ValueError."""
    text = text.strip()
    if type_ == BOOL:
        return convert(BOOL, {"true": True, "false": False}.get(text.lower()))
    if type_ != INT and type_ not in WIDTHS:
        return NULL if text == "null" else text
    try:
        numbers = [float(part) for part in text.strip("()[]").replace(",", " ").split()]
    except ValueError:
        example = ", ".join(["1", *"0" * (WIDTHS.get(type_, 1) - 1)])
        raise ValueError(f"a {type_} takes numbers only, such as {example}") from None
    return convert(type_, numbers)
