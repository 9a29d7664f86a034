"""Blends many pairs of values at once, to the very results of blending each alone."""

import math
import struct
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..maths.quaternion import NEARLY_ONE
from ..values import Value

Array = NDArray[np.float64]


class Blends:
    """`first` and `second` have the axes: set of pairs, pair, component."""

    def __init__(self, first: Any, second: Any, is_rotation: bool) -> None:
        self._first, self._second = np.asarray(first, float), np.asarray(second, float)
        self._is_rotation = is_rotation
        if is_rotation:
            with np.errstate(all="ignore"):
                x, y, z, w = np.moveaxis(self._first * self._second, -1, 0)
                cosines = (x + y + z + w)[..., None]
            self._second = np.where(cosines < 0, -self._second, self._second)
            self._is_near = abs(cosines) > NEARLY_ONE
            self._angles = _each(math.acos, np.where(self._is_near, 0.0, abs(cosines)))
            self._sines = _each(math.sin, self._angles)

    def at(self, amount: float | Array, row: int = 0) -> Array:
        """`amount` is one for all the pairs of a set, or a column."""
        with np.errstate(all="ignore"):
            weights: Sequence[Any] = (1.0 - amount, amount)
            if self._is_rotation:
                weights = [self._along_arc(weight, row) for weight in weights]
            blended: Array = self._first[row] * weights[0] + self._second[row] * weights[1]
        return blended

    def _along_arc(self, weight: float | Array, row: int) -> Array:
        turns = self._angles[row] * weight
        turns[np.isinf(turns)] = math.nan
        return np.where(self._is_near[row], weight, _each(math.sin, turns) / self._sines[row])


def values_of(rows: Array) -> Iterable[Value]:
    if rows.shape[1] == 1:
        return rows.ravel().tolist()
    return struct.iter_unpack(f"{rows.shape[1]}d", rows.tobytes())


def _each(function: Callable[[float], float], numbers: Array) -> Array:
    """numpy's own functions may round otherwise."""
    results = np.fromiter(map(function, numbers.ravel().tolist()), float, numbers.size)
    return results.reshape(numbers.shape)
