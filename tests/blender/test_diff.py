"""`diff` on files that Blender has written."""

import runpy
from importlib import import_module
from pathlib import Path

import bpy
import flowgraph_core as fg
from support.inside import EXTENSION, bring_in

diff = import_module(f"{EXTENSION}.core.diff")
PROJECT = Path(__file__).parents[2]
CHAIR = PROJECT / "examples" / "chair.glb"


def compared(*paths):
    return diff.compare(*map(diff.open_version, paths))


def exported(path):
    bpy.ops.export_scene.gltf(filepath=str(path))
    return path


def test_the_chair_imported_and_exported_is_proved_the_same(tmp_path):
    bring_in(CHAIR)
    found = compared(CHAIR, exported(tmp_path / "a.glb"))
    assert (found.verdict.name, found.logic, found.scene) == ("PROVED_SAME", [], [])


def test_the_chair_made_again_with_other_indices_differs_only_once_it_is_edited(tmp_path):
    scripts = PROJECT / "scripts" / "in_blender"
    runpy.run_path(str(scripts / "chair_meshes.py"))["build"]()
    bpy.ops.mesh.primitive_cube_add(location=(9, 9, 9))
    bpy.context.object.name = "A first in any order"
    bpy.context.object.data.materials.append(bpy.data.materials.new("Another"))
    runpy.run_path(str(scripts / "chair_behaviours.py"))["add_all"]()
    new = exported(tmp_path / "a.glb")
    for collection in ("/nodes", "/materials"):
        before, after = (fg.load(each).scene.names[collection] for each in (CHAIR, new))
        assert after[: len(before)] != before
    found = compared(CHAIR, new)
    assert (found.verdict.name, found.logic, found.scene) == ("PROVED_SAME", [], [])
    bpy.data.objects["Chair"].flowgraph_behaviours[-1].field("Pause on Hover").value = False
    ((_, _, given),) = compared(CHAIR, exported(tmp_path / "b.glb")).counterexample.inputs
    assert given.kind == "hover"
