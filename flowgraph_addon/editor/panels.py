"""The editor's sidebar: the run, the outline, the active node and the breakpoints."""

from typing import Any

import bpy

from ...core.debug.debugger import Pause
from ...core.diagnostics import printable
from ...core.ops import REGISTRY
from ...core.values import to_text
from ..io.stored import assets_in
from ..playback import current_session, debugging, viewport, views
from ..ui.panels import draw_object
from ..ui.widgets import last_click, link, paragraph, remark
from . import editor_state
from .editor_state import EditorState
from .lists import lists
from .nodes import breakpoint_button
from .sockets import constant_of
from .stepping import active_node

STACK_ROWS, SOCKET_ROWS = 8, 16


class EditorPanel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "NODE_EDITOR", "UI", "Flowgraph"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        shown = editor_state.opened.current
        return views.is_editor(context.space_data) and bool(
            shown and lists().asset == shown.identity
        )

    def draw(self, context: Any) -> None:
        assert editor_state.opened.current
        self.fill(self.layout, context, editor_state.opened.current)

    def fill(self, layout: Any, context: Any, shown: EditorState) -> None:
        raise NotImplementedError


def who_wrote(layout: Any, context: Any, shown: EditorState, key: int | str) -> None:
    last = shown.last
    if last is None:
        paragraph(layout, context, "Play to see who writes this.")
    elif isinstance(key, str) and key not in shown.draft.scene.stored:
        paragraph(layout, context, "This is worked out from other properties.")
    elif write := last.last_write(key):
        remark(layout, context, write.text, shown.uid, write.node)
    else:
        since = f" since frame {last.first_frame}" if last.first_frame else ""
        paragraph(layout, context, f"Nothing has written this{since}.")


