"""The constants that an input starts with."""

from math import isfinite, isqrt

from ....pointer_template import check_pointer
from ....values import BOOL, FLOAT, INT, MATRICES, NULL, REF, WIDTHS, Value
from ..document import Json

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
}
"""By the name of an input."""


def literal(type_index: int, type_: str, value: Value) -> Json:
    """Raises ValueError for a reference that is no pointer."""
    if type_ == REF:
        check_pointer(value)
    if value == NULL:
        return {"type": type_index}
    return {"type": type_index, "value": list(value) if isinstance(value, tuple) else [value]}


def fitting(type_index: int, type_: str, name: str, old: Json) -> Json:
    """A constant of a type. It keeps what it can of the numbers in an old one."""
    if old.get("type") == type_index:
        return old
    numbers = [x for x in old.get("value", ()) if isinstance(x, int | float) and isfinite(x)]
    width, usual = WIDTHS.get(type_, 1), USUAL.get(name)
    value: Value = NULL
    if type_ == BOOL:
        value = any(numbers)
    elif type_ == INT:
        value = int(max(min(numbers[0] if numbers else usual == 1, 2**31 - 1), -(2**31)))
    elif type_ == FLOAT:
        value = float(numbers[0] if numbers else usual == 1)
    elif type_ in MATRICES:
        value = tuple(float(i % (isqrt(width) + 1) == 0) for i in range(width))
    elif type_ in WIDTHS and not numbers and isinstance(usual, tuple) and len(usual) == width:
        value = usual
    elif type_ in WIDTHS:
        filled = numbers * width if len(numbers) == 1 else [*numbers, *[0] * width]
        value = tuple(map(float, filled[:width]))
    return literal(type_index, type_, value)
