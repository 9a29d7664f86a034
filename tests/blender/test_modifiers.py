"""A modifier keeps its shape in Play, as in the file, whatever happens to what it reads."""

import bpy
import pytest
from support import takes
from support.fidelity import building, judge, modifiers
from support.fidelity.building import assign, behave, keyframes, pyramid
from support.fidelity.modifiers import MODIFIERS, hook, nodes_by_group, nodes_by_own_location
from support.fidelity.pictures import assert_same, blender_picture, difference
from support.inside import step
from support.random_scenes.scenes import save_as_kit

BUTTON = (40, 0, 0)
ASIDE = {"location": (0.5, 1, 0.3), "rotation_euler": (0.2, 0.3, 0.1)}


def play_by_button(played):
    behave("PLAY", pyramid("Button", location=BUTTON), played)


def assert_as_in_the_file(glb, *gestures):
    _, pictures = judge.compare(glb, gestures or [judge.click(*BUTTON[:2])], export_apply=True)
    assert difference(*pictures)


def unfollowed():
    step()
    return takes.session().assets[0].program.followers.unfollowed


@pytest.mark.parametrize("modify", MODIFIERS)
def test_the_owner_and_what_it_reads_move(modify, glb):
    owner, source = pyramid("Owner"), pyramid("Source", **ASIDE)
    modify(owner, source)
    keyframes(owner, "location", (3, 1, 2))
    play_by_button(owner)
    takes.on_click(bpy.data.objects["Button"], "moveBy", {"object": source, "offset": (0, 1, 1)})
    before = blender_picture()
    assert_as_in_the_file(glb)
    assert_same(before, blender_picture(), "before and after")


@pytest.mark.parametrize("modify", MODIFIERS)
def test_an_instance_has_the_shape_of_its_collection(modify, glb):
    owner = pyramid("Owner")
    modify(owner, pyramid("Source", **ASIDE))
    takes.on_click(pyramid("Knob", location=(9, 0, 0)), "moveBy", {"offset": (0, 0, 1)})
    kit = building.gather("Kit", [owner, bpy.data.objects["Knob"]])
    building.instance(kit, location=(0, 7, 0))
    assert_as_in_the_file(glb, judge.click(9, 7))


@pytest.mark.parametrize("modify", MODIFIERS)
def test_an_object_keeps_its_shape_both_in_the_scene_and_in_an_instance(modify, glb):
    owner, source = pyramid("Owner"), pyramid("Source", **ASIDE)
    modify(owner, source)
    behave("SPIN", owner)
    kit = building.gather("Kit", [owner, source])
    bpy.context.scene.collection.children.link(kit)
    building.instance(kit, location=(0, 7, 0))
    assert_as_in_the_file(glb)


@pytest.mark.parametrize("modify", MODIFIERS)
def test_an_instance_whose_colour_is_only_read_keeps_its_shape(modify, glb):
    owner, source = pyramid("Owner"), pyramid("Source", building.paint(), **ASIDE)
    modify(owner, source)
    kit = building.instance(building.gather("Kit", [owner, source]), location=(0, 7, 0))
    tint = takes.on_click(pyramid("Knob", building.paint("rgb"), location=(9, 0, 0)), "setColour")
    colour = takes.add(tint.id_data, "artist/getColour", {"object": kit})
    tint.id_data.links.new(colour.outputs[0], tint.inputs["Colour"])
    judge.compare(glb, [judge.click(9, 0)], **building.export_options())


@pytest.mark.skipif(bpy.app.version < (5, 1), reason="This Blender lacks those nodes")
@pytest.mark.parametrize("read", ["bone", "lens"])
def test_nodes_read_a_bone_or_a_lens_that_an_action_changes(read, glb):
    if read == "bone":
        source, _ = building.rig("Rig")
        keyframes(source.pose.bones["Hip"], "location", (1, 2, 0))
    else:
        source = building.new_object("Camera", bpy.data.cameras.new("Camera"))
        keyframes(source.data, "lens", 80.0)
        keyframes(source, "location", (0, 1, 0))
        pyramid("Hood", parent=source)
    getattr(modifiers, f"nodes_by_{read}")(pyramid("Owner"), source)
    play_by_button(source)
    assert_as_in_the_file(glb)


def test_a_hook_keeps_its_shape_beside_its_object_in_an_instance(glb):
    owner, source = pyramid("Owner"), pyramid("Source")
    hook(owner, source)
    assign(source, **ASIDE)
    takes.on_click(knob := pyramid("Knob", location=(9, 0, 0)), "moveBy", {"offset": (0, 0, 1)})
    building.instance(building.gather("Kit", [owner, source, knob]), location=(0, 7, 0))
    assert_as_in_the_file(glb, judge.click(9, 7))


@pytest.mark.parametrize("modify", [hook, nodes_by_group, nodes_by_own_location])
def test_a_linked_object_keeps_its_shape(modify, glb, tmp_path):
    owner = pyramid("Owner")
    modify(owner, pyramid("Source", **ASIDE))
    keyframes(owner, "location", (3, 1, 2))
    play_by_button(owner)
    kit = building.load_collection(save_as_kit(tmp_path / "kit.blend"), "Kit", True)
    bpy.context.scene.collection.children.link(kit)
    assert_as_in_the_file(glb)


