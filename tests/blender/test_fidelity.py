"""Blender's timeline, Play and the exported file agree, on one scene of each kind."""

import os
import subprocess

import bpy
import numpy as np
import pytest
from blenders import FIDELITY
from support import inside
from support.fidelity import building, judge, user_data
from support.fidelity.building import assign, behave, keyframes, paint, pyramid, select
from support.fidelity.judge import click, hover
from support.fidelity.pictures import assert_same, blender_picture, difference, timeline_picture

objects = bpy.ops.object


def named(name):
    return bpy.context.scene.objects[name]


def lid(**properties):
    made = pyramid("Lid", **properties)
    keyframes(made, "location", (made.location.x + 2, 1, 1.5))
    keyframes(made, "rotation_euler", (0.4, -0.2, 1.1))
    return made


def leg():
    armature, _ = building.rig("Leg")
    keyframes(armature.pose.bones["Knee"], "rotation_quaternion", (0.8, 0, 0.6, 0))
    return armature


def face():
    made = pyramid("Face")
    smile, frown = building.add_shape_keys(made)
    keyframes(smile, "value", 1.0)
    frown.value = 0.4
    return made


def assert_click_acts(glb, gesture=None, **options):
    """Return what Play and the file show in the end."""
    _, (first, last) = judge.compare(glb, [gesture or click()], **options)
    assert difference(first, last)
    return last


@inside.needs_program
@pytest.mark.slow
def test_the_outside_cases_pass():
    if not FIDELITY.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{FIDELITY} is missing")
    command = [bpy.app.binary_path, "--background", "--python", FIDELITY / "cases.py"]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert any(line.startswith("CASES ") for line in lines)
    assert [line for line in lines if line.startswith("FAULT ")] == []


def test_the_judge_notices_a_moved_vertex_another_colour_and_changed_data():
    made = pyramid("Part", paint())
    picture, data = blender_picture(), user_data.record()
    building.base_colour(made.active_material).default_value[0] += 0.01
    assert "looks" in difference(picture, blender_picture())
    made.data.vertices[4].co.z += 0.01
    assert "0.01 m off" in difference(picture, blender_picture())
    with pytest.raises(AssertionError, match=r"default_value.*vertices\[4\]"):
        user_data.assert_unchanged(data, "the test")


def with_inverse_kinematics():
    armature, _ = building.rig("Leg")
    building.reach_for_goal(armature)
    keyframes(armature.pose.bones["Goal"], "location", (0.5, 0.3, -0.6))
    return armature


def with_child_of():
    made = lid()
    pyramid("Handle", location=(0, 5, 0)).constraints.new("CHILD_OF").target = made
    return made


def with_a_limit():
    made = lid()
    assign(made.constraints.new("LIMIT_LOCATION"), use_max_x=True, max_x=0.7)
    return made


def with_a_driver():
    made = lid()
    building.drive(pyramid("Gauge", location=(0, 5, 0)), made)
    return made


def with_deltas():
    return lid(delta_scale=(1.5, 1.5, 1.5), delta_rotation_euler=(0, 0, 0.4))


def with_a_keyed_delta():
    made = pyramid("Lid")
    keyframes(made, "delta_location", (1, 0, 2))
    return made


def without_inherited_rotation():
    made = leg()
    made.data.bones["Foot"].use_inherit_rotation = False
    return made


def with_a_muted_shape_key():
    made = face()
    made.data.shape_keys.key_blocks["Frown"].mute = True
    return made


def with_keys_on_both():
    made = face()
    keyframes(made, "location", (1, 0, 2))
    return made


def with_a_linked_duplicate():
    made = face()
    building.new_object("Twin", made.data, location=(0, 5, 0))
    return made


@pytest.mark.parametrize(
    "build",
    [
        *(lid, leg, face, with_inverse_kinematics, with_child_of, with_a_limit, with_a_driver),
        *(with_deltas, with_a_keyed_delta, without_inherited_rotation, with_a_muted_shape_key),
        *(with_a_linked_duplicate, with_keys_on_both),
    ],
)
def test_an_action_ends_as_on_the_timeline(build, glb):
    played = build()
    end = timeline_picture(25)
    behave("PLAY", played)
    assert_same(end, assert_click_acts(glb), "the timeline and Play")


def reorder_shape_keys():
    select(named("Face")).active_shape_key_index = 1
    objects.shape_key_move(type="DOWN")


def delete_a_bone():
    with building.edit_bones(named("Leg Skin").find_armature()) as bones:
        bones.remove(bones["Goal"])


def rename_and_add_bones():
    with building.edit_bones(named("Leg Skin").find_armature()) as bones:
        bones["Knee"].name = "Shin"
        bones.new("Knee").tail = (1, 1, 0)


