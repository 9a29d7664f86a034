"""The Check button, and its findings."""

import json
import re
from dataclasses import dataclass, field

import bpy
from bpy.props import IntProperty
from bpy.types import Context

from ...core.check.checker import Options
from ...core.check.reports.summaries import figures, sentence
from ...core.check.results import Finding, Result
from ...core.diagnostics import plural
from ...core.formats.gltf.read_only_properties import ROOT
from .. import checking, file_state
from ..compiling.objects import objects_for
from ..compiling.program_sources import sources_in
from ..nodes.typed_api import Status, button, given
from ..playback import current_session, takes, timeline, viewport
from ..playback.clock import Clock
from .panels import AssetPanel
from .settings import chosen_source, settings_in
from .transport import AssetOperator
from .widgets import ICONS, link, paragraph, select

SHOWN = 30
GRAPH_NODE = re.compile(rf"{ROOT}/graphs/\d+/nodes/(\d+)")


@dataclass
class CheckResults:
    """What the Check button found last."""

    by_asset: dict[int, Result] = field(default_factory=dict)
    """By the `session_uid` of the asset's collection."""


_results = file_state.part(CheckResults)


def _chosen_result(context: Context) -> Result | None:
    """Return what Check found in the program that the panels show, if it has run."""
    source = chosen_source(context)
    return _results.by_asset.get(source.uid) if source else None


def node_of(found: Finding) -> int | str | None:
    """Return a finding's node as Show Node takes it: a tree node's location, or else an index."""
    location = found.get("tree_node", found["location"])
    if location.startswith("/behaviours/"):
        return location
    match = GRAPH_NODE.match(location)
    return int(match[1]) if match and "file" not in found else None


class CheckOperator(AssetOperator):
    """Validate the graphs, look for mistakes, and search their runs for faults"""

    bl_idname, bl_label = "flowgraph.check", "Check"

    def execute(self, context: Context) -> Status:
        viewport.stop_if_playing()
        _results.by_asset.clear()
        scene = given(context.scene)
        options = Options(settings_in(scene).seed)
        for source in {each.uid: each for each in sources_in(scene)}.values():
            result = checking.check_source(source, scene, options)
            result["diagnostics"].sort(key=lambda each: each["code"].startswith("repair-"))
            _results.by_asset[source.uid] = result
        timeline.follow(scene)
        count = sum(len(each["diagnostics"]) for each in _results.by_asset.values())
        self.report({"INFO"}, plural(count, "finding"))
        return {"FINISHED"}


class FindingOperator(bpy.types.Operator):
    """The base of the operators that act on one finding, given by its index."""

    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    index: IntProperty(min=0)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _chosen_result(context) is not None

    def finding(self, context: Context) -> Finding:
        result = _chosen_result(context)
        assert result
        found: Finding = result["diagnostics"][self.index]
        return found


class SelectFinding(FindingOperator):
    """Select the objects that this finding concerns"""

    bl_idname, bl_label = "flowgraph.select_finding", "Select"

    def execute(self, context: Context) -> Status:
        pointers = [each["pointer"] for each in self.finding(context)["objects"]]
        source, scene = chosen_source(context), given(context.scene)
        assert source
        scene_map = current_session.program_of(source, scene).scene_map
        return select(self, context, objects_for(pointers, scene_map, scene))


class ReplayFinding(FindingOperator):
    """Add the run that found this as a take, and go to the moment on the timeline"""

    bl_idname, bl_label = "flowgraph.replay_finding", "Replay"

    def execute(self, context: Context) -> Status:
        found, scene = self.finding(context), given(context.scene)
        scenario, source = found["scenario"], chosen_source(context)
        assert source
        takes.load(source, scene, found["code"], json.dumps(scenario).encode())
        settings_in(scene).follow_timeline = True
        clock = Clock.of(scene)
        scene.frame_set(clock.playhead(clock.frame(scenario.get("seconds", 0))))
        return {"FINISHED"}


class CheckPanel(AssetPanel):
    """The Check button, and a box for each finding."""

    bl_idname, bl_label = "FLOWGRAPH_PT_check", "Check"

    def draw(self, context: Context) -> None:
        layout, result = self.layout, _chosen_result(context)
        source = chosen_source(context)
        layout.operator("flowgraph.check", icon="VIEWZOOM")
        if result is None:
            paragraph(layout, context, "Check before you export, to find mistakes in the graph.")
            return
        if len(_results.by_asset) > 1:
            paragraph(layout, context, f"Findings of {result['path']}, by the active object")
        if not result["diagnostics"]:
            paragraph(layout, context, "Nothing found.", "CHECKMARK")
        for index, found in enumerate(result["diagnostics"][:SHOWN]):
            box = layout.box()
            paragraph(
                box, context, f"{sentence(found)} {found['advice']}", ICONS[found["severity"]]
            )
            row = box.row(align=True)
            if source and (node := node_of(found)) is not None:
                link(row, source.uid, node, "Show Node", icon="NODE")
            if any("/graphs/" not in each["pointer"] for each in found["objects"]):
                button(row, "flowgraph.select_finding", icon="RESTRICT_SELECT_OFF", index=index)
            if "scenario" in found:
                button(row, "flowgraph.replay_finding", icon="TIME", index=index)
        if len(result["diagnostics"]) > SHOWN:
            paragraph(layout, context, f"And {len(result['diagnostics']) - SHOWN} more.")
        for line in figures(result):
            paragraph(layout, context, line)


CLASSES = (CheckOperator, SelectFinding, ReplayFinding, CheckPanel)
