"""Ways to observe a run. They are chosen when linking, so that ordinary play pays nothing."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from itertools import cycle
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple, TextIO

if TYPE_CHECKING:
    from .fusion import FusedActivation
    from .linker import Linker
    from .machine import Step
    from .node_context import NodeContext


class Observer:
    """The methods that take a step return one to run in its place, in the same activation."""

    def linked(self, linker: Linker) -> None:
        """The whole graph has been linked."""

    def activation(self, n: NodeContext, step: Step, socket: str) -> Step:
        """A node is entered by an input flow or, if `socket` is empty, by an event."""
        return step

    def completion(self, n: NodeContext, step: Step) -> Step:
        """The `done` flow of a node begins."""
        return step

    def failure(self, n: NodeContext, step: Step) -> Step:
        """What a node returns when its `err` flow fires."""
        return step

    def allows(self, _block: Sequence[FusedActivation]) -> bool:
        """Whether some activations may now run as one, with only `ran` to tell of them."""
        return False

    def ran(self, block: Sequence[FusedActivation], times: int) -> None:
        """A block has run, and the count of activations is that of its last."""

    def easing(self) -> None:
        """The running interpolations write their slots."""

    def animating(self, reference: str, slots: Sequence[int], node: int) -> None:
        """An animation that a node started writes its slots."""

    def edited(self, slot: int) -> None:
        """An input writes a slot."""


class Activation(NamedTuple):
    frame: int
    step: int
    node: int
    op: str
    socket: str
    """The input flow socket; empty for an event."""


Tracer = Callable[[Activation], None]


class CallbackTrace(Observer):
    """Calls a function before each activation of one of the file's nodes."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer

    def activation(self, n: NodeContext, step: Step, socket: str) -> Step:
        tracer, state, index, op, make = self._tracer, n.state, n.index, n.node.op, tuple.__new__
        catch_up = n.machine.outbox.catch_up

        def traced() -> Step | None:
            catch_up()
            tracer(make(Activation, (state.frame, state.step, index, op, socket)))
            return step()

        return traced if n.node.origin == index else step


class FileTrace(Observer):
    """Writes each `Activation` as a line of JSON."""

    def __init__(self, file: TextIO) -> None:
        self._write = file.write
        self._endings: dict[tuple[int, str], str] = {}
        """By node and input flow."""

    def activation(self, n: NodeContext, step: Step, socket: str) -> Step:
        write, state = self._write, n.state
        self._state = state
        _, number, _, context = n.machine.graph.source_of(n.index)
        known = {"node": number, "op": n.node.op, "socket": socket}
        rest = json.dumps(known | ({"context": context} if context else {}))[1:]

        def traced() -> Step | None:
            write(f'{{"frame": {state.frame}, "step": {state.step}, {rest}\n')
            return step()

        if n.node.origin != n.index:
            return step
        self._endings[n.index, socket] = f", {rest}\n"
        return traced

    def allows(self, _block: Sequence[FusedActivation]) -> bool:
        return True

    def ran(self, block: Sequence[FusedActivation], times: int) -> None:
        state, endings = self._state, map(self._endings.get, map(itemgetter(0, 1), block))
        head, steps = f'{{"frame": {state.frame}, "step": ', times * len(block)
        lines = zip(range(state.step - steps + 1, state.step + 1), cycle(endings))
        self._write("".join([f"{head}{step}{ending}" for step, ending in lines if ending]))
