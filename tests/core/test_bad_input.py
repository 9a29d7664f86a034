"""What the commands make of files that are damaged, too large, or never done."""

import json
import os
import struct
from functools import reduce
from xml.etree.ElementTree import fromstring

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder, limits
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.check.reports import REPORTS
from flowgraph_core.cli import main
from flowgraph_core.formats.babylon import limits as babylon_limits
from flowgraph_core.formats.flowlab import limits as flowlab_limits
from flowgraph_core.formats.gltf.read_only_properties import value_at
from flowgraph_core.json_text import parse_json
from make_example import EXAMPLE
from support import flowlab
from support.editor_graphs import Graph, coordinator, mesh, walker
from support.graphs import load, logged, on_start

GLTF = {"asset": {"version": "2.0"}}
WIDE = {name: {} for name in range(101)}
HOSTILE = "<script>]]>&[a](b){0}\x1b\ufffe"


@pytest.fixture
def save(tmp_path):
    def save(content, name="a.json"):
        data = content if isinstance(content, bytes) else json.dumps(content, indent=1).encode()
        (tmp_path / name).write_bytes(data)
        return str(tmp_path / name)

    return save


@pytest.fixture
def small(monkeypatch):
    """The same limits, sooner."""
    for name in ("SCENE_ITEMS", "GRAPHS", "GRAPH_NODES", "ANIMATIONS", "STAND_INS"):
        monkeypatch.setattr(limits, name, 60 if name == "SCENE_ITEMS" else 50)
    for name in ("ACTIVATIONS_PER_FRAME", "QUEUED_EVENTS", "PENDING_DELAYS"):
        monkeypatch.setattr(limits, name, 20_000 if name == "ACTIVATIONS_PER_FRAME" else 2000)
    monkeypatch.setattr(babylon_limits, "BLOCKS", 5000)
    monkeypatch.setattr(babylon_limits, "SOCKETS", 5000)
    monkeypatch.setattr(flowlab_limits, "LINKS", 50)
    monkeypatch.setattr(flowlab_limits, "ALL_PORTS", 500)


def graphs(*each):
    return GLTF | {"extensions": {"KHR_interactivity": {"graphs": each}}}


def started(**root):
    b = Builder()
    on_start(b, b.log("x"))
    return b.json() | root


def animated(keys, animations=1, channels=1):
    """Its keys are all zero, and take no room in the file."""
    accessors = [{"componentType": 5126, "count": keys, "type": t} for t in ("SCALAR", "VEC3")]
    channel = {"sampler": 0, "target": {"node": 0, "path": "scale"}}
    clip = {"samplers": [{"input": 0, "output": 1}], "channels": [channel] * channels}
    return started(nodes=[{}], accessors=accessors, animations=[clip] * animations)


def payload(**body):
    return {"data": {"behavior": body}}


def blocks(name, config, count=1, contexts=1):
    block = {"className": f"FlowGraph{name}Block", "config": config}
    return {"allBlocks": [block] * count, "executionContexts": [{}] * contexts}


def nested(depth):
    return reduce(lambda inner, _: [inner], range(depth), 0)


FILES = {
    "empty": (b"", "The file is empty"),
    "picture": (b"\x89PNG\r\n\x1a\n", "neither GLB nor JSON"),
    "cut Babylon": (json.dumps(coordinator(walker())).encode()[:999], "line 1 column"),
    "cut Flowlab": (b'{"data": {"behavior": {"nodes": [', "line 1 column 34"),
    "false chunk": (struct.pack("<4sIII4s", b"glTF", 2, 20, 2**32 - 1, b"JSON"), "past the end"),
    "deep": (started(extras=nested(200)), "nested more than 200"),
    "cycle": (GLTF | {"nodes": [{"children": [1]}, {"children": [0]}]}, "form a loop"),
    "no buffer": (started(buffers=[{"uri": "gone.bin"}]), "no such file"),
    "no chunk": (started(buffers=[{"byteLength": 4}]), "buffer 0 cannot be read: it has no URI"),
    "cut buffer": (started(buffers=[{"uri": "a.json", "byteLength": 9999}]), "is cut short"),
    "far buffer": (started(buffers=[{"uri": "..\\a.bin"}]), "the asset's own folder"),
    "scene": (GLTF | {"materials": [{}] * 61}, "more than 60 items"),
    "animations": (animated(1, 51), "more than 50 animations"),
    "graphs": (graphs(*[{}] * 51), "more than 50 graphs"),
    "variables": (graphs({"variables": [{}] * 51}), "more than 50 variables"),
    "event": (graphs({"events": [{"values": WIDE}]}), "than 100 values"),
}
UNPLAYABLE = {
    "keys": (animated(2**31 - 1), "50,000,000 numbers"),
    "shared keys": (animated(100_000, 50), "50,000,000 numbers"),
    "shared values": (animated(100_000, 1, 50), "50,000,000 numbers"),
    "Babylon graphs": ({"_flowGraphs": [{}] * 51}, "more than 50 graphs"),
    "contexts": (blocks("Context", {}, 80, 80), "more than 5,000 blocks"),
    "sockets": (blocks("Sequence", {"outputSignalCount": 1000}, 6), "5,000 sockets"),
    "count": (blocks("Sequence", {"outputSignalCount": 1e9}), "a count up to 1,000"),
    "value": (blocks("Constant", {"value": [[0] * 101] * 99}), "more than 10,000 items"),
    "Babylon event": (
        blocks("SendCustomEvent", {"eventData": WIDE}),
        "at most 100 values",
    ),
    "stand-ins": (
        blocks("Constant", {"value": [mesh(str(i), "PBRMaterial") for i in range(51)]}),
        "more than 50 objects",
    ),
    "links": (payload(links=[[0, 0]] * 51), "more than 50 links"),
    "ports": (
        payload(nodes=[{"id": i, "behaviorType": "a", "inputCount": 64} for i in range(8)]),
        "more than 500 ports",
    ),
}


