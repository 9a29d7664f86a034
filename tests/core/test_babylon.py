"""Editor files: reading, scenes, sounds, and the tools around a run."""

import base64
import io
import json
import wave

import flowgraph_core as fg
import pytest
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.cli import main
from flowgraph_core.scenario import write_scenario
from flowgraph_core.view.names import Names
from flowgraph_core.view.outline import Outline, Page
from flowgraph_core.view.saved_layouts import SavedLayoutOutline
from hypothesis import given
from hypothesis import strategies as st
from support.editor_graphs import Graph, coordinator, mesh, rich, save, walker
from support.graphs import logged, tick


@pytest.fixture
def read(tmp_path):
    return lambda *graphs, scene=None, **more: fg.load(
        save(tmp_path / "g.json", *graphs, **more), scene=scene
    )


def started(asset, kind=fg.Player):
    player = kind(asset)
    player.start()
    return player


def wav(seconds):
    with wave.open(data := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(int(8000 * seconds)))
    return data.getvalue()


def test_signals_may_loop_through_a_delay(read):
    g = Graph()
    delay = g.add("SetDelay", duration=0.1)
    g.on("SceneReady", delay.to(done=[g.log("beat"), delay]))
    assert logged(tick(started(read(g)), 30)) == ["beat"] * 5


def test_an_endless_loop_of_signals_is_stopped(read):
    g = Graph()
    flip = g.add("FlipFlop")
    g.on("SceneReady", flip.to(onOn=flip, onOff=flip))
    assert started(read(g)).stopped.location == "/_flowGraphs/0/allBlocks/0"


def test_a_file_as_the_scene_has_its_own_values_in_a_mirrored_world(read, tmp_path):
    scene = fg.Builder(nodes=[{"name": "a", "translation": [1, 2, 3]}]).save(tmp_path / "s.glb")
    g = Graph()
    by_name = {"name": "a", "className": "Mesh"}
    g.on(
        "SceneReady",
        g.log(g.read(by_name, "position")),
        g.log(g.read(mesh("a"), "absolutePosition")),
        g.write(mesh("b"), "position.x", 1),
    )
    asset = read(g, scene=scene)
    assert [(each.code, '"b"' in each.message) for each in asset.diagnostics] == [
        ("unknown-object", True)
    ]
    player = started(asset)
    assert logged(player) == ["{X: 1 Y: 2 Z: 3}", "{X: -1 Y: 2 Z: 3}"]
    assert [each.code for each in player.unhandled] == ["unhandled-err"]


def test_objects_that_share_an_id_get_a_stand_in_each(read):
    g = Graph()
    twins = [mesh("tree") | {"uniqueId": id_} for id_ in (7, 9)]
    g.on("SceneReady", *(g.write(each, "position.y", each["uniqueId"]) for each in twins))
    player = started(read(g, referenceProvenance=[[9, {"idIndex": 1}], [7, {"idIndex": 0}]]))
    assert [player.get(f"/nodes/{i}/translation")[1] for i in (0, 1)] == [7, 9]


@given(
    st.lists(
        st.sampled_from(
            [
                "__class__",
                "__dict__",
                "position",
                "x",
                "material",
                "real",
                "count",
                "",
                "0",
                "parent",
            ]
        ),
        min_size=1,
        max_size=4,
    )
)
def test_a_path_reaches_only_what_is_listed(tmp_path_factory, keys):
    g, path = Graph(), ".".join(keys)
    for owner in (mesh("a"), rich("Vector3", 1, 2, 3), 4):
        g.on("SceneReady", g.log(g.read(owner, path)), g.write(owner, path, 1))
    lines = logged(started(fg.load(save(tmp_path_factory.getbasetemp() / "p.json", g))))
    assert set(lines) <= {"undefined", "{X: 0 Y: 0 Z: 0}", "0", "1", "a material"}


def test_a_property_that_is_not_offered_is_reported(read):
    g = Graph()
    g.on("SceneReady", g.write(mesh("a"), "billboardMode", 7), g.write(mesh("a"), "name", "b"))
    found = [
        (each.code, each.location[-1], each.message.rpartition("which ")[2])
        for each in read(g).diagnostics
    ]
    assert found == [
        ("unknown-property", "0", '"a" does not offer.'),
        ("unknown-property", "1", "is read-only."),
    ]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda blocks: blocks[0].update(className="Mine"), '"Graph 0" (Mine) cannot run'),
        (lambda blocks: blocks[0]["dataInputs"][0].update(name="nope"), 'no socket "nope"'),
        (lambda blocks: blocks[1]["dataInputs"][0].update(connectedPointIds=["x"]), 'leads to "x"'),
        (
            lambda blocks: blocks[0]["dataInputs"][0].update(defaultValue=rich("Vector3", 1)),
            "3 numbers",
        ),
    ],
)
def test_a_damaged_block_is_refused_with_its_place(tmp_path, damage, said):
    root = coordinator(walker())
    damage(root["_flowGraphs"][0]["allBlocks"])
    (tmp_path / "g.json").write_text(json.dumps(root))
    (fault,) = fg.load(tmp_path / "g.json").errors
    assert said in fault.message and fault.location.startswith("/_flowGraphs/0/allBlocks/")


