"""Play and the file agree where Actions, drivers, skins or libraries also have a say."""

import bpy
import pytest
from support.authoring import add, link, reopen
from support.fidelity import building as make
from support.fidelity.judge import click, compare, export, hover
from support.fidelity.pictures import assert_same, timeline_picture
from support.inside import module
from support.takes import on_click

AWAY = {"location": (4, 1, 0), "rotation_euler": (0.3, 0.2, 0.9)}


def played(tmp_path, *gestures):
    """Compare Play with the file, and return whether the gestures changed anything."""
    _, pictures = compare(tmp_path / "out.glb", gestures)
    return repr(pictures[0]) != repr(pictures[-1])


def test_an_action_that_no_graph_plays_stands_still(tmp_path):
    mover, goal = make.pyramid("Mover"), make.pyramid("Goal", **AWAY)
    make.keyframes(goal, "location", (9, 1, 0))
    make.behave("MOVE_TO", mover, goal)
    assert played(tmp_path, click())


def test_an_unplayed_action_does_not_undo_what_the_graph_writes(tmp_path):
    mover = make.pyramid("Mover", delta_scale=(1.5, 1.2, 1.1))
    make.keyframes(mover, "scale", (2, 2, 2))
    make.behave("MOVE_TO", mover, make.pyramid("Goal", **AWAY))
    assert played(tmp_path, click())


def test_a_driver_wins_over_the_keys_of_a_played_action(tmp_path):
    door = make.pyramid("Door")
    make.keyframes(door, "location", (0, 2, 3))
    make.drive(door, make.pyramid("Leader", **AWAY))
    make.behave("PLAY", door)
    assert played(tmp_path, click())


def test_moving_a_skinned_mesh_moves_its_armature(tmp_path):
    _, skin = make.rig("Rig")
    make.behave("MOVE_TO", skin, make.pyramid("Goal", **AWAY))
    assert played(tmp_path, click())


def test_a_skin_that_is_no_child_of_its_armature_is_not_moved(tmp_path):
    _, skin = make.rig("Rig")
    skin.parent = None
    make.behave("SPIN", skin)
    bpy.ops.flowgraph.step()
    bpy.ops.flowgraph.step()
    assert skin.matrix_basis.is_identity


def test_a_constraint_in_an_instance_works_in_the_collections_space(tmp_path):
    spinner, held = make.pyramid("Spinner"), make.pyramid("Held", location=(3, 0, 0))
    make.assign(held.constraints.new("LIMIT_LOCATION"), use_max_x=True, max_x=2)
    make.behave("SPIN", spinner)
    make.instance(make.gather("Part", [spinner, held]), **AWAY)
    assert played(tmp_path, click())


@pytest.mark.parametrize("shading", ["plain", "texture"])
def test_a_linked_object_takes_a_colour_of_its_own(tmp_path, shading):
    paint = make.paint(shading)
    button, other = make.pyramid("Button", paint), make.pyramid("Other", paint, **AWAY)
    make.add_shape_keys(button)
    make.behave("COLOUR", button)
    make.gather("Part", [button, other]).use_fake_user = True
    library = make.save_and_clear(tmp_path / "library.blend")
    bpy.context.scene.collection.children.link(make.load_collection(library, "Part", link=True))
    assert played(tmp_path, hover())


def test_a_child_of_a_deleted_target_still_follows_its_grandparent(tmp_path):
    top = make.pyramid("Top", location=(0, 0, 1))
    middle = make.pyramid("Middle", parent=top, **AWAY)
    make.behave("SPIN", make.pyramid("Child", parent=middle, location=(1, 2, 3)))
    make.behave("SPIN", top)
    make.behave("TOGGLE", top, middle)
    make.select(middle)
    bpy.ops.object.delete()
    assert played(tmp_path, hover())


