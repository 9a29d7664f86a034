"""Drivers and constraints play as on the timeline, however they reach what they read."""

import bpy
import numpy as np
import pytest
from support import takes
from support.authoring import reopen
from support.fidelity import building, judge
from support.fidelity.building import assign, behave, keyframes, new_object, pyramid
from support.fidelity.modifiers import hook
from support.fidelity.pictures import assert_same, blender_picture, difference, timeline_picture
from support.inside import step

HEIGHT = "location[2]"


@pytest.fixture
def door():
    keyframes(made := pyramid("Door", building.paint()), "location", (0, 1, 2))
    behave("PLAY", made)
    return made


@pytest.fixture
def knob():
    return pyramid("Knob", building.paint(), location=(6, 0, 0))


def drive(holder, path, source, source_path=HEIGHT, index=-1, expression="var"):
    driver = assign(holder.driver_add(path, index).driver, expression=expression)
    assign(driver.variables.new().targets[0], id_type=source.id_type, id=source)
    driver.variables[0].targets[0].data_path = source_path
    return driver


def played(glb):
    _, pictures = judge.compare(glb, [judge.click()], export_apply=True)
    assert difference(*pictures)
    return pictures[-1]


def assert_as_on_the_timeline(glb):
    assert_same(timeline_picture(25), played(glb), "the timeline and Play")


def outside(each):
    building.gather("Unused", [each]).use_fake_user = True
    return each


def by_property(block, door):
    block["height"] = 0.0
    drive(block, '["height"]', door)
    return block, '["height"]'


def in_the_scene(door):
    return by_property(bpy.context.scene, door)


def twice_in_the_scene(door):
    scene, path = in_the_scene(door)
    scene["sizes"] = [0.0, 0.0]
    drive(scene, '["sizes"]', scene, path, 1)
    return scene, '["sizes"][1]'


def in_the_world(door):
    bpy.context.scene.world = bpy.data.worlds.new("Sky")
    return by_property(bpy.context.scene.world, door)


def in_a_node_group(door):
    return by_property(bpy.data.node_groups.new("Controls", "ShaderNodeTree"), door)


def in_an_objects_data(door):
    by_property((owner := building.lamp("Lamp")).data, door)
    outside(owner)
    return owner, 'data["height"]'


def in_a_child_that_is_in_no_scene(door):
    return outside(new_object("Marker", parent=door)), "matrix_world[3][2]"


def by_way_of_a_child(door):
    return new_object("Marker", parent=door), f"parent.{HEIGHT}"


@pytest.mark.parametrize(
    "source",
    [
        *(in_the_scene, twice_in_the_scene, in_the_world, in_a_node_group),
        *(in_an_objects_data, in_a_child_that_is_in_no_scene, by_way_of_a_child),
    ],
)
def test_a_driver_follows_an_action_through_anything(source, door, knob, glb):
    drive(knob, "location", *source(door), index=2)
    assert_as_on_the_timeline(glb)


@pytest.mark.parametrize(
    ("context", "path"),
    [
        ("ACTIVE_SCENE", '["sizes"][1]'),
        ("ACTIVE_SCENE", "gravity[1]"),
        ("ACTIVE_SCENE", "camera.location[1]"),
        ("ACTIVE_VIEW_LAYER", '["sizes"][1]'),
    ],
)
def test_a_driver_reads_the_scenes_settings_as_they_are_now(context, path, door, knob, glb):
    scene = bpy.context.scene
    scene.camera = new_object("Camera", bpy.data.cameras.new("Camera"))
    driver = drive(knob, "location", door, index=2, expression="var * size")
    variable = assign(driver.variables.new(), name="size", type="CONTEXT_PROP")
    assign(variable.targets[0], context_property=context, data_path=path)
    for size in (2.0, 3.0):
        scene["sizes"] = bpy.context.view_layer["sizes"] = [0.0, size]
        scene.gravity.y = scene.camera.location.y = size
        scene.update_tag()
        assert_as_on_the_timeline(glb)


def colour_in_a_group(owner):
    """Give an object a material whose colour comes from two groups deep, and return that."""
    material = owner.active_material = building.paint()
    tree, socket = material.node_tree, building.base_colour(material)
    for name in ("Outer", "Inner"):
        group = bpy.data.node_groups.new(name, "ShaderNodeTree")
        group.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
        node = assign(tree.nodes.new("ShaderNodeGroup"), node_tree=group)
        tree.links.new(node.outputs[0], socket)
        tree, socket = group, group.nodes.new("NodeGroupOutput").inputs[0]
    colour = assign(tree.nodes.new("ShaderNodeRGB").outputs[0], default_value=(0, 0.3, 0.2, 1))
    tree.links.new(colour, socket)
    return colour


def test_a_driver_in_a_materials_group_follows_an_action(door, knob, glb):
    drive(colour_in_a_group(knob), "default_value", door, index=0, expression="var / 2")
    assert_as_on_the_timeline(glb)


