"""Operands: linked values, as endless iterators that give a socket's current value.

Each `next` on an operand's stream computes the value afresh from the slots. A function of other
operands is `map(function, *streams)`, so a whole expression becomes nested `map` objects, which
CPython runs without a call frame for each node.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import repeat, starmap
from operator import getitem
from types import FunctionType
from typing import NamedTuple

from ..values import Value
from .state import State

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


ZIP = StreamFunction(zip)
"""The function that makes a tuple of its arguments."""


def constant(value: Value) -> Operand:
    return Operand(repeat(value), 0)


def stored(slots: list[Value], slot: int) -> Operand:
    """Return an operand that reads a slot."""
    return Operand(map(getitem, repeat(slots), repeat(slot)), 1)


def computed(get: Getter, cost: int = PYTHON_CALL) -> Operand:
    """Return an operand that calls a function on each read."""
    return Operand(starmap(get, NO_ARGUMENTS), cost)


def call(function: Function | StreamFunction, operands: Sequence[Operand]) -> Operand:
    """Return an operand for a pure function of others, computed now if they are all constant."""
    streams, cost = [], 0
    for operand in operands:
        streams.append(operand.stream)
        cost += operand.cost
    if isinstance(function, StreamFunction):
        stream = function.join(*streams)
    else:
        stream = map(function, *streams) if streams else starmap(function, NO_ARGUMENTS)
    if not cost:
        return constant(next(stream))
    return Operand(stream, cost + (PYTHON_CALL if type(function) is FunctionType else 1))


def item(operand: Operand, index: int) -> Operand:
    """Return an operand for one item of another operand's tuple."""
    return call(getitem, [operand, constant(index)])


def chosen(streams: Operand, options: Sequence[Operand]) -> Operand:
    """Return an operand that reads only one of some options: that whose stream `streams` gives."""
    if streams.is_constant:
        stream = streams.get()
        return next(option for option in options if option.stream is stream)
    cost = max(option.cost for option in options)
    return Operand(map(next, streams.stream), streams.cost + cost + 1)


def cached_by_arguments(function: Function) -> Function:
    """Wrap a function of up to three values, to reuse its result for identical arguments."""
    first = second = third = result = None

    def cached_call(a: Value, b: Value = None, c: Value = None) -> Value:
        nonlocal first, second, third, result
        if a is not first or b is not second or c is not third:
            result = (
                function(a) if b is None else function(a, b) if c is None else function(a, b, c)
            )
            first, second, third = a, b, c
        return result

    return cached_call


def cached_until_write(stream: Stream, state: State) -> Operand:
    """Return an operand that keeps a stream's value until the state's epoch rises."""
    epoch, value = -1, None

    def cached_call() -> Value:
        nonlocal epoch, value
        if epoch != state.epoch:
            value = next(stream)
            epoch = state.epoch
        return value

    return computed(cached_call, 2)


class CachedValue:
    """A value that is computed once for each flow activation, after those in `needs`.

    A value that depends on a random number lasts no longer than that. And where every node far down
    a chain is a `CachedValue`, a loop computes the chain, however long it is.
    """

    __slots__ = ("compute", "needs", "stamp", "state", "value")

    def __init__(self, compute: Getter, state: State, needs: Sequence[CachedValue]) -> None:
        self.compute, self.state, self.needs = compute, state, needs
        self.stamp = (-1, -1)
        self.value: Value = None

    def get(self) -> Value:
        now = (self.state.epoch, self.state.step)
        if self.stamp != now:
            pending = [self]
            while pending:
                cached = pending[-1]
                if stale := [need for need in cached.needs if need.stamp != now]:
                    pending += stale
                    continue
                if cached.stamp != now:
                    cached.value, cached.stamp = cached.compute(), now
                pending.pop()
        return self.value
