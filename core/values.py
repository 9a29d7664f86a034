"""The value types of a graph, and how their values look in Python and as text.

Values are immutable. Vectors and matrices are flat tuples of floats, matrices column-major.
A reference is the JSON pointer of its object, and the null reference is the empty string.
In formats with dynamic types, a socket of type `any` holds any of these, None, or a tuple.
"""

import math
from collections.abc import Mapping
from numbers import Real
from operator import ne
from typing import Any, TypeAlias

from .diagnostics import plural

Value: TypeAlias = Any
Vector: TypeAlias = tuple[float, ...]

BOOL, INT, FLOAT, REF = "bool", "int", "float", "ref"
FLOAT2, FLOAT3, FLOAT4 = "float2", "float3", "float4"
FLOAT2X2, FLOAT3X3, FLOAT4X4 = "float2x2", "float3x3", "float4x4"
STRING, DYNAMIC = "string", "any"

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


class Items(tuple[Value, ...]):
    """A list of dynamic values, as opposed to a vector."""

    __slots__ = ()


def default(type_: str) -> Value:
    """Return a type's default value. A custom type's values are opaque strings."""
    return DEFAULTS.get(type_, "")


def is_number(item: object) -> bool:
    return type(item) in PLAIN_NUMBERS or (isinstance(item, Real) and not isinstance(item, bool))


def has_nan(value: Value) -> bool:
    return any(map(ne, value, value)) if isinstance(value, tuple) else value != value


def as_int(item: Any) -> int | None:
    """Return the 32-bit integer that a JSON value equals (`5.0` is 5), or None."""
    if type(item) is int:
        return item if -(2**31) <= item < 2**31 else None
    if is_number(item) and -(2**31) <= item < 2**31 and item == int(item):
        return int(item)
    return None


def convert(type_: str, given: Any) -> Value:
    """Make a value from a scalar or a sequence of components, or raise ValueError."""
    if type_ == DYNAMIC:
        return _dynamic(given)
    items = [*given] if hasattr(given, "__len__") and not isinstance(given, str) else [given]
    width = WIDTHS.get(type_, 1)
    if len(items) != width:
        raise ValueError(f"a {type_} has {plural(width, 'component')}, not {len(items)}")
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


def convert_like(type_: str, example: Value, given: Any) -> Value:
    """Convert a value as `convert` does, but keep an example's class where the value fits it.

    A format with dynamic types tells a value's type by its class.
    """
    value = convert(type_, given)
    if type(example) is int and type(value) is float:
        return value if as_int(value) is None else int(value)
    if isinstance(example, tuple) and type(value) is tuple:
        is_alike = type(example) is Items or len(value) == len(example)
    else:
        is_alike = isinstance(example, str) and isinstance(value, str) and value.startswith("/")
    return type(example)(value) if is_alike else value


def _dynamic(given: Any, depth: int = 0) -> Value:
    if given is None or isinstance(given, bool | str):
        return given
    if is_number(given):
        return float(given)
    if isinstance(given, Mapping) or not hasattr(given, "__len__") or depth > 8:
        raise ValueError("a value is a number, true, false, a string, null or a list of them")
    items = tuple(_dynamic(each, depth + 1) for each in given)
    is_vector = len(items) in (2, 3, 4, 9, 16) and set(map(type, items)) == {float}
    return items if is_vector else Items(items)


def to_text(value: Value) -> str:
    """Spell a value as web viewers do, so that logs can be compared."""
    if isinstance(value, tuple):
        return f"({', '.join(map(to_text, value))})"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace("nan", "NaN").replace("inf", "Infinity")
    return "undefined" if value is None else "null" if value == NULL else str(value)


def from_text(type_: str, text: str) -> Value:
    """Read what `to_text` writes, with or without its brackets. Raises ValueError."""
    text = text.strip()
    if type_ == DYNAMIC:
        return _guess(text)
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


def _guess(text: str) -> Value:
    if text[:1] + text[-1:] in ("()", "[]"):
        return tuple(_guess(part.strip(" ()[]")) for part in text[1:-1].split(",") if part.strip())
    try:
        return float(text)
    except ValueError:
        return {"true": True, "false": False, "undefined": None, "null": NULL}.get(text, text)
