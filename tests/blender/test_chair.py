"""The example is what its scripts make."""

import sys
from importlib import import_module

import bpy
import pytest
from blenders import PROJECT
from make_chair import FINISHED, MESHES
from support.fidelity import judge
from support.fidelity.files import Gesture, PlayedFile
from support.fidelity.pictures import assert_same, blender_picture


@pytest.fixture
def script(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(PROJECT / "scripts" / "in_blender"), *sys.path])
    return import_module


def test_the_tutorials_file_has_the_meshes_and_no_behaviour(script):
    script("chair_meshes").build()
    built = blender_picture()
    bpy.ops.wm.open_mainfile(filepath=str(MESHES))
    assert_same(built, blender_picture(), "Run scripts/make_chair.py")
    assert not bpy.data.node_groups


def test_the_finished_file_does_what_play_does(script, tmp_path):
    script("chair_meshes").build()
    script("chair_behaviours").add_all()
    names = ("Brick", "Leather", "Arms Button", "Explode Button", "Teal")
    clicks = [Gesture("click", (*bpy.data.objects[n].location.xy, 0.2), steps=20) for n in names]
    gestures = [*clicks, Gesture("hover", (0, 0, 0.55))]
    _, pictures = judge.compare(tmp_path / "chair.glb", gestures)
    finished = PlayedFile(FINISHED)
    for gesture, picture in zip(gestures, pictures[1:], strict=True):
        finished.perform(gesture)
        assert_same(picture, finished.picture(), "Run scripts/make_chair.py")
