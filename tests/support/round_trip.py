"""Runs inside Blender: imports each file, adds an object, and exports it to a folder.

A second export follows an edit that changes nothing, and is compiled from the node trees.
"""

import sys
from importlib import import_module
from pathlib import Path

import bpy

folder, *paths = map(Path, sys.argv[sys.argv.index("--") + 1 :])
editor_state, watcher = (
    import_module(f"bl_ext.user_default.flowgraph.flowgraph_addon.editor.{name}")
    for name in ("editor_state", "watcher")
)
for path in paths:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    bpy.ops.mesh.primitive_cube_add(location=(9, 9, 9))
    bpy.context.object.name = "A first in any order"
    bpy.ops.export_scene.gltf(filepath=str(folder / path.name))
    bpy.ops.flowgraph.open_editor()
    stored = editor_state.opened.current.stored
    (record,) = stored.trees
    record.tree.nodes.new("Flowgraph_artist__value")
    watcher.before_save()
    assert not record.views, "the trees have taken the place of the graph"
    bpy.ops.export_scene.gltf(filepath=str(folder / "edited" / path.name))
