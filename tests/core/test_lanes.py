"""Which loops run as a batch, and that each ends as it does pass by pass."""

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from flowgraph_core.formats.gltf.builder import LINEAR
from flowgraph_core.runtime.batches import running
from flowgraph_core.runtime.state import PendingWrite
from support.graphs import load, tick
from support.lane_graphs import LANES, eager_batches


def get(b, node, part="translation"):
    return b.pointer("get", f"/nodes/[n]/{part}", "float3", n=node)


def put(b, node, value, part="translation"):
    grown = b.math("add", value, (0.5, 1.0, 2.0))
    return b.pointer("set", f"/nodes/[n]/{part}", "float3", n=node, value=grown)


def keep_world(b, node):
    world = b.pointer("get", "/nodes/[n]/globalMatrix", "float4x4", n=node)
    return b.set(b.variable("world", (0.0,) * 16), world)


def looping(body):
    """A loop over the first nodes, which are all children of the last, with components of -0."""
    flat = {"scale": [-1.0, 0.0, -0.0], "rotation": [0.0, -0.0, 0.0, 1.0]}
    nodes = [{"translation": [-i, -0.0, -0.0], **flat} for i in range(LANES + 1)]
    b = Builder(nodes=[*nodes, {"children": [*range(LANES + 1)], "translation": [1, -0.0, 0]}])
    loop = b.node("flow/for", startIndex=1, endIndex=LANES)
    b.node("event/onTick").to(loop.to(loopBody=body(b, loop["index"])))
    return b


def is_batched(b):
    """Play a graph with batches and without, and return whether any ran."""

    def played():
        player = fg.Player(load(b))
        return [player.tick() or repr((player.state, player.unhandled)) for _ in range(4)]

    expected = played()
    with eager_batches() as outcomes:
        assert played() == expected
    return any(outcomes)


INDEPENDENT = {
    "its own node": lambda b, i: put(b, i, get(b, i)),
    "the next node": lambda b, i: put(b, i, get(b, b.math("add", i, 1))),
    "what it has written": lambda b, i: put(b, i, get(b, i)).to(put(b, i, get(b, i), "scale")),
    "a node that none writes": lambda b, i: put(b, i, get(b, 0)),
    "a world matrix before a write": lambda b, i: keep_world(b, i).to(put(b, i, get(b, i))),
    "a property that all write": lambda b, i: put(b, 0, b.math("add", get(b, 0), get(b, i))),
}
DEPENDENT = {
    "the node before": lambda b, i: put(b, i, get(b, b.math("sub", i, 1))),
    "a node that one writes": lambda b, i: put(b, i, get(b, 3)),
    "its own write in some passes": lambda b, i: put(b, i, get(b, i)).to(
        put(b, i, get(b, b.math("max", i, 4)), "scale")
    ),
    "a node that two write": lambda b, i: put(b, b.math("div", i, 2), get(b, i, "scale")),
    "a world matrix after a write": lambda b, i: put(b, i, get(b, i)).to(keep_world(b, i)),
    "below a node that all write": lambda b, i: keep_world(b, i).to(put(b, LANES + 1, get(b, i))),
    "one world matrix that changes": lambda b, i: put(b, i, get(b, i)).to(keep_world(b, LANES - 1)),
}


@pytest.mark.parametrize("reads", [*INDEPENDENT, *DEPENDENT])
def test_passes_are_batched_unless_one_reads_what_another_has_written(reads):
    assert is_batched(looping((INDEPENDENT | DEPENDENT)[reads])) == (reads in INDEPENDENT)


@pytest.mark.parametrize("is_first", [False, True])
def test_a_sum_is_added_up_in_the_order_of_the_passes(is_first):
    def body(b, i):
        total, wave = b.variable("total", 0.1), b.math("sin", b.node("type/intToFloat", a=i))
        parts = [b.get(total), b.math("div", wave, b.math("mul", wave, wave))]
        more = b.math("add", *(parts if is_first else parts[::-1]))
        return b.set(total, more).to(put(b, i, b.math("combine3", b.get(total), 0.0, 0.0)))

    assert is_batched(looping(body))


def test_a_loop_that_keeps_growing_is_seldom_planned(monkeypatch):
    b = Builder(nodes=[{}] * 40)
    end = b.variable("end", 4)
    loop = b.node("flow/for", startIndex=0, endIndex=b.math("div", b.get(end), 2))
    loop.to(loopBody=INDEPENDENT["its own node"](b, loop["index"]))
    b.node("event/onTick").to(b.set(end, b.math("add", b.get(end), 1)).to(loop))
    player = fg.Player(load(b))
    with eager_batches() as outcomes:
        monkeypatch.setattr(running, "PAUSE", 1000)
        tick(player, 60)
        monkeypatch.undo()
    assert 0 < len(outcomes) <= 2


def test_an_edit_in_the_midst_of_a_loop_comes_at_its_activation():
    def played():
        player = tick(fg.Player(load(looping(INDEPENDENT["its own node"]))), 4)
        slot = player.scene.stored["/nodes/5/translation"].slot
        player.state.edits.append(PendingWrite(7, slot, (7.0, 7.0, 7.0)))
        return tick(player, 1).get("/nodes/5/translation")

    with eager_batches() as outcomes:
        assert played() == (7.5, 8.0, 9.0)
    assert outcomes[-2:] == [True, False]


def test_a_write_still_cancels_an_interpolation():
    b = looping(INDEPENDENT["its own node"])
    curve = {"value": (9.0, 9.0, 9.0), "duration": 5.0, **LINEAR}
    b.node("event/onTick").to(b.pointer("interpolate", "/nodes/2/translation", "float3", **curve))
    assert not is_batched(b)


def test_a_custom_function_is_called_only_where_the_flows_read_it():
    def body(b, i):
        part = b.node("acme/inverse", a=b.math("sub", b.node("type/intToFloat", a=i), 3.0))
        write = put(b, i, b.math("combine3", part, 0.0, 0.0))
        return b.node("flow/branch", condition=b.math("eq", i, 3)).to(false=write)

    fg.data_operation("acme/inverse", {"a": "float"}, {"value": "float"})(lambda a: 1 / a)
    try:
        assert not is_batched(looping(body))
    finally:
        fg.unregister_operations("acme")
