"""Reading Flowlab payloads and levels: real ones, ours, and faulty ones."""

import copy
import json

import flowgraph_core as fg
import flowlab_page
import pytest
from blenders import CORPUS, PROJECT
from flowgraph_core.cli import main
from flowgraph_core.formats.flowlab.behaviours import INFERRED, KNOWN
from flowgraph_core.formats.flowlab.identity import EXTENSION as FLOWLAB
from flowgraph_core.formats.flowlab.payload import parse_payload, payload_text
from flowgraph_core.formats.flowlab.setting_parsers import normalised
from flowgraph_core.ops import REGISTRY
from flowgraph_core.runtime.operation import title_of
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpus import needs_corpus, read
from support.flowlab import KINDS, Sheet, document, level, load, log, play, tick, timeline, type_

EXAMPLE = PROJECT / "examples" / "walker.flowlab.json"
PAYLOADS = CORPUS / "flowlab"
NODES = "/data/behavior/nodes"


def opened(tmp_path, payload, **options):
    path = tmp_path / "copy.json"
    path.write_text(json.dumps(payload))
    return fg.load(path, **options)


def said(asset):
    return [(each.code, each.location) for each in asset.diagnostics]


def test_every_behaviour_is_described_and_in_the_manual():
    titles = [normalised(each) for category in flowlab_page.HANDBOOK.values() for each in category]
    assert len(titles) == len({*titles}) == 98 and len(KNOWN) == 26
    assert {*map(normalised, KINDS)} <= {*titles} - {"custombehavior"}
    assert all(REGISTRY[kind.op].description.endswith(".") for kind in KINDS.values())


@needs_corpus
@pytest.mark.parametrize("path", sorted(PAYLOADS.glob("*.json")), ids=lambda path: path.stem)
def test_a_real_payload_loads_runs_and_copies_back(path, capsys):
    asset, source = fg.load(path), read(path)
    assert {each.code for each in asset.diagnostics} <= {"no-network", "opaque-behaviour"}
    graph, body = asset.graph(), source["data"]["behavior"]
    own = range(len(body["nodes"]))
    assert [graph.locate(index) for index in own] == [f"{NODES}/{index}" for index in own]
    assert sum(len([*graph.flow_targets(index)]) for index in own) == len(body["links"])
    assert sorted(node for board in graph.saved_layouts for node in board.places) == [*own]
    player = tick(fg.Player(asset), 130)
    assert not (player.stopped or player.unhandled)
    assert json.loads(payload_text(parse_payload(path.read_text("utf-8")))) == source
    assert [main([command, str(path)]) for command in ("run", "inspect")] == [0, 0]
    assert f"{len(own)} nodes" in capsys.readouterr().out


