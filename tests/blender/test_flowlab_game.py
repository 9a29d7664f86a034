"""A Flowlab game's levels, camera and saved values in Blender, on the example."""

import json
from functools import partial

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from make_coin_run import BLEND, GAME
from mathutils import Matrix, Vector
from support.authoring import ops
from support.inside import module, step, stored

SCENARIO = GAME.with_suffix(".scenario.json")


@pytest.fixture(autouse=True)
def saves():
    bpy.ops.wm.open_mainfile(filepath=str(BLEND))
    path = module("formats.flowlab.levels").saves_path(bpy.context.scene)
    yield path
    module("playback.saved_values").flush()
    path.unlink(missing_ok=True)


def seen():
    return sorted(each.name for each in bpy.context.visible_objects if "Hero" in each.name)


def win(score):
    """Play the second level, with the hero at the goal."""
    step(2)
    player = stored().player
    for name, x in (("Hero", 22.5), ("Hero.001", 22.5)):
        player.variables["score"] = score
        player.set(f"/nodes/{player.inputs.node_index(name)}/translation", (x, -7.5, 0))
        step(4)


def view():
    own = next(module("playback.views").of_scene(bpy.context.scene.session_uid)).space.region_3d
    return (*own.view_location, own.view_distance)


@pytest.mark.slow
def test_the_exported_game_is_the_example(tmp_path):
    assert ops.export_flowlab(filepath=str(tmp_path / "game.gltf")) == {"FINISHED"}
    made, example = (json.loads(each.read_text()) for each in (tmp_path / "game.gltf", GAME))
    for key in ("nodes", "extensions"):
        assert made[key] == example[key], "Run scripts/make_coin_run.py"
    assert seen() == ["Hero"]


@pytest.mark.slow
def test_play_shows_one_level_and_stop_or_a_save_puts_all_back(tmp_path):
    layers, own = bpy.context.view_layer.layer_collection.children, view()
    layers["Meadow"].hide_viewport = bpy.data.collections["Meadow"].hide_viewport = True
    step(2)
    assert seen() == ["Hero"] and view() != own
    assert not bpy.data.objects["Propeller"].visible_get()
    win(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "copy.blend"), copy=True)
    assert seen() == ["Hero.001"]
    ops.restart()
    step(2)
    assert seen() == ["Hero"]
    for each in bpy.data.collections[:]:
        each.name += " Renamed"
    ops.stop()
    for _ in range(2):
        assert seen() == [] and view() == own
        for each in bpy.context.view_layer.layer_collection.children:
            each.exclude = each.hide_viewport = each.collection.hide_viewport = False
        assert len(bpy.context.visible_objects) == len(bpy.data.objects)
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "copy.blend"))


def test_play_keeps_the_best_score_and_a_take_keeps_what_it_read(saves):
    win(4)
    ops.stop()
    assert json.loads(saves.read_text())["savedValues"] == {"best": 4}
    ops.play(record=True)
    win(2)
    assert stored().player.variables["best"] == 4
    ops.stop()
    assert {"saved": "best", "value": 4} in json.loads(stored().takes[0].scenario)["setup"]
    ops.forget_flowlab_saves()
    bpy.context.scene.flowgraph.follow_timeline = True
    bpy.context.scene.frame_set(3)
    assert stored().player.variables["best"] == 4 and not saves.exists()


@pytest.mark.parametrize("ending", ["timer", "stop", "load"])
def test_saves_gather_and_are_written_together(saves, ending):
    win(5)
    assert stored().player.variables["best"] == 5 and not saves.exists()
    flush = module("playback.saved_values").flush
    assert bpy.app.timers.is_registered(flush) or module("host").is_module()
    load = partial(bpy.ops.wm.read_homefile, use_empty=True)
    {"timer": flush, "stop": ops.stop, "load": load}[ending]()
    assert json.loads(saves.read_text())["savedValues"] == {"best": 5}


@pytest.mark.slow
def test_scrubbing_and_baking_show_the_levels_and_save_nothing(saves):
    scene = bpy.context.scene
    ops.load_take(filepath=str(SCENARIO))
    scene.flowgraph.follow_timeline = True
    for frame, hero, best in ((245, "Hero.001", 6), (30, "Hero", 3)):
        scene.frame_set(frame)
        assert (seen(), stored().player.variables["best"]) == ([hero], best)
    scene.frame_start, scene.frame_end = 1, 245
    assert ops.bake() == {"FINISHED"}
    for frame, hidden in ((245, "Hero"), (30, "Hero.001")):
        scene.frame_set(frame)
        assert [n for n in ("Hero", "Hero.001") if bpy.data.objects[n].hide_render] == [hidden]
        assert len(seen()) == 1 and seen() != [hidden]
    assert not saves.exists()


@pytest.mark.slow
def test_check_plays_the_take_and_leaves_the_saved_values_alone(saves):
    win(9)
    ops.stop()
    before = saves.read_text()
    ops.load_take(filepath=str(SCENARIO))
    [source] = module("compiling.program_sources").sources_in(bpy.context.scene)
    checking = module("checking")
    found = checking.check_source(source, bpy.context.scene, checking.Options())
    assert [each["passed"] for each in found["tests"]] == [True] * 5
    assert {each["severity"] for each in found["diagnostics"]} == {"info"}
    assert (saves.read_text(), seen()) == (before, ["Hero"])


