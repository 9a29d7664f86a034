"""The editor's sidebar: the run, the last click, the breakpoints and the outline."""

import bpy
from bpy.types import Context, UILayout

from ...core.debug.stepper import Pause
from ...core.diagnostics import printable
from ...core.scene.model import NODES
from ..compiling.program_sources import listed_sources
from ..nodes.tree_data import TREE_TYPE
from ..nodes.typed_api import button
from ..playback import current_session, debugging, viewport, views
from ..playback.saved_breakpoints import SavedBreakpoint, breakpoints_in
from ..ui.widgets import last_click, link, paragraph, remark
from . import lists, marks
from .areas import AUTHORING_TAB, DEBUG_TAB
from .debug_model import DebugModel, use_name
from .editor_state import EditorState, opened
from .navigation import scene_of
from .rows import OutlineRow

STACK_ROWS = 8


class EditorPanel(bpy.types.Panel):
    """The base of the debugging panels, which come after those for authoring."""

    bl_space_type, bl_region_type, bl_category = "NODE_EDITOR", "UI", DEBUG_TAB

    @classmethod
    def poll(cls, context: Context) -> bool:
        shown = opened.current
        is_listed = shown is not None and lists.state.identity == shown.identity
        return views.is_editor(context.space_data) and is_listed

    def draw(self, context: Context) -> None:
        assert opened.current and self.layout
        self.fill(self.layout, context, opened.current)

    def fill(self, layout: UILayout, context: Context, shown: EditorState) -> None:
        raise NotImplementedError


class PlayPanel(bpy.types.Panel):
    """What an author needs of the Run panel, below the panels for authoring."""

    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_play", "Play", 10
    bl_space_type, bl_region_type, bl_category = "NODE_EDITOR", "UI", AUTHORING_TAB

    @classmethod
    def poll(cls, context: Context) -> bool:
        return getattr(context.space_data, "tree_type", "") == TREE_TYPE

    def draw(self, context: Context) -> None:
        assert self.layout
        _draw_chooser(self.layout, context)
        _draw_play(self.layout.row(align=True))


def _draw_chooser(layout: UILayout, context: Context) -> None:
    if any(each.stored for each in listed_sources(scene_of(context))):
        stored = opened.current.stored if opened.current else None
        name = stored.collection.name if stored else "Behaviours"
        layout.operator_menu_enum("flowgraph.choose_asset", "asset", text=name, translate=False)
    if opened.refusal:
        paragraph(layout, context, opened.refusal, "ERROR")


def _draw_play(row: UILayout) -> None:
    row.scale_y, play = 1.3, viewport.state.play
    if play and not play.is_paused:
        row.operator("flowgraph.pause", icon="PAUSE")
    else:
        row.operator("flowgraph.play", text="Continue" if play else "Play", icon="PLAY")
    row.operator("flowgraph.stop", icon="SNAP_FACE")


