"""Columns, which hold one value for each lane, and applying a pure function to them."""

import operator
from collections.abc import Sequence
from functools import reduce
from itertools import islice, repeat
from math import hypot, inf
from struct import Struct

import numpy as np

from ...maths import ieee, matrix, quaternion, vector
from ...maths.lifting import SCALAR_OF
from ...scene.batch_blending import Array, cosines, sines, values_of
from ...values import Value
from ..operands import SAME, ZIP, Function, PureFunction, Stream, applied

ELEMENTWISE: dict[object, Function] = {
    **{each: each for each in (operator.add, operator.sub, operator.mul, operator.neg, abs)},
    ieee.mix: ieee.mix,
    ieee.divide: np.divide,
    ieee.sqrt: np.sqrt,
    ieee.floor: np.floor,
    ieee.sin: sines,
    ieee.cos: cosines,
}
"""What does a scalar function's work on arrays, to the same bits."""
BY_ROWS = {
    *(vector.dot, vector.cross, quaternion.multiply, quaternion.conjugate, quaternion.rotate),
    *(matrix.transform, matrix.move_point, matrix.transpose, matrix.determinant),
}
"""The functions that only add and multiply components, and so take an array for each."""
_FIRST_PRODUCTS, _SECOND_PRODUCTS = (
    np.array([4 * "xyzw".index(each[0]) + "xyzw".index(each[1]) for each in pairs.split()])
    for pairs in ("yy xy xz xy xx yz xz yz xx", "zz zw yw zw zz xw yw xw yy")
)
"""For each entry of a rotation matrix, the two products of a quaternion's components in it."""
_SIGNS = np.array([1.0, 1.0, -1.0, -1.0, 1.0, 1.0, 1.0, -1.0, 1.0])[:, None]
_DOUBLED = (2.0 - np.eye(3))[:, :, None]


class Column:
    """A value for each lane: a list, an array with a row for each component, or both.

    A column with a single item has that value in every lane.
    """

    __slots__ = ("_array", "_items", "is_uniform")

    def __init__(self, items: Sequence[Value] = (), array: Array | None = None) -> None:
        self._items, self._array, self.is_uniform = items, array, len(items) == 1

    @property
    def items(self) -> Sequence[Value]:
        if not self._items:
            self._items = list(values_of(np.atleast_2d(self.array)))
        return self._items

    @property
    def array(self) -> Array:
        """The values as an array. They have to be floats, or tuples of floats."""
        if self._array is None:
            items, first = self._items, self._items[0]
            if isinstance(first, tuple):
                numbers = reduce(operator.iconcat, items, list[float]())
                packed = Struct(f"{len(numbers)}d").pack(*numbers)
                self._array = np.frombuffer(packed).reshape(len(items), -1).T.copy()
            else:
                self._array = np.fromiter(items, float, len(items))
        return self._array

    @property
    def has_array(self) -> bool:
        return self._array is not None

    @property
    def has_floats(self) -> bool:
        return self._array is not None or isinstance(self._items[0], float | tuple)

    @property
    def stream(self) -> Stream:
        return repeat(self._items[0]) if self.is_uniform else iter(self.items)

    def part(self, lanes: list[int]) -> "Column":
        """Return the column of some of the lanes."""
        if self.is_uniform:
            return self
        if self._items:
            return Column([self._items[lane] for lane in lanes])
        return Column(Column(array=self.array[..., lanes]).items)

    def spread(self, lanes: int) -> list[Value]:
        """Return the value of each lane."""
        return [*self._items] * lanes if self.is_uniform else [*self.items]


def apply_to_columns(function: PureFunction, columns: Sequence[Column], lanes: int) -> Column:
    """Return a function's results for each lane, from numpy where that gives the same bits."""
    if function is SAME:
        return columns[0]
    if all(each.is_uniform for each in columns):
        lanes = 1
    elif (array := _in_numpy(function, columns, lanes)) is not None:
        return Column(array=array)
    return Column(list(islice(applied(function, [each.stream for each in columns]), lanes)))


def stacked(rows: Sequence[Array | float], lanes: int) -> Array:
    """Return an array with some rows, of which a number stands for itself in every lane."""
    array = np.empty((len(rows), lanes))
    for place, row in enumerate(rows):
        array[place] = row
    return array


def compose_into(out: Array, position: Array, rotation: Array, scaling: Array) -> None:
    """Write the upper three rows of `matrix.compose` to an array, by column, row and lane."""
    products = (rotation[:, None] * rotation).reshape(16, -1)
    sums = products.take(_FIRST_PRODUCTS, 0) + products.take(_SECOND_PRODUCTS, 0) * _SIGNS
    sums[::4] = 1.0 - 2.0 * sums[::4]
    out[:3], out[3] = scaling[:, None] * _DOUBLED * sums.reshape(3, 3, -1), position


def _in_numpy(function: PureFunction, columns: Sequence[Column], lanes: int) -> Array | None:
    first = columns[0]
    if first.has_array and not first.is_uniform:
        if function is operator.getitem and columns[1].is_uniform:
            return first.array[columns[1].items[0]]
        if isinstance(function, operator.itemgetter):
            return np.array(function(first.array))
    if not all(each.has_floats for each in columns):
        return None
    if kernel := ELEMENTWISE.get(SCALAR_OF.get(function, function)):
        return np.asarray(kernel(*[each.array for each in columns]))
    if function in (vector.unit, vector.unit3):
        lengths = np.fromiter(map(hypot, *first.array.tolist()), float, lanes)
        return np.where((lengths > 0.0) & (lengths < inf), first.array / lengths, 0.0)
    if function is matrix.multiply:
        return _product(first.array, columns[1].array)
    if function is matrix.compose:
        whole = np.zeros((4, 4, lanes))
        whole[3, 3] = 1.0
        compose_into(whole[:, :3], *[each.array for each in columns])
        return whole.reshape(16, lanes)
    if function in BY_ROWS or (function is ZIP and any(each.has_array for each in columns)):
        rows = [each.items[0] if each.is_uniform else each.array for each in columns]
        result = function(*rows) if callable(function) else rows
        return result if isinstance(result, np.ndarray) else stacked(result, lanes)
    return None


def _product(a: Array, b: Array) -> Array:
    """Return `matrix.multiply` for each lane, with the terms added in the same order."""
    size = {4: 2, 9: 3, 16: 4}[len(a)]
    left, right = a.reshape(size, size, -1), b.reshape(size, size, 1, -1)
    total = left[0] * right[:, 0]
    for k in range(1, size):
        total += left[k] * right[:, k]
    return total.reshape(len(a), -1)  # type: ignore[no-any-return]
