"""Linked values: endless iterators that give a socket's current value.

Nested `map` objects are closures that run without a Python frame, whatever their operands are.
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
"""What it costs, in calls of a built-in function."""
NO_ARGUMENTS: Iterator[tuple[()]] = repeat(())


class Operand:
    __slots__ = ("cost", "is_constant", "stream")

    def __init__(self, stream: Stream, cost: int) -> None:
        self.stream, self.cost, self.is_constant = stream, cost, not cost

    @property
    def get(self) -> Getter:
        return self.stream.__next__


class StreamFunction(NamedTuple):
    """A pure function that is given as a way to join the streams of its arguments."""

    join: Callable[..., Stream]


ZIP = StreamFunction(zip)
"""The tuple of its arguments."""


def constant(value: Value) -> Operand:
    return Operand(repeat(value), 0)


def stored(slots: list[Value], slot: int) -> Operand:
    return Operand(map(getitem, repeat(slots), repeat(slot)), 1)


def computed(get: Getter, cost: int = PYTHON_CALL) -> Operand:
    return Operand(starmap(get, NO_ARGUMENTS), cost)


def call(function: Function | StreamFunction, operands: Sequence[Operand]) -> Operand:
    """A pure function of some operands, computed at once if they are all constant."""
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
    """One result of an operation that computes several at once."""
    return call(getitem, [operand, constant(index)])


def chosen(streams: Operand, options: Sequence[Operand]) -> Operand:
    """Reads only the stream that an operand gives, which is that of one of the options."""
    if streams.is_constant:
        stream = streams.get()
        return next(option for option in options if option.stream is stream)
    cost = max(option.cost for option in options)
    return Operand(map(next, streams.stream), streams.cost + cost + 1)


def cached_by_arguments(function: Function) -> Function:
    """A costly function of up to three values, which does not run for the very same again."""
    first = second = third = result = None

    def recall(a: Value, b: Value = None, c: Value = None) -> Value:
        nonlocal first, second, third, result
        if a is not first or b is not second or c is not third:
            result = (
                function(a) if b is None else function(a, b) if c is None else function(a, b, c)
            )
            first, second, third = a, b, c
        return result

    return recall


def cached_until_write(stream: Stream, state: State) -> Operand:
    """Compute once, until the next write to anything."""
    epoch, value = -1, None

    def recall() -> Value:
        nonlocal epoch, value
        if epoch != state.epoch:
            value = next(stream)
            epoch = state.epoch
        return value

    return computed(recall, 2)


class CachedValue:
    """Compute once for each flow activation, after the stages that this one reads.

    A value that depends on a random number lasts no longer than that. And where every node far
    down a chain is a stage, the chain is computed by a loop, however long it is.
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
                stage = pending[-1]
                if stale := [need for need in stage.needs if need.stamp != now]:
                    pending += stale
                    continue
                if stage.stamp != now:
                    stage.value, stage.stamp = stage.compute(), now
                pending.pop()
        return self.value
