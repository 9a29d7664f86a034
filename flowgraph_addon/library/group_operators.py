"""Make Group, Ungroup, Edit Group and Straighten Flow, with Blender's usual keys."""

from bpy.props import BoolProperty
from bpy.types import Context, Menu

from ..nodes.node_data import GroupData
from ..nodes.tree_data import TreeData
from ..nodes.typed_api import Status
from . import grouping, placing
from .tree_operator import (
    TreeOperator,
    edited_tree,
    editor_of,
    refuse,
    select_only,
    shown_tree,
)

UNDEFINED = "NodeUndefined"


class MakeGroup(TreeOperator):
    """Make a group from the selected nodes"""

    bl_idname, bl_label = "flowgraph.group_make", "Make Group"

    def execute(self, context: Context) -> Status:
        tree = edited_tree(context)
        nodes = [each for each in tree.nodes if each.select and each.bl_idname not in grouping.ENDS]
        if not nodes:
            return refuse(self, "Select the nodes to group first")
        if unknown := next((each for each in nodes if each.bl_idname == UNDEFINED), None):
            return refuse(self, f"{unknown.name} cannot be grouped, as its add-on is not enabled")
        node = grouping.make_group(tree, nodes)
        select_only(tree, [node])
        editor_of(context).path.append(node.node_tree, node=node)
        return {"FINISHED"}


class Ungroup(TreeOperator):
    """Replace the selected groups with the nodes that they contain"""

    bl_idname, bl_label = "flowgraph.group_ungroup", "Ungroup"

    def execute(self, context: Context) -> Status:
        tree = edited_tree(context)
        chosen = [each for each in tree.nodes if each.select and isinstance(each, GroupData)]
        if not chosen:
            return refuse(self, "Select a group first")
        for node in chosen:
            group = node.node_tree
            if not isinstance(group, TreeData) or group.is_missing:
                return refuse(self, f"{node.name} has no tree")
            if group.is_newer or any(each.bl_idname == UNDEFINED for each in group.nodes):
                return refuse(self, f"{group.name} has nodes that this Flowgraph does not know")
        select_only(tree, [made for node in chosen for made in grouping.ungroup(tree, node)])
        return {"FINISHED"}


class EditGroup(TreeOperator):
    """Go into the active group, or back out of this one"""

    bl_idname, bl_label = "flowgraph.group_edit", "Edit Group"
    bl_options = set()  # noqa: RUF012

    exit: BoolProperty(name="Exit", description="Go back out in any case", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return shown_tree(context) is not None

    def execute(self, context: Context) -> Status:
        node, path = edited_tree(context).nodes.active, editor_of(context).path
        if isinstance(node, GroupData) and node.select and node.node_tree and not self.exit:
            path.append(node.node_tree, node=node)
        elif len(path) > 1:
            path.pop()
        else:
            return {"CANCELLED"}
        return {"FINISHED"}


class StraightenFlow(TreeOperator):
    """Move the selected nodes, or all, up or down so that their flow runs level"""

    bl_idname, bl_label = "flowgraph.straighten_flow", "Straighten Flow"

    def execute(self, context: Context) -> Status:
        tree = edited_tree(context)
        placing.straighten(tree, [each for each in tree.nodes if each.select] or list(tree.nodes))
        return {"FINISHED"}


def draw_node_menu(menu: Menu, context: Context) -> None:
    """Add these operators to the Node menu and to the context menu."""
    if menu.layout and shown_tree(context):
        menu.layout.separator()
        for each in CLASSES:
            menu.layout.operator(each.bl_idname)


CLASSES = (MakeGroup, Ungroup, EditGroup, StraightenFlow)
