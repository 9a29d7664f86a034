"""The trace with its values: all that each activation read and wrote."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from ..runtime.observers import Observer
from ..runtime.operands import Operand
from ..runtime.steps import Step
from ..values import Value


class Action(NamedTuple):
    """One activation, with all the values that it read and wrote."""

    frame: int
    step: int
    node: int
    """The node's index in the file."""
    op: str
    socket: str
    """The input flow socket; empty for an event."""
    context: str
    """The name of the node's execution context; empty where the file has only one."""
    inputs: dict[str, Value]
    values: dict[int, dict[str, Value]]
    """By node: the outputs of the value nodes that the inputs come from, however indirectly."""
    outputs: dict[str, Value]
    """The node's output values after the activation."""
    wrote: dict[str, Value]
    """The values written, by a variable's name or index, or by a property's pointer."""


class VerboseLog(Observer):
    """A Player's `trace` that reports each `Action` to a function, or else keeps a list."""

    def __init__(self, on_action: Callable[[Action], object] | None = None) -> None:
        self.actions: list[Action] = []
        self._on_action = on_action or self.actions.append

    def of(self, context: str) -> list[Action]:
        """Return the kept actions of one execution context."""
        return [each for each in self.actions if each.context == context]

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        graph, state, pointers = self.machine.graph, self.machine.state, self.machine.scene.pointers
        own = graph.nodes[node]
        _, number, _, context, _ = graph.source_of(node)
        upstream = cache(lambda: sorted(graph.with_inputs([node]) - {node}))

        def outputs(index: int) -> dict[str, Value]:
            names = graph.nodes[index].sockets.outputs
            return {name: self.tables.outputs[index, name].get() for name in names}

        def label(slot: int) -> str:
            variable = slot - len(pointers)
            return (
                pointers[slot] if variable < 0 else graph.variables[variable].name or str(variable)
            )

        def logged() -> Step | None:
            inputs = {name: self.tables.operand(node, name).get() for name in own.sockets.inputs}
            values = {
                graph.source_of(i).number: outputs(i)
                for i in upstream()
                if graph.nodes[i].origin == i
            }
            slots = [found.slot for target in targets if (found := target.get())]
            following = step()
            wrote = {label(slot): state.slots[slot] for slot in slots}
            where = state.frame, state.step, number, own.op, socket, context
            self._on_action(Action(*where, inputs, values, outputs(node), wrote))
            return following

        return logged if own.origin == node else step
