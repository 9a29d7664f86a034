"""The trace with its values: all that each activation read and wrote."""

from collections import deque
from collections.abc import Callable, Container, Iterable, MutableSequence, Sequence
from functools import cache
from typing import NamedTuple

from .. import limits
from ..values import Value, to_text
from .link_tables import LinkTables
from .observers import Observer
from .operands import Operand
from .steps import Step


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
    graph_node: int
    """The node's index in the running graph, which has a copy of it for each context."""

    def __str__(self) -> str:
        where = f" of {self.context}" if self.context else ""
        entry = "" if self.socket in ("", "in") else f" at {self.socket}"
        parts = [_listed("given", self.inputs)]
        parts += [_listed(f"node {node} gave", values) for node, values in self.values.items()]
        parts += [_listed("output", self.outputs), _listed("wrote", self.wrote)]
        text = "; ".join([f"node {self.node} ({self.op}){where}{entry}", *filter(None, parts)])
        return text[: limits.LOG_LINE_CHARACTERS]


def _listed(verb: str, values: dict[str, Value]) -> str:
    pairs = ", ".join(f"{name} = {to_text(value)}" for name, value in values.items())
    return pairs and f"{verb} {pairs}"


class VerboseLog(Observer):
    """A Player's `trace` that reports each `Action` to a function, or else keeps a list."""

    def __init__(self, on_action: Callable[[Action], object] | None = None) -> None:
        self.actions: MutableSequence[Action] = []
        self._on_action = on_action

    def of(self, context: str) -> list[Action]:
        """Return the kept actions of one execution context."""
        return [each for each in self.actions if each.context == context]

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        graph, state = self.machine.graph, self.machine.state
        own = graph.nodes[node]
        _, number, _, context, _ = graph.source_of(node)
        upstream = cache(lambda: sorted(graph.with_inputs([node]) - {node}))

        def outputs(index: int) -> dict[str, Value]:
            names = graph.nodes[index].sockets.outputs
            return {name: self.tables.outputs[index, name].get() for name in names}

        def label(slot: int) -> str:
            variable, pointers = slot - self.machine.first_variable, self.machine.scene.pointers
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
            self._report(Action(*where, inputs, values, outputs(node), wrote, node))
            return following

        return logged if own.origin == node else step

    def _report(self, action: Action) -> None:
        (self._on_action or self.actions.append)(action)


class RunLog(VerboseLog):
    """A player's own verbose log: the latest actions of some contexts, each only once.

    It passes all that it observes on to the player's `trace`.
    """

    def __init__(self, contexts: Container[str] | None, trace: Observer | None) -> None:
        """With None for `contexts`, all are logged."""
        super().__init__()
        self.actions = deque(maxlen=limits.OUTBOX_ITEMS)
        self._contexts, self._trace = contexts, trace or Observer()
        self.reported = (0, 0)
        """The frame and activation up to which a replay has nothing new to log."""

    def drain(self) -> list[Action]:
        """Remove and return the kept actions, oldest first."""
        actions = list(self.actions)
        self.actions.clear()
        return actions

    def attach(self, tables: LinkTables) -> None:
        super().attach(tables)
        self._trace.attach(tables)

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        if self._contexts is None or self.machine.graph.source_of(node).context in self._contexts:
            step = super().activation(node, socket, step, targets)
        return self._trace.activation(node, socket, step, targets)

    def completion(self, node: int, step: Step) -> Step:
        return self._trace.completion(node, step)

    def failure(self, node: int, step: Step) -> Step:
        return self._trace.failure(node, step)

    def random_numbers(self, node: int) -> Callable[[], float] | None:
        return self._trace.random_numbers(node)

    def interpolating(self) -> None:
        self._trace.interpolating()

    def animating(self, reference: str, slots: Sequence[int], node: int) -> None:
        self._trace.animating(reference, slots, node)

    def simulated(self, slots: Iterable[int]) -> None:
        self._trace.simulated(slots)

    def edited(self, slot: int) -> None:
        self._trace.edited(slot)

    def _report(self, action: Action) -> None:
        if (moment := (action.frame, action.step)) > self.reported:
            self.reported = moment
            self.actions.append(action)