def test_keys_in_a_materials_group_are_the_objects_action(glb):
    keyframes(colour_in_a_group(lamp := pyramid("Lamp")), "default_value", (1, 0, 0, 1))
    behave("PLAY", lamp)
    assert_as_on_the_timeline(glb)


def test_a_keyed_property_of_a_material_drives_its_colour(glb):
    lamp = pyramid("Lamp", material := building.paint())
    keyframes(assign(material, roughness=0.0), "roughness", 1.0)
    drive(building.base_colour(material), "default_value", material, "roughness", 0)
    behave("PLAY", lamp)
    assert_as_on_the_timeline(glb)


@pytest.mark.parametrize("is_keyed", [False, True])
def test_keys_and_drivers_in_a_group_give_way_to_a_node(is_keyed, knob, glb):
    colour = colour_in_a_group(lamp := pyramid("Lamp"))
    if is_keyed:
        keyframes(colour, "default_value", (1, 0, 0, 1))
    else:
        drive(colour, "default_value", knob, index=0)
    behave("SET_COLOUR", lamp)
    played(glb)


def in_geometry_nodes(knob, door):
    cube = building.scatter(knob).modifiers[0].node_group.nodes["Cube"]
    drive(cube.inputs["Size"], "default_value", door, index=2, expression="var + 1")


def on_a_modifier(knob, door):
    drive(knob.modifiers.new("Twist", "SIMPLE_DEFORM"), "angle", door)


def on_a_vertex(knob, door):
    drive(knob.data.vertices[4], "co", door, index=2)


def on_a_curve(knob, door):
    bpy.data.objects.remove(knob)
    curve = building.pipe("Knob", location=(6, 0, 0)).data
    drive(curve, "bevel_depth", door, expression="var + 0.2")


def on_a_bevel_object(knob, door):
    bpy.data.objects.remove(knob)
    drive(profile := outside(building.pipe("Profile")), "scale", door, "scale[0]", 0)
    keyframes(door, "scale", (2, 1, 1))
    curve = building.pipe("Knob", location=(6, 0, 0)).data
    profile.data.bevel_depth = 0
    assign(curve, bevel_mode="OBJECT", bevel_object=profile)


def on_a_cap_that_is_in_no_scene(knob, door):
    hook(cap := outside(pyramid("Cap")), door)
    knob.modifiers.new("Row", "ARRAY").end_cap = cap


RESHAPING = [in_geometry_nodes, on_a_modifier, on_a_vertex, on_a_curve, on_a_bevel_object]


@pytest.mark.parametrize("where", ["scene", "instance", "library"])
@pytest.mark.parametrize("reshape", [*RESHAPING, on_a_cap_that_is_in_no_scene])
def test_a_driven_shape_is_held_as_in_the_file(reshape, where, door, knob, glb, tmp_path):
    reshape(knob, door)
    if where == "instance":
        building.instance(building.gather("Kit", [bpy.data.objects["Knob"]]))
    elif where == "library":
        building.gather("Kit", list(bpy.context.scene.objects)).use_fake_user = True
        kit = building.load_collection(building.save_and_clear(tmp_path / "a.blend"), "Kit", True)
        bpy.context.scene.collection.children.link(kit)
    played(glb)


@pytest.mark.parametrize("reshape", RESHAPING)
def test_a_held_shape_says_so_and_follows_again_in_a_saved_file(reshape, door, knob, tmp_path):
    reshape(knob, door)
    end = timeline_picture(25)
    step()
    unfollowed = takes.session().assets[0].program.followers.unfollowed
    assert list(unfollowed) == [bpy.data.objects["Knob"].session_uid]
    reopen(tmp_path / "a.blend")
    assert_same(end, timeline_picture(25), "before Play and in the saved file")


@pytest.mark.parametrize("is_colour", [False, True])
def test_a_take_and_its_bake_show_a_driven_group_as_play_did(is_colour, door, knob):
    if is_colour:
        drive(colour_in_a_group(knob), "default_value", door, index=0, expression="var / 2")
    else:
        in_geometry_nodes(knob, door)
    authored = timeline_picture(25)
    takes.record()
    takes.follow()
    last = timeline_picture(takes.LAST_FRAME)
    bpy.ops.flowgraph.bake()
    assert_same(last, timeline_picture(takes.LAST_FRAME), "the take and its bake")
    bpy.ops.flowgraph.remove_bake()
    assert_same(authored, timeline_picture(25), "before the bake and after it is removed")


def test_a_projected_texture_stays_on_its_mesh(door, knob):
    def coordinates():
        mesh = knob.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        return np.array([each.vector[:] for each in mesh.uv_layers[0].uv])

    knob.data.uv_layers.new()
    knob.modifiers.new("Decal", "UV_PROJECT").projectors[0].object = door
    authored, start = coordinates(), blender_picture()
    step()
    takes.click()
    step(70)
    assert difference(start, blender_picture())
    assert coordinates() == pytest.approx(authored, abs=1e-5)