@pytest.mark.parametrize("name", [*FILES, *UNPLAYABLE])
def test_each_command_says_what_is_wrong(name, save, small, capsys, tmp_path):
    content, words = (FILES | UNPLAYABLE)[name]
    path, output = save(content), tmp_path / "out.json"
    for command in [["run"], ["inspect"], *[["upgrade", "-o", str(output)]] * (name in FILES)]:
        assert (main([*command, path]), output.exists()) == (1, False)
        assert words in capsys.readouterr().err
    found = check_file(path, Options())["diagnostics"]
    assert any(words in each["message"] and each["severity"] == "error" for each in found)


@pytest.mark.parametrize("head", [b"", struct.pack("<4sIII4s", b"glTF", 2, 999, 979, b"JSON")])
def test_a_huge_file_is_not_read(head, save, monkeypatch):
    monkeypatch.setattr(limits, "JSON_BYTES", 900)
    with pytest.raises(fg.FlowgraphError, match="more than 900 bytes"):
        fg.load(save(head.ljust(999)))


def test_marks_in_strings_are_neither_depth_nor_values(monkeypatch):
    monkeypatch.setattr(limits, "JSON_VALUES", 5)
    texts = ["[," * 300, "\\", '\\"é{' * 300, "", "]"]
    assert parse_json(json.dumps(texts, ensure_ascii=False)) == texts
    with pytest.raises(fg.FlowgraphError, match="more than 5 values"):
        parse_json(json.dumps([*texts, 0]))


def test_a_path_that_leaves_the_folder_is_not_even_looked_at(save, monkeypatch):
    path, looked, look = save(started(buffers=[{"uri": "../far/a.bin"}])), [], os.path.realpath
    monkeypatch.setattr(os.path, "realpath", lambda at, **_: looked.append(str(at)) or look(at))
    assert fg.load(path).errors and not [each for each in looked if each.endswith("a.bin")]


@pytest.mark.parametrize(
    "root",
    [graphs({"nodes": [{}] * 1500}), {"allBlocks": [{}] * 1500}, payload(links=[[0, 0]] * 1500)],
    ids=["glTF", "Babylon", "Flowlab"],
)
def test_a_flood_of_faults_is_cut_short(root, save):
    found = fg.load(save(root)).diagnostics
    assert "more than 1,000 of these" in found[1000].message and len(found) <= 1002


def test_a_graph_after_a_flood_of_faults_still_plays():
    root = started()
    root["extensions"]["KHR_interactivity"]["graphs"].insert(0, {"nodes": [{}] * 1500})
    player = fg.Player(load(root), graph=1)
    player.start()
    assert logged(player) == ["x"]


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"", "s.json: The file is empty"), ({"version": 1, "seconds": 1e8}, "10,000,000 frames")],
)
def test_a_bad_scenario(content, words, save, capsys):
    assert main(["run", str(EXAMPLE), "--scenario", save(content, "s.json")]) == 1
    assert words in capsys.readouterr().err


def signal_loop(g):
    step = g.set("x", 1)
    return step.to(out=step)


def wide_signal_loop(g):
    step = g.add("Sequence", {"outputSignalCount": 100})
    return step.to(**{f"out_{index}": step for index in range(100)})


def restarting_delay(g):
    delay = g.add("SetDelay", duration=0)
    return delay.to(done=delay)


def breeding_delays(g):
    delays = [g.add("SetDelay", duration=0.01) for _ in range(2)]
    delays[1].to(done=delays)
    return delays[0].to(done=delays)


def nested_loops(g):
    inner = g.add("WhileLoop", condition=True).to(executionFlow=g.set("x", 1))
    return g.add("WhileLoop", condition=True).to(executionFlow=inner)


def many_events(g):
    for index in range(30):
        send = g.add("SendCustomEvent", {"eventId": str((index + 1) % 30)})
        for _ in range(15):
            g.add("ReceiveCustomEvent", {"eventId": str(index)}).to(send)
    return send


ENDLESS = {
    signal_loop: "20,000 flow activations",
    wide_signal_loop: "20,000 flows are waiting",
    restarting_delay: "20,000 flow activations",
    breeding_delays: "delays keep multiplying",
    nested_loops: "Check that the loop ends: node 2",
    many_events: "20,000 flow activations",
}


