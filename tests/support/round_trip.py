"""Runs inside Blender: imports each file, adds an object, and exports it to a folder.

A second export follows a visit to every page of the node editor.
"""

import sys
from importlib import import_module
from pathlib import Path

import bpy

folder, *paths = map(Path, sys.argv[sys.argv.index("--") + 1 :])
desk, trees, watcher = (
    import_module(f"bl_ext.user_default.flowgraph.flowgraph_addon.editor.{name}")
    for name in ("editor_state", "trees", "watcher")
)
for path in paths:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    bpy.ops.mesh.primitive_cube_add(location=(9, 9, 9))
    bpy.context.object.name = "A first in any order"
    bpy.ops.export_scene.gltf(filepath=str(folder / path.name))
    bpy.ops.flowgraph.open_editor()
    seen = set()
    for node in range(len(desk.opened.current.graph.nodes)):
        if node not in seen:
            desk.opened.current.show(node)
            watcher.update(bpy.context)
            seen |= {each.index for each in trees.the_tree().nodes}
            trees.the_tree().nodes[0].location.y += 10
            watcher.update(bpy.context)
    bpy.ops.export_scene.gltf(filepath=str(folder / "edited" / path.name))
