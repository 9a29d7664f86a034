"""Ways to compute a value less often. None of them changes a result."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import starmap
from operator import is_

from ..values import Value
from .operands import NO_ARGUMENTS, CallOperand, Function, Getter, Operand, choose
from .state import State

WORTH_COMPARING = 16
"""The cost from which it pays to ask whether a write has reached a value."""
REMEMBERED = 2048
"""The most results that `cached_by_identity` keeps."""


class CachedOperand(Operand):
    """An operand that keeps the value of another until a write may have changed it."""

    __slots__ = ("inner",)

    def __init__(self, inner: Operand, state: State) -> None:
        sources = _sources(inner) if inner.cost >= WORTH_COMPARING else None
        get = _until_changed(inner, sources, state) if sources else _until_write(inner, state)
        super().__init__(starmap(get, NO_ARGUMENTS), 2)
        self.inner = inner


def _sources(operand: Operand) -> list[Operand] | None:
    """Return what a value is a function of, or None unless that is far quicker to read."""
    pending, found = [operand], dict[Operand, None]()
    for each in pending:
        if isinstance(each, CallOperand) and each.function is not choose:
            pending += each.operands
        elif not each.is_constant:
            found[each] = None
    is_pure = all(type(each) is not Operand for each in found)
    return [*found] if is_pure and 4 * sum(each.cost for each in found) <= operand.cost else None


def _until_write(operand: Operand, state: State) -> Getter:
    stream, epoch, value = operand.stream, -1, None

    def cached_call() -> Value:
        nonlocal epoch, value
        if epoch != state.epoch:
            value = next(stream)
            epoch = state.epoch
        return value

    return cached_call


def _until_changed(operand: Operand, sources: list[Operand], state: State) -> Getter:
    stream, epoch, value = operand.stream, -1, None
    readings, seen = zip(*[each.stream for each in sources], strict=False), (object(),)

    def cached_call() -> Value:
        nonlocal epoch, value, seen
        if epoch != state.epoch:
            present = next(readings)
            if not all(map(is_, present, seen)):  # Equality would take -0 for 0.
                value, seen = next(stream), present
            epoch = state.epoch
        return value

    return cached_call


def cached_by_identity(function: Function) -> Function:
    """Wrap a function of one value, to reuse its results for the many objects of a loop."""
    results: dict[int, tuple[Value, Value]] = {}
    """By the argument's id: the argument, which so keeps that id, and the result."""

    def cached_call(a: Value) -> Value:
        found = results.get(id(a))
        if found is None:
            if len(results) >= REMEMBERED:
                results.clear()
            found = results[id(a)] = a, function(a)
        return found[1]

    return cached_call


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
