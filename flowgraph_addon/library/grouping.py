"""Moves nodes into a new group, and a group's nodes out into the tree around it."""

import math
from collections.abc import Sequence

from bpy.types import Node, NodeSocket

from ...core.authoring.model import FLOW, Scope, Socket
from ...core.values import WIDTHS, Value
from ..nodes.behaviours import behaviours_of, holders
from ..nodes.edits import paused
from ..nodes.fields import NUMBERS, ValueFields
from ..nodes.links import (
    FRAME,
    GROUP_INPUT_NODE,
    GROUP_OUTPUT_NODE,
    REROUTE,
    LinkEnds,
    connections,
    links_of,
    reroute_sources,
)
from ..nodes.node_data import GroupData, OperationNode
from ..nodes.reading import ORIGIN, location_of
from ..nodes.sockets import BehaviourSocket, add_interface_socket, match_sockets, own_sockets
from ..nodes.syncing import unique_name
from ..nodes.tree_data import GROUP_NODE, VARIABLE, TreeData, all_trees, declared_around, new_tree
from ..nodes.typed_api import given
from ..nodes.writing import declare_event, declare_variable
from ..playback.saved_breakpoints import follow_copies
from .placing import GAP, move_socket_to, place_of

ENDS = (GROUP_INPUT_NODE, GROUP_OUTPUT_NODE)
LOOKS = ("label", "width", "height", "hide", "mute", "use_custom_color", "color", "show_options")
FRAME_LOOKS = ("label_size", "shrink", "text")
_Copies = dict[Node, Node]


def _anchor(tree: TreeData, nodes: Sequence[Node]) -> tuple[float, float]:
    """Return where a group node stands for some nodes: in the middle, level with their flow."""
    flows = (each for each in connections(tree) if each.from_socket.value_type == FLOW)
    entered = [e.to_node for e in flows if e.to_node in nodes and e.from_node not in nodes]
    places = [location_of(each) for each in nodes if each.bl_idname != FRAME] or [(0, 0)]
    xs, ys = zip(*places, strict=True)
    level = max((location_of(each)[1] for each in entered), default=(min(ys) + max(ys)) / 2)
    return (min(xs) + max(xs)) / 2, level


def _copy_nodes(nodes: Sequence[Node], into: TreeData, dx: float, dy: float) -> _Copies:
    copies = {node: _copy_node(node, into) for node in nodes}
    for node, copy in copies.items():
        copy.parent = copies.get(node.parent) if node.parent else None
    for node, copy in copies.items():
        x, y = location_of(node)
        copy.location = node.location if copy.parent else (x + dx, y + dy)
    return copies


def _copy_node(node: Node, into: TreeData) -> Node:
    copy = into.nodes.new(node.bl_idname)
    copy.name = node.name
    for name in (*LOOKS, *(FRAME_LOOKS if node.bl_idname == FRAME else ())):
        setattr(copy, name, getattr(node, name))
    if node.get(ORIGIN) is not None:
        copy[ORIGIN] = node[ORIGIN]
    if isinstance(node, OperationNode) and isinstance(copy, OperationNode):
        copy.write_settings(node.read_settings())
    elif isinstance(node, GroupData) and isinstance(copy, GroupData):
        copy.node_tree = node.node_tree
    if node.bl_idname != REROUTE:
        for old, new in ((node.inputs, copy.inputs), (node.outputs, copy.outputs)):
            match_sockets(new, [_as_plain(each) for each in own_sockets(old)])
            for socket, twin in zip(old, new, strict=True):
                twin.hide = socket.hide
    return copy


def _as_plain(socket: BehaviourSocket) -> Socket:
    return Socket(socket.key, socket.name, socket.value_type, socket.value)


def _twin(socket: NodeSocket, copies: _Copies) -> NodeSocket:
    node = socket.node
    assert node is not None
    if socket.is_output:
        return copies[node].outputs[list(node.outputs).index(socket)]
    return copies[node].inputs[list(node.inputs).index(socket)]


def _link(tree: TreeData, start: NodeSocket, end: NodeSocket, is_muted: bool = False) -> None:
    if not any(each.from_socket == start and each.to_socket == end for each in tree.links):
        given(tree.links.new(start, end, verify_limits=False)).is_muted = is_muted


def _by_key(sockets: Sequence[BehaviourSocket], key: str) -> BehaviourSocket:
    return next(each for each in sockets if each.key == key)


