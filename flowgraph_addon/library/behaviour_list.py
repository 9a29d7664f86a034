"""The operators and menus of the Behaviours list."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import ID, AssetRepresentation, Context, NodeTree, Object, Operator

from ...core.diagnostics import plural
from ..nodes import behaviours
from ..nodes.behaviours import Behaviour, Holder, behaviours_of
from ..nodes.edits import note_edit
from ..nodes.following import show_tree
from ..nodes.tree_data import TreeData, all_trees, new_tree
from ..nodes.typed_api import Status, active_object, given, selected_objects
from . import asset_library
from .ready_made import add_ready_made
from .surfaces import prepare_for
from .tree_operator import refuse


def _holder(context: Context) -> Holder | None:
    """Return the object or scene whose list has the button, or else the active object."""
    return getattr(context, "flowgraph_holder", None) or active_object(context)


def _selected(context: Context) -> list[Object]:
    found = dict.fromkeys([*selected_objects(context), *filter(None, [active_object(context)])])
    return [each for each in found if behaviours.can_edit(each)]


def _open_editor(context: Context, tree: NodeTree | None) -> None:
    if context.window and not bpy.app.background:
        bpy.ops.flowgraph.open_editor(behaviours=True)  # type: ignore[attr-defined]
    show_tree(context, tree)


def give_tree(context: Context, holder: Holder, tree: NodeTree) -> None:
    """Add a behaviour that uses a tree, and turn the editors to it."""
    prepare_for(holder, tree)
    show_tree(context, behaviours.add_behaviour(holder, tree).tree)


class ListOperator(Operator):
    bl_options = {"UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        holder = _holder(context)
        cls.poll_message_set("Select an object that is not linked")
        return holder is not None and behaviours.can_edit(holder)


class EntryOperator(ListOperator):
    """The base of the operators on one behaviour."""

    position: IntProperty(default=-1, options={"SKIP_SAVE", "HIDDEN"})
    """Its place in the list. Without one, it is the active behaviour."""

    def execute(self, context: Context) -> Status:
        holder = _holder(context)
        assert holder is not None
        position = behaviours.active_position(holder) if self.position < 0 else self.position
        if position >= len(behaviours_of(holder)):
            return refuse(self, f"{holder.name} has no such behaviour")
        status = self.act(context, holder, position)
        if context.area:
            context.area.tag_redraw()
        return status

    def act(self, context: Context, holder: Holder, position: int) -> Status:
        raise NotImplementedError


class NewGraph(Operator):
    """Give this scene an empty behaviour, and open the editor"""

    bl_idname, bl_label = "flowgraph.new_graph", "New Scene Behaviour"
    bl_options = {"UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        return behaviours.can_edit(given(context.scene))

    def execute(self, context: Context) -> Status:
        _open_editor(
            context, behaviours.add_behaviour(given(context.scene), new_tree("Behaviour")).tree
        )
        return {"FINISHED"}


class NewBehaviour(ListOperator):
    """Add a behaviour with an empty tree, and open the editor"""

    bl_idname, bl_label = "flowgraph.new_behaviour", "New Behaviour"

    def execute(self, context: Context) -> Status:
        holder = _holder(context)
        assert holder is not None
        _open_editor(context, behaviours.add_behaviour(holder, new_tree("Behaviour")).tree)
        return {"FINISHED"}


class UseTree(ListOperator):
    """Add a behaviour that uses this tree"""

    bl_idname, bl_label = "flowgraph.use_tree", "Use Tree"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    tree: StringProperty(options={"SKIP_SAVE"})
    """Its `name_full`."""

    def execute(self, context: Context) -> Status:
        holder = _holder(context)
        tree = next((each for each in all_trees() if each.name_full == self.tree), None)
        if holder is None or tree is None:
            return refuse(self, f"There is no behaviour tree {self.tree}")
        give_tree(context, holder, tree)
        return {"FINISHED"}


class UseAsset(Operator):
    """Give the selected objects a behaviour that uses this tree"""

    bl_idname, bl_label = "flowgraph.use_asset", "Add as Behaviour"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        asset = getattr(context, "asset", None)
        cls.poll_message_set("Select a behaviour tree here, and objects in the viewport")
        return bool(asset and asset.id_type == "NODETREE" and _selected(context))

    def execute(self, context: Context) -> Status:
        asset, objects = context.asset, _selected(context)
        assert asset is not None
        if kind := asset_library.kind_of(asset):
            return add_ready_made(self, context, kind, active_object(context) or objects[0])
        tree = tree_of_asset(asset)
        if not isinstance(tree, TreeData):
            return refuse(self, f"{asset.name} is no behaviour tree")
        for each in objects:
            give_tree(context, each, tree)
        return {"FINISHED"}


def tree_of_asset(asset: AssetRepresentation) -> ID | None:
    """Return an asset's tree, which is appended if it is in another file."""
    return asset.local_id or append_tree(asset.full_library_path, asset.name)


