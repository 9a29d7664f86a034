"""Flowlab's behaviours on objects: pasting, copying, and an object's type."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from ....core import FlowgraphError
from ....core.diagnostics import printable
from ....core.json_text import read_json
from ...playback import viewport
from ...ui.panels import SidebarPanel
from ...ui.settings import SceneSettings
from ...ui.widgets import paragraph
from . import levels

NOT_COPIED = "The clipboard has no Flowlab behaviours. Select them in Flowlab, and copy them first."


RATES = [
    (str(rate), f"{rate} Hz", f"Step {rate} times a second, as a Flowlab game at {rate} fps", rate)
    for rate in (60, 30)
]


class ObjectOperator(bpy.types.Operator):
    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select an object first")
        return context.view_layer.objects.active is not None


class TypeOperator(bpy.types.Operator):
    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("The active object has no Flowlab behaviours")
        return _type_of(context) is not None


def paste(operator: Any, context: Any, text: str | bytes, if_not_json: str = "") -> Any:
    active = context.view_layer.objects.active
    if active is None:
        operator.report({"ERROR"}, "Select the object that is to get the behaviours")
        return {"CANCELLED"}
    _stop()
    objects = list(dict.fromkeys([active, *context.view_layer.objects.selected]))
    try:
        name = levels.paste(context.scene, objects, text)
    except FlowgraphError as fault:
        first = fault.diagnostics[0]
        why = if_not_json if if_not_json and first.code == "not-json" else first.plain_text()
        operator.report({"ERROR"}, f"Nothing was pasted. {why}")
        return {"CANCELLED"}
    count = sum(each.flowgraph_type == name for each in context.scene.objects)
    holders = "1 object has" if count == 1 else f"{count} objects have"
    operator.report({"INFO"}, printable(f"{holders} the behaviours of the type {name}"))
    return {"FINISHED"}


class Paste(ObjectOperator):
    """Give the selected objects the behaviours copied in Flowlab, in place of their type's"""

    bl_idname, bl_label = "flowgraph.paste_flowlab", "Paste Behaviours"
    bl_options = {"UNDO"}  # noqa: RUF012

    def execute(self, context: Any) -> Any:
        return paste(self, context, context.window_manager.clipboard, NOT_COPIED)


class Open(ObjectOperator, ImportHelper):  # type: ignore[misc]
    """Give the selected objects the behaviours in a file that holds what Flowlab copied"""

    bl_idname, bl_label = "flowgraph.open_flowlab", "Open Behaviours"
    bl_options = {"UNDO"}  # noqa: RUF012

    filter_glob: StringProperty(default="*.json;*.txt", options={"HIDDEN"})
    filepath: StringProperty(
        name="File Path", description="The file that has the behaviours", subtype="FILE_PATH"
    )

    def execute(self, context: Any) -> Any:
        try:
            return paste(self, context, read_json(self.filepath))
        except FlowgraphError as fault:
            self.report({"ERROR"}, fault.diagnostics[0].plain_text())
            return {"CANCELLED"}


class Copy(TypeOperator):
    """Put the type's behaviours on the clipboard, as they came, for Flowlab's Import"""

    bl_idname, bl_label = "flowgraph.copy_flowlab", "Copy Behaviours"

    def execute(self, context: Any) -> Any:
        from ....core.formats.flowlab.payload import payload_text

        context.window_manager.clipboard = payload_text(_type_of(context)["payload"])
        return {"FINISHED"}


class Remove(TypeOperator):
    """Delete the type, and so take its behaviours from all its objects"""

    bl_idname, bl_label = "flowgraph.remove_flowlab", "Remove Type"
    bl_options = {"UNDO"}  # noqa: RUF012

    def execute(self, context: Any) -> Any:
        _stop()
        levels.remove(context.scene, _type_of(context)["name"])
        return {"FINISHED"}


