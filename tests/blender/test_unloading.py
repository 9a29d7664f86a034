"""Before the add-on goes, older Blenders have to free their copies of its trees and nodes."""

from contextlib import suppress

import bpy
import pytest
from make_example import EXAMPLE
from support.authoring import add, behaviour, editing
from support.fidelity import building
from support.inside import bring_in, module


def evaluated_trees():
    blocks = bpy.context.view_layer.depsgraph.ids
    return [each for each in blocks if getattr(each, "bl_idname", "") == "FlowgraphBehaviourTree"]


@pytest.mark.skipif(bpy.app.version >= (4, 4), reason="Blender itself puts off freeing node types")
def test_no_evaluated_tree_is_left():
    bring_in(EXAMPLE)
    bpy.ops.flowgraph.open_editor()
    building.behave("SPIN", building.pyramid("Fan"))
    bpy.context.view_layer.update()
    assert len(evaluated_trees()) > 1
    module("unloading").drop_evaluated_trees()
    assert not evaluated_trees()


@pytest.mark.skipif(bpy.app.version >= (5, 1), reason="Blender keeps its clipboard in a file")
@pytest.mark.parametrize("has_editor", [False, True])
def test_no_node_is_left_on_the_clipboard_and_the_screen_stays_as_it_is(has_editor):
    def state():
        areas = bpy.context.window_manager.windows[0].screen.areas
        return [each.ui_type for each in areas], bpy.data.node_groups.keys(), node.select

    tree = behaviour(bpy.context.scene)
    node = add(tree, "artist/wait")
    with editing(tree):
        bpy.ops.node.clipboard_copy()
        if not has_editor:
            bpy.context.area.type = "PROPERTIES"
    before = state()
    module("unloading").empty_clipboard()
    assert state() == before
    with editing(tree), suppress(RuntimeError):
        bpy.ops.node.clipboard_paste()
    assert len(tree.nodes) == 1
