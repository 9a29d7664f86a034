"""What the stock importer brings in, and what the .blend keeps."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import addon_utils
import bpy
import pytest
from flowgraph_core import Builder
from make_example import EXAMPLE
from support import corpus, inside, scenes
from support.corpus import KHRONOS_TESTS, TRACES, needs_corpus
from support.inside import bring_in, follow

MOVED = {"/nodes/0/translation": (1.0, 2.0, 3.0)}


def test_a_file_without_a_graph_imports_as_without_the_extension():
    b = scenes.named("A", "B")
    b.animation("/nodes/0/translation", [0.0, 1.0], [(0.0, 0.0, 0.0), (1.0, 0.0, 0.0)])

    def imported():
        inside.reset()
        with tempfile.TemporaryDirectory() as folder:
            bpy.ops.import_scene.gltf(filepath=str(b.save(Path(folder, "a.glb"))))
        bpy.context.scene.frame_set(13)
        return (
            inside.picture(),
            bpy.data.collections.keys(),
            [each.parent for each in bpy.data.objects],
        )

    with_extension = imported()
    addon_utils.disable(inside.EXTENSION, default_set=True)
    try:
        assert imported() == with_extension
    finally:
        addon_utils.enable(inside.EXTENSION, default_set=True)
    assert bpy.data.objects["A"].location.x > 0


def test_a_file_that_requires_the_extensions():
    b = scenes.set_on_start(scenes.named("A"), MOVED)
    required = [
        "KHR_interactivity",
        "KHR_node_visibility",
        "KHR_node_selectability",
        "KHR_node_hoverability",
    ]
    b.root |= {"extensionsUsed": required, "extensionsRequired": required}
    bring_in(b)
    follow()
    assert bpy.data.objects["A"].location[:] == (1, -3, 2)


def test_no_animation_plays_by_itself_and_its_actions_are_mapped():
    b = scenes.named("A")
    b.animation("/nodes/0/translation", [0.0, 1.0], [(0.0, 0.0, 0.0), (1.0, 0.0, 0.0)])
    b.node("event/onStart")
    asset = bring_in(b)
    bpy.context.scene.frame_set(13)
    follow(13)
    assert bpy.data.objects["A"].location.x == 0
    (action,) = json.loads(asset.layout)["animations"][0]
    assert asset.blocks[action].id == bpy.data.actions[0]


def test_the_original_samplers_play_after_reopening_with_the_source_gone(tmp_path):
    b = scenes.named("A")
    rows = [(x, 0.0, 0.0) for x in (0.0, 0.0, 0.0, 3.0, 1.0, 0.0)]
    clip = b.animation("/nodes/0/translation", [0.0, 1.0], rows, "CUBICSPLINE")
    b.node("event/onStart").to(
        b.node("animation/start", animation=clip, startTime=0.0, endTime=1.0, speed=1.0)
    )
    bring_in(b)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert inside.module("playback.current_session").state.session is None
    follow(30)
    assert bpy.data.objects["A"].location.x == 0.5**3


def test_an_appended_collection_plays_twice_over(tmp_path):
    bring_in(EXAMPLE)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    inside.reset()
    for _ in range(2):
        bpy.ops.wm.append(directory=str(tmp_path / "a.blend/Collection"), filename="all_lit")
    bpy.ops.flowgraph.play()
    assert not bpy.data.objects["Star"].visible_get()
    for tile in ("Tile A1", "Tile B2", "Tile C2"):
        bpy.data.collections["all_lit.001"].flowgraph.player.select(tile)
    inside.step()
    assert [bpy.data.objects[name].visible_get() for name in ("Star", "Star.001")] == [False, True]


def test_several_files_in_one_import(tmp_path):
    scenes.set_on_start(scenes.named("A"), MOVED).save(tmp_path / "a.glb")
    scenes.named("B").save(tmp_path / "b.glb")
    files = [{"name": "a.glb"}, {"name": "b.glb"}]
    folder = {"directory": str(tmp_path)} if bpy.app.version >= (4, 5) else {}
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"), files=files, **folder)
    assert bpy.data.collections.keys() == ["a"] and bpy.data.objects["B"].parent is None


@pytest.mark.parametrize("listed", [[{"nodes": [0]}], [{"nodes": [0]}, {"nodes": [1]}]])
def test_nodes_outside_the_default_scene_are_not_shown(listed):
    b = scenes.set_on_start(scenes.named("In", "Out"), {"/nodes/1/scale": (2.0, 2.0, 2.0)})
    b.root |= {"scene": 0, "scenes": listed}
    bring_in(b)
    follow()
    assert [bpy.data.objects[name].visible_get() for name in ("In", "Out")] == [True, False]


def test_a_file_with_nothing_but_a_graph():
    b = Builder()
    b.node("event/onStart").to(b.set(b.variable("x", 0), 1))
    asset = bring_in(b)
    follow()
    assert asset.player.variables["x"] == 1


def test_an_invalid_graph_is_imported_with_its_diagnostics():
    b = scenes.named("A")
    b.math("add", 1, 1.0)
    asset = bring_in(b)
    assert [each.code for each in asset.load_source().diagnostics] == ["input-type"]
    with pytest.raises(RuntimeError, match=r"Nothing can play\. Node 0"):
        bpy.ops.flowgraph.play()
    follow(3)


def test_data_from_a_newer_release_is_refused_and_kept():
    asset = bring_in(EXAMPLE)
    asset.format += 1
    with pytest.raises(RuntimeError, match="newer Flowgraph"):
        bpy.ops.flowgraph.play()
    assert json.loads(asset.source)["asset"]


def test_the_python_api_and_the_command_are_there_without_a_policy_warning():
    import flowgraph_core as fg

    player = fg.Player(fg.load(EXAMPLE))
    player.select("Tile A1")
    assert player.variables["moves"] == 1 and "flowgraph_core" in sys.modules
    addon_utils._extensions_warnings_get._is_first = True
    assert not addon_utils._extensions_warnings_get()


@inside.needs_program
def test_the_command_runs_in_blender():
    done = subprocess.run(
        [bpy.app.binary_path, "-c", "flowgraph", "inspect", EXAMPLE], capture_output=True, text=True
    )
    assert done.returncode == 0 and "Tile A1" in done.stdout
    assert (
        subprocess.run(
            [bpy.app.binary_path, "-c", "flowgraph", "run"], capture_output=True
        ).returncode
        == 2
    )


@needs_corpus
@pytest.mark.slow
def test_all_523_sound_khronos_sub_tests_pass_after_import():
    results = []
    for test in KHRONOS_TESTS:
        inside.reset()
        asset = bring_in(test)
        follow(round(corpus.duration(test) * 60))
        results += [(test.stem, *each) for each in corpus.verdicts(test, asset.player.variables)]
    assert [result for result in results if not result[2]] == []
    assert len(results) == 523


@needs_corpus
@pytest.mark.parametrize(("trace", "model"), TRACES, ids=[model for _, model in TRACES])
def test_traces_match_on_the_timeline_and_stopping_restores_the_scene(trace, model):
    asset = bring_in(corpus.CORPUS / model)
    before, layout = inside.authored_values(), json.loads(asset.layout)
    inside.load_take(corpus.scenario_of(trace))
    scene = follow()
    for checkpoint in trace["checkpoints"]:
        scene.frame_set(checkpoint["frame"])
        assert corpus.mismatches(checkpoint, asset.player) == {}
        for index, node in enumerate(layout["nodes"]):
            if "object" in node and "bone" not in node:
                x, y, z = asset.player.get(f"/nodes/{index}/globalMatrix")[12:15]
                placed = asset.blocks[node["object"]].id.matrix_world.translation
                assert placed[:] == pytest.approx((x, -z, y), abs=1e-4)
    assert inside.codes(asset) == []
    scene.flowgraph.follow_timeline = False
    bpy.context.view_layer.update()
    assert inside.authored_values() == before


@needs_corpus
@pytest.mark.parametrize(
    "path", sorted(corpus.CORPUS.glob("older/*.glb")), ids=lambda path: path.stem
)
def test_older_files_play(path):
    asset = bring_in(path)
    follow(30)
    assert asset.player.frame == 30 and inside.codes(asset) == []


def large(pointer, value):
    """Return a graph so large that an import reads it only if it has to."""
    b = Builder()
    b.root["nodes"] = [
        {"mesh": scenes.quad(b, {"pbrMetallicRoughness": {}}, morphs=[(0.0, 1.0, 0.0)])}
        for _ in range(2)
    ]
    scenes.set_on_start(b, {pointer: value})
    for _ in range(inside.module("importing.deferred_reading").MANY_NODES):
        b.math("add", 1, 1)
    return b


@pytest.mark.parametrize(
    ("pointer", "value", "is_read"),
    [
        ("/nodes/0/translation", (1.0, 2.0, 3.0), False),
        ("/nodes/0/weights/0", 0.5, True),
        ("/materials/0/pbrMetallicRoughness/roughnessFactor", 0.5, True),
    ],
)
def test_an_import_reads_a_large_graph_only_if_the_importer_must_know_it(pointer, value, is_read):
    asset = bring_in(large(pointer, value))
    assert bool(inside.module("storage.sources")._read.by_text) == is_read
    inside.step()
    assert asset.player.get(pointer) == value and not inside.codes(asset)


def test_the_faults_of_a_graph_that_is_read_later_are_told():
    b = large("/nodes/0/translation", (1.0, 2.0, 3.0))
    b.math("add", 1, 1.0)
    bring_in(b)
    with pytest.raises(RuntimeError, match=r"Nothing can play\. Node 503 \(math/add"):
        bpy.ops.flowgraph.play()


def test_each_of_many_assets_is_read_once(monkeypatch):
    sources, stored = inside.module("storage.sources"), inside.module("storage.stored")
    for number in range(70):
        stored.add_asset(bpy.context.scene, "Asset", json.dumps(scenes.named(f"{number}").root))
    monkeypatch.delattr(sources, "repaired")
    assert all(each.flowgraph.load_source() for each in bpy.data.collections)
