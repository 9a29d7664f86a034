"""Snapshots, the journal and the outbox."""

import json

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder, limits
from flowgraph_core.runtime import frame_history
from flowgraph_core.scenario import read_scenario, write_scenario
from hypothesis import given, settings
from support.graphs import logged, play, tick
from support.random_graphs import RANDOMS, random_asset, random_input


def record(random, player, steps=(1 / 60,)):
    """Play 25 frames with random inputs; return a snapshot and a description of each."""
    frames = []
    player.start()
    for _ in range(25):
        frames.append((player.snapshot(), repr(player.state)))
        while random.random() < 0.3:
            random_input(random, player)
        player.tick(random.choice(steps))
    return [*frames, (player.snapshot(), repr(player.state))]


@settings(max_examples=60)
@given(RANDOMS)
def test_a_restored_snapshot_replays_to_the_same_state_without_repeating_effects(random):
    player = fg.Player(random_asset(random), seed=random.randrange(99))
    frames = record(random, player, steps=(1 / 60, 1 / 60, 0.05, 0.0))
    player.outbox.drain()
    for _ in range(6):
        first, last = sorted(random.choices(range(len(frames)), k=2))
        player.restore(frames[first][0])
        assert repr(player.state) == frames[first][1]
        player.replay(last)
        assert repr(player.state) == frames[last][1]
    assert player.outbox.drain() == []


@settings(max_examples=40)
@given(RANDOMS)
def test_the_same_seed_and_journal_give_the_same_run_traced_or_through_a_scenario(random):
    asset = random_asset(random)
    original = fg.Player(asset, seed=5)
    record(random, original)
    effects = original.outbox.drain()
    scenario = read_scenario(json.loads(write_scenario(original)))
    for journal in (original.journal, scenario.journal(original.inputs)):
        copy = fg.Player(asset, scenario.seed, journal=journal, trace=[].append)
        copy.replay(original.frame)
        assert (repr(copy.state), copy.outbox.drain()) == (repr(original.state), effects)


@settings(max_examples=20)
@given(RANDOMS)
def test_a_snapshot_of_an_abandoned_future_still_replays(random):
    player = fg.Player(random_asset(random))
    frames = record(random, player)
    player.restore(frames[3][0])
    player.variables["v1"] = 42.0
    tick(player, 5).restore(frames[20][0])
    player.replay(25)
    assert repr(player.state) == frames[25][1]


def counter():
    b = Builder()
    n = b.variable("n", 0)
    b.node("event/onTick").to(b.set(n, b.math("add", b.get(n), 1)), b.log("{n}", n=b.get(n)))
    return b


def test_live_play_after_a_restore_has_effects_again():
    player = play(counter())
    snapshot = player.snapshot()
    logged(tick(player, 3))
    player.restore(snapshot)
    assert logged(tick(player)) == ["2"]


def test_activations_are_counted_within_each_frame():
    trace = []
    play(counter(), 1, trace=trace.append)
    assert [(each.frame, each.step) for each in trace] == [
        (f, s) for f in (0, 1) for s in (1, 2, 3)
    ]


def test_history_reaches_any_frame_with_a_bounded_number_of_snapshots(monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOTS", 10)
    player = play(counter())
    past = frame_history.FrameHistory(player)
    for _ in range(1000):
        past.record()
        tick(player)
    past.record()
    assert len(past.snapshots) <= 10
    for frame in (0, 999, 500, 501, 499, 1000, 7):
        past.seek(frame)
        assert player.variables["n"] == frame + 1
    player.variables["n"] = 100
    past.seek(900)
    assert (player.frame, player.variables["n"]) == (7, 100)


@pytest.mark.parametrize(
    ("call", "fault", "words"),
    [
        (lambda p: p.variables["m"], LookupError, 'no variable is named "m"'),
        (lambda p: p.variables[1], IndexError, "no variable 1"),
        (lambda p: p.variables.__setitem__("n", 1.5), ValueError, "whole number"),
        (lambda p: p.select(0), LookupError, "no node 0"),
        (lambda p: p.send("nothing"), LookupError, "no event"),
        (lambda p: p.get("/nodes/0/scale"), KeyError, "no property"),
        (lambda p: p.set("/nodes.length", 1), KeyError, "no writable property"),
        (lambda p: p.tick(-1), ValueError, "seconds"),
    ],
)
def test_a_bad_call_says_why_and_changes_nothing(call, fault, words):
    player = play(counter())
    with pytest.raises(fault, match=words):
        call(player)
    assert (player.frame, player.journal) == (0, [])
