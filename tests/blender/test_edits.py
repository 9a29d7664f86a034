"""What the user does to the scene, by hand or with keyframes, reaches the graph."""

import math

import bpy
import pytest
from flowgraph_core import Builder
from support import inside, scenes
from support.inside import bring_in, follow, step
from support.watching import PLACE, rig, slide, watcher


def test_an_unedited_value_keeps_its_double():
    b = watcher()
    b.root["nodes"][0]["translation"] = [0.1, 16777217, 1e-300]
    asset = bring_in(b)
    follow()
    assert asset.player.variables["seen"] == (0.1, 16777217, 1e-300)


@pytest.mark.parametrize("begin", [follow, bpy.ops.flowgraph.play], ids=["timeline", "play"])
def test_edits_before_play_count(begin):
    transform = {"index": 0, "extensions": {"KHR_texture_transform": {}}}
    b = Builder(
        **scenes.TEXTURE, cameras=[{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}]
    )
    mesh = scenes.quad(
        b,
        {"name": "M", "pbrMetallicRoughness": {}, "emissiveTexture": transform},
        [(1.0, 0.0, 0.0)],
    )
    b.root["nodes"] = [{"name": "A", "mesh": mesh}, {"name": "C", "camera": 0}]
    expected = {
        PLACE: (1, 3, -2),
        "/nodes/0/weights/0": 0.5,
        "/nodes/0/extensions/KHR_node_visibility/visible": False,
        "/nodes/1/rotation": (0, math.sin(0.25), 0, math.cos(0.25)),
        "/nodes/1/scale": (1, 2, 3),
        "/cameras/0/perspective/yfov": 0.5,
        "/materials/0/pbrMetallicRoughness/baseColorFactor": (0.25, 0.5, 0.75, 1),
        "/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset": (0.25, -0.5),
    }
    for pointer, value in expected.items():
        type_ = f"float{len(value)}" if isinstance(value, tuple) else type(value).__name__
        scenes.watch(b, pointer, type_, name=pointer)
    asset = bring_in(b)
    a, camera, nodes = (
        bpy.data.objects["A"],
        bpy.data.objects["C"],
        bpy.data.materials["M"].node_tree.nodes,
    )
    a.location, a.hide_render, a.data.shape_keys.key_blocks[1].value = (1, 2, 3), True, 0.5
    camera.rotation_mode, camera.scale, camera.data.angle_y = "XYZ", (1, 2, 3), 0.5
    camera.rotation_euler.z = 0.5
    nodes["Principled BSDF"].inputs["Base Color"].default_value = (0.25, 0.5, 0.75, 1)
    nodes["Mapping"].inputs["Location"].default_value = (0.25, 0.5, 0)
    begin()
    for pointer, value in expected.items():
        assert asset.player.variables[pointer] == pytest.approx(value, abs=1e-6), pointer


def test_a_drag_during_play_is_seen_and_stays_after_stop():
    asset = bring_in(watcher("/nodes/0/globalMatrix", "float4x4"))
    step(2)
    for x in (1, 2):
        bpy.data.objects["A"].location.x = x
        step()
        assert asset.player.variables["seen"][12] == x
    bpy.ops.flowgraph.stop()
    assert bpy.data.objects["A"].location.x == 2


def test_a_drag_of_what_the_graph_moved_is_seen_and_undone_by_stop():
    asset = bring_in(scenes.set_on_start(watcher(), {PLACE: (5.0, 0.0, 0.0)}))
    step(2)
    bpy.data.objects["A"].location.x = 7
    step()
    assert asset.player.variables["seen"] == (7, 0, 0)
    bpy.ops.flowgraph.stop()
    assert bpy.data.objects["A"].location.x == 0


def test_keyframes_that_the_graph_does_not_play_stand_still_in_play():
    asset, scene = bring_in(watcher()), bpy.context.scene
    scene.frame_start, scene.render.fps = 0, 60
    slide(bpy.data.objects["A"])
    scene.frame_set(10)
    step(21)
    assert asset.player.variables["seen"][0] == bpy.data.objects["A"].location.x == pytest.approx(1)


def test_keyframes_are_read_on_every_step_of_a_jump_and_again_when_they_change():
    b = scenes.named("A")
    total, x = b.variable("total", 0.0), b.math("extract3", b.pointer("get", PLACE, "float3"))["0"]
    b.node("event/onTick").to(b.set(total, b.math("add", b.get(total), x)))
    asset, scene = bring_in(b), follow()
    for to in (6.0, 12.0):
        slide(bpy.data.objects["A"], to=to)
        for frame in (40, 10):
            scene.frame_set(frame)
            assert asset.player.variables[total] == pytest.approx(sum(range(frame + 1)) * to / 60)
            assert bpy.data.objects["A"].location.x == pytest.approx(frame * to / 60)


def test_an_edit_while_following_the_timeline_counts_from_the_start():
    b = scenes.named("A")
    b.node("event/onStart").to(
        b.set(b.variable("first", (0.0,) * 3), b.pointer("get", PLACE, "float3"))
    )
    asset, scene = bring_in(b), follow(20)
    bpy.data.objects["A"].location.x = 4
    scene.frame_set(21)
    assert asset.player.variables["first"] == (4, 0, 0)


@pytest.mark.parametrize("kind", ["strip", "driver"])
def test_the_graph_sees_drivers_and_strips(kind, tmp_path):
    asset, each = bring_in(watcher()), bpy.data.objects["A"]
    edit = rig(kind, each, None)
    scene, seen = follow(20), set()
    for change in (lambda: bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "a.blend")), edit):
        change()
        for frame in (20, 4, 28):
            scene.frame_set(frame)
            x, y, z = each.location
            assert asset.player.variables["seen"] == pytest.approx((x, z, -y), abs=1e-4)
            seen.add(x)
    assert len(seen) > 3


def test_moving_the_whole_asset():
    bring_in(scenes.set_on_start(scenes.named("A"), {PLACE: (1.0, 0.0, 0.0)}))
    bpy.ops.transform.translate(value=(0, 0, 10))
    follow(1)
    assert bpy.data.objects["A"].matrix_world.translation[:] == (1, 0, 10)


@pytest.mark.parametrize("on_timeline", [False, True])
def test_the_graph_can_put_back_what_the_user_has_dragged(on_timeline):
    b = scenes.named("A")
    home = scenes.write(b, PLACE, (0.0, 0.0, 0.0))
    b.node("event/onStart").to(b.node("flow/setDelay", duration=0.1).to(done=home))
    bring_in(b)
    follow(1) if on_timeline else step()
    bpy.data.objects["A"].location.x = 3
    follow(9) if on_timeline else step(9)
    assert bpy.data.objects["A"].location.x == 0
    bpy.ops.flowgraph.stop() if not on_timeline else bpy.context.scene.frame_set(0)
    assert bpy.data.objects["A"].location.x == 3


@pytest.mark.parametrize("as_strip", [False, True])
def test_keyframes_win_on_the_timeline_and_that_is_reported(as_strip):
    values = {PLACE: (9.0, 0.0, 0.0), "/nodes/0/scale": (2.0, 2.0, 2.0)}
    asset, each = bring_in(scenes.set_on_start(scenes.named("A"), values)), bpy.data.objects["A"]
    slide(each)
    if as_strip:
        each.animation_data.nla_tracks.new().strips.new("Slide", 0, each.animation_data.action)
        each.animation_data.action = None
    follow(30)
    assert (each.location.x, each.scale.x, inside.codes(asset)) == (3, 2, ["keyframed"])
