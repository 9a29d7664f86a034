"""Makes Blender's nodes from a plain tree."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from bpy.types import Node, NodeTree

from ...core.authoring.from_graph.layout import GROUP_WIDTH
from ...core.authoring.model import (
    GROUP,
    GROUP_INPUT,
    GROUP_OUTPUT,
    EventDeclaration,
    Socket,
    Tree,
    TreeNode,
    VariableDeclaration,
)
from ...core.view.placement import WIDTH
from .. import file_state
from .edits import note_edit, paused
from .links import GROUP_INPUT_NODE, GROUP_OUTPUT_NODE
from .node_data import GroupData, OperationNode, node_idname
from .reading import ORIGIN
from .sockets import BehaviourSocket, add_interface_socket, own_sockets
from .syncing import follow_interface
from .tree_data import EVENT, FORMAT_VERSION, GROUP_NODE, TreeData, new_tree

IDNAMES = {GROUP: GROUP_NODE, GROUP_INPUT: GROUP_INPUT_NODE, GROUP_OUTPUT: GROUP_OUTPUT_NODE}
_Sockets = dict[str, BehaviourSocket]


@dataclass
class TreesBeingWritten:
    stack: list[Tree] = field(default_factory=list)
    """Outermost first. The nodes of a group may name the events of any of them."""


_writing = file_state.part(TreesBeingWritten)


def make_tree(plain: Tree) -> TreeData:
    """Return a new tree for a plain one, with a new tree for each of its groups."""
    made: dict[Tree, TreeData] = {}

    def tree_for(each: Tree) -> TreeData:
        if each not in made:
            made[each] = new_tree(each.name)
            write_tree(each, made[each], tree_for)
        return made[each]

    return tree_for(plain)


def write_tree(plain: Tree, into: NodeTree, group_tree: Callable[[Tree], NodeTree]) -> None:
    """Replace all that a tree has. Blender chooses new keys for its inputs and outputs.

    `group_tree` returns the tree for a group, and writes it first if need be. A group whose nodes
    name the events of a tree around it has to be written by that call, and no earlier.
    """
    assert isinstance(into, TreeData) and into.interface is not None
    _writing.stack.append(plain)
    try:
        with paused():
            into.nodes.clear()
            into.interface.clear()
            into.format_version, into.extras = FORMAT_VERSION, plain.extras
            _declare(plain, into)
            _write_nodes(plain, into, group_tree)
            follow_interface(into)
    finally:
        _writing.stack.pop()
        note_edit(into)


def fill_group(plain: Tree, into: TreeData, around: Tree) -> None:
    """Add the nodes of a group that was written without any. It must have no groups of its own.

    `around` declares the events that they name.
    """
    _writing.stack += [around, plain]
    try:
        with paused():
            _write_nodes(plain, into, make_tree)
    finally:
        del _writing.stack[-2:]
        note_edit(into)


def _declare(plain: Tree, into: TreeData) -> None:
    for in_out, sockets in (("OUTPUT", plain.outputs), ("INPUT", plain.inputs)):
        for socket in sockets:
            add_interface_socket(into, in_out, socket)
    into.variables.clear()
    into.events.clear()
    for variable in plain.variables:
        declare_variable(into, variable)
    for event in plain.events:
        declare_event(into, event)


def declare_variable(tree: TreeData, variable: VariableDeclaration) -> None:
    """Add a variable to a tree. Its nodes follow at `follow_declarations`."""
    with paused():
        item = tree.variables.add()
        item.name = item.known_as = variable.name
        item.stored_type, item.scope = variable.type, variable.scope.value
        item.value = variable.initial


def declare_event(tree: TreeData, event: EventDeclaration) -> None:
    """Add an event to a tree. Its nodes follow at `follow_declarations`."""
    with paused():
        item = tree.events.add()
        item.name = item.known_as = event.name
        item.is_external = event.is_external
        for socket in event.values:
            carried = item.carried.add()
            carried.name, carried.stored_type = socket.key, socket.type
            carried.value = socket.default


def _write_nodes(plain: Tree, into: TreeData, group_tree: Callable[[Tree], NodeTree]) -> None:
    events = {event.name: event for tree in _writing.stack for event in tree.events}
    groups = {node.group: group_tree(node.group) for node in plain.nodes if node.group}
    inputs: dict[str, _Sockets] = {}
    outputs: dict[str, _Sockets] = {}
    made = [(each, _add_node(each, into, groups, events)) for each in plain.nodes]
    follow_interface(into)
    for each, node in made:
        taken, offered = _interface_of(each, plain)
        if each.kind in (GROUP_INPUT, GROUP_OUTPUT):
            widths = (_width_for(socket.label) for socket in (*taken, *offered))
            node.width = max(node.width, min(max(widths, default=0), WIDTH))
        inputs[each.name] = _by_key(own_sockets(node.inputs), taken)
        outputs[each.name] = _by_key(own_sockets(node.outputs), offered)
        for key, value in each.inputs.items():
            if key in inputs[each.name]:
                inputs[each.name][key].value = value
    for link in plain.links:
        start = outputs[link.from_node].get(link.from_socket)
        end = inputs[link.to_node].get(link.to_socket)
        if start is None or end is None:
            raise ValueError(f"{plain.name} has a link to or from a socket that it lacks: {link}")
        into.links.new(start, end, verify_limits=False)


def _add_node(
    plain: TreeNode,
    into: TreeData,
    groups: Mapping[Tree, NodeTree],
    events: Mapping[str, EventDeclaration],
) -> Node:
    node = into.nodes.new(IDNAMES.get(plain.kind) or node_idname(plain.kind))
    node.name, node.location, node.select = plain.name, plain.position, False
    if plain.label:
        node.label = plain.label
    if plain.is_muted:
        node.mute = True
    if plain.origin >= 0:
        node[ORIGIN] = plain.origin
    if isinstance(node, OperationNode):
        node.write_settings(plain.settings)
        node.match(events.get(node.named(EVENT)))
    elif isinstance(node, GroupData) and plain.group:
        node.node_tree = groups[plain.group]
        node.refresh()
        node.width = max(node.width, min(_width_for(plain.group.name), GROUP_WIDTH))
    return node


def _width_for(text: str) -> int:
    return 7 * len(text) + 60


def _interface_of(node: TreeNode, tree: Tree) -> tuple[Sequence[Socket], Sequence[Socket]]:
    """Return the sockets of an interface that a node's inputs and outputs stand for, if any."""
    if node.group:
        return node.group.inputs, node.group.outputs
    return (tree.outputs, tree.inputs) if node.kind in IDNAMES else ((), ())


def _by_key(sockets: list[BehaviourSocket], interface: Sequence[Socket]) -> _Sockets:
    if interface:
        return {plain.key: each for plain, each in zip(interface, sockets, strict=False)}
    return {each.key: each for each in sockets}