@needs_corpus
def test_check_passes_the_real_payloads(capsys):
    assert main(["check", str(PAYLOADS), "--format", "json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["files"]) == len([*PAYLOADS.glob("*.json")])


@needs_corpus
def test_the_jump_and_the_blink():
    player = fg.Player(fg.load(PAYLOADS / "schema3-jump.json"))
    assert tick(player, 9).get("/nodes/0/translation") == (0, 0, 0)
    player.key_down("Space")
    assert tick(player, 61).get("/nodes/0/translation") == pytest.approx((0, 10 * 27 / 32, 0))
    blink = tick(fg.Debugger(fg.load(PAYLOADS / "schema3-bundle-frame.json")), 90)
    assert blink.hits == [3, 3, 3, 3]
    top, inside = blink.graph.saved_layouts
    assert (top.labelled_boxes[0].label, top.labelled_boxes[0].nodes) == ("Blink loop", (0, 3))
    assert (inside.title, [*inside.places]) == ("Object / Blink", [1, 2])


def wired_to(name, s, *links):
    """A real payload with more nodes, which are linked to ports of its own."""
    payload = read(PAYLOADS / name)
    body = payload["data"]["behavior"]
    body["nodes"] += s.nodes
    body["links"] += s.links
    for source, node, port in links:
        body["links"].append([f"n{source.index}o0", f"{body['nodes'][node]['id']}i{port}"])
    return {"name": name, "payload": payload, "cells": [(0, 0)]}


def pressed(player, letter):
    player.key_down(f"Key{letter}")
    player.key_up(f"Key{letter}")
    return tick(player).variables["FLOWLAB_SDK_QUEUE"]


@needs_corpus
def test_the_queue_of_a_real_bundle():
    # The bundle's `get` joins "dlc/isInstalled/" and the id, and gives that to the Queue (node
    # 16). Its `add` pushes only what `find` gives 0 for, and `del` removes what it finds.
    s, first, second = Sheet(), "dlc/isInstalled/480", "dlc/isInstalled/7"
    asks = [(s.number(s.key(key), id_), 0, 0) for key, id_ in (("A", 480), ("B", 7))]
    dlc = wired_to("schema2-steam-dlcs.json", s, *asks, (s.text(s.key("D"), first), 16, 1))
    player = play(dlc)
    queues = [pressed(player, letter) for letter in "ABADDA"]
    assert queues == [(first,), *[(first, second)] * 2, *[(second,)] * 2, (second, first)]


@needs_corpus
def test_the_real_server_drains_that_queue_from_its_end():
    # Every half second it pops an item for Fetch URL, whose failure leaves the bundle.
    s, listener = Sheet(), Sheet()
    asks = [(s.number(s.key(key), id_), 0, 0) for key, id_ in (("A", 480), ("B", 7))]
    listener.log(listener.add("ToNumber"), "fail")
    server = wired_to("schema2-sdk-server.json", listener)
    body = server["payload"]["data"]["behavior"]
    body["links"].append([f"{body['nodes'][0]['id']}o0", "n0i0"])
    player = play(wired_to("schema2-steam-dlcs.json", s, *asks), server)
    assert len([pressed(player, letter) for letter in "AB"][-1]) == 2
    assert timeline(player, 30) == {31: "fail"}
    assert player.variables["FLOWLAB_SDK_QUEUE"] == ("dlc/isInstalled/480",)
    assert timeline(player, 100) == {61: "fail"}
    assert player.variables["FLOWLAB_SDK_QUEUE"] == ()


def test_the_example_meets_its_scenario():
    scenario = EXAMPLE.with_suffix(".scenario.json")
    assert main(["run", str(EXAMPLE), "--scenario", str(scenario)]) == 0


def test_a_bundles_ports_are_bound_by_their_ids_and_not_by_height():
    s = Sheet()
    bundle = s.add("Bundle", inputCount=2, outputCount=1)
    out = s.add("BundleOutput", bundle, portId="n0o0", tag="same")
    s.text(s.add("BundleInput", bundle, portId="n0i1", tag="same"), "second", group="n0") >> out
    s.text(s.add("BundleInput", bundle, portId="n0i0", tag="same"), "first", group="n0") >> out
    s.add("Once") >> bundle[1]
    s.log(bundle)
    player = play(s)
    assert log(player) == "second"
    assert player.graph.nodes[0].sockets[2:] == (("same #1", "same #2"), ("same",))


@pytest.mark.parametrize("kind", INFERRED.values(), ids=lambda kind: kind.name)
def test_an_inferred_type_needs_its_name_and_its_port_counts(kind):
    s, fields = Sheet(), {"objectType": "Object"} if kind.made_body is not None else {}
    s.add(kind.name, behaviorType=f"logic.any.{kind.name}2", **fields)
    s.add(kind.name, behaviorType="logic.x.Y", name=title_of(kind.op), **fields)
    s.add(kind.name, outputCount=19)
    asset = level(s)
    assert [node.supported for node in asset.graph().nodes] == [True, True, False]
    inferred, unsupported = (each for each in asset.diagnostics if each.code != "no-network")
    assert (inferred.code, unsupported.code) == ("inferred-behaviour", "unsupported-behaviour")
    assert "setting names are inferred" in inferred.message


def test_an_unsupported_node_keeps_its_links_and_sends_nothing(tmp_path):
    s = Sheet()
    once = s.add("Once")
    s.log(once >> s.add("Number", behaviorType="logic.hud.Label"), "after")
    s.log(once, "beside")
    asset = opened(tmp_path, s.payload)
    assert said(asset) == [("unsupported-behaviour", f"{NODES}/1")]
    assert [link.node for i in (0, 1) for _, link in asset.graph().flow_targets(i)] == [1, 4, 2]
    assert log(tick(fg.Player(asset))) == "beside"


def test_a_payload_goes_on_a_scenes_first_mesh(tmp_path):
    root = document(type_("Hero", None, (0, 0)), type_("Wall", None, (0.9, 0), (5, 0)))
    del root["extensions"]
    (tmp_path / "scene.gltf").write_text(json.dumps(root))
    s = Sheet()
    s.log(s.add("Collision", objectType="Wall"))
    assert log(tick(fg.Player(opened(tmp_path, s.payload, scene=tmp_path / "scene.gltf")))) == "1"


FAULTS = [
    ("v", "4", "bad-payload", "/v"),
    ("nodes", {}, "bad-payload", "/nodes"),
    ("nodes/1", 5, "bad-payload", "/nodes/1"),
    ("nodes/1/id", "n0", "bad-payload", "/nodes/1/id"),
    ("nodes/1/x", "left", "bad-payload", "/nodes/1/x"),
    ("nodes/1/inputCount", 10**9, "bad-payload", "/nodes/1/inputCount"),
    ("nodes/2/group", "n2", "bad-payload", "/nodes/2/group"),
    ("nodes/2/group", "n1", "bad-payload", "/nodes/2/group"),
    ("links/0", "n0o0", "bad-payload", "/links/0"),
    ("links/0/1", "gonei0", "bad-link", "/links/0"),
    ("links/0/1", "n1i3", "bad-link", "/links/0"),
    ("nodes/1/startVal", [], "bad-setting", "/nodes/1/startVal"),
    ("nodes/1/startVal", None, None, None),
    ("nodes/1/inputCount", 3.0, None, None),
    ("nodes/1/group", "elsewhere", None, None),
]


def put(root, path, value):
    *above, last = (int(key) if key.isdecimal() else key for key in path.split("/"))
    for key in above:
        root = root[key]
    root[last] = value


@pytest.mark.parametrize(("path", "value", "code", "location"), FAULTS)
def test_a_fault_in_a_payload_is_located(tmp_path, path, value, code, location):
    s = Sheet()
    s.number(s.add("Once"), 1)
    s.add("Bundle")
    put(payload := s.payload, f"data/behavior/{path}", value)
    asset = opened(tmp_path, payload)
    assert said(asset) == ([(code, f"/data/behavior{location}")] if code else [])
    assert (asset.graphs == [None]) == (code == "bad-payload")


@pytest.mark.parametrize(
    ("path", "value", "code", "words"),
    [
        ("format", 4, "stored-format", "reads up to 3"),
        ("screen", [16, 0], "bad-level", "a width and a height of 1 to 256"),
        ("levels", {}, "bad-level", "an array"),
        ("templates", 3, "bad-level", "an array"),
        ("types/0/reset", "never", "bad-level", 'one of "on level start"'),
        ("physics/gravityY", 1e9, "bad-level", "-1000 to 1000"),
        ("physics", {"gravity": 1}, "bad-level", 'no setting "gravity"'),
        ("types/0/body/friction", "high", "bad-level", "0 to 100"),
        ("types/0/body/shape", ["star"], "bad-level", 'one of "automatic"'),
        ("types/0/body/solid", 1, "bad-level", "true or false"),
        ("types/0/parent", 0, "bad-level", '"A" is its own ancestor'),
        ("types/0/parent", 2, "bad-level", "index of a type"),
        ("types/1/nodes/0", 0, "bad-level", "instance of types 0 and 1"),
        ("types/1/nodes/0", 7, "bad-level", "index of a node"),
    ],
)
def test_a_fault_in_a_level_is_located(path, value, code, words):
    root = document(type_("A", Sheet(), (0, 0), body={}), type_("B", None, (1, 0)))
    put(root["extensions"][FLOWLAB], path, value)
    asset = load(root)
    assert said(asset) == [(code, f"/extensions/{FLOWLAB}/{path}")]
    assert words in asset.diagnostics[0].message


def test_bundles_nest_only_so_deep():
    s, bundle = Sheet(), None
    for _ in range(40):
        bundle = s.add("Bundle", bundle)
    assert [each.code for each in level(s).diagnostics] == ["size-limit"]


@pytest.mark.parametrize(("text", "words"), [("hello", "cannot be read"), ("[]", "not a copy")])
def test_pasting_something_else_is_refused(text, words):
    with pytest.raises(fg.FlowgraphError, match=words):
        parse_payload(text)


def paths(value, path):
    yield path
    members = enumerate(value) if isinstance(value, list) else ()
    for key, member in value.items() if isinstance(value, dict) else members:
        yield from paths(member, f"{path}/{key}")


WALKER = document({"name": "A", "payload": read(EXAMPLE), "cells": [(0, 0), (1, 0)]})
PLACES = [*paths(WALKER["extensions"][FLOWLAB], f"extensions/{FLOWLAB}")][1:]
JUNK = [
    None,
    True,
    -1,
    0,
    1,
    5.0,
    0.5,
    1e308,
    10**30,
    "",
    "1",
    "1o0",
    "2i9",
    [],
    [[]],
    {},
    {"a": 1},
]


@settings(max_examples=250)
@given(st.sampled_from(PLACES), st.sampled_from([*JUNK, *KNOWN]))
def test_a_damaged_level_is_refused_with_a_place_or_plays(path, value):
    put(root := copy.deepcopy(WALKER), path, value)
    asset = load(root)
    assert all(each.location.startswith(f"/extensions/{FLOWLAB}") for each in asset.diagnostics)
    if not asset.errors:
        player = fg.Player(asset)
        player.key_down("ArrowRight")
        player.select(0)
        assert not tick(player, 3).stopped
