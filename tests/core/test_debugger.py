"""Breakpoints, stepping both ways, and edits during a pause."""

import json
from itertools import pairwise
from math import nan
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder, Typed, limits
from flowgraph_core.debug import replayer
from flowgraph_core.formats.gltf.builder import LINEAR
from flowgraph_core.scenario import read_scenario, write_scenario
from hypothesis import given, settings
from hypothesis import strategies as st
from support.graphs import load, logged, on_event, on_start, tick
from support.random_graphs import random_asset, random_input

SEEDS = st.integers(0, 2**32)


@pytest.fixture(autouse=True, params=[0.05, 0], ids=["few checkpoints", "many"], scope="module")
def checkpoints(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replayer, "CHECKPOINT_SECONDS", request.param)
        yield


def script(seed, player, between=lambda: None):
    random = Random(seed)
    for _ in range(10):
        while random.random() < 0.4:
            random_input(random, player)
            between()
        player.tick(random.choice([1 / 60, 1 / 60, 0.05]))
        between()
    return player


def random_breakpoints(random, asset):
    count = len(asset.graph().nodes)
    points = [
        fg.AtNode(random.randrange(count), random.choice(["", "v0 < 0.5"]), random.choice([1, 3]))
        for _ in range(random.randrange(6))
    ]
    others = [fg.OnChange("v1"), fg.OnChange("/nodes/2/translation"), fg.OnErr(), fg.OnNaN()]
    return points + random.sample(others, random.randrange(3))


def outcome(player):
    return repr(player.state), player.journal, player.outbox.drain()


@settings(max_examples=60, deadline=None)
@given(SEEDS)
def test_pausing_and_stepping_never_change_the_outcome(seed):
    random = Random(seed)
    asset = random_asset(random)
    debugger = fg.Debugger(asset, seed)
    debugger.break_on(*random_breakpoints(random, asset))
    debugger.set_profiling(random.random() < 0.5)
    moves = ["resume"] * 3 + ["step_into", "step_over", "step_back", "run_back"]

    def wander():
        for _ in range(random.randrange(5)):
            getattr(debugger, random.choice(moves))()

    script(seed, debugger, wander)
    while debugger.is_held:
        debugger.resume()
    unpaused = script(seed, fg.Debugger(asset, seed))
    assert repr(outcome(debugger)) == repr(outcome(script(seed, fg.Player(asset, seed))))
    assert debugger.recorder.record == unpaused.recorder.record


@settings(max_examples=15, deadline=None)
@given(SEEDS)
def test_steps_meet_each_activation_in_the_state_of_a_plain_run_forwards_and_back(seed):
    asset, expected = random_asset(Random(seed)), []
    plain = fg.Player(asset, trace=lambda each: expected.append((each.node, repr(plain.state))))
    script(seed, plain)
    debugger, met = fg.Debugger(asset), []
    debugger.step_into()
    script(seed, debugger)
    while debugger.pause and len(met) < 80:
        if debugger.pause.node is not None:
            met.append((debugger.pause.node, repr(debugger.state)))
        debugger.step_into()
    assert met == expected[:80]
    for activation in reversed(met):
        debugger.step_back()
        assert (debugger.pause.node, repr(debugger.state)) == activation


@settings(max_examples=25, deadline=None)
@given(SEEDS)
def test_running_back_meets_the_same_stops_as_running_on(seed):
    random = Random(seed)
    asset = random_asset(random)
    debugger, stops = fg.Debugger(asset), []
    debugger.break_on(*random_breakpoints(random, asset))
    script(seed, debugger)
    while debugger.pause:
        stops.append((debugger.pause.moment, debugger.pause.stack, repr(debugger.state)))
        debugger.resume()
    for stop in [each for each in reversed(stops) if each[0].turn < debugger.progress][:30]:
        debugger.run_back()
        assert (debugger.pause.moment, debugger.pause.stack, repr(debugger.state)) == stop


@settings(max_examples=30, deadline=None)
@given(SEEDS)
def test_a_run_with_edits_during_pauses_replays_from_its_scenario(seed):
    random = Random(seed)
    asset = random_asset(random)
    debugger = fg.Debugger(asset, seed)
    debugger.step_into()
    for _ in range(25):
        random.choice([debugger.step_into] * 4 + [debugger.step_back, debugger.next_frame])()
        if random.random() < 0.2:
            debugger.select(1)
        if random.random() < 0.4:
            pause, value = debugger.pause, random.random()
            debugger.change("v0", value)
            assert debugger.variables["v0"] == value
            assert (pause and pause.stack) == (debugger.pause and debugger.pause.stack)
    player = tick(debugger.hand_back())
    scenario = read_scenario(json.loads(write_scenario(player)))
    copy = fg.Player(asset, seed, journal=scenario.journal(player.inputs))
    copy.replay(player.frame)
    assert repr(copy.state) == repr(player.state)


