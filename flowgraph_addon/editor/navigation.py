"""Opening the editor, and going between its nodes and the scene's objects."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from ...core.diagnostics import printable
from ...core.scene_usage import changed_slots
from ...core.view.names import owner_of
from ...core.view.outline import Page
from .. import file_state
from ..io.objects import objects_for, pointers_for
from ..io.stored import assets_in
from ..playback import debugging, shading, viewport, views
from ..ui.settings import chosen_asset
from ..ui.transport import AssetOperator
from ..ui.widgets import select
from . import editor_state, lists, watcher
from .editor_state import EditorState

VIEWPORT_SHARE = 0.36


@dataclass
class AssetItems:
    """Blender keeps no reference to an enumeration's items, so they are kept here."""

    items: list[tuple[str, str, str]] = field(default_factory=list)


_assets = file_state.part(AssetItems)


def open_editor(operator: Any, context: Any, uid: int) -> EditorState | None:
    """Beside the viewport, unless one is open."""
    shown = editor_state.open_asset(context, uid)
    if shown is None:
        operator.report({"ERROR"}, printable(editor_state.opened.refusal))
        return None
    if not views.editors() and not bpy.app.background:
        _split(context)
    shown.rename(shown.stored, context.scene)
    lists.fill(shown)
    debugging.sync()
    watcher.wake()
    return shown


def _split(context: Any) -> None:
    window = context.window
    before = list(window.screen.areas)
    area = max(before, key=lambda each: (each.type == "VIEW_3D", each.width * each.height))
    shading.restore()
    with context.temp_override(window=window, area=area):
        split: Any = bpy.ops.screen.area_split
        if split.poll():
            split(direction="VERTICAL", factor=VIEWPORT_SHARE)
    # The smaller part is a copy, which carries on as the viewport.
    if copy := next((each for each in window.screen.areas if each not in before), None):
        if copy.type == "VIEW_3D":
            copy.spaces.active.show_region_ui = False
    else:  # A maximised area cannot be split.
        with context.temp_override(window=window, area=area):
            bpy.ops.wm.window_new()
        area = context.window_manager.windows[-1].screen.areas[0]
    area.type = "NODE_EDITOR"
    viewport.override_shading()
    space = area.spaces.active
    space.tree_type, space.show_region_ui, space.show_region_toolbar = views.TREE_TYPE, True, False
    space.overlay.show_context_path = False
    watcher.state.wants_tab = True


class OpenEditor(AssetOperator):
    """Show the graph beside the viewport, to edit it, watch it run and stop it"""

    bl_idname, bl_label = "flowgraph.open_editor", "Open Editor"

    def execute(self, context: Any) -> Any:
        uid = chosen_asset(context).id_data.session_uid
        return {"FINISHED"} if open_editor(self, context, uid) else {"CANCELLED"}


class ChooseAsset(AssetOperator):
    """Show the graph of another asset"""

    bl_idname, bl_label = "flowgraph.choose_asset", "Asset"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def _items(self, context: Any) -> list[tuple[str, str, str]]:
        _assets.items[:] = [
            (str(c.session_uid), c.name, "Show its graph") for c in assets_in(context.scene)
        ]
        return _assets.items

    asset: EnumProperty(name="Asset", description="Whose graph to show", items=_items)

    def execute(self, context: Any) -> Any:
        return {"FINISHED"} if open_editor(self, context, int(self.asset)) else {"CANCELLED"}


class ShowNode(AssetOperator):
    """Show this node in the Flow Graph editor"""

    bl_idname, bl_label = "flowgraph.show_node", "Show Node"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    asset: IntProperty(options={"SKIP_SAVE"})
    node: IntProperty(min=0)

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        shown = editor_state.opened.current
        if shown and shown.uid == properties.asset and properties.node < len(shown.graph.nodes):
            return printable(f"Go to {shown.names.mention(properties.node)}")
        return str(cls.__doc__)

    def execute(self, context: Any) -> Any:
        shown = open_editor(self, context, self.asset)
        if shown is None or self.node >= len(shown.graph.nodes):
            return {"CANCELLED"}
        shown.show(self.node)
        return {"FINISHED"}


class FindObject(AssetOperator):
    """List the graph's nodes that touch the active object, and watch who writes its properties"""

    bl_idname, bl_label = "flowgraph.find_object", "Nodes of Object"

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select an object. During Play, Shift-click it")
        active = context.view_layer.objects.active
        return bool(active and super().poll(context))

    def execute(self, context: Any) -> Any:
        stored, active = chosen_asset(context), context.view_layer.objects.active
        shown = open_editor(self, context, stored.id_data.session_uid)
        if shown is None:
            return {"CANCELLED"}
        scene, own = shown.draft.scene, pointers_for(active, stored)
        # Its ancestors move it, hide it and hear its clicks.
        nodes = (int(each.rpartition("/")[2]) for each in own if each.startswith("/nodes/"))
        above = {f"/nodes/{up}" for node in nodes for up in scene.ancestry(node)}
        found = shown.outline.touching(own, shown.read, above)
        lists.list_nodes(shown, found, f"touch {active.name}")
        changing = (scene.pointers[slot] for slot in sorted(changed_slots(shown.graph, scene)))
        lists.watch(shown, [pointer for pointer in changing if owner_of(pointer) in own][:12])
        if found:
            lists.lists().entry = 0
        return {"FINISHED"}


class EditorOperator(bpy.types.Operator):
    @classmethod
    def poll(cls, context: Any) -> bool:
        space = context.space_data
        is_elsewhere = space and space.type == "NODE_EDITOR" and not views.is_editor(space)
        return editor_state.opened.current is not None and not is_elsewhere

    @property
    def desk(self) -> EditorState:
        assert editor_state.opened.current
        return editor_state.opened.current


class EditingOperator(EditorOperator):
    @classmethod
    def poll(cls, context: Any) -> bool:
        current = editor_state.opened.current
        if current and not current.is_editable:
            cls.poll_message_set(f"A {current.graph.format.name} graph is edited in its own editor")
            return False
        return super().poll(context)


class SelectObjects(EditorOperator):
    """Select the objects that this node acts on"""

    bl_idname, bl_label = "flowgraph.select_objects", "Select Object"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    node: IntProperty(min=0)

    def execute(self, context: Any) -> Any:
        targets = self.desk.outline.targets(self.node, self.desk.read)
        return select(self, context, objects_for(targets, self.desk.stored, context.scene))


class TurnPage(EditorOperator):
    """Show another part of this handler"""

    bl_idname, bl_label = "flowgraph.turn_page", "Turn Page"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    by: IntProperty(default=1)

    def execute(self, _context: Any) -> Any:
        handler, part = self.desk.page
        self.desk.turn_to(Page(handler, (part + self.by) % len(self.desk.outline.parts(handler))))
        return {"FINISHED"}


class ListHandlers(EditorOperator):
    """Go back to the list of handlers"""

    bl_idname, bl_label = "flowgraph.list_handlers", "List Handlers"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, _context: Any) -> Any:
        lists.lists().search = ""
        return {"FINISHED"}


CLASSES = (OpenEditor, ChooseAsset, ShowNode, FindObject, SelectObjects, TurnPage, ListHandlers)
