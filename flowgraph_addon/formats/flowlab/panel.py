"""Flowlab's behaviours on objects: pasting, copying, and an object's type."""

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Object, Operator
from bpy_extras.io_utils import ImportHelper

from ....core import FlowgraphError
from ....core.diagnostics import printable
from ....core.formats.gltf.document import Json
from ....core.json_text import read_json
from ...nodes.typed_api import Status, active_object, given, selected_objects
from ...playback import viewport
from ...ui.panels import SidebarPanel
from ...ui.settings import SceneSettings, settings_in
from ...ui.widgets import paragraph
from . import choice_panel, choice_properties, game_panel, levels, physics_panel

NOT_COPIED = "The clipboard has no Flowlab behaviours. Select them in Flowlab, and copy them first."


RATES = [
    (str(rate), f"{rate} Hz", f"Step {rate} times a second, as a Flowlab game at {rate} fps", rate)
    for rate in (60, 30)
]


class ObjectOperator(bpy.types.Operator):
    """The base of the operators that need an active object."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select an object first")
        return active_object(context) is not None


class TypeOperator(bpy.types.Operator):
    """The base of the operators that act on the active object's Flowlab type."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("The active object has no Flowlab behaviours")
        return _active_type(context) is not None


def paste(operator: Operator, context: Context, text: str | bytes, if_not_json: str = "") -> Status:
    """Give the selected objects some behaviours for an operator, and return its result.

    `if_not_json` replaces the parser's message for a text that is not JSON at all.
    """
    active = active_object(context)
    if active is None:
        operator.report({"ERROR"}, "Select the object that is to get the behaviours")
        return {"CANCELLED"}
    viewport.stop_if_playing()
    objects = list(dict.fromkeys([active, *selected_objects(context)]))
    try:
        name = levels.paste(given(context.scene), objects, text)
    except FlowgraphError as fault:
        first = fault.diagnostics[0]
        why = if_not_json if if_not_json and first.code == "not-json" else first.plain_text()
        operator.report({"ERROR"}, f"Nothing was pasted. {why}")
        return {"CANCELLED"}
    count = sum(levels.type_name(each) == name for each in given(context.scene).objects)
    holders = "1 object has" if count == 1 else f"{count} objects have"
    operator.report({"INFO"}, printable(f"{holders} the behaviours of the type {name}"))
    return {"FINISHED"}


class Paste(ObjectOperator):
    """Give the selected objects the behaviours copied in Flowlab, in place of their type's"""

    bl_idname, bl_label = "flowgraph.paste_flowlab", "Paste Behaviours"
    bl_options = {"UNDO"}  # noqa: RUF012

    def execute(self, context: Context) -> Status:
        return paste(self, context, given(context.window_manager).clipboard, NOT_COPIED)


class Open(ObjectOperator, ImportHelper):  # type: ignore[misc]
    """Give the selected objects the behaviours in a file that holds what Flowlab copied"""

    bl_idname, bl_label = "flowgraph.open_flowlab", "Open Behaviours"
    bl_options = {"UNDO"}  # noqa: RUF012

    filter_glob: StringProperty(default="*.json;*.txt", options={"HIDDEN"})
    filepath: StringProperty(
        name="File Path", description="The file that has the behaviours", subtype="FILE_PATH"
    )

    def execute(self, context: Context) -> Status:
        try:
            return paste(self, context, read_json(self.filepath))
        except FlowgraphError as fault:
            self.report({"ERROR"}, fault.diagnostics[0].plain_text())
            return {"CANCELLED"}


class Copy(TypeOperator):
    """Put the type's behaviours on the clipboard, as they came, for Flowlab's Import"""

    bl_idname, bl_label = "flowgraph.copy_flowlab", "Copy Behaviours"

    def execute(self, context: Context) -> Status:
        from ....core.formats.flowlab.payload import payload_text

        given(context.window_manager).clipboard = payload_text(
            given(_active_type(context))["payload"]
        )
        return {"FINISHED"}


