"""Computes many interpolations at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from ..maths.easing import ease
from ..scene.blending import scatterer
from ..values import Value, Vector
from .state import TIME_TOLERANCE, Interpolation, State

if TYPE_CHECKING:
    from numpy import intp
    from numpy.typing import NDArray

    from ..scene.batch_blending import Array, Blends

BATCH = 64
"""The number of interpolations for which a batch is worth preparing."""
PATIENCE = 6
"""For how many frames the interpolations differ from the batch before it is prepared again."""
TIMINGS = 96
"""The number of different timings from which numpy eases them more quickly."""


class BatchInterpolator:
    """Advances the running interpolations in numpy, where that is quicker."""

    def __init__(self) -> None:
        self._age = 0
        self._batch: _InterpolationBatch | None = None

    def advance(self, state: State) -> Mapping[int, Value] | None:
        """Move every interpolation and return None, if all are in the batch and none ends.

        Otherwise write nothing, since a `done` flow sees only the earlier ones moved, and return
        the values that are known, by the `id` of their `Interpolation`.
        """
        if len(state.interpolations) < BATCH:
            return {}
        entries, now = list(state.interpolations.values()), state.time
        if not self._batch or entries != self._batch.entries:
            self._age += 1
        elif self._batch.move(state):
            return None
        if self._age >= PATIENCE:
            # Leave out those that end soon, and the new, which may begin again in each frame.
            before, after = now - 1.5 * state.delta, now + PATIENCE * state.delta
            lasting = [e for e in entries if e.began < before and e.began + e.duration > after]
            self._age = 0
            self._batch = _InterpolationBatch(lasting) if len(lasting) >= BATCH else None
        return self._batch.values(now) if self._batch else {}


class _InterpolationBatch:
    """A fixed set of interpolations, grouped into arrays by type."""

    def __init__(self, entries: list[Interpolation]) -> None:
        import numpy as np  # It takes longer to import than most runs do.

        from ..scene.batch_blending import Blends, eased, values_of

        self.entries = entries
        self._array, self._eased, self._values_of = np.asarray, eased, values_of
        self._timings: dict[tuple[float, float, Vector, Vector], int] = {}
        kinds = defaultdict(list)
        for entry in entries:
            began, duration, start, target, p1, p2, type_, is_rotation, slot, _ = entry
            place = self._timings.setdefault((began, duration, p1, p2), len(self._timings))
            kinds[type_, is_rotation].append((id(entry), slot, place, start, target))
        self._curves = [np.array(each).T.copy() for each in zip(*self._timings, strict=True)]
        self._groups = []
        for (_, is_rotation), rows in kinds.items():
            ids, slots, places, *ends = zip(*rows, strict=True)
            first, second = (np.reshape(end, (len(rows), -1)).T[None] for end in ends)
            blends = Blends(first, second, is_rotation)
            self._groups.append((ids, scatterer(slots), np.array(places), blends))

    def move(self, state: State) -> bool:
        """Write this frame's values and return True, unless one is ending or yet to begin."""
        now = state.time
        for began, duration, _, _ in self._timings:
            if now <= began or now - began + TIME_TOLERANCE >= duration:
                return False
        amounts = self._amounts(now)
        for _, write, places, blends in self._groups:
            write(state.slots, self._blended(blends, amounts, places))
        return True

    def values(self, now: float) -> dict[int, Value]:
        """Return each interpolation's value by its `id`. It means nothing unless under way."""
        amounts, found = self._amounts(now), dict[int, Value]()
        for ids, _, places, blends in self._groups:
            found.update(zip(ids, self._blended(blends, amounts, places), strict=True))
        return found

    def _amounts(self, now: float) -> list[float] | Array:
        """Return how far each timing has eased."""
        if len(self._timings) >= TIMINGS:
            starts, *others = self._curves
            return self._eased(now - starts, *others)
        return [
            ease((now - began) / duration, p1, p2) if 0.0 < now - began < duration else 0.0
            for began, duration, p1, p2 in self._timings
        ]

    def _blended(
        self, blends: Blends, amounts: list[float] | Array, places: NDArray[intp]
    ) -> Iterable[Value]:
        amount = self._array(amounts)[places] if len(amounts) > 1 else amounts[0]
        return self._values_of(blends.at(amount))
