"""A take goes on showing what was recorded, whatever is done to the scene around it."""

import bpy
import pytest
from support.authoring import add, behaviour, cube, link, ops, reopen
from support.inside import reset, step
from support.takes import assert_same, click, door, follow, on_click, on_timeline, session


def show(frame):
    scene = bpy.context.scene
    scene.flowgraph.follow_timeline = True
    scene.frame_set(frame)


def test_edits_in_a_take_follow_a_new_name():
    handle, box = cube("Handle", location=(4, 0, 0)), cube("Box")
    tree = behaviour(box)
    place, move = add(tree, "artist/getTransform", {"object": handle}), add(tree, "artist/moveTo")
    link(add(tree, "artist/onClick"), 0, move, 0)
    link(place, 0, move, "location")
    ops.play(record=True)
    step(5)
    handle.location.y = 3
    step(5)
    click()
    step(90)
    handle.location.y = 6
    step()
    ops.stop()
    handle.name, box.name = "Box.old", "Handle"
    show(60)
    assert box.location[:] == pytest.approx((4, 3, 0))


def test_a_linked_and_a_local_object_of_one_name_keep_their_own_clicks(tmp_path):
    on_click(made := cube("Box", location=(4, 0, 0)), "showOrHide")
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {made})
    reset()
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.objects = ["Box"]
    bpy.context.scene.collection.objects.link(linked := wanted.objects[0])
    on_click(local := cube("Box"), "showOrHide")
    for x in (0, 4):
        ops.play(record=True)
        click(x)
        step(2)
        ops.stop()
        show(9)
        assert [local.visible_get(), linked.visible_get()] == [x != 0, x != 4]
        bpy.context.scene.flowgraph.follow_timeline = False


@pytest.mark.parametrize(
    "interruption",
    [
        ops.check,
        ops.bake,
        ops.play,
        lambda: ops.play(record=True),
        lambda: setattr(bpy.context.scene.flowgraph, "follow_timeline", True),
        lambda: setattr(bpy.context.object, "flowgraph_hoverable", False),
        lambda: ops.add_behaviour(kind="SPIN"),
    ],
)
def test_a_recording_outlasts_what_ends_play(interruption):
    on_click(made := cube("Box"), "moveBy", {"offset": (0, 2, 0), "duration": 0})
    ops.play(record=True)
    click()
    step(2)
    interruption()
    if ops.stop.poll():
        ops.stop()
    bpy.context.scene.flowgraph.take = 0
    show(9)
    assert made.location.y == 2


def test_a_take_follows_a_bone_that_is_renamed_and_names_one_that_is_lost(tmp_path):
    bpy.ops.object.armature_add(location=(9, 0, 0))
    rig = bpy.context.object
    tip = cube("Tip", rig, parent_type="BONE", parent_bone="Bone")
    on_click(cube("Box"), "moveTo", {"target": tip, "duration": 0}, to="OBJECT")
    ops.play(record=True)
    click()
    step()
    rig.pose.bones["Bone"].location.x = 2
    step()
    ops.stop()
    follow()
    before = on_timeline()
    assert bpy.data.objects["Box"].location.x == pytest.approx(9)
    rig.data.bones["Bone"].name = "Arm"
    reopen(tmp_path / "a.blend")
    assert_same(on_timeline(), before)
    scene = bpy.context.scene
    scene.flowgraph.follow_timeline = False
    bpy.context.view_layer.objects.active = bpy.data.objects["Armature"]
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.object.data.edit_bones["Arm"].tail = (1, 0, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    follow()
    (warning,) = session().diagnostics(scene.session_uid)
    assert warning.severity == "warning" and 'the bone "Bone" of "Armature"' in warning.message


def test_a_take_replaces_only_its_own_markers(tmp_path):
    door()
    markers = bpy.context.scene.timeline_markers
    markers.new("▸ Intro", frame=3)
    ops.play(record=True)
    click()
    step()
    ops.stop()
    assert markers.keys() == ["▸ Intro", "▸ Door"]
    markers[1].name = "▸ Opens"
    follow()
    assert markers.keys() == ["▸ Intro", "▸ Opens", "▸ Door"]
    bpy.context.scene.flowgraph.follow_timeline = False
    bpy.context.scene.flowgraph.property_unset("markers")  # As in a file of release 1.0.
    reopen(tmp_path / "a.blend")
    bpy.context.scene.flowgraph.use_take = False
    assert bpy.context.scene.timeline_markers.keys() == ["▸ Intro", "▸ Opens"]
