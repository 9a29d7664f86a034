"""Visible, Selectable and Hoverable on objects."""

import bpy
from bpy.props import BoolProperty
from bpy.types import Object

from ...core.scene.model import HOVERABLE, SELECTABLE, VISIBLE
from ..playback import viewport
from ..storage import node_flags
from ..storage.import_record import read_record
from ..storage.stored import assets_in

ABOUT = {
    VISIBLE: "Whether it and its children are shown when play begins",
    SELECTABLE: "Whether clicks hit it and its children, or pass through",
    HOVERABLE: "Whether hovering hits it and its children, or passes through",
}
FLAGS_ON_OBJECTS = 4
"""The format from which an import puts a file's flags on its objects."""


def properties() -> list[tuple[type, str, object]]:
    """Return the owner, name and definition of each flag's property."""
    return [(Object, f"flowgraph_{flag}", _property(flag)) for flag in ABOUT]


def _imported_value(each: Object, flag: str) -> bool | None:
    """Return the flag that an object has in an asset that an earlier release imported."""
    older = (
        (c.flowgraph for c in assets_in(bpy.context.scene) if c.flowgraph.format < FLAGS_ON_OBJECTS)
        if bpy.context.scene
        else ()
    )
    for stored in (stored for stored in older if any(block.id == each for block in stored.blocks)):
        model = stored.load_source().scene
        for index, node in enumerate(read_record(stored).nodes):
            if each.session_uid in node.parts and index in model.flags[flag]:
                return bool(model.initial[model.flags[flag][index]])
    return None


def _property(flag: str) -> object:
    """Define the property that shows and changes one flag of an object."""

    def get(each: Object) -> bool:
        parent = node_flags.parent_of(each)
        follows_hide_render = flag == VISIBLE and each.type != "CAMERA" and not viewport.state.play
        if follows_hide_render and not (isinstance(parent, Object) and parent.hide_render):
            return not each.hide_render
        imported = None if flag in node_flags.read(each).values else _imported_value(each, flag)
        return node_flags.own_value(each, flag) if imported is None else imported

    def put(each: Object, is_on: bool) -> None:
        viewport.stop_if_playing()
        if layer := bpy.context.view_layer:
            node_flags.change(each, flag, is_on, layer)

    return BoolProperty(name=flag.title(), description=ABOUT[flag], get=get, set=put, options=set())
