"""The Flowgraph tab of the 3D viewport's sidebar."""

import re
from contextlib import suppress

import bpy
from bpy.types import Context, Scene, UILayout

from ...core import ALL_GRAPHS, Diagnostic, FlowgraphError
from ..compiling.followers import Followers
from ..compiling.overview import Overview, OverviewReader, follow_edits_of
from ..compiling.program import Program
from ..compiling.program_sources import ProgramSource, listed_sources
from ..nodes.behaviour_panel import draw_behaviours
from ..nodes.typed_api import active_object, given
from ..playback import current_session, debugging, viewport
from ..storage import body_records
from . import bake
from .flags import ABOUT
from .settings import chosen_source, settings_in
from .transport import is_recording
from .widgets import ICONS, last_click, log, paragraph, remark

DIAGNOSTICS = 20
AT_NODE = re.compile(r"graphs/(\d+)/nodes/(\d+)")
AT_MEMBER = re.compile(r"(/\w+)/(\d+)")


class SceneFindings:
    """What is known about a scene's programs, for one redraw of a panel."""

    def __init__(self, scene: Scene) -> None:
        self._reader, self._session = OverviewReader(scene), current_session.state.session
        playing = (each.program for each in self._session.assets) if self._session else ()
        self._playing = {(each.uid, each.instance): each for each in playing}
        last = current_session.state.last
        self._played = last.diagnostics_by_uid() if last else {}

    def diagnostics(self, source: ProgramSource) -> list[Diagnostic]:
        """Return what is wrong with a program, and what its last run has found, errors first."""
        found = dict.fromkeys(
            [*self._played.get(source.uid, ()), *self.overview(source).diagnostics]
        )
        return sorted(found, key=lambda each: each.severity != "error")

    def overview(self, source: ProgramSource) -> Overview:
        """Return a program's overview. A playing one gives its own, as the scene is posed."""
        if program := self._playing.get((source.uid, source.instance)):
            return Overview(program.diagnostics, program.followers, program)
        is_refused = self._session and source.uid in self._session.refused
        return Overview([], Followers()) if is_refused else self._reader.of(source)


def _locate(program: Program | None, location: str) -> tuple[int | str | None, str]:
    """Return the node that a location lies in, as `link` takes it, and what to say of the place."""
    place = location.removeprefix("/extensions/KHR_interactivity/")
    if program is None:
        return None, place
    if program.compiled and program.compiled.path_at(location):
        return location, ""  # A faulty node of a tree has no graph node.
    if program.graph_index != ALL_GRAPHS and (at := AT_NODE.match(place)):
        return int(at[2]) if int(at[1]) == program.graph_index else None, place
    if at := AT_MEMBER.fullmatch(location):
        name = dict(enumerate(program.model.names.get(at[1], ()))).get(int(at[2]))
        return None, f"Concerns: {name}." if name else place
    graph = None
    with suppress(FlowgraphError):
        graph = program.asset.graph(program.graph_index)
    sources = ((i, each.source) for i, each in enumerate(graph.nodes if graph else ()))
    node = next((i for i, s in sources if s and f"{location}/".startswith(f"{s.location}/")), None)
    # No file of the user's has the extensions that hold what Flowgraph itself has put together.
    is_ours = location.startswith("/extensions/FLOWGRAPH_")
    return node, "" if node is not None or is_ours else place


class SidebarPanel(bpy.types.Panel):
    """The base of the panels in the 3D viewport's Flowgraph tab."""

    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Flowgraph"
    layout: UILayout


