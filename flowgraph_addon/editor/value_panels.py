"""The editor's sidebar: the active node's values, the variables and the watched properties."""

import bpy
from bpy.types import Context, Menu, Node, UILayout

from ...core.diagnostics import printable
from ...core.runtime.operation import operation_of
from ...core.values import BOOL, to_text
from ...core.view.placement import FLOW
from ..compiling.program_sources import listed_sources
from ..nodes.typed_api import active_object, button
from ..playback import views
from ..ui.widgets import dot, paragraph, remark
from . import areas, marks
from .debug_model import DebugModel
from .editor_state import EditorState, opened
from .lists import lists
from .navigation import scene_of
from .node_overlay import live_value
from .panels import EditorPanel
from .rows import ValueRow
from .stepping import at_value, position_of

SOCKET_ROWS = 16


class ModelPanel(EditorPanel):
    """A panel that needs the compiled graph. It starts closed, so that editing compiles nothing."""

    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, layout: UILayout, context: Context, shown: EditorState) -> None:
        if model := shown.model:
            self.fill_from(layout, context, shown, model)
        else:
            shown.wants_model = True
            paragraph(layout, context, "This needs a graph that can play.")

    def fill_from(
        self, layout: UILayout, context: Context, shown: EditorState, model: DebugModel
    ) -> None:
        raise NotImplementedError


def _who_wrote(layout: UILayout, context: Context, shown: EditorState, key: int | str) -> None:
    last = shown.last
    if last is None:
        paragraph(layout, context, "Play to see who writes this.")
    elif isinstance(key, str) and key not in last.scene.stored:
        paragraph(layout, context, "This is worked out from other properties.")
    elif isinstance(key, int) and key >= len(last.graph.variables):
        return  # The list has yet to follow an edit.
    elif write := last.last_write(key):
        remark(layout, context, write.text, shown.uid, write.node)
    else:
        since = f" since frame {last.first_frame}" if last.first_frame else ""
        paragraph(layout, context, f"Nothing has written this{since}.")


class NodeValuesPanel(ModelPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_node", "Node Values", 14

    def fill_from(
        self, layout: UILayout, context: Context, shown: EditorState, model: DebugModel
    ) -> None:
        if (node := areas.active_node(shown)) is None:
            paragraph(layout, context, "Select a node to see its exact values during Play.")
            return
        address = shown.address(node.name)
        own = [] if hasattr(node, "node_tree") else model.sources.nodes_at(address)
        for index in own[:1]:
            paragraph(layout, context, shown.caption(index))
            if shown.viewer:
                read = model.graph.nodes[index]
                about = operation_of(read).description or "Flowgraph lacks this."
                paragraph(layout, context, f"{read.op}: {about}")
        _draw_actions(layout.column(align=True), shown, node)
        for side in (node.inputs, node.outputs):
            for socket in [s for s in side if getattr(s, "value_type", FLOW) != FLOW][:SOCKET_ROWS]:
                if (value := live_value(shown, node, socket)) is not None:
                    text = model.names.value(value) if isinstance(value, str) else to_text(value)
                    paragraph(layout, context, f"{socket.name} = {text}")
        usages = (model.graph.nodes[index].usage for index in own)
        keys: list[int | str] = [each for usage in usages for each in (*usage.gets, *usage.sets)]
        keys += [
            each for each in model.pointers_of(address, shown.read) if each in model.scene.stored
        ]
        for key in keys[:1] if own else ():
            _who_wrote(layout, context, shown, key)


def _draw_actions(layout: UILayout, shown: EditorState, node: Node) -> None:
    dot(layout, "flowgraph.toggle_breakpoint", marks.mark_of(node).has_breakpoint, "Breakpoint")
    layout.operator("flowgraph.select_objects", icon="RESTRICT_SELECT_OFF")
    model = shown.model
    pointers = model.pointers_of(shown.address(node.name), shown.read) if model else []
    for pointer in [each for each in pointers if model and each in model.scene.stored][:1]:
        button(layout, "flowgraph.watch", "Watch Property", "HIDE_OFF", pointer=pointer)


def node_menu(menu: Menu, context: Context) -> None:
    shown = opened.current if views.is_editor(context.space_data) else None
    if shown and menu.layout and (node := areas.active_node(shown)):
        _draw_actions(menu.layout, shown, node)
        menu.layout.separator()


def object_menu(menu: Menu, context: Context) -> None:
    if menu.layout and active_object(context) and listed_sources(scene_of(context)):
        menu.layout.operator("flowgraph.find_object", icon="NODETREE")
        menu.layout.separator()


class ValueList(bpy.types.UIList):
    bl_idname = "FLOWGRAPH_UL_values"

    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        _d: object,
        item: ValueRow,
        _i: int,
        _a: object,
        _p: str,
    ) -> None:
        shown = opened.current
        if shown is None or (model := shown.model) is None:
            return
        row, variable = layout.row(align=True), "" if item.pointer else item.name
        position = position_of(shown, scene_of(context), at_value(shown, variable, item.pointer))
        toggle = dot(row, "flowgraph.toggle_break_on_change", position is not None)
        toggle.variable, toggle.pointer = variable, item.pointer
        row.label(text=printable(item.name), translate=False)
        field = row.row()
        field.enabled = shown.live is not None
        field.prop(item, "flag" if item.type_in(model) == BOOL else "text", text="")


def _draw_values(
    layout: UILayout, context: Context, shown: EditorState, name: str, active: str
) -> None:
    rows, model = lists(), shown.model
    items, place = getattr(rows, name), getattr(rows, active)
    layout.template_list(ValueList.bl_idname, name, rows, name, rows, active, rows=3)
    if rows.fault:
        paragraph(layout, context, rows.fault, "ERROR")
    if model and 0 <= place < len(items):
        item = items[place]
        paragraph(layout, context, f"{item.name} = {model.names.value(item.read(shown))}")
        _who_wrote(layout, context, shown, item.key)


class VariableValuesPanel(ModelPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_variables", "Variable Values", 15

    def fill_from(
        self, layout: UILayout, context: Context, shown: EditorState, model: DebugModel
    ) -> None:
        if lists().variables:
            _draw_values(layout, context, shown, "variables", "variable")
        else:
            paragraph(layout, context, "There are no variables.")


class WatchPanel(ModelPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_watch", "Watched Properties", 16

    def fill_from(
        self, layout: UILayout, context: Context, shown: EditorState, model: DebugModel
    ) -> None:
        row = layout.row(align=True)
        row.operator("flowgraph.find_object", text="Active Object", icon="OBJECT_DATA")
        row.operator("flowgraph.watch", text="", icon="ADD")
        if lists().watches:
            row.operator("flowgraph.unwatch", text="", icon="REMOVE")
            _draw_values(layout, context, shown, "watches", "watch")
        else:
            paragraph(layout, context, "Add a property to see its value, and which node wrote it.")


CLASSES = (ValueList, NodeValuesPanel, VariableValuesPanel, WatchPanel)
