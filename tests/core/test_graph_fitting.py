"""A graph that is fitted to a file sees its own indices, space and units."""

import json
import math
from copy import deepcopy
from random import Random

import babylon
import flowgraph_core as fg
import pytest
from flowgraph_core import Builder, Typed
from flowgraph_core.formats.gltf.builder import LINEAR
from flowgraph_core.formats.gltf.exporting.graph_fitting import GraphFit, fit_graph
from flowgraph_core.formats.gltf.references import LIGHTS
from support.graphs import graph_of, load, logged, on_start, play, tick

CAMERA = "/extensions/KHR_interactivity/activeCamera"
HALF = math.sqrt(0.5)
SPACE = {"translation": [10, 0, 0], "rotation": [0, HALF, 0, HALF], "scale": [2, 2, 2]}


def fitted(b, fit, **file):
    """The builder's graph, fitted, in a file with other top-level properties."""
    graph = graph_of(b.json())
    before = deepcopy(graph)
    root = Builder(**file).json() | {"extensionsUsed": b.json()["extensionsUsed"]}
    root.setdefault("extensions", {})["KHR_interactivity"] = {"graphs": [fit_graph(graph, fit)]}
    assert graph == before and load(root).diagnostics == []
    return root


def copy_on_start(b, *typed_sources):
    on_start(b, *(b.set(b.variable("copy", Typed(t)), each) for t, each in typed_sources))


def computed(b, number):
    return b.math("add", number, 0)


def in_babylon(root, folder, **script):
    (folder / "fitted.gltf").write_text(json.dumps(root))
    keys = [f"var:{index}" for index in range(len(graph_of(root)["variables"]))]
    (result,) = babylon.play([folder / "fitted.gltf"], 1, probes={1: keys}, **script)
    assert result.get("error") is None
    return [each[0] if len(each) == 1 else tuple(each) for each in result["values"]["1"]]


def reading_each_index(indices, count):
    """A file whose graph reads the x of each of its nodes, and of two more at each end."""
    b = Builder()
    for index in range(-2, len(indices) + 2):
        read = b.pointer("get", "/nodes/[n]/translation", "float3", n=computed(b, index))
        x = b.node(
            "math/select", condition=read["isValid"], a=b.math("extract3", read)["0"], b=-1.0
        )
        copy_on_start(b, ("float", x))
    nodes = [{"translation": [place, 0, 0]} for place in range(count)]
    return fitted(b, GraphFit({"/nodes": indices}), nodes=nodes)


@pytest.mark.parametrize("seed", range(40))
def test_a_computed_index_reaches_its_own_node_or_none(seed):
    random = Random(seed)
    first, length = random.randrange(6), random.randrange(6)
    run = list(range(first, first + length))
    rest = random.sample([-1, -1, *(i for i in range(12) if i not in run)], random.randrange(5))
    indices = rest[:1] + run + rest[1:] if seed % 2 else run + rest
    assert list(play(reading_each_index(indices, 12)).variables) == [-1, -1, *indices, -1, -1]


def test_babylon_shifts_computed_indices_also_to_zero(tmp_path):
    indices = [3, 4, 5, 0, -1, 1]
    assert in_babylon(reading_each_index(indices, 8), tmp_path) == [-1, -1, *indices, -1, -1]


def test_literals_references_and_handlers_are_renumbered():
    b = Builder()
    (
        b.variable("kept", "/nodes/1"),
        b.variable("lost", "/nodes/2"),
        b.variable("as is", "/cameras/0"),
    )
    event = b.node("event/receive", {"event": b.event("e", target="/nodes/0")})
    event.to(b.log("{x}", x=event["target"]))
    writes = [
        b.assign("/nodes/0/scale", (2.0, 2.0, 2.0)),
        b.pointer("set", "/nodes/[n]/translation", "float3", n=Typed("int"), value=(1.0, 0.0, 0.0)),
        b.pointer("set", "/nodes/{n}/scale", "float3", n="/nodes/1", value=(3.0, 3.0, 3.0)),
        *(b.assign(f"/nodes/{i}/scale", (9.0, 9.0, 9.0)).to(err=b.log("none")) for i in (2, 3)),
    ]
    b.node("event/onSelect", {"nodeIndex": 1}).to(b.sequence(*writes))
    b.node("event/onSelect", {"nodeIndex": 2}).to(b.log("never"))
    player = play(fitted(b, GraphFit({"/nodes": [3, 0, -1]}), nodes=[{}] * 4, cameras=[{}]))
    for node in range(4):
        player.select(node)
    player.send("e")
    assert list(player.variables) == ["/nodes/0", "", "/cameras/0"]
    assert [player.get(f"/nodes/{node}/scale")[0] for node in range(4)] == [3, 1, 1, 2]
    assert player.get("/nodes/3/translation") == (1, 0, 0)
    assert logged(player) == ["none", "none", "/nodes/3"]


