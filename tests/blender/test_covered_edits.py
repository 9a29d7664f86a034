"""Edits during Play or on the timeline outlast the run, and the timeline follows them."""

import bpy
import pytest
from support import takes
from support.authoring import add, behaviour, cube, key, link, ops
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
def test_new_keys_are_kept_and_leave_the_played_action_as_it_is(is_timeline, capfd):
    door = sliding()
    before = keys_of(door)
    run(is_timeline)
    door.keyframe_insert("location", frame=1)
    new = door.animation_data.action
    update()
    end(is_timeline)
    assert keys_of(door) == before and new.use_fake_user
    assert f"is in {new.name}." in capfd.readouterr().out


@either
def test_entering_tweak_mode_does_not_cost_the_played_action(is_timeline):
    key(door := cube("Door"), "scale", {9: (2, 2, 2), 1: (1, 1, 1)})
    building.push_down(door)
    key(door, "location", {25: (0, 6, 0), 1: (0, 0, 0)})
    behave("PLAY_ON_START", door)
    played, tracks = door.animation_data.action, door.animation_data.nla_tracks
    run(is_timeline)
    tracks.active = tracks[0]
    tracks[0].strips[0].select = door.animation_data.use_tweak_mode = True
    end(is_timeline)
    assert door.animation_data.action == played


@either
def test_a_renamed_bone_keeps_its_played_curves(is_timeline):
    takes.rig()
    select(rig := bpy.data.objects["Armature"])
    run(is_timeline)
    rig.data.bones["Control"].name = "Goal"
    update()
    end(is_timeline)
    assert {path for path, _ in keys_of(rig)} == {'pose.bones["Goal"].location'}
    assert rig.pose.bones["Arm"].constraints[0].subtarget == "Goal"


@either
@pytest.mark.parametrize("way", ["copy", "nothing", "link"])
def test_what_is_done_with_the_copy_of_a_material_outlasts_it(way, is_timeline):
    red, bare = takes.shared_tint(), cube("Bare")
    select(tile := bpy.data.objects["Tile"])
    run(is_timeline)
    if way == "link":
        bare.data.materials.append(tile.active_material)
    else:
        tile.active_material = own = tile.active_material.copy() if way == "copy" else None
    end(is_timeline)
    assert bare.active_material == red if way == "link" else tile.active_material == own


@either
def test_a_material_that_is_chosen_in_place_of_a_copy_stays(is_timeline):
    red = takes.shared_tint()
    select(tile := bpy.data.objects["Tile"])
    run(is_timeline)
    tile.active_material = blue = takes.paint("Blue", (0, 0, 1, 1))
    update()
    end(is_timeline)
    assert tile.active_material == blue and red.users


@pytest.mark.parametrize("then", ["remove_bake", "bake"])
def test_so_does_one_that_is_chosen_in_place_of_a_baked_copy(then):
    red = takes.shared_tint()
    ops.bake()
    (tile := bpy.data.objects["Tile"]).active_material = blue = takes.paint("Blue", (0, 0, 1, 1))
    getattr(ops, then)()
    if then == "bake":
        ops.remove_bake()
    assert tile.active_material == blue and red.users


@either
def test_a_tinted_object_keeps_its_material_through_a_join(is_timeline):
    red, bare = takes.shared_tint(), cube("Bare")
    select(tile := bpy.data.objects["Tile"], bare)
    run(is_timeline)
    bpy.ops.object.join()
    end(is_timeline)
    assert tile.material_slots[0].material == red


@either
def test_a_new_rotation_mode_does_not_keep_the_played_turn(is_timeline):
    behave("SPIN", wheel := cube("Wheel", rotation_euler=(0.5, 0, 0)))
    before = wheel.matrix_basis.copy()
    run(is_timeline)
    wheel.rotation_mode = "QUATERNION"
    end(is_timeline)
    assert wheel.rotation_mode == "QUATERNION"
    assert wheel.matrix_basis.to_quaternion()[:] == pytest.approx(before.to_quaternion()[:])


@either
@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE"])
def test_nor_does_the_duplicate_of_an_object_that_is_not_active(mode, is_timeline):
    behave("SPIN", wheel := cube("Wheel", rotation_euler=(0.5, 0.2, 0), rotation_mode="ZXY"))
    select(cube("Other"))
    before = wheel.matrix_basis.to_quaternion()[:]
    run(is_timeline)
    wheel.rotation_mode = mode
    twin = wheel.copy()
    end(is_timeline)
    for each in (wheel, twin):
        assert each.rotation_mode == mode
        assert each.matrix_basis.to_quaternion()[:] == pytest.approx(before, abs=1e-6)


