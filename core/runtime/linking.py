"""What an operation is given to link one node with."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from ..graph import Constant
from ..maths.chance import draw
from ..values import Value
from .machine import Handler, Step
from .operands import Getter, Operand, constant

if TYPE_CHECKING:
    from .linker import Linker


class Linking:
    __slots__ = ("_linker", "config", "index", "machine", "node", "slots", "state", "targets")

    def __init__(self, linker: Linker, index: int) -> None:
        self._linker, self.index = linker, index
        self.machine = linker.machine
        self.node = self.machine.graph.nodes[index]
        self.config = self.node.config
        self.state = self.machine.state
        self.slots = self.state.slots
        self.targets: list[Operand] = []
        """What the node writes at once, for a witness to know. Each gives a `Stored`, or None."""

    def operand(self, socket: str) -> Operand:
        source = self.node.inputs[socket]
        if isinstance(source, Constant):
            return constant(source.value)
        return self._linker.outputs[source]

    def operands(self) -> list[Operand]:
        """All the inputs, in the order that the operation declares them."""
        return [self.operand(socket) for socket in self.node.sockets.inputs]

    def input(self, socket: str) -> Getter:
        return self.operand(socket).get

    def flow(self, socket: str) -> Step | None:
        link = self.node.flows.get(socket)
        return self._linker.entry(link) if link else None

    def output(self, socket: str, initial: Value) -> int:
        """The slot of a flow node's output value. Whoever writes it raises `state.epoch`."""
        slot = self._linker.first_output[self.index] + list(self.node.sockets.outputs).index(socket)
        self.slots[slot] = initial
        return slot

    def cell(self, initial: Value) -> int:
        """A slot for state that no other node reads."""
        self.slots.append(initial)
        return len(self.slots) - 1

    def shared(self) -> dict[Hashable, Value]:
        """A place for what the nodes of a graph can share while it is linked."""
        return self._linker.shared

    def random(self) -> Getter:
        """A number in [0, 1) that changes with each flow activation."""
        # Not by the node's index, so that the numbers stay the same when a file is sorted.
        state, rank = self.state, self._linker.random_ranks.get(self.index, -1)
        return lambda: draw(state.seed, state.frame, state.step, rank)

    def error_flow(self) -> Step:
        """The `err` flow or, where nothing is linked to it, a step that takes note."""

        def unhandled() -> None:
            if self.index not in self.machine.unhandled:
                inputs = {name: self.input(name)() for name in self.node.sockets.inputs}
                self.machine.unhandled[self.index] = (self.state.frame, inputs)

        step = self.flow("err") or self._own(unhandled)
        witness = self.machine.witness
        return self._own(witness.failure(self, step)) if witness else step

    def adopt(self, step: Step, socket: str) -> Step:
        """The step to run for an activation of the node."""
        witness = self.machine.witness
        return self._own(witness.activation(self, step, socket) if witness else step)

    def loop(self, step: Step) -> Step:
        """Declare the step by which a loop activates itself."""
        step = self.adopt(step, "in")
        self.machine.loops.add(step)
        return step

    def completes_later(self) -> None:
        """Declare that pending work which names this node ends in its `done` flow."""
        step, witness = self.flow("done"), self.machine.witness
        observed = self._own(witness.completion(self, step)) if step and witness else step
        self.machine.completions[self.index] = observed

    def listen(self, target: Hashable) -> None:
        """Make the node a handler: events for the target set its outputs and fire `out`."""
        first, out = self._linker.first_output[self.index], self.flow("out")
        outputs = slice(first, first + len(self.node.sockets.outputs))
        step = self.adopt(lambda: out, "")
        self.machine.handlers.setdefault(target, []).append(Handler(outputs, step))

    def _own(self, step: Step) -> Step:
        self.machine.owners.setdefault(step, self.index)
        return step