def test_indices_that_are_read_and_lengths_are_the_graphs_own():
    b = Builder()
    pointers = ["/nodes/0/children/0", "/nodes/1/parent", "/nodes/0/parent", "/nodes/1/camera"]
    for pointer in (*pointers, "/nodes/0/camera", "/nodes.length", "/nodes/0/children.length"):
        read = b.pointer("get", pointer, "int")
        copy_on_start(b, ("int", read), ("bool", read["isValid"]))
    fit = GraphFit({"/nodes": [2, 0], "/cameras": [2, 1]}, {"/nodes": 2})
    nodes = [{"camera": 1}, {"children": [2]}, {"children": [0]}]
    values = list(play(fitted(b, fit, nodes=nodes, cameras=[{}] * 3)).variables)
    assert values[::2] == [1, 0, 0, 1, 0, 2, 1]
    assert values[1::2] == [True, True, False, True, False, True, True]


def test_a_graph_that_needs_no_change_comes_back_equal():
    b = Builder()
    child = b.pointer("get", "/nodes/[n]/children/0", "int", n=computed(b, 0))
    copy_on_start(b, ("int", child), ("float3", b.pointer("get", "/nodes/7/scale", "float3")))
    graph = graph_of(b.json()) | {"name": "Mine", "extras": {"a": 1}}
    assert fit_graph(graph, GraphFit()) == graph
    assert fit_graph(graph, GraphFit({"/nodes": [0, 1]}, {}, True, None, {0: 1.0})) == graph
    assert fit_graph(graph, GraphFit({"/nodes": [0, 1]})) != graph


def in_a_space():
    b = Builder()
    click = b.node("event/onSelect", {"nodeIndex": 0})
    matrix = b.pointer("get", "/nodes/0/globalMatrix", "float4x4")
    sources = [click["selectionPoint"], click["selectionRayOrigin"]]
    sources += [b.math("matDecompose", matrix)["translation"]]
    sources += [b.pointer("get", f"{CAMERA}/position", "float3")]
    copies = [b.set(b.variable("point", (0.0, 0.0, 0.0)), each) for each in sources]
    rotation = b.pointer("get", f"{CAMERA}/rotation", "float4")
    parent = b.pointer("get", "/nodes/0/parent", "ref")
    copies += [b.set(b.variable("rotation", (0.0,) * 4), rotation)]
    click.to(*copies, b.set(b.variable("has parent", True), parent["isValid"]))
    nodes = [SPACE | {"children": [1]}, {"translation": [1, 2, 3]}]
    return fitted(b, GraphFit({"/nodes": [1]}, space=0), nodes=nodes)


def test_global_values_are_in_the_graphs_space_even_when_it_moves():
    player = play(in_a_space())
    player.set_camera(fg.Camera(position=(10, 4, 0)))
    player.select(1, (0, 0, 0), (0, 0, 5))
    expected = [(0, 0, -5), (-2.5, 0, -5), (1, 2, 3), (0, 2, 0), (0, -HALF, 0, HALF), False]
    assert list(player.variables) == [pytest.approx(each, abs=1e-9) for each in expected]
    player.set("/nodes/0/translation", (0, 0, 0))
    player.select(1, (0, 6, 0), (0, 0, 5))
    assert [*player.variables][:3:2] == [pytest.approx((0, 3, 0)), pytest.approx((1, 2, 3))]


def test_babylon_converts_to_the_graphs_space(tmp_path):
    values = in_babylon(in_a_space(), tmp_path, inputs=[(0, "select", 1)])
    expected = [(0, 0, -5), (-2.5, 0, -5), (1, 2, 3), (-2.5, 0, -5)]
    assert values[:4] == [pytest.approx(each, abs=1e-5) for each in expected]
    assert values[5] is False


@pytest.mark.parametrize("is_computed", [False, True])
@pytest.mark.parametrize("way", ["1", "[light]", "{light}"])
@pytest.mark.parametrize("op", ["set", "interpolate"])
def test_intensities_are_scaled_on_their_way_in_and_out(op, way, is_computed):
    b, pointer = Builder(), f"{LIGHTS}/{way}/intensity"

    def given(value):
        return b.get(b.variable("given", value)) if is_computed else value

    light = {} if way == "1" else {"light": given(1 if way == "[light]" else f"{LIGHTS}/1")}
    timing = {"duration": 0.01, **LINEAR} if op == "interpolate" else {}
    read = b.log("{x}", x=b.pointer("get", pointer, "float", **light))
    on_start(b, read, b.pointer(op, pointer, "float", value=given(3.0), **light, **timing))
    lights = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 20}] * 3}}
    fit = GraphFit({LIGHTS: [2, 0]}, intensity_factors={0: 7.0, 1: 10.0})
    player = tick(play(fitted(b, fit, extensions=lights)), 2)
    assert [player.get(f"{LIGHTS}/{i}/intensity") for i in range(3)] == [30, 20, 20]
    assert list(map(float, logged(player))) == [2]