@pytest.mark.slow
def test_the_timeline_notices_a_change_of_role_or_of_a_levels_physics():
    bpy.context.scene.flowgraph.follow_timeline = True
    bpy.context.scene.frame_set(2)
    own = bpy.data.collections["Meadow"].flowgraph_level
    own.use_own, own.gravity_y = True, 0
    bpy.context.scene.frame_set(20)
    assert bpy.data.objects["Hero"].location.z == -8.5
    bpy.data.collections["Meadow"].flowgraph_role = "TEMPLATES"
    bpy.context.scene.frame_set(3)
    assert seen() == ["Hero.001"]


@pytest.mark.slow
def test_play_goes_on_without_a_damaged_file_and_leaves_it(saves):
    saves.parent.mkdir(parents=True, exist_ok=True)
    saves.write_text("{")
    win(4)
    [running] = module("playback.current_session").state.session.assets
    assert [str(saves) in each.message for each in running.program.warnings] == [True]
    assert (stored().player.variables["best"], saves.read_text()) == (4, "{")


@pytest.mark.parametrize("kind", ["game", "own"])
def test_a_render_and_a_bake_have_the_labels_bars_and_alert(kind, tmp_path):
    scene = bpy.context.scene
    render, count = scene.render, len(bpy.data.objects)
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 64, 48
    render.filepath, render.resolution_percentage = str(tmp_path / "picture.png"), 100
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    if kind == "own":
        bpy.ops.object.camera_add(location=(8, -25, 0), rotation=(1.3, 0, -0.2))
        scene.timeline_markers.new("Own", frame=1).camera = bpy.context.object
        count += 1

    def picture_at(frame):
        """The texts, and the strongest channel on the bar and on the alert's button."""
        scene.frame_set(frame)
        bpy.ops.render.render(write_still=True)
        pixels = np.reshape(bpy.data.images.load(render.filepath).pixels[:], (48, 64, 4))[::-1]
        shown = (each for each in scene.objects if each.type == "FONT" and not each.hide_render)
        colours = (pixels[5, 3, :3], pixels[27, 18, :3])
        return {each.data.body for each in shown}, *("RGB"[each.argmax()] for each in colours)

    ops.load_take(filepath=str(SCENARIO))
    scene.flowgraph.follow_timeline = True
    end, middle = picture_at(245), picture_at(123)
    assert end == ({"Score 6", "Best 6", "You made it!", "Every coin?", "Play again"}, "R", "B")
    assert middle[:2] == ({"Score 3", "Best 3"}, "R")
    assert not any(each.type == "FONT" for each in bpy.context.visible_objects)
    if kind == "game":
        scene.frame_start, scene.frame_end = 1, 245
        assert ops.bake() == {"FINISHED"}
        assert (picture_at(245), picture_at(123)) == (end, middle)
        ops.remove_bake()
    scene.flowgraph.follow_timeline = False
    assert (len(bpy.data.objects), len(bpy.data.curves)) == (count, 0)


@pytest.mark.slow
@pytest.mark.parametrize("size", [(64, 48), (96, 48), (48, 64)])
def test_a_render_and_a_bake_look_through_the_games_camera(size, tmp_path):
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.camera = own = bpy.data.objects.new("Own", bpy.data.cameras.new("Own"))

    def screen_at(frame):
        """Where the hero is across the picture, and how many cells wide and high that is."""
        scene.frame_set(frame)
        hero = bpy.data.objects["Hero"].matrix_world.translation
        cell = hero + Vector((1, 0, 1))
        (x, y, depth), (x2, y2, _) = (
            world_to_camera_view(
                scene, scene.camera.evaluated_get(bpy.context.view_layer.depsgraph), each
            )
            for each in (hero, cell)
        )
        assert scene.camera.data.clip_start < depth < scene.camera.data.clip_end
        return [round(each, 2) for each in (x, 1 / (x2 - x), 1 / (y2 - y))]

    ops.load_take(filepath=str(SCENARIO))
    scene.flowgraph.follow_timeline = True
    start, scrolled = screen_at(2), screen_at(60)
    cells = {64: [16, 12], 96: [24, 12], 48: [16, 21.33]}[size[0]]
    assert start[0] < 0.4 and scrolled == [0.5, *cells]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"), copy=True)
    with bpy.data.libraries.load(str(tmp_path / "saved.blend")) as (saved, _):
        assert saved.cameras == ["Own"]
    scene.frame_end = 60
    for _ in range(2 if size[0] == 64 else 0):
        assert ops.bake() == {"FINISHED"}
        assert [screen_at(2), screen_at(60), len(bpy.data.cameras)] == [start, scrolled, 2]
    if ops.remove_bake.poll():
        ops.remove_bake()
    scene.flowgraph.follow_timeline = False
    assert scene.camera == own and len(bpy.data.cameras) == 1


def test_a_hero_jumps_the_same_with_its_origin_at_its_feet():
    ways = []
    for height in (0, 0.5):
        bpy.ops.wm.open_mainfile(filepath=str(BLEND))
        ops.load_take(filepath=str(SCENARIO))
        hero, scene, up = bpy.data.objects["Hero"], bpy.context.scene, Vector((0, 0, height))
        hero.data = hero.data.copy()
        hero.data.transform(Matrix.Translation(up))
        hero.location -= up
        scene.flowgraph.follow_timeline = True
        ways.append([scene.frame_set(each) or (hero.location + up)[:] for each in range(1, 90, 4)])
    assert np.ptp(ways[0], axis=0)[2] > 1
    np.testing.assert_allclose(*ways, atol=1e-3)
