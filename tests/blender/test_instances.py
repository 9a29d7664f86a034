"""An instance shows in Play what it does in the file, whatever happens to its original."""

import bpy
import pytest
from support import takes
from support.fidelity import building, judge, modifiers
from support.fidelity.building import assign, behave, keyframes, paint, pyramid
from support.fidelity.pictures import assert_same, blender_picture, difference
from support.inside import step
from support.random_scenes.scenes import save_as_kit

BUTTON, ASIDE = (40, 0, 0), (0, 9, 0)


def button():
    return pyramid("Button", paint(colour=(0, 0, 1, 1)), location=BUTTON)


def turn(each):
    takes.on_click(button(), "rotate", {"object": each, "rotation": (0.5, 0.7, 1)})


def stretch(each):
    takes.on_click(button(), "setScale", {"object": each, "scale": (2, 1, 0.5)})


def assert_as_in_the_file(glb, **options):
    gesture = judge.click(*BUTTON[:2])._replace(steps=20)
    _, pictures = judge.compare(glb, [gesture], **building.export_options() | options)
    assert difference(*pictures)


def mover(**properties):
    made = pyramid("Mover", paint(), **properties)
    keyframes(made, "location", (3, 1, 2))
    return made


def instance_beside(*objects):
    """Instance a collection that stays in the scene."""
    bpy.context.scene.collection.children.link(kit := building.gather("Kit", objects))
    return building.instance(kit, location=ASIDE)


def bent_leg():
    armature, skin = building.rig("Rig")
    keyframes(armature.pose.bones["Knee"], "rotation_quaternion", (0.8, 0, 0.6, 0))
    return armature, skin


@pytest.mark.parametrize("kind", ["PLAY", "TOGGLE", "SET_COLOUR", "SWITCH_MATERIAL"])
@pytest.mark.parametrize("is_nested", [False, True])
def test_a_change_to_the_original_leaves_its_instance_alone(kind, is_nested, glb):
    instancer = instance_beside(original := mover())
    if is_nested:
        building.instance(building.gather("Outer", [instancer]))
    behave(kind, button(), original)
    assert_as_in_the_file(glb)


@pytest.mark.parametrize("is_instancer", [False, True])
def test_an_instance_lacks_the_children_that_are_not_in_its_collection(is_instancer, glb):
    instance_beside(parent := pyramid("Parent"))
    child = mover()
    if is_instancer:
        child = building.instance(building.gather("Other", [child]))
    turn(assign(child, parent=parent, delta_location=(0, 3, 0)))
    assert_as_in_the_file(glb)


@pytest.mark.parametrize("is_played", [False, True])
@pytest.mark.parametrize("bone", ["", "Knee"])
def test_an_instance_has_the_objects_whose_parents_it_lacks(is_played, bone, glb):
    parent = assign(bent_leg()[0], location=(1, 2, 3), rotation_euler=(0.3, 0, 0.4))
    child = mover(parent=parent, parent_type="BONE" if bone else "OBJECT", parent_bone=bone)
    instance_beside(child, pyramid("Grandchild", parent=child, location=(0, 3, 0)))
    behave("PLAY_ON_START", child) if is_played else turn(parent)
    assert_as_in_the_file(glb)


def test_an_instance_rests_where_the_played_strip_of_its_original_begins(glb):
    instance_beside(original := mover(location=(1, 2, 0)))
    building.push_down(original)
    behave("PLAY", button(), original)
    assert_as_in_the_file(glb)


def test_an_edit_that_begins_to_move_the_original_leaves_its_instance_alone():
    instance_beside(original := pyramid("Original"))
    node = takes.on_click(button(), "moveBy", {"object": pyramid("Other"), "offset": (0, 0, 4)})
    step()
    node.inputs["object"].value = original
    step()
    takes.click(BUTTON[0])
    step(70)
    tops = sorted(each.points[:, 2].max() for each in blender_picture() if "Original" in each.name)
    assert tops[1] - tops[0] == pytest.approx(4)


@pytest.mark.parametrize("has_ik", [False, True])
def test_a_rig_is_posed_apart_from_the_instances_that_share_its_bones(has_ik, glb):
    armature, skin = bent_leg()
    armature.data.bones["Foot"].use_inherit_rotation = False
    armature.pose.bones["Hip"].rotation_quaternion = 0.8, 0.6, 0, 0
    if has_ik:
        building.reach_for_goal(armature)
        keyframes(armature.pose.bones["Goal"], "location", (1, 0.5, 1))
    instance_beside(armature, skin)
    behave("PLAY", button(), armature)
    assert_as_in_the_file(glb)


def by_constraint(eye, leader):
    eye.constraints.new("DAMPED_TRACK").target = leader


def by_shape_key(eye, leader):
    _drive(building.add_shape_keys(eye)[0].driver_add("value"), leader)


def by_colour(eye, leader):
    _drive(building.base_colour(eye.active_material).driver_add("default_value", 0), leader)


