"""The rows of the editor's lists. During Play, their fields show the run and write to it."""

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ...core.diagnostics import printable
from ...core.values import Value, from_text, to_text
from ..nodes.typed_api import given
from ..playback import viewport
from .debug_model import DebugModel
from .editor_state import EditorState, opened

PRESENT = "During Play the present value, and otherwise the initial one"
NOTHING = "nothing"


def _get_text(row: "ValueRow") -> str:
    return printable(to_text(row.read(opened.current))) if opened.current else ""


def _set_text(row: "ValueRow", text: str) -> None:
    shown = opened.current
    if not (shown and shown.live and shown.running and shown.model) or text == _get_text(row):
        return
    rows = given(row.id_data).flowgraph_lists  # type: ignore[attr-defined]
    try:
        shown.running.change(row.key, from_text(row.type_in(shown.model), text))
    except (LookupError, ValueError) as why:
        rows.fault = f"{row.name} was not changed: {why}."
    else:
        rows.fault = ""
        viewport.refresh()


class ValueRow(bpy.types.PropertyGroup):
    """A variable, or a watched pointer."""

    variable: IntProperty(default=-1)
    pointer: StringProperty()
    text: StringProperty(name="Value", description=PRESENT, get=_get_text, set=_set_text)
    flag: BoolProperty(
        name="Value",
        description=PRESENT,
        get=lambda row: _get_text(row) == "true",
        set=lambda row, is_on: _set_text(row, to_text(is_on)),
    )

    @property
    def key(self) -> int | str:
        return str(self.pointer) or int(self.variable)

    def read(self, shown: EditorState) -> Value:
        live, model = shown.live, shown.model
        try:
            if live:
                return live.get(self.pointer) if self.pointer else live.variables[self.variable]
            if model and self.pointer:
                return model.scene.initial[model.scene.stored[self.pointer].slot]
            return model.graph.variables[self.variable].initial if model else NOTHING
        except LookupError:
            return NOTHING

    def type_in(self, model: DebugModel) -> str:
        if self.pointer:
            found = model.scene.find(self.pointer)
            return found.type if found else ""
        variables = model.graph.variables
        return variables[self.variable].type if self.variable < len(variables) else ""


class EventArgument(bpy.types.PropertyGroup):
    """A value of the event that is to be sent."""

    text: StringProperty(name="Value", description="Such as 3, true, (1, 0, 0) or /nodes/2")


class EventRow(bpy.types.PropertyGroup):
    event: IntProperty()


class OutlineRow(bpy.types.PropertyGroup):
    node: IntProperty(description="Its index in an imported graph, or a page of the viewer")
    place: IntProperty(description="Its position among the nodes that are listed")


CLASSES = (OutlineRow, EventArgument, ValueRow, EventRow)
