"""A graph's JSON without a scene is taken wherever a file is; formats keep their scenes apart."""

import json

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.check.files import find_files
from flowgraph_core.cli import main
from support import corpus, scenes
from support.graphs import graph_of, on_start, tick

SHAPES = {
    "": lambda graph: graph,
    "/graphs/0": lambda graph: {"graphs": [graph]},
    "/KHR_interactivity/graphs/0": lambda graph: {"KHR_interactivity": {"graphs": [graph]}},
    "/extensions/KHR_interactivity/graphs/0": lambda graph: {
        "extensions": {"KHR_interactivity": {"graphs": [graph]}}
    },
}
VISIBLE = "/nodes/1/extensions/KHR_node_visibility/visible"
EMPTY_BABYLON = {"flowGraph": {"_flowGraphs": [{"allBlocks": [], "executionContexts": []}]}}


def saved(path, content):
    path.write_text(json.dumps(content))
    return path


def switch():
    """A click on node 0 hides node 1, and counts."""
    b = Builder()
    clicks = b.variable("clicks", 0)
    count = b.set(clicks, b.math("add", b.get(clicks), 1))
    b.node("event/onSelect", {"nodeIndex": 0}).to(b.assign(VISIBLE, False), count)
    return graph_of(b.json())


@pytest.mark.parametrize("location", SHAPES)
@pytest.mark.parametrize("has_scene", [False, True])
def test_it_plays_and_checks(tmp_path, location, has_scene):
    path = saved(tmp_path / "graph.json", SHAPES[location](switch()))
    scene = scenes.named("Button", "Lamp").save(tmp_path / "room.glb") if has_scene else None
    player = fg.Player(fg.load(path, strict=True, scene=scene))
    player.select("Button" if has_scene else 0)
    assert (player.variables["clicks"], player.get(VISIBLE)) == (1, False)
    result = check_file(str(path), Options(scene=scene and str(scene)))
    assert result["diagnostics"] == [] and result["exercised"][0]["covered"] == 5
    assert str(path) in find_files([str(tmp_path)])
    for command in ("run", "inspect"):
        assert main([command, str(path), *(["--scene", str(scene)] if scene else [])]) == 0


@pytest.mark.parametrize("location", SHAPES)
def test_findings_point_into_the_file_that_has_them(tmp_path, location):
    b = Builder()
    on_start(b, b.pointer("set", "/nodes/0/scale", "float", value=1.0))
    graph = graph_of(b.json()) | {"events": []}
    path = saved(tmp_path / "graph.json", SHAPES[location](graph))
    room = scenes.named("Door").json() | {"buffers": [{"uri": "absent.bin", "byteLength": 4}]}
    scene = str(saved(tmp_path / "room.gltf", room))
    found = check_file(str(path), Options(scene=scene))["diagnostics"]
    assert [(each["code"], each["location"], each.get("file")) for each in found] == [
        ("repair-empty", f"{location}/events", None),
        ("buffer", "/buffers/0", scene),
        ("pointer-type", f"{location}/nodes/1/configuration/pointer", None),
        ("unhandled-err", f"{location}/nodes/1", None),
    ]
    assert found[2]["objects"] == [{"pointer": "/nodes/0", "name": "Door"}]


@pytest.mark.parametrize(
    ("pointer", "value"),
    [
        ("/nodes/3/weights/2", 0.5),
        ("/materials/1/extensions/KHR_materials_ior/ior", 1.2),
        ("/materials/0/normalTexture/extensions/KHR_texture_transform/offset", (0.5, 0.5)),
        ("/extensions/KHR_lights_punctual/lights/1/spot/innerConeAngle", 0.1),
    ],
)
def test_stand_ins_have_the_properties_that_the_graph_names(tmp_path, pointer, value):
    b = Builder()
    on_start(b, b.assign(pointer, value))
    path = saved(tmp_path / "graph.json", graph_of(b.json()))
    assert tick(fg.Player(fg.load(path))).get(pointer) == value
    assert check_file(str(path), Options())["diagnostics"] == []


@pytest.mark.parametrize("location", SHAPES)
def test_upgrade_keeps_the_shape_of_the_file(tmp_path, location):
    old = saved(tmp_path / "old.json", SHAPES[location](switch() | {"events": []}))
    assert main(["upgrade", str(old), "-o", str(tmp_path / "new.json")]) == 0
    assert json.loads((tmp_path / "new.json").read_text()) == SHAPES[location](switch())


