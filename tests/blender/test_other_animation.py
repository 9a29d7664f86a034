"""Keys, NLA strips and drivers that no graph plays, on what a graph changes."""

import bpy
import pytest
from support import rigid_bodies, takes
from support.fidelity import building, judge
from support.fidelity.building import assign, behave, keyframes, paint, push_down, pyramid
from support.fidelity.pictures import assert_same, difference, timeline_picture
from support.inside import step

BUTTON = (40, 0, 0)


@pytest.fixture
def button():
    return pyramid("Button", location=BUTTON)


def played(glb, steps=20):
    gesture = judge.click(*BUTTON[:2])._replace(steps=steps)
    _, pictures = judge.compare(glb, [gesture], **building.export_options())
    assert difference(*pictures)
    return pictures[-1]


def location(button):
    takes.on_click(button, "moveBy", {"object": (each := pyramid("Box")), "offset": (0, 0, 2)})
    return each, "location", (3.0, 1.0, 2.0)


def shape_key(button):
    key = building.add_shape_keys(each := pyramid("Box"))[0]
    takes.on_click(button, "setShapeKey", {"object": each, "value": 0.8}, name=key.name)
    return key, "value", 0.3


def colour(button):
    behave("SET_COLOUR", button, each := pyramid("Box", paint()))
    return building.base_colour(each.active_material), "default_value", (0.0, 0.0, 1.0, 1.0)


def power(button):
    takes.on_click(button, "setLight", {"object": (each := building.lamp("Lamp"))})
    return each.data, "energy", 7.0


@pytest.mark.parametrize("change", [location, shape_key, colour, power])
@pytest.mark.parametrize("rival", ["Action", "strip", "driver"])
def test_a_node_wins_in_play_as_in_the_file(change, rival, button, glb):
    holder, name, value = change(button)
    if rival == "driver":
        holder.driver_add(name, 1 if isinstance(value, tuple) else -1).driver.expression = "0.25"
    else:
        keyframes(holder, name, value)
    if rival == "strip":
        push_down(holder.id_data)
    played(glb)


@pytest.mark.parametrize(
    "blend, influence", [("ADD", 1), ("COMBINE", 1), ("REPLACE", 0.5), ("REPLACE", 1)]
)
@pytest.mark.parametrize("frames", [(-9, 0), (1, 25)])
def test_an_action_over_a_strip_ends_as_on_the_timeline(blend, influence, frames, button, glb):
    box = pyramid("Box")
    keyframes(box, "location", (0, 2, 2), frames)
    push_down(box)
    keyframes(box, "location", (3, 1, 2))
    assign(box.animation_data, action_blend_type=blend, action_influence=influence)
    behave("PLAY", button, box)
    bpy.context.scene.frame_set(1)
    assert_same(timeline_picture(25), played(glb, 65), "the timeline and Play")
    for mode in ("ACTIONS", "NLA_TRACKS"):
        names = [
            each["name"]
            for each in judge.export(glb, export_animation_mode=mode).root["animations"]
        ]
        assert len(names) == 2, "the strip is exported too"


@pytest.mark.parametrize("is_parent", [False, True])
def test_what_a_graph_uses_is_exported_as_on_the_current_frame(is_parent, button, glb):
    keyed = pyramid("Keyed")
    keyframes(keyed, "location", (3, 1, 2))
    if is_parent:
        behave("TOGGLE", button, pyramid("Child", parent=keyed, location=(0, 3, 0)))
    else:
        behave("MOVE_TO", button, keyed)
    bpy.context.scene.frame_set(13)
    played(glb)


@pytest.mark.parametrize("is_current", [False, True])
@pytest.mark.parametrize("keyed", ["location", "bone", "shape key", "wave", "fall"])
def test_what_is_on_frame_0_is_named_and_the_frame_is_kept(keyed, is_current, button, glb, capfd):
    if keyed == "shape key":
        keyframes(building.add_shape_keys(pyramid("Keyed"))[0], "value", 1.0)
    elif keyed == "wave":
        pyramid("Keyed").modifiers.new("Wave", "WAVE").width = 3
    elif keyed == "fall":
        building.select(pyramid("Keyed"))
        bpy.ops.rigidbody.object_add()
    else:
        holder = (
            building.rig("Keyed")[0].pose.bones["Knee"] if keyed == "bone" else pyramid("Keyed")
        )
        keyframes(holder, "location", (3, 1, 2))
    behave("TOGGLE", button)
    for frame in range(1, 14):
        bpy.context.scene.frame_set(frame)
    judge.export(glb, export_current_frame=is_current, export_apply=keyed == "wave")
    assert ("Keyed as on frame 0" in capfd.readouterr().out) != is_current
    assert bpy.context.scene.frame_current == 13


