"""Adding a node: from the Add menu, or by dropping a link on empty space."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Node, OperatorProperties, UILayout

from ...core.authoring.library import definitions
from ...core.authoring.model import FLOW, GROUP_INPUT, GROUP_OUTPUT, Socket
from .. import file_state
from ..nodes.edits import paused
from ..nodes.links import FRAME, REROUTE, links_of
from ..nodes.node_data import GroupData, OperationNode, node_idname
from ..nodes.reading import location_of
from ..nodes.sockets import BehaviourSocket, add_interface_socket, own_sockets
from ..nodes.tree_data import TreeData, all_trees, recursion_refusal
from ..nodes.typed_api import Status, button, floats, given
from ..nodes.writing import IDNAMES
from . import placing
from .catalogue import FittingSocket, MenuEntry, fitting_sockets
from .tree_operator import TreeOperator, edited_tree, editor_of, refuse, select_only

REACH = 30
"""How near to a socket a drag has to begin."""


class DroppedLink(NamedTuple):
    """A link that was dragged from a socket and let go of over empty space."""

    node: str
    key: str
    is_output: bool
    place: tuple[float, float]

    def socket(self, tree: TreeData) -> BehaviourSocket | None:
        if (node := tree.nodes.get(self.node)) is None:
            return None
        sockets = own_sockets(node.outputs if self.is_output else node.inputs)
        return next((each for each in sockets if each.key == self.key), None)


@dataclass
class LinkDragState:
    dropped: DroppedLink | None = None


state = file_state.part(LinkDragState)


def offer(
    layout: UILayout, entry: MenuEntry, text: str, weight: float = 0, socket: str | None = None
) -> None:
    """Draw the menu item that adds a node, and links the dropped link to `socket` if given."""
    button(
        layout,
        AddNode.bl_idname,
        text,
        weight=weight,
        kind=entry.definition.id,
        settings=json.dumps(entry.settings),
        completes_link=socket is not None,
        socket=socket or "",
    )


def _place_in_tree(context: Context, x: float, y: float) -> tuple[float, float]:
    region, scale = context.region, given(context.preferences).system.ui_scale
    assert region is not None
    place = floats(region.view2d.region_to_view(x - region.x, y - region.y))
    return place[0] / scale, place[1] / scale


class AddNode(TreeOperator):
    """Add a node"""

    bl_idname, bl_label = "flowgraph.add_node", "Add Node"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    kind: StringProperty(options={"SKIP_SAVE"})
    settings: StringProperty(default="{}", options={"SKIP_SAVE"})
    group: StringProperty(options={"SKIP_SAVE"})
    """The session_uid of the tree, for a group node."""
    completes_link: BoolProperty(options={"SKIP_SAVE"})
    socket: StringProperty(options={"SKIP_SAVE"})
    """The key of the socket to which the dropped link leads."""

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        found = definitions().get(properties.kind)
        return found.description.removesuffix(".") if found else "Add a node"

    def invoke(self, context: Context, event: Event) -> Status:
        if context.region and context.region.type == "WINDOW":
            editor_of(context).cursor_location_from_region(
                event.mouse_region_x, event.mouse_region_y
            )
        status = self.execute(context)
        if "FINISHED" in status and not self.completes_link:
            operators: Any = bpy.ops
            operators.flowgraph.place_node("INVOKE_DEFAULT")
        return status

    def execute(self, context: Context) -> Status:
        tree = edited_tree(context)
        group = next((each for each in all_trees() if str(each.session_uid) == self.group), None)
        if not (self.kind in IDNAMES or self.kind in definitions()):
            return refuse(self, f"There is no node {self.kind}")
        if group and (why := recursion_refusal(group, tree)):
            return refuse(self, why)
        node = self._make(tree, group)
        node.location = editor_of(context).cursor_location
        select_only(tree, [node])
        if self.completes_link and state.dropped:
            _complete(tree, state.dropped, node, self.socket)
        return {"FINISHED"}

    def _make(self, tree: TreeData, group: TreeData | None) -> Node:
        outputs = (each for each in tree.nodes if each.bl_idname == IDNAMES[GROUP_OUTPUT])
        if self.kind == GROUP_OUTPUT and self.completes_link and (node := next(outputs, None)):
            return node
        with paused():
            node = tree.nodes.new(IDNAMES.get(self.kind) or node_idname(self.kind))
            if isinstance(node, GroupData):
                node.node_tree = group
            elif isinstance(node, OperationNode):
                node.write_settings(json.loads(self.settings))
            if isinstance(node, GroupData | OperationNode):
                node.refresh()
        tree.update()
        return node


class LevelNode(TreeOperator):
    """Move the active node into line with the flow before it, if it nearly is"""

    bl_idname, bl_label = "flowgraph.level_node", "Level Node"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, context: Context) -> Status:
        tree = edited_tree(context)
        if tree.nodes.active:
            placing.level_with_neighbour(tree, tree.nodes.active)
        return {"FINISHED"}


class PlaceNode(bpy.types.Macro):
    """Move a new node with the mouse, and let it join a row"""

    bl_idname, bl_label = "flowgraph.place_node", "Place Node"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012


def define_macro() -> None:
    """Give Place Node its steps. Call once `CLASSES` are registered."""
    macro: Any = PlaceNode
    moving = macro.define("TRANSFORM_OT_translate").properties
    moving.remove_on_cancel = moving.view2d_edge_pan = True
    macro.define("NODE_OT_attach")
    macro.define("FLOWGRAPH_OT_level_node")


def _complete(tree: TreeData, dropped: DroppedLink, node: Node, key: str) -> None:
    if (dragged := dropped.socket(tree)) is None:
        return
    if node.bl_idname in (IDNAMES[GROUP_INPUT], IDNAMES[GROUP_OUTPUT]):
        plain = Socket("", dragged.name, dragged.value_type, dragged.value)
        key = add_interface_socket(
            tree, "OUTPUT" if dropped.is_output else "INPUT", plain
        ).identifier
    side = own_sockets(node.inputs if dropped.is_output else node.outputs)
    if (other := next((each for each in side if each.key == key), None)) is None:
        return
    tree.links.new(*((dragged, other) if dropped.is_output else (other, dragged)))
    (x, y), level = dropped.place, placing.place_of(dragged)[1]
    is_level = dragged.value_type == FLOW and abs(y - level) < placing.LEVEL_WITHIN
    placing.move_socket_to(other, (x, level if is_level else y))


def _offer_fitting(layout: UILayout, fitting: FittingSocket, is_first: bool) -> None:
    entry, socket, is_exact = fitting
    is_obvious = is_first and socket.type == FLOW
    label = entry.label if is_obvious else f"{entry.label} → {socket.label}"
    # Before anything is typed, Blender lists the entries by their text.
    weights = {f"{entry.definition.category.value} ▸ {label}": 2 * is_exact + is_first}
    if entry.definition.is_standard:
        weights = {f"Standard ▸ {label}": is_first - 3}
    elif is_first:
        weights |= {f"Words ▸ {line} ▸ {label}": -1 for line in entry.synonyms}
    for text, weight in weights.items():
        offer(layout, entry, text, weight, socket.key)


class FittingNodesMenu(bpy.types.Menu):
    """The nodes to which the link that was dropped can lead"""

    bl_idname, bl_label = "FLOWGRAPH_MT_fitting_nodes", "Link"

    def draw(self, context: Context | None) -> None:
        layout, dropped, tree = self.layout, state.dropped, edited_tree(given(context))
        dragged = dropped.socket(tree) if dropped else None
        if layout is None or dragged is None:
            return
        layout.operator_context = "INVOKE_REGION_WIN"
        seen = set()
        for fitting in fitting_sockets(dragged.value_type, dragged.is_output):
            _offer_fitting(layout, fitting, is_first=fitting.entry.definition.id not in seen)
            seen.add(fitting.entry.definition.id)
        kind = GROUP_OUTPUT if dragged.is_output else GROUP_INPUT
        text = "Group Output" if dragged.is_output else "Group Input"
        weight = -1 if dragged.is_output else 4
        button(layout, AddNode.bl_idname, text=text, weight=weight, kind=kind, completes_link=True)


def _socket_at(tree: TreeData, x: float, y: float, scale: float) -> BehaviourSocket | None:
    def distance(socket: BehaviourSocket) -> float:
        across, up = placing.place_of(socket)
        node = socket.node
        if node and not (socket.is_output or node.hide):
            # A fault or a debugger's button pushes the inputs down.
            up -= node.dimensions.y / scale - placing.height_of(node)
        return abs(across - x) + abs(up - y)

    near = (n for n in tree.nodes if -REACH < x - location_of(n)[0] < n.width + REACH)
    nearest = min((each for node in near for each in _distinct(node)), key=distance, default=None)
    return nearest if nearest and distance(nearest) < 2 * REACH else None


def _distinct(node: Node) -> Iterator[BehaviourSocket]:
    """Yield the sockets that can be told apart by their places. On a collapsed node few can."""
    for side in (node.outputs,) if node.bl_idname == REROUTE else (node.outputs, node.inputs):
        shown = [each for each in own_sockets(side) if not each.hide]
        if len(shown) == 1 or not node.hide:
            yield from shown


def _is_empty_space(tree: TreeData, x: float, y: float, scale: float) -> bool:
    for node in tree.nodes:
        (left, top), (width, height) = location_of(node), (node.dimensions / scale)[:]
        if node.bl_idname != FRAME and left <= x <= left + width and top - height <= y <= top:
            return False
    return True


class DragLink(TreeOperator):
    """Drag a link from a socket. Let go over empty space to choose a node for it"""

    bl_idname, bl_label = "flowgraph.drag_link", "Drag Link"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    _ends: set[tuple[int, int]]
    _timer: bpy.types.Timer | None

    def invoke(self, context: Context, event: Event) -> Status:
        place = _place_in_tree(context, event.mouse_prev_press_x, event.mouse_prev_press_y)
        socket = _socket_at(
            edited_tree(context), *place, given(context.preferences).system.ui_scale
        )
        if socket is None or (socket.is_linked and not socket.is_output):
            return {"PASS_THROUGH"}
        self._ends, self._timer = _link_ends(edited_tree(context)), None
        # Blender does the dragging. It searches afterwards only in its own kinds of tree.
        if "RUNNING_MODAL" not in bpy.ops.node.link("INVOKE_DEFAULT"):
            return {"PASS_THROUGH"}
        assert socket.node is not None
        state.dropped = DroppedLink(socket.node.name, socket.key, socket.is_output, place)
        given(context.window_manager).modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        if self._timer is None:
            if event.type in ("ESC", "RIGHTMOUSE"):
                return {"CANCELLED", "PASS_THROUGH"}
            if event.type == "LEFTMOUSE" and event.value == "RELEASE" and state.dropped:
                place = _place_in_tree(context, event.mouse_x, event.mouse_y)
                state.dropped = state.dropped._replace(place=place)
                # Blender takes this event first. The timer brings one after it.
                self._timer = given(context.window_manager).event_timer_add(
                    0.01, window=context.window
                )
            return {"PASS_THROUGH"}
        given(context.window_manager).event_timer_remove(self._timer)
        tree, scale = edited_tree(context), given(context.preferences).system.ui_scale
        is_unused = _link_ends(tree) == self._ends
        if state.dropped and is_unused and _is_empty_space(tree, *state.dropped.place, scale):
            bpy.ops.wm.search_single_menu("INVOKE_DEFAULT", menu_idname=FittingNodesMenu.bl_idname)
        return {"FINISHED", "PASS_THROUGH"}


def _link_ends(tree: TreeData) -> set[tuple[int, int]]:
    return {(each.from_socket.as_pointer(), each.to_socket.as_pointer()) for each in links_of(tree)}


CLASSES = (AddNode, LevelNode, PlaceNode, FittingNodesMenu, DragLink)
