"""Removes the cycles that a tree may have and a glTF graph may not.

In a file, a flow leads to a later node and a value comes from an earlier one.
"""

from collections.abc import Callable, Sequence
from math import nan

from ..graph import Link, Node
from ..values import Value, default
from .emitter import Emitter

LATER = "done"
"""The output flow that runs in a later frame than its node's input did."""
Edges = list[list[int]]


def node_order(nodes: Sequence[Node]) -> list[int]:
    """Return the nodes in an order that a file may have. Any in or after a cycle are missing."""
    return _sorted(_successors(nodes))


def _among_cycles(nodes: Sequence[Node]) -> list[int]:
    """Return the nodes that both follow a cycle and lead to one."""
    forwards = _successors(nodes)
    backwards: Edges = [[] for _ in nodes]
    for index, targets in enumerate(forwards):
        for target in targets:
            backwards[target].append(index)
    return sorted(set(range(len(nodes))).difference(_sorted(forwards), _sorted(backwards)))


def _successors(nodes: Sequence[Node]) -> Edges:
    edges: Edges = [[link.node for link in node.flows.values()] for node in nodes]
    for index, node in enumerate(nodes):
        for source in node.input_nodes:
            edges[source].append(index)
    return edges


def _sorted(edges: Edges) -> list[int]:
    waiting = [0] * len(edges)
    for targets in edges:
        for target in targets:
            waiting[target] += 1
    order = [index for index, count in enumerate(waiting) if not count]
    for index in order:
        for target in edges[index]:
            waiting[target] -= 1
            if not waiting[target]:
                order.append(target)
    return order


def _reaches(edges: Edges, start: int, goal: int) -> bool:
    pending, seen = [start], {start}
    while pending and goal not in seen:
        fresh = set(edges[pending.pop()]) - seen
        seen |= fresh
        pending += fresh
    return goal in seen


class CycleBreaker:
    """Rewrites the nodes of one use until they have an order."""

    def __init__(
        self,
        emit: Emitter,
        new_event: Callable[[int], int],
        new_variable: Callable[[Link, Value], int],
    ) -> None:
        """The functions make an event for a node's loop, and a variable for a node's output."""
        self._emit, self._nodes = emit, emit.nodes
        self._new_event, self._new_variable = new_event, new_variable
        self.served: list[int] = []
        """For each node that is added, the node that it was added for."""
        self.endless: list[int] = []
        """The nodes at which a flow came back within one frame. That flow is cut."""

    def run(self) -> None:
        nodes, suspects = self._nodes, _among_cycles(self._nodes)
        edges: Edges = [[] for _ in nodes]
        flows = [(i, name, link) for i in suspects for name, link in nodes[i].flows.items()]
        looped, copied = [], list[tuple[int, str, Link]]()
        for index, name, link in sorted(flows, key=lambda each: each[1] == LATER):
            if not _reaches(edges, link.node, index):
                edges[index].append(link.node)
            elif name == LATER:
                looped.append(index)
            else:
                self.endless.append(link.node)
                nodes[index].flows = {k: v for k, v in nodes[index].flows.items() if k != name}
        reads = [
            (index, name, source)
            for index in suspects
            for name, source in nodes[index].inputs.items()
            if isinstance(source, Link)
        ]
        for index, name, source in sorted(reads, key=lambda each: nodes[each[2].node].has_flows):
            if nodes[source.node].has_flows and _reaches(edges, index, source.node):
                copied.append((index, name, source))
            else:
                edges[source.node].append(index)
        for index in looped:
            self._loop_by_event(index)
        readers: dict[Link, Link] = {}
        for index, name, source in copied:
            if source not in readers:
                readers[source] = self._copy_to_variable(source)
            nodes[index].inputs = {**nodes[index].inputs, name: readers[source]}

    def _loop_by_event(self, index: int) -> None:
        """Let a node's later flow send an event, whose handler runs what the flow did."""
        node, config = self._nodes[index], {"event": self._new_event(index)}
        send, receive = (
            self._emit.add("event/send", config),
            self._emit.add("event/receive", config),
        )
        self._nodes[receive].flows = {"out": node.flows[LATER]}
        node.flows = {**node.flows, LATER: Link(send, "in")}
        self.served += [index, index]

    def _copy_to_variable(self, source: Link) -> Link:
        """Keep a variable equal to a flow node's output, and return a link that reads it."""
        emit, node, count = self._emit, self._nodes[source.node], len(self._nodes)
        variable = self._new_variable(source, _initial(node, source.socket))
        value = emit.result(*source)
        flows = dict(node.flows)
        for name in node.sockets.flow_outputs:
            copy = emit.assign(variable, value)
            self._nodes[copy].flows = {"out": flows[name]} if name in flows else {}
            flows[name] = Link(copy, "in")
        node.flows = flows
        # An input such as `reset` changes the output, and runs no flow.
        for other in self._nodes[:count] if len(node.sockets.flow_inputs) > 1 else ():
            other.flows = {
                name: emit.fan_out([link, Link(emit.assign(variable, value), "in")])
                if link.node == source.node
                else link
                for name, link in other.flows.items()
            }
        reader = emit.add("variable/get", {"variable": variable})
        self.served += [source.node] * (len(self._nodes) - count)
        return Link(reader, "value")


def _initial(node: Node, socket: str) -> Value:
    """Return what a flow node's output holds before the node has run."""
    known = {
        "index": node.config.get("initialIndex"),
        "remainingInputs": node.config.get("inputFlows"),
        "lastIndex": -1,
        "lastRemainingTime": nan,
    }.get(socket)
    return default(node.sockets.outputs[socket]) if known is None else known
