"""Graphs that are fitted to one file and merged behave as they did side by side."""

import base64
import json
from copy import deepcopy
from random import Random

import babylon
import flowgraph_core as fg
import pytest
from flowgraph_core import Builder, Typed
from flowgraph_core.formats.gltf import open_document
from flowgraph_core.formats.gltf.exporting.graph_merging import merge_graphs
from flowgraph_core.formats.gltf.upgrade import upgrade
from flowgraph_core.formats.stored_copy import without_geometry
from flowgraph_core.runtime import node_context
from support import corpus, random_graphs
from support.corpus import CORPUS, needs_corpus
from support.graphs import graph_of, load, logged, on_start, play, same, tick
from support.merging import merged_file, moved

MODELS = [*sorted(CORPUS.glob("ref-dialect/models/*.glb")), CORPUS / "more/PhysicsMath.glb"]


@pytest.fixture
def pinned_random(monkeypatch):
    """Random numbers depend on the step within a frame, which another graph's steps change."""
    monkeypatch.setattr(node_context, "draw", lambda _seed, frame, *_: (frame * 0.37 + 0.6) % 1)


def merged(*builders):
    root = builders[0].json()
    graphs = [graph_of(each.json()) for each in builders]
    before = deepcopy(graphs)
    root["extensions"]["KHR_interactivity"]["graphs"] = [merge_graphs(graphs)]
    assert graphs == before and load(root).diagnostics == []
    return root


def assert_as_alone(random, roots, frames):
    """Play each file alone and all as one, with the same clicks and hovers."""
    file, indices = merged_file(random, roots)
    together, alone = play(file), [play(root) for root in roots]
    for frame in range(1, frames + 1):
        owner = random.randrange(len(roots))
        player, nodes = alone[owner], indices[owner]["/nodes"]
        if clickable := [i for i in range(len(nodes)) if player.reacts_to_select(i)]:
            node = random.choice(clickable)
            player.select(node, (0, 1, 0), (0, 0, 5))
            together.select(nodes[node], (0, 1, 0), (0, 0, 5))
        node = random.randrange(len(nodes))
        player.hover(node, owner)
        together.hover(nodes[node], owner)
        for each in (together, *alone):
            each.tick(1 / 20)
        if frame % 10 == 0:
            _assert_same_state(together, alone, indices)


def _assert_same_state(together, alone, indices):
    variables = iter(together.variables)
    for player, own in zip(alone, indices, strict=True):
        assert player.stopped == together.stopped
        for variable, value in zip(player.graph.variables, player.variables, strict=True):
            found = next(variables)
            if variable.type != "ref" or "KHR_interactivity" not in value:
                assert same(found, moved(value, own) if variable.type == "ref" else value)
        for pointer in player.asset.scene.pointers:
            if "KHR_node_" not in pointer or not player.get(pointer):
                assert same(together.get(moved(pointer, own)), player.get(pointer)), pointer


def with_private_events(root):
    for event in graph_of(root).get("events", ()):
        if "id" in event:
            event["id"] = f"_{event['id']}"
    return root


@needs_corpus
@pytest.mark.parametrize("first", range(len(MODELS)), ids=[path.stem for path in MODELS])
def test_corpus_models_play_together_as_they_do_alone(first, tmp_path, pinned_random):
    roots = []
    for path in (MODELS[first], MODELS[first - 1], MODELS[first]):
        upgrade(path, tmp_path / "model.glb")
        root = json.loads(without_geometry(open_document(tmp_path / "model.glb")))
        roots.append(with_private_events(root))
    assert_as_alone(Random(first), roots, 30)


@pytest.mark.parametrize("seed", range(30))
def test_random_graphs_play_together_as_they_do_alone(seed, monkeypatch, pinned_random):
    monkeypatch.setattr(random_graphs, "load", Builder.json)
    random, roots = Random(seed), []
    while len(roots) < 3:
        root = random.choice([random_graphs.random_asset, random_graphs.random_straight_asset])
        root = with_private_events(root(random))
        # With pinned numbers, a loop on a random condition would never end.
        if "flow/while" not in [each["op"] for each in graph_of(root)["declarations"]]:
            roots.append(root)
    assert_as_alone(random, roots, 20)


