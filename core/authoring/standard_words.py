"""Titles, labels and starting values for the standard operations, whose own are terse."""

from math import isqrt

from ..runtime.operation import as_words, title_of
from ..values import MATRICES, WIDTHS, Value
from .terms import literal, zero

TITLES = {
    "math/abs": "Absolute",
    "math/neg": "Negate",
    "math/trunc": "Truncate",
    "math/fract": "Fraction",
    "math/sub": "Subtract",
    "math/mul": "Multiply",
    "math/div": "Divide",
    "math/rem": "Remainder",
    "math/rad": "To Radians",
    "math/deg": "To Degrees",
    "math/log": "Logarithm",
    "math/sqrt": "Square Root",
    "math/cbrt": "Cube Root",
    "math/pow": "Power",
    "math/eq": "Equal",
    "ref/eq": "Same Reference",
    "math/lt": "Less Than",
    "math/le": "Less or Equal",
    "math/gt": "Greater Than",
    "math/ge": "Greater or Equal",
    "math/asr": "Shift Right",
    "math/lsl": "Shift Left",
    "math/clz": "Leading Zeros",
    "math/ctz": "Trailing Zeros",
    "math/popcnt": "Count Ones",
}
BLEND = {"a": "From", "b": "To", "c": "Factor"}
COLOURS = {"r": "Red", "g": "Green", "b": "Blue", "l": "Lightness", "c": "Chroma", "h": "Hue"}
LABELS = {
    "math/clamp": {"a": "Value", "b": "Min", "c": "Max"},
    "math/mix": BLEND,
    "math/slerp": BLEND,
    "math/quatSlerp": BLEND,
    "math/quatFromDirections": BLEND,
    "math/smoothStep": {**BLEND, "c": "Value"},
    "math/select": {"a": "If True", "b": "If False"},
    "math/pow": {"a": "Base", "b": "Exponent"},
    "math/atan2": {"a": "Y", "b": "X"},
    "math/asr": {"a": "Value", "b": "Bits"},
    "math/lsl": {"a": "Value", "b": "Bits"},
    "math/transform": {"a": "Vector", "b": "Matrix"},
    "math/rgbToOkLCh": COLOURS,
    "math/rgbFromOkLCh": COLOURS,
    "flow/doN": {"n": "Times"},
    "flow/waitAll": {"remainingInputs": "Remaining"},
}
COMMON_LABELS = {"p1": "Start Handle", "p2": "End Handle", "err": "Error"}
USUAL: dict[str, Value] = {
    "duration": 1.0,
    "speed": 1.0,
    "endTime": 1.0,
    "p1": (0.42, 0.0),
    "p2": (0.58, 1.0),
    "rotation": (0.0, 0.0, 0.0, 1.0),
    "scale": (1.0, 1.0, 1.0),
    "axis": (0.0, 1.0, 0.0),
    "up": (0.0, 1.0, 0.0),
    "forward": (0.0, 0.0, 1.0),
    "n": 1,
    "collisionFilterIndex": -1,
}
"""By the id of an input, the value that it starts with."""


def operation_title(op: str) -> str:
    return TITLES.get(op) or title_of(op)


def socket_label(op: str, id_: str, ids: list[str]) -> str:
    """Return the words for a socket. `ids` are those of its kind, on the same side of the node."""
    if label := LABELS.get(op, {}).get(id_) or COMMON_LABELS.get(id_):
        return label
    if op.startswith(("math/combine", "math/extract")) and len(ids) > 1:
        place, size = ids.index(id_), isqrt(len(ids))
        is_matrix = op[-2] == "x"
        return f"Column {place // size + 1} Row {place % size + 1}" if is_matrix else "XYZW"[place]
    if id_ in ("a", "b", "c") and op.startswith(("math/", "ref/", "type/", "adapter/")):
        return f"Value {id_.upper()}" if "b" in ids else "Value"
    if id_.lstrip("-").isdecimal():
        return f"{'Case' if op.endswith('/switch') else 'Flow'} {id_}"
    return (as_words(id_) if id_.isascii() else "") or id_


def starting_value(id_: str, type_: str) -> Value:
    """Return the constant that an input of a new node has."""
    if type_ in MATRICES:
        return tuple(float(i % (isqrt(WIDTHS[type_]) + 1) == 0) for i in range(WIDTHS[type_]))
    return USUAL[id_] if id_ in USUAL and literal(USUAL[id_]).type == type_ else zero(type_)
