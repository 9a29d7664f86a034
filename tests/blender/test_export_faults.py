"""Scenes that the stock exporter writes wrongly or changes, and assets that have behaviours too."""

import bpy
import pytest
from support.fidelity import building, judge, user_data
from support.fidelity.building import assign, behave, instance, keyframes, pyramid, select
from support.fidelity.judge import click
from support.fidelity.pictures import blender_picture, difference


def door(name="Door", **properties):
    made = pyramid(name, **properties)
    keyframes(made, "location", (made.location.x, 2, 1))
    behave("PLAY", made)
    return made


def assert_click_acts(glb, gesture=None, **options):
    """Check that Blender, Play and the file agree before and after a click. Return the file."""
    file, (first, last) = judge.compare(glb, [gesture or click()], **options)
    assert difference(first, last)
    return file


def names(file):
    return sorted(file.nodes[index]["name"] for index in file.shown)


def imported_door(folder):
    door()
    pyramid("Post", location=(6, 0, 0))
    (root,) = building.import_file(building.export_and_clear(folder / "door.glb"))
    return root


@pytest.mark.parametrize("height", [0, 1])
def test_an_imported_object_may_have_a_behaviour(height, glb, tmp_path):
    imported_door(tmp_path).location.z = height
    behave("TOGGLE", bpy.data.objects["Post"], bpy.data.objects["Door"])
    _, (first, opened, hidden) = judge.compare(glb, [click(), click(6.1)])
    assert difference(first, opened) and len(hidden) == 1


@pytest.mark.parametrize("is_shared", [False, True])
def test_an_instance_of_an_imported_asset_can_glow(is_shared, glb, tmp_path):
    paint = building.paint()
    door(material=paint)
    pyramid("Post", paint if is_shared else building.paint(), location=(6, 0, 0))
    building.import_file(building.export_and_clear(tmp_path / "door.glb"))
    (asset,) = bpy.context.scene.collection.children
    bpy.context.scene.collection.children.unlink(asset)
    instance(asset, location=(0, 9, 0))
    behave("GLOW", instance(asset))
    assert_click_acts(glb, judge.hover())


def nested_kit():
    """Return a collection with a door, and a post in a collection within it."""
    kit = building.gather("Kit", [door()])
    kit.children.link(building.gather("Parts", [pyramid("Post", location=(6, 0, 0))]))
    return kit


@pytest.mark.parametrize("is_full", [False, True])
def test_child_collections_of_an_instance_are_exported_once(is_full, glb):
    if is_full and bpy.app.version < (5, 2):
        pytest.skip("With Full Collection Hierarchy, this exporter loses an instance's objects.")
    instance(nested_kit())
    file = assert_click_acts(glb, export_hierarchy_full_collections=is_full)
    assert names(file).count("Post") == 1


def shifted_instance():
    kit = building.gather("Kit", [pyramid("Post")])
    kit.instance_offset = (1, 2, 3)
    return instance(kit, location=(-9, 0, 0), rotation_euler=(0, 0, 0.5), scale=(1, 1, 2))


def hang(child, parent):
    bpy.context.view_layer.update()
    return assign(child, parent=parent, matrix_parent_inverse=parent.matrix_world.inverted())


@pytest.mark.parametrize("role", ["bystander", "played", "toggled", "carried"])
def test_the_instance_offset_does_not_move_an_instancers_child(role, glb):
    instancer = shifted_instance()
    child = hang(door() if role == "played" else pyramid("Child", location=(6, 0, 0)), instancer)
    if role == "bystander":
        door()
    elif role == "toggled":
        behave("TOGGLE", pyramid("Button"), child)
    elif role == "carried":
        keyframes(instancer, "location", (-9, 3, 1))
        behave("PLAY", pyramid("Button"), instancer)
    assert_click_acts(glb)


def test_all_that_hangs_below_an_instancer_stays_in_place(glb):
    inner = hang(assign(shifted_instance(), location=(9, 2, 0)), shifted_instance())
    camera = hang(building.new_object("Camera", bpy.data.cameras.new("Camera")), inner)
    hang(building.rig("Leg")[0], camera).location.y = 6
    door()
    assert_click_acts(glb, export_cameras=True)


def test_instances_are_left_to_the_stock_exporter_without_a_graph(glb, tmp_path):
    instance(nested_kit())
    hang(pyramid("Child"), shifted_instance())
    bpy.data.objects["Door"].flowgraph_behaviours.clear()
    assert judge.export(glb).root == judge.stock_export(tmp_path / "stock.glb").root


def test_flattened_bones_stay_in_the_scene(glb):
    armature, _ = building.rig("Leg")
    keyframes(armature.pose.bones["Knee"], "rotation_quaternion", (0.8, 0, 0.6, 0))
    behave("PLAY", armature)
    assert_click_acts(glb, export_hierarchy_flatten_bones=True)


