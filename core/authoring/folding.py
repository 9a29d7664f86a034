"""Constant folding that can be repeated for another use's inputs.

A constant that follows from a use's inputs remembers how. So uses that differ only in such values
can share one compile, as long as the compiler would have decided alike for each.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from ..graph import Constant
from ..values import Value


class DerivedConstant(Constant):
    """A constant that follows from the inputs of a use."""

    derivation: Derivation
    step: int


class Derivation:
    """The steps by which constants follow from one use's inputs. The first gives the inputs."""

    def __init__(self, inputs: Mapping[str, Value]) -> None:
        self._steps: list[tuple[Callable[..., Value], Sequence[Constant]]] = []
        self.assumed: dict[int, Value] = {}
        """By step, the values that the compiler has looked at."""
        self.inputs = self.add(inputs, dict, ())

    def add(
        self, value: Value, function: Callable[..., Value], arguments: Sequence[Constant]
    ) -> DerivedConstant:
        """Record that a function of some constants has given a value."""
        found = DerivedConstant(value)
        found.derivation, found.step = self, len(self._steps)
        self._steps.append((function, arguments))
        return found

    def repeat(self, inputs: Mapping[str, Value]) -> list[Value] | None:
        """Return each step's value for other inputs, or None if an assumed one would differ."""
        values: list[Value] = [inputs]
        for function, arguments in self._steps[1:]:
            values.append(function(*[value_of(each, values) for each in arguments]))
            step = len(values) - 1
            if step in self.assumed and repr(values[step]) != repr(self.assumed[step]):
                return None
        return values


def value_of(constant: Constant, values: Sequence[Value]) -> Value:
    """Return a constant's value in a use, given the values of that use's steps."""
    return values[constant.step] if values and type(constant) is DerivedConstant else constant.value


def fold(function: Callable[..., Value], *arguments: Constant) -> Constant:
    """Return the constant that a pure function gives for others."""
    value = function(*[each.value for each in arguments])
    derived = next((each for each in arguments if isinstance(each, DerivedConstant)), None)
    return derived.derivation.add(value, function, arguments) if derived else Constant(value)


def inspect(constant: Constant) -> Value:
    """Return a constant's value, for the compiler to decide by."""
    if isinstance(constant, DerivedConstant):
        constant.derivation.assumed[constant.step] = constant.value
    return constant.value
