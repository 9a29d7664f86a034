"""Turns a graph into closures, once."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import chain

from ..diagnostics import error, quote
from ..graph import Link
from ..ops import REGISTRY
from ..values import REF, Value, default
from .fusion import FusedChain, fuse
from .machine import Machine, Step
from .node_context import NodeContext
from .operands import (
    PYTHON_CALL,
    CachedValue,
    Operand,
    cached_until_write,
    computed,
    constant,
    item,
    stored,
)

DEEP = 40
"""Value chains up to this long are computed by nested calls, and longer ones by stages."""
WORTH_CACHING = PYTHON_CALL


class Linker:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.outputs: dict[tuple[int, str], Operand] = {}
        self.first_output: dict[int, int] = {}
        self.shared: dict[Hashable, Value] = {}
        self.unfused_steps: dict[Link, Step] = {}
        """By input flow: the step of that activation alone."""
        self.blocks: dict[Link, FusedChain] = {}
        self.random: set[int] = set()
        """The value nodes that depend on a random number."""
        self.cached_nodes: set[int] = set()
        """Those that depend on a remembered value."""
        self._nodes = nodes = machine.graph.nodes
        self._fused: dict[Link, Step] = {}
        self._links = [node.links for node in nodes]
        self._reads = Counter[tuple[int, str]](chain.from_iterable(self._links))
        for name in {node.op for node in nodes if node.supported} - REGISTRY.keys():
            raise error("unsupported-operation", f"{quote(name)} is registered no longer.")
        self._ops = [REGISTRY[node.op] if node.supported else None for node in nodes]
        randoms = [index for index, op in enumerate(self._ops) if op and op.is_random]
        self.random_ranks = {index: rank for rank, index in enumerate(randoms)}
        self._heights = [0] * len(nodes)
        self._stages: dict[int, list[CachedValue]] = {}

    def link(self) -> None:
        for index in self.machine.graph.order:
            self._link_outputs(index)
        for index in self._flow_order():
            if (op := self._ops[index]) and op.link_flows:
                n = NodeContext(self, index)
                steps = op.link_flows(n) or {}
                for socket, step in (steps if isinstance(steps, dict) else {"in": steps}).items():
                    self.unfused_steps[Link(index, socket)] = n.adopt(step, socket)
        for handlers in self.machine.handlers.values():
            handlers.sort()
        if self.machine.observer:
            self.machine.observer.linked(self)

    def is_read(self, link: Link) -> bool:
        return link in self._reads

    def is_entry(self, link: Link) -> bool:
        return link.socket in self._nodes[link.node].sockets.flow_inputs

    def entry(self, link: Link) -> Step:
        """The step behind an input flow socket."""
        block, singles = self.blocks.get(link), self.unfused_steps
        if link not in singles:  # The flow closes a loop, and so its target is yet to be linked.
            self.machine.step_nodes[late := lambda: singles[link]()] = link.node
            return late
        if block is None or len(block.members) == 1:
            return self.unfused_steps[link]
        if link not in self._fused:
            step = self._fused[link] = fuse(self.machine, block, self.unfused_steps[link])
            self.machine.step_nodes[step] = link.node
        return self._fused[link]

    def _flow_order(self) -> Iterator[int]:
        """Each node with flows, after all that they lead to, but for where they form a loop."""
        nodes, seen = self._nodes, set()
        pending = [index for index, node in enumerate(nodes) if node.has_flows]
        while pending:
            index = pending.pop()
            if index < 0:
                yield ~index
            elif index not in seen:
                seen.add(index)
                pending.append(~index)
                pending += [link.node for link in nodes[index].flows.values()]

    def _link_outputs(self, index: int) -> None:
        node, op, slots = self._nodes[index], self._ops[index], self.machine.state.slots
        if op and op.link_values:
            self._inherit(index, op.is_random)
            self._publish(index, op.link_values(NodeContext(self, index)))
            return
        self.first_output[index] = len(slots)
        for socket, type_ in node.sockets.outputs.items():
            operand = stored(slots, len(slots)) if op else constant(default(type_))
            self.outputs[index, socket] = operand
            slots.append(default(type_))
        if op and node.is_handler and node.sockets.outputs.get("event") == REF:
            NodeContext(self, index).link_event()

    def _inherit(self, index: int, is_random: bool) -> None:
        heights, height = self._heights, 0
        for source, _ in self._links[index]:
            if heights[source] > height:
                height = heights[source]
            is_random = is_random or source in self.random
            if source in self.cached_nodes:
                self.cached_nodes.add(index)
        heights[index] = height + 1
        if is_random:
            self.random.add(index)

    def _publish(self, index: int, linked: Operand | dict[str, Operand]) -> None:
        """Make a value node's outputs available: one operand each, or one for them all."""
        links, reads = [(index, s) for s in self._nodes[index].sockets.outputs], self._reads
        if isinstance(linked, dict):
            for link in links:
                self.outputs[link] = self._share(index, linked[link[1]], reads.get(link, 0))
        elif len(links) == 1:
            self.outputs[links[0]] = self._share(index, linked, reads.get(links[0], 0))
        else:
            whole = self._share(index, linked, sum([reads.get(link, 0) for link in links]))
            for position, link in enumerate(links):
                self.outputs[link] = item(whole, position)

    def _share(self, index: int, operand: Operand, readers: int) -> Operand:
        is_deep, state = self._heights[index] > DEEP, self.machine.state
        is_kept = operand.cost >= WORTH_CACHING or "isRemembered" in self._nodes[index].config
        is_costly = readers > 1 and is_kept
        if operand.is_constant or not (is_costly or (is_deep and readers)):
            return operand
        self.cached_nodes.add(index)
        if is_deep:
            sources = self._nodes[index].input_nodes
            needs = [stage for source in sources for stage in self._stages.get(source, ())]
            stage = CachedValue(operand.get, state, needs)
            self._stages.setdefault(index, []).append(stage)
            return computed(stage.get)
        if index in self.random:
            return computed(CachedValue(operand.get, state, ()).get)
        return cached_until_write(operand.stream, state)