@pytest.mark.parametrize("way", ["driver", "constraint"])
def test_a_deleted_parent_no_longer_follows_anything(way, tmp_path):
    leader, middle = make.pyramid("Leader"), make.pyramid("Middle", **AWAY)
    make.keyframes(leader, "location", (3, 2, 1))
    make.behave("PLAY", leader)
    if way == "driver":
        make.drive(middle, leader)
    else:
        middle.constraints.new("DAMPED_TRACK").target = leader
    make.behave("TOGGLE", make.pyramid("Child", parent=middle, location=(1, 2, 3)), middle)
    make.select(middle)
    bpy.ops.object.delete()
    assert played(tmp_path, click())


@pytest.mark.parametrize("is_in_strip", [False, True])
@pytest.mark.parametrize("is_lamp", [False, True])
def test_a_child_keeps_the_shear_of_a_deleted_parent(is_lamp, is_in_strip, tmp_path):
    middle = (make.lamp if is_lamp else make.pyramid)("Middle", scale=(1, 2, 3))
    make.keyframes(middle, "location", (3, 2, 1))
    if is_in_strip:
        make.push_down(middle)
    if not is_lamp:
        make.keyframes(make.add_shape_keys(middle)[0], "value", 1.0)
    child = make.pyramid("Child", parent=middle, **AWAY)
    make.keyframes(child, "scale", (2, 2, 2))
    make.behave("TOGGLE", child, middle)
    make.behave("SPIN", child)
    make.select(middle)
    bpy.ops.object.delete()
    file, pictures = compare(tmp_path / "out.glb", [hover()], export_lights=True)
    assert [each.name for each in pictures[-1]] == ["Child"]
    assert [each["name"] for each in file.root["animations"]] == ["ChildAction"]


def test_the_child_of_a_deleted_bone_is_exported(tmp_path):
    armature, _ = make.rig("Rig")
    child = make.pyramid("Hat", parent=armature, parent_type="BONE", parent_bone="Foot", **AWAY)
    child.matrix_parent_inverse.translation = (0, 0, 2)
    make.behave("SPIN", child)
    with make.edit_bones(armature) as bones:
        for each in bones:
            each.select = each.select_head = each.select_tail = each.name == "Foot"
        bpy.ops.armature.delete()
    reopen(tmp_path / "scene.blend")
    assert played(tmp_path, hover())


def smiling(**properties):
    made = make.pyramid("Face", make.paint(), **properties)
    make.add_shape_keys(made)
    return made


def test_a_bones_child_is_not_put_on_the_same_bone_of_a_rig_that_its_armature_carries(tmp_path):
    (carrier, _), (rider, _) = make.rig("Carrier"), make.rig("Rider")
    make.assign(rider, parent=carrier, parent_type="BONE", parent_bone="Goal", location=(0, 5, 0))
    held = make.pyramid("Held", parent=carrier, parent_type="BONE", parent_bone="Knee")
    make.behave("TOGGLE", make.pyramid("Button", location=(9, 0, 0)))
    file, _ = compare(tmp_path / "out.glb", [click(9)])
    (node,) = (i for i, each in enumerate(file.nodes) if each["name"] == held.name)
    assert file.nodes[file.parents[file.parents[file.parents[node]]]]["name"] == "Carrier"


def test_a_shape_key_is_set_on_one_of_the_objects_that_share_a_mesh(tmp_path):
    face = smiling()
    make.new_object("Twin", face.data, location=(0, 5, 0))
    on_click(face, "setShapeKey", name="Smile")
    assert played(tmp_path, click())


@pytest.mark.parametrize("duration", [0, 0.5])
def test_a_shape_key_is_set_on_an_object_that_switches_materials(tmp_path, duration):
    face = smiling()
    on_click(face, "setShapeKey", {"duration": duration}, name="Smile")
    make.behave("SWITCH_MATERIAL", make.pyramid("Swatch", make.paint("rgb"), **AWAY), face)
    assert played(tmp_path, click(), click(4, 1))


def test_a_shape_key_follows_its_goal_alike_in_each_material(tmp_path):
    tree = on_click(face := smiling(), "setShapeKey", {"duration": 1}, name="Smile").id_data
    link(add(tree, "artist/everyFrame"), 0, tree.nodes["Set Shape Key"], 0)
    make.behave("SWITCH_MATERIAL", make.pyramid("Swatch", make.paint("rgb"), **AWAY), face)
    assert played(tmp_path, click(4, 1))


