"""Moving between two values."""

from collections.abc import Callable, Iterable, Sequence

from ..maths import ieee, quaternion, vector
from ..values import FLOAT, WIDTHS, Value

Blend = Callable[[Value, Value, float], Value]
Scatter = Callable[[list[Value], Iterable[Value]], None]


def blend_function(type_: str, is_rotation: bool) -> Blend:
    """Return the function that blends two values of a type. A discrete type keeps the first."""
    if is_rotation:
        return quaternion.slerp
    if type_ == FLOAT:
        return ieee.mix
    return vector.lerp if type_ in WIDTHS else _hold


def scatter(slots: list[Value], targets: Iterable[int], values: Iterable[Value]) -> None:
    """Write each value to its slot."""
    for target, value in zip(targets, values, strict=False):
        slots[target] = value


def scatterer(targets: Sequence[int]) -> Scatter:
    """Return the quickest function that writes a value to each of some slots."""
    first, stride = targets[0], targets[1] - targets[0] if len(targets) > 1 else 0
    if stride > 0 and [*targets] == [*range(first, targets[-1] + 1, stride)]:
        every = slice(first, targets[-1] + 1, stride)
        return lambda slots, values: slots.__setitem__(every, values)
    return lambda slots, values: scatter(slots, targets, values)


def _hold(first: Value, _second: Value, _amount: float) -> Value:
    return first