@needs_corpus
@pytest.mark.parametrize("name", ["Flocking.pinned", "Sundial"])
def test_babylon_follows_a_trace_in_a_merged_file(name, tmp_path):
    roots = []
    for each in (name, "TrafficLight"):
        document = open_document(CORPUS / f"ref-dialect/models/{each}.glb")
        data = base64.b64encode(document.read(0, 0, document.json["buffers"][0]["byteLength"]))
        document.json["buffers"][0]["uri"] = f"data:application/octet-stream;base64,{data.decode()}"
        roots.append(document.json)
    file, (own, _) = merged_file(Random(1), roots)
    for material in file["materials"]:
        for owner in (material, material.get("pbrMetallicRoughness", {})):
            for key in [key for key in owner if key.endswith("Texture")]:
                del owner[key]
    (tmp_path / "merged.gltf").write_text(json.dumps(file))
    trace = corpus.read(CORPUS / f"traces/{name}.json")
    checkpoint = trace["checkpoints"][1]
    frame, expected = checkpoint["frame"], checkpoint["stable"] | checkpoint["frameExact"]
    keys = [key for key in expected if not key.endswith("rotation")]
    inputs = [
        (round(time * 60), kind, own["/nodes"][node] if node >= 0 else -1)
        for time, kind, node in trace["inputs"]
    ]
    probes = {frame: [moved(key, own) for key in keys]}
    (result,) = babylon.play([tmp_path / "merged.gltf"], frame, inputs=inputs, probes=probes)
    assert keys and result.get("error") is None
    assert result["values"][str(frame)] == [pytest.approx(expected[k], abs=1e-3) for k in keys]


def sender(id_, **values):
    b = Builder()
    on_start(b, b.node("event/send", {"event": b.event(id_, **values)}, **values))
    return b


def receiver(id_, message, **defaults):
    b = Builder()
    event = b.node("event/receive", {"event": b.event(id_, **defaults)})
    event.to(b.log(message, **{name: event[name] for name in defaults}))
    return b


def test_one_graph_comes_back_unchanged():
    graph = graph_of(sender("_a", x=1).json()) | {"name": "One", "extras": {"a": 1}}
    assert merge_graphs([graph]) == graph


def test_an_event_reaches_the_other_graphs_with_the_values_that_they_know():
    root = merged(sender("go", x=1, y=2), receiver("go", "{y} {z}", y=0, z=7))
    assert [list(each["values"]) for each in graph_of(root)["events"]] == [["x", "y", "z"]]
    assert logged(play(root, 1)) == ["2 7"]


def test_each_graph_has_its_own_default_for_a_value_that_was_not_sent():
    receivers = receiver("go", "a {x}", x=1), receiver("go", "b {x}", x=2)
    player = play(merged(sender("go"), sender("go", x=5), *receivers), 1)
    player.send("go", {"x": 9})
    assert logged(player) == ["a 1", "b 2", "a 5", "b 5", "a 9", "b 9"]


@pytest.mark.parametrize("id_", ["_go", None])
def test_private_events_stay_in_their_graph(id_):
    own = receiver(id_, "own")
    on_start(own, own.node("event/send", {"event": 0}))
    others = receiver(id_, "other {x}", x=1.0), receiver("_go_2", "third")
    assert logged(play(merged(others[0], own, others[1]), 2)) == ["own"]


def test_a_value_with_two_types_is_refused_in_words():
    with pytest.raises(fg.FlowgraphError, match='"x" of the event "go" is int in one') as caught:
        merged(sender("go", x=1), receiver("go", "{x}", x=Typed("float3")))
    assert caught.value.diagnostics[0].code == "not-exported"


@pytest.mark.parametrize("handler", ["onStart", "onTick", "receive"])
def test_stopping_an_event_at_once_does_not_keep_it_from_another_graph(handler):
    def stopping(name):
        b = Builder()
        config = {"event": b.event("go")} if handler == "receive" else None
        first = b.node(f"event/{handler}", config)
        stop = b.node("event/stopPropagation", stopImmediate=True, event=first["event"])
        first.to(stop, b.log(name))
        b.node(f"event/{handler}", config).to(b.log("stopped"))
        return b

    player = play(merged(stopping("a"), stopping("b"), sender("go")), 1)
    assert logged(player) == ["a", "b"] * (2 if handler == "onTick" else 1)
    assert logged(tick(player)) == (["a", "b"] if handler == "onTick" else [])


def test_unknown_operations_custom_types_names_and_extras_are_kept():
    def graph(name, types):
        socket = {"type": types.index("custom")}
        return {
            "name": name,
            "extras": {name: 1},
            "types": [{"signature": each} for each in types],
            "declarations": [
                {"op": "x/y", "extension": "EXT_x", "outputValueSockets": {name: socket}}
            ],
            "nodes": [
                {"declaration": 0, "configuration": {"type": {"value": [9]}}, "extras": name}
            ],
        }

    first, second = graph("a", ["int", "custom"]), graph("b", ["custom", "int"])
    result = merge_graphs([first, second])
    assert result["nodes"] == first["nodes"] + second["nodes"]
    assert (result["name"], result["extras"]) == ("a", {"a": 1, "b": 1})
    assert result["declarations"][0]["outputValueSockets"] == {"a": {"type": 1}, "b": {"type": 1}}