def test_sounds_play_pause_and_end(read, tmp_path):
    (tmp_path / "a b.wav").write_bytes(wav(0.1))
    embedded = f"data:audio/wav;base64,{base64.b64encode(wav(0.5)).decode()}"
    urls = {"short": "a%20b.wav", "long": embedded, "far": "https://example.invalid/a.wav"}
    g = Graph()
    volume = g.add("GetSoundVolume", sound="long")
    g.on(
        "SceneReady",
        *(g.add("PlaySound", sound=name) for name in ("short", "long")),
        g.add("SetSoundVolume", sound="long", volume=0.25),
        g.log(volume),
    )
    for name in ("short", "long"):
        g.on("SoundEnded", g.log(name), g.log(g.add("IsSoundPlaying", sound="long")), sound=name)
    g.on("KeyDown", g.add("PauseSound", sound="long"), key="KeyP")
    g.on(
        "KeyDown",
        g.add("StopSound", sound="long"),
        g.add("StopSound", sound="none").to(error=g.log("no such")),
        key="KeyS",
    )
    asset = read(g, soundAssets=[{"name": name, "url": url} for name, url in urls.items()])
    assert [(each.code, '"far"' in each.message) for each in asset.diagnostics] == [
        ("silent-sound", True)
    ]
    player = started(asset)
    assert list(map(str, player.outbox.drain())) == [
        "sound short: play",
        "sound long: play",
        "sound long: volume",
        "0.25",
    ]
    assert logged(tick(player, 6)) == ["short", "true"]
    player.key_down("KeyP")
    assert logged(tick(player, 60)) == []
    player.key_down("KeyP")
    assert logged(tick(player, 23)) == [] and logged(tick(player)) == ["long", "false"]
    player = started(asset)
    player.key_down("KeyS")
    assert logged(tick(player))[1:] == ["no such", "long", "false"]


def test_a_run_with_keys_and_touches_replays_from_its_scenario(read, tmp_path, capsys):
    g = walker()
    down = g.add("PointerDownEvent")
    down.to(g.write(mesh("Cube"), "position.y", g.read(down["pickedPoint"], "y")))
    player = started(read(g))
    assert (
        player.wants("key", "KeyD"),
        player.wants("key", "KeyG"),
        player.wants("press", None),
    ) == (True, False, True)
    player.key_down("KeyD", modifiers=["shift"])
    tick(player, 10).key_up("KeyD")
    player.press("Cube", (0, 2, 0))
    player.key_down("KeyW", "ц")
    tick(player)
    (tmp_path / "s.json").write_text(write_scenario(player))
    assert main(["run", str(tmp_path / "g.json"), "--scenario", str(tmp_path / "s.json")]) == 0
    assert player.get("/nodes/0/translation") == pytest.approx((0.5, 2, 1))
    assert ", 2, 1)" in capsys.readouterr().out


def test_check_presses_the_keys_and_finds_graphs_in_a_folder(tmp_path, capsys):
    g = Graph()
    g.on(
        "KeyUp",
        g.write(mesh("a"), "position", g.add("CombineVector3", input_0=g.add("NaN"))),
        key="KeyN",
    )
    result = check_file(str(save(tmp_path / "g.json", g)), Options())
    assert [(each["code"], each["location"]) for each in result["diagnostics"]] == [
        ("nan-written", "/_flowGraphs/0/allBlocks/2")
    ]
    (tmp_path / "other.json").write_text("{}")
    assert main(["check", str(tmp_path), "--format", "json"]) == 0
    assert [each["path"][-6:] for each in json.loads(capsys.readouterr().out)["files"]] == [
        "g.json"
    ]


def test_the_debugger_stops_within_a_synchronous_event_of_another_graph(read):
    sender, receiver = Graph("A"), Graph("B", seen=0)
    data = {"eventId": "e", "eventData": {"n": {"type": "number"}}}
    sender.on("SceneTick", sender.add("SendCustomEvent", data, n=7), sender.log("after"))
    got = receiver.add("ReceiveCustomEvent", data)
    got.to(receiver.set("seen", got["n"]))
    debugger = started(read(sender, receiver), fg.Debugger)
    debugger.break_on(fg.AtNode(4, "value.x > 1 or value == 7"))
    debugger.tick()
    assert debugger.pause.stack == (4, 3, 0, 2) and debugger.variables["seen"] == 0
    debugger.step_into()
    assert (
        debugger.pause.node == 1 and "Set Variable: seen) of B" in debugger.last_write("seen").text
    )


def test_a_click_is_explained(read):
    g = Graph(clicks=0, other=mesh("b"))
    g.on("MeshPick", g.set("clicks", 1), asset=mesh("a"))
    player = started(read(g))
    assert "set clicks to 1" in fg.explain_click(player, "a")[-1].text
    assert "no pick handler" in fg.explain_click(player, "b")[0].text


def test_pages_keep_the_editors_places_and_draw_a_fan_out_as_links(tmp_path):
    g = Graph()
    g.add("SceneReadyEvent").to(out=[g.log("a"), g.log("b")])
    root = coordinator(g)
    for has_places in (False, True):
        places = [{"blockId": f"Graph {i}", "x": 300 * i, "y": 80} for i in range(3)]
        frames = [{"name": "Logs", "x": 250, "y": 0, "width": 900, "height": 300}]
        root["_flowGraphs"][0]["editorData"] = {"locations": places * has_places, "frames": frames}
        (tmp_path / "g.json").write_text(json.dumps(root))
        asset = fg.load(tmp_path / "g.json")
        graph = asset.graph()
        outline = (SavedLayoutOutline if graph.saved_layouts else Outline)(
            graph, Names(graph, asset.scene)
        )
        (handler,) = outline.handlers
        cards, wires, boxes = outline.lay_out(Page(handler))
        assert [(each.source.node, each.target.node) for each in wires] == [(0, 1), (0, 2)]
    assert [(card.x, card.y) for card in cards.values()] == [(0, 100), (300, 100), (600, 100)]
    assert [(each.label, each.nodes) for each in boxes] == [("Logs", (1, 2))]
