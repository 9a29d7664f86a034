"""A take goes on showing what was recorded, whatever is done to the scene around it."""

import bpy
import pytest
from support.authoring import add, behaviour, cube, link, ops
from support.inside import reset, step
from support.takes import click, on_click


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
