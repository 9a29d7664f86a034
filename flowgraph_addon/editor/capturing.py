"""Gives the graph what the user has done to the tree: links, copies, deletions and moves."""

import json
from typing import Any

from ...core.formats.gltf.editing import edits
from ...core.graph import Link
from ...core.ops import REGISTRY
from ...core.view.page_layout import FLOW, Place, Wire
from . import targets
from .editor_state import EditorState
from .nodes import TreeNode
from .sockets import TreeSocket

NO_MIX = "A flow links only to a flow, and a value to a value."
NO_MUTE = "glTF has no muting. Unlink the node instead."


def capture(shown: EditorState, tree: Any) -> None:
    if (tree.desk, tree.page[:]) != (shown.identity, shown.page) or shown.stored is None:
        return
    if not shown.is_editable:
        shown.version += 1  # The next mirror takes back all but a move.
        return
    targets.state.is_mirroring = True
    try:
        nodes = [node for node in tree.nodes if isinstance(node, TreeNode)]
        _capture_members(shown, tree, nodes)
        _capture_links(shown, tree, [node for node in nodes if node.is_current])
        _capture_places(shown, [node for node in nodes if node.is_current])
    finally:
        targets.state.is_mirroring = False


def drawn_wires(tree: Any) -> dict[Wire, Any]:
    """With Blender's link at the target of each."""
    feeding = {link.to_socket: link for link in tree.links if not link.is_muted}
    found = {}
    for link in tree.links:
        first, passed = link, 0
        while first and first.from_node.type == "REROUTE" and passed < len(feeding):
            first, passed = feeding.get(first.from_node.inputs[0]), passed + 1
        source, target = first and first.from_socket, link.to_socket
        if link.is_muted or not (isinstance(source, TreeSocket) and isinstance(target, TreeSocket)):
            continue
        ends = Link(first.from_node.index, source.key), Link(link.to_node.index, target.key)
        if (source.carries == FLOW) == (target.carries == FLOW):
            found[Wire(*ends, source.carries == FLOW)] = link
    return found


def is_mixed(link: Any) -> bool:
    """Whether it joins a flow to a value."""
    ends = [each for each in (link.from_socket, link.to_socket) if isinstance(each, TreeSocket)]
    return len({each.carries == FLOW for each in ends}) > 1


def _capture_members(shown: EditorState, tree: Any, nodes: list[Any]) -> None:
    new = [node for node in nodes if node.is_copy or node.index < 0]
    present = {node.index for node in nodes if node not in new}
    gone = set(json.loads(tree.members or "[]")).intersection(shown.sheet.boxes) - present
    if not (new or gone):
        return
    with shown.editing() as draft:
        edits.delete(draft, gone)
        for node in new:
            desk, source = json.loads(node.saved or '["", null]')
            node.is_copy, node.index = False, len(draft.nodes) + len(new)
            if desk == shown.identity and draft.accepts(source):
                node.index = edits.duplicate(draft, source)
            elif node.op in REGISTRY:
                node.index = edits.add(draft, node.op)
    added = [node for node in new if node.index < len(draft.nodes)]
    shown.keep(shown.stored, placed={node.index: _place(node) for node in added})
    tree.members = json.dumps([*present, *(node.index for node in added)])
    for socket in (each for node in added for each in (*node.inputs, *node.outputs) if each.wired):
        socket.wired = "a link of the original"


def _capture_links(shown: EditorState, tree: Any, nodes: list[Any]) -> None:
    drawn, changes = {wire.end: wire.other for wire in drawn_wires(tree)}, {}
    for node in nodes:
        for socket in (*node.inputs, *node.outputs):
            end = (node.index, socket.key, socket.carries == FLOW)
            other = drawn.get(end)
            mark = json.dumps(other) if other else ""
            if socket.is_output == end[2] and mark != socket.wired:
                changes[end], socket.wired = other, mark
    refused = {node.index: NO_MUTE for node in nodes if node.mute}
    refused |= {getattr(link.to_node, "index", -1): NO_MIX for link in filter(is_mixed, tree.links)}
    targets.state.refusals |= refused
    shown.version += bool(refused)
    if not changes:
        return
    with shown.editing() as draft:
        for (index, key, is_flow), other in changes.items():
            targets.state.refusals.pop(index if not is_flow or other is None else other.node, None)
            if other and other.node not in shown.sheet.boxes:
                continue
            if is_flow:
                edits.link_flow(draft, Link(index, key), other)
            elif key in draft.graph.nodes[index].inputs:
                edits.link_value(draft, Link(index, key), other)
    shown.keep(shown.stored, unfolded=changes)


def _capture_places(shown: EditorState, nodes: list[Any]) -> None:
    cards = shown.sheet.boxes
    places = {node.index: _place(node) for node in nodes}
    moved = {
        i: (x, y) for i, (x, y) in places.items() if abs(x - cards[i].x) + abs(y - cards[i].y) > 1
    }
    if moved:
        shown.keep(shown.stored, placed=moved)


def _place(node: Any) -> Place:
    x, y = node.location
    while node := node.parent:
        x, y = x + node.location.x, y + node.location.y
    return round(x), round(-y)
