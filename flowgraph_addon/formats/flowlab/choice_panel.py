"""The editor's panel in which the user says what a Flowlab node is, and its operators."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Operator, Panel, UILayout
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....core import FlowgraphError
from ....core.diagnostics import printable
from ....core.runtime.operation import title_of
from ...nodes.typed_api import Status, given
from ...playback import viewport
from ...playback.views import VIEWER_TYPE
from ...storage.sources import parse_source
from ...ui.widgets import paragraph
from . import choice_properties, chosen_node, levels
from .choice_properties import MOST_KEYS, MOST_SETTINGS, SUGGESTIONS, label_for, store

if TYPE_CHECKING:
    from ....core.formats.flowlab.choices import TypeChoice
    from ....core.formats.flowlab.node_choice import NodeChoice


class LevelOperator(Operator):
    """The base of the operators on the choices of the scene's Flowlab level."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("The scene has no Flowlab behaviours")
        return levels.level_in(given(context.scene)) is not None

    def choices(self, context: Context) -> dict[str, "TypeChoice"]:
        from ....core.formats.flowlab.choices import choices_in

        return choices_in(parse_source(given(levels.level_in(given(context.scene))).source))


class SaveChoices(LevelOperator, ExportHelper):  # type: ignore[misc]
    """Save the chosen behaviours and settings as a file, for `flowgraph run --choices`"""

    bl_idname, bl_label = "flowgraph.save_flowlab_choices", "Save Choices"
    filename_ext = ".json"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def execute(self, context: Context) -> Status:
        from ....core.formats.flowlab.choices import choices_json

        text = json.dumps(choices_json(self.choices(context)), indent=2)
        try:
            Path(bpy.path.abspath(self.properties.filepath)).write_text(f"{text}\n", "utf-8")
        except OSError as why:
            self.report({"ERROR"}, f"The choices were not saved: {why.strerror}")
            return {"CANCELLED"}
        return {"FINISHED"}


class LoadChoices(LevelOperator, ImportHelper):  # type: ignore[misc]
    """Add the chosen behaviours and settings of a file to this level"""

    bl_idname, bl_label = "flowgraph.load_flowlab_choices", "Load Choices"
    bl_options = {"UNDO"}  # noqa: RUF012

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def execute(self, context: Context) -> Status:
        from ....core.formats.flowlab.choices import open_choices

        try:
            loaded = open_choices(bpy.path.abspath(self.properties.filepath))
            store(given(context.scene), self.choices(context) | loaded)
        except FlowgraphError as fault:
            self.report({"ERROR"}, f"No choices were loaded. {fault.diagnostics[0].plain_text()}")
            return {"CANCELLED"}
        return {"FINISHED"}


class ForgetChoice(LevelOperator):
    """Take back the behaviour and the settings that were chosen for this type of node"""

    bl_idname, bl_label = "flowgraph.forget_flowlab_choice", "Forget Choice"
    bl_options = {"UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Nothing has been chosen for the editor's active node")
        node = chosen_node.selected(given(context.scene))
        return bool(node and node.chosen)

    def execute(self, context: Context) -> Status:
        scene = given(context.scene)
        store(scene, given(chosen_node.selected(scene)).with_behaviour(None))
        return {"FINISHED"}


class OpenSound(LevelOperator, ImportHelper):  # type: ignore[misc]
    """Add a sound file to the .blend, and have the editor's active Sound node play it"""

    bl_idname, bl_label = "flowgraph.open_flowlab_sound", "Open Sound"
    bl_options = {"UNDO"}  # noqa: RUF012

    filter_glob: StringProperty(default="*.wav;*.ogg;*.mp3;*.flac", options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a Sound node in the editor first")
        node = chosen_node.selected(given(context.scene))
        return bool(node and "sound" in node.settings)

    def execute(self, context: Context) -> Status:
        scene, path = given(context.scene), self.properties.filepath
        if not Path(bpy.path.abspath(path)).is_file():
            self.report({"ERROR"}, printable(f"There is no file {path}"))
            return {"CANCELLED"}
        sound = bpy.data.sounds.load(path, check_existing=True)
        sound.use_fake_user = True
        store(scene, given(chosen_node.selected(scene)).with_value("sound", sound.name))
        return {"FINISHED"}


class FlowlabChoicePanel(Panel):
    """What the active node is, with its settings and the keys that it came with."""

    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_flowlab_choice", "Behaviour", 11
    bl_space_type, bl_region_type, bl_category = "NODE_EDITOR", "UI", "Debug"

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_viewer = getattr(context.space_data, "tree_type", "") == VIEWER_TYPE
        is_editable = is_viewer and viewport.state.play is None
        return is_editable and chosen_node.selected(given(context.scene)) is not None

    def draw(self, context: Context) -> None:
        scene, layout = given(context.scene), given(self.layout).column()
        node, group = given(chosen_node.selected(scene)), scene.path_resolve("flowgraph_choice")
        paragraph(layout, context, f"For every {node.type}")
        row = layout.row(align=True)
        if node.is_known:
            row.label(text=title_of(given(node.definition).op))
        else:
            row.prop(group, "behaviour", text="")
        row.operator(ForgetChoice.bl_idname, text="", icon="X")
        row.separator()
        row.operator(LoadChoices.bl_idname, text="", icon="IMPORT")
        row.operator(SaveChoices.bl_idname, text="", icon="EXPORT")
        if node.has_unknown_keys:
            text = "It does not run with unknown keys until you choose."
            paragraph(layout, context, text, "ERROR")
        _draw_keys(layout.box().column(align=True), node)
        for index, setting in enumerate([*node.settings][:MOST_SETTINGS]):
            _draw_setting(layout, context, getattr(group, f"setting_{index}"), node, setting)


def _draw_keys(column: UILayout, node: "NodeChoice") -> None:
    column.scale_y = 0.8
    column.label(text="It came with:" if node.keys else "It came with no keys.")
    for key, value in [*node.keys.items()][:MOST_KEYS]:
        text = f"{key[:100]}: {json.dumps(value, ensure_ascii=False)[:100]}"
        column.label(text=printable(text), translate=False)


def _draw_setting(
    layout: UILayout, context: Context, properties: object, node: "NodeChoice", setting: str
) -> None:
    from ....core.formats.flowlab.setting_parsers import options_of

    definition, (_, fault) = node.settings[setting], node.value_of(setting)
    kind = {bool: "flag", float: "number"}.get(type(definition.default), "text")
    kind = "option" if options_of(definition) else "target" if setting in SUGGESTIONS else kind
    column = layout.column(align=True)
    column.label(text=label_for(setting), translate=False)
    split = column.split(factor=0.42, align=True)
    split.prop(properties, "key", text="", translate=False)
    row = split.row(align=True)
    row.alert = bool(fault)
    if kind == "flag":
        row.prop(properties, kind, text="On" if node.value_of(setting)[0] else "Off", toggle=True)
    else:
        row.prop(properties, kind, text="")
    if setting == "sound":
        row.operator(OpenSound.bl_idname, text="", icon="FILEBROWSER")
    if fault:
        paragraph(column, context, "Set what the key's value means.", "ERROR")


CLASSES = (
    *choice_properties.CLASSES,
    SaveChoices,
    LoadChoices,
    ForgetChoice,
    OpenSound,
    FlowlabChoicePanel,
)
