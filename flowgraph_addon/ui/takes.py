"""Loading, saving and removing takes."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...core import FlowgraphError
from ...core.json_text import read_json
from ..compiling.program_sources import ProgramSource
from ..playback import takes
from .settings import chosen_source
from .transport import AssetOperator


def _source(context: bpy.types.Context) -> ProgramSource:
    source = chosen_source(context)
    assert source
    return source


class TakeOperator(bpy.types.Operator):
    """An operator on the chosen take."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Record or load a take first")
        source = chosen_source(context)
        return bool(source and source.takes(context.scene).chosen_take())


class LoadTake(AssetOperator, ImportHelper):  # type: ignore[misc]
    """Add a scenario file as a take"""

    bl_idname, bl_label = "flowgraph.load_take", "Load Take"
    bl_options = {"UNDO"}  # noqa: RUF012

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def execute(self, context: Any) -> Any:
        path = Path(bpy.path.abspath(self.properties.filepath))
        try:
            takes.load(_source(context), context.scene, path.stem, read_json(path))
        except FlowgraphError as fault:
            self.report({"ERROR"}, f"No take was loaded. {fault.diagnostics[0].plain_text()}")
            return {"CANCELLED"}
        return {"FINISHED"}


class SaveTake(TakeOperator, ExportHelper):  # type: ignore[misc]
    """Save the take as a scenario file, for `flowgraph run --scenario`"""

    bl_idname, bl_label = "flowgraph.save_take", "Save Take"
    filename_ext = ".json"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def execute(self, context: Any) -> Any:
        take = _source(context).takes(context.scene).chosen_take()
        assert take
        try:
            Path(bpy.path.abspath(self.properties.filepath)).write_bytes(take.scenario.encode())
        except OSError as why:
            self.report({"ERROR"}, f"The take was not saved: {why.strerror}")
            return {"CANCELLED"}
        return {"FINISHED"}


class RemoveTake(TakeOperator):
    """Remove the take from the file"""

    bl_idname, bl_label = "flowgraph.remove_take", "Remove Take"
    bl_options = {"UNDO"}  # noqa: RUF012

    def execute(self, context: Any) -> Any:
        stored = _source(context).takes(context.scene)
        stored.takes.remove(stored.take)
        stored.take = max(stored.take - 1, 0)
        return {"FINISHED"}


CLASSES = (LoadTake, SaveTake, RemoveTake)
