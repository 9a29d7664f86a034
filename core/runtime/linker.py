"""Turns a graph into closures, once."""

from collections import Counter
from collections.abc import Hashable

from ..graph import Link, Node
from ..ops import REGISTRY
from ..values import Value, default
from .linking import Linking
from .machine import Machine, Step
from .operands import Operand, Stage, constant, item, remembered, stored

DEEP = 40
"""Value chains up to this long are computed by nested calls, and longer ones by stages."""


class Linker:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.outputs: dict[Link, Operand] = {}
        self.first_output: dict[int, int] = {}
        self.shared: dict[Hashable, Value] = {}
        self._nodes = machine.graph.nodes
        self._entries: dict[Link, Step] = {}
        self._reads = Counter(link for node in self._nodes for link in _links(node))
        ops = ((i, REGISTRY[node.op]) for i, node in enumerate(self._nodes) if node.supported)
        self.random_ranks = {i: rank for rank, i in enumerate(i for i, op in ops if op.is_random)}
        self._heights = [0] * len(self._nodes)
        self._random: set[int] = set()
        self._stages: dict[int, list[Stage]] = {}

    def link(self) -> None:
        for index in self.machine.graph.order:
            self._link_outputs(index)
        # Last to first, because flows mostly point forwards and so find their step ready.
        for index in reversed(range(len(self._nodes))):
            node = self._nodes[index]
            if node.supported and (link_flows := REGISTRY[node.op].link_flows):
                n = Linking(self, index)
                steps = link_flows(n) or {}
                for socket, step in (steps if isinstance(steps, dict) else {"in": steps}).items():
                    self._entries[Link(index, socket)] = n.adopt(step, socket)
        for handlers in self.machine.handlers.values():
            handlers.reverse()

    def entry(self, link: Link) -> Step | None:
        """The step behind an input flow socket, or None if there is no such socket."""
        if link.socket not in self._nodes[link.node].sockets.flow_inputs:
            return None
        entries = self._entries
        if link in entries:
            return entries[link]

        def late() -> Step | None:
            return entries[link]()

        self.machine.owners[late] = link.node
        return late

    def _link_outputs(self, index: int) -> None:
        node, slots = self._nodes[index], self.machine.state.slots
        op = REGISTRY[node.op] if node.supported else None
        if op and op.link_values:
            self._inherit(index, op.is_random)
            self._publish(index, op.link_values(Linking(self, index)))
            return
        self.first_output[index] = len(slots)
        for socket, type_ in node.sockets.outputs.items():
            operand = stored(slots, len(slots)) if op else constant(default(type_))
            self.outputs[Link(index, socket)] = operand
            slots.append(default(type_))

    def _inherit(self, index: int, is_random: bool) -> None:
        sources = self._nodes[index].sources
        self._heights[index] = 1 + max([self._heights[source] for source in sources], default=0)
        if is_random or not self._random.isdisjoint(sources):
            self._random.add(index)

    def _publish(self, index: int, linked: Operand | dict[str, Operand]) -> None:
        """Make a value node's outputs available: one operand each, or one for them all."""
        links = [Link(index, socket) for socket in self._nodes[index].sockets.outputs]
        if isinstance(linked, dict):
            for link in links:
                self.outputs[link] = self._share(index, linked[link.socket], self._reads[link])
            return
        whole = self._share(index, linked, sum(self._reads[link] for link in links))
        for position, link in enumerate(links):
            self.outputs[link] = item(whole, position) if len(links) > 1 else whole

    def _share(self, index: int, operand: Operand, readers: int) -> Operand:
        if operand.is_constant or not readers:
            return operand
        state = self.machine.state
        if self._heights[index] > DEEP:
            sources = self._nodes[index].sources
            needs = [stage for source in sources for stage in self._stages.get(source, ())]
            stage = Stage(operand.get, state, needs)
            self._stages.setdefault(index, []).append(stage)
            return Operand(stage.get)
        if readers == 1 or operand.is_cheap:
            return operand
        if index in self._random:
            return Operand(Stage(operand.get, state, ()).get)
        return Operand(remembered(operand.get, state))


def _links(node: Node) -> list[Link]:
    return [source for source in node.inputs.values() if isinstance(source, Link)]
