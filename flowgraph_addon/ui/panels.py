"""The Flowgraph tab of the 3D viewport's sidebar."""

import textwrap
from typing import Any

import bpy

from ...core import Diagnostic
from ...core.diagnostics import printable
from ..io.stored import assets_in
from ..playback import control, viewport
from . import bake
from .settings import chosen_asset

ICONS = {"error": "CANCEL", "warning": "ERROR", "info": "INFO"}
LOG_LINES, DIAGNOSTICS = 12, 20


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """Labels do not wrap by themselves."""
    room = context.region.width / context.preferences.system.ui_scale - (
        55 if icon == "NONE" else 80
    )
    column = layout.column(align=True)
    column.scale_y = 0.8
    lines = textwrap.wrap(printable(text), max(int(room / 6.4), 10), max_lines=14, placeholder="…")
    for position, line in enumerate(lines):
        shown = "BLANK1" if position and icon != "NONE" else icon
        column.label(text=line, icon=shown, translate=False)


def diagnostics_of(collection: Any) -> list[Diagnostic]:
    played = control.last.diagnostics(collection.session_uid) if control.last else ()
    found = dict.fromkeys([*played, *collection.flowgraph.diagnostics()])
    return sorted(found, key=lambda each: each.severity != "error")


class SidebarPanel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Flowgraph"
    layout: Any


class AssetPanel(SidebarPanel):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(assets_in(context.scene))


class PlayPanel(SidebarPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_play", "Play"

    def draw(self, context: Any) -> None:
        layout, assets, play = self.layout, assets_in(context.scene), viewport.play
        if not assets:
            paragraph(layout, context, "Import a glTF file that has a behaviour graph.")
            layout.operator("import_scene.gltf", text="Import glTF", icon="IMPORT")
            return
        row = layout.row(align=True)
        row.scale_y = 1.5
        if play and not play.is_paused:
            row.operator("flowgraph.pause", icon="PAUSE")
        else:
            row.operator("flowgraph.play", icon="PLAY")
        row.operator("flowgraph.stop", icon="SNAP_FACE")
        row = layout.row(align=True)
        row.operator("flowgraph.step", icon="FRAME_NEXT")
        row.operator("flowgraph.restart", icon="FILE_REFRESH")
        if play and not play.session.is_running:
            paragraph(layout, context, "The graph was stopped. See Diagnostics.", "CANCEL")
        elif play and play.is_paused:
            paragraph(layout, context, f"Paused at {play.session.time:.3f} s")
        elif play:
            paragraph(layout, context, f"{'Recording' if play.records else 'Playing'}. Esc stops.")
        column = layout.column()
        column.enabled = play is None
        for collection in assets:
            self._draw_asset(column, collection)

    @staticmethod
    def _draw_asset(layout: Any, collection: Any) -> None:
        stored, row = collection.flowgraph, layout.row()
        row.prop(stored, "enabled", text=collection.name, translate=False)
        if any(each.severity == "error" for each in diagnostics_of(collection)):
            row.label(icon=ICONS["error"])
        if stored.graph_count() > 1 or stored.graph:
            layout.prop(stored, "graph")


class TimelinePanel(AssetPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_timeline", "Timeline"

    def draw(self, context: Any) -> None:
        layout, settings, stored = self.layout, context.scene.flowgraph, chosen_asset(context)
        layout.prop(settings, "follow_timeline")
        if len(assets_in(context.scene)) > 1:
            paragraph(layout, context, f"Takes of {stored.id_data.name}, by the active object")
        if stored.takes:
            layout.template_list(
                "UI_UL_list", "flowgraph_takes", stored, "takes", stored, "take", rows=2
            )
            layout.prop(stored, "use_take")
        row = layout.row(align=True)
        recording = bool(viewport.play and viewport.play.records)
        row.operator("flowgraph.play", text="Record", icon="REC", depress=recording).record = True
        row.operator("flowgraph.load_take", text="", icon="FILEBROWSER")
        row.operator("flowgraph.save_take", text="", icon="FILE_TICK")
        row.operator("flowgraph.remove_take", text="", icon="TRASH")
        if bake.progress is None:
            layout.operator("flowgraph.bake", icon="KEYINGSET")
        else:
            layout.progress(factor=bake.progress, text=f"Baking: {bake.progress:.0%}")
        column = layout.column(align=True)
        column.enabled = viewport.play is None
        column.prop(settings, "seed")
        column.prop(settings, "rate")


class LogPanel(AssetPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_log", "Log"

    def draw(self, context: Any) -> None:
        session = control.last
        if not (session and session.log):
            paragraph(self.layout, context, "What the graph logs or sends appears here.")
            return
        for line in list(session.log)[-LOG_LINES:]:
            source = f"{line.asset}: " if len(session.actors) > 1 else ""
            text = f"{line.time:.2f}  {source}{line.text}"
            paragraph(self.layout, context, text)


class DiagnosticsPanel(AssetPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_diagnostics", "Diagnostics"

    def draw(self, context: Any) -> None:
        layout, assets = self.layout, assets_in(context.scene)
        for collection in assets:
            if len(assets) > 1:
                layout.label(text=collection.name, icon="OUTLINER_COLLECTION", translate=False)
            found = diagnostics_of(collection)
            repairs = [each for each in found if each.code.startswith("repair-")]
            faults = [each for each in found if not each.code.startswith("repair-")]
            if not faults:
                paragraph(layout, context, "The graph can play.", "CHECKMARK")
            self._list(layout, context, faults)
            if repairs:
                header, body = layout.panel(f"repairs{collection.session_uid}", default_closed=True)
                header.label(text=f"Repaired for Play ({len(repairs)})")
                if body:
                    self._list(body, context, repairs)

    @staticmethod
    def _list(layout: Any, context: Any, found: list[Diagnostic]) -> None:
        for each in found[:DIAGNOSTICS]:
            place = each.location.removeprefix("/extensions/KHR_interactivity/")
            paragraph(layout, context, f"{each.message} {place}", ICONS[each.severity])
        if len(found) > DIAGNOSTICS:
            paragraph(layout, context, f"And {len(found) - DIAGNOSTICS} more.")


CLASSES = (PlayPanel, TimelinePanel, LogPanel, DiagnosticsPanel)
