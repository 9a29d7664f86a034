"""Breakpoints at nodes, and stepping."""

from typing import Any

from bpy.props import IntProperty

from ...core import Debugger
from ..playback import debugging, viewport, views
from ..ui.transport import begin
from . import watcher
from .navigation import EditorOperator

SEARCH_SECONDS = 1.0
"""Going back gives Blender its turn after this long."""
KEYS = {
    "F7": "flowgraph.step_back",
    "F9": "flowgraph.toggle_breakpoint",
    "F10": "flowgraph.step_over",
    "F11": "flowgraph.step_into",
}


def active_node(context: Any) -> int | None:
    space = context.space_data
    node = space.node_tree.nodes.active if views.is_editor(space) and space.node_tree else None
    return int(node.index) if node and getattr(node, "is_current", False) else None


class ToggleBreakpoint(EditorOperator):
    """Stop before this node runs, or no longer"""

    bl_idname, bl_label = "flowgraph.toggle_breakpoint", "Breakpoint"

    node: IntProperty(default=-1, description="By default the active one", options={"SKIP_SAVE"})

    def execute(self, context: Any) -> Any:
        node = active_node(context) if self.node < 0 else self.node
        if node is None or node >= len(self.desk.graph.nodes):
            return {"CANCELLED"}
        debugging.toggle(self.desk.uid, self.desk.graph_index, node=node)
        for _, area in views.editors():
            area.tag_redraw()
        return {"FINISHED"}


class Move(EditorOperator):
    def move(self, debugger: Debugger) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        debugging.sync()
        if viewport.state.play is None:
            return begin(self, context, records=False, paused=False, stepping=self.desk.uid)
        if debugger := self.desk.live:
            viewport.move(debugger, self.move)
            watcher.update(context)
        return {"FINISHED"}


class MoveBack(Move):
    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Nothing is playing")
        return viewport.state.play is not None and super().poll(context)


class StepInto(Move):
    """Go to the next node that runs. If none is due, play until one is"""

    bl_idname, bl_label = "flowgraph.step_into", "Step Into"

    def move(self, debugger: Debugger) -> None:
        debugger.step_into()


class StepOver(Move):
    """Go to the next node that runs, past all that this sequence or loop holds"""

    bl_idname, bl_label = "flowgraph.step_over", "Step Over"

    def move(self, debugger: Debugger) -> None:
        debugger.step_over()


class StepBack(MoveBack):
    """Go back to the node that ran before, with the scene as it was then"""

    bl_idname, bl_label = "flowgraph.step_back", "Step Back"

    def move(self, debugger: Debugger) -> None:
        debugger.step_back(SEARCH_SECONDS)


class RunBack(MoveBack):
    """Go back to where a breakpoint last applied, even one that was set since"""

    bl_idname, bl_label = "flowgraph.run_back", "Run Back"

    def move(self, debugger: Debugger) -> None:
        debugger.run_back(SEARCH_SECONDS)


CLASSES = (ToggleBreakpoint, StepInto, StepOver, StepBack, RunBack)