@either
def test_an_object_spins_on_in_a_new_rotation_mode(is_timeline):
    behave("SPIN", wheel := cube("Wheel"))
    run(is_timeline)
    turned = wheel.matrix_basis.to_euler().z
    wheel.rotation_mode = "QUATERNION"
    update()
    run(is_timeline, 30)
    assert wheel.matrix_basis.to_euler().z > turned + 0.1


@pytest.mark.parametrize("choice", ["Red", "Blue", "Green", None])
def test_a_material_that_is_chosen_for_a_switched_slot_stays(choice):
    tile, swatch, other = (cube(f"Cube {x}", location=(x, 0, 0)) for x in (0, 3, 6))
    for name, each in (("Red", tile), ("Blue", swatch), ("Green", other)):
        takes.paint(name, (1, 1, 1, 1), each)
    behave("SWITCH_MATERIAL", swatch, tile)
    behave("SWITCH_MATERIAL", other, tile)
    select(tile)
    step(1)
    takes.click(3)
    step(1)
    assert tile.active_material.name == "Blue"
    tile.active_material = choice and bpy.data.materials[choice]
    ops.stop()
    wanted = "Red" if choice == "Blue" else choice  # Choosing the one that is there is no edit.
    assert (tile.active_material and tile.active_material.name) == wanted
    assert tile.material_slots[0].link == "DATA"


@either
@pytest.mark.parametrize("is_scrubbed", [False, True])
def test_an_unkeyed_value_lasts_until_the_frame_changes(is_scrubbed, is_timeline):
    door = sliding()
    bpy.context.scene.frame_set(25)
    door.location.y = 2
    assign(bpy.context.scene.flowgraph, follow_timeline=True) if is_timeline else step(5)
    if is_scrubbed:
        bpy.context.scene.frame_set(13)
    end(is_timeline)
    update()
    assert door.location.y == pytest.approx(3 if is_scrubbed else 2)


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


def test_a_baked_copy_that_is_renamed_outlasts_the_bake():
    *_, home = spinning_instance()
    ops.bake()
    parts_shown()[0].name = "Prop"
    step(1)
    ops.stop()
    ops.remove_bake()
    assert [(each.name, each.users_collection) for each in parts_shown()] == [("Prop", (home,))]


def test_keys_that_are_added_to_a_baked_action_outlast_it(capfd):
    behave("SPIN", wheel := cube("Wheel"))
    ops.bake()
    wheel.keyframe_insert("scale")
    ops.remove_bake()
    (kept,) = bpy.data.actions
    assert kept.use_fake_user and f"the Action {kept.name}." in capfd.readouterr().out


def test_the_baked_looks_of_an_instance_hide_with_its_keys():
    takes.paint("Red", (1, 0, 0, 1), part := cube("Part"))
    tree = behaviour(part)
    switch = add(tree, "artist/switchMaterial", {"material": takes.paint("Blue", (0, 0, 1, 1))})
    link(add(tree, "artist/onStart"), 0, switch, 0)
    key(building.instance(building.gather("Kit", [part])), "hide_render", {9: True, 1: False})
    ops.bake()
    for frame, count in ((5, 1), (12, 0)):
        bpy.context.scene.frame_set(frame)
        assert sum(not each.hide_render for each in parts_shown()) == count


def test_the_baked_copies_of_an_instance_have_its_eye():
    _, _, instancer, _ = spinning_instance()
    instancer.hide_set(True)
    ops.bake()
    assert [each.visible_get() for each in parts_shown()] == [False]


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


def test_a_pause_that_only_resting_keys_make_is_kept():
    coin = sliding()
    key(coin, "rotation_euler", {49: (0, 0, 0), 1: (0, 0, 0)})
    behave("SPIN", coin)
    step(1)
    player = takes.session().assets[0].player
    assert player.get("/animations/0/extensions/KHR_interactivity/maxTime") == pytest.approx(2)


def test_an_instancer_that_is_also_instanced_shows_twice():
    *_, home = spinning_instance()
    building.instance(home, location=(9, 0, 0))
    run(False)
    assert sorted(round(each.matrix_world[0][3]) for each in parts_shown()) == [0, 9]


@pytest.mark.parametrize("way", ["eye", "collection"])
def test_the_timeline_hides_copies_when_their_instancer_is_hidden(way):
    _, _, instancer, home = spinning_instance()
    bpy.context.scene.collection.children.link(spare := bpy.data.collections.new("Spare"))
    spare.hide_viewport = True
    run(True)
    if way == "eye":
        instancer.hide_set(True)
    else:
        spare.objects.link(instancer)
        home.objects.unlink(instancer)
    update()
    run(True, 21)
    assert [each.visible_get() for each in parts_shown()] == [False]
