"""Scrubbing, takes, baking and rendering."""

import json
import random
import subprocess

import addon_utils
import bpy
import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from make_example import EXAMPLE
from support import corpus, inside, scenes
from support.corpus import needs_corpus
from support.inside import assert_alike, bring_in, follow, picture, step

SOLUTION = corpus.read(EXAMPLE.with_name("all_lit.scenario.json"))
SHOWS = {
    "example": (EXAMPLE, SOLUTION["inputs"]),
    "Ghost": (corpus.MODELS / "Ghost.glb", [{"time": 0.5, "hover": 7}, {"time": 2, "hover": None}]),
    "WhackAMole": (corpus.MODELS / "WhackAMole.glb", [{"time": 1, "select": 3}]),
    "Calculator": (
        corpus.MODELS / "Calculator.glb",
        [{"time": 0.5, "select": 17}, {"time": 1, "select": 11}],
    ),
}
every_show = pytest.mark.parametrize(
    "show", [pytest.param(name, marks=[] if name == "example" else needs_corpus) for name in SHOWS]
)


def set_up(show):
    path, inputs = SHOWS[show]
    bring_in(path)
    inside.load_take({"inputs": inputs})
    scene = follow(fps=24)
    scene.frame_end = 60
    return scene, [(scene.frame_set(frame), picture())[1] for frame in range(61)]


@every_show
def test_a_frame_looks_the_same_however_it_is_reached(show, tmp_path):
    scene, forwards = set_up(show)
    assert forwards[0] != forwards[40]
    jumps = random.Random(1).sample(range(61), 15)
    for frame in [*range(60, 40, -1), *jumps, 45]:
        scene.frame_set(frame)
        assert picture() == forwards[frame]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert picture() == forwards[45]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert picture() == forwards[45]
    for frame in jumps:
        bpy.context.scene.frame_set(frame)
        assert picture() == forwards[frame]


def test_time_zero_is_the_start_frame_and_the_step_is_fixed():
    asset, scene = bring_in(EXAMPLE), bpy.context.scene
    scene.frame_start, scene.flowgraph.follow_timeline = 10, True
    for frame, expected in [(3, 0), (10, 0), (11, 2), (34, 60)]:
        scene.frame_set(frame)
        assert asset.player.frame == expected
    scene.flowgraph.rate = 24
    assert (asset.player.frame, asset.player.time) == (24, 1)
    assert scene.render.use_lock_interface
    scene.flowgraph.follow_timeline = False
    assert asset.player is None and not scene.render.use_lock_interface


def test_scrubbing_does_not_repeat_the_log():
    scene, _ = set_up("example")
    for frame in (0, 60, 20, 60):
        scene.frame_set(frame)
    assert [str(line.effect) for line in inside.module("playback.current_session").state.last.log][
        1:
    ] == [
        "All lit in 3 moves!",
        "sent solved(moves = 3)",
    ]


@pytest.mark.slow
def test_an_endless_loop_stops_and_earlier_frames_still_scrub():
    b = scenes.named("A")
    tick = b.node("event/onTick")
    late = b.math("gt", tick["timeSinceStart"], 0.5)
    place = b.math("combine3", tick["timeSinceStart"], 0.0, 0.0)
    tick.to(
        b.pointer("set", "/nodes/0/translation", "float3", value=place),
        b.node("flow/while", condition=late),
    )
    asset, scene = bring_in(b), follow(100)
    assert inside.codes(asset) == ["work-limit"]
    scene.frame_set(15)
    assert bpy.data.objects["A"].location.x == 0.25
    scene.frame_set(200)
    assert inside.codes(asset) == ["work-limit"]
    with pytest.raises(RuntimeError, match="Nothing was baked"):
        bpy.ops.flowgraph.bake()


def test_a_recorded_take_replays_on_the_timeline_and_on_the_command_line(tmp_path):
    b = scenes.named("Button", "Handle")
    total = b.variable("total", 0.0)
    x = b.math("extract3", b.pointer("get", "/nodes/1/translation", "float3"))["0"]
    add = b.set(total, b.math("add", b.get(total), b.math("add", x, b.math("random"))))
    for handler in ("event/onSelect", "event/onHoverIn"):
        b.node(handler, {"nodeIndex": 0}).to(add)
    asset, totals = bring_in(b), []
    bpy.context.scene.flowgraph.seed = 7
    bpy.data.objects["Handle"].location.x = 100
    bpy.ops.flowgraph.play(record=True)
    for frame in range(30):
        totals.append(asset.player.variables[total])
        if frame == 10:
            bpy.data.objects["Handle"].location.x = 1000
        if frame in (5, 20):
            asset.player.select("Button")
        if frame == 25:
            asset.player.hover("Button")
        step()
    bpy.ops.flowgraph.stop()
    assert 2100 < totals[-1] < 2103
    bpy.context.scene.flowgraph.seed = 0
    scene = follow()
    assert [(m.frame, m.name[2:]) for m in scene.timeline_markers][::2] == [
        (6, "Button"),
        (26, "hover Button"),
    ]
    assert [
        (scene.frame_set(frame), asset.player.variables[total])[1] for frame in range(30)
    ] == totals
    bpy.ops.flowgraph.save_take(filepath=str(tmp_path / "take.json"))
    cli = inside.import_module(f"{inside.EXTENSION}.core.cli")
    take = json.loads((tmp_path / "take.json").read_text())
    take["expect"] = [{"time": 0.5, "variable": "total", "equals": totals[-1], "tolerance": 0}]
    (tmp_path / "take.json").write_text(json.dumps(take))
    assert (
        cli.main(
            ["run", str(b.save(tmp_path / "a.glb")), "--scenario", str(tmp_path / "take.json")]
        )
        == 0
    )
    asset.use_take = False
    assert (asset.player.variables[total], len(scene.timeline_markers)) == (0, 0)
    bpy.ops.flowgraph.remove_take()
    assert len(asset.takes) == 0


