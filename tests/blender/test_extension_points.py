"""The verbose log, JSON pointers in Babylon.js graphs, and further kinds of custom operation."""

import json

import bpy
import flowgraph_core as fg
import pytest
from support import debugging, inside
from support.authoring import add, behaviour, cube, export, faults, link, ops, socket
from support.debugging import look
from support.editor_graphs import Graph, coordinator, mesh, rich, save
from support.inside import bring_in, module, step
from support.scenes import named


def log(kind):
    lines = module("playback.current_session").state.last.log
    return [line.effect for line in lines if isinstance(line.effect, kind)]


@pytest.fixture(autouse=True)
def operations():
    @fg.event_operation(
        "more/every", outputs={"count": "int"}, config={"frames": 2, "share": 0.5}, on="tick"
    )
    def every(running, frames, share):
        running.memory = (running.memory or 0) + 1
        running.output("count", running.memory)
        return running.memory % frames == 0

    @fg.flow_operation(
        "more/say",
        {"text": "string", "thing": "any"},
        signals=["mute"],
        config={"ending": "."},
        defaults={"text": "Count"},
    )
    def say(running, text, thing, ending):
        running.effect(said.append, f"{text} {thing}{ending}")

    said = []
    yield said
    fg.unregister_operations("more")
    debugging.reset_settings()


def calls(player):
    return [each.arguments[0] for each in player.outbox.drain() if isinstance(each, fg.Call)]


def test_a_custom_event_plays_exports_and_comes_back_as_nodes(operations, tmp_path):
    tree = behaviour(cube("Box"))
    event = add(tree, "more/every", frames=3)
    say = add(tree, "more/say", ending="!", types="thing: int")
    link(event, "out", say, "in")
    link(event, "count", say, "thing")
    assert faults(tree) == {} and socket(say.inputs, "mute")
    step(5)
    socket(say.inputs, "text").string = "Now"
    step(3)
    ops.stop()
    assert operations == ["Count 3!", "Now 6!"]
    assert calls(export(tmp_path, 3)) == ["Now 3!"]
    inside.reset()
    bring_in(tmp_path / "out.glb")
    ops.open_editor()
    say = next(each for each in look().nodes if each.definition.id == "more/say")
    socket(say.inputs, "text").string = "Again"
    look()
    assert calls(export(tmp_path, 3)) == ["Again 3!"]


def test_a_custom_event_hears_a_click_until_its_node_is_deleted(operations):
    fg.event_operation("more/onClick", on="select")(
        lambda running: running.effect(operations.append, running.target)
    )
    tree = behaviour(cube("Box"))
    event = add(tree, "more/onClick")
    link(event, "out", add(tree, "pointer/set"), "in")
    link(add(tree, "artist/onStart"), 0, add(tree, "pointer/set"), "in")
    step()
    ops.click(origin=(0, 0, 50))
    tree.nodes.remove(event)
    step()
    ops.click(origin=(0, 0, 50))
    assert operations == ["/nodes/0"]


def test_a_custom_event_scrubs():
    tree = behaviour(box := cube("Box"))
    move = add(tree, "pointer/set")
    place = add(tree, "math/combine3")
    event, number = add(tree, "more/every"), add(tree, "type/intToFloat")
    link(event, "out", move, "in")
    link(event, "count", number, 0)
    link(number, 0, place, 0)
    link(place, 0, move, "value")
    scene, seen = inside.follow(), []
    for frame in (9, 3, 6):
        scene.frame_set(frame)
        seen.append(box.location.x)
    assert seen == [8, 2, 6]


def test_the_verbose_log_follows_the_file_and_the_switch(tmp_path):
    g, settings = Graph(n=0), bpy.context.window_manager.flowgraph
    g.on("SceneTick", g.set("n", 1))
    g.contexts.append({"name": "loud", "enableLogging": True})
    ops.attach_graph(filepath=str(save(tmp_path / "g.json", g)))
    step(2)
    assert {each.context for each in log(fg.Action)} == {"loud"}
    debugging.attach()
    for choice, added in (("ON", 4), ("OFF", 0), ("FILE", 2)):
        before, settings.verbose = len(log(fg.Action)), choice
        step()
        assert len(log(fg.Action)) == before + added
    ops.stop()
    settings.verbose = "ON"
    scene = inside.follow(3)
    scene.frame_set(1)
    scene.frame_set(3)
    assert len(log(fg.Action)) == 12


def test_a_json_pointer_moves_an_imported_object_beside_a_refused_graph(tmp_path):
    g, refused, root = Graph("good"), Graph("bad"), named("Box").json()
    found = g.add("JsonPointerParser", {"jsonPointer": "/nodes/0/translation"})
    place = rich("Vector3", 1, 2, 3)
    g.on("SceneReady", g.add("SetProperty", customSetFunction=found["setFunction"], value=place))
    refused.add("CodeExecution")
    root["extensions"] = {"BABYLON_flow_graph": {"flowGraph": coordinator(refused, g)}}
    (path := tmp_path / "a.gltf").write_text(json.dumps(root))
    bring_in(path)
    step()
    assert bpy.data.objects["Box"].location[:] == (1, -3, 2)
    ops.stop()
    assert bpy.data.objects["Box"].location[:] == (0, 0, 0)


@pytest.mark.parametrize("used", [[], ["KHR_node_visibility"]])
def test_visibility_is_inherited_where_babylons_loader_has_it_so(tmp_path, used):
    g, root = Graph(), named("Box", "Lid").json()
    root["nodes"][0]["children"], root["scenes"][0]["nodes"] = [1], [0]
    g.on("SceneReady", g.write(mesh("Box"), "isVisible", False))
    root["extensions"] = {"BABYLON_flow_graph": {"flowGraph": coordinator(g)}}
    root["extensionsUsed"] = ["BABYLON_flow_graph", *used]
    (path := tmp_path / "a.gltf").write_text(json.dumps(root))
    bring_in(path)
    step()
    assert [bpy.data.objects[each].hide_render for each in ("Box", "Lid")] == [True, bool(used)]


def test_the_editor_shows_a_graph_with_a_data_cycle(tmp_path):
    g = Graph()
    first = g.add("Add", a=1, b=2)
    second = g.add("Add", a=first, b=10)
    second.point("dataInputs", "a")["defaultValue"] = 100
    back = second.point("dataOutputs", "value")["uniqueId"]
    first.point("dataInputs", "a")["connectedPointIds"].append(back)
    g.on("SceneReady", g.log(first), g.log(second))
    ops.attach_graph(filepath=str(save(tmp_path / "g.json", g)))
    debugging.attach()
    step()
    assert [each.text for each in log(fg.LogLine)] == ["112", "13"]
    assert {"0", "1"} <= set(look().nodes.keys())
