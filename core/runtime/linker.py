"""Turns a graph into closures, once: operands for its values, and steps for its flows."""

from collections.abc import Iterator, Sequence
from itertools import count

from ..diagnostics import error, quote
from ..graph import Link
from ..values import REF, default
from .caching import CachedOperand, CachedValue
from .link_tables import LinkTables
from .machine import Machine
from .node_context import NodeContext
from .observers import Observer
from .operands import (
    PYTHON_CALL,
    Operand,
    computed,
    constant,
    item,
    stored,
)
from .operation import REGISTRY
from .phases import TICK

DEEP = 40
"""The longest chain of value nodes that nested calls compute. Beyond it, a loop does."""
WORTH_CACHING = PYTHON_CALL


class Linker:
    """Links each node of a machine's graph, by calling its operation with a `NodeContext`."""

    def __init__(self, machine: Machine, observer: Observer | None) -> None:
        self._machine, self._observer, self._tables = machine, observer, LinkTables(machine)
        self._nodes = nodes = machine.graph.nodes
        for name in {node.op for node in nodes if node.supported} - REGISTRY.keys():
            raise error("unsupported-operation", f"{quote(name)} is registered no longer.")
        self._ops = [REGISTRY[node.op] if node.supported else None for node in nodes]
        self._heights = [0] * len(nodes)
        """By value node: the length of the longest chain of value nodes that ends in it."""
        self._deep_values: dict[int, list[CachedValue]] = {}

    def link(self) -> None:
        """Link every value, then every flow, and give the machine its handlers."""
        if self._observer:
            self._observer.attach(self._tables)
        self._link(self._machine.graph.order)

    def link_again(self, nodes: Sequence[int]) -> None:
        """Link the nodes that a patch has added, replaced or emptied. The state stays as it is.

        Each comes after those that it reads. With a node, all that read a value which it computes,
        and all whose flows lead to it, have to be among them.
        """
        machine, slots, changed = self._machine, self._machine.state.slots, set(nodes)
        added = len(self._nodes) - len(self._ops)
        self._ops += [None] * added
        self._heights += [0] * added
        self._tables.forget(nodes)
        for index in nodes:
            node = self._nodes[index]
            self._ops[index] = REGISTRY[node.op] if node.supported else None
            self._deep_values.pop(index, None)
        for target, handlers in [*machine.handlers.items()]:
            handlers[:] = [each for each in handlers if each.node not in changed]
            if not handlers:
                del machine.handlers[target]
        for step in [step for step, node in machine.step_nodes.items() if node in changed]:
            del machine.step_nodes[step]
            machine.loops.discard(step)
        machine.handler_batches.clear()
        kept = slots.copy()
        self._link(nodes)
        slots[: len(kept)], machine.layout.size = kept, len(slots)

    def forget_all(self) -> None:
        """Drop all that has been linked. Nothing can be linked again afterwards."""
        vars(self._tables).clear()

    def _link(self, nodes: Sequence[int]) -> None:
        patching, ops = self._machine.graph.patching, self._ops
        ranking = (patching and patching.ranking) or range(len(ops))
        randoms = [index for index in ranking if (op := ops[index]) and op.is_random]
        self._tables.random_ranks.update((index, rank) for rank, index in enumerate(randoms))
        for index in nodes:
            self._link_outputs(index)
        for index in self._flow_order(nodes):
            if (op := self._ops[index]) and op.link_flows:
                n = self._context(index)
                steps = op.link_flows(n) or {}
                for socket, step in (steps if isinstance(steps, dict) else {"in": steps}).items():
                    self._tables.unfused_steps[Link(index, socket)] = n.adopt(step, socket)
        ranks = dict(zip(ranking, count())) if patching and patching.ranking else ranking
        for handlers in self._machine.handlers.values():
            if len(handlers) > 1:
                handlers.sort(key=lambda each: ranks[each.node])
        ticking = self._machine.handlers.get(TICK, ())
        self._tables.batches.handlers({each.node: each.slots for each in ticking})
        self._tables.finish()

    def _context(self, index: int) -> NodeContext:
        return NodeContext(self._tables, self._observer, index)

    def _flow_order(self, among: Sequence[int]) -> Iterator[int]:
        """Yield each node with flows after the nodes that it leads to, except within a cycle."""
        nodes = self._nodes
        pending = sorted([index for index in among if nodes[index].has_flows])
        left = set(pending)
        while pending:
            index = pending.pop()
            if index < 0:
                yield ~index
            elif index in left:
                left.remove(index)
                pending.append(~index)
                pending += [link.node for link in nodes[index].flows.values()]

    def _link_outputs(self, index: int) -> None:
        """Give a node's outputs their operands: computed for a value node, or else slots."""
        node, op, slots = self._nodes[index], self._ops[index], self._machine.state.slots
        if op and op.link_values:
            self._inherit(index, op.is_random)
            self._publish(index, op.link_values(self._context(index)))
            return
        first = self._tables.first_output.setdefault(index, len(slots))
        for slot, (socket, type_) in enumerate(node.sockets.outputs.items(), first):
            operand = stored(slots, slot) if op else constant(default(type_))
            self._tables.outputs[index, socket] = operand
            slots[slot : slot + 1] = [default(type_)]
        if op and node.is_handler and node.sockets.outputs.get("event") == REF:
            self._context(index).link_event()

    def _inherit(self, index: int, is_random: bool) -> None:
        """Work out a value node's height, and whether it depends on a random or cached value."""
        heights, height = self._heights, 0
        for source, _ in self._tables.links[index]:
            if heights[source] > height:
                height = heights[source]
            is_random = is_random or source in self._tables.random
            if source in self._tables.cached_nodes:
                self._tables.cached_nodes.add(index)
        heights[index] = height + 1
        if is_random:
            self._tables.random.add(index)

    def _publish(self, index: int, linked: Operand | dict[str, Operand]) -> None:
        """Make a value node's outputs available: one operand each, or one for them all."""
        links, reads = [(index, s) for s in self._nodes[index].sockets.outputs], self._tables.reads
        if isinstance(linked, dict):
            for link in links:
                self._tables.outputs[link] = self._share(index, linked[link[1]], reads.get(link, 0))
        elif len(links) == 1:
            self._tables.outputs[links[0]] = self._share(index, linked, reads.get(links[0], 0))
        else:
            whole = self._share(index, linked, sum([reads.get(link, 0) for link in links]))
            for position, link in enumerate(links):
                self._tables.outputs[link] = item(whole, position)

    def _share(self, index: int, operand: Operand, readers: int) -> Operand:
        """Return an operand, cached if it is costly and has several readers, or lies deep."""
        is_deep, state = self._heights[index] > DEEP, self._machine.state
        is_kept = operand.cost >= WORTH_CACHING or "isCached" in self._nodes[index].config
        is_costly = readers > 1 and is_kept
        if operand.is_constant or not (is_costly or (is_deep and readers)):
            return operand
        self._tables.cached_nodes.add(index)
        if is_deep:
            sources = self._nodes[index].input_nodes
            needs = [value for source in sources for value in self._deep_values.get(source, ())]
            value = CachedValue(operand.get, state, needs)
            self._deep_values.setdefault(index, []).append(value)
            return computed(value.get)
        if index in self._tables.random:
            return computed(CachedValue(operand.get, state, ()).get)
        return CachedOperand(operand, state)
