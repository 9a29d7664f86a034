"""The tree that shows one page of a graph that is edited elsewhere. It is never read back."""

from dataclasses import dataclass
from typing import cast

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Node, NodeSocket, NodeTree, UILayout

from ...core.diagnostics import printable
from ...core.graph import Constant
from ...core.view.page_layout import PageLayout
from ...core.view.placement import FLOW, WIDTH, NodeBox
from .. import file_state
from ..nodes import overlay
from ..nodes.socket_types import style_of
from ..nodes.sockets import UNLIMITED
from ..nodes.typed_api import floats, given
from ..playback.views import VIEWER_TYPE
from ..ui.widgets import link
from .editor_state import EditorState, opened
from .node_bounds import bounds_of


@dataclass
class ViewedPage:
    """What the tree was last made to match."""

    layout: PageLayout | None = None
    is_changed: bool = False
    """Whether the user or an undo may have changed the tree since."""


state = file_state.part(ViewedPage)


class ViewerTree(NodeTree):
    """Watch and debug a graph that is edited in another program, or is linked"""

    bl_idname, bl_label, bl_icon = VIEWER_TYPE, "Flowgraph Viewer", "NODETREE"

    page: StringProperty(description="Tells which page of which graph the nodes are of")

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        """The editors' menu lists it only while it has something to show."""
        return bool(opened.current and opened.current.viewer)

    def update(self) -> None:
        state.is_changed = True


class ViewerNode(Node):
    """A node of a graph that is edited elsewhere"""

    bl_idname, bl_label = "FlowgraphViewerNode", "Node"

    index: IntProperty(description="The graph's node that it shows", default=-1)
    origin: StringProperty(description="Where that node is in its asset, as a JSON pointer")

    @classmethod
    def poll(cls, node_tree: NodeTree | None) -> bool:
        return node_tree is not None and node_tree.bl_idname == VIEWER_TYPE

    @property
    def box(self) -> NodeBox | None:
        """None until the tree has caught up with an undo or a turn of the page."""
        viewer = opened.current.viewer if opened.current else None
        is_current = viewer is not None and viewer.layout is state.layout
        return viewer.layout.boxes.get(self.index) if viewer and is_current else None

    def draw_label(self) -> str:
        viewer = opened.current.viewer if opened.current else None
        return printable(viewer.names.label(self.index)) if viewer and self.box else ""

    def draw_buttons(self, context: Context, layout: UILayout) -> None:
        shown, box = opened.current, self.box
        if shown is None or shown.viewer is None or box is None:
            return
        if box.rows:
            row = layout.row()
            row.active = not overlay.state.current.is_dimmed(context, self)
            subject = shown.viewer.names.subject(self.index, shown.read)
            row.label(text=printable(subject), translate=False)
        if box.left_out:
            layout.label(text=f"{box.left_out:,} more sockets")


class ViewerSocket(NodeSocket):
    bl_idname, bl_label = "FlowgraphViewerSocket", "Socket"

    key: StringProperty(description="Its name in the graph")
    value_type: StringProperty(description="Its type in the graph")

    def draw_color(self, context: Context, node: Node) -> tuple[float, ...]:  # type: ignore[override]
        return (*style_of(self.value_type).colour, 1.0)

    def draw(self, context: Context, layout: UILayout, node: Node, text: str) -> None:
        shown, box = opened.current, node.box if isinstance(node, ViewerNode) else None
        sockets = (box.outputs if self.is_output else box.inputs) if box else []
        own = next((each for each in sockets if each[:2] == (self.key, self.value_type)), None)
        if shown is None or shown.viewer is None or box is None or own is None:
            layout.label(text=text, translate=False)
            return
        row, names = layout.row(align=True), shown.viewer.names
        row.active = not overlay.state.current.is_dimmed(context, node)
        if self.is_output:
            row.alignment = "RIGHT"
        name = names.socket(box.node, own.name)
        value = "" if own.type == FLOW else overlay.state.current.socket_value(context, node, self)
        source = shown.viewer.graph.nodes[box.node].inputs.get(own.name)
        if isinstance(source, Constant) and not self.is_output and own.type != FLOW:
            value = "" if source.value in (None, "") else names.value(source.value)
        row.label(text=printable(f"{name}: {value}" if value else name), translate=False)
        if own.elsewhere is not None:
            jump, number = row.row(align=True), names.number(own.elsewhere)
            jump.alignment = "RIGHT"
            link(jump, shown.uid, own.elsewhere, f"→ {number}" if self.is_output else f"← {number}")


