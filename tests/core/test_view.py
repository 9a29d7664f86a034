"""Names, pages and layout."""

from itertools import combinations, pairwise
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from flowgraph_core.runtime.operation import title_of
from flowgraph_core.values import DEFAULTS, from_text, to_text
from flowgraph_core.view import page_layout, placement, search
from flowgraph_core.view.names import Names
from flowgraph_core.view.outline import PAGE_NODES, UNREACHED, Outline, Page
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpus import MODELS, needs_corpus
from support.graphs import load, on_start, same
from support.random_graphs import random_asset


def view_of(asset):
    names = Names(asset.graph(), asset.scene)
    return names, Outline(asset.graph(), names)


def layouts_of(asset):
    names, outline = view_of(asset)
    parts = (part for handler in outline.handlers for part in outline.parts(handler))
    return [page_layout.lay_out(asset.graph(), names, part) for part in parts]


def check_sheets(asset):
    layouts = layouts_of(asset)
    assert {node for each in layouts for node in each.boxes} == set(range(len(asset.graph().nodes)))
    for boxes, wires, _ in layouts:
        assert len(boxes) <= PAGE_NODES
        for a, b in combinations(boxes.values(), 2):
            assert (
                abs(a.x - b.x) >= placement.WIDTH or a.y + a.height <= b.y or b.y + b.height <= a.y
            )
        assert all(boxes[wire.source.node].x < boxes[wire.target.node].x for wire in wires)
    return layouts


def crossings(boxes, wires):
    """Of straight lines between sockets. Links that share a node cross by the sockets' order."""

    def ends(wire):
        a, b = boxes[wire.source.node], boxes[wire.target.node]
        out = [port.name for port in a.outputs].index(wire.source.socket)
        into = [port.name for port in b.inputs].index(wire.target.socket) - len(b.inputs)
        return (a.x + placement.WIDTH, a.y + placement.HEADER + placement.ROW * out), (
            b.x,
            b.y + b.height + placement.ROW * into,
        )

    def side(p, q, r):
        return (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])

    return sum(
        side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0
        for one, other in combinations(wires, 2)
        if len({end.node for end in (*one[:2], *other[:2])}) == 4
        for (a, b), (c, d) in [(ends(one), ends(other))]
    )


@settings(max_examples=40, deadline=None)
@given(st.integers(0, 2**32))
def test_every_node_is_on_a_page_and_none_overlap(seed):
    check_sheets(random_asset(Random(seed)))


@needs_corpus
@pytest.mark.parametrize("path", sorted(MODELS.glob("*.glb")), ids=lambda path: path.stem)
def test_the_showcase_models_have_few_crossings(path):
    layouts = check_sheets(fg.load(path))
    assert sum(crossings(each.boxes, each.wires) for each in layouts) <= 0.5 * sum(
        len(each.wires) for each in layouts
    )


def test_a_large_handler_is_cut_into_parts_that_point_at_each_other():
    b = Builder()
    value = b.math("random")
    for _ in range(200):
        value = b.math("sin", value)
    lines = [b.log("{x}", x=value) for _ in range(200)]
    handler, unused = on_start(b, b.sequence(*lines)), b.math("Pi")
    asset = load(b)
    layouts, (_, outline) = check_sheets(asset), view_of(asset)
    assert outline.handlers == [handler.index, UNREACHED]
    assert outline.page_of(unused.index) == Page(UNREACHED)
    last = layouts[outline.page_of(lines[-1].index).part].boxes[lines[-1].index]
    assert [port.elsewhere for port in last.inputs] == [
        handler.flows["out"].node.index,
        value.index,
    ]
    assert (
        max(len(box.outputs) for each in layouts for box in each.boxes.values())
        == page_layout.SOCKETS_A_SIDE
    )


def test_a_chain_is_a_straight_line():
    b = Builder()
    on_start(b, *(b.log("{x}", x=b.math("sin", b.math("random"))) for _ in range(5)))
    ((boxes, wires, _),) = layouts_of(load(b))
    flows = [box for box in boxes.values() if any(p.type == placement.FLOW for p in box.outputs)]
    assert all(a.y == b.y and a.x < b.x for a, b in pairwise(flows)) and not crossings(boxes, wires)


def test_names_search_and_the_nodes_that_touch_an_object():
    b = Builder(
        nodes=[{"name": "Door"}, {"name": "Twin"}, {"name": "Twin"}, {}],
        materials=[{"name": "Red"}],
    )
    clip = b.animation("/nodes/0/scale", [0.0, 1.0], [(1.0,) * 3] * 2)
    turn = b.pointer("set", "/nodes/[n]/rotation", "float4", n=0, value=(0.0, 0.0, 0.0, 1.0))
    any_ = b.pointer(
        "set", "/nodes/[n]/scale", "float3", n=b.get(b.variable("n", 3)), value=(1.0,) * 3
    )
    animate = b.node("animation/start", animation=clip, startTime=0.0, endTime=1.0, speed=1.0)
    b.node("event/onSelect", {"nodeIndex": 2}).to(any_, turn, animate)
    asset = load(b)
    (names, outline), read = view_of(asset), fg.Debugger(asset).input
    assert names.caption(turn.index) == f"{turn.index} · Set Pointer: Door · rotation"
    assert (names.subject(any_.index), names.subject(any_.index, read)) == (
        "computed node · scale",
        "node 3 · scale",
    )
    assert (
        names.pointer("/materials/0/pbrMetallicRoughness/baseColorFactor")
        == "Red · baseColorFactor"
    )
    assert outline.title(outline.handlers[0]).endswith("On Select: Twin [2]")
    graph, scene = asset.graph(), asset.scene
    lines = [search.searched_line(graph, names, index) for index in range(len(graph.nodes))]
    assert search.matching("door ROT", lines) == [turn.index]
    assert search.matching(str(turn.index), lines)[0] == turn.index
    touching = search.touching(graph, scene, {"/nodes/0"}, read)
    assert touching == [turn.index, animate.index, any_.index]
    assert search.acted_on(scene, names.pointer_of(animate.index, read)) == ["/nodes/0"]


def test_a_search_finds_whole_numbers_only():
    lines = ["Wait 2.5", "Wait 25", "Wait 2", "Add 0.25 -2.5", "Add 12.5"]
    assert search.matching("2.5", lines) == [0, 3]
    assert search.matching("25", lines) == [1]
    assert search.matching("wait 2", lines) == [2]


def test_titles():
    ops = "math/isNaN math/combine4x4 math/rotate3D variable/get debug/log flow/doN event/onHoverIn"
    assert ", ".join(map(title_of, ops.split())) == (
        "Is NaN, Combine 4x4, Rotate 3D, Get Variable, Debug Log, Do N, On Hover In"
    )


@given(st.sampled_from(sorted(DEFAULTS)), st.floats())
def test_a_value_is_read_back_from_its_text(type_, number):
    value = DEFAULTS[type_]
    value = (
        (number, *value[1:]) if isinstance(value, tuple) else number if type_ == "float" else value
    )
    assert same(from_text(type_, to_text(value)), value)