def make_group(tree: TreeData, nodes: Sequence[Node]) -> GroupData:
    """Put some nodes into a new tree, and return the group node that takes their place."""
    group, (x, y) = new_tree("Group"), _anchor(tree, nodes)
    with paused():
        copies = _copy_nodes(nodes, group, -x, -y)
        start, end = (group.nodes.new(each) for each in ENDS)
        start.location.x = min(location_of(e)[0] for e in copies.values()) - start.width - 2 * GAP
        end.location.x = max(location_of(e)[0] + e.width for e in copies.values()) + 2 * GAP
        arriving, leaving = _link_inside(tree, group, copies, start, end)
        _level(group, start, end)
        node = tree.nodes.new(GROUP_NODE)
        assert isinstance(node, GroupData)
        node.node_tree, node.location = group, (x, y)
        node.refresh()
        for source, key, is_muted in arriving:
            _link(tree, source, _by_key(own_sockets(node.inputs), key), is_muted)
        for target, key, is_muted in leaving:
            _link(tree, _by_key(own_sockets(node.outputs), key), target, is_muted)
        follow_copies(copies, keeps_originals=False)
        for each in nodes:
            tree.nodes.remove(each)
    group.update()
    tree.update()
    return node


def _level(group: TreeData, start: Node, end: Node) -> None:
    """Move Group Input and Group Output so that the first link of each is level."""
    links = list(connections(group))
    for own, other in (
        *[(e.from_socket, e.to_socket) for e in links if e.from_node == start][:1],
        *[(e.to_socket, e.from_socket) for e in links if e.to_node == end][:1],
    ):
        move_socket_to(own, (place_of(own)[0], place_of(other)[1]))


_Crossing = list[tuple[NodeSocket, str, bool]]
"""For each link that crosses a group's edge: its outer end, the interface's key, and its muting."""


def _link_inside(
    tree: TreeData, group: TreeData, copies: _Copies, start: Node, end: Node
) -> tuple[_Crossing, _Crossing]:
    arriving: _Crossing = []
    leaving: _Crossing = []
    keys: dict[tuple[NodeSocket, bool], str] = {}
    for link, origin in _in_socket_order(tree):
        _, source, _, target, is_muted = link
        is_from, is_to = link.from_node in copies, link.to_node in copies
        if is_from and is_to:
            _link(group, _twin(source, copies), _twin(target, copies), is_muted)
        if is_from == is_to or origin is None:
            continue
        # Values from one source share an input, and so do flows to one target.
        shared = target if is_to and (is_muted or origin.value_type == FLOW) else source
        if (shared, is_from) not in keys:
            plain = _interface_socket(origin, source if is_from else target, is_muted)
            made = add_interface_socket(group, "OUTPUT" if is_from else "INPUT", plain)
            keys[shared, is_from] = made.identifier
        key = keys[shared, is_from]
        if is_from:
            _link(group, _twin(source, copies), _by_key(own_sockets(end.inputs), key))
            leaving.append((target, key, is_muted))
        else:
            # Behind a reroute, inputs have constants of their own that the group's must not hide.
            is_cut = is_muted and link.to_node.bl_idname == REROUTE
            _link(group, _by_key(own_sockets(start.outputs), key), _twin(target, copies), is_cut)
            arriving.append((source, key, is_muted))
    return arriving, leaving


def _in_socket_order(tree: TreeData) -> list[tuple[LinkEnds, BehaviourSocket | None]]:
    """Return each link with the output that gives it its type: flows first, then from the top."""
    origins = reroute_sources(tree)
    found = [(link, origins.get(link.from_node.name, link.from_socket)) for link in links_of(tree)]
    typed = [(link, each if isinstance(each, BehaviourSocket) else None) for link, each in found]
    return sorted(
        typed, key=lambda e: (not e[1] or e[1].value_type != FLOW, -e[0].to_node.location.y)
    )


def _interface_socket(origin: BehaviourSocket, inner: NodeSocket, is_muted: bool) -> Socket:
    """Return the input or output of a group for a link that ends or starts at an inner socket."""
    if not isinstance(inner, BehaviourSocket) or (inner.node and inner.node.bl_idname == REROUTE):
        return Socket("", origin.name, origin.value_type)
    if inner.value_type == origin.value_type or (is_muted and not inner.is_output):
        return _as_plain(inner)
    return Socket("", inner.name, origin.value_type)


