"""The editor's sidebar: variables, watched properties, pending work, events, log and profile."""

from heapq import nlargest
from typing import Any

import bpy

from ...core.values import BOOL
from ..playback import debugging
from ..ui.widgets import dot, link, log, paragraph, remark
from . import editor_state
from .editor_state import EditorState
from .lists import chosen_event, lists
from .panels import EditorPanel, who_wrote

ROWS = 8
PENDING_ICONS = {"delay": "TIME", "interpolation": "IPO_EASE_IN_OUT", "animation": "ACTION"}


class ClosedPanel(EditorPanel):
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012


class ValueList(bpy.types.UIList):
    bl_idname = "FLOWGRAPH_UL_values"

    def draw_item(  # type: ignore[override]
        self, _c: Any, layout: Any, _d: Any, item: Any, _i: Any, _a: Any, _p: Any
    ) -> None:
        if (shown := editor_state.opened.current) is None:
            return
        row = layout.row(align=True)
        stops = debugging.stops_in(shown.uid, shown.graph_index)
        is_set = any(s.node < 0 and (s.pointer or s.variable) == item.key for s in stops)
        toggle = dot(row, "flowgraph.toggle_break_on_change", is_set)
        toggle.variable, toggle.pointer = item.variable, item.pointer
        is_declared = shown.is_editable and not item.pointer
        if shown.live or not is_declared:
            row.label(text=item.name, translate=False)
        else:
            row.prop(item, "label", text="", emboss=False)
        field = row.row()
        field.enabled = shown.live is not None or is_declared
        field.prop(item, "flag" if item.type_in(shown) == BOOL else "text", text="")


def _values(layout: Any, context: Any, shown: EditorState, collection: str, active: str) -> None:
    rows = lists()
    items, place = getattr(rows, collection), getattr(rows, active)
    layout.template_list("FLOWGRAPH_UL_values", collection, rows, collection, rows, active, rows=3)
    if rows.fault:
        paragraph(layout, context, rows.fault, "ERROR")
    if 0 <= place < len(items):
        item = items[place]
        if shown.is_editable and not (shown.live or item.pointer):
            layout.prop(item, "label")
            layout.prop(item, "type")
        paragraph(layout, context, f"{item.name} = {shown.names.value(item.read(shown))}")
        who_wrote(layout, context, shown, item.key)


class VariablesPanel(ClosedPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_variables", "Variables"

    def fill(self, layout: Any, context: Any, shown: EditorState) -> None:
        row = layout.row(align=True)
        row.enabled = shown.is_editable
        row.operator_menu_enum("flowgraph.add_variable", "type", icon="ADD")
        if lists().variables:
            row.operator("flowgraph.remove_variable", text="", icon="REMOVE")
            _values(layout, context, shown, "variables", "variable")
        elif not shown.is_editable:
            paragraph(layout, context, f"Variables are added in {shown.graph.format.name}.")


class WatchPanel(ClosedPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_watch", "Watched Properties"

    def fill(self, layout: Any, context: Any, shown: EditorState) -> None:
        row = layout.row(align=True)
        row.operator("flowgraph.find_object", text="Active Object", icon="OBJECT_DATA")
        row.operator("flowgraph.watch", text="", icon="ADD")
        if lists().watches:
            row.operator("flowgraph.unwatch", text="", icon="REMOVE")
            _values(layout, context, shown, "watches", "watch")
        else:
            paragraph(layout, context, "Add a property to see its value, and which node wrote it.")


class PendingPanel(ClosedPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_pending", "Pending"

    def fill(self, layout: Any, context: Any, shown: EditorState) -> None:
        if (live := shown.live) is None:
            paragraph(layout, context, "Play to see the delays and animations that are under way.")
            return
        state, pending = live.state, live.pending(ROWS)
        for kind, node, text in pending:
            remark(layout, context, text, shown.uid, node, PENDING_ICONS.get(kind, "TIME"))
        more = len(state.delays) + len(state.interpolations) + len(state.playbacks) - len(pending)
        if more > 0 or not pending:
            nothing = "No delay, interpolation or animation is under way."
            paragraph(layout, context, f"And {more:,} more." if more > 0 else nothing)


class EventList(bpy.types.UIList):
    bl_idname = "FLOWGRAPH_UL_events"

    def draw_item(  # type: ignore[override]
        self, _c: Any, layout: Any, _d: Any, item: Any, _i: Any, _a: Any, _p: Any
    ) -> None:
        layout.label(text=item.name, translate=False)


class EventPanel(ClosedPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_event", "Events"

    def fill(self, layout: Any, context: Any, shown: EditorState) -> None:
        rows, row = lists(), layout.row(align=True)
        row.operator("flowgraph.add_event", icon="ADD")
        if chosen_event() is None:
            if not shown.is_editable:
                paragraph(layout, context, f"Events are added in {shown.graph.format.name}.")
            return
        row.operator("flowgraph.remove_event", text="", icon="REMOVE")
        layout.template_list("FLOWGRAPH_UL_events", "", rows, "events", rows, "event", rows=3)
        is_fixed = shown.live or not shown.is_editable
        if not is_fixed:
            layout.prop(rows.events[rows.event], "label")
        for argument in rows.arguments:
            row = layout.row(align=True)
            if is_fixed:
                row.label(text=argument.name, translate=False)
                row.prop(argument, "text", text="")
                continue
            for name in ("label", "type", "initial"):
                row.prop(argument, name, text="")
            row.operator("flowgraph.remove_event_value", text="", icon="X").socket = argument.socket
        if rows.fault:
            paragraph(layout, context, rows.fault, "ERROR")
        layout.operator("flowgraph.send_event" if is_fixed else "flowgraph.add_event_value")


class EditorLogPanel(ClosedPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_log", "Log"

    def fill(self, layout: Any, context: Any, _shown: EditorState) -> None:
        log(layout, context)


class ProfilePanel(ClosedPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_editor_profile", "Profile"

    def fill(self, layout: Any, context: Any, shown: EditorState) -> None:
        layout.prop(debugging.settings(), "profile", toggle=True, icon="SORTTIME")
        profile = shown.last.profile if shown.last else None
        if not (profile and profile.frames):
            paragraph(layout, context, "Turn on Measure and play, to find the slowest nodes.")
            return
        paragraph(layout, context, f"Milliseconds in all, over {profile.frames:,} frames.")
        for title, times in (("Handlers", profile.handlers), ("Nodes", profile.nodes)):
            column = layout.column(align=True)
            column.label(text=title)
            for node, seconds in nlargest(ROWS, times.items(), key=lambda each: each[1]):
                row = column.split(factor=0.25, align=True)
                row.label(text=f"{1000 * seconds:,.2f}")
                link(row, shown.uid, node, shown.names.caption(node))


CLASSES = (
    ValueList,
    EventList,
    VariablesPanel,
    WatchPanel,
    PendingPanel,
    EventPanel,
    EditorLogPanel,
    ProfilePanel,
)
