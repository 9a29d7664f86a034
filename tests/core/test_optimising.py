"""Optimised linking gives the very run that linking without any of it does."""

import io
from contextlib import contextmanager
from itertools import count, islice, repeat
from math import inf, nan
from random import Random

import flowgraph_core as fg
import pytest
from benchmarks import workloads
from flowgraph_core import Builder, limits
from flowgraph_core.maths import matrix
from flowgraph_core.ops import pure_functions
from flowgraph_core.runtime import (
    batch_interpolation,
    fusion,
    link_tables,
    linker,
    node_context,
    operands,
)
from flowgraph_core.runtime.batches import running
from flowgraph_core.runtime.batches.generators import GENERATORS
from flowgraph_core.runtime.observers import FileTrace
from flowgraph_core.scene import animation, node_matrices
from hypothesis import given, settings
from hypothesis import strategies as st
from support import editor_graphs
from support.graphs import load, on_start, tick
from support.lane_graphs import ODD, eager_batches, random_editor_lanes, random_lanes_asset
from support.random_graphs import random_asset, random_input, random_straight_asset

SEEDS = st.integers(0, 2**32)
MAKERS = st.sampled_from([random_asset, random_straight_asset, random_straight_asset])


@contextmanager
def unoptimised():
    """No folding, pointers resolved on each use, nothing cached, and no fusion or batches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(link_tables, "constant", lambda value: operands.computed(lambda: value))
        patch.setattr(node_context.NodeContext, "is_read", lambda *_: True)
        patch.setattr(node_context.NodeContext, "_member", lambda *_: None)
        patch.setattr(linker, "WORTH_CACHING", inf)
        patch.setattr(pure_functions, "_remembering", lambda _, function: function)
        patch.setattr(node_matrices, "DEEP", 0)
        patch.setattr(batch_interpolation, "BATCH", inf)
        patch.setattr(animation, "BATCH", inf)
        patch.setattr(running, "FEWEST_LANES", 10**9)
        yield


def states(asset, seed, frames=12, has_inputs=True, kind=fg.Player, **options):
    player, chance, found = kind(asset, seed, **options), Random(seed), []
    for _ in range(frames):
        if has_inputs and chance.random() < 0.4:
            random_input(chance, player)
        player.tick()
        found.append(repr((player.state, player.outbox.drain(), player.unhandled)))
    return found, player


@settings(max_examples=150, deadline=None)
@given(SEEDS, MAKERS)
def test_random_graphs(seed, make):
    with unoptimised():
        expected, _ = states(make(Random(seed)), seed)
    assert states(make(Random(seed)), seed)[0] == expected


@settings(max_examples=60, deadline=None)
@given(SEEDS, st.integers(1, 300), st.integers(1, 40))
def test_a_limit_stops_at_the_same_activation(seed, activations, events):
    asset = random_straight_asset(Random(seed))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "ACTIVATIONS_PER_FRAME", activations)
        patch.setattr(limits, "QUEUED_EVENTS", events)
        with unoptimised():
            expected, _ = states(asset, seed)
        assert states(asset, seed)[0] == expected


@settings(max_examples=40, deadline=None)
@given(SEEDS)
def test_traces_counts_and_writers_are_the_same(seed):
    def observed():
        asset, file = random_straight_asset(Random(seed)), io.StringIO()
        states(asset, seed, 4, trace=FileTrace(file))
        return file.getvalue(), states(asset, seed, 4, kind=fg.Debugger)[1].recorder.record

    with unoptimised():
        expected = observed()
    assert observed() == expected


def test_batches_of_passes_and_handlers():
    outcomes = []
    for seed in range(60):
        asset = (random_lanes_asset if seed % 5 else random_straight_asset)(Random(seed))
        with unoptimised():
            expected, _ = states(asset, seed, 6)
        with eager_batches() as found:
            assert states(asset, seed, 6)[0] == expected, seed
        outcomes += found
    assert outcomes.count(True) > 80
    assert outcomes.count(False) > 10


def test_batches_in_editor_graphs(tmp_path):
    for seed in range(8):
        asset = fg.load(editor_graphs.save(tmp_path / "a.json", random_editor_lanes(Random(seed))))
        with unoptimised():
            expected, _ = states(asset, seed, 6, has_inputs=False)
        with eager_batches() as outcomes:
            assert states(asset, seed, 6, has_inputs=False)[0] == expected, seed
        assert any(outcomes)


@settings(max_examples=12, deadline=None)
@given(SEEDS, st.integers(31, 90))
def test_batches_are_observed_limited_and_restored_like_single_steps(seed, activations):
    asset = random_lanes_asset(Random(seed))

    def observed():
        file = io.StringIO()
        _, player = states(asset, seed, 4, trace=FileTrace(file))
        snapshot, record = player.snapshot(), states(asset, seed, 4, kind=fg.Debugger)[1].recorder
        player.tick()
        player.restore(snapshot)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(limits, "ACTIVATIONS_PER_FRAME", activations)
            player.tick()
        return file.getvalue(), record.record, repr(player.state)

    with unoptimised():
        expected = observed()
    with eager_batches():
        assert observed() == expected


def test_the_random_graphs_do_run_in_blocks(monkeypatch):
    passes = []
    monkeypatch.setattr(running, "FEWEST_LANES", 10**9)
    monkeypatch.setattr(fusion, "exhaust", lambda effects: passes.append(len(list(effects))))
    for seed in range(10):
        states(random_straight_asset(Random(seed)), seed)
    assert sum(passes) > 1000


@pytest.mark.parametrize("make", [workloads.matrices, workloads.world_transforms, workloads.skins])
def test_the_benchmarks_graphs(make):
    with unoptimised():
        expected, _ = states(load(make(3)), 0, has_inputs=False)
    assert states(load(make(3)), 0, has_inputs=False)[0] == expected
    with eager_batches() as outcomes:
        assert states(load(make(3)), 0, has_inputs=False)[0] == expected
    assert outcomes
    assert all(outcomes)


def test_a_batch_that_is_slower_than_single_passes_is_dropped(monkeypatch):
    player, clock = fg.Player(load(workloads.crowd(20))), count()
    with eager_batches() as outcomes:
        monkeypatch.setattr(running, "PAUSE", 1000)
        monkeypatch.setattr(running, "perf_counter", lambda: next(clock) ** 2)
        for _ in range(20):
            player.tick()
        monkeypatch.undo()
    assert outcomes == [True] * running.MOST_FAILURES


@pytest.mark.parametrize("seed", range(5))
def test_the_translation_of_a_product_takes_one_column(seed):
    random, b = Random(seed), Builder()
    numbers = [*ODD, *(random.uniform(-2, 2) for _ in range(80))]
    first, second, point = (tuple(random.choices(numbers, k=width)) for width in (16, 16, 3))
    variables = [b.variable(f"v{i}", (0.0,) * width) for i, width in enumerate((16, 16, 3))]
    x, y, place = map(b.get, variables)
    placed = b.node("math/matCompose", translation=place, rotation=quaternion(random), scale=point)
    products = [b.math("matMul", x, placed), b.math("matMul", x, b.math("matMul", y, x))]
    logs = [b.log("{x}", x=b.math("matDecompose", each)["translation"]) for each in products]
    on_start(b, b.sequence(*map(b.set, variables, (first, second, point)), *logs))
    with unoptimised():
        expected, _ = states(load(b), 0, 1, has_inputs=False)
    assert states(load(b), 0, 1, has_inputs=False)[0] == expected


def quaternion(random):
    usual = tuple(random.uniform(-0.5, 0.5) for _ in range(4))
    return random.choice([usual, usual, (0.0, 0.0, 0.0, 1.0), (0.0, 0.0, -0.0, -1.0)])


@settings(max_examples=15, deadline=None)
@given(SEEDS)
def test_batches_of_interpolations_and_channels(seed):
    def asset():
        random, b = Random(seed), Builder(nodes=[{} for _ in range(150)])
        starts, samplers, channels = [], [], []
        timings = [(random.uniform(0.15, 0.4), random.uniform(-2, 2)) for _ in range(3)]
        for node in range(100):
            duration, y = random.choice(timings[: 1 + seed % 3])
            odd = random.choice([1.0, 1.0, inf, nan])
            part, type_, value = random.choice(
                [("rotation", "float4", quaternion(random)), ("scale", "float3", (odd, 2.0, y))]
            )
            curve = {"duration": duration, "p1": (0.3, y), "p2": (0.7, 1.0)}
            pointer = f"/nodes/{node}/{part}"
            starts.append(b.pointer("interpolate", pointer, type_, value=value, **curve))
            starts[-1].to(done=b.log("{x}", x=b.pointer("get", "/nodes/99/scale", "float3")))
        for node in range(100, 150):
            for path, width in (("rotation", 4), ("translation", 3)):
                keys = b.accessor([quaternion(random)[:width] for _ in range(3)])
                channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
                samplers.append({"input": b.accessor([0.05, 0.1, 0.3]), "output": keys})
        b.add("animations", {"samplers": samplers, "channels": channels})
        clip = {"animation": "/animations/0", "startTime": 0.0, "endTime": inf, "speed": 1.0}
        on_start(b, b.sequence(*starts, b.node("animation/start", **clip)))
        return load(b)

    with unoptimised():
        expected, _ = states(asset(), 0, 26, has_inputs=False)
    assert states(asset(), 0, 26, has_inputs=False)[0] == expected


@pytest.mark.parametrize("timings", [2, batch_interpolation.TIMINGS])
@pytest.mark.parametrize("seed", range(3))
def test_a_batch_of_interpolations_lasts_while_some_end_and_begin(seed, timings, monkeypatch):
    random, b = Random(seed), Builder(nodes=[{} for _ in range(90)])

    def move(node):
        part, type_, value = [
            ("rotation", "float4", quaternion(random)),
            ("scale", "float3", (random.choice(ODD), 2.0, random.random())),
        ][node % 2]
        p1, p2 = ((random.choice([0.0, 1.0, random.random()]), random.uniform(-3, 3)) for _ in "12")
        curve = {"duration": random.choice([0.0, *[random.uniform(0.2, 0.6)] * 20]), "p1": p1}
        return b.pointer("interpolate", f"/nodes/{node}/{part}", type_, value=value, p2=p2, **curve)

    def look():
        """What a `done` flow sees shows which of the others have moved before it."""
        scale = b.pointer("get", f"/nodes/{random.randrange(1, 90, 2)}/scale", "float3")
        return b.log("{x}", x=scale).to(move(random.randrange(90)))

    on_start(b, b.sequence(*(move(node).to(done=look()) for node in range(90))))
    monkeypatch.setattr(batch_interpolation, "TIMINGS", timings)
    with unoptimised():
        expected, _ = states(load(b), 0, 30, has_inputs=False)
    assert states(load(b), 0, 30, has_inputs=False)[0] == expected
    player = tick(fg.Player(load(b)), 15)
    assert player.machine.batch_interpolator.advance(player.state)


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP", "CUBICSPLINE"])
def test_channels_with_the_same_keys(interpolation):
    def asset():
        random, b = Random(0), Builder(nodes=[{} for _ in range(90)])
        times, rows = b.accessor([0.05, 0.1, 0.3]), 9 if interpolation == "CUBICSPLINE" else 3
        common = [quaternion(random) for _ in range(rows)]
        samplers, channels = [], []
        for node in range(len(b.root["nodes"])):
            turns = common if node % 2 else [quaternion(random) for _ in range(rows)]
            still = [(random.choice([0.0, -0.0]), 1.0, 1.0)] * rows
            for path, keys in (("rotation", turns), ("scale", still)):
                channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
                output = b.accessor(keys)
                samplers.append({"input": times, "output": output, "interpolation": interpolation})
        b.add("animations", {"samplers": samplers, "channels": channels})
        clip = {"animation": "/animations/0", "startTime": 0.0, "endTime": inf, "speed": 2.0}
        on_start(b, b.node("animation/start", **clip))
        return load(b)

    with unoptimised():
        expected, _ = states(asset(), 0, has_inputs=False)
    assert states(asset(), 0, has_inputs=False)[0] == expected
    assert "(-0.0, 1.0, 1.0)" in expected[0]
    assert "(0.0, 1.0, 1.0)" in expected[0]


@pytest.mark.parametrize("function", GENERATORS)
@pytest.mark.parametrize("is_constant", [False, True])
def test_a_generator_gives_the_bits_of_its_function(function, is_constant):
    random = Random(0)
    numbers = [*ODD, *(random.uniform(-2, 2) for _ in range(30))]
    first, second = ([tuple(random.choices(numbers, k=3)) for _ in range(300)] for _ in "12")

    def results(compute):
        streams = [iter(first), repeat(second[0]) if is_constant else iter(second)]
        found = operands.applied(compute, streams[: function.__code__.co_argcount])
        return repr([*islice(found, len(first))])

    assert results(GENERATORS[function]) == results(function)


@settings(max_examples=20, deadline=None)
@given(SEEDS)
def test_world_matrices_are_never_stale_for_players_that_share_an_asset(seed):
    random, depth = Random(seed), node_matrices.DEEP + 5
    b = Builder(nodes=[*({"children": [i + 1]} for i in range(depth)), {}])
    b.node("event/onStart")
    asset = load(b)
    players = [fg.Player(asset), fg.Player(asset)]
    for _ in range(20):
        player, node = random.choice(players), random.randrange(depth + 1)
        player.set(f"/nodes/{random.randrange(depth)}/translation", quaternion(random)[:3])
        player.set(f"/nodes/{random.randrange(depth)}/rotation", quaternion(random))
        product = matrix.IDENTITY
        for above in range(node + 1):
            parts = ("translation", "rotation", "scale")
            local = matrix.compose(*(player.get(f"/nodes/{above}/{part}") for part in parts))
            product = matrix.multiply(product, local)
        assert player.get(f"/nodes/{node}/globalMatrix") == pytest.approx(product)
