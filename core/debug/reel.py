"""The checkpoints that a debugger goes back to, in bounded memory."""

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import NamedTuple

from ..runtime.frame_history import MOST_SNAPSHOTS, MOST_VALUES
from ..runtime.player import Snapshot
from .recorder import RunRecord

TURN = attrgetter("turn")


class Checkpoint(NamedTuple):
    turn: int
    """The turn that comes next."""
    snapshot: Snapshot
    record: RunRecord

    @property
    def size(self) -> int:
        state, tally = self.snapshot.state, self.record
        pending = len(state.queue) + len(state.delays) + len(state.interpolations)
        return len(state.slots) + len(tally.hits) + 4 * (pending + len(tally.written))


class Reel:
    def __init__(self) -> None:
        self._kept: list[Checkpoint] = []

    def add(self, checkpoint: Checkpoint) -> None:
        """The oldest make room."""
        place = bisect_left(self._kept, checkpoint.turn, key=TURN)
        self._kept.insert(place, checkpoint)
        room = max(min(MOST_SNAPSHOTS, MOST_VALUES // checkpoint.size), 4)
        del self._kept[: min(max(len(self._kept) - room, 0), place)]
        del self._kept[room + 1 : -1]

    def latest(self, turn: int) -> Checkpoint | None:
        """The last that is not after a turn."""
        place = bisect_right(self._kept, turn, key=TURN)
        return self._kept[place - 1] if place else None

    def cut(self, turn: int) -> None:
        """Forget those after a turn."""
        del self._kept[bisect_right(self._kept, turn, key=TURN) :]
