"""Attach Graph, and the table of what an asset's graph is bound to."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty
from bpy.types import Context, Event, UILayout
from bpy_extras.io_utils import ImportHelper

from ...core import FlowgraphError, gc_pause
from ...core.diagnostics import printable
from ...core.formats import formats_in, open_asset
from ...core.scene.model import ANIMATIONS, NODES
from ..compiling.format_adapter import adapters_of
from ..compiling.lost_targets import named_by
from ..compiling.objects import PointerTargets
from ..compiling.overview import OverviewReader
from ..compiling.program_sources import ProgramSource
from ..importing import attaching
from ..importing.rebinding import rebind
from ..nodes.typed_api import Status, given
from ..playback import viewport
from ..storage.import_record import read_record
from ..storage.stored import StoredAsset, assets_in
from .settings import chosen_source


class AttachGraph(bpy.types.Operator, ImportHelper):  # type: ignore[misc]
    """Take the graph of a glTF or JSON file for this scene. Objects are bound by name"""

    bl_idname, bl_label = "flowgraph.attach_graph", "Attach Graph"
    bl_options = {"UNDO"}  # noqa: RUF012

    filter_glob: StringProperty(default="*.gltf;*.glb;*.json", options={"HIDDEN"})
    filepath: StringProperty(
        name="File Path", description="The file that has the graph", subtype="FILE_PATH"
    )

    def execute(self, context: Context) -> Status:
        with gc_pause.paused():
            return self._attach(context)

    def _attach(self, context: Context) -> Status:
        try:
            document, path = open_asset(self.filepath), Path(self.filepath)
            for adapter in adapters_of(each.traits for each in formats_in(document.json)):
                if result := adapter.attach_itself(self, context, path):
                    return result
            stored = attaching.attach(given(context.scene), path.stem, document)
        except FlowgraphError as fault:
            self.report({"ERROR"}, f"Nothing was attached. {fault.diagnostics[0].plain_text()}")
            return {"CANCELLED"}
        # This reads the graph against the scene's own objects, which Play then need not do.
        source = ProgramSource(stored.collection)
        found = OverviewReader(given(context.scene)).of(source).diagnostics
        if errors := [each for each in found if each.severity == "error"]:
            self.report({"WARNING"}, f"The attached graph has a fault. {errors[0].plain_text()}")
        elif self.options.is_invoke:
            operators: Any = bpy.ops
            operators.flowgraph.edit_bindings("INVOKE_DEFAULT", asset=stored.uid)
        return {"FINISHED"}


class BindingRow(bpy.types.PropertyGroup):
    """One name that a graph uses, with the data-block or bone chosen for it."""

    pointer: StringProperty()
    block: StringProperty(name="Bound To", description="What the graph acts on under this name")
    bone: StringProperty(name="Bone", description="A bone to use instead of the whole armature")


class BindingList(bpy.types.UIList):
    """The list in the Bindings dialog, with a search field for each name."""

    bl_idname = "FLOWGRAPH_UL_bindings"

    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        _data: object,
        item: BindingRow,
        _icon: int,
        _active_data: object,
        _active_property: str,
    ) -> None:
        kind, row = item.pointer.rpartition("/")[0], layout.split(factor=0.4)
        is_missing = not item.block and kind != ANIMATIONS
        note = " (keeps its own keys)" if not item.block and kind == ANIMATIONS else ""
        row.label(text=item.name + note, icon="ERROR" if is_missing else "BLANK1", translate=False)
        row = row.row(align=True)
        row.prop_search(
            item,
            "block",
            context.scene if kind == NODES else bpy.data,
            attaching.DATA[kind],
            text="",
        )
        if kind == NODES and (found := given(context.scene).objects.get(item.block)) and found.pose:
            row.prop_search(item, "bone", found.data, "bones", text="")


class EditBindings(bpy.types.Operator):
    """Choose which objects, materials, lights, cameras and Actions the graph acts on"""

    bl_idname, bl_label = "flowgraph.edit_bindings", "Bindings"
    bl_options = {"UNDO"}  # noqa: RUF012

    asset: IntProperty(options={"SKIP_SAVE", "HIDDEN"})
    rows: CollectionProperty(type=BindingRow, options={"SKIP_SAVE"})
    row: IntProperty(name="Name", description="What the graph calls it")

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("The scene has no imported or attached graph")
        return bool(assets_in(given(context.scene)))

    def invoke(self, context: Context, event: Event) -> Status:
        stored = self._stored(context)
        try:
            asset, record = stored.load_source(), read_record(stored)
        except FlowgraphError as fault:
            self.report({"ERROR"}, printable(fault.diagnostics[0].message))
            return {"CANCELLED"}
        blocks, names = PointerTargets(record), asset.scene.names
        for pointer in named_by(filter(None, asset.graphs), record):
            kind, _, index = pointer.rpartition("/")
            row, (block, bone) = self.rows.add(), blocks.at(pointer)
            is_there = block and (kind != NODES or block.name in given(context.scene).objects)
            row.name = printable(
                names[kind][int(index)] or f"{kind.rpartition('/')[2][:-1]} {index}"
            )
            row.pointer, row.block, row.bone = (
                pointer,
                block.name if block and is_there else "",
                bone,
            )
        return given(context.window_manager).invoke_props_dialog(self, width=520)

    def draw(self, context: Context) -> None:
        layout = given(self.layout)
        if not self.rows:
            layout.label(
                text="The graph names no object, material or Action. Nothing needs binding."
            )
            return
        layout.label(text="Bind each name in the graph to something in this scene.")
        layout.template_list("FLOWGRAPH_UL_bindings", "", self, "rows", self, "row", rows=10)

    def execute(self, context: Context) -> Status:
        viewport.stop_if_playing()
        stored = self._stored(context)
        blocks, choices = PointerTargets(read_record(stored)), []
        for row in self.rows:
            kind = row.pointer.rpartition("/")[0]
            block = getattr(bpy.data, attaching.DATA[kind]).get(row.block)
            bone = (
                row.bone
                if kind == NODES and block and block.pose and row.bone in block.pose.bones
                else ""
            )
            if (block, bone) != blocks.at(row.pointer):
                choices.append((row.pointer, block, bone))
        rebind(stored, choices)
        return {"FINISHED"}

    def _stored(self, context: Context) -> StoredAsset:
        """Return the asset that `asset` names, or the one that the panels show, or the first."""
        assets, chosen = assets_in(given(context.scene)), chosen_source(context)
        named = (
            each for each in assets if each.session_uid == (self.asset or (chosen and chosen.uid))
        )
        stored: StoredAsset = next(named, assets[0]).flowgraph
        return stored


CLASSES = (AttachGraph, BindingRow, BindingList, EditBindings)
