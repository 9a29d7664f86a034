"""An upgraded file is valid, behaves the same, and keeps everything else."""

import json
import os
import shutil
from math import inf

import babylon
import flowgraph_core as fg
import make_example
import pytest
from flowgraph_core import Builder, Typed
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.check.exercise import exercise
from flowgraph_core.cli import main
from flowgraph_core.formats.gltf import open_document
from flowgraph_core.formats.gltf.upgrade import upgrade
from flowgraph_core.scenario import read_scenario
from hypothesis import given, settings
from hypothesis import strategies as st
from support import corpus
from support.corpus import CORPUS, KHRONOS_TESTS, MODELS, TRACES, needs_corpus
from support.graphs import graph_of, logged, on_event, on_start, tick

PUBLISHED = [*KHRONOS_TESTS, *sorted(MODELS.glob("*.glb")), *sorted(CORPUS.glob("older/*.glb"))]


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgraded")
    paths = {path: folder / f"{path.parent.name}-{path.name}" for path in PUBLISHED}
    for old, new in paths.items():
        assert upgrade(old, new)
    return paths


def outcome(asset, scenario):
    """The effects of a run, and how it leaves the scene and the variables."""
    scenario = read_scenario(json.loads(scenario))
    player = fg.Player(asset, scenario.seed, journal=scenario.journal(fg.Player(asset).inputs))
    player.replay(scenario.last_frame())
    values = {pointer: player.get(pointer) for pointer in sorted(asset.scene.stored)}
    effects = [(each.frame, str(each)) for each in player.outbox.drain()]
    return repr(
        (effects, list(player.variables), {k: v for k, v in values.items() if v is not True})
    )


def assert_alike(old, new):
    before, after = fg.load(old), fg.load(new, strict=True)
    assert after.errors == []
    scenario = exercise(before, 0, seed=3).scenario
    assert outcome(after, scenario) == outcome(before, scenario)


@needs_corpus
def test_published_files_become_valid_and_behave_the_same_with_the_same_random_numbers(upgraded):
    for old, new in upgraded.items():
        found = check_file(str(new), Options(plays=False))["diagnostics"]
        assert [
            each
            for each in found
            if each["severity"] == "error" or each["code"] == "extensions-used"
        ] == []
        assert_alike(old, new)


@needs_corpus
def test_upgraded_tests_match_their_oracles(upgraded):
    results = []
    for test in KHRONOS_TESTS:
        player = fg.Player(fg.load(upgraded[test], strict=True))
        player.replay(round(corpus.duration(test) * 60))
        results += [passed for _, passed in corpus.verdicts(test, player.variables)]
    assert results == [True] * 523


@needs_corpus
def test_upgraded_models_match_their_traces(upgraded):
    traces = [(trace, CORPUS / model) for trace, model in TRACES if CORPUS / model in upgraded]
    assert len(traces) == 4
    for trace, path in traces:
        asset = fg.load(upgraded[path], strict=True)
        player = fg.Player(
            asset, journal=read_scenario(corpus.scenario_of(trace)).journal(fg.Player(asset).inputs)
        )
        for checkpoint in trace["checkpoints"]:
            player.replay(checkpoint["frame"])
            assert corpus.mismatches(checkpoint, player) == {}


@needs_corpus
def test_all_else_is_kept_and_a_second_upgrade_changes_nothing(upgraded, tmp_path):
    for old, new in upgraded.items():
        before, after = open_document(old), open_document(new)
        assert after.chunks.read(0, 2**30) == before.chunks.read(0, 2**30)
        for document in (before, after):
            del (
                document.json["extensions"]["KHR_interactivity"]["graphs"],
                document.json["extensionsUsed"],
            )
        assert after.json == before.json or old.stem == "rot_cube"
        assert upgrade(new, tmp_path / "again.glb") == []
        assert (tmp_path / "again.glb").read_bytes() == new.read_bytes()


