"""Watching pointers, stopping on a change, and sending an event."""

from typing import Any

from bpy.props import IntProperty, StringProperty

from ...core.diagnostics import printable
from ...core.values import from_text
from ..playback import debugging, viewport
from . import editor_state, lists
from .navigation import EditorOperator

MOST_OFFERED = 200


def _offer(_operator: Any, _context: Any, text: str) -> list[tuple[str, str]]:
    if (shown := editor_state.opened.current) is None:
        return []
    words = text.casefold().split()
    named = ((each, shown.names.pointer(each)) for each in shown.draft.scene.pointers)
    found = [each for each in named if all(word in " ".join(each).casefold() for word in words)]
    return [(pointer, printable(name)) for pointer, name in found[:MOST_OFFERED]]


class Watch(EditorOperator):
    """Show a property's value, and who wrote it last"""

    bl_idname, bl_label = "flowgraph.watch", "Watch"

    pointer: StringProperty(
        name="Pointer",
        description="Such as /nodes/0/translation",
        search=_offer,
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Any, _event: Any) -> Any:
        if self.pointer:
            return self.execute(context)
        return context.window_manager.invoke_props_dialog(self, width=500)

    def execute(self, _context: Any) -> Any:
        if self.desk.draft.scene.find(self.pointer) is None:
            self.report({"WARNING"}, printable(f"The scene has no property {self.pointer}"))
            return {"CANCELLED"}
        lists.watch(self.desk, [self.pointer])
        return {"FINISHED"}


class Unwatch(EditorOperator):
    """Take this property off the list"""

    bl_idname, bl_label = "flowgraph.unwatch", "Stop Watching"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, _context: Any) -> Any:
        rows = lists.lists()
        rows.watches.remove(rows.watch)
        rows.watch = max(rows.watch - 1, 0)
        return {"FINISHED"}


class ToggleBreakOnChange(EditorOperator):
    """Stop when the graph changes this, or no longer"""

    bl_idname, bl_label = "flowgraph.toggle_break_on_change", "Break on Change"

    variable: IntProperty(default=-1, options={"SKIP_SAVE"})
    pointer: StringProperty(options={"SKIP_SAVE"})

    def execute(self, _context: Any) -> Any:
        shown = self.desk
        if self.pointer and self.pointer not in shown.draft.scene.stored:
            self.report(
                {"WARNING"}, "This is worked out from other properties. Watch those instead"
            )
            return {"CANCELLED"}
        debugging.toggle(shown.uid, shown.graph_index, variable=self.variable, pointer=self.pointer)
        return {"FINISHED"}


class SendEvent(EditorOperator):
    """Give the graph this event. During a pause at a node, it waits until play goes on"""

    bl_idname, bl_label = "flowgraph.send_event", "Send"

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Nothing is playing")
        return super().poll(context) and bool(
            editor_state.opened.current and editor_state.opened.current.live
        )

    def execute(self, _context: Any) -> Any:
        rows, live, values = lists.lists(), self.desk.live, {}
        index = lists.chosen_event()
        if live is None or index is None:
            return {"CANCELLED"}
        declared = live.graph.events[index].values.items()
        for (name, value), row in zip(declared, rows.arguments, strict=True):
            try:
                values[name] = from_text(value.type, row.text)
            except ValueError as why:
                self.report({"ERROR"}, f"Nothing was sent. For {row.name}: {why}")
                return {"CANCELLED"}
        live.send(index, values)
        viewport.refresh()
        return {"FINISHED"}


CLASSES = (Watch, Unwatch, ToggleBreakOnChange, SendEvent)
