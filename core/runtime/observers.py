"""Ways to observe a run. They are chosen when linking, so that ordinary play pays nothing."""

import json
from collections.abc import Callable, Sequence
from itertools import cycle
from operator import itemgetter
from typing import NamedTuple, TextIO

from .link_tables import LinkTables
from .operands import Operand
from .steps import FusedActivation, RunListener, Step


class Observer(RunListener):
    """Watches a run. While the graph is linked, it may wrap each step in one of its own."""

    def attach(self, tables: LinkTables) -> None:
        """Keep the link tables and the machine. The linker calls this before it begins."""
        self.tables, self.machine = tables, tables.machine

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        """Wrap the step that enters a node by an input flow or, if `socket` is empty, by an event.

        Each of `targets` gives a `StoredProperty` that the step writes, or None.
        """
        return step

    def completion(self, node: int, step: Step) -> Step:
        """Wrap the first step of a node's `done` flow."""
        return step

    def failure(self, node: int, step: Step) -> Step:
        """Wrap the step that a node returns when its `err` flow fires."""
        return step


class Activation(NamedTuple):
    """One entry of a flow into a node, or one firing of a handler, as a trace reports it."""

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

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        tracer, state, make = self._tracer, self.machine.state, tuple.__new__
        op, origin = self.machine.graph.nodes[node].op, self.machine.graph.nodes[node].origin
        catch_up = self.machine.outbox.catch_up

        def traced() -> Step | None:
            catch_up()
            tracer(make(Activation, (state.frame, state.step, node, op, socket)))
            return step()

        return traced if origin == node else step


class FileTrace(Observer):
    """Writes each `Activation` as a line of JSON."""

    def __init__(self, file: TextIO) -> None:
        self._write = file.write
        self._endings: dict[tuple[int, str], str] = {}
        """The end of each line, by node and input flow."""

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        write, state, graph = self._write, self.machine.state, self.machine.graph
        _, number, _, context, _ = graph.source_of(node)
        known = {"node": number, "op": graph.nodes[node].op, "socket": socket}
        rest = json.dumps(known | ({"context": context} if context else {}))[1:]

        def traced() -> Step | None:
            write(f'{{"frame": {state.frame}, "step": {state.step}, {rest}\n')
            return step()

        if graph.nodes[node].origin != node:
            return step
        self._endings[node, socket] = f", {rest}\n"
        return traced

    def allows(self, _chain: Sequence[FusedActivation]) -> bool:
        return True

    def ran(self, chain: Sequence[FusedActivation], times: int) -> None:
        state, endings = self.machine.state, map(self._endings.get, map(itemgetter(0, 1), chain))
        head, steps = f'{{"frame": {state.frame}, "step": ', times * len(chain)
        lines = zip(range(state.step - steps + 1, state.step + 1), cycle(endings))
        self._write("".join([f"{head}{step}{ending}" for step, ending in lines if ending]))
