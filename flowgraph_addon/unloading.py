"""Keeps Blender 4.2 and 4.3 from crashing after the add-on is disabled or upgraded.

They free a node type at once, though the dependency graph's copies of trees still point to it, and
read it again when they free those copies. Later versions put off freeing the type.
"""

import bpy

from .nodes import behaviours, edits
from .playback.saved_breakpoints import SavedBreakpoint, saved_in
from .storage.stored import EditedGraph, WrittenTree, stored_in

TreeUser = behaviours.Behaviour | EditedGraph | WrittenTree | SavedBreakpoint


def drop_evaluated_trees() -> None:
    """Have each dependency graph free its copies of trees. Call just before unregistering."""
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
    for stored in filter(None, map(stored_in, bpy.data.collections)):
        found += [each for record in stored.trees for each in (record, *record.views)]
    for scene in bpy.data.scenes:
        if scene.is_property_set("flowgraph_breakpoints"):
            found += saved_in(scene).entries
    return found
