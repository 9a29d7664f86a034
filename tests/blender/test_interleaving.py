"""Within one step or gesture, several programs act in Play in the order that their file has."""

from math import radians

import bpy
import pytest
from flowgraph_core import Builder
from support import takes
from support.authoring import add, behaviour, link
from support.fidelity import building, judge
from support.fidelity.building import behave, pyramid, reimport
from support.fidelity.files import Gesture
from support.fidelity.pictures import assert_same, blender_picture, difference
from support.inside import bring_in, step
from support.scenes import quad

LINEAR = {"p1": (0.25, 0.25), "p2": (0.75, 0.75)}
ASIDE = (0, 6, 0)


def named(name):
    return bpy.context.scene.objects[name]


def last_picture(glb, *gestures):
    """Compare Play with the file, and return what they show in the end."""
    _, pictures = judge.compare(glb, gestures, **building.export_options())
    return pictures[-1]


def names(picture):
    return {each.name for each in picture}


def one_quad(name, x):
    b = Builder()
    b.root["nodes"] = [{"name": name, "mesh": quad(b), "translation": [x, 0, 0]}]
    return b, {"event": b.event("ring")}


def bell_and_door():
    bell, ring = one_quad("Bell", 0)
    bell.node("event/onSelect", {"nodeIndex": 0}).to(bell.node("event/send", ring))
    bring_in(bell)
    door, ring = one_quad("Door", 4)
    way = {"value": (9.0, 0.0, 0.0), "duration": 1.0, **LINEAR}
    opening = door.pointer("interpolate", "/nodes/0/translation", "float3", **way)
    door.node("event/receive", ring).to(opening)
    bring_in(door)
    return Gesture("click", (0, -9, 0.1), (0, 1, 0), 9)


def test_what_an_event_of_another_asset_starts_is_on_time(glb):
    click = bell_and_door()
    assert difference(blender_picture(), last_picture(glb, click))


def test_a_recorded_click_rings_in_another_asset_as_early_as_it_did_in_play():
    click, scene = bell_and_door(), bpy.context.scene
    scene.render.fps = 60
    bpy.ops.flowgraph.play(record=True)
    step(3)
    bpy.ops.flowgraph.click(origin=click.origin, direction=click.direction)
    step(9)
    played, frame = blender_picture(), takes.session().assets[0].player.frame
    bpy.ops.flowgraph.stop()
    scene.flowgraph.follow_timeline = True
    for detour in (1, 30, frame):
        scene.frame_set(detour)
        scene.frame_set(scene.frame_start + frame)
        assert_same(played, blender_picture(), f"Play and the timeline, from frame {detour}")


def test_each_start_comes_before_any_tick(glb):
    behave("NEAR_SHOW", pyramid("Sensor"), pyramid("Lamp", location=ASIDE))
    reimport(glb)
    tree = behaviour(named("Sensor"))
    hide = add(tree, "artist/showOrHide", {"object": named("Lamp")}, mode="HIDE")
    link(add(tree, "artist/onStart"), 0, hide, 0)
    assert "Lamp" in names(last_picture(glb))


def test_a_click_reaches_an_object_before_its_parent(glb):
    frame, lamp = pyramid("Frame", location=(9, 0, 0)), pyramid("Lamp", location=ASIDE)
    pyramid("Part", parent=frame, location=(-9, 0, 0))
    behave("TOGGLE", frame, lamp)
    reimport(glb)
    takes.on_click(named("Part"), "showOrHide", {"object": named("Lamp")}, mode="SHOW")
    assert "Lamp" not in names(last_picture(glb, judge.click()))


def test_a_behaviour_can_show_what_a_graph_has_hidden_on_the_same_click(glb):
    behave("TOGGLE", part := pyramid("Part"), part)
    reimport(glb)
    takes.on_click(named("Part"), "showOrHide", mode="SHOW", click_through=True)
    takes.on_click(named("Part"), "moveBy", {"offset": (0, 0, 1), "duration": 0.1})
    assert "Part" in names(last_picture(glb, judge.click(), judge.click()))


