"""Maps the indices of one collection to others, at export or by nodes during play."""

from collections.abc import Mapping
from functools import cached_property

from ..document import Json
from .graph_writer import GraphWriter

MISSING = -1


class Renumbering:
    """The new index for each old one. Any other index becomes MISSING."""

    def __init__(self, pairs: Mapping[int, int]) -> None:
        self._pairs = {old: new for old, new in sorted(pairs.items()) if new >= 0}

    def __getitem__(self, index: int) -> int:
        return self._pairs.get(index, MISSING)

    @cached_property
    def inverse(self) -> "Renumbering":
        """The map back. Of several old indices with one new index, it gives the lowest."""
        return Renumbering({new: old for old, new in reversed(self._pairs.items())})

    def write(self, writer: GraphWriter, index: Json) -> Json:
        """Add the nodes that map a computed index, and return their result."""
        run = self._longest_run
        if not run:
            return writer.value(MISSING)
        others = writer.value(MISSING)
        # Each case is one too high, since Babylon.js mistakes a zero for no case.
        if cases := {old: new + 1 for old, new in self._pairs.items() if old not in run}:
            others = writer.math("sub", writer.switch(index, cases, 0), 1)
        is_in_run = writer.math(
            "and", writer.math("ge", index, run.start), writer.math("lt", index, run.stop)
        )
        offset = self[run.start] - run.start
        shifted = writer.math("add", index, offset) if offset else index
        return writer.select(is_in_run, shifted, others)

    @cached_property
    def _longest_run(self) -> range:
        """The longest range of old indices that all move by the same offset."""
        longest = run = range(0)
        for old, new in self._pairs.items():
            continues = self._pairs.get(old - 1) == new - 1
            run = range(run.start if continues else old, old + 1)
            longest = max(longest, run, key=len)
        return longest