def delete_the_child():
    select(named("Handle"))
    objects.delete()


def join_meshes():
    select(named("Lid"), named("Handle"))
    objects.join()


def put_on_a_table():
    top = [named("Lid"), *filter(None, [named("Lid").parent])][-1]
    top.parent = pyramid("Table", location=(0, 0, -3))
    top.delta_location = (0, 0, 3)


def lid_with_handle():
    return pyramid("Handle", parent=lid(), location=(0, 5, 0)).parent


EDITS = [
    (face, reorder_shape_keys),
    (leg, delete_a_bone),
    (leg, rename_and_add_bones),
    (lid_with_handle, delete_the_child),
    (lid_with_handle, join_meshes),
    (lid, put_on_a_table),
]


@pytest.mark.parametrize(("build", "edit"), EDITS)
def test_an_edit_after_adding_a_behaviour_is_safe(build, edit, glb):
    behave("PLAY", build())
    edit()
    assert_click_acts(glb)


@pytest.mark.parametrize(("build", "edit"), EDITS)
def test_an_edit_after_an_import_is_safe(build, edit, glb):
    behave("PLAY", build())
    building.import_file(building.export_and_clear(glb))
    edit()
    assert_click_acts(glb)


def delete_a_shape_key():
    named("Face").shape_key_remove(named("Face").data.shape_keys.key_blocks["Smile"])


def imported_face_with_a_new_action(glb, edit):
    behave("PLAY", face())
    building.import_file(building.export_and_clear(glb))
    edit()
    keys = named("Face").data.shape_keys
    keys.animation_data_clear()
    keyframes(keys.key_blocks["Frown"], "value", 0.9)
    return named("Face")


@pytest.mark.parametrize("edit", [reorder_shape_keys, delete_a_shape_key])
def test_two_graphs_play_the_shape_keys_of_an_edited_import(edit, glb):
    played = imported_face_with_a_new_action(glb, edit)
    behave("PLAY", pyramid("Button", location=(9, 0, 0)), played)
    _, pictures = judge.compare(glb, [click(9), click()])
    assert difference(*pictures[:2])


@pytest.mark.parametrize("is_sampled", [False, True])
@pytest.mark.parametrize("edit", [reorder_shape_keys, delete_a_shape_key])
def test_an_unplayed_action_keeps_to_its_shape_key_in_an_edited_import(edit, is_sampled, glb):
    name = imported_face_with_a_new_action(glb, edit).data.shape_keys.animation_data.action.name
    file = judge.export(glb, export_force_sampling=is_sampled)
    model, slots = file.player.scene, file.player.state.slots
    index = [each["name"] for each in file.root["animations"]].index(name)
    model.animations[f"/animations/{index}"].apply(25 / bpy.context.scene.render.fps - 1e-6, slots)
    assert_same(timeline_picture(25), file.picture(), "the timeline and the file")


def test_the_animated_child_of_a_glowing_object_is_exported_as_by_the_stock_exporter(glb):
    lamp, moth = pyramid("Lamp", paint(), location=(3, 1, 0)), lid()
    select(lamp, moth)
    objects.parent_set()
    behave("GLOW", lamp)
    judge.assert_as_stock(judge.export(glb), judge.stock_export(glb.with_stem("stock")), ["Lid"])


def test_a_parent_that_does_not_render_hides_nothing_else(glb):
    holder = building.new_object("Holder", hide_render=True)
    pyramid("Vase", parent=holder, location=(0, 5, 0))
    behave("PLAY", lid(parent=holder))
    behave("TOGGLE", pyramid("Switch", location=(-4, 0, 0)))
    assert_click_acts(glb, click(-4))


def delete_everything():
    objects.select_all(action="SELECT")
    objects.delete()


@pytest.mark.parametrize("leave", [delete_everything, lambda: bpy.ops.scene.new(type="NEW")])
def test_an_asset_that_was_left_behind_does_not_show_in_an_export(leave, glb):
    behave("PLAY", lid())
    building.import_file(building.export_and_clear(glb))
    leave()
    pyramid("Newcomer", location=(0, 5, 0))
    assert_same(blender_picture(), judge.export(glb).picture(), "Blender and the file")


def test_custom_properties_are_exported_without_those_of_the_add_on(glb):
    behave("PLAY", lid())
    building.import_file(building.export_and_clear(glb))
    named("Lid")["weight"] = 3
    root = judge.export(glb, export_extras=True, export_hierarchy_full_collections=True).root
    extras = {key for each in root["nodes"] + root["scenes"] for key in each.get("extras", ())}
    assert "weight" in extras and not any("flowgraph" in key for key in extras)


