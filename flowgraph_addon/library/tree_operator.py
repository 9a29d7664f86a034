"""The base of the operators that change the tree that a node editor shows."""

from collections.abc import Iterable

import bpy
from bpy.types import Context, Node, SpaceNodeEditor

from ...core.diagnostics import printable
from ..nodes.tree_data import TreeData
from ..nodes.typed_api import Status


def shown_tree(context: Context) -> TreeData | None:
    """Return the behaviour tree or the group that the context's editor shows."""
    space = context.space_data
    tree = space.edit_tree if isinstance(space, SpaceNodeEditor) else None
    return tree if isinstance(tree, TreeData) else None


def edited_tree(context: Context) -> TreeData:
    """Return the shown tree, for an operator whose poll has passed."""
    tree = shown_tree(context)
    assert tree is not None
    return tree


def editor_of(context: Context) -> SpaceNodeEditor:
    assert isinstance(context.space_data, SpaceNodeEditor)
    return context.space_data


def select_only(tree: TreeData, nodes: Iterable[Node]) -> None:
    """Select some nodes and no others. The last becomes the active one."""
    for node in tree.nodes:
        node.select = False
    for node in nodes:
        node.select, tree.nodes.active = True, node


def refuse(operator: bpy.types.Operator, why: str) -> Status:
    """Tell the user why an operator does nothing."""
    operator.report({"ERROR"}, printable(why))
    return {"CANCELLED"}


class TreeOperator(bpy.types.Operator):
    bl_options = {"UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        tree = shown_tree(context)
        cls.poll_message_set("Needs a behaviour tree that can be edited")
        return tree is not None and tree.is_changeable
