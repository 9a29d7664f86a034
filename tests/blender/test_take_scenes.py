"""Takes and bakes of scenes with the user's own animation, and with linked data."""

import bpy
import pytest
from support import takes
from support.authoring import cube, key, ops, reopen
from support.fidelity import building
from support.fidelity.pictures import timeline_picture
from support.inside import assert_alike, step
from support.takes import LAST_FRAME, assert_same, follow, on_click, on_timeline, record, seen


def in_a_strip():
    takes.overruled()
    building.push_down(bpy.data.objects["Mover"])


def driven():
    (made := cube("Mover")).driver_add("location", 1).driver.expression = "frame / 20"
    on_click(made, "moveBy", {"offset": (2, 0, 0)})


def keyed_colour():
    material = takes.paint("Paint", (1, 0, 0, 1), made := cube("Tile"))
    key(building.base_colour(material), "default_value", {13: (0, 0, 1, 1), 1: (1, 0, 0, 1)})
    on_click(made, "setColour", {"colour": (0, 1, 0, 1)})


def keyed_beside():
    key(made := cube("Mover"), "location", {13: (0, 3, 0), 1: (0, 0, 0)})
    key(made, "rotation_euler", {13: (0, 0, 1), 1: (0, 0, 0)})
    on_click(made, "rotate", {"rotation": (1, 0, 0)})


@pytest.mark.parametrize("build", [takes.overruled, in_a_strip, driven, keyed_colour, keyed_beside])
def test_what_a_take_turns_off_stays_as_it_was_recorded(build, tmp_path):
    build()
    scene, played = bpy.context.scene, []
    scene.frame_start, scene.frame_end, scene.flowgraph.rate = 0, LAST_FRAME, scene.render.fps
    scene.frame_set(4)
    ops.play(record=True)
    for frame in range(LAST_FRAME + 1):
        played.append(seen())
        if frame == 4:
            takes.click()
        step()
    ops.stop()
    scene.frame_set(20)
    follow()
    assert scene.frame_current == 20
    assert_same(on_timeline(), played)
    reopen(tmp_path / "a.blend")
    assert_same(on_timeline(), played)
    ops.bake()
    assert_same(on_timeline(), played)
    bpy.context.scene.frame_set(20)
    ops.play()
    ops.stop()
    assert_same(on_timeline(), played)


def link_all(path):
    building.gather("Kit", list(bpy.context.scene.objects)).use_fake_user = True
    return building.load_collection(building.save_and_clear(path), "Kit", link=True)


def tinted():
    takes.paint("Paint", (1, 0, 0, 1), made := cube("Tile"))
    on_click(made, "setColour", {"colour": (0, 1, 0, 1)})


@pytest.mark.parametrize("build", [tinted, takes.switched])
def test_an_override_with_linked_materials_is_baked_and_baked_again(build, tmp_path):
    build()
    kit = link_all(tmp_path / "kit.blend")
    kit.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)
    played, names = record(), bpy.context.scene.objects.keys()
    for _ in range(2):
        ops.bake()
        reopen(tmp_path / "a.blend")
        assert_same(on_timeline(), played)
    ops.remove_bake()
    assert bpy.context.scene.objects.keys() == names


def test_a_linked_object_that_shows_a_copy_is_refused(tmp_path):
    takes.shared_tint()
    kit = link_all(tmp_path / "kit.blend")
    bpy.context.scene.collection.children.link(kit)
    bpy.context.view_layer.update()
    record()
    with pytest.raises(RuntimeError, match="Tile is linked"):
        ops.bake()


def test_the_timeline_starts_again_after_an_edit_of_a_delta():
    door = takes.door()
    record()
    follow()
    door.delta_scale = (1, 2, 3)
    bpy.context.scene.frame_set(LAST_FRAME)
    shown = seen()
    bpy.context.scene.flowgraph.follow_timeline = False
    follow()
    assert_alike(shown, seen())


@pytest.mark.parametrize("setting", ["hide_render", "hide_viewport"])
@pytest.mark.parametrize("kind", ["keyed", "strip", "driver"])
def test_an_instance_is_hidden_at_the_frames_at_which_its_instancer_is(kind, setting):
    instancer = building.instance(building.gather("Kit", [takes.door()]))
    if kind == "driver":
        instancer.driver_add(setting).driver.expression = "frame >= 15"
    else:
        key(instancer, setting, {15: True, 0: False})
    if kind == "strip":
        building.push_down(instancer)
    record()
    for show in (follow, ops.bake):
        show()
        assert [len(timeline_picture(frame)) for frame in (20, 10, 15, 0)] == [0, 1, 0, 1]
