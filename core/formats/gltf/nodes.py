"""Reads and validates a graph's nodes."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ...diagnostics import child, quote
from ...graph import Constant, Graph, Link, Node, Sockets
from ...runtime.operation import NodeError, Operation, SettingContext, SocketContext
from ...values import DEFAULTS
from .document import Json
from .faults import Faults
from .graph_header import UNKNOWN, Declaration, GraphHeader

FAULTY = Node("", Sockets(), {}, {}, {}, -1, supported=False)


class GltfNodeReader:
    """Reads and validates a graph's nodes. In a repaired graph, flows may point backwards."""

    def __init__(self, graph: Graph, header: GraphHeader, faults: Faults) -> None:
        self._graph, self._header, self._faults = graph, header, faults
        self._scope = SettingContext(graph, header.types[: header.own_types])
        self._added = header.repaired.origins if header.repaired else None
        self._sources: list[Json | None] = []
        self._origins: list[int] = []
        self._done: set[int] = set()
        self._own = 0
        self._edges: dict[int, list[int]] = {}

    def read(self, source: Json) -> None:
        graph = self._graph
        members = self._faults.members(source, "nodes", list, graph.location)
        self._sources = [item for _, item, _ in members]
        self._own = len(self._sources) - len(self._added or ())
        self._origins = [*range(self._own), *(self._added or ())]
        graph.nodes = [FAULTY] * len(self._sources)
        for index in range(len(self._sources)):
            self._read_node(index)
        if self._added is not None:
            self._reject_flow_cycle()

    def _read_node(self, index: int) -> None:
        source = self._sources[index]
        if index in self._done or source is None:
            return
        self._done.add(index)
        faults, location = self._faults, f"{self._graph.location}/nodes/{self._origins[index]}"
        count = self._header.own_declarations
        chosen = faults.index(source, "declaration", count, "declarations", location)
        declaration = None if chosen is None else self._header.declarations[chosen]
        errors = faults.errors
        config = self._configuration(source, location) if "configuration" in source else {}
        is_readable = faults.errors == errors
        inputs, types = {}, {}
        for name, item, at in faults.members(source, "values", dict, location):
            types[name], inputs[name] = self._input(index, item, at)
        flows = self._flows(index, source, location) if "flows" in source else {}
        if declaration:
            try:
                context = SocketContext(self._graph, config, types, tuple(flows))
                self._graph.nodes[index] = self._node(index, declaration, context, inputs, flows)
            except NodeError as first:
                for fault in (first, *first.others):
                    if is_readable and UNKNOWN not in fault.message:
                        message = self._sentence(index, declaration.name, fault)
                        faults.error(fault.code, message, child(location, *fault.path))
        self._graph.order.append(index)

    def _node(
        self,
        index: int,
        declaration: Declaration,
        context: SocketContext,
        inputs: Mapping[str, Constant | Link],
        flows: Mapping[str, Link],
    ) -> Node:
        op = declaration.op or Operation(
            declaration.name, "", self._unsupported_sockets(declaration, context)
        )
        config, fallback = op.configure(context.config, self._scope) if op.settings else ({}, None)
        if fallback and not op.settings.keys().isdisjoint(context.config):
            message = f"{self._sentence(index, op.name, fallback)} It uses its defaults."
            location = child(self._graph.location, "nodes", self._origins[index], *fallback.path)
            self._faults.warn("default-configuration", message, location)
        sockets = op.sockets_at(context._replace(config=config) if config else context)
        used = {name: inputs[name] for name in sockets.inputs}
        connected = {name: flows[name] for name in sockets.flow_outputs if name in flows}
        node = Node(op.name, sockets, config, used, connected, self._origins[index])
        node.supported, node.usage = declaration.op is not None, op.usage_of(node)
        if len(connected) < len(flows) or not context.config.keys() <= config.keys():
            node.ignored = (
                *(("flows", name) for name in flows if name not in connected),
                *(("configuration", name) for name in context.config if name not in config),
            )
        return node

    def _unsupported_sockets(self, declaration: Declaration, context: SocketContext) -> Sockets:
        """Return the sockets of a node whose operation is not supported.

        Older writers declared a string input for logging, and linked any value to it. The flows
        never fire, but are kept to show what the node would lead to.
        """
        inputs = {
            name: type_ if self._added is None or type_ in DEFAULTS else context.type_of(name)
            for name, type_ in declaration.declared.inputs.items()
        }
        return declaration.declared._replace(inputs=inputs, flow_outputs=context.flow_ids)

    def _sentence(self, index: int, name: str, fault: NodeError) -> str:
        return f"Node {self._origins[index]} ({quote(name)[1:-1]}) {fault.message}."

    def _configuration(self, source: Json, location: str) -> dict[str, list[Any]]:
        config = {}
        for name, item, at in self._faults.members(source, "configuration", dict, location):
            if item is not None and "value" not in item:
                self._faults.error("missing-property", '"value" is required.', at)
            if items := self._faults.collection(item or {}, "value", list, at):
                config[name] = items
        return config

    def _input(self, index: int, item: Json | None, at: str) -> tuple[str, Constant | Link]:
        faults = self._faults
        if item is None or "node" not in item:
            if item and "socket" in item:
                faults.error("missing-property", 'A "socket" needs a "node".', at)
            type_, value = self._header.literal(item, at)
            return type_, Constant(value)
        if "value" in item:
            faults.error("two-sources", 'An input has a "node" or a "value", never both.', at)
        stated = self._header.type_of(item, at) if "type" in item else UNKNOWN
        link = self._link(item, "value", at)
        if link is None:
            return UNKNOWN, Constant(None)
        # A node that a repair added stands where the node that it serves does.
        if link.node >= self._own:
            self._read_node(link.node)
        elif link.node >= self._origins[index] + (index >= self._own and link.socket == "event"):
            message = f"Node {self._origins[index]} reads node {link.node}, which is not before it."
            faults.error("value-order", message, f"{at}/node")
            return UNKNOWN, link
        producer = self._graph.nodes[link.node]
        type_ = producer.sockets.outputs.get(link.socket, UNKNOWN)
        if producer is not FAULTY and link.socket not in producer.sockets.outputs:
            message = f"Node {link.node} has no output {quote(link.socket)}."
            faults.error("unknown-output", message, at)
        elif UNKNOWN not in (stated, type_) and stated != type_:
            message = f"The input is marked {stated}, but node {link.node} gives {type_}."
            faults.error("input-type", message, f"{at}/type")
        return type_, link

    def _flows(self, index: int, source: Json, location: str) -> dict[str, Link]:
        flows = {}
        for name, item, at in self._faults.members(source, "flows", dict, location):
            if item is None or not (link := self._link(item, "in", at)):
                continue
            flows[name] = link
            if link.node <= index and self._added is None:
                message = f"Node {index} flows to node {link.node}, which is not after it."
                self._faults.error("flow-order", message, f"{at}/node")
        if flows:
            self._edges[index] = [link.node for link in flows.values()]
        return flows

    def _link(self, item: Json, default: str, at: str) -> Link | None:
        node = self._faults.index(item, "node", self._own, "nodes", at)
        socket = self._faults.string(item, "socket", at) if "socket" in item else default
        return None if node is None or socket is None else Link(node, socket)

    def _reject_flow_cycle(self) -> None:
        try:
            TopologicalSorter(self._edges).prepare()
        except CycleError as cycle:
            members = sorted({self._origins[index] for index in cycle.args[1]})
            message = f"The flows of nodes {quote(members)} form a loop."
            self._faults.error("flow-cycle", message, f"{self._graph.location}/nodes/{members[0]}")
