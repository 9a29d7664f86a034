"""Constant folding that can be repeated for other values.

A constant that follows from a use's inputs, or from a node's, remembers how. So uses that differ
only in such values share one compile, and editing one needs no new compile, as long as the compiler
would have decided alike.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from ..graph import Constant, EditableConstant
from ..values import Value

Inputs = Mapping[str, Value]
"""The values of a use's or a node's inputs, by their keys."""


class DerivedConstant(EditableConstant):
    """A constant that follows from inputs. Its index is that of a step of its derivation."""

    derivation: Derivation
    is_per_use: bool
    """Whether it follows from the inputs of the use, and not only from those of nodes."""


FoldingStep = tuple[int, Callable[..., Value], Sequence[Constant]]
"""A step's number, and the function and arguments that give its value."""


class Derivation:
    """The steps by which the constants of one compiled use follow from inputs."""

    def __init__(self, inputs: Inputs, earlier: Derivation | None = None) -> None:
        """With the derivation from before an edit, each step that it had keeps its number."""
        self.values: list[Value] = [*earlier.values] if earlier else []
        """By step. Each use has a copy, in which only its own steps count."""
        self._numbers: dict[Hashable, int] = {**earlier._numbers} if earlier else {}
        self._constants: list[DerivedConstant] = []
        self.begin(())
        self.assumed: dict[int, Value] = {}
        """By step, the values that the compiler has looked at."""
        self._shared_steps: list[FoldingStep] = []
        self._steps_per_use: list[FoldingStep] = []
        self._node_inputs: dict[tuple[str, ...], DerivedConstant] = {}
        self.inputs = self._new(None, inputs, is_per_use=True)

    def begin(self, node: tuple[str, ...]) -> None:
        """Count the steps from here on as those of the node at a path."""
        self._node, self._count = node, 0

    def take_over(self, values: list[Value]) -> None:
        """Keep the values in the list from which the constants of a running graph read."""
        values[:], self.values = self.values, values
        for each in self._constants:
            each.values = values

    def inputs_of(self, node: tuple[str, ...], initial: Inputs) -> DerivedConstant:
        """Return the constant that holds all the inputs of the node at a path."""
        if node not in self._node_inputs:
            self._node_inputs[node] = self._new(node, initial, is_per_use=False)
        return self._node_inputs[node]

    def add(
        self, value: Value, function: Callable[..., Value], arguments: Sequence[Constant]
    ) -> DerivedConstant:
        """Record that a function of some constants has given a value."""
        self._count += 1
        found = self._new((self._node, self._count), value, any(map(is_per_use, arguments)))
        steps = self._steps_per_use if found.is_per_use else self._shared_steps
        steps.append((found.position, function, arguments))
        return found

    def with_nodes(self, edited: Mapping[tuple[str, ...], Inputs]) -> list[Value] | None:
        """Return `values` for other inputs of some nodes. None if an assumed one would differ."""
        steps = {self.inputs_of(node, each).position: each for node, each in edited.items()}
        values = [steps.get(step, value) for step, value in enumerate(self.values)]
        return self._evaluate(self._shared_steps, values)

    def for_use(self, inputs: Inputs, shared: Sequence[Value] = ()) -> list[Value] | None:
        """Return a use's values, or None if an assumed one would differ.

        `shared` is what `with_nodes` has returned, if that is to take the place of `values`.
        """
        values = [*(shared or self.values)]
        values[self.inputs.position] = inputs
        return self._evaluate(self._steps_per_use, values)

    def _new(self, key: Hashable, value: Value, is_per_use: bool) -> DerivedConstant:
        step = self._numbers.setdefault(key, len(self.values))
        if step < len(self.values):
            self.values[step] = value
        else:
            self.values.append(value)
        found = DerivedConstant.at(self.values, step)
        found.derivation, found.is_per_use = self, is_per_use
        self._constants.append(found)
        return found

    def _evaluate(self, steps: Iterable[FoldingStep], values: list[Value]) -> list[Value] | None:
        for step, function, arguments in steps:
            values[step] = function(
                *[values[e.position] if type(e) is DerivedConstant else e.value for e in arguments]
            )
            if step in self.assumed and repr(values[step]) != repr(self.assumed[step]):
                return None
        return values


def is_per_use(source: object) -> bool:
    """Whether an input is a constant that may differ from one use of a tree to the next."""
    return type(source) is DerivedConstant and source.is_per_use


def constant_in(constant: Constant, values: list[Value]) -> Constant:
    """Return the constant that takes another's place in the use that has some values."""
    if type(constant) is DerivedConstant and constant.is_per_use:
        return EditableConstant.at(values, constant.position)
    return constant


def fold(function: Callable[..., Value], *arguments: Constant) -> Constant:
    """Return the constant that a pure function gives for others."""
    value = function(*[each.value for each in arguments])
    for each in arguments:
        if type(each) is DerivedConstant:
            return each.derivation.add(value, function, arguments)
    return Constant(value)


def inspect(constant: Constant) -> Value:
    """Return a constant's value, for the compiler to decide by."""
    if isinstance(constant, DerivedConstant):
        constant.derivation.assumed[constant.position] = constant.value
    return constant.value
