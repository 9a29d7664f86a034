"""Checks that a random part does the same wherever it is used again.

Play and the file can agree and both be wrong, as when a part has lost its graph on the way.
"""

from random import Random

import bpy
import pytest
from support import inside
from support.fidelity import building, judge
from support.fidelity.pictures import assert_same
from support.random_scenes import scenes
from support.random_scenes.trial import random_gestures, stock_fails_alike

WAYS = ["appended", "linked", "instanced", "overridden", "imported", "imported and overridden"]


def assert_reusable(seed, folder):
    random, notes, glb = Random(seed), [], folder / "scene.glb"
    way, gestures = WAYS[seed % len(WAYS)], []
    while not notes or scenes.is_sheared() or _stock_loses_pose(folder):
        inside.reset()
        notes.clear()
        scenes.draw_part(random, notes)
    bpy.context.scene.flowgraph_behaviours.clear()

    def recorded(file):
        for each in random_gestures(random, notes, file):
            gestures.append(each)
            yield each

    _, expected = judge.compare(glb, recorded, **building.export_options())
    if "imported" in way:
        if any(map(_is_mirrored_rig_on_a_bone, bpy.data.objects)):
            pytest.skip("Blender's importer makes one armature of both, and a bone has no mirror")
        building.reimport(glb)
    if way != "imported":
        _use(way, scenes.save_as_kit(folder / "kit.blend"))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "scene.blend"))
    _, pictures = judge.compare(glb, gestures, **building.export_options())
    story = "; ".join(notes)
    assert len(pictures) == len(expected), story
    for picture, wanted in zip(pictures, expected, strict=True):
        assert_same(wanted, picture, f"{story}: as it was built, and {way}")


def _stock_loses_pose(folder):
    """Whether the exporter gets a part wrong by itself, as it does a sheared bone."""
    options = building.export_options()
    try:
        judge.compare(folder / "scene.glb", [], **options)
    except judge.RestPoseError as fault:
        return stock_fails_alike(fault, folder, options)
    return False


def _is_mirrored_rig_on_a_bone(each):
    return each.pose and each.parent_type == "BONE" and each.matrix_local.is_negative


def _use(way, path):
    kit, context = building.load_collection(path, "Kit", link=way != "appended"), bpy.context
    if way == "instanced":
        building.instance(kit)
    elif "overridden" in way:
        kit.override_hierarchy_create(context.scene, context.view_layer)
    else:
        context.scene.collection.children.link(kit)