def test_a_take_that_does_not_fit_is_refused():
    asset = bring_in(EXAMPLE)
    with pytest.raises(RuntimeError, match='no node is named "Door"'):
        inside.load_take({"inputs": [{"time": 0, "select": "Door"}]})
    assert len(asset.takes) == 0


@every_show
def test_a_bake_plays_without_the_add_on(show, tmp_path):
    scene, forwards = set_up(show)
    assert bpy.ops.flowgraph.bake() == {"FINISHED"}
    assert not scene.flowgraph.follow_timeline
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    addon_utils.disable(inside.EXTENSION, default_set=True)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
        for frame in random.Random(2).sample(range(61), 20):
            bpy.context.scene.frame_set(frame)
            assert_alike(picture(), forwards[frame])
    finally:
        addon_utils.enable(inside.EXTENSION, default_set=True)


def test_a_bake_can_be_undone():
    _, forwards = set_up("example")
    bpy.ops.ed.undo_push()
    actions = len(bpy.data.actions)
    bpy.ops.flowgraph.bake("EXEC_DEFAULT", True)
    assert len(bpy.data.actions) > actions
    bpy.ops.ed.undo()
    assert len(bpy.data.actions) == actions and picture() == forwards[60]


def film():
    """Red until a click at frame 2, then green; moves right at frame 4; hidden from frame 6."""
    b = Builder()
    material = {
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]},
        "extensions": {"KHR_materials_unlit": {}},
    }
    b.add("nodes", {"name": "Card", "mesh": scenes.quad(b, material), "translation": [-1, 0, 0]})
    changes = {
        0.0: ("/materials/0/pbrMetallicRoughness/baseColorFactor", (0.0, 1.0, 0.0, 1.0)),
        0.2: ("/nodes/0/translation", (1.0, 0.0, 0.0)),
        0.4: ("/nodes/0/extensions/KHR_node_visibility/visible", False),
    }
    delays = [
        b.node("flow/setDelay", duration=t).to(done=scenes.write(b, *each))
        for t, each in changes.items()
    ]
    b.node("event/onSelect", {"nodeIndex": 0}).to(*delays)
    return b


@inside.needs_program
@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_a_background_render_from_any_frame(engine, tmp_path):
    bring_in(film())
    inside.load_take({"inputs": [{"time": 0.15, "select": "Card"}]})
    bpy.ops.object.camera_add(location=(0, -5, 0), rotation=(1.5708, 0, 0))
    scene = follow(9, fps=10)
    scene.camera, scene.frame_end = bpy.context.object, 6
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 4
    eevee = "BLENDER_EEVEE_NEXT" if bpy.app.version < (5, 0) else "BLENDER_EEVEE"
    scene.render.engine = eevee if engine == "EEVEE" else engine
    scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = 1, False, 1
    scene.render.resolution_x, scene.render.resolution_y = 16, 8
    scene.view_settings.view_transform, scene.render.dither_intensity = "Standard", 0
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    colours = {(1, 0, 0): "R", (0, 1, 0): "G", (0, 0, 0): "-"}
    for first, expected in [(1, "R- G- G- -G -G --"), (5, "-G --")]:
        output = ["-o", tmp_path / f"{first}_#", "-s", str(first), "-a"]
        subprocess.run([bpy.app.binary_path, "-b", tmp_path / "a.blend", *output], check=True)
        frames = [
            bpy.data.images.load(str(tmp_path / f"{first}_{frame}.png")).pixels
            for frame in range(first, 7)
        ]
        halves = [[tuple(map(round, each[(64 + x) * 4 :][:3])) for x in (4, 12)] for each in frames]
        assert " ".join("".join(map(colours.get, pair)) for pair in halves) == expected


def test_a_script_can_click_while_following_the_timeline():
    asset, scene = bring_in(EXAMPLE), follow(50)
    scene.frame_set(20)
    asset.player.select("Tile A1")
    for frame, moves in [(40, 1), (10, 0), (60, 1)]:
        scene.frame_set(frame)
        assert asset.player.variables["moves"] == moves
    assert isinstance(asset.player, fg.Player)