def test_a_collection_is_centred_as_by_the_stock_exporter(glb):
    room = building.gather("Room", [lid(location=(9, 0, 0)), pyramid("Bed", location=(14, 2, 0))])
    bpy.context.scene.collection.children.link(room)
    behave("PLAY", named("Lid"))
    options = {"collection": "Room", "at_collection_center": True}
    file, stock = judge.export(glb, **options), judge.stock_export(glb.with_stem("s"), **options)
    assert file.player and not stock.player
    assert_same(stock.picture(), file.picture(), "the stock export and ours")


def glass():
    material = paint()
    material.node_tree.nodes["Principled BSDF"].inputs["Transmission Weight"].default_value = 1
    pyramid("Pane", material, location=(0, 5, 0))


def wire():
    building.new_object("Wire", bpy.data.meshes.new("Wire")).data.from_pydata(
        [(0, 4, 0), (1, 5, 0)], [(0, 1)], []
    )


@pytest.mark.parametrize("add", [glass, wire])
def test_an_import_with_an_unusual_part_exports_again(add, glb):
    add()
    behave("PLAY", lid())
    judge.export(glb, use_mesh_edges=True)
    inside.reset()
    building.import_file(glb)
    assert_click_acts(glb)


@pytest.mark.parametrize("build", [building.text, building.pipe])
def test_text_and_curves_can_be_clicked(build, glb):
    behave("TOGGLE", build("Sign"))
    assert assert_click_acts(glb, click()) == []


def test_a_click_on_an_instance_reaches_its_parent(glb):
    behave("PLAY", lid())
    kit = building.gather("Kit", [pyramid("Bolt")])
    building.instance(kit, parent=named("Lid"), location=(0, 5, 0))
    assert_click_acts(glb, click(0, 5))


def test_an_object_without_a_behaviour_is_in_the_way(glb):
    behave("PLAY", lid())
    pyramid("Cover", location=(0, 0, 4))
    _, (first, last) = judge.compare(glb, [click()])
    assert_same(first, last, "before and after the click")


@pytest.mark.parametrize("kind", ["COLOUR", "GLOW"])
@pytest.mark.parametrize("shading", building.SHADINGS)
def test_hovering_tints_one_user_of_a_material_until_it_ends(shading, kind, glb):
    material = paint(shading)
    pyramid("Other", material, location=(0, 5, 0))
    behave(kind, pyramid("Part", material))
    building.base_colour(material).default_value = (0.5, 0.1, 0.6, 1)
    authored = blender_picture()
    _, (before, during, after) = judge.compare(glb, [hover(), hover(30)])
    assert_same(authored, before, "as authored and at the start")
    assert_same(authored, after, "as authored and at the end")
    looks = {each.name: each.look for each in authored}
    assert [each.name for each in during if not np.allclose(each.look, looks[each.name])] == [
        "Part"
    ]


def test_a_duplicate_has_the_behaviour_for_itself(glb):
    behave("TOGGLE", pyramid("Part"))
    objects.duplicate()
    bpy.context.object.location.y = 5
    assert [each.name for each in assert_click_acts(glb, click(0, 5))] == ["Part"]


def test_each_instance_has_its_own_state(glb):
    behave("TOGGLE", pyramid("Part"))
    kit = building.gather("Kit", [named("Part")])
    building.instance(kit)
    expected = blender_picture()
    building.instance(kit, location=(0, 5, 0))
    assert_same(expected, assert_click_acts(glb, click(0, 5)), "the first instance and Play")


@pytest.mark.parametrize("way", ["append", "link", "instance"])
@pytest.mark.parametrize("is_imported", [False, True])
def test_a_collection_from_a_library_plays_beside_a_local_behaviour(way, is_imported, glb):
    behave("PLAY", lid())
    if is_imported:
        building.import_file(building.export_and_clear(glb))
    else:
        bpy.context.scene.collection.children.link(building.gather("Kit", [named("Lid")]))
    name = named("Lid").users_collection[0].name
    library = building.save_and_clear(glb.with_suffix(".blend"))
    kit = building.load_collection(library, name, link=way != "append")
    if way == "instance":
        building.instance(kit)
    else:
        bpy.context.scene.collection.children.link(kit)
    behave("TOGGLE", pyramid("Mine", location=(-5, 0, 0)))
    _, (first, second, third) = judge.compare(glb, [click(), click(-5)])
    assert difference(first, second) and difference(second, third)


def test_two_imports_of_one_file_play_apart(glb):
    behave("TOGGLE", pyramid("Part"))
    building.import_file(building.export_and_clear(glb))
    (root,) = building.import_file(glb)
    root.location.y = 5
    assert [each.name for each in assert_click_acts(glb, click(0, 5))] == ["Part"]
