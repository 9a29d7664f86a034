"""Many objects are moved and baked in one pass, with the same results as one by one."""

from math import pi
from random import Random

import bpy
import numpy as np
import pytest
from mathutils import Euler, Quaternion
from pytest import approx
from support import inside
from support.authoring import add, behaviour, cube, key, ops
from support.inside import module, step

ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
FRAMES = 12


def turns(order, count=200):
    """Random rotations, of which some are at gimbal lock or about one axis."""
    chance = Random(order)
    for _ in range(count):
        angles = [chance.choice([0, pi / 2, *[chance.uniform(-pi, pi)] * 3]) for _ in "xyz"]
        yield Euler(angles, order).to_quaternion()


def is_same_turn(angles, order, turn):
    return abs(Euler(angles, order).to_quaternion().dot(turn)) == approx(1, abs=1e-6)


@pytest.mark.parametrize("order", ORDERS)
def test_euler_angles_are_right_and_no_larger_than_blenders(order):
    pose = module("bindings.plain_poses").PlainPose("rotation_euler", order=order)
    given = [(each.x, each.z, -each.y, each.w) for each in turns(order)]
    rows = pose.encode_rows(np.array(given))
    for turn, rotation, row in zip(turns(order), given, rows, strict=True):
        (angles,), own = pose.encode(rotation), turn.to_euler(order)
        assert is_same_turn(angles, order, turn) and angles == approx(row, abs=1e-6)
        if abs(abs(own["XYZ".index(order[1])]) - pi / 2) > 0.01:
            assert sum(map(abs, angles)) <= sum(map(abs, own)) + 1e-4


@pytest.mark.parametrize("order", ORDERS)
def test_baked_angles_do_not_jump(order):
    turned = cube("Turned")
    turned.rotation_mode = order
    field = module("bindings.fields").Field(turned, "rotation_euler")
    path = [Quaternion((1, 0.2, 0.4), 0.05 * frame) for frame in range(300)]
    track = {field: [each.to_euler(order)[:] for each in path]}
    ((_, keys),) = module("playback.bake_actions").keyframes(track, range(300))
    angles = np.array([each.points[1::2] for each in keys]).T
    assert abs(np.diff(angles, axis=0)).max() < 0.5
    assert all(is_same_turn(row, order, turn) for row, turn in zip(angles, path, strict=True))


def crowd(mode):
    """Return cubes that spin and drift. Some have a parent, and others do not move."""
    tree, chance = behaviour(first := cube("First")), Random(0)
    add(tree, "artist/spin", {"speed": 40})
    move = add(tree, "artist/moveBy", {"offset": (0.1, 0, 0), "duration": 0})
    tree.links.new(add(tree, "artist/everyFrame").outputs[0], move.inputs[0])
    made = [first.copy() for _ in range(module("bindings.bulk_poses").MANY + 3)]
    for index, each in enumerate(made):
        bpy.context.collection.objects.link(each)
        each.rotation_euler = [chance.uniform(-3, 3) for _ in "xyz"]
        each.rotation_mode, each.location.y, each.parent = mode, index, [first, None][index % 2]
    made[-1].flowgraph_behaviours.clear()
    bpy.context.view_layer.update()
    return made


def places():
    bpy.context.view_layer.update()
    return np.array([each.matrix_world for each in bpy.context.scene.objects])


def played():
    seen = [(step(), places())[1] for _ in range(FRAMES)]
    ops.stop()
    return np.array(seen)


def at_each_frame():
    order = Random(0).sample(range(FRAMES), FRAMES)
    seen = {frame: (bpy.context.scene.frame_set(frame), places())[1] for frame in order}
    return np.array([seen[frame] for frame in range(FRAMES)])


@pytest.mark.parametrize("mode", ["XYZ", "ZYX", "QUATERNION"])
def test_play_the_timeline_and_a_bake_show_what_single_writes_do(mode, monkeypatch):
    crowd(mode)
    authored = inside.authored_values()
    with monkeypatch.context() as patched:
        patched.setattr(module("bindings.bulk_poses"), "MANY", 1000)
        expected = played()
    assert played() == approx(expected, abs=1e-6) and inside.authored_values() == authored
    inside.follow().frame_end = FRAMES - 1
    assert at_each_frame() == approx(expected, abs=1e-6)
    ops.bake()
    assert at_each_frame() == approx(expected, abs=1e-4)
    ops.remove_bake()
    assert inside.authored_values() == authored


def test_edits_of_a_crowd_are_seen_during_play():
    moved, renamed, deleted, *_ = crowd("XYZ")
    step(4)
    moved.location.x, renamed.name, before = 50, "A", renamed.location.x
    bpy.data.objects.remove(deleted)
    step(2)
    assert (moved.location.x, renamed.location.x) == approx((50.2, before + 0.2))
    ops.stop()
    assert moved.location.x == renamed.location.x == 0


def test_a_bake_goes_on_after_the_file_is_saved(tmp_path):
    crowd("XYZ")
    expected = played()
    bake = module("playback.baking").Bake(inside.follow(), range(FRAMES))
    for done in bake.record():
        if done == 0.5:
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert bake.refusal() is None and bake.write()
    assert at_each_frame() == approx(expected, abs=1e-4)


def test_a_bake_of_a_crowd_leaves_a_keyed_property_to_its_keyframes():
    keyed, *_ = crowd("XYZ")
    key(keyed, "location", {0: (0, 0, 0), FRAMES: (0, 0, 9)})
    inside.follow().frame_end = FRAMES - 1
    expected = at_each_frame()
    ops.bake()
    assert at_each_frame() == approx(expected, abs=1e-4)
