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
bpy.data.libraries.write(meshes, {context.scene}, compress=True)
import_module("chair_behaviours").add_all()
operators.export_scene.gltf(filepath=finished, export_cameras=True)
