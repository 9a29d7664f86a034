"""The debugger, traces and replay on Flowlab graphs."""

from unittest.mock import patch

import flowgraph_core as fg
from flowgraph_core.formats.flowlab import limits
from flowgraph_core.formats.flowlab.identity import RESTART
from hypothesis import given, settings
from hypothesis import strategies as st
from support.flowlab import KINDS, Sheet, level, log, play, tap, tick, type_


def post():
    """Nodes 0 to 2 send 5 to each Box, whose nodes 5 to 7 move it by that."""
    s, box = Sheet(), Sheet()
    send = s.add("Message", message="m", target="chosen object", objectType="Box")
    s.log(s.number(s.key("A"), 5) >> send, "sent")
    box.log(box.add("Mailbox", message="m") >> box.add("Position")["+x"])
    return type_("Post", s, (0, 0)), type_("Box", box, (1, 0), (2, 0))


def test_a_breakpoint_in_a_mailbox_chain_stops_for_each_instance():
    debugger = play(*post(), player=fg.Debugger)
    debugger.break_on(fg.AtNode(6))
    tap(debugger, "A")
    for instance, logged in ((1, ""), (2, "37")):
        assert debugger.pause.stack == (6, 5, 0, 2, 1)
        assert [debugger.output(6, name) for name in ("value", "instance")] == [5, instance]
        assert (log(debugger), "of Box" in debugger.pause.reason) == (logged, True)
        debugger.resume()
    assert (debugger.pause, log(debugger)) == (None, "37 69 sent")
    assert debugger.hits == [1, 2, 1, 1, 1, 2, 2, 2]  # The key went down and up.
    assert debugger.last_write("/nodes/2/translation")[1:3] == (6, 1)


def test_a_condition_sees_the_signal():
    for condition in ("value > 40", "instance == 2"):
        debugger = play(*post(), player=fg.Debugger)
        debugger.break_on(fg.AtNode(7, condition))
        assert log(tap(debugger, "A")) == "37"
        assert debugger.output(7, "value") == 69


def test_stepping_both_ways_follows_the_trace():
    trace = []
    tap(fg.Player(level(*post()), trace=trace.append), "A")
    order = [each.node for each in trace]
    assert order == [1, 2, 0, 5, 6, 7, 5, 6, 7, 3, 4, 1]
    debugger = play(*post(), player=fg.Debugger)
    debugger.break_on(fg.AtNode(1))
    tap(debugger, "A")
    for move, nodes in ((debugger.step_into, order[1:]), (debugger.step_back, order[-2::-1])):
        for node in nodes:
            move()
            assert debugger.pause.node == node
    debugger.break_on()
    debugger.resume()
    assert log(debugger) == "37 69 sent"


def test_the_stack_holds_through_bundles_loops_and_fan_out():
    s = Sheet()
    bundle, loop = s.add("Bundle", inputCount=1, outputCount=1), s.add("Repeater", count=3)
    s.add("BundleInput", bundle, portId="n0i0") >> s.add("BundleOutput", bundle, portId="n0o0")
    s.add("Once") >> loop["in"] >> s.add("ToNumber")
    last = s.log(loop >> bundle)
    debugger = fg.Debugger(level(s))
    debugger.break_on(fg.AtNode(last.index, hits=3))
    debugger.start()
    assert (debugger.pause.stack, log(debugger)) == ((6, 0, 3, 2, 0, 1, 4), "1 1")


def test_a_watch_on_a_global_names_its_writer():
    debugger = play(*post(), player=fg.Debugger)
    debugger.break_on(fg.OnChange("log"))
    assert tap(debugger, "A").pause.node == 7
    debugger.change("log", ["edited"])
    debugger.break_on()
    debugger.resume()
    assert log(debugger) == "edited 37 69 sent"


def test_a_timer_stops_at_a_breakpoint_when_it_fires():
    s = Sheet()
    s.log(s.add("Timer", delay=1, v=3))
    debugger = play(s, player=fg.Debugger)
    debugger.break_on(fg.AtNode(0))
    assert (tick(debugger, 9).pause.node, debugger.state.frame) == (0, 6)


NAMES = sorted(name for name in KINDS if not name.startswith("Bundle"))
VALUES = [0, 1, 2, 3, -1, 0.5, 1e308, "A", "1,2", [1, "b"]]


@st.composite
def tangles(draw):
    """Any behaviours, with any settings, linked anyhow."""
    s, chance = Sheet(), draw(st.randoms(use_true_random=True))
    nodes = [s.add("Always"), s.key("A"), s.add("MouseClick"), s.add("Once")]
    for name in chance.choices(NAMES, k=25):
        fields = {
            key: chance.choice(VALUES) for key in KINDS[name].settings if chance.random() < 0.4
        }
        nodes.append(s.add(name, **fields | {"objectType": "A", "objectName": "", "message": ""}))
    for _ in range(70):
        a, b = chance.choice(nodes), chance.choice(nodes)
        if a.ports[1] and b.ports[0]:
            a[chance.choice(a.ports[1])] >> b[chance.choice(b.ports[0])]
    return level(type_("A", s, (0, 0), (0.5, 0)))


@settings(max_examples=30)
@given(tangles(), st.integers(0, 7))
def test_a_replay_and_a_debugged_run_equal_live_play(asset, middle):
    with patch.multiple(limits, EVALUATIONS_PER_FRAME=300, CHAIN_DEPTH=20, INSTANCES=5):
        live, debugger = fg.Player(asset, 3), fg.Debugger(asset, 3)
        debugger.break_on(fg.AtNode(1))
        for frame in range(8):
            for player in (live, debugger):
                (player.key_up if frame % 3 else player.key_down)("KeyA")
                player.press(frame % 2, (frame / 4, 0, 0))
                if frame == 5:
                    player.send(RESTART)
                player.tick()
            while debugger.is_held:
                debugger.resume()
            if frame == middle:
                snapshot = live.snapshot()
        end = live.state.copy()
        live.restore(snapshot)
        live.replay(8)
        assert live.state == end == debugger.state
        assert not end.stopped
