"""Takes and bakes of scenes with the user's own animation, and with linked data."""

import bpy
import pytest
from support import takes
from support.authoring import cube, key, ops, reopen
from support.fidelity import building
from support.fidelity.pictures import timeline_picture
from support.inside import assert_alike, module, step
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


def record_at(frame):
    """Record a take in which the graph overrules some keys, and go to a later frame."""
    keyed_beside()
    bpy.context.scene.frame_set(frame)
    ops.play(record=True)
    step()
    ops.stop()
    bpy.context.scene.frame_set(20)
    return bpy.data.objects["Mover"]


@pytest.mark.parametrize("is_in_strip", [False, True])
def test_values_that_are_not_keyed_yet_outlast_the_start_of_a_take(is_in_strip, tmp_path):
    other = cube("Other")
    other["size"] = 1.0
    colour = building.base_colour(takes.paint("Paint", (1, 0, 0, 1), other))
    key(colour, "default_value", {1: (1, 0, 0, 1)})
    key(other, "location", {30: (9, 9, 0), 1: (5, 5, 0)})
    for path in ('["size"]', "pass_index"):
        other.keyframe_insert(path)
    if is_in_strip:
        building.push_down(other)
    mover = record_at(1)
    other.location.z, other["size"], other.pass_index, colour.default_value[1] = 3, 2.0, 4, 0.5

    def edit():
        bpy.context.scene.flowgraph.seed += 1
        save()

    def save():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))

    for act in (follow, save, edit):
        act()
        bpy.context.view_layer.update()
        assert (other.matrix_world[2][3], other["size"], other.pass_index) == (3, 2, 4)
        assert (colour.default_value[1], mover.location.y) == (0.5, 0)
    bpy.context.scene.frame_set(30)
    assert other.location[:] == (9, 9, 0)


def test_a_take_that_turns_keys_off_is_built_once_after_an_edit(monkeypatch):
    record_at(1)
    follow()
    sessions, built = module("playback.current_session"), []
    begin = sessions.begin
    monkeypatch.setattr(sessions, "begin", lambda *a, **k: built.append(a) or begin(*a, **k))
    bpy.context.scene.flowgraph.seed += 1
    bpy.context.scene.frame_set(21)
    assert len(built) == 1


def test_a_take_starts_again_within_a_change_of_frame_and_within_a_render(tmp_path):
    key(other := cube("Other"), "location", {30: (9, 9, 0), 1: (5, 5, 0)})
    mover, scene, shown = record_at(1), bpy.context.scene, []
    follow()
    scene.flowgraph.seed += 1
    scene.frame_set(30)
    assert (scene.frame_current, other.location.x, mover.location.y) == (30, 9, 0)

    def note(_, graph):
        if graph.mode == "RENDER":
            places = (each.evaluated_get(graph).location for each in (other, mover))
            shown.append((scene.frame_current, *(each.y for each in places)))
            scene.flowgraph.seed += 1

    scene.camera = building.new_object("Camera", bpy.data.cameras.new("Camera"))
    building.assign(scene, frame_start=1, frame_end=30, frame_step=29).cycles.samples = 1
    building.assign(scene.render, engine="CYCLES", resolution_x=4, resolution_y=4)
    scene.render.filepath, scene.cycles.use_denoising = str(tmp_path / "#"), False
    bpy.app.handlers.frame_change_post.append(note)
    try:
        bpy.ops.render.render(animation=True)
    finally:
        bpy.app.handlers.frame_change_post.remove(note)
    assert (set(shown), scene.frame_current) == ({(1, 5, 0), (30, 9, 0)}, 30)


def test_baked_copies_for_other_materials_are_hidden_with_the_collection(tmp_path):
    takes.switched()
    scene = bpy.context.scene
    names = scene.objects.keys()
    scene.collection.children.link(building.gather("Kit", list(scene.objects)))
    bpy.context.view_layer.update()
    played = record()
    for _ in range(2):
        ops.bake()
        ops.play()
        assert sorted(bpy.context.scene.objects.keys()) == sorted(names)
        ops.stop()
        reopen(tmp_path / "a.blend")
        assert_same(on_timeline(), played)
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    bpy.context.view_layer.update()
    assert not bpy.context.view_layer.objects
    ops.remove_bake()
    assert sorted(bpy.data.objects.keys()) == sorted(names)


def test_a_linked_material_that_is_played_in_a_linked_instance_is_baked(tmp_path):
    material = takes.paint("Paint", (1, 0, 0, 1), made := cube("Tile"))
    key(building.base_colour(material), "default_value", {13: (0, 0, 1, 1), 1: (1, 0, 0, 1)})
    building.behave("PLAY", made)
    building.instance(link_all(tmp_path / "kit.blend"))
    played = record()
    ops.bake()
    reopen(tmp_path / "a.blend")
    assert_same(on_timeline(), played)


@pytest.mark.parametrize("is_instanced", [False, True])
@pytest.mark.parametrize("way", ["vertex", "constraint"])
def test_a_take_is_the_same_after_opening_its_file_and_after_an_edit(way, is_instanced, tmp_path):
    door, knob = takes.door(), cube("Knob")
    takes.paint("Brass", (1, 1, 0, 1), knob)
    if way == "vertex":
        building.assign(knob, parent=door, parent_type="VERTEX", location=(4, 0, 0))
    else:
        knob.constraints.new("COPY_LOCATION").target = building.new_object("A", location=(4, 0, 0))
    if is_instanced:
        building.instance(building.gather("Kit", list(bpy.context.scene.objects)))
    played = record()
    follow()
    reopen(tmp_path / "a.blend")
    assert_same(on_timeline(), played)
    bpy.context.scene.frame_set(LAST_FRAME)
    building.new_object("Marker")
    assert_same(on_timeline(), played)
