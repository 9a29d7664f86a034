"""Operands: linked values, as endless iterators that give a socket's current value.

Each `next` on an operand's stream computes the value afresh from the slots. A function of other
operands is `map(function, *streams)`, so a whole expression becomes nested `map` objects, which
CPython runs without a call frame for each node. The subclasses of `Operand` also say what their
streams compute, so that caches and batches can reason about it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import repeat, starmap
from operator import getitem
from types import FunctionType
from typing import NamedTuple

from ..scene.properties import MatrixSource
from ..values import Value

Getter = Callable[[], Value]
Stream = Iterator[Value]
Function = Callable[..., Value]

PYTHON_CALL = 4
"""The cost of calling a Python function, in calls of a built-in one."""
NO_ARGUMENTS: Iterator[tuple[()]] = repeat(())


class Operand:
    """A stream of one socket's current value, with the cost of a read. Cost 0 is a constant."""

    __slots__ = ("cost", "is_constant", "stream")

    def __init__(self, stream: Stream, cost: int) -> None:
        self.stream, self.cost, self.is_constant = stream, cost, not cost

    @property
    def get(self) -> Getter:
        """A function that returns the current value."""
        return self.stream.__next__


class StreamFunction(NamedTuple):
    """A pure function that is given as a way to join the streams of its arguments."""

    join: Callable[..., Stream]


PureFunction = Function | StreamFunction
ZIP = StreamFunction(zip)
"""The function that makes a tuple of its arguments."""
SAME = StreamFunction(iter)
"""The function that returns its argument."""


class StoredOperand(Operand):
    """An operand that reads one item of a list: a slot, or a constant that can be edited."""

    __slots__ = ("position", "values")

    def __init__(self, values: list[Value], position: int) -> None:
        self.stream, self.cost = map(getitem, repeat(values), repeat(position)), 1
        self.is_constant, self.values, self.position = False, values, position


class CallOperand(Operand):
    """An operand whose value is a pure function of others. Its stream may take a shorter way."""

    __slots__ = ("function", "operands")

    def __init__(
        self, stream: Stream, cost: int, function: PureFunction, operands: Sequence[Operand]
    ) -> None:
        self.stream, self.cost, self.is_constant = stream, cost, False
        self.function, self.operands = function, operands


class IndirectOperand(Operand):
    """An operand that reads whichever other one `find` returns for the value of `key`."""

    __slots__ = ("find", "key")

    def __init__(
        self, stream: Stream, cost: int, key: Operand, find: Callable[[Value], Operand]
    ) -> None:
        super().__init__(stream, cost)
        self.key, self.find = key, find


class MatrixOperand(Operand):
    """An operand that reads the local or world matrix of a scene node."""

    __slots__ = ("source",)

    def __init__(self, stream: Stream, source: MatrixSource) -> None:
        super().__init__(stream, PYTHON_CALL)
        self.source = source


def constant(value: Value) -> Operand:
    return Operand(repeat(value), 0)


def stored(slots: list[Value], slot: int) -> Operand:
    """Return an operand that reads a slot."""
    return StoredOperand(slots, slot)


def computed(get: Getter, cost: int = PYTHON_CALL) -> Operand:
    """Return an operand that calls a function on each read."""
    return Operand(starmap(get, NO_ARGUMENTS), cost)


def applied(function: PureFunction, streams: Sequence[Stream]) -> Stream:
    """Return the stream of a function's results, given those of its arguments."""
    if isinstance(function, StreamFunction):
        return function.join(*streams)
    return map(function, *streams) if streams else starmap(function, NO_ARGUMENTS)


def call(
    function: PureFunction, operands: Sequence[Operand], quicker: Function | None = None
) -> Operand:
    """Return an operand for a pure function of others, computed now if they are all constant.

    `quicker` gives the same results as `function`, and is called in its place.
    """
    streams, cost = [], 0
    for operand in operands:
        streams.append(operand.stream)
        cost += operand.cost
    is_python = type(function) is FunctionType
    stream = applied(quicker or function, streams)
    if not cost:
        return constant(next(stream))
    return CallOperand(stream, cost + (PYTHON_CALL if is_python else 1), function, operands)


def item(operand: Operand, index: int) -> Operand:
    """Return an operand for one item of another operand's tuple."""
    return call(getitem, [operand, constant(index)])


def choose(condition: bool, yes: Value, no: Value) -> Value:
    return yes if condition else no


def either(condition: Operand, yes: Operand, no: Operand) -> Operand:
    """Return an operand that reads only one of two others, by a condition."""
    if condition.is_constant:
        return yes if condition.get() else no
    streams = applied(getitem, [repeat((no.stream, yes.stream)), condition.stream])
    cost = condition.cost + max(yes.cost, no.cost) + 2
    return CallOperand(map(next, streams), cost, choose, (condition, yes, no))


def one_of(selection: Operand, cases: Mapping[Value, Operand], default: Operand) -> Operand:
    """Return an operand that reads only the case that is selected, or else the default."""
    if selection.is_constant:
        return cases.get(selection.get(), default)
    by_case = {case: option.stream for case, option in cases.items()}
    streams = map(by_case.get, selection.stream, repeat(default.stream))
    cost = selection.cost + max(option.cost for option in (default, *cases.values())) + 2
    return IndirectOperand(map(next, streams), cost, selection, lambda key: cases.get(key, default))
