"""Linked values: closures that compute a socket's current value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import NamedTuple

from ..values import Value
from .state import State

Getter = Callable[[], Value]


class Operand(NamedTuple):
    get: Getter
    is_constant: bool = False
    is_cheap: bool = False
    """Whether reading it again costs no more than remembering it would."""


def constant(value: Value) -> Operand:
    return Operand(repeat(value).__next__, is_constant=True, is_cheap=True)


def stored(slots: list[Value], slot: int) -> Operand:
    return Operand(lambda: slots[slot], is_cheap=True)


def call(function: Callable[..., Value], operands: Sequence[Operand]) -> Operand:
    """A pure function of some operands, computed at once if they are all constant."""
    getters = [operand.get for operand in operands]
    if all(operand.is_constant for operand in operands):
        return constant(function(*[get() for get in getters]))
    match getters:
        case [a]:
            return Operand(lambda: function(a()))
        case [a, b] if operands[1].is_constant:
            right = b()
            return Operand(lambda: function(a(), right))
        case [a, b]:
            return Operand(lambda: function(a(), b()))
        case [a, b, c]:
            return Operand(lambda: function(a(), b(), c()))
    return Operand(lambda: function(*[get() for get in getters]))


def item(operand: Operand, index: int) -> Operand:
    """One result of an operation that computes several at once."""
    get = operand.get
    return constant(get()[index]) if operand.is_constant else Operand(lambda: get()[index])


def remembered(get: Getter, state: State) -> Getter:
    """Compute once, until the next write to anything."""
    epoch, value = -1, None

    def recall() -> Value:
        nonlocal epoch, value
        if epoch != state.epoch:
            value = get()
            epoch = state.epoch
        return value

    return recall


class Stage:
    """Compute once for each flow activation, after the stages that this one reads.

    A value that depends on a random number lasts no longer than that. And where every node far
    down a chain is a stage, the chain is computed by a loop, however long it is.
    """

    __slots__ = ("compute", "needs", "stamp", "state", "value")

    def __init__(self, compute: Getter, state: State, needs: Sequence[Stage]) -> None:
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
