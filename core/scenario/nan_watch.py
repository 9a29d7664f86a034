"""Finds NaN in the properties that a graph writes."""

from itertools import compress, count
from operator import is_not

from ..runtime.base_player import BasePlayer
from ..scene_usage import written_pointers
from ..values import has_nan


class NanWatch:
    """Looks only into the values that have been replaced since it last saw them without NaN."""

    def __init__(self, player: BasePlayer) -> None:
        written, stored = written_pointers(player.graph), player.scene.stored
        self._player = player
        self.slots = [stored[pointer].slot for pointer in stored if pointer in written]
        """The slots that the graph may write."""
        self._clean: list[object] = [None] * len(self.slots)

    def slots_with_nan(self) -> list[int]:
        """Return those of `slots` that hold NaN now."""
        values, clean, found = self._player.state.slots, self._clean, []
        for place in compress(count(), map(is_not, map(values.__getitem__, self.slots), clean)):
            if has_nan(value := values[self.slots[place]]):
                found.append(self.slots[place])
            else:
                clean[place] = value
        return found
