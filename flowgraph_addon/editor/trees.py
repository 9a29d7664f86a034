"""Makes the one node tree match the open page. The graph itself is in the asset."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import bpy
from bpy.props import IntVectorProperty, StringProperty

from ...core.diagnostics import printable
from ...core.graph import Constant
from ...core.values import REF
from ...core.view.page_layout import FLOW, WIDTH, BoxSocket
from .. import file_state
from ..io.objects import Blocks
from ..playback import current_session
from ..playback.views import TREE_TYPE
from . import capturing, editor_state, targets
from .editor_state import EditorState
from .nodes import TreeNode, node_type
from .sockets import socket_type

MANY = 4095


@dataclass
class MirroredPage:
    """What the tree was last made to match."""

    key: object = None


_mirrored = file_state.part(MirroredPage)


class FlowgraphTree(bpy.types.NodeTree):
    """Edit, watch and debug the behaviour graph of an interactive glTF"""

    bl_idname, bl_label, bl_icon = TREE_TYPE, "Flow Graph", "NODETREE"

    desk: StringProperty(description="Tells which graph the nodes are of")
    page: IntVectorProperty(size=2, description="The handler and the part")
    revision: StringProperty(description="That of a graph which is only shown")
    members: StringProperty(description="The nodes that it had when it last matched the graph")

    def update(self) -> None:
        """Blender calls this before it records the undo step, which so has the graph's change."""
        if editor_state.opened.current and not (
            targets.state.is_mirroring or current_session.state.is_suspended
        ):
            capturing.capture(editor_state.opened.current, self)


def the_tree() -> Any:
    trees: Any = bpy.data.node_groups
    own = (each for each in trees if each.bl_idname == TREE_TYPE and not each.library)
    return next(own, None) or trees.new("Flow Graph", TREE_TYPE)


def forget() -> None:
    """An undo may have changed the tree."""
    _mirrored.key = None


def mirror(shown: EditorState | None, tree: Any) -> bool:
    """Says whether anything had to be done."""
    wanted = (tree.session_uid, shown and shown.identity, shown and shown.version)
    if wanted == _mirrored.key:
        return False
    targets.state.is_mirroring = True
    try:
        is_new = shown and not shown.is_editable and tree.revision != shown.revision
        if shown is None or is_new or (tree.desk, tree.page[:]) != (shown.identity, shown.page):
            tree.revision = shown.revision if shown else ""
            tree.nodes.clear()
            targets.state.refusals.clear()
            tree.desk, tree.page = (shown.identity, shown.page) if shown else ("", (0, 0))
        if shown:
            _mirror_nodes(shown, tree)
    finally:
        targets.state.is_mirroring = False
    _mirrored.key = wanted
    return True


def own_nodes(tree: Any) -> list[Any]:
    """Without frames and reroutes."""
    return [node for node in tree.nodes if isinstance(node, TreeNode)]


def choose(tree: Any, *indices: int) -> None:
    for node in tree.nodes:
        node.select = getattr(node, "index", None) in indices
        if node.select:
            tree.nodes.active = node


def _mirror_nodes(shown: EditorState, tree: Any) -> None:
    nodes, blocks = {}, cache(partial(Blocks, shown.stored, bpy.context.scene))
    for node in own_nodes(tree):
        if node.is_current and node.index not in nodes:
            nodes[node.index] = node
        else:
            tree.nodes.remove(node)
    for index, card in shown.sheet.boxes.items():
        if index not in nodes:
            node = nodes[index] = tree.nodes.new(node_type(shown.graph.nodes[index]))
            node.index, node.select, node.location, node.width = (
                index,
                False,
                (card.x, -card.y),
                WIDTH,
            )
        node = nodes[index]
        _assign(node, name=str(index), mute=False)
        _mirror_sockets(node.inputs, card.inputs, MANY)
        _mirror_sockets(node.outputs, card.outputs, 1 if shown.is_editable else MANY)
        if shown.is_editable:
            _mirror_pickers(shown, node, blocks)
        _assign(node, saved=json.dumps([shown.identity, shown.draft.nodes[index]]))
    _mirror_links(shown, tree, nodes)
    tree.members = json.dumps(list(nodes))
    if not any(each.type == "FRAME" for each in tree.nodes):
        _add_frames(shown, tree, nodes)


def _add_frames(shown: EditorState, tree: Any, nodes: dict[int, Any]) -> None:
    for label, colour, members in shown.sheet.labelled_boxes:
        frame = tree.nodes.new("NodeFrame")
        frame.label, frame.select, frame.use_custom_color = printable(label), False, bool(colour)
        frame.color = [part * 0.45 for part in colour or frame.color]  # Links have to show on it.
        for index in members:
            nodes[index].parent = frame


def _mirror_sockets(sockets: Any, ports: list[BoxSocket], flows: int) -> None:
    """`flows` is how many links a flow socket takes."""
    if [(each.key, each.carries) for each in sockets] == [port[:2] for port in ports]:
        return
    sockets.clear()
    for place, (name, type_, _) in enumerate(ports):
        socket = sockets.new(
            socket_type(type_), printable(name), identifier=f"{name}"[:50] + f" {place}"
        )
        socket.key, socket.carries = name, type_
        if type_ == FLOW:
            socket.display_shape = "DIAMOND"
            socket.link_limit = flows


def _mirror_pickers(shown: EditorState, node: Any, blocks: Callable[[], Blocks]) -> None:
    read = shown.graph.nodes[node.index]
    for socket in node.inputs:
        given = read.inputs.get(socket.key)
        if socket.carries == REF and isinstance(given, Constant):
            block, _ = blocks().at(given.value)
            kind = block.id_type.lower() if block else ""
            _assign(
                socket, **{name: block if kind == name else None for name in ("object", "action")}
            )
    if not read.supported or not (read.op.startswith("pointer/") or "nodeIndex" in read.config):
        return
    pointer = targets.pointer_in(read)
    block, bone = blocks().at(pointer or "")
    is_same = node.saved.endswith(json.dumps(shown.draft.nodes[node.index]) + "]")
    if block and not (is_same or node.kind == "raw"):
        _assign(node, kind=block.id_type.lower())
    elif not block and pointer != "" and "nodeIndex" not in read.config and not is_same:
        _assign(node, kind="raw")
    pickers = {
        name: block if block and block.id_type.lower() == name else None for name in targets.PICKERS
    }
    _assign(node, bone=bone, **pickers)


def _mirror_links(shown: EditorState, tree: Any, nodes: dict[int, Any]) -> None:
    sockets = {
        (index, each.key, each.is_output, each.carries == FLOW): each
        for index, node in nodes.items()
        for each in (*node.inputs, *node.outputs)
    }
    drawn, wanted = capturing.drawn_wires(tree), {wire.end: wire for wire in shown.sheet.wires}
    for stale in drawn.keys() - set(shown.sheet.wires):
        tree.links.remove(drawn[stale])
    for link in [each for each in tree.links if each.is_muted or capturing.is_mixed(each)]:
        tree.links.remove(link)
    for source, target, is_flow in (each for each in shown.sheet.wires if each not in drawn):
        tree.links.new(sockets[*source, True, is_flow], sockets[*target, False, is_flow])
    for (index, key, is_output, is_flow), socket in sockets.items():
        if is_output == is_flow:
            wire = wanted.get((index, key, is_flow))
            _assign(socket, wired=json.dumps(wire.other) if wire else "")


def _assign(owner: Any, **values: Any) -> None:
    """Each assignment has Blender update the whole tree."""
    for name, value in values.items():
        if getattr(owner, name) != value:
            setattr(owner, name, value)
