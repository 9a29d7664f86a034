"""Watching properties, and sending an event."""

from bpy.props import StringProperty
from bpy.types import Context, Event, OperatorProperties

from ...core.diagnostics import printable
from ...core.values import from_text
from ..library.tree_operator import refuse
from ..nodes.typed_api import Status, given
from ..playback import viewport
from . import lists
from .editor_state import opened
from .navigation import EditorOperator, scene_of

MOST_OFFERED = 200


def _offer(_operator: OperatorProperties, _context: Context, text: str) -> list[tuple[str, str]]:
    if (model := opened.current.model if opened.current else None) is None:
        return []
    words = text.casefold().split()
    named = ((each, model.names.pointer(each)) for each in model.scene.pointers)
    found = [each for each in named if all(word in " ".join(each).casefold() for word in words)]
    return [(pointer, printable(name)) for pointer, name in found[:MOST_OFFERED]]


class WatchProperty(EditorOperator):
    """Show a property's value, and who wrote it last"""

    bl_idname, bl_label = "flowgraph.watch", "Watch"

    pointer: StringProperty(
        name="Pointer",
        description="Such as /nodes/0/translation",
        search=_offer,
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> Status:
        if self.pointer:
            return self.execute(context)
        self.shown.build_model(scene_of(context))
        return given(context.window_manager).invoke_props_dialog(self, width=500)

    def execute(self, context: Context) -> Status:
        model = self.shown.build_model(scene_of(context))
        if model is None or model.scene.find(self.pointer) is None:
            return refuse(self, f"The scene has no property {self.pointer}")
        lists.fill(self.shown)
        lists.watch(model, [self.pointer])
        return {"FINISHED"}


class UnwatchProperty(EditorOperator):
    """Take this property off the list"""

    bl_idname, bl_label = "flowgraph.unwatch", "Stop Watching"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, context: Context) -> Status:
        rows = lists.lists()
        rows.watches.remove(rows.watch)
        rows.watch = max(rows.watch - 1, 0)
        return {"FINISHED"}


class SendEvent(EditorOperator):
    """Give the graph this event. During a pause at a node, it waits until play goes on"""

    bl_idname, bl_label = "flowgraph.send_event", "Send"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Nothing is playing")
        return super().poll(context) and bool(opened.current and opened.current.live)

    def execute(self, context: Context) -> Status:
        lists.fill(self.shown)
        rows, live, index, values = lists.lists(), self.shown.live, lists.chosen_event(), {}
        if live is None or index is None:
            return {"CANCELLED"}
        declared = live.graph.events[index].values.items()
        for (name, value), row in zip(declared, rows.arguments, strict=True):
            try:
                values[name] = from_text(value.type, row.text)
            except ValueError as why:
                return refuse(self, f"Nothing was sent. For {row.name}: {why}")
        live.send(index, values)
        viewport.refresh()
        return {"FINISHED"}


CLASSES = (WatchProperty, UnwatchProperty, SendEvent)