def ungroup(tree: TreeData, node: GroupData) -> list[Node]:
    """Replace a group node with copies of its tree's nodes, and return those."""
    group = node.node_tree
    assert isinstance(group, TreeData)
    inner = [each for each in group.nodes if each.bl_idname not in ENDS]
    (x, y), (left, top) = _anchor(group, inner), location_of(node)
    with paused():
        copies = _copy_nodes(inner, tree, left - x, top - y)
        _adopt_declarations(tree, group, list(copies.values()))
        _link_outside(tree, node, group, copies)
        follow_copies(copies, keeps_originals=_is_used_elsewhere(group, node))
        tree.nodes.remove(node)
    tree.update()
    return list(copies.values())


def _is_used_elsewhere(group: TreeData, node: GroupData) -> bool:
    """Blender's count of users would include the breakpoints."""
    others = (each for tree in all_trees() for each in tree.nodes if each != node)
    return any(getattr(each, "node_tree", None) == group for each in others) or any(
        each.tree == group for holder in holders() for each in behaviours_of(holder)
    )


def _link_outside(tree: TreeData, node: GroupData, group: TreeData, copies: _Copies) -> None:
    outer = [(each.from_socket, each.to_socket, each.is_muted) for each in links_of(tree)]

    def targets_of(socket: NodeSocket) -> list[tuple[NodeSocket, bool]]:
        if socket.node in copies:
            return [(_twin(socket, copies), False)]
        own = next((e for e in own_sockets(node.outputs) if e.key == socket.identifier), None)
        return [(end, is_muted) for start, end, is_muted in outer if start == own]

    for end in (e for e in group.nodes if getattr(e, "is_active_output", False)):
        for socket in (each for each in own_sockets(end.inputs) if not each.is_linked):
            for target, is_muted in targets_of(socket):
                if not is_muted:
                    _give_constant(tree, socket, target)
    for link in links_of(group):
        own = None
        if link.from_node in copies:
            sources = [(_twin(link.from_socket, copies), False)]
        else:
            own = _by_key(own_sockets(node.inputs), link.from_socket.identifier)
            sources = [(start, is_muted) for start, end, is_muted in outer if end == own]
        for target, is_cut in targets_of(link.to_socket):
            if own and not (is_cut or link.is_muted) and all(muted for _, muted in sources):
                _give_constant(tree, own, target)
            for source, is_muted in sources:
                _link(tree, source, target, is_muted or is_cut or link.is_muted)


def _give_constant(tree: TreeData, source: ValueFields, target: NodeSocket) -> None:
    """Give an input the constant that used to reach it through a group's edge."""
    pending = [target]
    for socket in pending:
        if socket.node and socket.node.bl_idname == REROUTE:
            onward = (e for e in links_of(tree) if e.from_node == socket.node and not e.is_muted)
            pending.extend(each.to_socket for each in onward if each.to_socket not in pending)
        elif isinstance(socket, BehaviourSocket):
            socket.value = _converted(source, socket.value_type)


def _converted(source: ValueFields, type_: str) -> Value:
    value = source.value
    if source.value_type == type_ or not isinstance(value, bool | int | float | tuple):
        return value
    if source.target_kind:
        return value
    parts = value if isinstance(value, tuple) else (value,) * 3
    width = WIDTHS[NUMBERS[type_]] if type_ in NUMBERS else 1
    if width > 1:
        return (*parts, 1.0)[:width] if width <= len(parts) + 1 else None
    mean = sum(parts[:3]) / len(parts[:3])
    return {"bool": mean > 0, "int": int(mean) if math.isfinite(mean) else 0}.get(type_, mean)


def _adopt_declarations(tree: TreeData, group: TreeData, nodes: list[Node]) -> None:
    for event in group.events:
        if event.name not in tree.events:
            declare_event(tree, event.as_plain())
    for variable in (each.as_plain() for each in group.variables):
        if variable.scope == Scope.SCENE and variable.name in tree.variables:
            continue
        others = (e for e in tree.nodes if isinstance(e, OperationNode) and e not in nodes)
        named = {each.named(VARIABLE) for each in others}
        taken = named | declared_around(tree, VARIABLE).keys()
        name = unique_name(variable.name, taken) if variable.scope == Scope.USE else variable.name
        declare_variable(tree, variable._replace(name=name))
        for each in nodes:
            if isinstance(each, OperationNode) and each.named(VARIABLE) == variable.name:
                each.write_settings({each.naming_setting(VARIABLE): name})