def lighting_on_hover(part, lamp):
    tree = behaviour(part)
    hover = add(tree, "artist/onHover")
    for socket, mode in enumerate(("SHOW", "HIDE")):
        node = add(tree, "artist/showOrHide", {"object": lamp}, mode=mode)
        link(hover, socket, node, 0)


def test_a_hover_ends_before_the_next_begins(glb):
    lighting_on_hover(pyramid("First"), pyramid("Lamp", location=(6, 0, 0)))
    reimport(glb)
    lighting_on_hover(pyramid("Second", location=ASIDE), named("Lamp"))
    assert "Lamp" in names(last_picture(glb, judge.hover(0, 6), judge.hover()))


def test_a_behaviour_gets_the_hover_on_which_a_graph_hides_the_object(glb):
    tree = behaviour(pyramid("Part"))
    hide = add(tree, "artist/showOrHide", mode="HIDE", click_through=True)
    link(add(tree, "artist/onHover"), 0, hide, 0)
    reimport(glb)
    way = {"object": pyramid("Follower", location=ASIDE), "offset": (0, 0, 2)}
    tree = behaviour(named("Part"))
    link(add(tree, "artist/onHover"), 0, add(tree, "artist/moveBy", way), 0)
    (follower,) = last_picture(glb, judge.hover())
    assert follower.points[:, 2].min() > 1


def sign_that_faces_the_camera(glb):
    behave("FACE_CAMERA", pyramid("Sign", location=(6, 0, 0)))
    (root,) = reimport(glb)
    return root


def test_an_asset_sees_the_camera_from_where_a_behaviour_has_just_put_its_root(glb):
    way = {"object": sign_that_faces_the_camera(glb), "offset": (0, 9, 0), "duration": 0.5}
    takes.on_click(pyramid("Button"), "moveBy", way)
    assert difference(blender_picture(), last_picture(glb, judge.click()._replace(steps=12)))


def test_an_asset_follows_a_camera_that_a_behaviour_moves_however_a_frame_is_reached(glb):
    sign_that_faces_the_camera(glb)
    scene = bpy.context.scene
    scene.camera = building.new_object("Camera", bpy.data.cameras.new("Camera"), location=ASIDE)
    behave("SPIN", crane := building.new_object("Crane"))
    scene.camera.parent, scene.flowgraph.follow_timeline = crane, True
    scene.frame_set(40)
    jumped = blender_picture()
    scene.flowgraph.follow_timeline = False
    scene.frame_set(1)
    scene.flowgraph.follow_timeline = True
    for frame in range(2, 41):
        scene.frame_set(frame)
    assert_same(jumped, blender_picture(), "a jump and playing")
    to_camera = scene.camera.matrix_world.translation - named("Sign").matrix_world.translation
    one_step = radians(45) / 60  # The asset's tick comes before the behaviour's.
    assert to_camera.angle(-named("Sign").matrix_world.col[1].xyz) < one_step


@pytest.mark.parametrize("steps", [20, 80])
@pytest.mark.parametrize("way", ["easing", "action"])
def test_a_body_follows_what_another_program_animates_and_then_falls(way, steps, glb):
    building.select(part := pyramid("Part"))
    bpy.ops.rigidbody.object_add()
    behave("PUSH", part)
    reimport(glb)
    button = pyramid("Button", location=ASIDE)
    if way == "easing":
        takes.on_click(
            button, "moveBy", {"object": named("Part"), "offset": (3, 0, 4), "duration": 1}
        )
    else:
        building.keyframes(named("Part"), "location", (3, 0, 4))
        behave("PLAY", button, named("Part"))
    last_picture(glb, judge.hover()._replace(steps=10), judge.click(0, 6)._replace(steps=steps))


def test_of_two_actions_that_begin_at_one_time_the_later_shows(glb):
    building.keyframes(part := pyramid("Part", location=ASIDE), "location", (3, 0, 4))
    behave("PLAY", pyramid("Button"), part)
    reimport(glb)
    tree = behaviour(named("Part"))
    link(add(tree, "artist/onStart"), 0, add(tree, "artist/playAction", {"speed": 0.1}), 0)
    last_picture(glb, judge.click()._replace(steps=20))