class Remove(TypeOperator):
    """Delete the type, and so take its behaviours from all its objects"""

    bl_idname, bl_label = "flowgraph.remove_flowlab", "Remove Type"
    bl_options = {"UNDO"}  # noqa: RUF012

    def execute(self, context: Context) -> Status:
        viewport.stop_if_playing()
        levels.remove(given(context.scene), given(_active_type(context))["name"])
        return {"FINISHED"}


class FlowlabPanel(SidebarPanel):
    """The active object's Flowlab type, with buttons to paste, copy and remove it."""

    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_flowlab", "Flowlab", 1
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Context) -> None:
        layout, active = self.layout, active_object(context)
        if active is None:
            paragraph(layout, context, "Copy behaviours in Flowlab, and select an object for them.")
            return
        row = layout.row(align=True)
        row.operator("flowgraph.paste_flowlab", text="Paste", icon="PASTEDOWN")
        row.operator("flowgraph.open_flowlab", text="", icon="FILEBROWSER")
        row.operator("flowgraph.copy_flowlab", text="", icon="COPYDOWN")
        row.operator("flowgraph.remove_flowlab", text="", icon="TRASH")
        if not _active_type(context):
            paragraph(
                layout, context, f"Copy behaviours in Flowlab, and paste them on {active.name}."
            )
        column = layout.column()
        column.enabled = viewport.state.play is None
        if levels.types_in(given(context.scene)):
            column.prop(active, "flowgraph_type")
        if _active_type(context):
            column.prop(active, "flowgraph_parent_type")
            column.prop(active, "flowgraph_runs_while_paused")
        if levels.types_in(given(context.scene)):
            column.row().prop(settings_in(given(context.scene)), "flowlab_rate", expand=True)


def _active_type(context: Context) -> Json | None:
    """Return the active object's type, or None."""
    active = active_object(context)
    return levels.types_in(given(context.scene)).get(levels.type_name(active)) if active else None


def _own_type(block: Object) -> Json:
    """Return an object's type, which is empty if it has none."""
    return levels.types_in(given(bpy.context.scene)).get(levels.type_name(block), {})


def _parent_name(name: str) -> str:
    """Return the name of a type's parent, or an empty text."""
    types = levels.types_in(given(bpy.context.scene))
    index = types.get(name, {}).get("parent")
    return "" if index is None else str(list(types)[index])


def _possible_parents(block: Object, context: Context, _text: str = "") -> list[str]:
    """Return the types that an object's type can inherit from without making a circle."""

    def is_below(name: str) -> bool:
        return bool(name) and (name == levels.type_name(block) or is_below(_parent_name(name)))

    return [name for name in levels.types_in(given(context.scene)) if not is_below(name)]


def _set_parent(block: Object, name: str) -> None:
    if _own_type(block) and name in ("", *_possible_parents(block, bpy.context)):
        levels.change(given(bpy.context.scene), levels.type_name(block), parent=name)


def _set_unpaused(block: Object, is_on: bool) -> None:
    if _own_type(block):
        levels.change(given(bpy.context.scene), levels.type_name(block), runsWhilePaused=is_on)


def _rate(settings: SceneSettings) -> int:
    return int(settings.rate)


def properties() -> list[tuple[type, str, object]]:
    """Return the owner, name and definition of each property that the panel shows."""
    own = StringProperty(
        name="Type",
        description="The Flowlab behaviours that the object runs, with a state of its own",
        search=lambda _block, context, _text: list(levels.types_in(given(context.scene))),
        options=set(),
    )
    parent = StringProperty(
        name="Parent",
        description="Another type, whose behaviours this type runs before its own",
        get=lambda block: _parent_name(levels.type_name(block)),
        set=_set_parent,
        search=_possible_parents,
        options=set(),
    )
    unpaused = BoolProperty(
        name="Runs While Paused",
        description="Keep this type's behaviours going after Pause Game",
        get=lambda block: bool(_own_type(block).get("runsWhilePaused")),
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
    return [
        *on_objects,
        (SceneSettings, "flowlab_rate", rate),
        *physics_panel.properties(),
        *choice_properties.properties(),
        *game_panel.properties(),
    ]


CLASSES = (
    Paste,
    Open,
    Copy,
    Remove,
    FlowlabPanel,
    *physics_panel.CLASSES,
    *game_panel.CLASSES,
    *choice_panel.CLASSES,
)
