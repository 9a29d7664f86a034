"""Edits during Play or on the timeline outlast the run, and the timeline follows them."""

import bpy
import pytest
from support import takes
from support.authoring import cube, key, ops
from support.fidelity import building
from support.fidelity.building import assign, behave, select
from support.inside import module, step

either = pytest.mark.parametrize("is_timeline", [False, True], ids=["play", "timeline"])


def update():
    bpy.context.view_layer.update()


def run(is_timeline, frame=20):
    """Start a run, or go on with it."""
    if is_timeline:
        if not bpy.context.scene.flowgraph.follow_timeline:
            bpy.context.scene.flowgraph.follow_timeline = True
        bpy.context.scene.frame_set(frame)
    else:
        step(frame)
    update()


def end(is_timeline):
    assign(bpy.context.scene.flowgraph, follow_timeline=False) if is_timeline else ops.stop()


def sliding():
    key(door := cube("Door"), "location", {25: (0, 6, 0), 1: (0, 0, 0)})
    behave("PLAY_ON_START", door)
    return door


def keys_of(each):
    curves = module("bindings.fcurves").action_curves(each.animation_data)
    return {(c.data_path, c.array_index): [k.co[:] for k in c.keyframe_points] for c in curves}


@either
def test_new_keys_join_the_played_action(is_timeline):
    door = sliding()
    for frame, height in ((10, 1), (30, 3)):
        run(is_timeline, frame)
        door.scale.z = height
        door.keyframe_insert("scale", index=2, frame=frame)
        update()
    end(is_timeline)
    keys = keys_of(door)
    assert (keys["scale", 2], keys["location", 1]) == ([(10, 1), (30, 3)], [(1, 0), (25, 6)])
    assert len(bpy.data.actions) == 1


@either
def test_an_action_that_is_chosen_stays_and_the_played_one_is_not_lost(is_timeline):
    door = sliding()
    key(other := cube("Other"), "scale", {9: (2, 2, 2), 1: (1, 1, 1)})
    played, chosen = door.animation_data.action, other.animation_data.action
    run(is_timeline)
    door.animation_data.action = chosen
    update()
    end(is_timeline)
    assert door.animation_data.action == chosen and played.use_fake_user
    assert ("scale", 0) in keys_of(other) and ("location", 0) not in keys_of(other)


@either
def test_a_material_that_is_chosen_in_place_of_a_copy_stays(is_timeline):
    red = takes.shared_tint()
    select(tile := bpy.data.objects["Tile"])
    run(is_timeline)
    tile.active_material = blue = takes.paint("Blue", (0, 0, 1, 1))
    update()
    end(is_timeline)
    assert tile.active_material == blue and red.users


@either
def test_a_new_rotation_mode_does_not_keep_the_played_turn(is_timeline):
    behave("SPIN", wheel := cube("Wheel", rotation_euler=(0.5, 0, 0)))
    before = wheel.matrix_basis.copy()
    run(is_timeline)
    wheel.rotation_mode = "QUATERNION"
    end(is_timeline)
    assert wheel.rotation_mode == "QUATERNION"
    assert wheel.matrix_basis.to_quaternion()[:] == pytest.approx(before.to_quaternion()[:])


def test_the_timeline_follows_a_manual_frame_range():
    door = sliding()
    run(True, 1)
    assign(bpy.data.actions[0], use_frame_range=True, frame_start=13, frame_end=25)
    update()
    run(True, 1)
    assert door.location.y == pytest.approx(3)


def test_the_timeline_follows_the_size_of_an_exploded_part():
    whole = building.new_object("Whole")
    left, _ = (cube(f"Part {x}", whole, location=(x, 0, 0)) for x in (-3, 3))
    behave("EXPLODE", whole)
    run(True)
    first = takes.session()
    run(True, 21)
    assert takes.session() is first
    left.scale.x = 5
    update()
    run(True)
    assert takes.session() is not first


def spinning_instance():
    behave("SPIN", part := cube("Part"))
    instancer = building.instance(kit := building.gather("Kit", [part]))
    bpy.context.scene.collection.children.link(home := building.gather("Set", [instancer]))
    return part, kit, instancer, home


def parts_shown():
    return [each for each in bpy.context.scene.objects if each.type == "MESH"]


@pytest.mark.parametrize("is_baked", [False, True])
def test_the_copies_of_an_instance_are_hidden_and_masked_as_it_is(is_baked):
    _, _, instancer, home = spinning_instance()
    assign(instancer, visible_shadow=False, is_holdout=True)
    ops.bake() if is_baked else run(True)
    (copy,) = parts_shown()
    assert copy.users_collection == (home,) and copy.is_holdout and not copy.visible_shadow
    ops.remove_bake() if is_baked else end(True)
    assert home.objects[:] == [instancer] and not parts_shown()


@pytest.mark.parametrize("edit", ["instancer", "part", "modifier", "member"])
def test_the_timeline_follows_an_edit_of_an_instance(edit):
    part, kit, instancer, _ = spinning_instance()
    run(True)
    if edit == "modifier":
        part.modifiers.new("Array", "ARRAY")
    elif edit == "member":
        kit.objects.link(bpy.data.objects.new("More", part.data))
    else:
        (instancer if edit == "instancer" else part).hide_render = True
    update()
    run(True, 21)
    found = [(each.hide_render, len(each.modifiers)) for each in parts_shown()]
    assert found == {"modifier": [(False, 1)], "member": [(False, 0)] * 2}.get(edit, [(True, 0)])


def test_spin_turns_an_object_whose_looping_action_keys_its_whole_transform():
    coin = sliding()
    key(coin, "rotation_euler", {25: (0, 0, 0), 1: (0, 0, 0)})
    behave("SPIN", coin)
    step(31)
    assert coin.location.y > 1 and coin.rotation_euler.z == pytest.approx(0.39, abs=0.02)
