"""Snapshots of a run, and the store that keeps many of them within a budget of memory."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, compress
from operator import is_not, sub
from sys import getsizeof
from typing import Any, Generic, NamedTuple, TypeVar

from .. import limits
from .journal import Input
from .state import State

_Extra = TypeVar("_Extra")


class Snapshot(NamedTuple):
    """A run's state between two turns."""

    state: State
    journal: list[Input]
    """The run's journal. It only grows, so its first `cursor` entries stay those that led here."""
    cursor: int


@dataclass(slots=True)
class Checkpoint(Generic[_Extra]):
    """A snapshot in a store."""

    position: int
    """The place in the run, in the unit that the store's owner counts: frames or turns."""
    snapshot: Snapshot
    extra: _Extra
    """Whatever else the owner needs to go back there."""
    extra_size: int
    size: int = 0
    """The bytes that this checkpoint keeps alive beyond those of the one before it."""


class SnapshotStore(Generic[_Extra]):
    """Keeps checkpoints of one run, for the timeline or the debugger.

    Over budget, it drops those that leave the smallest gaps, so that the rest are spread over the
    whole run. It always keeps the first, the newest, and the one before the newest.
    """

    def __init__(self) -> None:
        self._kept: list[Checkpoint[_Extra]] = []
        self._positions: list[int] = []
        self.size = 0
        """The bytes that all its checkpoints keep alive."""
        self.spacing = 0
        """A checkpoint that is nearer than this to the one before would soon be dropped."""

    def __len__(self) -> int:
        return len(self._kept)

    def add(self, position: int, snapshot: Snapshot, extra: _Extra, extra_size: int = 0) -> None:
        """Keep a snapshot at a position that has none yet."""
        place = bisect_left(self._positions, position)
        self._kept.insert(place, Checkpoint(position, snapshot, extra, extra_size))
        self._positions.insert(place, position)
        self._measure(place)
        self._measure(place + 1)
        while self.size > limits.SNAPSHOT_BYTES or len(self) > limits.SNAPSHOTS:
            if not self._drop_one(bisect_left(self._positions, position)):
                break

    def latest(self, position: int) -> Checkpoint[_Extra] | None:
        """Return the last checkpoint that is not after a position."""
        place = bisect_right(self._positions, position)
        return self._kept[place - 1] if place else None

    def drop_after(self, position: int) -> None:
        """Forget the checkpoints of a future that will not come."""
        place = bisect_right(self._positions, position)
        self.size -= sum(each.size for each in self._kept[place:])
        del self._kept[place:], self._positions[place:]
        self.spacing = min(self.spacing, position // max(len(self), 1))

    def _drop_one(self, newest: int) -> bool:
        """Drop the checkpoint that leaves the smallest gap. Return False if none may go."""
        positions = self._positions
        gaps = enumerate(map(sub, [*positions[2:], 2 * positions[-1]], positions), 1)
        allowed = [(gap, at) for at, gap in gaps if at < len(self) and not 0 <= newest - at <= 1]
        if not allowed:
            return False
        gap, place = min(allowed)
        self.size -= self._kept.pop(place).size
        del positions[place]
        self._measure(place)
        self.spacing = gap // 2
        return True

    def _measure(self, place: int) -> None:
        """Work out again the size of the checkpoint at a place in the list, if there is one."""
        if place < len(self):
            own = self._kept[place]
            before = self._kept[place - 1].snapshot.state if place else State(0, [])
            size = size_beyond(own.snapshot.state, before) + own.extra_size
            self.size, own.size = self.size + size - own.size, size


def size_beyond(state: State, earlier: State) -> int:
    """Return the bytes that a copy of a state needs, given that an earlier copy is kept too.

    Values are immutable, so the two share each value that has not been written in between.
    """
    tables = list(_tables(state))
    known = dict(_tables(earlier))
    lists = (state.slots, state.queue, state.edits)
    slots = state.slots
    changed: list[Iterable[object]] = [
        compress(slots, map(is_not, slots, earlier.slots)) if earlier.slots else slots,
        state.queue,
        state.edits,
        *(_changed_items(table, known.get(name, {})) for name, table in tables),
    ]
    containers = sum(map(getsizeof, (state, *lists, *(table for _, table in tables))))
    engine = state.engine.size_beyond(earlier.engine)
    return containers + engine + _deep_size(chain.from_iterable(changed))


def _tables(state: State) -> Iterator[tuple[object, Mapping[Any, object]]]:
    """Yield each dictionary in a state, with a key that tells it from the others."""
    own = (state.delays, state.delays_by_node, state.interpolations, state.playbacks)
    yield from enumerate((*own, state.hovers, state.keys))
    yield from state.tables.items()


def _changed_items(table: Mapping[Any, object], earlier: Mapping[Any, object]) -> Iterator[object]:
    is_changed = list(map(is_not, table.values(), map(earlier.get, table)))
    return chain(compress(table, is_changed), compress(table.values(), is_changed))


def _deep_size(values: Iterable[object]) -> int:
    """Return the bytes of some values, and of all that is in those that are tuples."""
    total, level = 0, list(values)
    while level:
        distinct = dict(zip(map(id, level), level, strict=True)).values()
        total += sum(map(getsizeof, distinct))
        level = list(chain.from_iterable([each for each in distinct if isinstance(each, tuple)]))
    return total