class RunPanel(EditorPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_run", "Run"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return views.is_editor(context.space_data)

    def draw(self, context: Any) -> None:
        layout, shown, play = self.layout, editor_state.opened.current, viewport.state.play
        if len(assets_in(context.scene)) > 1:
            stored = shown.stored if shown else None
            name = stored.id_data.name if stored else "Asset"
            layout.operator_menu_enum("flowgraph.choose_asset", "asset", text=name, translate=False)
        if shown is None:
            paragraph(layout, context, editor_state.opened.refusal)
            layout.operator("flowgraph.new_graph", icon="ADD")
            return
        column = layout.column(align=True)
        row = column.row(align=True)
        row.scale_y = 1.3
        if play and not play.is_paused:
            row.operator("flowgraph.pause", icon="PAUSE")
        else:
            row.operator("flowgraph.play", text="Continue" if play else "Play", icon="PLAY")
        row.operator("flowgraph.stop", icon="SNAP_FACE")
        row = column.row(align=True)
        row.operator("flowgraph.step_into", text="Into", icon="TRIA_DOWN_BAR")
        row.operator("flowgraph.step_over", text="Over", icon="LOOP_FORWARDS")
        row.operator("flowgraph.step", text="Frame", icon="FRAME_NEXT")
        row = column.row(align=True)
        row.operator("flowgraph.step_back", icon="LOOP_BACK")
        row.operator("flowgraph.run_back", icon="PREV_KEYFRAME")
        column.prop(debugging.settings(), "speed", slider=True)
        self._status(layout, context, shown)

    def _status(self, layout: Any, context: Any, shown: EditorState) -> None:
        live, play = shown.live, viewport.state.play
        if live and live.pause:
            self._pause(layout, context, shown, live.pause, live.state.frame)
        elif live and live.stopped:
            paragraph(layout, context, live.stopped.message, "CANCEL")
        elif live and play and play.is_paused:
            paragraph(layout, context, f"Paused after frame {live.frame}.")
        elif live and live.is_stepping:
            paragraph(layout, context, "Waiting for the next node to run.")
        elif current_session.state.session and current_session.state.session.on_timeline:
            paragraph(layout, context, "The debugger follows Play, not the timeline.")
        elif shown.is_editable and not shown.sheet.boxes:
            paragraph(layout, context, "Add nodes with Shift A, or Add Behaviour to an object.")
        elif not (live or shown.is_editable):
            paragraph(
                layout, context, f"Play and debug it here; edit it in {shown.graph.format.name}."
            )
        if live and live.first_frame:
            paragraph(layout, context, f"Counted from frame {live.first_frame} on.")

    @staticmethod
    def _pause(layout: Any, context: Any, shown: EditorState, pause: Pause, frame: int) -> None:
        box = layout.box()
        remark(box, context, pause.reason, shown.uid, pause.culprit)
        if pause.node is None:
            paragraph(box, context, f"Before frame {frame}.")
            return
        paragraph(box, context, f"Frame {frame}. Call stack:")
        column, stack = box.column(align=True), pause.stack
        for place, node in enumerate(stack):
            if place < STACK_ROWS - 1 or place == len(stack) - 1:
                link(column, shown.uid, node, shown.names.caption(node))
            elif place == STACK_ROWS - 1:
                column.label(text=f"{len(stack) - STACK_ROWS:,} more")


class ClickPanel(EditorPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_click", "Last Click"

    @classmethod
    def poll(cls, context: Any) -> bool:
        session = current_session.state.last
        return super().poll(context) and bool(session and session.click and not session.paused)

    def fill(self, layout: Any, context: Any, _shown: EditorState) -> None:
        last_click(layout, context)


class OutlineList(bpy.types.UIList):
    bl_idname = "FLOWGRAPH_UL_outline"

    def draw_item(  # type: ignore[override]
        self, _c: Any, layout: Any, _d: Any, item: Any, _i: Any, _a: Any, _p: Any
    ) -> None:
        shown, row = editor_state.opened.current, layout.row()
        if shown is None or item.node >= len(shown.graph.nodes):
            return
        row.active = shown.reached is None or item.node < 0 or item.node in shown.reached
        row.label(text=item.name, translate=False)
        if (
            lists().heading
            and shown.is_editable
            and not shown.live
            and item.node not in shown.sheet.boxes
        ):
            row.operator(
                "flowgraph.bring_node", text="", icon="IMPORT", emboss=False
            ).node = item.node
        if (last := shown.last) and item.node >= 0 and last.hits[item.node]:
            count = row.row()
            count.alignment = "RIGHT"
            count.label(text=f"{last.hits[item.node]:,}")


class OutlinePanel(EditorPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_outline", "Outline"

    def fill(self, layout: Any, context: Any, shown: EditorState) -> None:
        rows = lists()
        layout.prop(rows, "search", text="", icon="VIEWZOOM")
        if rows.heading:
            row = layout.row()
            row.label(text=rows.heading, translate=False)
            row.operator("flowgraph.list_handlers", text="", icon="X")
        layout.template_list("FLOWGRAPH_UL_outline", "", rows, "entries", rows, "entry", rows=5)
        if (count := shown.part_count) > 1:
            row = layout.row(align=True)
            row.operator("flowgraph.turn_page", text="", icon="TRIA_LEFT").by = -1
            row.operator("flowgraph.turn_page", text="", icon="TRIA_RIGHT").by = 1
            row.label(text=f"  Part {shown.page.part + 1} of {count}")


class NodePanel(EditorPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_node", "Node"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, layout: Any, context: Any, shown: EditorState) -> None:
        index = active_node(context)
        if index is None:
            paragraph(layout, context, "Select a node to see its settings and values.")
            return
        node, live = shown.graph.nodes[index], shown.live
        about = REGISTRY[node.op].description if node.supported else "Flowgraph lacks this."
        paragraph(layout, context, f"{shown.names.caption(index, shown.read)}")
        paragraph(layout, context, f"{node.op}: {about}")
        _node_actions(layout.column(align=True), shown, index)
        pointer = shown.names.pointer_of(index, shown.read)
        if pointer:
            paragraph(layout, context, pointer)
        if live is None:
            if shown.is_editable:
                _node_fields(layout.column(), shown, context.space_data.node_tree.nodes.active)
            return
        for sockets, read in (
            (node.sockets.inputs, live.input),
            (node.sockets.outputs, live.output),
        ):
            for name in list(sockets)[:SOCKET_ROWS]:
                text = f"{shown.names.socket(index, name)} = {to_text(read(index, name))}"
                paragraph(layout, context, text)
        if "variable" in node.config or pointer in shown.draft.scene.stored:
            who_wrote(layout, context, shown, node.config.get("variable", pointer))


def _node_fields(layout: Any, shown: EditorState, node: Any) -> None:
    """Its settings, and its constants as text, which can be exact, infinite or any reference."""
    node.draw_settings(layout, shown)
    for socket in [each for each in node.inputs if constant_of(each) is not None][:SOCKET_ROWS]:
        layout.prop(socket, "text", text=printable(shown.names.socket(node.index, socket.key)))


def _node_actions(layout: Any, shown: EditorState, index: int) -> None:
    breakpoint_button(layout, shown, index, "Breakpoint")
    if shown.names.pointer_of(index, shown.read):
        layout.operator("flowgraph.select_objects", icon="RESTRICT_SELECT_OFF").node = index
    pointer = shown.names.pointer_of(index, shown.read)
    if pointer and "pointer" in shown.graph.nodes[index].config:
        layout.operator("flowgraph.watch", text="Watch Property", icon="HIDE_OFF").pointer = pointer


class EditorObjectPanel(EditorPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_object", "Object"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, layout: Any, context: Any, _shown: EditorState) -> None:
        draw_object(layout, context)
        layout.operator("flowgraph.edit_bindings", icon="LINKED")


class BreakpointsPanel(EditorPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_breakpoints", "Breakpoints"

    def fill(self, layout: Any, context: Any, shown: EditorState) -> None:
        row = layout.row()
        row.prop(debugging.settings(), "on_err")
        row.prop(debugging.settings(), "on_nan")
        stops = debugging.stops_in(shown.uid, shown.graph_index)
        stops = [each for each in stops if debugging.fits(each, shown.graph, shown.draft.scene)]
        if not stops:
            paragraph(layout, context, "Select a node and press F9 to stop there.")
        for stop in stops:
            column = layout.column(align=True)
            row = column.row(align=True)
            row.prop(stop, "enabled", text="")
            if stop.node < 0:
                name = (
                    shown.names.pointer(stop.pointer)
                    if stop.pointer
                    else shown.names.variable(stop.variable)
                )
                row.label(text=printable(f"{name} changes"), translate=False)
                remove = row.operator("flowgraph.toggle_break_on_change", text="", icon="X")
                remove.variable, remove.pointer = stop.variable, stop.pointer
                continue
            link(row, shown.uid, stop.node, shown.names.caption(stop.node))
            row.operator("flowgraph.toggle_breakpoint", text="", icon="X").node = stop.node
            fault = shown.last and debugging.fault_of(stop, shown.last)
            row = column.row(align=True)
            row.alert = bool(fault)
            row.prop(stop, "condition", text="", placeholder="Condition")
            row.prop(stop, "hits")
            if fault:
                paragraph(column, context, f"It always stops, as {fault}.", "ERROR")


def node_menu(menu: Any, context: Any) -> None:
    if editor_state.opened.current and (index := active_node(context)) is not None:
        _node_actions(menu.layout, editor_state.opened.current, index)
        menu.layout.separator()


def object_menu(menu: Any, context: Any) -> None:
    operators: Any = bpy.ops
    if operators.flowgraph.find_object.poll():
        menu.layout.operator("flowgraph.find_object", text="Flow Graph Nodes", icon="NODETREE")
        menu.layout.separator()


CLASSES = (
    RunPanel,
    ClickPanel,
    BreakpointsPanel,
    OutlineList,
    OutlinePanel,
    EditorObjectPanel,
    NodePanel,
)