def append_tree(path: str, name: str) -> NodeTree | None:
    """Append a tree from a library, or return the copy that was appended before."""
    bpy.ops.wm.append(
        directory=f"{path}/NodeTree/",
        filename=name,
        autoselect=False,
        do_reuse_local_id=True,
        clear_asset_data=True,
    )
    for tree in bpy.data.node_groups:
        source = tree.library_weak_reference
        if source and source.id_name == f"NT{name}" and _same_file(source.filepath, path):
            return tree
    return None


def _same_file(first: str, second: str) -> bool:
    return Path(bpy.path.abspath(first)).resolve() == Path(bpy.path.abspath(second)).resolve()


class EditBehaviour(EntryOperator):
    """Show this behaviour's nodes in the editor"""

    bl_idname, bl_label = "flowgraph.edit_behaviour", "Edit Behaviour"
    bl_options = set()  # noqa: RUF012

    def act(self, context: Context, holder: Holder, position: int) -> Status:
        behaviours.set_active(holder, position)
        _open_editor(context, behaviours_of(holder)[position].tree)
        return {"FINISHED"}


def _from_library(holder: Holder, behaviour: Behaviour) -> bool:
    original = holder.override_library.reference if holder.override_library else None
    return isinstance(original, Holder) and behaviour.name in behaviours_of(original)


class RemoveBehaviour(EntryOperator):
    """Remove this behaviour"""

    bl_idname, bl_label = "flowgraph.remove_behaviour", "Remove Behaviour"

    def act(self, context: Context, holder: Holder, position: int) -> Status:
        if _from_library(holder, behaviours_of(holder)[position]):
            return refuse(self, "This behaviour comes from the library. Mute it instead")
        behaviours_of(holder).remove(position)
        behaviours.set_active(holder, min(position, len(behaviours_of(holder)) - 1))
        note_edit(holder)
        return {"FINISHED"}


class MoveBehaviour(EntryOperator):
    """Move this behaviour in the list. Those above run first"""

    bl_idname, bl_label = "flowgraph.move_behaviour", "Move Behaviour"

    direction: EnumProperty(
        name="Direction",
        description="Which way it moves",
        items=[("UP", "Up", "Run it earlier"), ("DOWN", "Down", "Run it later")],
    )

    def act(self, context: Context, holder: Holder, position: int) -> Status:
        entries, goal = behaviours_of(holder), position + (-1 if self.direction == "UP" else 1)
        if not 0 <= goal < len(entries):
            return {"CANCELLED"}
        if any(_from_library(holder, entries[each]) for each in (position, goal)):
            return refuse(self, "The library decides the order of its behaviours")
        entries.move(position, goal)
        behaviours.set_active(holder, goal)
        note_edit(holder)
        return {"FINISHED"}


class CopyBehaviour(EntryOperator):
    """Give the other selected objects this behaviour, with the same tree and values"""

    bl_idname, bl_label = "flowgraph.copy_behaviour", "Copy Behaviour to Selected"

    def act(self, context: Context, holder: Holder, position: int) -> Status:
        others = [each for each in _selected(context) if each != holder]
        if not others:
            return refuse(self, "Select the objects to copy it to as well")
        for each in others:
            prepare_for(each, behaviours.copy_behaviour(behaviours_of(holder)[position], each).tree)
        self.report({"INFO"}, f"Copied to {plural(len(others), 'object')}")
        return {"FINISHED"}


CLASSES = (
    NewGraph,
    NewBehaviour,
    UseTree,
    UseAsset,
    EditBehaviour,
    RemoveBehaviour,
    MoveBehaviour,
    CopyBehaviour,
)
