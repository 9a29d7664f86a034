"""The trace with its values: all that each activation read and wrote."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from ..runtime.linker import Linker
from ..runtime.machine import Step
from ..runtime.node_context import NodeContext
from ..runtime.observers import Observer
from ..values import Value


class Action(NamedTuple):
    frame: int
    step: int
    node: int
    """Its index in the file."""
    op: str
    socket: str
    """The input flow socket; empty for an event."""
    context: str
    """Empty where the file has only one."""
    inputs: dict[str, Value]
    values: dict[int, dict[str, Value]]
    """By node: the outputs of the value nodes that the inputs come from, however indirectly."""
    outputs: dict[str, Value]
    """As they are after the activation."""
    wrote: dict[str, Value]
    """By a variable's name or index, or a property's pointer."""


class VerboseLog(Observer):
    """Give it to a Player as its `trace`. Without a function to call, it keeps a list."""

    def __init__(self, on_action: Callable[[Action], object] | None = None) -> None:
        self.actions: list[Action] = []
        self._on_action = on_action or self.actions.append

    def of(self, context: str) -> list[Action]:
        return [each for each in self.actions if each.context == context]

    def linked(self, linker: Linker) -> None:
        self._outputs = linker.outputs

    def activation(self, n: NodeContext, step: Step, socket: str) -> Step:
        graph, state, pointers = n.machine.graph, n.state, n.machine.scene.pointers
        _, number, _, context = graph.source_of(n.index)
        upstream = cache(lambda: sorted(graph.with_inputs([n.index]) - {n.index}))

        def outputs(node: int) -> dict[str, Value]:
            names = graph.nodes[node].sockets.outputs
            return {name: self._outputs[node, name].get() for name in names}

        def label(slot: int) -> str:
            variable = slot - len(pointers)
            return (
                pointers[slot] if variable < 0 else graph.variables[variable].name or str(variable)
            )

        def logged() -> Step | None:
            inputs = {name: n.input(name)() for name in n.node.sockets.inputs}
            values = {
                graph.source_of(i).number: outputs(i)
                for i in upstream()
                if graph.nodes[i].origin == i
            }
            slots = [found.slot for target in n.targets if (found := target.get())]
            following = step()
            wrote = {label(slot): state.slots[slot] for slot in slots}
            where = state.frame, state.step, number, n.node.op, socket, context
            self._on_action(Action(*where, inputs, values, outputs(n.index), wrote))
            return following

        return logged if n.node.origin == n.index else step
