"""The JsonPointerParser block, on a glTF scene."""

import json
import shutil

import babylon
import flowgraph_core as fg
import pytest
from flowgraph_core.scene_usage import used
from support.editor_graphs import Graph, coordinator, integer, mesh, rich, save
from support.graphs import load_any, logged, tick
from support.scenes import quad

BASE = "/materials/0/pbrMetallicRoughness/baseColorFactor"


def scene():
    b = fg.Builder()
    shape = quad(b, {"name": "Paint", "emissiveFactor": [0.25, 0.5, 0.75]})
    b.add("nodes", {"name": "A", "translation": [1, 2, 3], "mesh": shape, "children": [1]})
    b.add("nodes", {"name": "B", "translation": [4, 5, 6], "rotation": [0, 0.6, 0, 0.8]})
    return b.json()


def on_scene(g):
    root = scene()
    root["extensions"] = {"BABYLON_flow_graph": {"flowGraph": coordinator(g)}}
    return load_any(root)


def parser(g, pointer, config=(), **inputs):
    return g.add("JsonPointerParser", {"jsonPointer": pointer, **dict(config)}, **inputs)


def read(g, found):
    where = {"object": found["object"], "propertyName": found["propertyName"]}
    return g.add("GetProperty", customGetFunction=found["getFunction"], **where)


def write(g, found, value):
    where = {"object": found["object"], "propertyName": found["propertyName"]}
    return g.add("SetProperty", customSetFunction=found["setFunction"], value=value, **where)


def reading():
    g, steps = Graph(), []
    for name, pointer, inputs in [
        ("moved", "/nodes/0/translation", {}),
        ("turned", "/nodes/[i]/rotation", {"i": integer(1)}),
        ("by number", "/nodes/{i}/translation", {"i": 1}),
        ("by reference", "/nodes/{i}/translation", {"i": "/nodes/1"}),
        ("unset", "/nodes/{i}/scale", {}),
        ("glow", "/materials/0/emissiveFactor", {}),
        ("base", BASE, {}),
    ]:
        found = parser(g, pointer, **inputs)
        steps += [g.set(f"{name} {k}", found[k]) for k in ("value", "isValid", "object")]
        steps.append(g.set(f"{name} got", read(g, found)))
    steps.append(g.set("name", parser(g, "/nodes/1/rotation")["propertyName"]))
    for name, pointer in (("absent", "/nodes/7/scale"), ("unknown", "/nodes/0/size")):
        steps.append(g.set(name, parser(g, pointer)["isValid"]))
    steps.append(g.set("negative", parser(g, "/nodes/[i]/scale", i=integer(-1))["isValid"]))
    g.on("SceneReady", *steps)
    return g


def writing():
    g, steps = Graph(failed=False), []
    for name, pointer, value in [
        ("moved", "/nodes/1/translation", rich("Vector3", 7, 8, 9)),
        ("turned", "/nodes/0/rotation", rich("Quaternion", 0.6, 0, 0, 0.8)),
        ("base", BASE, rich("Vector4", 0.5, 0.25, 0.125, 0.75)),
        ("rough", "/materials/0/pbrMetallicRoughness/roughnessFactor", 0.5),
    ]:
        steps += [write(g, parser(g, pointer), value), g.set(name, parser(g, pointer))]
    steps.append(g.set("position", g.read(mesh("B", "TransformNode"), "position")))
    steps.append(g.set("world", parser(g, "/nodes/1/globalMatrix")))
    steps.append(write(g, parser(g, "/nodes/7/scale"), 1).to(error=g.set("failed", True)))
    g.on("SceneReady", *steps)
    return g


def animating():
    g = Graph(done=False, at=0)
    found = parser(g, "/nodes/0/translation")
    keys = g.add(
        "Interpolation",
        {"animationType": "Vector3"},
        value_0=found,
        value_1=rich("Vector3", 7, 2, 3),
        duration_1=0.1,
        customBuildAnimation=found["generateAnimationsFunction"],
    )
    play = g.add("PlayAnimation", animation=keys["animation"], object=found["object"])
    g.on("SceneReady", play.to(done=g.set("done", True)))
    g.on("SceneTick", g.set("at", read(g, parser(g, "/nodes/0/translation"))))
    return g


def variables(player):
    names = player.scene.names

    def plain(value):
        is_object = isinstance(value, str) and value.startswith("/")
        return names[value.rpartition("/")[0]][int(value[-1])] if is_object else value

    return {v.name: plain(x) for v, x in zip(player.graph.variables, player.variables, strict=True)}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_pointers_are_read_written_and_animated_as_in_babylon():
    graphs = [reading(), writing(), animating()]
    jobs = [{"graph": coordinator(g), "gltf": scene(), "frames": 9} for g in graphs]
    for g, result in zip(graphs, babylon.play_on_gltf(jobs), strict=True):
        player = fg.Player(on_scene(g))
        player.start()
        assert "error" not in result, result["error"]
        for frame, expected in enumerate(result["variables"]):
            if frame in (0, 9):
                wanted = {name: pytest.approx(x, abs=1e-5) for name, x in expected.items()}
                assert variables(player) == wanted
            player.tick()


def test_a_write_stops_an_animation_of_the_same_property_by_either_name():
    g = animating()
    g.on("KeyDown", g.write(mesh("A"), "position", rich("Vector3", 0, 0, 0)))
    player = tick(fg.Player(on_scene(g)), 4)
    assert player.get("/nodes/0/translation") == pytest.approx((4, 2, 3), abs=1e-5)
    player.key_down("KeyA")
    assert tick(player, 9).get("/nodes/0/translation") == (0, 0, 0)


@pytest.mark.parametrize(
    ("pointer", "config", "value"),
    [
        ("/nodes/0/scale", {}, 2),
        ("/nodes/0/scale", {"valueType": "Vector4"}, rich("Vector3", 2, 2, 2)),
        ("/nodes/0/globalMatrix", {}, rich("Matrix", *range(16))),
    ],
)
def test_a_write_that_does_not_fit_fires_error(pointer, config, value):
    g = Graph()
    g.on("SceneReady", write(g, parser(g, pointer, config), value).to(error=g.log("failed")))
    player = tick(fg.Player(on_scene(g)))
    assert logged(player) == ["failed"] and player.get("/nodes/0/scale") == (1, 1, 1)


def test_the_block_needs_a_gltf_scene_and_says_what_it_uses(tmp_path):
    g = Graph(i=1)
    g.on("SceneReady", write(g, parser(g, "/nodes/[i]/weights/0", i=g.get("i")), 1))
    g.on("SceneReady", g.log(parser(g, "/nodes/9/scale")))
    path, model = save(tmp_path / "g.json", g), tmp_path / "scene.gltf"
    assert all("needs a glTF scene" in each.message for each in fg.load(path).errors)
    model.write_text(json.dumps(scene()))
    asset = fg.load(path, scene=model)
    assert [each.code for each in asset.diagnostics] == ["unknown-property"]
    writes = used(asset.graph(), "writes")
    assert "/nodes/*/weights/0" in writes and "/nodes/9/scale" not in writes
