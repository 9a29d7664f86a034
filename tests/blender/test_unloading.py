"""Before the add-on goes, Blender 4.2 and 4.3 have to free their evaluated copies of its trees."""

import bpy
import pytest
from make_example import EXAMPLE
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