@pytest.mark.parametrize("axis", range(3))
def test_a_mirrored_light_keeps_its_aim_while_its_scale_plays(tmp_path, axis):
    lamp = make.lamp("Lamp", **AWAY)
    lamp.scale[axis] = -1
    make.keyframes(lamp, "scale", lamp.scale * 2)
    make.behave("PLAY", make.pyramid("Button"), lamp)
    compare(tmp_path / "out.glb", [click()], export_lights=True)


@pytest.mark.parametrize("kind", ["PLAY", "MOVE_TO"])
@pytest.mark.parametrize("is_exported", [True, False])
def test_a_light_that_tracks_an_object_does_as_in_the_file(tmp_path, kind, is_exported):
    mover = make.pyramid("Mover")
    make.keyframes(mover, "location", (0, 3, 0))
    make.lamp("Lamp", location=(3, 0, 3)).constraints.new("TRACK_TO").target = mover
    make.behave(kind, mover, *[make.pyramid("Goal", **AWAY)] * (kind == "MOVE_TO"))
    if is_exported:
        compare(tmp_path / "out.glb", [click()], export_lights=True)
    else:
        assert "KHR_lights_punctual" not in export(tmp_path / "out.glb").root["extensionsUsed"]


def test_instances_of_geometry_nodes_move_with_their_object(tmp_path, capfd):
    make.behave("SPIN", make.scatter(make.pyramid("Bush", make.paint()), is_realised=False))
    compare(tmp_path / "out.glb", [click()], export_apply=True, export_gn_mesh=True)
    assert "lacks the instances" not in "".join(capfd.readouterr())
    export(tmp_path / "out.glb", export_apply=True)
    assert "lacks the instances that Bush makes" in "".join(capfd.readouterr())


@pytest.mark.parametrize("is_parent", [True, False])
def test_of_two_meshes_in_one_place_that_which_reacts_is_loaded_first(tmp_path, is_parent):
    cover = make.pyramid("A Cover")
    make.behave("TOGGLE", make.pyramid("Button", parent=cover if is_parent else None))
    file = export(tmp_path / "out.glb")
    loaded = [file.nodes[each]["name"] for each in file.shown if "mesh" in file.nodes[each]]
    assert loaded == ["Button", "A Cover Mesh" if is_parent else "A Cover"]


def test_an_override_of_an_asset_with_shape_keys_can_be_saved(tmp_path):
    make.keyframes((face := smiling()).data.shape_keys.key_blocks[1], "value", 1.0)
    make.behave("PLAY", face)
    make.import_file(make.export_and_clear(tmp_path / "part.glb"))
    name = bpy.data.objects["Face"].users_collection[0].name
    kit = make.load_collection(make.save_and_clear(tmp_path / "kit.blend"), name, link=True)
    kit.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    assert bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend")) == {"FINISHED"}
    assert played(tmp_path, click())


def test_an_export_keeps_shape_key_values_and_the_children_of_a_deleted_instancer(tmp_path):
    face, kit = smiling(), make.gather("Kit", [make.pyramid("Bolt")])
    make.keyframes(face.data.shape_keys.key_blocks[1], "value", 1.0)
    face.parent = instancer = make.instance(kit, location=(0, 5, 0))
    make.behave("TOGGLE", make.pyramid("Button", **AWAY), instancer)
    make.behave("PLAY", face)
    make.select(instancer)
    bpy.ops.object.delete()
    compare(tmp_path / "out.glb", [click(), click(0, 5)])


def test_sampling_an_action_leaves_other_animations_where_they_are():
    door, face = make.pyramid("Door"), smiling(location=(0, 5, 0))
    make.keyframes(door, "location", (0, 2, 3))
    make.keyframes(make.base_colour(face.active_material), "default_value", (1, 0, 0, 1))
    make.keyframes(inner := make.pyramid("Inner"), "location", (1, 1, 1))
    face.parent = make.instance(make.gather("Kit", [inner]), location=(-6, 0, 0))
    face.constraints.new("COPY_ROTATION").target = door
    make.behave("PLAY", door)
    program = module("compiling.program")
    program.build_program(program.ProgramSource(bpy.context.scene), bpy.context.scene)
    assert inner.location[:] == (0, 0, 0)
    assert make.base_colour(face.active_material).default_value[0] == pytest.approx(0.1)