class FlowlabPanel(SidebarPanel):
    bl_idname, bl_label = "FLOWGRAPH_PT_flowlab", "Flowlab"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout, active = self.layout, context.view_layer.objects.active
        if active is None:
            paragraph(layout, context, "Copy behaviours in Flowlab, and select an object for them.")
            return
        row = layout.row(align=True)
        row.operator("flowgraph.paste_flowlab", text="Paste", icon="PASTEDOWN")
        row.operator("flowgraph.open_flowlab", text="", icon="FILEBROWSER")
        row.operator("flowgraph.copy_flowlab", text="", icon="COPYDOWN")
        row.operator("flowgraph.remove_flowlab", text="", icon="TRASH")
        if not _type_of(context):
            paragraph(
                layout, context, f"Copy behaviours in Flowlab, and paste them on {active.name}."
            )
        column = layout.column()
        column.enabled = viewport.state.play is None
        if levels.types_in(context.scene):
            column.prop(active, "flowgraph_type")
        if _type_of(context):
            column.prop(active, "flowgraph_parent_type")
            column.prop(active, "flowgraph_runs_while_paused")
        if levels.types_in(context.scene):
            column.row().prop(context.scene.flowgraph, "flowlab_rate", expand=True)


def _stop() -> None:
    if viewport.state.play:
        viewport.stop()


def _type_of(context: Any) -> Any:
    active = context.view_layer.objects.active
    return levels.types_in(context.scene).get(active.flowgraph_type) if active else None


def _own(block: Any) -> Any:
    return levels.types_in(bpy.context.scene).get(block.flowgraph_type, {})


def _parent(name: str) -> str:
    types = levels.types_in(bpy.context.scene)
    index = types.get(name, {}).get("parent")
    return "" if index is None else str(list(types)[index])


def _possible_parents(block: Any, context: Any, _text: str = "") -> list[str]:
    """Neither the type itself, nor one below it."""

    def is_below(name: str) -> bool:
        return bool(name) and (name == block.flowgraph_type or is_below(_parent(name)))

    return [name for name in levels.types_in(context.scene) if not is_below(name)]


def _set_parent(block: Any, name: str) -> None:
    if _own(block) and name in ("", *_possible_parents(block, bpy.context)):
        levels.change(bpy.context.scene, block.flowgraph_type, parent=name)


def _set_unpaused(block: Any, is_on: bool) -> None:
    if _own(block):
        levels.change(bpy.context.scene, block.flowgraph_type, runsWhilePaused=is_on)


def _rate(settings: Any) -> int:
    return int(settings.rate)


def properties() -> list[tuple[Any, str, Any]]:
    own = StringProperty(
        name="Type",
        description="The Flowlab behaviours that the object runs, with a state of its own",
        search=lambda _block, context, _text: list(levels.types_in(context.scene)),
        options=set(),
    )
    parent = StringProperty(
        name="Parent",
        description="Another type, whose behaviours this type runs before its own",
        get=lambda block: _parent(block.flowgraph_type),
        set=_set_parent,
        search=_possible_parents,
        options=set(),
    )
    unpaused = BoolProperty(
        name="Runs While Paused",
        description="Keep this type's behaviours going after Pause Game",
        get=lambda block: bool(_own(block).get("runsWhilePaused")),
        set=_set_unpaused,
        options=set(),
    )
    rate = EnumProperty(
        name="Frame Rate",
        description="The Flowlab game's frame rate. It sets the scene's Steps per Second",
        items=RATES,
        get=_rate,
        set=lambda settings, rate: setattr(settings, "rate", rate),
        options=set(),
    )
    named = {"type": own, "parent_type": parent, "runs_while_paused": unpaused}
    on_objects = [(bpy.types.Object, f"flowgraph_{name}", each) for name, each in named.items()]
    return [*on_objects, (SceneSettings, "flowlab_rate", rate)]


CLASSES = (Paste, Open, Copy, Remove, FlowlabPanel)
