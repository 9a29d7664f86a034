"""The editor's sidebar: pending work, the form for events, the log and the profile."""

from heapq import nlargest

import bpy
from bpy.types import Context, UILayout

from ..nodes.typed_api import Icon
from ..playback import debugging
from ..ui.widgets import link, log, paragraph, remark
from .debug_model import DebugModel
from .editor_state import EditorState
from .lists import chosen_event, lists
from .panels import EditorPanel
from .rows import EventRow
from .value_panels import ModelPanel

ROWS = 8
PENDING_ICONS: dict[str, Icon] = {
    "delay": "TIME",
    "interpolation": "IPO_EASE_IN_OUT",
    "animation": "ACTION",
}


class ClosedPanel(EditorPanel):
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012


class PendingPanel(ClosedPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_pending", "Pending", 17

    def fill(self, layout: UILayout, context: Context, shown: EditorState) -> None:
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
        self,
        _c: Context,
        layout: UILayout,
        _d: object,
        item: EventRow,
        _i: int,
        _a: object,
        _p: str,
    ) -> None:
        layout.label(text=item.name, translate=False)


class SendEventPanel(ModelPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_event", "Send Event", 18

    def fill_from(
        self, layout: UILayout, context: Context, shown: EditorState, model: DebugModel
    ) -> None:
        rows = lists()
        if chosen_event() is None:
            paragraph(layout, context, "There are no custom events.")
            return
        layout.template_list(EventList.bl_idname, "", rows, "events", rows, "event", rows=3)
        for argument in rows.arguments:
            row = layout.row(align=True)
            row.label(text=argument.name, translate=False)
            row.prop(argument, "text", text="")
        layout.operator("flowgraph.send_event")


class EditorLogPanel(ClosedPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_log", "Log", 19

    def fill(self, layout: UILayout, context: Context, shown: EditorState) -> None:
        log(layout, context)


class ProfilePanel(ClosedPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_editor_profile", "Profile", 20

    def fill(self, layout: UILayout, context: Context, shown: EditorState) -> None:
        layout.prop(debugging.settings(), "profile", toggle=True, icon="SORTTIME")
        profile, model = shown.last.profile if shown.last else None, shown.model
        if not (profile and profile.frames and model):
            paragraph(layout, context, "Turn on Measure and play, to find the slowest nodes.")
            return
        paragraph(layout, context, f"Milliseconds in all, over {profile.frames:,} frames.")
        for title, times in (("Handlers", profile.handlers), ("Nodes", profile.nodes)):
            column, totals = layout.column(align=True), model.sources.summed(times)
            column.label(text=title)
            for node, seconds in nlargest(ROWS, totals.items(), key=lambda each: each[1]):
                row = column.split(factor=0.25, align=True)
                row.label(text=f"{1000 * seconds:,.2f}")
                link(row, shown.uid, node, shown.caption(node))


CLASSES = (EventList, PendingPanel, SendEventPanel, EditorLogPanel, ProfilePanel)