@needs_corpus
@pytest.mark.skipif(not (shutil.which("npm") or os.environ.get("CI")), reason="needs Node.js")
def test_strict_babylon_loads_the_upgraded_files_and_not_the_originals(upgraded):
    originals = [path for path in PUBLISHED if "khronos" in path.parts[-4:]]
    results = babylon.play([*map(upgraded.get, originals), *KHRONOS_TESTS], frames=0)
    refused = {
        path.stem: each["error"]
        for path, each in zip(originals, results, strict=False)
        if "error" in each
    }
    assert (len(originals), refused) == (114, {})
    assert all("error" in each for each in results[len(originals) :])


@pytest.fixture
def b():
    return Builder(nodes=[{"children": [1, 2], "mesh": 0}, {"mesh": 0}, {"mesh": 0}], meshes=[{}])


@pytest.fixture
def convert(tmp_path):
    def convert(source):
        (tmp_path / "old.gltf").write_text(
            json.dumps(source.json() if isinstance(source, Builder) else source)
        )
        upgrade(tmp_path / "old.gltf", tmp_path / "new.gltf")
        return tmp_path / "old.gltf", tmp_path / "new.gltf"

    return convert


def test_non_finite_values(b, convert):
    values = [
        Typed("float", "-Infinity"),
        Typed("float2", ("NaN", "NaN")),
        Typed("float3", ("NaN", "Infinity", 1)),
    ]
    reads = [b.get(b.variable(str(i), value)) for i, value in enumerate(values)]
    on_start(b, b.log("{a}{b}{c}{d}{e}{f}", **dict(zip("abcdef", reads + values, strict=True))))
    b.event("e", x=Typed("float", "NaN"))
    assert_alike(*convert(b))


def test_the_index_of_a_picked_node_as_a_number_and_as_a_parameter(b, convert):
    select = b.node("event/onSelect", {"nodeIndex": 0, "stopPropagation": True})
    index = select["selectedNodeIndex"]
    show = b.log("{n}", n=b.math("add", index, index))
    select.to(show, b.pointer("set", "/nodes/{n}/scale", "float3", n=index, value=(2.0,) * 3))
    on_start(b, show)
    old, new = convert(b)
    assert_alike(old, new)
    assert "/nodes/{n}/scale" in new.read_text()


@pytest.mark.parametrize("index", [0, 1, -1])
def test_animation_indices(b, convert, index):
    b.animation("/nodes/0/scale", [0.0, 1.0], [(1.0,) * 3, (2.0,) * 3])
    for source in (index, b.get(b.variable("i", index))):
        start = b.node("animation/start", animation=source, startTime=0.0, endTime=inf, speed=1.0)
        on_start(b, start.to(out=b.log("out"), err=b.log("err")))
    assert_alike(*convert(b))


def delays(b):
    first, second, delay = (
        b.variable("first", -1),
        b.variable("second", 0),
        b.node("flow/setDelay", duration=0.1),
    )
    keep = b.set(first, delay["lastDelayIndex"]).to(b.set(second, b.get(first)), b.set(first, -1))
    on_event(b, "set", delay.to(out=keep, done=b.log("done")))
    on_event(b, "cancel", b.node("flow/cancelDelay", delayIndex=b.get(second)))
    return b


def test_a_delay_index_in_variables(b, convert):
    player = fg.Player(fg.load(convert(delays(b))[1], strict=True))
    for event in ("cancel", "set", "set", "cancel"):
        player.send(event)
    assert logged(tick(player, 20)) == ["done"]


def unsortable(b):
    delay = b.node("flow/setDelay", duration=0.1)
    cancel = b.node("flow/cancelDelay", delay=delay["lastDelay"])
    root = b.json()
    graph_of(root)["nodes"][cancel.index]["flows"] = {"out": {"node": delay.index}}
    return root


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda b: (on_start(delays(b), b.log("{i}", i=b.get(0))), b)[1], "used as a number"),
        (
            lambda b: (b.event("e", x=Typed("float", "Infinity")), b.math("Pi"), b)[2],
            "initial value cannot be infinite",
        ),
        (lambda b: (b.math("add", 1, 1.0), b)[1], "input-type"),
        (unsortable, "have no order"),
    ],
)
def test_what_has_no_faithful_repair_is_refused_and_nothing_is_written(
    b, convert, tmp_path, make, words
):
    with pytest.raises(fg.FlowgraphError, match=words):
        convert(make(b))
    assert [path.name for path in tmp_path.iterdir()] == ["old.gltf"]