def test_an_action_that_only_moves_a_constrained_object_leaves_its_rotation_free(tmp_path):
    made = make.pyramid("Mover")
    make.keyframes(made, "location", (0, 0, 3))
    made.constraints.new("LIMIT_LOCATION")
    make.behave("LOOP", made)
    make.behave("MOVE_TO", made, make.pyramid("Goal", **AWAY))
    file, _ = compare(tmp_path / "out.glb", [click()])
    assert [c["target"]["path"] for c in file.root["animations"][0]["channels"]] == ["translation"]


def test_a_linked_duplicate_of_an_imported_object_does_not_morph_with_it(tmp_path):
    make.keyframes((face := smiling()).data.shape_keys.key_blocks[1], "value", 1.0)
    make.behave("PLAY", face)
    make.import_file(make.export_and_clear(tmp_path / "part.glb"))
    make.new_object("Twin", bpy.data.objects["Face"].data, location=(0, 5, 0))
    assert played(tmp_path, click())


def test_a_skin_whose_armature_is_deleted_is_not_moved(tmp_path):
    armature, skin = make.rig("Rig")
    make.behave("TOGGLE", make.pyramid("Button", **AWAY), armature)
    make.behave("SPIN", skin)
    make.select(armature)
    bpy.ops.object.delete()
    assert not played(tmp_path, hover())


def test_the_child_of_a_vertex_follows_played_shape_keys(tmp_path):
    face = smiling()
    make.keyframes(face.data.shape_keys.key_blocks[1], "value", 1.0)
    hat = make.pyramid("Hat", parent=face, parent_type="VERTEX", location=(4, 0, 0))
    hat.parent_vertices[0] = 4
    end = timeline_picture(25)
    make.behave("PLAY", face)
    assert_same(end, compare(tmp_path / "out.glb", [click()])[1][-1], "the timeline and Play")


@pytest.mark.parametrize("setting", ["exclude", "hide_viewport", None])
def test_an_exported_object_that_play_lacks_is_a_warning(setting, tmp_path, capfd):
    kit = make.gather("Kit", [make.pyramid("Spare")])
    bpy.context.scene.collection.children.link(kit)
    make.behave("SPIN", make.pyramid("Part"))
    if setting:
        layer = bpy.context.view_layer.layer_collection.children["Kit"]
        setattr(layer if setting == "exclude" else kit, setting, True)
    export(tmp_path / "out.glb")
    assert ("has Spare, which Play does not" in "".join(capfd.readouterr())) == bool(setting)


@pytest.mark.parametrize("kind", ["metaball", "bevel object"])
def test_a_surface_that_the_exporter_leaves_out_is_a_warning(kind, tmp_path, capfd):
    if kind == "metaball":
        bpy.ops.object.metaball_add()
        made = bpy.context.object
    else:
        made = make.pipe("Pipe")
        make.assign(made.data, bevel_mode="OBJECT", bevel_object=make.pipe("Profile"))
    make.behave("SPIN", made)
    export(tmp_path / "out.glb")
    lines = "".join(capfd.readouterr()).splitlines()
    assert any("The file lacks" in each and made.name in each for each in lines)


def test_a_linked_object_takes_a_colour_where_geometry_nodes_have_set_its_material(tmp_path):
    make.behave("GLOW", made := make.scatter(make.pyramid("Bush", make.paint())))
    make.pyramid("Other", made.active_material, **AWAY)
    make.gather("Kit", bpy.context.scene.objects[:]).use_fake_user = True
    kit = make.load_collection(make.save_and_clear(tmp_path / "kit.blend"), "Kit", link=True)
    bpy.context.scene.collection.children.link(kit)
    _, pictures = compare(tmp_path / "out.glb", [hover()], export_apply=True)
    assert repr(pictures[0]) != repr(pictures[-1])