def the_tree() -> ViewerTree:
    own = (each for each in bpy.data.node_groups if isinstance(each, ViewerTree))
    found = next((each for each in own if not each.library), None)
    return found or cast(ViewerTree, bpy.data.node_groups.new("Viewed Graph", VIEWER_TYPE))  # type: ignore[arg-type]


def write_page(shown: EditorState) -> bool:
    """Make the tree show the open page, and take back any edit but a move. Says if it had to."""
    assert shown.viewer
    tree, layout = the_tree(), shown.viewer.layout
    page = f"{shown.identity} {id(layout)}"
    is_same = tree.page == page and layout is state.layout
    was_changed, state.is_changed = state.is_changed, False
    if is_same and not (was_changed and _differs(tree, layout)):
        return False
    places = {node.name: bounds_of(node)[:2] for node in tree.nodes if is_same}
    active = getattr(tree.nodes.active, "origin", None)
    tree.nodes.clear()
    nodes = {index: _add_node(tree, box, places) for index, box in layout.boxes.items()}
    for index, node in nodes.items():
        node.origin = shown.viewer.graph.locate(index)
        if node.origin == active:
            tree.nodes.active, node.select = node, True
    sockets = {
        (index, each.key, each.is_output, each.value_type == FLOW): each
        for index, node in nodes.items()
        for each in (*node.inputs, *node.outputs)
    }
    for source, target, is_flow in layout.wires:
        tree.links.new(sockets[*source, True, is_flow], sockets[*target, False, is_flow])
    for label, colour, members in layout.labelled_boxes:
        frame = tree.nodes.new("NodeFrame")
        frame.label, frame.select, frame.use_custom_color = printable(label), False, bool(colour)
        frame.color = [
            part * 0.45 for part in colour or floats(frame.color)
        ]  # Links have to show on it.
        for index in members:
            nodes[index].parent = frame
    tree.page, state.layout, state.is_changed = page, layout, False
    return True


def _differs(tree: NodeTree, layout: PageLayout) -> bool:
    nodes = [each.name for each in tree.nodes if isinstance(each, ViewerNode) and not each.mute]
    ends = (
        (e.from_node, e.from_socket, e.to_node, e.to_socket) for e in tree.links if not e.is_muted
    )
    drawn = [tuple(getattr(each, "key", given(each).name) for each in link) for link in ends]
    wanted = [(str(a.node), a.socket, str(b.node), b.socket) for a, b, _ in layout.wires]
    return sorted(nodes) != sorted(map(str, layout.boxes)) or set(drawn) != set(wanted)


def _add_node(tree: NodeTree, box: NodeBox, places: dict[str, tuple[float, float]]) -> ViewerNode:
    node = cast(ViewerNode, tree.nodes.new(ViewerNode.bl_idname))
    node.name, node.index, node.select, node.width = str(box.node), box.node, False, WIDTH
    node.location = places.get(node.name, (box.x, -box.y))
    for side, sockets in ((node.inputs, box.inputs), (node.outputs, box.outputs)):
        for place, (name, type_, _) in enumerate(sockets):
            added = side.new(ViewerSocket.bl_idname, printable(name), identifier=str(place))
            made = cast(ViewerSocket, added)
            made.key, made.value_type = name, type_
            if type_ == FLOW:
                made.display_shape, made.link_limit = "DIAMOND", UNLIMITED
    return node


CLASSES = (ViewerTree, ViewerNode, ViewerSocket)
