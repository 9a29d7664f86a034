"""A graph cannot hang its host, and size alone is no obstacle."""

import pytest
from flowgraph_core import Builder, limits
from support.graphs import GRAPH, logged, on_start, play, tick

LONG = 5000


@pytest.fixture
def b():
    return Builder()


def test_an_endless_loop_stops_and_is_named(b):
    count = b.variable("count", 0)
    inner = b.node("flow/for", startIndex=0, endIndex=3)
    loop = b.node("flow/while", condition=True).to(loopBody=inner)
    b.node("event/onTick").to(b.set(count, b.math("add", b.get(count), 1)), loop)
    player = play(b, 5)
    assert (player.stopped.code, player.stopped.location) == (
        "work-limit",
        f"{GRAPH}/nodes/{loop.index}",
    )
    assert "flow/while" in player.stopped.message
    assert (player.variables[count], player.frame) == (1, 0)


def test_flows_that_double_without_a_loop_stop(b):
    step = b.node("flow/sequence")
    for _ in range(60):
        step = b.sequence(step, step)
    on_start(b, step)
    assert play(b).stopped.code == "work-limit"


def test_few_activations_with_much_arithmetic_stop(b, monkeypatch):
    monkeypatch.setattr(limits, "CPU_SECONDS_PER_FRAME", 0.05)
    x = b.variable("x", 0.0)
    value = b.get(x)
    for _ in range(2000):
        value = b.math("cos", value)
    on_start(b, b.node("flow/while", condition=True).to(loopBody=b.set(x, value)))
    assert "seconds of work" in play(b).stopped.message


def test_an_event_storm_stops(b):
    event = {"event": b.event(None)}
    send = b.node("event/send", event)
    on_start(b, send)
    b.node("event/receive", event).to(b.sequence(send, send))
    stopped = play(b, 30).stopped
    assert (stopped.code, stopped.location) == ("event-limit", f"{GRAPH}/nodes/{send.index}")


def test_the_budget_is_for_each_frame(b):
    b.node("event/onTick").to(b.node("flow/for", startIndex=0, endIndex=400_000))
    assert play(b, 3).stopped is None


def test_the_log_is_bounded(b):
    loop = b.node("flow/for", startIndex=0, endIndex=limits.OUTBOX_ITEMS + 5)
    on_start(b, loop.to(loopBody=b.log("{i} " + "x" * 9999, i=loop["index"])))
    player = play(b)
    lines = logged(player)
    assert (len(lines), player.outbox.dropped, len(lines[0])) == (limits.OUTBOX_ITEMS, 5, 2000)
    assert lines[0].startswith("5 ")


@pytest.mark.parametrize("kind", ["chain", "diamonds", "choices", "random", "pairs"])
def test_long_value_chains(b, kind):
    x = b.variable("x", 1.0)
    value = (
        b.math("add", b.get(x), b.math("floor", b.math("random"))) if kind == "random" else b.get(x)
    )
    for _ in range(LONG):
        if kind == "choices":
            value = b.node("math/select", condition=True, a=value, b=0.0)
        elif kind == "pairs":
            halves = b.math("extract2", b.math("combine2", value, value))
            value = b.math("min", halves["0"], halves["1"])
        else:
            value = b.math("max", value, 0.0 if kind == "chain" else value)
    b.node("event/onTick").to(b.set(x, b.math("add", value, 1.0)))
    assert play(b, 2).variables[x] == 4


@pytest.mark.parametrize("kind", ["chain", "sequences", "loops"])
def test_long_flow_chains(b, kind):
    x = b.variable("x", 0)
    more = b.math("add", b.get(x), 1)
    step = b.log("end")
    for _ in range(LONG):
        count = b.set(x, more)
        if kind == "loops":
            step = b.node("flow/for", startIndex=0, endIndex=1).to(loopBody=step, completed=count)
        else:
            step = count.to(step) if kind == "chain" else b.sequence(step, count)
    on_start(b, step)
    player = play(b)
    assert (player.variables[x], logged(player)) == (LONG, ["end"])


def test_a_deep_hierarchy(b):
    b.root["nodes"] = [{"children": [i + 1], "translation": [1, 0, 0]} for i in range(LONG)] + [{}]
    b.node("event/onSelect", {"nodeIndex": 0}).to(b.log("hit"))
    player = play(b)
    player.select(LONG)
    assert (tick(player).get(f"/nodes/{LONG}/globalMatrix")[12], logged(player)) == (LONG, ["hit"])
