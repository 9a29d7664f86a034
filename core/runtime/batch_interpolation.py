"""Moves many interpolations at once, for as long as none begins or ends."""

from collections import defaultdict

from ..maths.easing import ease
from ..scene.blending import scatterer
from .state import TIME_TOLERANCE, Interpolation, State

BATCH, STEADY = 64, 4
"""A batch is worth preparing for `BATCH` interpolations that have lasted `STEADY` frames."""


class BatchInterpolator:
    """Advances all the running interpolations in numpy, where that is quicker."""

    def __init__(self) -> None:
        self._entries: list[Interpolation] = []
        self._age = 0
        self._batch: _InterpolationBatch | None = None

    def move_all(self, state: State) -> bool:
        """Advance every interpolation and return True, or else do nothing and return False."""
        if len(state.interpolations) < BATCH:
            return False
        entries = list(state.interpolations.values())
        if entries != self._entries:
            self._entries, self._age, self._batch = entries, 0, None
        self._age += 1
        if self._age == STEADY:
            self._batch = _InterpolationBatch(entries)
        return self._batch is not None and self._batch.move(state)


class _InterpolationBatch:
    """A fixed set of interpolations, grouped into arrays by type."""

    def __init__(self, entries: list[Interpolation]) -> None:
        import numpy as np  # It takes longer to import than most runs do.

        from ..scene.batch_blending import Blends, values_of

        self._array, self._values_of = np.array, values_of
        timings = ((each.began, each.duration, each.p1, each.p2) for each in entries)
        self._timings: dict[tuple[float, float, tuple[float, ...], tuple[float, ...]], int] = {}
        kinds = defaultdict(list)
        for entry, timing in zip(entries, timings, strict=True):
            place = self._timings.setdefault(timing, len(self._timings))
            kinds[entry.type, entry.is_rotation].append(
                (entry.slot, place, entry.start, entry.target)
            )
        self._groups = []
        for (_, is_rotation), rows in kinds.items():
            slots, places, *ends = zip(*rows, strict=True)
            first, second = (np.reshape(end, (len(rows), -1)).T[None] for end in ends)
            self._groups.append(
                (scatterer(slots), np.array(places), Blends(first, second, is_rotation))
            )

    def move(self, state: State) -> bool:
        """Write this frame's values and return True, unless one is yet to begin or is ending."""
        amounts, now = [], state.time
        for began, duration, p1, p2 in self._timings:
            if now <= began or now - began + TIME_TOLERANCE >= duration:
                return False
            amounts.append(ease((now - began) / duration, p1, p2))
        for write, places, blends in self._groups:
            amount = self._array(amounts)[places] if len(amounts) > 1 else amounts[0]
            write(state.slots, self._values_of(blends.at(amount)))
        return True