@settings(max_examples=15)
@given(st.randoms(use_true_random=False))
def test_flows_in_any_order_are_sorted(tmp_path_factory, random):
    root, folder = make_example.build().json(), tmp_path_factory.mktemp("shuffled")
    nodes = graph_of(root)["nodes"]
    # Move handlers, which feed no values here, to the end, so that their flows point backwards.
    is_moved = [
        bool(node.get("flows")) and "values" not in node and random.random() < 0.7 for node in nodes
    ]
    order = sorted(range(len(nodes)), key=lambda index: is_moved[index])
    nodes[:] = [nodes[index] for index in order]
    for link in (
        each for node in nodes for key in ("values", "flows") for each in node.get(key, {}).values()
    ):
        link |= {"node": order.index(link["node"])} if "node" in link else {}
    (folder / "old.gltf").write_text(json.dumps(root))
    upgrade(folder / "old.gltf", folder / "new.gltf")
    assert_alike(folder / "old.gltf", folder / "new.gltf")


def test_extras_survive_exactly(b, convert):
    b.math("pi")
    root, extras = b.json(), {"id": 2**63 + 1, "text": "é\ud800", "empty": {}, "zero": -0.0}
    root["extras"] = graph_of(root)["extras"] = graph_of(root)["nodes"][0]["extras"] = extras
    new = json.loads(convert(root)[1].read_text())
    assert (
        repr(new["extras"])
        == repr(graph_of(new)["extras"])
        == repr(graph_of(new)["nodes"][0]["extras"])
        == repr(extras)
    )


def test_the_input_is_replaced_only_when_asked(b, tmp_path):
    b.math("pi")
    path = b.save(tmp_path / "a.glb")
    (tmp_path / "link.glb").symlink_to(path)
    original = path.read_bytes()
    for arguments, status in [
        ([], 2),
        (["-o", path], 2),
        (["-o", tmp_path / "link.glb"], 2),
        (["-o", tmp_path / "a.gltf"], 1),
    ]:
        assert main(["upgrade", str(path), *map(str, arguments)]) == status
    assert path.read_bytes() == original
    assert main(["upgrade", str(path), "--in-place"]) == 0
    assert fg.load(path, strict=True).errors == [] and len(list(tmp_path.iterdir())) == 2


def test_a_failed_write_leaves_the_old_output(b, tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    b.math("pi")
    (tmp_path / "out.glb").write_text("before")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(fg.FlowgraphError, match="No space"):
        upgrade(b.save(tmp_path / "a.glb"), tmp_path / "out.glb")
    assert (tmp_path / "out.glb").read_text() == "before" and len(list(tmp_path.iterdir())) == 2


def test_external_files_go_along_to_another_folder_and_overwrite_nothing(b, tmp_path):
    b.math("pi")
    (tmp_path / "a.gltf").write_text(json.dumps(b.json() | {"images": [{"uri": "maps/a%20b.png"}]}))
    for folder in ("maps", "out"):
        (tmp_path / folder).mkdir()
    (tmp_path / "maps/a b.png").write_text("picture")
    upgrade(tmp_path / "a.gltf", tmp_path / "out/a.gltf")
    assert (tmp_path / "out/maps/a b.png").read_text() == "picture"
    (tmp_path / "out/maps/a b.png").write_text("another")
    with pytest.raises(fg.FlowgraphError, match="another file of that name"):
        upgrade(tmp_path / "a.gltf", tmp_path / "out/a.gltf")


def test_data_that_cannot_be_read_is_no_obstacle(b, tmp_path):
    b.animation("/nodes/0/scale", [0.0], [(1.0,) * 3])
    on_start(b, b.node("animation/stop", animation=b.get(b.variable("i", 0))))
    root = b.json()
    root["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": {"buffer": 0}}
    (tmp_path / "a.gltf").write_text(json.dumps(root))
    (tmp_path / "out").mkdir()
    upgrade(tmp_path / "a.gltf", tmp_path / "out/a.gltf")
    assert "/animations/0" in (tmp_path / "out/a.gltf").read_text()
