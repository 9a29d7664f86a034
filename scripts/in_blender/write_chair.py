"""Writes the example. After `--` come a .blend for the meshes alone, and the finished .glb."""

import site
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy

site.addsitedir(str(Path(__file__).parent))
meshes, finished = sys.argv[-2:]
operators: Any = bpy.ops
context: Any = bpy.context

operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
import_module("chair_meshes").build()
for area in (area for screen in bpy.data.screens for area in screen.areas):
    if area.type == "VIEW_3D":
        space: Any = area.spaces.active
        space.show_region_ui = True
        space.region_3d.view_perspective, space.region_3d.view_camera_zoom = "CAMERA", 15
context.preferences.filepaths.save_version = 0
operators.wm.save_as_mainfile(filepath=meshes, compress=True, copy=True)
import_module("chair_behaviours").add_all()
operators.export_scene.gltf(filepath=finished, export_cameras=True)
