"""Who wrote a value, what is pending, where the time goes, and what a click does."""

from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from flowgraph_core.formats.gltf.builder import LINEAR
from hypothesis import given, settings
from hypothesis import strategies as st
from support.graphs import load, on_event, on_start, play, tick
from support.random_graphs import random_asset

PLACE = "/nodes/0/translation"


def test_the_last_write_has_its_node_frame_and_event_even_if_it_changed_nothing():
    b = Builder(nodes=[{"name": "Door"}])
    is_open = b.variable("open", False)
    first, second = b.set(is_open, True), b.set(is_open, True)
    start = on_start(b, first)
    delay = b.node("flow/setDelay", duration=0.05).to(done=second)
    b.node("event/onSelect", {"nodeIndex": 0}).to(delay)
    debugger = fg.Debugger(load(b))
    assert debugger.last_write("open") is None
    tick(debugger, 2).select("Door")
    assert debugger.last_write("open")[:3] == (0, first.index, start.index)
    assert debugger.pending() == [("delay", delay.index, "Done in 0.05 s")]
    write = tick(debugger, 9).last_write("open")
    assert write[:3] == (5, second.index, delay.index) and "(Set Delay) was done" in write.text
    debugger.step_back()
    assert debugger.last_write("open").node == first.index


def test_interpolations_and_animations_are_writers_while_they_run():
    b = Builder(nodes=[{"name": "Door"}])
    clip = b.animation(PLACE, [0.0, 0.1], [(0.0,) * 3, (1.0,) * 3])
    animate = b.node("animation/start", animation=clip, startTime=0.0, endTime=0.1, speed=1.0)
    ease = b.pointer("interpolate", PLACE, "float3", value=(3.0,) * 3, duration=0.05, **LINEAR)
    write = b.pointer(
        "set", "/nodes/[n]/translation", "float3", n=b.get(b.variable("n", 0)), value=(5.0,) * 3
    )
    handlers = [on_event(b, *each) for each in (("a", animate), ("e", ease), ("w", write))]
    debugger = fg.Debugger(load(b))
    for event in "aw":
        debugger.send(event)
    assert debugger.last_write(PLACE)[:3] == (1, write.index, handlers[2].index)
    assert tick(debugger).pending() == [("animation", animate.index, "animation 0 at 0.02 s")]
    assert tick(debugger, 20).last_write(PLACE)[:3] == (6, animate.index, handlers[0].index)
    debugger.send("e")
    assert debugger.pending()[0].text == "Door · translation to (3, 3, 3), 0.05 s left"
    assert tick(debugger, 20).last_write(PLACE)[:3] == (24, ease.index, handlers[1].index)
    debugger.set(PLACE, (0, 0, 0))
    assert debugger.last_write(PLACE).text == "Written in frame 42 from outside the graph."


def test_the_profile_gives_each_handler_the_time_of_its_nodes():
    b = Builder()
    loop = b.node("flow/for", startIndex=0, endIndex=100)
    busy, idle = b.node("event/onTick").to(loop), on_event(b, "never", b.log("x"))
    debugger = fg.Debugger(load(b))
    debugger.set_profiling(True)
    profile = tick(debugger, 4).profile
    assert (profile.frames, set(profile.nodes)) == (5, {busy.index, loop.index})
    assert profile.handlers == {busy.index: pytest.approx(sum(profile.nodes.values()))}
    assert idle.index not in profile.handlers


def house():
    off = {"KHR_node_selectability": {"selectable": False}}
    return Builder(
        nodes=[
            {"name": "Shed", "children": [1], "extensions": off},
            {"name": "Spade"},
            {"name": "House", "children": [3]},
            {"name": "Door"},
            {"name": "Tree"},
        ]
    )


def told(b, *nodes):
    return [(each.text, each.is_fault) for each in fg.explain_click(play(b), *nodes)]


def test_a_click_that_reaches_no_handler():
    b = house()
    b.node("event/onSelect", {"nodeIndex": 41})
    assert told(b) == [("The click hit nothing: no mesh of the asset is there.", True)]
    assert [text for text, _ in told(b, "Spade", "Tree")] == [
        "The click passed through Spade. It is not selectable, because its ancestor Shed is not.",
        "The click hit Tree, but no On Select handler listens to it or to its parents.",
        "Node 0 (On Select: missing node 41) can never fire.",
    ]


def test_a_click_that_stops_at_a_branch_in_the_handler_of_an_event_that_it_sends():
    b = house()
    event = {"event": b.event("knock")}
    b.node("event/onSelect", {"nodeIndex": 2}).to(b.node("event/send", event))
    branch = b.node("flow/branch", condition=b.get(b.variable("unlocked", False)))
    b.node("event/receive", event).to(branch.to(true=b.log("open")))
    b.node("event/onTick").to(b.log("unrelated"))
    assert [text for text, is_fault in told(b, "Door") if is_fault] == [
        "The click hit Door, and changed nothing.",
        f"The handler stopped at node {branch.index} (Branch), given condition = false. "
        "Only its true flow is linked.",
    ]


def test_a_click_that_works_says_what_it_wrote_and_what_failed():
    b = house()
    grow = b.pointer("set", "/nodes/3/scale", "float3", value=(2.0,) * 3)
    wrong = b.pointer("set", "/nodes/[n]/scale", "float3", n=7, value=(2.0,) * 3)
    loop = b.node("flow/for", startIndex=0, endIndex=1).to(loopBody=grow.to(wrong))
    b.node("event/onSelect", {"nodeIndex": 3}).to(loop)
    assert told(b, "Door") == [
        ("The click hit Door.", False),
        ("Node 0 (On Select: Door) ran.", False),
        ("Node 2 set Door · scale to (2, 2, 2).", False),
        (
            "Node 3 (Set Pointer: missing node 7 · scale) failed, given n = 7, value = (2, 2, 2).",
            True,
        ),
    ]


def test_a_click_that_writes_nan_names_its_source_and_leaves_out_what_did_nothing():
    b = house()
    x, same = b.variable("x", 0.0), b.variable("same", 1)
    rest = b.math("rem", 7.0, 0.0)
    idle = b.node("flow/branch", condition=False)
    steps = b.sequence(b.set(same, 1), idle, b.set(x, b.math("abs", rest)))
    b.node("event/onSelect", {"nodeIndex": 3}).to(steps)
    remarks = told(b, "Door")
    faults = [text for text, is_fault in remarks if is_fault]
    assert len(faults) == 2 and f"from node {rest.index} (Rem), given a = 7, b = 0." in faults[1]
    assert not any("same" in text for text, _ in remarks)


@settings(max_examples=40, deadline=None)
@given(st.integers(0, 2**32))
def test_explaining_leaves_the_run_alone_and_is_right_that_nothing_changed(seed):
    player = tick(fg.Player(random_asset(Random(seed)), seed), 3)
    before, values = (
        repr(player.state),
        repr([*player.variables, player.get("/nodes/2/translation")]),
    )
    remarks = fg.explain_click(player, 1)
    assert repr(player.state) == before
    player.select(1)
    if remarks[0].is_fault:
        assert repr([*player.variables, player.get("/nodes/2/translation")]) == values