def hooked_path(leader, bone=""):
    path = building.pipe("Path", rotation_euler=(0, -1.5, 0))
    path.data.bevel_depth = 0
    assign(path.modifiers.new("Hook", "HOOK"), object=leader, subtarget=bone)
    path.modifiers[0].vertex_indices_set([2])
    return path


def test_a_constraint_follows_a_curve_that_a_hook_bends(door, knob, glb):
    following = assign(knob.constraints.new("FOLLOW_PATH"), target=hooked_path(door))
    assign(following, use_fixed_location=True, offset_factor=0.9)
    assert_as_on_the_timeline(glb)


def test_spline_ik_follows_a_curve_that_a_bone_of_its_own_rig_bends(glb):
    armature, _ = building.rig("Rig")
    spline = assign(armature.pose.bones["Foot"].constraints.new("SPLINE_IK"), chain_count=3)
    assign(spline, target=hooked_path(armature, "Goal"), y_scale_mode="NONE")
    keyframes(armature.pose.bones["Goal"], "location", (1, 1, 0))
    behave("PLAY", pyramid("Button", location=(0, 0, 9)), armature)
    assert_as_on_the_timeline(glb)


@pytest.mark.parametrize("is_bone", [False, True])
def test_a_constraint_that_an_action_turns_on(is_bone, glb):
    owner = building.rig("Rig")[0] if is_bone else pyramid("Knob")
    constraint = (owner.pose.bones["Foot"] if is_bone else owner).constraints.new("COPY_LOCATION")
    assign(constraint, target=new_object("Goal", location=(2, 1, 0)), enabled=False)
    keyframes(constraint, "enabled", True)
    behave("PLAY", owner)
    assert_as_on_the_timeline(glb)


@pytest.mark.parametrize("is_instanced", [False, True])
def test_a_driver_that_turns_off_a_bones_inheritance(is_instanced, door):
    armature, _ = building.rig("Rig")
    armature.location.x, armature.pose.bones["Knee"].rotation_quaternion = 6, (0.8, 0.6, 0, 0)
    drive(armature.data.bones["Foot"], "use_inherit_rotation", door, expression="var < 1")
    end = timeline_picture(25)
    if is_instanced:
        building.instance(building.gather("Kit", list(bpy.context.scene.objects)))
    bpy.context.scene.frame_set(20)
    step()
    takes.click()
    step(70)
    assert_same(end, blender_picture(), "the timeline and Play")


def test_an_action_that_changes_the_rotation_mode(door, glb):
    keyframes(door, "rotation_euler", (0.5, 1, 1.5))
    for frame, mode in ((20, "ZYX"), (1, "XYZ")):
        assign(door, rotation_mode=mode).keyframe_insert("rotation_mode", frame=frame)
    bpy.context.scene.frame_set(1)
    assert_as_on_the_timeline(glb)


def by_a_hook(knob, door):
    hook(knob, door)


def by_a_custom_property(knob, door):
    for frame, value in ((25, 1.0), (1, 0.0)):
        door["twist"] = value
        door.keyframe_insert('["twist"]', frame=frame)
    drive(knob.modifiers.new("Twist", "SIMPLE_DEFORM"), "angle", door, '["twist"]')


@pytest.mark.parametrize("reshape", [*RESHAPING, by_a_hook, by_a_custom_property])
def test_a_held_shape_is_that_of_the_first_key_on_any_frame(reshape, door, knob, glb):
    reshape(knob, door)
    start, scene = timeline_picture(1), bpy.context.scene
    scene.frame_set(13)
    shown = blender_picture()
    step()
    assert_same(start, blender_picture(), "the first frame and Play")
    bpy.ops.flowgraph.stop()
    assert_same(start, judge.export(glb, export_apply=True).picture(), "that and the file")
    assert_same(shown, blender_picture(), "before and after")


@pytest.mark.parametrize("way", ["VERTEX_3", "OBJECT"])
def test_a_child_of_vertices_or_a_path_plays_on_after_a_save_and_an_edit(way, door, knob, tmp_path):
    if way == "OBJECT":
        knob.parent = building.pipe("Path")
        drive(assign(knob.parent.data, use_path=True), "eval_time", door, expression="var * 40")
    else:
        keyframes(building.add_shape_keys(door)[0], "value", 1.0)
        assign(knob, parent=door, parent_type=way, parent_vertices=(4, 0, 1))
    end = timeline_picture(25)
    step()
    takes.click()
    step(30)
    blender_picture()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender_picture()
    behave("GROW", door)
    step(40)
    assert_same(end, blender_picture(), "the timeline and Play")