class Nest:
    """start → sequence → (for 0..3 → add to n → log), then done = true."""

    def __init__(self):
        b = Builder(nodes=[{"name": "Door"}])
        n = b.variable("n", 0)
        self.sum = b.math("add", b.get(n), 1)
        self.add, self.log = b.set(n, self.sum), b.log("{n}", n=b.get(n))
        self.after, self.last = b.log("after"), b.set(b.variable("done", False), True)
        self.loop = b.node("flow/for", startIndex=0, endIndex=3)
        self.loop.to(loopBody=self.add.to(self.log), completed=self.after)
        self.sequence = b.sequence(self.loop, self.last)
        self.start = on_start(b, self.sequence)
        self.debugger = fg.Debugger(load(b))

    def stopped_at(self, *breakpoints):
        self.debugger.break_on(*breakpoints)
        self.debugger.start()
        return self.debugger


def test_a_pause_in_a_loop_has_the_call_stack_and_the_state_of_that_moment():
    g = Nest()
    debugger = g.stopped_at(fg.AtNode(g.log.index, hits=2))
    assert debugger.pause.stack == tuple(
        each.index for each in (g.log, g.add, g.loop, g.sequence, g.start)
    )
    assert (list(debugger.variables), logged(debugger)) == ([2, False], ["1"])
    assert debugger.output(g.loop.index, "index") == 1 and debugger.input(g.log.index, "n") == 2
    assert debugger.hits[g.log.index] == 2 and g.last.index not in debugger.reached()
    debugger.break_on()
    debugger.resume()
    assert (list(debugger.variables), logged(debugger)) == ([3, True], ["2", "3", "after"])


def test_step_over_passes_what_a_loop_or_a_sequence_holds():
    g = Nest()
    debugger, met = g.stopped_at(fg.AtNode(g.loop.index)), []
    debugger.break_on()
    for _ in range(3):
        debugger.step_over()
        met.append(debugger.pause.node)
    assert met == [g.after.index, g.last.index, None]
    g = Nest()
    debugger = g.stopped_at(fg.AtNode(g.sequence.index), fg.AtNode(g.after.index))
    debugger.step_over()
    assert debugger.pause.node == g.after.index
    debugger.run_back()
    debugger.break_on()
    debugger.step_over()
    assert (debugger.pause.reason, debugger.variables["done"]) == ("The flow has ended.", True)


def test_a_breakpoint_on_a_value_node_stops_its_reader():
    g = Nest()
    pause = g.stopped_at(fg.AtNode(g.sum.index, "value == 3")).pause
    assert (pause.node, pause.culprit, g.debugger.variables["n"]) == (g.add.index, g.sum.index, 2)


@pytest.mark.parametrize(
    ("condition", "n"),
    [
        ("n > 1 and not done", 2),
        ("1 < get('n') <= 2", 2),
        ("get(0) == 3 or time > 1", 3),
        ("get('/nodes/0/scale').y == abs(-n)", 1),
        ("get('/nodes/0/scale') == (1, 1, 1) and done == false", 1),
        ("isNaN(n)", None),
    ],
)
def test_conditions(condition, n):
    g = Nest()
    debugger = g.stopped_at(fg.AtNode(g.log.index, condition))
    assert (debugger.pause and debugger.variables["n"]) == n


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("m > 1", '"m" is neither'),
        ("n = 1", "is no condition"),
        ("done and n.x", "do not fit"),
        ("n < (1, 2)", "do not fit"),
        ("get('/nodes/7/scale')", "no property"),
        ("__import__('os')", "cannot hold"),
        ("n.__class__", "cannot hold"),
        ("(" * 301, "at most"),
    ],
)
def test_a_bad_condition_says_why(condition, words):
    g = Nest()
    with pytest.raises(ValueError, match=words):
        g.debugger.break_on(fg.AtNode(g.log.index, condition))


def test_an_edit_during_a_pause_decides_the_branch_that_is_next():
    b = Builder()
    unlocked = b.variable("unlocked", True)
    branch = b.node("flow/branch", condition=b.get(unlocked)).to(true=b.log("open"))
    on_event(b, "knock", b.log("knock"), b.set(unlocked, False), branch)
    debugger = fg.Debugger(load(b))
    debugger.break_on(fg.AtNode(branch.index))
    debugger.send("knock")
    debugger.change("unlocked", True)
    assert debugger.last_write("unlocked").node is None
    debugger.resume()
    assert logged(debugger) == ["knock", "open"] and not debugger.is_held


def test_a_change_stops_at_its_writer_or_after_the_frame_that_eased_it():
    b = Builder(nodes=[{"name": "Door"}])
    same = b.pointer("set", "/nodes/0/scale", "float3", value=(1.0,) * 3)
    other = b.pointer("set", "/nodes/0/scale", "float3", value=(2.0,) * 3)
    ease = b.pointer(
        "interpolate", "/nodes/0/scale", "float3", value=(8.0,) * 3, duration=0.1, **LINEAR
    )
    on_start(b, same, other, ease)
    debugger = fg.Debugger(load(b))
    debugger.break_on(fg.OnChange("/nodes/0/scale"))
    tick(debugger)
    assert debugger.pause.node == other.index
    assert "about to change Door · scale from (1, 1, 1) to (2, 2, 2)" in debugger.pause.reason
    debugger.resume()
    assert (debugger.pause.node, debugger.pause.culprit, debugger.frame) == (None, ease.index, 1)
    assert "from (2, 2, 2) to (3, 3, 3)" in debugger.pause.reason


