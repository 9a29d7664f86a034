"""Runs in Blender. Exports each ready-made behaviour and the chair, and records what Play shows.

After `--` come a folder that holds pytest, and one for the results.
"""

import pickle
import sys
from importlib import import_module
from pathlib import Path

import bpy
from mathutils import Vector

PROJECT = Path(__file__).parents[2]
site, folder = sys.argv[-2:]
sys.path[:0] = [site, str(PROJECT / "tests"), str(PROJECT / "scripts" / "in_blender")]
inside, library = (import_module(f"support.{each}") for each in ("inside", "library_scenes"))
judge, pictures = (import_module(f"support.fidelity.{each}") for each in ("judge", "pictures"))
STEPS, LAG = 70, 2
"""An engine may be some frames behind, so the pictures of those are kept too."""
ops = bpy.ops.flowgraph


def record(name, aims):
    """Each aim is `camera` with a place, `hover` or `click` with an object's name, or `leave`."""
    judge.export(Path(folder, f"{name}.glb"), export_cameras=True)
    camera, recorded = bpy.context.scene.camera, []
    start = camera.location[:]
    ops.step()
    for kind, target in aims:
        if kind == "camera":
            camera.location = point = target
        else:
            point = middle_of(target) if target else camera.location + Vector((0, 0, 1))
            ray = {"origin": camera.location, "direction": point - camera.location}
            ops.hover(**ray)
            if kind == "click":
                ops.click(**ray)
        bpy.context.view_layer.update()
        inside.step(STEPS - LAG - 1)
        shown = [(ops.step(), pictures.blender_picture())[1] for _ in range(LAG + 1)]
        recorded.append((kind, point[:], shown))
    ops.stop()
    Path(folder, f"{name}.pickle").write_bytes(pickle.dumps((start, STEPS, recorded)))


def middle_of(name):
    each = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return each.matrix_world @ (sum(map(Vector, each.bound_box), Vector()) / 8)


def aim_of(gesture):
    if gesture.kind == "camera":
        return "camera", gesture.origin
    return ("leave", None) if gesture is library.LEAVE else (gesture.kind, "Part")


for kind in library.LIBRARY:
    inside.reset()
    library.build()
    library.add(kind)
    record(kind, map(aim_of, library.gestures(kind)))

inside.reset()
import_module("chair_meshes").build()
import_module("chair_behaviours").add_all()
clicks = ("Ochre", "Leather", "Brick", "Arms Button", "Explode Button")
record("chair", [*(("click", each) for each in clicks), ("hover", "Seat"), ("click", "Weave")])