def test_upgrade_needs_the_scene_for_a_computed_animation(tmp_path, capsys):
    b = Builder()
    index = b.get(b.variable("which", 1))
    on_start(b, b.node("animation/start", animation=index, startTime=0.0, endTime=1.0, speed=1.0))
    old, new = saved(tmp_path / "old.json", graph_of(b.json())), tmp_path / "new.json"
    assert main(["upgrade", str(old), "-o", str(new)]) == 1 and not new.exists()
    assert "--scene" in capsys.readouterr().err
    room = scenes.named("Door")
    for height in (1.0, 2.0):
        room.animation("/nodes/0/translation", [0.0, 1.0], [(0.0, 0.0, 0.0), (0.0, height, 0.0)])
    scene = room.save(tmp_path / "room.glb")
    assert main(["upgrade", str(old), "-o", str(new), "--scene", str(scene)]) == 0
    player = tick(fg.Player(fg.load(new, strict=True, scene=scene)), 70)
    assert player.get("/nodes/0/translation") == (0, 2, 0)


def test_other_json_is_not_taken_for_a_graph(tmp_path):
    saved(tmp_path / "elements.json", {"modules": [{"declarations": [{"kind": "class"}]}]})
    assert find_files([str(tmp_path)]) == []
    draft = saved(tmp_path / "draft.json", {"nodes": [{"type": "lifecycle/onStart"}]})
    assert [each.code for each in fg.load(draft).errors] == ["draft-2024"]


@corpus.needs_corpus
@pytest.mark.parametrize("name", ["doN", "interpolate", "send_and_receive"])
def test_published_graphs_pass_their_own_tests_alone(name):
    tests = check_file(str(corpus.CORPUS / f"ref-dialect/graphs/{name}.json"), Options())["tests"]
    assert tests and all(each["passed"] for each in tests)


@pytest.mark.parametrize(
    "extension",
    [{"BABYLON_flow_graph": EMPTY_BABYLON}, {"FLOWGRAPH_flowlab": {"format": 1, "types": []}}],
)
def test_a_graph_of_another_format_changes_nothing_for_a_gltf_graph(tmp_path, extension):
    unselectable = {"KHR_node_selectability": {"selectable": False}}
    b = Builder(nodes=[{"children": [1], "extensions": unselectable}, {}])
    hit, is_valid = b.variable("hit", False), b.variable("valid", True)
    b.node("event/onSelect", {"nodeIndex": 1}).to(b.set(hit, True))
    on_start(b, b.set(is_valid, b.pointer("get", VISIBLE, "bool")["isValid"]))
    root = b.json() | {"extensionsUsed": ["KHR_interactivity", "KHR_node_selectability"]}
    root["extensions"] |= extension
    asset = fg.load(saved(tmp_path / "mixed.gltf", root))
    player = fg.Player(asset)
    player.select(1)
    assert list(player.variables) == [False, False]
    assert fg.Player(asset, graph=1).get(VISIBLE) is True


def test_repairs_for_a_gltf_graph_change_nothing_for_another_format(tmp_path):
    b = Builder(nodes=[{"matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}])
    on_start(b, b.assign("/nodes/0/scale", (1.0, 1.0, 1.0)))
    root = b.json()
    graph_of(root)["events"] = []
    root["extensions"]["BABYLON_flow_graph"] = EMPTY_BABYLON
    asset = fg.load(saved(tmp_path / "mixed.gltf", root))
    assert "repair-node-matrix" in [each.code for each in asset.diagnostics]
    assert fg.Player(asset, graph=1).get("/nodes/0/matrix") == tuple(b.root["nodes"][0]["matrix"])


def test_a_scene_file_lends_none_of_its_own_graphs(tmp_path):
    room = scenes.named("Button", "Lamp").json()
    room["extensions"] = {"BABYLON_flow_graph": EMPTY_BABYLON}
    scene = saved(tmp_path / "room.gltf", room)
    for path in (saved(tmp_path / "graph.json", switch()), "examples/walker.flowlab.json"):
        [graph] = fg.load(path, scene=scene).graphs
        assert graph.nodes
