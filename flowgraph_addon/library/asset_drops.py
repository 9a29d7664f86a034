"""Dragging a behaviour from the Asset Browser onto an object, or into the editor as a group.

Blender has no drop handlers for add-ons. So an operator watches each drag from the Asset Browser,
lets all its events pass, and acts where the button is released.
"""

import bpy
from bpy.types import AssetRepresentation, Context, Event, Object, Operator, Region, Window

from ...core.authoring.model import GROUP
from ..nodes import behaviours
from ..nodes.tree_data import TreeData, recursion_refusal
from ..nodes.typed_api import Status, given
from ..playback import views
from . import asset_library
from .behaviour_list import give_tree, tree_of_asset
from .ready_made import add_ready_made
from .tree_operator import editor_of, refuse, shown_tree

CUSTOM_TREE = -1
"""The type that an asset's metadata gives for the tree of any add-on."""
Mouse = tuple[int, int]


def _may_be_behaviour(asset: AssetRepresentation | None) -> bool:
    if asset is None or asset.id_type != "NODETREE":
        return False
    if asset.local_id:
        return isinstance(asset.local_id, TreeData)
    return bool(given(asset.metadata).get("type", CUSTOM_TREE) == CUSTOM_TREE)


def _object_under(context: Context, mouse: Mouse) -> Object | None:
    """Return the object under the mouse in a viewport. For an instance, that is its instancer."""
    if (view := views.view_under(given(context.window), mouse)) is None:
        return None
    depsgraph = context.evaluated_depsgraph_get()
    is_hit, *_, found, matrix = given(context.scene).ray_cast(depsgraph, *view.ray(mouse))
    for each in depsgraph.object_instances if is_hit else ():
        is_same = each.object and each.object.original == found and each.matrix_world == matrix
        if is_same and each.parent:
            return each.parent.original
    return found if is_hit else None


def _editor_under(window: Window, mouse: Mouse) -> tuple[bpy.types.Area, Region] | None:
    for area in (each for each in window.screen.areas if views.is_editor(each.spaces.active)):
        under = [each for each in area.regions if views.contains(each, mouse)]
        if [each.type for each in under] == ["WINDOW"]:
            return area, under[0]
    return None


class WatchAssetDrag(Operator):
    """Watch for a behaviour to be dragged out of the Asset Browser"""

    bl_idname, bl_label = "flowgraph.watch_asset_drag", "Watch Asset Drag"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        return getattr(context.space_data, "browse_mode", "") == "ASSETS"

    def invoke(self, context: Context, event: Event) -> Status:
        # If this operator were modal itself, the press would no longer select the asset.
        bpy.ops.flowgraph.drop_asset("INVOKE_DEFAULT")  # type: ignore[attr-defined]
        return {"PASS_THROUGH"}


class DropAsset(Operator):
    """Give an object the behaviour that is dropped on it, or add that to a tree as a group"""

    bl_idname, bl_label = "flowgraph.drop_asset", "Drop Behaviour"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    def invoke(self, context: Context, event: Event) -> Status:
        given(context.window_manager).modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        # A box selection keeps its release to itself, and then the next press ends the watch.
        if event.value == "PRESS" and event.type in ("LEFTMOUSE", "RIGHTMOUSE", "ESC"):
            return {"CANCELLED", "PASS_THROUGH"}
        if (event.type, event.value) != ("LEFTMOUSE", "RELEASE"):
            return {"PASS_THROUGH"}
        return self._drop(context, (event.mouse_x, event.mouse_y)) | {"PASS_THROUGH"}

    def _drop(self, context: Context, mouse: Mouse) -> Status:
        asset = getattr(context, "asset", None)
        if not (asset and _may_be_behaviour(asset)):
            return {"CANCELLED"}
        target, editor = _object_under(context, mouse), _editor_under(given(context.window), mouse)
        if target and not behaviours.can_edit(target):
            return refuse(self, f"{target.name} is linked, so it cannot take a behaviour")
        if target and (kind := asset_library.kind_of(asset)):
            return add_ready_made(self, context, kind, target)
        if not isinstance(tree := (target or editor) and tree_of_asset(asset), TreeData):
            return {"CANCELLED"}
        if target:
            give_tree(context, target, tree)
            self.report({"INFO"}, f"Added {tree.name} to {target.name}")
        elif editor:
            return self._add_group(context, tree, *editor, mouse)
        return {"FINISHED"}

    def _add_group(
        self, context: Context, group: TreeData, area: bpy.types.Area, region: Region, mouse: Mouse
    ) -> Status:
        with context.temp_override(area=area, region=region):
            tree = shown_tree(context)
            if tree is None or not tree.is_changeable:
                return refuse(self, "This editor shows no tree that can be changed")
            if why := recursion_refusal(group, tree):
                return refuse(self, why)
            editor_of(context).cursor_location_from_region(mouse[0] - region.x, mouse[1] - region.y)
            bpy.ops.flowgraph.add_node(kind=GROUP, group=str(group.session_uid))  # type: ignore[attr-defined]
        area.tag_redraw()
        return {"FINISHED"}


CLASSES = (WatchAssetDrag, DropAsset)
