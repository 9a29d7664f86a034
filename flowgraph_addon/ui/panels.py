"""The Flowgraph tab of the 3D viewport's sidebar."""

import re
from typing import Any

import bpy

from ...core import Diagnostic
from ..compiling import missing_targets
from ..playback import current_session, viewport
from ..storage.stored import assets_in
from . import bake
from .flags import ABOUT
from .settings import chosen_asset
from .widgets import ICONS, last_click, log, paragraph, remark

DIAGNOSTICS = 20
AT_NODE = re.compile(r"graphs/(\d+)/nodes/(\d+)")
AT_MEMBER = re.compile(r"(/\w+)/(\d+)")


def diagnostics_of(collection: Any) -> list[Diagnostic]:
    played = (
        current_session.state.last.diagnostics(collection.session_uid)
        if current_session.state.last
        else ()
    )
    own = collection.flowgraph.diagnostics()
    is_faulty = any(each.severity == "error" for each in own)
    lacking = () if is_faulty else missing_targets.lacking(collection.flowgraph)
    found = dict.fromkeys([*played, *own, *lacking])
    return sorted(found, key=lambda each: each.severity != "error")


def _name(stored: Any, collection: str, index: int) -> str:
    """What the file calls a node, a material or the like, if anything."""
    names = stored.load_source().scene.names.get(collection, ())
    return str(names[index] or "") if index < len(names) else ""


def _whereabouts(stored: Any, location: str) -> tuple[int | None, str]:
    """The node of the open graph that a location lies in, and what to say of the place."""
    place = location.removeprefix("/extensions/KHR_interactivity/")
    if at := AT_NODE.match(place):
        return int(at[2]) if int(at[1]) == stored.graph else None, place
    if (at := AT_MEMBER.fullmatch(location)) and (name := _name(stored, at[1], int(at[2]))):
        return None, f"Concerns: {name}."
    graphs = stored.load_source().graphs[stored.graph :] if not stored.is_editable else []
    nodes = enumerate(graphs[0].nodes if graphs and graphs[0] else ())
    node = next(
        (i for i, n in nodes if n.source and f"{location}/".startswith(f"{n.source.location}/")),
        None,
    )
    # No file of the user's has the extensions that hold what Flowgraph itself has put together.
    is_ours = location.startswith("/extensions/FLOWGRAPH_")
    return node, "" if node is not None or is_ours else place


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
        layout, assets, play = self.layout, assets_in(context.scene), viewport.state.play
        if not assets:
            paragraph(layout, context, "This scene has no behaviour graph.")
            column = layout.column(align=True)
            column.operator("import_scene.gltf", text="Import glTF", icon="IMPORT")
            column.operator("flowgraph.new_graph", icon="ADD")
            column.operator("flowgraph.attach_graph", icon="APPEND_BLEND")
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
        recording = bool(viewport.state.play and viewport.state.play.records)
        row.operator("flowgraph.play", text="Record", icon="REC", depress=recording).record = True
        row.operator("flowgraph.load_take", text="", icon="FILEBROWSER")
        row.operator("flowgraph.save_take", text="", icon="FILE_TICK")
        row.operator("flowgraph.remove_take", text="", icon="TRASH")
        if bake.state.progress is None:
            layout.operator("flowgraph.bake", icon="KEYINGSET")
        else:
            layout.progress(factor=bake.state.progress, text=f"Baking: {bake.state.progress:.0%}")
        column = layout.column(align=True)
        column.enabled = viewport.state.play is None
        column.prop(settings, "seed")
        column.prop(settings, "rate")


class DebugPanel(AssetPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_debug", "Graph"

    def draw(self, context: Any) -> None:
        column = self.layout.column(align=True)
        column.operator("flowgraph.open_editor", icon="NODETREE")
        column.operator("flowgraph.find_object", icon="OBJECT_DATA")
        column.operator("flowgraph.edit_bindings", icon="LINKED")
        column.operator("flowgraph.attach_graph", icon="APPEND_BLEND")
        self.layout.prop(context.window_manager.flowgraph, "speed", slider=True)
        last_click(self.layout, context)


class ObjectPanel(SidebarPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_object", "Object"

    def draw(self, context: Any) -> None:
        draw_object(self.layout, context)


def draw_object(layout: Any, context: Any) -> None:
    active = context.view_layer.objects.active
    if active is None:
        paragraph(layout, context, "Select an object to give it a behaviour.")
        return
    layout.label(text=active.name, icon="OBJECT_DATA", translate=False)
    layout.operator_menu_enum("flowgraph.add_behaviour", "kind", icon="ADD")
    row = layout.row(align=True)
    for flag in ABOUT:
        row.prop(active, f"flowgraph_{flag}", toggle=True)


class LogPanel(AssetPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_log", "Log"

    def draw(self, context: Any) -> None:
        log(self.layout, context)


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
            self._list(layout, context, collection, faults)
            if repairs:
                header, body = layout.panel(f"repairs{collection.session_uid}", default_closed=True)
                header.label(text=f"Repaired for Play ({len(repairs)})")
                if body:
                    self._list(body, context, collection, repairs)

    @staticmethod
    def _list(layout: Any, context: Any, collection: Any, found: list[Diagnostic]) -> None:
        for each in found[:DIAGNOSTICS]:
            node, place = _whereabouts(collection.flowgraph, each.location)
            text, uid = f"{each.message} {place}", collection.session_uid
            remark(layout, context, text, uid, node, ICONS[each.severity])
        if len(found) > DIAGNOSTICS:
            paragraph(layout, context, f"And {len(found) - DIAGNOSTICS} more.")


CLASSES = (PlayPanel, DebugPanel, ObjectPanel, TimelinePanel, LogPanel, DiagnosticsPanel)
