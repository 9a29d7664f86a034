"""The rows of the editor's lists. Their fields show the graph or the run, and write to it."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ...core.diagnostics import printable
from ...core.formats.gltf.editing import members
from ...core.graph import Variable
from ...core.values import (
    BOOL,
    DEFAULTS,
    FLOAT,
    FLOAT2,
    FLOAT3,
    FLOAT4,
    INT,
    REF,
    from_text,
    to_text,
)
from ..playback import viewport
from . import editor_state
from .editor_state import EditorState

TYPES = [*DEFAULTS]
ABOUT = {
    BOOL: "True or false",
    INT: "A whole number",
    FLOAT: "A number",
    FLOAT2: "Two numbers, such as a texture's offset",
    FLOAT3: "Three numbers, such as a position or a colour",
    FLOAT4: "Four numbers, such as a rotation or a colour with alpha",
    REF: "A reference to an object, an Action or another part of the asset",
}
TYPE_ITEMS = [(each, each, ABOUT.get(each, f"A {each[-3:]} matrix")) for each in TYPES]
PRESENT = "During Play the present value, and otherwise the initial one"
NOTHING = Variable("", "", "nothing")


def _attempt(what: str, change: Callable[[EditorState], None]) -> None:
    manager: Any = bpy.context.window_manager
    manager.flowgraph_lists.fault = ""
    try:
        if editor_state.opened.current:
            change(editor_state.opened.current)
    except (LookupError, ValueError) as why:
        manager.flowgraph_lists.fault = f"{what} was not changed: {why}."


def _declare(row: Any, **changes: Any) -> None:
    def change(shown: EditorState) -> None:
        if "value" in changes:
            changes["value"] = from_text(row.declared().type, changes["value"])
        with shown.editing() as draft:
            row.redeclare(draft, **changes)
        # Blender records no step for a property of the window manager.
        bpy.ops.ed.undo_push(message=f"Change {row.name}")

    _attempt(row.name, change)


class Declared(bpy.types.PropertyGroup):
    """A variable, or a value of an event."""

    label: StringProperty(
        name="Name",
        description="What the graph's nodes call it",
        get=lambda row: row.title(),
        set=lambda row, name: _declare(row, name=name),
    )
    type: EnumProperty(
        name="Type",
        description="The kind of value that it holds",
        items=TYPE_ITEMS,
        get=lambda row: TYPES.index(type_) if (type_ := row.declared().type) in TYPES else 0,
        set=lambda row, place: _declare(row, type=TYPES[place]),
    )
    initial: StringProperty(
        name="Initial Value",
        description="Such as 3, true, (1, 0, 0) or /nodes/2",
        get=lambda row: printable(to_text(row.declared().initial)),
        set=lambda row, text: _declare(row, value=text),
    )


def _get_text(row: Any) -> str:
    shown = editor_state.opened.current
    return printable(to_text(row.read(shown))) if shown else ""


def _set_text(row: Any, text: str) -> None:
    def change(shown: EditorState) -> None:
        assert shown.running
        shown.running.change(row.key, from_text(row.type_in(shown), text))
        viewport.refresh()

    if editor_state.opened.current and text != _get_text(row):
        if editor_state.opened.current.live:
            _attempt(row.name, change)
        elif not row.pointer:
            _declare(row, value=text)


class ValueRow(Declared):
    """A variable, or a watched pointer."""

    variable: IntProperty(default=-1)
    pointer: StringProperty()
    text: StringProperty(
        name="Value",
        description=PRESENT,
        get=_get_text,
        set=_set_text,
    )
    flag: BoolProperty(
        name="Value",
        description=PRESENT,
        get=lambda row: _get_text(row) == "true",
        set=lambda row, is_on: _set_text(row, to_text(is_on)),
    )

    @property
    def key(self) -> Any:
        return self.pointer or self.variable

    def declared(self) -> Variable:
        variables = (
            editor_state.opened.current.graph.variables if editor_state.opened.current else []
        )
        return variables[self.variable] if 0 <= self.variable < len(variables) else NOTHING

    def title(self) -> str:
        return printable(self.declared().name or "") or str(self.name)

    def redeclare(self, draft: Any, **changes: Any) -> None:
        members.change_variable(draft, self.variable, **changes)

    def read(self, shown: EditorState) -> Any:
        try:
            if live := shown.live:
                return live.get(self.pointer) if self.pointer else live.variables[self.variable]
            scene = shown.draft.scene
            return (
                scene.initial[scene.stored[self.pointer].slot]
                if self.pointer
                else self.declared().initial
            )
        except LookupError:
            return NOTHING.initial

    def type_in(self, shown: EditorState) -> str:
        found = shown.draft.scene.find(self.pointer) if self.pointer else self.declared()
        return found.type if found else ""


class Argument(Declared):
    event: IntProperty()
    socket: StringProperty()
    text: StringProperty(name="Value", description="Such as 3, true, (1, 0, 0) or /nodes/2")

    def declared(self) -> Variable:
        events = editor_state.opened.current.graph.events if editor_state.opened.current else []
        return (
            events[self.event].values.get(self.socket, NOTHING)
            if self.event < len(events)
            else NOTHING
        )

    def title(self) -> str:
        return printable(self.socket)

    def redeclare(self, draft: Any, **changes: Any) -> None:
        members.change_event_value(draft, self.event, self.socket, **changes)


def _rename_event(row: Any, id_: str) -> None:
    def change(shown: EditorState) -> None:
        with shown.editing() as draft:
            members.rename_event(draft, row.event, id_)
        bpy.ops.ed.undo_push(message="Rename Event")

    _attempt(row.name, change)


class EventRow(bpy.types.PropertyGroup):
    event: IntProperty()
    label: StringProperty(
        name="Id",
        description="What the outside knows the event by. Without one, it stays within the graph",
        get=lambda row: row.name,
        set=_rename_event,
    )


class OutlineRow(bpy.types.PropertyGroup):
    node: IntProperty()


CLASSES = (OutlineRow, Argument, ValueRow, EventRow)