@pytest.mark.parametrize("make", ENDLESS)
def test_a_babylon_graph_that_is_never_done(make, save, small, capsys):
    g = Graph()
    g.on("SceneReady", make(g))
    assert main(["run", save(coordinator(g))]) == 1
    assert ENDLESS[make] in capsys.readouterr().err


@pytest.mark.parametrize("at_once", [True, False])
def test_a_babylon_event_storm_that_stays_within_the_budget_of_a_frame(at_once, save, capsys):
    g = Graph()
    g.on("SceneTick", many_events(g))
    assert main(["run", save(coordinator(g, dispatchEventsSynchronously=at_once))]) == 1
    assert "more than 10,000 were lost" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["empty", "false chunk", "cycle", "no buffer", "scene", "keys"])
@pytest.mark.parametrize("graph", [coordinator(walker()), payload(nodes=[])])
def test_a_fault_in_a_borrowed_scene_names_that_file(graph, name, save, small, capsys):
    path, scene = save(graph), save((FILES | UNPLAYABLE)[name][0], "room.gltf")
    assert main(["run", path, "--scene", scene]) == 1
    assert capsys.readouterr().err.count(": room.gltf: ") == 1
    found = check_file(path, Options(scene=scene))["diagnostics"]
    assert [each["file"] for each in found if each["severity"] == "error"] == [scene]


def test_gltf_delays_that_breed(save, small, capsys):
    b = Builder()
    event = {"event": b.event(None)}
    send = b.node("event/send", event)
    delay = b.node("flow/setDelay", duration=0.0).to(done=send)
    on_start(b, send)
    b.node("event/receive", event).to(b.sequence(delay, delay))
    assert main(["run", save(b.json())]) == 1
    assert "(flow/setDelay): delays keep multiplying" in capsys.readouterr().err


def test_a_wide_flowlab_loop_stacks_up_no_more_than_the_frame_allows(monkeypatch):
    monkeypatch.setattr(flowlab_limits, "EVALUATIONS_PER_FRAME", 1000)
    sheet, heights = flowlab.Sheet(), []
    number = sheet.number(sheet.add("Once"), 1)
    number >> number["get"]
    for _ in range(200):
        sheet.number(number, 1)
    player = fg.Player(flowlab.level(sheet), trace=lambda _: heights.append(len(stack)))
    stack = player.machine.stack
    player.start()
    assert [each.code for each in player.unhandled] == ["frame-budget"] and max(heights) < 8200


@pytest.mark.parametrize(("trigger", "status"), [("Always", 1), ("Once", 0)])
def test_commands_give_up_on_a_flowlab_loop_that_fills_every_frame(
    trigger, status, save, monkeypatch, capsys
):
    monkeypatch.setattr(flowlab_limits, "EVALUATIONS_PER_FRAME", 2000)
    sheet = flowlab.Sheet()
    a, b = sheet.add("ToNumber"), sheet.add("ToNumber")
    sheet.add(trigger) >> a >> a >> b >> a
    path = save(sheet.payload)
    assert main(["run", path]) == status
    assert capsys.readouterr().err.count("10 frames in a row did not end") == status
    found = check_file(path, Options())["diagnostics"]
    assert [each["code"] for each in found if each["severity"] == "error"] == [
        "work-limit"
    ] * status


def faulty_gltf():
    b = Builder()
    on_start(b, b.pointer("set", "/a", "float", value=1.0), b.log(HOSTILE[:-5]))
    b.variable(f"TestResult_{HOSTILE}", False)
    return b.json()


def faulty_babylon():
    g = Graph()
    g.on("SceneReady", g.write(mesh("a"), HOSTILE, 1))
    return coordinator(g)


def faulty_flowlab():
    sheet = flowlab.Sheet()
    sheet.add("Number", startVal=HOSTILE)
    return sheet.payload


@pytest.mark.parametrize("make", [faulty_gltf, faulty_babylon, faulty_flowlab])
def test_reports_lead_to_the_place_and_keep_text_as_text(make, save):
    scenario = {"version": 1, "expect": [{"time": 0, "event": HOSTILE}]}
    save(scenario, "a.scenario.json")
    result = check_file(save(make()), Options())
    sarif, junit, page = ("".join(REPORTS[name]([result])) for name in ("sarif", "junit", "html"))
    (run,) = json.loads(sarif)["runs"]
    for found, entry in zip(result["diagnostics"], run["results"], strict=True):
        is_expected, place = found["code"] == "expectation", entry["locations"][0]
        root, (file, region) = (
            scenario if is_expected else make(),
            place["physicalLocation"].values(),
        )
        assert file["uri"].endswith("/a.scenario.json" if is_expected else "/a.json")
        owner, _, key = found["location"].rpartition("/")
        value_at(root, owner)[int(key) if key.isdecimal() else key] = "HERE"
        assert "HERE" in json.dumps(root, indent=1).splitlines()[region["startLine"] - 1]
    assert "\\[a\\](b){{0}}" in run["results"][-1]["message"]["text"]
    assert "<script>]]>&" in fromstring(junit).find(".//failure").text
    assert "&lt;script&gt;" in page and "<script" not in page
