"""Blends many pairs of values at once, to the very results of blending each alone."""

import math
import struct
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..maths import easing, ieee
from ..maths.quaternion import NEARLY_ONE
from ..values import Value

Array = NDArray[np.float64]


class Blends:
    """Pairs of values, prepared for blending in numpy.

    `first` and `second` have the axes: set of pairs, component, pair.
    """

    def __init__(self, first: ArrayLike, second: ArrayLike, is_rotation: bool) -> None:
        self._first, self._second = (np.ascontiguousarray(e, float) for e in (first, second))
        self._is_rotation = is_rotation
        if is_rotation:
            with np.errstate(all="ignore"):
                x, y, z, w = np.moveaxis(self._first * self._second, 1, 0)
                dots = (x + y + z + w)[:, None]
            self._second = np.where(dots < 0, -self._second, self._second)
            self._is_near = abs(dots) > NEARLY_ONE
            self._angles = _each(math.acos, np.where(self._is_near, 0.0, abs(dots)))
            self._sines = sines(self._angles)
            self._has_near = self._is_near.any(axis=(1, 2)).tolist()

    def at(self, amount: float | Array, row: int = 0) -> Array:
        """Return one set's pairs blended by an amount: one for all of them, or one each."""
        with np.errstate(all="ignore"):
            weights: Sequence[Any] = (1.0 - amount, amount)
            if self._is_rotation:
                weights = [self._along_arc(weight, row) for weight in weights]
            blended: Array = self._first[row] * weights[0] + self._second[row] * weights[1]
        return blended

    def _along_arc(self, weight: float | Array, row: int) -> Array:
        along: Array = sines(self._angles[row] * weight) / self._sines[row]
        if self._has_near[row]:
            np.copyto(along, weight, where=self._is_near[row])
        return along


def eased(elapsed: Array, duration: Array, p1: Array, p2: Array) -> Array:
    """Return `easing.ease` for many curves, or 0 outside the duration. A point has rows x and y."""
    (x1, y1), (x2, y2) = p1, p2
    with np.errstate(all="ignore"):
        t = np.where((elapsed > 0.0) & (elapsed < duration), elapsed / duration, 0.0)
        low, high, u = np.zeros_like(t), np.ones_like(t), t
        for _ in range(easing.MOST_STEPS):
            miss = easing.bezier(u, x1, x2) - t
            if (is_found := abs(miss) < easing.TOLERANCE).all():
                break
            low, high = np.where(miss > 0, low, u), np.where(miss > 0, u, high)
            slope = easing.bezier_slope(u, x1, x2)
            newton = u - miss / slope
            is_inside = (slope > 0) & (low < newton) & (newton < high)
            u = np.where(is_found, u, np.where(is_inside, newton, (low + high) / 2))
        return easing.bezier(u, y1, y2)


def values_of(array: Array) -> Iterable[Value]:
    """Return an array with a row for each component as graph values: floats, or tuples of them."""
    if len(array) == 1:
        return array.ravel().tolist()
    return struct.iter_unpack(f"{len(array)}d", array.T.copy().data)


def _each(function: Callable[[float], float], numbers: Array) -> Array:
    """Apply a Python function to each number, since numpy's own may round differently."""
    results = np.fromiter(map(function, numbers.ravel().tolist()), float, numbers.size)
    return results.reshape(numbers.shape)


def _exact(
    own: Callable[[Array], Array], function: Callable[[float], float]
) -> Callable[[Array], Array]:
    """Return numpy's function if it is the C library's, as Python's is, or else Python's.

    Where numpy has code of its own, that differs in the last bit for some numbers in each hundred.
    """
    numbers = np.concatenate([np.linspace(-7.0, 7.0, 2001), np.geomspace(1e-9, 1e300, 300)])
    is_same = np.array_equal(own(numbers), _each(function, numbers))
    return own if is_same else partial(_each, function)


sines, cosines = _exact(np.sin, ieee.sin), _exact(np.cos, ieee.cos)