def test_err_stops_before_the_node_that_fails_even_if_out_leads_to_the_same_place():
    b = Builder(nodes=[{}])
    line = b.log("next")
    fine, wrong = (
        b.pointer("set", "/nodes/[n]/scale", "float3", n=n, value=(1.0,) * 3).to(out=line, err=line)
        for n in (0, 9)
    )
    on_start(b, b.sequence(fine, wrong))
    debugger = fg.Debugger(load(b))
    debugger.break_on(fg.OnErr())
    debugger.start()
    assert debugger.pause.node == wrong.index and "missing node 9" in debugger.pause.reason


def test_nan_is_traced_to_the_node_that_makes_it():
    b = Builder()
    x, unset = b.variable("x", 0.0), b.variable("unset", 1.0)
    division = b.math("div", b.get(x), 0.0)
    write = b.set(x, b.math("add", b.math("sin", division), b.get(unset)))
    on_start(b, b.log("{y}", y=b.math("isNaN", nan)), write)
    debugger = fg.Debugger(load(b))
    debugger.break_on(fg.OnNaN())
    debugger.start()
    assert (debugger.pause.node, debugger.pause.culprit) == (write.index, division.index)
    assert "(Div), given a = 0, b = 0" in debugger.pause.reason


def test_nan_is_found_where_a_comparison_hides_it_from_a_branch():
    b = Builder()
    unset = b.get(b.variable("unset", Typed("float")))
    branch = b.node("flow/branch", condition=b.math("lt", b.math("abs", unset), 1.0))
    on_start(b, branch)
    debugger = fg.Debugger(load(b))
    debugger.break_on(fg.OnNaN())
    debugger.start()
    assert (debugger.pause.node, debugger.pause.culprit) == (branch.index, unset.index)


def counter():
    b = Builder()
    n = b.variable("n", 0)
    b.node("event/onTick").to(b.set(n, b.math("add", b.get(n), 1)), b.log("{n}", n=b.get(n)))
    return load(b)


def test_taking_over_knows_the_past_or_says_from_when_it_counts():
    for seconds, first, hits in ((60, 0, 11), (0, 11, 0)):
        player = tick(fg.Player(counter()), 10)
        debugger = fg.Debugger.take_over(player, seconds)
        assert (debugger.first_frame, max(debugger.hits), logged(debugger)) == (first, hits, [])
        assert logged(tick(debugger)) == ["12"]
        assert logged(tick(debugger.hand_back())) == ["13"]


def test_replay_waits_at_a_breakpoint_and_next_frame_plays_one():
    debugger = fg.Debugger(counter())
    debugger.break_on(fg.AtNode(0, "n == 3"), fg.OnChange("n"))
    debugger.replay(9)
    debugger.break_on()
    debugger.next_frame()
    debugger.next_frame()
    assert (debugger.frame, debugger.pause.reason) == (1, "Frame 1 has ended.")
    debugger.resume()
    assert (debugger.frame, debugger.is_held) == (9, False)


def test_the_record_is_thinned_and_going_back_reaches_the_start(monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOTS", 8)
    monkeypatch.setattr(replayer, "CHECKPOINT_SECONDS", 0)
    debugger = tick(fg.Debugger(counter()), 100)
    debugger.run_back(seconds=0)
    assert "search further" in debugger.pause.reason and debugger.frame == 99
    debugger.run_back()
    assert "no further" in debugger.pause.reason and debugger.frame == -1
    debugger.resume()
    assert debugger.variables["n"] == 101


def test_a_graph_that_was_stopped_can_be_stepped_back_into(monkeypatch):
    monkeypatch.setattr(limits, "ACTIVATIONS_PER_FRAME", 1000)
    b = Builder()
    on_start(b, loop := b.node("flow/while", condition=True))
    debugger = tick(fg.Debugger(load(b)), 3)
    assert debugger.stopped
    debugger.step_back()
    assert (debugger.pause.node, debugger.stopped) == (loop.index, None)
    debugger.resume()
    assert debugger.stopped and not debugger.is_held


def test_a_long_chain_has_a_long_stack():
    b = Builder()
    lines = [b.log("x") for _ in range(3000)]
    for line, following in pairwise(lines):
        line.to(out=following)
    on_start(b, lines[0])
    debugger = fg.Debugger(load(b))
    debugger.break_on(fg.AtNode(lines[-1].index))
    debugger.start()
    assert len(debugger.pause.stack) == 3001
