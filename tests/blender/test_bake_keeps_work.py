"""A bake fits in beside the user's own animation, and takes nothing of theirs when it goes."""

from itertools import product

import bpy
import pytest
from support import takes
from support.authoring import cube, key, ops, reopen
from support.inside import module
from support.takes import assert_same, follow, on_click, on_timeline, paint, record
from support.watching import push_down


def nla_state(each):
    data = each.animation_data
    tracks = [(t.name, t.mute, t.is_solo, len(t.strips)) for t in data.nla_tracks]
    blending = data.action_influence, data.action_blend_type, data.action_extrapolation
    return data.action, data.use_nla, blending, tracks


def bake_as_shown():
    record()
    follow()
    shown = on_timeline()
    ops.bake()
    assert_same(on_timeline(), shown)
    return shown


@pytest.mark.parametrize(
    ("track", "has_action", "use_nla"),
    list(product([None, "plain", "mute", "is_solo"], [False, True], [False, True])),
)
def test_a_bake_plays_with_any_settings_of_the_nla(track, has_action, use_nla):
    on_click(box := cube("Box"), "moveBy", {"offset": (0, 2, 0)})
    box.driver_add("pass_index")
    data = box.animation_data
    if track:
        for size in ((1, 1, 2), (1.5, 1, 1)):
            key(box, "scale", {20: size, 0: (1, 1, 1)})
            data.nla_tracks.new().strips.new("Strip", 3, data.action)
            data.action = None
    if track in ("mute", "is_solo"):
        setattr(data.nla_tracks[0], track, True)
    if has_action:
        key(box, "rotation_euler", {20: (0, 0, 1), 0: (0, 0, 0)})
    data.use_nla, data.action_influence, data.action_blend_type = use_nla, 0.5, "ADD"
    before, shown = nla_state(box), bake_as_shown()
    ops.play()
    assert nla_state(box) == before
    ops.stop()
    assert_same(on_timeline(), shown)
    ops.remove_bake()
    assert nla_state(box) == before


def test_a_switched_material_keeps_the_animation_of_modifiers_and_visibility():
    paint("Red", (1, 0, 0, 1), box := cube("Box"))
    on_click(box, "switchMaterial", {"material": paint("Blue", (0, 0, 1, 1))})
    key(
        box.modifiers.new("Row", "ARRAY"), "relative_offset_displace", {20: (0, 2, 0), 0: (0, 1, 0)}
    )
    box.modifiers.new("Swell", "DISPLACE").driver_add("strength").driver.expression = "frame / 20"
    key(box, "scale", {9: (1, 1, 2), 3: (1, 1, 1)})
    for curve in module("bindings.fcurves").all_curves(box.animation_data.action):
        curve.modifiers.new("CYCLES")
    key(box, "hide_viewport", {2: True, 12: True, 16: False, 3: False})
    before = nla_state(box)
    bake_as_shown()
    ops.remove_bake()
    assert nla_state(box) == before


def test_values_that_are_not_keyed_yet_outlast_a_bake_and_its_removal():
    door, scene = takes.door(), bpy.context.scene
    on_click(box := cube("Box", location=(0, 0, 4)), "moveBy", {"offset": (0, 2, 0)})
    key(box, "scale", {20: (1, 1, 2), 0: (1, 1, 1)})
    key(prop := cube("Prop"), "location", {20: (9, 2, 0), 0: (9, 0, 0)})
    on_click(box, "playAction", {"object": door})
    record()
    scene.frame_set(takes.LAST_FRAME)
    box.scale.x, prop.location.z = 3, 5

    for work in (ops.bake, ops.bake, removal := ops.remove_bake):
        work()
        assert (box.scale.x, prop.location.z) == (3, 5), work
        assert (box.location.y > 0, door.location.y) == (work is not removal, 3)


def test_a_pushed_down_bake_leaves_the_other_strips_of_its_track():
    takes.spinning()
    record()
    ops.bake()
    push_down(wheel := bpy.data.objects["Wheel"])
    (track,) = wheel.animation_data.nla_tracks
    track.strips.new("Own", 100, key(cube("Other"), "scale", {0: (1, 1, 1), 9: (2, 2, 2)}))
    ops.remove_bake()
    assert [each.action.name for each in track.strips] == ["OtherAction"]


def test_a_track_without_an_action_stays():
    takes.door()
    record(click_at=None)
    ops.bake()
    data = bpy.data.objects["Door"].animation_data
    data.nla_tracks.new().strips.new("Own", 1, lost := bpy.data.actions[0].copy())
    bpy.data.actions.remove(lost)
    ops.remove_bake()
    assert len(data.nla_tracks) == 1


@pytest.mark.parametrize("removal", ["bake", "remove_bake"])
def test_what_the_user_has_taken_from_a_bake_or_put_in_it_stays(removal, tmp_path):
    takes.instances()
    record()
    ops.bake()
    baked = bpy.data.collections["Flowgraph Bake"]
    door = baked.objects[0]
    take, material = door.animation_data.action.copy(), door.material_slots[0].material
    take.name, take.use_fake_user, material.name = "Take", True, "Tint"
    prop = cube("Prop", location=(20, 0, 0))
    prop.data.materials.append(material)
    prop.users_collection[0].objects.unlink(prop)
    baked.objects.link(prop)
    baked.children.link(bpy.data.collections.new("Lights"))
    getattr(ops, removal)()
    reopen(tmp_path / "a.blend")
    scene = bpy.context.scene
    assert "Take" in bpy.data.actions and "Lights" in scene.collection.children
    assert scene.objects["Prop"].data.materials[0].name == "Tint"


@pytest.mark.parametrize("build", [takes.door, takes.switched, takes.shared_tint])
def test_a_full_copy_of_a_scene_has_a_bake_of_its_own(build):
    build()
    first, shown = bpy.context.scene, bake_as_shown()
    bpy.ops.scene.new(type="FULL_COPY")
    assert bpy.context.scene != first
    record(click_at=12)
    ops.bake()
    assert on_timeline() != shown
    ops.remove_bake()
    assert not any(each.get("flowgraph_baked") for each in bpy.context.scene.objects)
    bpy.context.window.scene = first
    assert_same(on_timeline(), shown)
    ops.remove_bake()
    blocks = (*bpy.data.objects, *bpy.data.materials, *bpy.data.actions, *bpy.data.collections)
    assert not [each for each in blocks if "Bake" in each.name or each.get("flowgraph_baked")]