class AssetPanel(SidebarPanel):
    """The base of the panels that appear only in a scene with a graph."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(listed_sources(given(context.scene)))


class TransportPanel(SidebarPanel):
    """The Play, Pause, Step, Restart and Stop buttons, and a switch for each program."""

    bl_idname, bl_label = "FLOWGRAPH_PT_play", "Play"

    def draw(self, context: Context) -> None:
        scene = given(context.scene)
        layout, assets, play = self.layout, listed_sources(scene), viewport.state.play
        if not assets:
            paragraph(layout, context, "Nothing to play yet. Use Add Behaviour below, or:")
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
        column.enabled, findings = play is None, SceneFindings(scene)
        for source in {each.uid: each for each in assets}.values():
            self._draw_source(column, source, findings)

    @staticmethod
    def _draw_source(layout: UILayout, source: ProgramSource, findings: SceneFindings) -> None:
        stored, row = source.stored, layout.row()
        name = source.holder.name if stored else "Behaviours"
        row.prop(source.settings, "enabled", text=name, translate=False)
        if any(each.severity == "error" for each in findings.diagnostics(source)):
            row.label(icon="CANCEL")
        if stored and (stored.graph_count() > 1 or stored.graph):
            row = layout.row()
            row.enabled = stored.chosen_graph != ALL_GRAPHS
            row.prop(stored, "graph")
        if stored and stored.can_play_all:
            layout.prop(stored, "all_graphs")


class SharePanel(AssetPanel):
    """The ways to see the scene in a web browser."""

    bl_idname, bl_label = "FLOWGRAPH_PT_share", "Share"

    def draw(self, _context: Context) -> None:
        column = self.layout.column(align=True)
        column.operator("flowgraph.preview_in_browser", icon="URL")
        column.operator("flowgraph.save_page", icon="EXPORT")


class TimelinePanel(AssetPanel):
    """Following the timeline, takes and baking."""

    bl_idname, bl_label = "FLOWGRAPH_PT_timeline", "Timeline"

    def draw(self, context: Context) -> None:
        scene = given(context.scene)
        layout, settings, source = self.layout, settings_in(scene), chosen_source(context)
        assert source
        stored = source.takes(scene)
        layout.prop(settings, "follow_timeline")
        if len(listed_sources(scene)) > 1:
            paragraph(layout, context, f"Takes of {source.name}, by the active object")
        if stored.takes:
            layout.template_list(
                "UI_UL_list", "flowgraph_takes", stored, "takes", stored, "take", rows=2
            )
            layout.prop(stored, "use_take")
        row = layout.row(align=True)
        record = row.operator("flowgraph.play", text="Record", icon="REC", depress=is_recording())
        given(record).record = True
        row.operator("flowgraph.load_take", text="", icon="FILEBROWSER")
        row.operator("flowgraph.save_take", text="", icon="FILE_TICK")
        row.operator("flowgraph.remove_take", text="", icon="TRASH")
        if bake.state.progress is None:
            row = layout.row(align=True)
            row.operator("flowgraph.bake", icon="KEYINGSET")
            row.operator("flowgraph.remove_bake", text="", icon="TRASH")
        else:
            layout.progress(factor=bake.state.progress, text=f"Baking: {bake.state.progress:.0%}")
        column = layout.column(align=True)
        column.enabled = viewport.state.play is None
        column.prop(settings, "seed")
        column.prop(settings, "rate")


class DebugPanel(AssetPanel):
    """What the last click did, the ways into the editor, and the speed of Play."""

    bl_idname, bl_label = "FLOWGRAPH_PT_debug", "Graph"

    def draw(self, context: Context) -> None:
        last_click(self.layout, context)
        column = self.layout.column(align=True)
        column.operator("flowgraph.open_editor", icon="NODETREE")
        column.operator("flowgraph.find_object", icon="OBJECT_DATA")
        column.operator("flowgraph.edit_bindings", icon="LINKED")
        column.operator("flowgraph.attach_graph", icon="APPEND_BLEND")
        self.layout.prop(debugging.settings(), "speed", slider=True)


class ObjectPanel(SidebarPanel):
    """The active object's behaviours and flags."""

    bl_idname, bl_label = "FLOWGRAPH_PT_object", "Object"

    def draw(self, context: Context) -> None:
        draw_object(self.layout, context)


def draw_object(layout: UILayout, context: Context) -> None:
    """Draw the active object's behaviours and flags."""
    active, scene = active_object(context), given(context.scene)
    if active is None:
        paragraph(layout, context, "Select an object to give it a behaviour.")
        return
    layout.label(text=active.name, icon="OBJECT_DATA", translate=False)
    draw_behaviours(layout, context, active)
    follow_edits_of(active)
    findings = SceneFindings(scene)
    for source in listed_sources(scene):
        followers = findings.overview(source).followers
        if what := followers.left_out.get(active.session_uid):
            paragraph(layout, context, f"A file cannot have {what}, so Play does without.", "INFO")
        if name := followers.unfollowed.get(active.session_uid):
            why = "A file has no constraints, drivers or modifiers. Parent one to the other."
            paragraph(layout, context, f"In Play it does not follow {name}. {why}", "INFO")
    row = layout.row(align=True)
    for flag in ABOUT:
        row.prop(active, f"flowgraph_{flag}", toggle=True)
    if active.rigid_body:
        layout.prop(active, body_records.TRIGGER)


class TriggerPanel(bpy.types.Panel):
    """Trigger, among Blender's own Rigid Body settings."""

    bl_idname, bl_label = "FLOWGRAPH_PT_trigger", "Flowgraph"
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "physics"
    bl_parent_id = "PHYSICS_PT_rigid_body"

    def draw(self, context: Context) -> None:
        layout = given(self.layout)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(context.object, body_records.TRIGGER)


class LogPanel(AssetPanel):
    """What the graphs have logged or sent."""

    bl_idname, bl_label = "FLOWGRAPH_PT_log", "Log"

    def draw(self, context: Context) -> None:
        log(self.layout, context)


class DiagnosticsPanel(AssetPanel):
    """The faults of each program, and the repairs that let it play."""

    bl_idname, bl_label = "FLOWGRAPH_PT_diagnostics", "Diagnostics"

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, given(context.scene)
        sources = {each.uid: each for each in listed_sources(scene)}.values()
        findings = SceneFindings(scene)
        for source in sources:
            if len(sources) > 1:
                layout.label(text=source.name, icon="OUTLINER_COLLECTION", translate=False)
            found, program = findings.diagnostics(source), findings.overview(source).program
            repairs = [each for each in found if each.code.startswith("repair-")]
            faults = [each for each in found if not each.code.startswith("repair-")]
            if not faults:
                paragraph(layout, context, "The graph can play.", "CHECKMARK")
            self._list(layout, context, source.uid, program, faults)
            if repairs:
                header, body = layout.panel(f"repairs{source.uid}", default_closed=True)
                header.label(text=f"Repaired for Play ({len(repairs)})")
                if body:
                    self._list(body, context, source.uid, program, repairs)

    @staticmethod
    def _list(
        layout: UILayout,
        context: Context,
        uid: int,
        program: Program | None,
        found: list[Diagnostic],
    ) -> None:
        for each in found[:DIAGNOSTICS]:
            node, place = _locate(program, each.location)
            remark(layout, context, f"{each.message} {place}", uid, node, ICONS[each.severity])
        if len(found) > DIAGNOSTICS:
            paragraph(layout, context, f"And {len(found) - DIAGNOSTICS} more.")


CLASSES = (
    TransportPanel,
    SharePanel,
    ObjectPanel,
    TriggerPanel,
    DebugPanel,
    TimelinePanel,
    LogPanel,
    DiagnosticsPanel,
)
