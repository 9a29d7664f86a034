"""Declaring the graph's variables and custom events."""

from typing import Any

from bpy.props import EnumProperty, StringProperty

from ...core.diagnostics import printable
from ...core.formats.gltf.editing import members
from ...core.formats.gltf.editing.draft import Draft
from ...core.values import FLOAT
from . import lists, watcher
from .navigation import EditingOperator
from .rows import TYPE_ITEMS


class Declaring(EditingOperator):
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    def edit(self, draft: Draft, rows: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        try:
            with self.desk.editing() as draft:
                self.edit(draft, lists.lists())
        except ValueError as why:
            self.report({"WARNING"}, printable(f"Not removed: {why}"))
            return {"CANCELLED"}
        watcher.update(context)
        return {"FINISHED"}


class AddVariable(Declaring):
    """Add a variable to the graph"""

    bl_idname, bl_label = "flowgraph.add_variable", "Add Variable"

    type: EnumProperty(
        name="Type", description="The kind of value that it holds", items=TYPE_ITEMS, default=FLOAT
    )

    def edit(self, draft: Draft, rows: Any) -> None:
        members.add_variable(draft, self.type)
        rows.variable = len(rows.variables)


class RemoveVariable(Declaring):
    """Remove the chosen variable, if no node uses it"""

    bl_idname, bl_label = "flowgraph.remove_variable", "Remove Variable"

    def edit(self, draft: Draft, rows: Any) -> None:
        if 0 <= rows.variable < len(rows.variables):
            members.remove(draft, "variable", rows.variables[rows.variable].variable)
            rows.variable = max(rows.variable - 1, 0)


class AddEvent(Declaring):
    """Add a custom event to the graph"""

    bl_idname, bl_label = "flowgraph.add_event", "Add Event"

    def edit(self, draft: Draft, rows: Any) -> None:
        members.add_event(draft)
        rows.event = len(rows.events)


class RemoveEvent(Declaring):
    """Remove the chosen event, if no node uses it"""

    bl_idname, bl_label = "flowgraph.remove_event", "Remove Event"

    def edit(self, draft: Draft, rows: Any) -> None:
        if (index := lists.chosen_event()) is not None:
            members.remove(draft, "event", index)
            rows.event = max(rows.event - 1, 0)


class AddEventValue(Declaring):
    """Give the chosen event another value to carry"""

    bl_idname, bl_label = "flowgraph.add_event_value", "Add Value"

    def edit(self, draft: Draft, _rows: Any) -> None:
        if (index := lists.chosen_event()) is not None:
            members.add_event_value(draft, index)


class RemoveEventValue(Declaring):
    """Take this value off the event"""

    bl_idname, bl_label = "flowgraph.remove_event_value", "Remove Value"

    socket: StringProperty()

    def edit(self, draft: Draft, _rows: Any) -> None:
        if (index := lists.chosen_event()) is not None:
            members.remove_event_value(draft, index, self.socket)


CLASSES = (AddVariable, RemoveVariable, AddEvent, RemoveEvent, AddEventValue, RemoveEventValue)