def _drive(curve, leader):
    assign(curve.driver.variables.new().targets[0], id=leader, data_path="location[0]")
    curve.driver.expression = "var / 3"


@pytest.mark.parametrize("follow", [by_constraint, modifiers.mirror, by_shape_key, by_colour])
def test_what_an_instance_follows_lies_outside_it(follow, glb):
    leader, eye = mover(location=(0, 0, 4)), pyramid("Eye", paint(), location=(2, 0, 0))
    follow(eye, leader)
    building.instance(building.gather("Kit", [eye]), location=ASIDE)
    behave("PLAY", button(), leader)
    assert_as_in_the_file(glb)


@pytest.fixture
def ground():
    return building.grow_hair(pyramid("Ground"), pyramid("Blade", location=ASIDE))


@pytest.mark.parametrize("change", [turn, stretch])
@pytest.mark.parametrize("name", ["Ground", "Blade"])
def test_particles_stay_as_they_are_on_their_emitter(change, name, ground, glb):
    change(bpy.data.objects[name])
    assert_as_in_the_file(glb)


@pytest.mark.parametrize("kind", ["SET_COLOUR", "SWITCH_MATERIAL"])
@pytest.mark.parametrize("is_shared", [False, True])
def test_particles_look_as_in_the_file_when_their_object_is_coloured(kind, is_shared, ground, glb):
    blade, material = bpy.data.objects["Blade"], paint()
    for each in (blade, ground)[: 1 + is_shared]:
        each.data.materials.append(material)
    behave(kind, button(), blade)
    assert_as_in_the_file(glb)


def test_particles_that_are_held_take_clicks_and_hide_with_their_emitter(ground, glb):
    turn(ground)
    behave("TOGGLE", ground)
    ground.particle_systems[0].settings.particle_size = 0.2
    blades = (each.points.mean(0) for each in blender_picture() if each.name == "Blade")
    x, y, _ = max((each for each in blades if each[1] < 5), key=lambda each: abs(each[:2]).max())
    _, pictures = judge.compare(glb, [judge.click(x, y)])
    assert len(pictures[0]) - len(pictures[1]) == 4


def test_the_instances_of_a_linked_object_stay_as_they_are(glb, tmp_path):
    owner = pyramid("Owner")
    modifiers.nodes_by_own_location(owner, None)
    building.scatter(owner, is_realised=False)
    keyframes(owner, "location", (3, 1, 2))
    behave("PLAY", button(), owner)
    kit = building.load_collection(save_as_kit(tmp_path / "kit.blend"), "Kit", True)
    bpy.context.scene.collection.children.link(kit)
    assert_as_in_the_file(glb, export_gn_mesh=True)


def test_the_option_for_geometry_nodes_repeats_no_text_or_particles(ground, glb):
    takes.on_click(button(), "setColour", {"object": building.text("Sign", location=(0, -9, 0))})
    bpy.data.objects["Sign"].data.materials.append(paint())
    assert_as_in_the_file(glb, export_gn_mesh=True)


def test_a_node_says_why_it_cannot_move_what_is_repeated_at_vertices():
    turn(pyramid("Post", parent=pyramid("Fence", instance_type="VERTS")))
    before = blender_picture()
    step()
    takes.click(BUTTON[0])
    step(20)
    assert_same(before, blender_picture(), "before and after the click")
    (warning,) = takes.session().assets[0].program.diagnostics
    assert "Post is below Fence" in warning.message


def without_its_rig():
    instance_beside(assign(building.rig("Rig")[1], name="Lost"))


def nodes_in_an_instance():
    lost = building.scatter(pyramid("Lost"), is_realised=False)
    building.instance(building.gather("Kit", [pyramid("A"), building.text("B"), lost]))


def in_the_background():
    bpy.context.scene.background_set = other = bpy.data.scenes.new("Set")
    other.collection.objects.link(lost := pyramid("Lost"))
    bpy.context.scene.collection.objects.unlink(lost)


def below_a_lattice():
    pyramid("Lost", parent=building.new_object("Cage", bpy.data.lattices.new("Cage")))
    bpy.data.objects["Lost"].parent_type = "LATTICE"


@pytest.mark.parametrize(
    "add", [without_its_rig, nodes_in_an_instance, in_the_background, below_a_lattice]
)
def test_what_the_exporter_leaves_out_is_named(add, glb, capfd):
    add()
    turn(mover())
    judge.export(glb, export_apply=True)
    said = {line.partition("Flowgraph: ")[2] for line in capfd.readouterr().out.splitlines()}
    assert ["Lost" in each for each in said - {""}] == [True]


def test_a_vertex_child_turns_and_scales_with_its_instance(glb):
    parent = building.pyramid("Parent")
    child = building.pyramid("Child", parent=parent, location=(4, 0, 0), parent_type="VERTEX")
    building.behave("TOGGLE", parent)
    kit = building.gather("Kit", [parent, child])
    building.instance(kit, rotation_euler=(0, 0, 0.5), scale=(2, 2, 2))
    _, pictures = judge.compare(glb, [judge.click()])
    assert difference(*pictures)
