"""Real assets, as published."""

import math
import re

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from flowgraph_core.formats.gltf import open_document, parse_document, read
from flowgraph_core.formats.stored_copy import without_geometry
from flowgraph_core.scenario import read_scenario
from support import corpus
from support.corpus import CORPUS, KHRONOS_TESTS, TRACES, needs_corpus
from support.graphs import graph_of, play, tick

pytestmark = needs_corpus


def run(path, frames):
    player = fg.Player(fg.load(path))
    player.start()
    return tick(player, frames)


def test_all_523_sound_khronos_sub_tests_pass():
    results = []
    for test in KHRONOS_TESTS:
        player = run(test, round(corpus.duration(test) * 60))
        results += [(test.stem, *verdict) for verdict in corpus.verdicts(test, player.variables)]
    assert [result for result in results if not result[2]] == []
    assert len(results) == 523


def test_strict_loading_rejects_every_published_model_and_accepts_the_converted_ones():
    for path in corpus.MODELS.glob("*.glb"):
        assert fg.load(path, strict=True).graphs == [None]
        codes = [found.code for found in fg.load(path).diagnostics]
        assert len(set(codes)) == len(codes) and all(code.startswith("repair-") for code in codes)
    for path in CORPUS.glob("ref-dialect/models/*.glb"):
        assert fg.load(path, strict=True).diagnostics == fg.load(path).diagnostics == []


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(("trace", "model"), TRACES, ids=[model for _, model in TRACES])
def test_traces_match(trace, model, packed):
    path = CORPUS / model
    asset = (
        read(parse_document(without_geometry(open_document(path)).encode()))
        if packed
        else fg.load(path)
    )
    journal = read_scenario(corpus.scenario_of(trace)).journal(fg.Player(asset).inputs)
    player = fg.Player(asset, journal=journal)
    for checkpoint in trace["checkpoints"]:
        player.replay(checkpoint["frame"])
        assert corpus.mismatches(checkpoint, player) == {}


def scene_for(graph):
    """Nodes, lights and a clip, and materials with whatever the graph's pointers lead through."""
    material = {}
    pointers = (node.get("configuration", {}).get("pointer") for node in graph["nodes"])
    for pointer in filter(None, pointers):
        if match := re.fullmatch(r"/materials/[^/]+/(.*)/[^/]+", pointer["value"][0]):
            owner = material
            for key in match[1].split("/"):
                owner = owner.setdefault(key, {})
    lights = {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {}}] * 10}}
    b = Builder(nodes=[{}] * 513, materials=[material] * 200, extensions=lights)
    b.animation("/nodes/3/translation", [0.0, 2.0], [(0.0, 0.0, 0.0), (-1.0, 2.0, 3.0)])
    root = b.json()
    root["extensions"]["KHR_interactivity"] = {"graphs": [graph]}
    return root


@pytest.mark.parametrize("name", ["doN", "interpolate", "send_and_receive", "set_and_get", "start"])
def test_2026_graphs_pass(name):
    source = corpus.read(CORPUS / f"ref-dialect/graphs/{name}.json")
    player = play(scene_for(source["graphs"][0]), 6 * 60, strict=False)
    sent = [each.id for each in player.outbox.drain() if isinstance(each, fg.SentEvent)]
    assert "test/onSuccess" in sent and "test/onFailed" not in sent


def test_a_click_turns_rot_cube():
    player = run(CORPUS / "older/rot_cube.glb", 1)
    assert player.get("/nodes/0/rotation") == pytest.approx((-math.sqrt(0.5), 0, 0, math.sqrt(0.5)))
    player.select(1)
    assert tick(player, 60).get("/nodes/0/rotation") == (0, 0.3826834, 0, 0.9238795)


def test_the_early_reference_calculator_shows_a_minus_sign():
    player = run(CORPUS / "older/Calculator.early-ref.glb", 1)
    player.select("Button substract")
    assert player.variables[0] == -1
    assert player.get("/nodes/22/extensions/KHR_node_visibility/visible") is True


def test_the_playground_spins_and_lifts():
    player = run(CORPUS / "older/playground.glb", 0)
    player.select(3)
    assert tick(player, 60).get("/nodes/4/translation") == (0, 1.6, 0)
    # It adds a step to the angle, then reads the sum again, which sees that write.
    half = 61 * 1.2 / 60 / 2
    assert player.get("/nodes/2/rotation") == pytest.approx((0, math.sin(half), 0, math.cos(half)))


def test_the_old_maths_tests_tick_their_boxes():
    player = run(CORPUS / "older/MathTests.glb", 1)
    scene = player.asset.scene
    moved = [p for p, each in scene.stored.items() if player.get(p) != scene.initial[each.slot]]
    assert len([pointer for pointer in moved if pointer.endswith("/translation")]) >= 45


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("scalar_loop_10k", {0: 18.05746933722392}),
        ("vec_pointer_1k", {1: (1.7446145, 3.111, 0.3103549)}),
        ("interpolate_1k", {1: (1.7043895, 3.1089376, 0.5156012)}),
        ("event_pingpong_1k", {0: 5000, 1: 4500}),
    ],
)
def test_workloads_compute_the_reference_values(name, expected):
    player = run(CORPUS / f"workloads/{name}.gltf", 10)
    for variable, value in expected.items():
        assert player.variables[variable] == pytest.approx(value, abs=1e-6)


def test_packing_keeps_the_graph_as_written_and_drops_the_bulk():
    path = corpus.MODELS / "Calculator.glb"
    packed = without_geometry(open_document(path))
    assert graph_of(parse_document(packed.encode()).json) == graph_of(open_document(path).json)
    assert len(packed) < path.stat().st_size / 20
