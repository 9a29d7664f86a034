"""Writes chair.blend, with the meshes alone, and chair.glb, into the folder that follows `--`."""

import site
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy

site.addsitedir(str(Path(__file__).parent))
folder = Path(sys.argv[-1])
operators: Any = bpy.ops
context: Any = bpy.context

operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
import_module("chair_meshes").build()
bpy.data.libraries.write(str(folder / "chair.blend"), {context.scene}, compress=True)
import_module("chair_behaviours").add_all()
operators.export_scene.gltf(filepath=str(folder / "chair.glb"), export_cameras=True)
