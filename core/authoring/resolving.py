"""Works out the settings and sockets of a tree's nodes, and indexes its links."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from ..diagnostics import quote
from ..values import DEFAULTS, FLOAT, FLOAT3, FLOAT4, REF, Value, convert
from .conversions import can_convert, type_label
from .definition import NodeDefinition, NodeShape, NodeSockets
from .expansion import ResolvedNode
from .library import kind_of
from .model import (
    FLOW,
    GROUP,
    GROUP_INPUT,
    GROUP_OUTPUT,
    ROTATION,
    EventDeclaration,
    Socket,
    Target,
    Tree,
    TreeLink,
    TreeNode,
)
from .terms import TreeError, graph_type, zero

NO_SHAPE, NO_SOCKETS = NodeShape({}), NodeSockets((), ())
Port = tuple[str, str]
"""A node's name and a socket's key."""


class ResolvedTree:
    """A tree whose nodes and links can be looked up. Links to missing sockets are left out."""

    def __init__(self, tree: Tree, events: Mapping[str, EventDeclaration]) -> None:
        self.nodes = {node.name: _resolve(tree, node, events) for node in tree.nodes}
        self.faults = {name: each.fault for name, each in self.nodes.items() if each.fault}
        self.inputs: dict[Port, Socket] = {}
        self.outputs: dict[Port, Socket] = {}
        for name, each in self.nodes.items():
            self.inputs.update({(name, socket.key): socket for socket in each.sockets.inputs})
            self.outputs.update({(name, socket.key): socket for socket in each.sockets.outputs})
        self.sources: dict[Port, Port] = {}
        """By input value, the output that it reads."""
        self.targets: dict[Port, list[Port]] = {}
        """By output flow, the inputs that it runs, from the top of the editor down."""
        for link in tree.links:
            self._add(link)
        for targets in self.targets.values():
            if len(targets) > 1:
                targets.sort(key=self._place)
        given = (v for e in tree.nodes for v in (*e.settings.values(), *e.inputs.values()))
        self.named = {each for each in given if isinstance(each, Target)}
        """The data-blocks that are chosen on its nodes."""
        self.flow_sides = {
            name: [any(socket.type == FLOW for socket in side) for side in each.sockets]
            for name, each in self.nodes.items()
        }
        """By node, whether it has an input flow, and whether it has an output flow."""
        self.group_inputs = [node.name for node in tree.nodes if node.kind == GROUP_INPUT]
        self.group_outputs = [node.name for node in tree.nodes if node.kind == GROUP_OUTPUT]

    def _add(self, link: TreeLink) -> None:
        start, end = link[:2], link[2:]
        given, wanted = self.outputs.get(start), self.inputs.get(end)
        if given is None or wanted is None:
            return
        if not can_convert(given.type, wanted.type):
            types = f"{type_label(wanted.type)}, but is linked to {type_label(given.type)}"
            self.faults.setdefault(link.to_node, f"The input {quote(wanted.label)} takes {types}.")
        elif given.type == FLOW:
            self.targets.setdefault(start, []).append(end)
        else:
            self.sources[end] = start

    def _place(self, port: Port) -> tuple[float, float, str, int]:
        resolved = self.nodes[port[0]]
        x, y = resolved.node.position
        return -y, x, port[0], [each.key for each in resolved.sockets.inputs].index(port[1])


def _resolve(tree: Tree, node: TreeNode, events: Mapping[str, EventDeclaration]) -> ResolvedNode:
    if node.kind == GROUP_INPUT:
        return ResolvedNode(node, None, NO_SHAPE, NodeSockets((), tree.inputs))
    if node.kind == GROUP_OUTPUT:
        return ResolvedNode(node, None, NO_SHAPE, NodeSockets(tree.outputs, ()))
    if node.kind == GROUP and node.group:
        return ResolvedNode(
            node, None, NO_SHAPE, NodeSockets(node.group.inputs, node.group.outputs)
        )
    kind = kind_of(node.kind)
    if kind is None:
        unknown = f"The node type {quote(node.kind)} is not known. It may need another add-on."
        fault = "No node group is chosen." if node.kind == GROUP else unknown
        return ResolvedNode(node, None, NO_SHAPE, NO_SOCKETS, "" if node.is_muted else fault)
    settings, fault = _settings(kind.definition, node)
    shape = NodeShape(settings, events.get(settings.get("event", "")))
    describe = kind.definition.sockets
    sockets = describe(shape) if shape.event else _sockets(describe, *settings.items())
    return ResolvedNode(node, kind, shape, sockets, "" if node.is_muted else fault)


@lru_cache(maxsize=4096)
def _sockets(
    describe: Callable[[NodeShape], NodeSockets], *settings: tuple[str, Value]
) -> NodeSockets:
    return describe(NodeShape(dict(settings)))


def _settings(definition: NodeDefinition, node: TreeNode) -> tuple[dict[str, Value], str]:
    """Return a node's complete settings, with the default for any that is unfit, and a fault."""
    found, fault = {}, ""
    for key, setting in definition.settings.items():
        value = found[key] = node.settings.get(key, setting.default)
        if value is setting.default:
            continue
        if setting.choices:
            fits = any(each.key == value for each in setting.choices)
        else:
            fits = type(value) is (Target if setting.default is None else type(setting.default))
        if not fits:
            found[key], fault = setting.default, f"{setting.label} cannot be {quote(value)}."
    return found, fault


def constant_of(socket: Socket, given: Mapping[str, Value]) -> Value:
    """Return a socket's constant from among some, or else its default. Raises TreeError."""
    value, type_ = given.get(socket.key, socket.default), graph_type(socket.type)
    if type(value) is float and type_ == FLOAT:
        return value
    if value is None:
        return zero(socket.type)
    if type_ not in DEFAULTS or (type_ == REF and isinstance(value, Target)):
        return value
    if socket.type == ROTATION:
        type_ = FLOAT4 if isinstance(value, Sequence) and len(value) == 4 else FLOAT3
    try:
        value = convert(type_, value)
    except ValueError as why:
        raise TreeError(f"The input {quote(socket.label)} does not fit: {why}.") from None
    if type_ == REF and value[:1] not in ("/", ""):
        raise TreeError(f"The input {quote(socket.label)} is a pointer, which starts with a slash.")
    return value


def merged_events(trees: Iterable[Tree]) -> dict[str, EventDeclaration]:
    """Return the events that some trees declare. One name is one event, with all its values."""
    found: dict[str, EventDeclaration] = {}
    for tree in trees:
        for event in tree.events:
            first = found.setdefault(event.name, event)
            keys = {each.key for each in first.values}
            if more := [each for each in event.values if each.key not in keys]:
                found[event.name] = first._replace(values=[*first.values, *more])
    return found