def test_a_linked_skin_keeps_its_shape(glb, tmp_path):
    armature, skin = building.rig("Rig")
    hook(skin, pyramid("Source", **ASIDE))
    keyframes(armature, "location", (3, 1, 2))
    keyframes(armature.pose.bones["Knee"], "rotation_quaternion", (0.8, 0, 0.6, 0))
    play_by_button(armature)
    kit = building.load_collection(save_as_kit(tmp_path / "kit.blend"), "Kit", True)
    bpy.context.scene.collection.children.link(kit)
    assert_as_in_the_file(glb)


@pytest.mark.parametrize("morphs", [False, True])
def test_a_linked_mesh_with_shape_keys_is_as_in_the_file(morphs, glb, tmp_path):
    owner = pyramid("Owner")
    smile, _ = building.add_shape_keys(owner)
    hook(owner, pyramid("Source", **ASIDE))
    keyframes(owner, "location", (3, 1, 2))
    if morphs:
        keyframes(smile, "value", 1.0)
    play_by_button(owner)
    kit = building.load_collection(save_as_kit(tmp_path / "kit.blend"), "Kit", True)
    bpy.context.scene.collection.children.link(kit)
    file = judge.export(glb, export_apply=True)
    file.perform(gesture := judge.click(*BUTTON[:2]))
    step()
    takes.click(BUTTON[0])
    step(gesture.steps)
    assert_same(blender_picture(), file.picture(), "Play and the file")


def test_a_text_keeps_its_shape_while_its_curve_grows(glb):
    building.text("Sign").data.follow_curve = guide = building.pipe("Guide", location=(0, 9, 0))
    button = pyramid("Button", location=BUTTON)
    takes.on_click(button, "setScale", {"object": guide, "scale": (2, 2, 2)})
    assert_as_in_the_file(glb)


@pytest.mark.parametrize("kind", ["SET_COLOUR", "SWITCH_MATERIAL"])
def test_a_look_reaches_the_materials_that_geometry_nodes_add_or_move(kind, glb):
    owner, red = pyramid("Owner", building.paint()), building.paint(colour=(1, 0, 0, 1))
    nodes_by_group(owner, pyramid("Source", red, location=(0, 5, 0)), space="ORIGINAL")
    behave(kind, pyramid("Button", building.paint(colour=(0, 0, 1, 1)), location=BUTTON), owner)
    assert_as_in_the_file(glb)


@pytest.mark.parametrize("deformed_by", ["shape key", "bone"])
def test_what_it_reads_deforms(deformed_by, glb):
    if deformed_by == "bone":
        played, source = building.rig("Rig")
        keyframes(played.pose.bones["Knee"], "rotation_quaternion", (0.8, 0, 0.6, 0))
    else:
        played = source = pyramid("Source")
        keyframes(building.add_shape_keys(source)[0], "value", 1.0)
    owner = pyramid("Owner", location=(0, 0, 0.5), scale=(2, 2, 2))
    assign(owner.modifiers.new("Wrap", "SHRINKWRAP"), target=source, offset=0.1)
    play_by_button(played)
    assert_as_in_the_file(glb)
    assert unfollowed() == {owner.session_uid: source.name}


def test_the_panel_names_what_is_not_followed_and_stop_gives_the_tree_back():
    owner, source = pyramid("Owner"), pyramid("Source", **ASIDE)
    nodes_by_group(owner, source)
    tree, trees = owner.modifiers[0].node_group, len(bpy.data.node_groups)
    takes.on_click(source, "moveBy", {"offset": (0, 1, 1)})
    assert unfollowed() == {owner.session_uid: "Source"}
    assert owner.modifiers[0].node_group != tree
    bpy.ops.flowgraph.stop()
    assert (owner.modifiers[0].node_group, len(bpy.data.node_groups)) == (tree, trees + 1)


def test_scattering_another_objects_shape_is_left_alone():
    owner, source = pyramid("Owner"), pyramid("Source", **ASIDE)
    nodes_by_group(owner, source, space="ORIGINAL")
    for each in (owner, source):
        takes.on_click(each, "moveBy", {"offset": (0, 1, 1)})
    assert not unfollowed()


@pytest.mark.parametrize("is_instanced", [False, True])
def test_a_flush_boolean_leaves_no_sliver_as_its_object_turns(is_instanced, glb):
    owner, cutter = (pyramid(name, location=(0.3, 0.1, 0.7)) for name in ("Owner", "Cutter"))
    cutter.scale = 0.5, 0.5, 1
    assign(owner.modifiers.new("Cut", "BOOLEAN"), object=cutter)
    building.gather("Cutters", [cutter])
    behave("SPIN", owner)
    if is_instanced:
        building.instance(building.gather("Kit", [owner]), rotation_euler=(0.1, 0.2, 0.3))
    assert_as_in_the_file(glb, judge.click(0.65, 0.1))


def test_an_instance_is_tinted_where_geometry_nodes_put_another_material_first(glb):
    owner = pyramid("Owner", building.paint())
    nodes_by_group(owner, pyramid("Source", building.paint("rgb", (0, 1, 0, 1)), **ASIDE))
    takes.on_click(owner, "setColour")
    building.instance(building.gather("Kit", [owner]))
    assert_as_in_the_file(glb, judge.click())
