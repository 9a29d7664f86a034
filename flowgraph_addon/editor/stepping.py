"""Setting breakpoints, and stepping."""

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Scene

from ...core import Debugger
from ...core.debug.source_map import group_at
from ..library.tree_operator import refuse
from ..nodes.typed_api import Status
from ..playback import debugging, viewport
from ..playback.property_addresses import PropertyAddress
from ..playback.saved_breakpoints import add_breakpoint, breakpoints_in, saved_in
from ..ui.transport import begin
from . import areas, watcher
from .debug_model import block_with
from .editor_state import EditorState
from .navigation import EditorOperator, scene_of
from .opening import tree_with

SEARCH_SECONDS = 1.0
"""Going back gives Blender its turn after this long."""
KEYS = {
    "F7": "flowgraph.step_back",
    "F9": "flowgraph.toggle_breakpoint",
    "F10": "flowgraph.step_over",
    "F11": "flowgraph.step_into",
}
Where = dict[str, str | bpy.types.ID | None]
"""The properties by which a `SavedBreakpoint` says where it is."""


def at_value(shown: EditorState, variable: str, pointer: str) -> Where:
    """Return the place of a breakpoint on a variable of the shown use, or on a property."""
    if variable:
        return {"variable": variable, "use": shown.use.key, "owner": block_with(shown.use.owner)}
    if shown.is_asset or shown.model is None:
        return {"pointer": pointer}
    pointer, block, part = PropertyAddress.of(pointer, shown.model.program.scene_map)
    return {"pointer": pointer, "block": block_with(block), "part": part}


def position_of(shown: EditorState, scene: Scene, where: Where) -> int | None:
    """Return the position of the shown program's breakpoint at a place, if it has one."""
    for position, saved in breakpoints_in(scene, shown.uid, shown.graph_index):
        if all(getattr(saved, name) == value for name, value in where.items()):
            return position
    return None


class BreakpointOperator(EditorOperator):
    bl_options = {"UNDO"}  # noqa: RUF012

    def toggle(self, context: Context, where: Where) -> Status:
        """Remove the breakpoint at a place, or else add one."""
        shown, scene = self.shown, scene_of(context)
        if (position := position_of(shown, scene, where)) is not None:
            saved_in(scene).entries.remove(position)
        else:
            collection = shown.stored.collection if shown.stored else None
            try:
                add_breakpoint(scene, collection=collection, graph=shown.graph_index, **where)
            except ValueError as why:
                return refuse(self, str(why))
        debugging.sync()
        watcher.present(context)
        return {"FINISHED"}


class ToggleBreakpoint(BreakpointOperator):
    """Stop before this node runs, or no longer"""

    bl_idname, bl_label = "flowgraph.toggle_breakpoint", "Breakpoint"

    node: IntProperty(
        default=-1,
        description="An index in the graph; by default the active node",
        options={"SKIP_SAVE"},
    )

    def execute(self, context: Context) -> Status:
        shown, scene = self.shown, scene_of(context)
        if self.node < 0:
            node = areas.active_node(shown)
            if node is None:
                return refuse(self, "Select a node first")
            tree, name = node.id_data, node.name
        elif address := shown.address_for(self.node, scene):
            root = shown.tree_of(address.use, scene)
            group = group_at(root, address.names[:-1]) if root else None
            tree, name = tree_with(group.id) if group else None, address.names[-1]
        else:
            return {"CANCELLED"}
        return self.toggle(context, {"tree": None if shown.viewer else tree, "node": name})


class ToggleBreakOnChange(BreakpointOperator):
    """Stop when the graph changes this, or no longer"""

    bl_idname, bl_label = "flowgraph.toggle_break_on_change", "Break on Change"

    variable: StringProperty(description="As the list calls it", options={"SKIP_SAVE"})
    pointer: StringProperty(options={"SKIP_SAVE"})

    def execute(self, context: Context) -> Status:
        model = self.shown.build_model(scene_of(context))
        if model is None or not (self.variable or self.pointer):
            return {"CANCELLED"}
        if self.pointer and self.pointer not in model.scene.stored:
            return refuse(self, "This is worked out from other properties. Watch those instead")
        return self.toggle(context, at_value(self.shown, self.variable, self.pointer))


class RemoveBreakpoint(BreakpointOperator):
    """Stop here no longer"""

    bl_idname, bl_label = "flowgraph.remove_breakpoint", "Remove Breakpoint"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    position: IntProperty(min=0)

    def execute(self, context: Context) -> Status:
        saved_in(scene_of(context)).entries.remove(self.position)
        debugging.sync()
        return {"FINISHED"}


class ShowBreakpoint(EditorOperator):
    """Go to this breakpoint's node"""

    bl_idname, bl_label = "flowgraph.show_breakpoint", "Show Node"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    position: IntProperty(min=0)

    def execute(self, context: Context) -> Status:
        shown, scene = self.shown, scene_of(context)
        saved = saved_in(scene).entries[self.position]
        if (address := shown.find(saved.tree, saved.node, saved.use_id.owner, scene)) is None:
            return refuse(self, "No behaviour of this scene has that node any more")
        shown.show(address, scene)
        watcher.present(context)
        return {"FINISHED"}


class StepForward(EditorOperator):
    def move(self, debugger: Debugger) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Status:
        debugging.sync()
        if viewport.state.play is None:
            status: Status = begin(self, context, False, paused=False, stepping=self.shown.uid)
            return status
        if debugger := self.shown.live:
            viewport.move(debugger, self.move)
            watcher.update(context)
        return {"FINISHED"}


class StepBackward(StepForward):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Nothing is playing")
        return viewport.state.play is not None and super().poll(context)


class StepInto(StepForward):
    """Go to the next node that runs. If none is due, play until one is"""

    bl_idname, bl_label = "flowgraph.step_into", "Step Into"

    def move(self, debugger: Debugger) -> None:
        debugger.step_into()


class StepOver(StepForward):
    """Go to the next node that runs, past any group, and all that this sequence or loop holds"""

    bl_idname, bl_label = "flowgraph.step_over", "Step Over"

    def move(self, debugger: Debugger) -> None:
        model, node = self.shown.model, debugger.pause.node if debugger.pause else None
        if model is None or node is None:
            debugger.step_over()
        else:
            sources = model.sources
            debugger.step_over(sources.deeper_than(node), holds_nodes=sources.holds_nodes(node))


class StepBack(StepBackward):
    """Go back to the node that ran before, with the scene as it was then"""

    bl_idname, bl_label = "flowgraph.step_back", "Step Back"

    def move(self, debugger: Debugger) -> None:
        debugger.step_back(SEARCH_SECONDS)


class RunBack(StepBackward):
    """Go back to where a breakpoint last applied, even one that was set since"""

    bl_idname, bl_label = "flowgraph.run_back", "Run Back"

    def move(self, debugger: Debugger) -> None:
        debugger.run_back(SEARCH_SECONDS)


CLASSES = (
    ToggleBreakpoint,
    ToggleBreakOnChange,
    RemoveBreakpoint,
    ShowBreakpoint,
    StepInto,
    StepOver,
    StepBack,
    RunBack,
)