class RunPanel(EditorPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_run", "Run", 10

    @classmethod
    def poll(cls, context: Context) -> bool:
        return views.is_editor(context.space_data)

    def draw(self, context: Context) -> None:
        layout, shown = self.layout, opened.current
        assert layout
        _draw_chooser(layout, context)
        if shown is None:
            return
        if shown.use.key:
            text = printable(f"For {use_name(shown.use)}")
            layout.operator("flowgraph.choose_use", text=text, icon="OBJECT_DATA", translate=False)
        column = layout.column(align=True)
        _draw_play(column.row(align=True))
        row = column.row(align=True)
        row.operator("flowgraph.step_into", text="Into", icon="TRIA_DOWN_BAR")
        row.operator("flowgraph.step_over", text="Over", icon="LOOP_FORWARDS")
        row.operator("flowgraph.step", text="Frame", icon="FRAME_NEXT")
        row = column.row(align=True)
        row.operator("flowgraph.step_back", icon="LOOP_BACK")
        row.operator("flowgraph.run_back", icon="PREV_KEYFRAME")
        column.prop(debugging.settings(), "speed", slider=True)
        _draw_status(layout, context, shown)


def _draw_status(layout: UILayout, context: Context, shown: EditorState) -> None:
    live, play, session = shown.live, viewport.state.play, current_session.state.session
    if live and live.pause:
        _draw_pause(layout.box(), context, shown, live.pause, live.state.frame)
    elif live and live.stopped:
        paragraph(layout, context, live.stopped.message, "CANCEL")
    elif live and play and play.is_paused:
        paragraph(layout, context, f"Paused after frame {live.frame}.")
    elif live and live.is_stepping:
        paragraph(layout, context, "Waiting for the next node to run.")
    elif session and session.on_timeline:
        paragraph(layout, context, "The debugger follows Play, not the timeline.")
    elif shown.viewer and not live:
        traits = shown.viewer.graph.format
        where = "the file that it is linked from" if traits.is_editable else traits.name
        paragraph(layout, context, f"Play and debug it here; edit it in {where}.")
    elif shown.tree and not (shown.is_asset or shown.use.key):
        paragraph(layout, context, "No object of this scene has this tree as a behaviour.")
    if live and live.first_frame:
        paragraph(layout, context, f"Counted from frame {live.first_frame} on.")


def _draw_pause(
    box: UILayout, context: Context, shown: EditorState, pause: Pause, frame: int
) -> None:
    remark(box, context, pause.reason, shown.uid, pause.culprit)
    if pause.node is None:
        paragraph(box, context, f"Before frame {frame}.")
        return
    paragraph(box, context, f"Frame {frame}. Call stack:")
    column, stack = box.column(align=True), pause.stack
    for place, node in enumerate(stack):
        if place < STACK_ROWS - 1 or place == len(stack) - 1:
            link(column, shown.uid, node, shown.caption(node))
        elif place == STACK_ROWS - 1:
            column.label(text=f"{len(stack) - STACK_ROWS:,} more")


class ClickPanel(EditorPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_click", "Last Click", 11

    @classmethod
    def poll(cls, context: Context) -> bool:
        session = current_session.state.last
        return super().poll(context) and bool(session and session.click and not session.paused)

    def fill(self, layout: UILayout, context: Context, shown: EditorState) -> None:
        last_click(layout, context)


class BreakpointsPanel(EditorPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_breakpoints", "Breakpoints", 12

    def fill(self, layout: UILayout, context: Context, shown: EditorState) -> None:
        row = layout.row()
        row.prop(debugging.settings(), "on_err")
        row.prop(debugging.settings(), "on_nan")
        points = list(breakpoints_in(scene_of(context), shown.uid, shown.graph_index))
        if not points:
            paragraph(layout, context, "Select a node and press F9 to stop there.")
        for position, saved in points:
            column = layout.column(align=True)
            row, text = column.row(align=True), printable(_words_for(saved, shown))
            row.prop(saved, "enabled", text="")
            if saved.node:
                button(row, "flowgraph.show_breakpoint", text, position=position)
            else:
                row.label(text=f"{text} changes", translate=False)
            button(row, "flowgraph.remove_breakpoint", "", "X", position=position)
            if saved.node:
                fault = debugging.state.faults.get(position)
                row = column.row(align=True)
                row.alert = bool(fault)
                row.prop(saved, "condition", text="", placeholder="Condition")
                row.prop(saved, "hits")
                if not shown.is_asset:
                    column.prop(saved, "owner", text="", placeholder="For every object")
                if fault:
                    paragraph(column, context, f"It always stops, as {fault}.", "ERROR")


def _words_for(saved: SavedBreakpoint, shown: EditorState) -> str:
    model: DebugModel | None = shown.model
    if saved.variable:
        return f"{saved.owner.name} · {saved.variable}" if saved.owner else str(saved.variable)
    if saved.block:
        bone = saved.part if saved.pointer.startswith(NODES) else ""
        return f"{bone or saved.block.name} · {saved.pointer.rpartition('/')[2]}"
    if saved.pointer:
        return model.names.pointer(saved.pointer) if model else str(saved.pointer)
    return shown.caption_in(saved.tree, saved.node)


class OutlineList(bpy.types.UIList):
    bl_idname = "FLOWGRAPH_UL_outline"

    def draw_item(  # type: ignore[override]
        self,
        _c: Context,
        layout: UILayout,
        _d: object,
        item: OutlineRow,
        _i: int,
        _a: object,
        _p: str,
    ) -> None:
        shown, entries, row = opened.current, lists.state.entries, layout.row()
        address = entries[item.place].address if item.place < len(entries) else None
        last, model = (shown.last, shown.model) if shown else (None, None)
        hits = 0
        reached = marks.reached_in(shown, address.use) if shown and address else None
        if address and last and model and reached is not None:
            row.active = not reached.isdisjoint(model.sources.nodes_at(address))
            hits = sum(last.hits[each] for each in model.sources.entries_at(address))
        row.label(text=item.name, translate=False)
        if hits:
            count = row.row()
            count.alignment = "RIGHT"
            count.label(text=f"{hits:,}")


class OutlinePanel(EditorPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_outline", "Outline", 13

    def fill(self, layout: UILayout, context: Context, shown: EditorState) -> None:
        rows = lists.lists()
        layout.prop(rows, "search", text="", icon="VIEWZOOM")
        if rows.heading:
            row = layout.row()
            row.label(text=rows.heading, translate=False)
            row.operator("flowgraph.list_handlers", text="", icon="X")
        layout.template_list(OutlineList.bl_idname, "", rows, "entries", rows, "entry", rows=5)
        if shown.viewer and (count := shown.viewer.part_count) > 1:
            row = layout.row(align=True)
            button(row, "flowgraph.turn_page", "", "TRIA_LEFT", by=-1)
            button(row, "flowgraph.turn_page", "", "TRIA_RIGHT", by=1)
            row.label(text=f"  Part {shown.viewer.page.part + 1} of {count}")


CLASSES = (PlayPanel, RunPanel, ClickPanel, BreakpointsPanel, OutlineList, OutlinePanel)