def mirror(armature):
    assign(armature, rotation_euler=(0.3, 0.2, 0.1), scale=(1, -1, 1))


def constrain(armature):
    leader = building.new_object("Leader", location=(9, 3, 1))
    armature.constraints.new("COPY_LOCATION").target = leader


def pose(armature):
    armature.pose.bones["Hip"].rotation_quaternion = (0.8, 0.6, 0, 0)


@pytest.mark.parametrize("edit", [mirror, constrain, pose])
def test_an_export_leaves_an_armature_as_it_was(edit, glb):
    armature, _ = building.rig("Leg")
    keyframes(armature.pose.bones["Knee"], "rotation_quaternion", (0.8, 0, 0.6, 0))
    edit(armature)
    behave("PLAY", armature)
    before = user_data.record()
    judge.export(glb)
    user_data.assert_unchanged(before, "the export")


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="Actions have no slots yet")
def test_an_export_of_nla_tracks_keeps_the_slot_last_used(glb):
    keyframes(fan := pyramid("Fan", location=(6, 0, 0)), "rotation_euler", (0, 0, 1))
    action = fan.animation_data.action
    fan.animation_data_clear()
    fan.animation_data_create().nla_tracks.new().strips.new("Turn", 1, action)
    fan.animation_data.last_slot_identifier = "OBOther"
    door()
    judge.export(glb)
    assert fan.animation_data.last_slot_identifier == "OBOther"


def delete(each):
    select(each)
    bpy.ops.object.delete()


def test_the_children_of_a_deleted_target_are_exported(glb):
    target = pyramid("Target", location=(6, 0, 0))
    pyramid("Child", parent=target, location=(0, 4, 0))
    behave("TOGGLE", door(), target)
    delete(target)
    found = names(assert_click_acts(glb))
    assert "Child" in found and "Target" not in found


@pytest.mark.parametrize("is_imported", [False, True])
def test_the_child_of_a_deleted_object_is_not_moved_twice(is_imported, glb, tmp_path):
    top = building.new_object("Top", location=(0, 0, 2))
    middle = pyramid("Middle", parent=top, location=(0, 0, 1))
    door(parent=middle)
    behave("TOGGLE", pyramid("Button", location=(6, 0, 0)), middle)
    if is_imported:
        (root,) = building.import_file(building.export_and_clear(tmp_path / "door.glb"))
        root.location.z = 4
    delete(bpy.data.objects["Middle"])
    assert_click_acts(glb)


def test_a_deleted_imported_armature_still_deforms_its_skin(glb, tmp_path):
    armature, _ = building.rig("Leg")
    armature.location.x = 6
    behave("TOGGLE", door(), armature)
    building.import_file(building.export_and_clear(tmp_path / "leg.glb"))
    pose(armature := next(each for each in bpy.data.objects if each.pose))
    armature.parent = None
    armature.location.x = 6
    posed = blender_picture()
    delete(armature)
    assert not difference(posed, blender_picture())
    assert_click_acts(glb, export_rest_position_armature=False)


@pytest.mark.parametrize("cure", [None, "option", "rest", "behaviour", "selection"])
def test_a_pose_that_the_file_lacks_is_a_warning(cure, glb, capfd):
    armature, _ = building.rig("Leg")
    pose(armature)
    if cure == "behaviour":
        behave("TOGGLE", pyramid("Button"), armature)
    select(door())
    armature.data.pose_position = "REST" if cure == "rest" else "POSE"
    options = {"use_selection": cure == "selection"}
    judge.export(glb, export_rest_position_armature=cure != "option", **options)
    assert ("the pose that Play shows, on Leg." in "".join(capfd.readouterr())) == (cure is None)


def test_an_action_is_paused_around_a_write_to_its_property_and_plays_as_before(glb):
    made = pyramid("Door")
    keyframes(made, "rotation_euler", (0, 0, 1))
    behave("PLAY", made)
    behave("SPIN", made)
    assert_click_acts(glb)
    assert b'"animation/stop"' in glb.read_bytes()


def test_an_imported_graph_keeps_the_pose_of_a_deleted_target_in_variables(glb, tmp_path):
    behave("MOVE_TO", pyramid("Door"), pyramid("Post", location=(6, 0, 0)))
    building.import_file(building.export_and_clear(tmp_path / "door.glb"))
    bpy.data.objects.remove(bpy.data.objects["Post"])
    assert names(assert_click_acts(glb)) == ["Door"]
    assert b'"variable/get"' in glb.read_bytes()


def test_a_deleted_instance_below_a_parent_does_not_come_back(glb):
    gone = instance(building.gather("Kit", [pyramid("Bolt")]), parent=door(), location=(0, 5, 0))
    behave("TOGGLE", pyramid("Button", location=(7, 0, 0)), gone)
    select(gone)
    bpy.ops.object.delete()
    assert "Bolt" not in names(assert_click_acts(glb))
