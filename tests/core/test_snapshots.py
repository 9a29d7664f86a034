"""The snapshot store stays within its budget in real bytes, and spreads what it keeps."""

import tracemalloc
from itertools import pairwise

import flowgraph_core as fg
import pytest
from benchmarks import workloads
from flowgraph_core import limits
from flowgraph_core.runtime.frame_history import FrameHistory
from flowgraph_core.runtime.snapshots import Snapshot, SnapshotStore
from flowgraph_core.runtime.state import State
from hypothesis import given
from hypothesis import strategies as st
from support.graphs import load


def snapshot(**tables):
    return Snapshot(State(0, [0.5], tables=tables), [], 0)


def positions(store, end):
    return sorted({found.position for at in range(end + 1) if (found := store.latest(at))})


@given(st.integers(4, 20), st.integers(30, 400))
def test_thinning_keeps_the_ends_and_leaves_even_gaps(most, count):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "SNAPSHOTS", most)
        store = SnapshotStore()
        for position in range(count):
            store.add(position, snapshot(), None)
    kept = positions(store, count)
    assert len(kept) == most and {0, count - 2, count - 1} <= set(kept)
    assert max(b - a for a, b in pairwise(kept)) <= 2 * count / (most - 3)


@given(st.lists(st.integers(0, 50), unique=True, min_size=1), st.integers(0, 50))
def test_the_size_does_not_depend_on_the_order_of_adding_and_dropping(added, end):
    shared = tuple(range(1000, 1100))
    made = {at: snapshot(lists={0: shared, 1: (float(at),) * at}) for at in added}
    store, ordered = SnapshotStore(), SnapshotStore()
    for at in added:
        store.add(at, made[at], None)
    store.drop_after(end)
    for at in sorted(each for each in added if each <= end):
        ordered.add(at, made[at], None)
    assert (store.size, positions(store, 50)) == (ordered.size, positions(ordered, 50))


def test_values_in_tables_count_but_only_once(monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOT_BYTES", 1_000_000)
    changing, constant, text = SnapshotStore(), SnapshotStore(), "x" * 100_000
    for position in range(100):
        changing.add(position, snapshot(texts={0: (1.0, f"{position}{text}")}), None)
        constant.add(position, snapshot(texts={0: text}), None)
    assert len(changing) == 9 and len(constant) == 100


def test_a_history_takes_about_the_memory_that_it_counts(monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOT_BYTES", 1_000_000)
    player = fg.Player(load(workloads.skins(3)))
    player.tick()
    history = FrameHistory(player)
    tracemalloc.start()
    for _ in range(1500):
        player.tick()
        history.record()
    taken = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 900_000 < history.snapshots.size <= 1_000_000
    assert 0.5 < taken / history.snapshots.size < 1.3