@pytest.mark.parametrize("is_strip", [False, True])
def test_a_keyed_delta_counts_once_on_the_timeline(is_strip):
    box = pyramid("Box")
    keyframes(box, "delta_scale", (2, 2, 2), (-9, 0))
    if is_strip:
        push_down(box)
    behave("SPIN", box)
    bpy.context.scene.frame_set(1)
    bpy.context.scene.flowgraph.follow_timeline = True
    bpy.context.scene.frame_set(9)
    assert any(box.rotation_euler)
    assert box.matrix_world.to_scale()[:] == pytest.approx((2, 2, 2))


@pytest.mark.parametrize("is_cached", [False, True])
@pytest.mark.parametrize("is_carried", [False, True])
def test_blenders_simulation_keeps_off_a_body_that_a_node_moves(is_carried, is_cached):
    scene, moved = bpy.context.scene, rigid_bodies.body("Box")
    box, loose = moved, rigid_bodies.body("Loose", (9, 0, 0))
    if is_carried:
        moved = box.parent = building.new_object("Tray")
    takes.on_click(box, "moveBy", {"object": moved, "offset": (0, 2, 0), "duration": 0.2})
    cache = assign(scene.rigidbody_world.point_cache, frame_end=takes.LAST_FRAME)
    if is_cached:
        bpy.ops.ptcache.bake_all()

    def at_the_end():
        for frame in range(takes.LAST_FRAME + 1):
            scene.frame_set(frame)
        assert loose.matrix_world.translation.z < -1
        return box.matrix_world.translation[:]

    takes.record()
    takes.follow()
    assert at_the_end() == pytest.approx((0, 2, 0))
    takes.ops.bake()
    assert at_the_end() == pytest.approx((0, 2, 0))
    takes.ops.remove_bake()
    assert at_the_end() == pytest.approx((0, 0, loose.matrix_world.translation.z))
    assert cache.is_baked == is_cached


@pytest.mark.parametrize("meanwhile", ["nothing", "save", "edit", "frame"])
def test_stop_gives_back_a_pose_that_is_not_keyed_yet(meanwhile, tmp_path):
    takes.rig()
    door, scene = takes.door(), bpy.context.scene
    scene.frame_set(1)
    control = bpy.data.objects["Armature"].pose.bones["Control"]
    door.location.y = control.location.z = 7
    takes.ops.play()
    takes.click()
    step(5)
    if meanwhile == "save":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    elif meanwhile == "edit":
        behave("SPIN", pyramid("Wheel"))
    elif meanwhile == "frame":
        scene.frame_set(13)
    step(5)
    takes.ops.stop()
    bpy.context.view_layer.update()
    assert (door.location.y, control.location.z) == ((3, 1) if meanwhile == "frame" else (7, 7))


@pytest.mark.parametrize("before", ["nothing", "play"])
def test_an_export_of_the_current_frame_keeps_a_pose_that_is_not_keyed_yet(before, glb):
    door = takes.door()
    bpy.context.scene.frame_set(5)
    door.location.x = 7
    if before == "play":
        takes.ops.play()
    bpy.ops.export_scene.gltf(filepath=str(glb), export_current_frame=True)
    if before == "play":
        takes.ops.stop()
    bpy.context.view_layer.update()
    assert door.location.x == 7


def test_an_action_in_tweak_mode_waits_for_its_click_and_nothing_is_lost():
    keyframes(door := pyramid("Door", paint()), "location", (0, 2, 3))
    action, data = door.animation_data.action, door.animation_data
    push_down(door)
    keyframes(door, "scale", (1, 1, 1))
    other, data.nla_tracks.active = data.action, data.nla_tracks[0]
    data.nla_tracks[0].select = data.nla_tracks[0].strips[0].select = data.use_tweak_mode = True
    behave("PLAY", door)
    shown = takes.record()
    assert data.use_tweak_mode and data.action == action
    for show in (takes.follow, bpy.ops.flowgraph.bake):
        show()
        takes.assert_same(takes.on_timeline(), shown)
    bpy.ops.flowgraph.remove_bake()
    assert data.action == other and not data.nla_tracks[0].strips[0].mute


def test_an_object_plays_its_own_materials_actions_with_its_own(glb):
    keyframes(lamp := pyramid("Lamp", material := paint()), "location", (0, 1, 2))
    keyframes(building.base_colour(material), "default_value", (1, 0, 0, 1))
    behave("PLAY", lamp)
    end = timeline_picture(25)
    assert_same(end, judge.compare(glb, [judge.click()])[1][-1], "the timeline and Play")
