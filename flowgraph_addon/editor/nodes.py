"""The tree type, a socket class for each type, and a node class for each operation."""

from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty

from ...core.diagnostics import printable
from ...core.graph import Constant
from ...core.ops import REGISTRY
from ...core.values import BOOL, FLOAT, FLOAT2, FLOAT3, FLOAT4, INT, MATRICES, REF
from ...core.view.names import title_of
from ...core.view.sheet import FLOW
from ..playback import debugging
from ..playback.views import TREE_TYPE
from ..ui.widgets import dot, link
from . import desk

OTHER = "other"
"""Stands for a custom type, and for an operation that is not supported."""
COLOURS = {
    FLOW: (1.0, 1.0, 1.0),
    BOOL: (0.85, 0.45, 0.75),
    INT: (0.3, 0.65, 0.35),
    FLOAT: (0.35, 0.65, 0.9),
    FLOAT2: (0.25, 0.75, 0.7),
    FLOAT3: (0.45, 0.42, 0.9),
    FLOAT4: (0.8, 0.78, 0.2),
    **dict.fromkeys(MATRICES, (0.8, 0.22, 0.35)),
    REF: (0.93, 0.58, 0.3),
    OTHER: (0.5, 0.5, 0.5),
}


class FlowgraphTree(bpy.types.NodeTree):
    """Watch and debug the behaviour graph of an interactive glTF"""

    bl_idname, bl_label, bl_icon = TREE_TYPE, "Flow Graph", "NODETREE"

    page: StringProperty(description="Tells which page the nodes were built for")


class Socket(bpy.types.NodeSocket):
    colour: tuple[float, ...]

    port: IntProperty(description="Its place on the node's card")

    @classmethod
    def draw_color_simple(cls) -> Any:
        return (*cls.colour, 1.0)

    def draw(self, _context: Any, layout: Any, node: Any, text: str) -> None:
        shown, is_output = desk.current, self.is_output
        port = shown.port(node.index, self) if shown and node.is_current else None
        if shown is None or port is None:
            layout.label(text=text, translate=False)
            return
        text = shown.names.socket(node.index, port.name)
        if port.type != FLOW:
            source = None if is_output else shown.graph.nodes[node.index].inputs[port.name]
            is_unset = (
                is_output and shown.graph.nodes[node.index].is_handler and not node.is_reached
            )
            if (shown.live and not is_unset) or isinstance(source, Constant):
                read = shown.values.output if is_output else shown.values.input
                value = (
                    source.value if isinstance(source, Constant) else read(node.index, port.name)
                )
                text = _named(text, shown.names.value(value))
        row = layout.row(align=True)
        row.active = node.is_reached
        if is_output:
            row.alignment = "RIGHT"
        row.label(text=printable(text), translate=False)
        if port.elsewhere is not None:
            number = shown.graph.nodes[port.elsewhere].origin
            jump = row.row()
            jump.alignment = "RIGHT"
            link(jump, shown.uid, port.elsewhere, f"→ {number}" if is_output else f"← {number}")


class Node(bpy.types.Node):
    index: IntProperty(description="The graph's node that it shows", default=-1)

    @classmethod
    def poll(cls, tree: Any) -> bool:
        return bool(tree.bl_idname == TREE_TYPE)

    @property
    def is_current(self) -> bool:
        """False until the tree is built again, after an undo or a turn of the page."""
        shown = desk.current
        tree: Any = self.id_data
        return bool(shown and tree.page == stamp(shown) and self.index in shown.sheet.cards)

    @property
    def is_reached(self) -> bool:
        shown = desk.current
        return shown is None or shown.reached is None or self.index in shown.reached

    def draw_label(self) -> str:
        shown = desk.current
        if shown is None or not self.is_current:
            return ""
        last = shown.last
        hits = f"   \N{MULTIPLICATION SIGN}{last.hits[self.index]:,}" if last else ""
        has_hits = shown.graph.nodes[self.index].has_flows
        return printable(shown.names.label(self.index)) + (hits if has_hits else "")

    def draw_buttons(self, _context: Any, layout: Any) -> None:
        shown = desk.current
        if shown is None or not self.is_current:
            return
        card = shown.sheet.cards[self.index]
        if card.has_subject:
            row = layout.row(align=True)
            if shown.graph.nodes[self.index].has_flows:
                breakpoint_button(row, shown, self.index)
            row = row.row()
            row.active = self.is_reached
            subject = shown.names.subject(self.index, shown.live.input if shown.live else None)
            row.label(text=printable(subject), translate=False)
        if card.left_out:
            layout.label(text=f"{card.left_out:,} more sockets")


def stamp(shown: desk.Desk) -> str:
    return f"{shown.identity} {shown.page}"


def breakpoint_button(layout: Any, shown: desk.Desk, node: int, text: str = "") -> None:
    is_set = any(each.node == node for each in debugging.stops_in(shown.uid, shown.graph_index))
    dot(layout, "flowgraph.toggle_breakpoint", is_set, text).node = node


def socket_type(type_: str) -> str:
    return f"FlowgraphSocket_{type_ if type_ in COLOURS else OTHER}"


def node_type(op: str) -> str:
    return f"FlowgraphNode_{op.replace('/', '_')}"


def _named(name: str, value: str) -> str:
    """A long value needs the room."""
    return value if name == "value" and len(value) > 14 else f"{name}: {value}"


def _socket_class(type_: str) -> type:
    members = {"bl_idname": socket_type(type_), "bl_label": type_, "colour": COLOURS[type_]}
    return type(socket_type(type_), (Socket,), members)


def _node_class(op: str, description: str) -> type:
    members = {"bl_idname": node_type(op), "bl_label": title_of(op), "bl_description": description}
    return type(node_type(op), (Node,), members)


CLASSES = (
    FlowgraphTree,
    *map(_socket_class, COLOURS),
    *(_node_class(op.name, op.description) for op in REGISTRY.values()),
    _node_class(OTHER, "An operation that Flowgraph does not know. It does nothing."),
)
