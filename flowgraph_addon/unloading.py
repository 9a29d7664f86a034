"""Keeps Blender from crashing after the add-on is disabled or upgraded, and on quitting.

Blender frees a node type though copies of its nodes still point to it, and reads it again when it
frees those. They are in the dependency graph up to 4.3, and on the node clipboard up to 5.0.
"""

from contextlib import ExitStack
from typing import cast

import bpy
from bpy.types import Area, NodeTree, SpaceNodeEditor

from .nodes import behaviours, edits
from .nodes.tree_data import TREE_TYPE, new_tree
from .nodes.typed_api import given
from .playback.saved_breakpoints import SavedBreakpoint, saved_in
from .playback.views import VIEWER_TYPE
from .storage.stored import EditedGraph, WrittenTree, all_assets

TreeUser = behaviours.Behaviour | EditedGraph | WrittenTree | SavedBreakpoint
BUSY_AREAS = ("FILE_BROWSER", "PREFERENCES", "VIEW_3D")
"""The areas that would lose something by changing their type, such as a file dialog or a render."""


def register(undo: ExitStack) -> None:
    """Have Blender free its copies while the node types still exist. Register this last."""
    shown: set[str] = set()

    def note_tree_type() -> None:
        shown.add(getattr(bpy.context.space_data, "tree_type", ""))

    def finish() -> None:
        SpaceNodeEditor.draw_handler_remove(handler, "WINDOW")
        if not shown.isdisjoint((TREE_TYPE, VIEWER_TYPE)):
            empty_clipboard()
        drop_evaluated_trees()  # Last, since any operator evaluates them again.

    handler = SpaceNodeEditor.draw_handler_add(note_tree_type, (), "WINDOW", "POST_PIXEL")
    undo.callback(finish)


def empty_clipboard() -> None:
    """Take all nodes off the clipboard, by copying none. Only a node editor can do that."""
    windows = given(bpy.context.window_manager).windows
    places = [(window, area) for window in windows for area in window.screen.areas]
    if bpy.app.version >= (5, 1) or not places:
        return
    window, area = min(places, key=lambda e: (not _tree_in(e[1]), e[1].type in BUSY_AREAS))
    with bpy.context.temp_override(window=window, area=area), ExitStack() as undo:
        for node in (_tree_in(area) or _show_blank_tree(area, undo)).nodes:
            if node.select:
                node.select = False
                undo.callback(setattr, node, "select", True)
        bpy.ops.node.clipboard_copy()


def _tree_in(area: Area) -> NodeTree | None:
    return getattr(area.spaces.active, "edit_tree", None)


def _show_blank_tree(area: Area, undo: ExitStack) -> NodeTree:
    """Make an area a node editor for a moment. It keeps the settings of its own type."""
    blank = new_tree("Flowgraph")
    undo.callback(setattr, area, "ui_type", area.ui_type)
    area.ui_type = TREE_TYPE
    space = cast(SpaceNodeEditor, area.spaces.active)
    undo.callback(setattr, space, "pin", space.pin)
    undo.callback(bpy.data.node_groups.remove, blank)
    space.pin, space.node_tree = True, blank
    return blank


def drop_evaluated_trees() -> None:
    """Have each dependency graph free its copies of trees."""
    if bpy.app.version >= (4, 4):
        return
    users = [(each, each.tree) for each in _tree_users() if each.tree]
    with edits.paused():
        for user, _ in users:
            user.tree = None
        # Removing a data-block makes Blender rebuild the graphs. Clearing a pointer does not.
        bpy.data.collections.remove(bpy.data.collections.new("Flowgraph"))
        for scene in bpy.data.scenes if users else ():
            for layer in scene.view_layers:
                if layer.depsgraph:
                    layer.update()
        for user, tree in users:
            user.tree = tree


def _tree_users() -> list[TreeUser]:
    """Return all that has a `tree` which a dependency graph follows."""
    found: list[TreeUser] = [
        each for holder in behaviours.holders() for each in behaviours.behaviours_of(holder)
    ]
    for stored in all_assets():
        found += [each for record in stored.trees for each in (record, *record.views)]
    for scene in bpy.data.scenes:
        if scene.is_property_set("flowgraph_breakpoints"):
            found += saved_in(scene).entries
    return found
