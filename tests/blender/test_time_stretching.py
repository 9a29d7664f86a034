"""Time Stretching acts on a run as it does on keyframes."""

import bpy
import pytest
from support import scenes, takes
from support.authoring import cube, ops
from support.inside import assert_alike, bring_in, follow
from support.takes import LAST_FRAME, record, seen

CAMERA = "/extensions/KHR_interactivity/activeCamera/position"


def stretch(old, new):
    render = bpy.context.scene.render
    render.frame_map_old, render.frame_map_new = old, new


def at(frame):
    bpy.context.scene.frame_set(frame)
    return seen()


@pytest.mark.parametrize(("old", "new"), [(100, 200), (300, 100), (30, 70)])
@pytest.mark.parametrize("build", [takes.door, takes.partly_keyed, takes.tinted_and_switched])
def test_the_timeline_and_a_bake_are_stretched(build, old, new):
    build()
    record()
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, LAST_FRAME * new // old
    takes.follow()
    markers = [each.frame for each in scene.timeline_markers]
    plain = {frame: at(frame) for frame in range(0, LAST_FRAME + 1, 3)}
    stretch(old, new)
    for frame, expected in plain.items():
        assert_alike(at(frame * new // old), expected)
    assert [each.frame for each in scene.timeline_markers] == markers
    shown = {frame: at(frame) for frame in range(1, scene.frame_end + 1)}
    ops.bake()
    for frame, expected in shown.items():
        assert_alike(at(frame), expected)


@pytest.mark.parametrize("is_simulated", [False, True])
def test_the_graph_sees_the_camera_that_blender_shows(is_simulated):
    asset, scene = bring_in(scenes.watch(scenes.named("A"), CAMERA, "float3")), bpy.context.scene
    stone = cube("Stone", location=(0, 0, 9))
    if is_simulated:
        bpy.ops.rigidbody.object_add()
    for frame in (0, 10):
        bpy.ops.object.camera_add(location=(frame, 0, 0))
        scene.timeline_markers.new("Cut", frame=frame).camera = bpy.context.object
        bpy.context.object.parent = stone
    stretch(100, 200)
    follow(fps=30)
    for frame in (19, 20, 41, 8):
        scene.frame_set(frame)
        x, y, z = scene.camera.matrix_world.translation
        assert asset.player.variables["seen"] == pytest.approx((x, z, -y), abs=1e-4)
