"""Reads and writes the transforms of many objects at once, as rigid bodies need."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import chain, compress, filterfalse
from operator import is_not, itemgetter
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.values import Value
from .binding import Binding
from .fields import Field

Rows = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
TRANSFORM = {"OBJECT"}
MANY = 20
"""From so many objects on, and for one in so many of the file's, a pass over them all pays."""


def _locations(translations: Rows, unit: float) -> Rows:
    return translations[:, (0, 2, 1)] * (unit, -unit, unit)


def _quaternions(rotations: Rows, _unit: float) -> Rows:
    return rotations[:, (3, 0, 2, 1)] * (1.0, 1.0, -1.0, 1.0)


def _xyz_angles(rotations: Rows, unit: float) -> Rows:
    """Return Euler angles, by a formula that stays exact near gimbal lock."""
    w, x, y, z = _quaternions(rotations, unit).T
    plus, minus = np.arctan2(z + x, w - y), np.arctan2(z - x, w + y)
    pitch = 2 * np.arctan2(np.hypot(w + y, z - x), np.hypot(w - y, z + x)) - np.pi / 2
    turns = (np.array([plus - minus, plus + minus]) + np.pi) % (2 * np.pi) - np.pi
    return np.column_stack((turns[0], pitch, turns[1]))


ENCODERS: dict[str, Callable[[Rows, float], Rows]] = {
    "location": _locations,
    "rotation_quaternion": _quaternions,
    "rotation_euler": _xyz_angles,
}
"""What makes each written property's values from a node's, given Blender's units in a metre."""


class _Column:
    """The bindings of one property, each of another object."""

    def __init__(self, attribute: str, bindings: list[Binding], unit: float) -> None:
        self.attribute, self.bindings, self._unit = attribute, bindings, unit
        self.uids = [each.fields[0].block.session_uid for each in bindings]
        self.slots = [each.slots[0] for each in bindings]
        self.pick, count = itemgetter(*self.slots), len(bindings)
        self.rows = np.empty(0, np.intp)
        """Where each object is among the file's."""
        self.held = np.full((count, 4 if "quaternion" in attribute else 3), np.nan, np.float32)
        """What the fields held when last written or read here. NaN leaves that to the binding."""
        self.is_taken = np.zeros(count, bool)
        """Whether a binding is known to be writable, and has not been used by itself since."""
        self.baseline = np.zeros((count, 4 if "rotation" in attribute else 3))
        """For those that are taken, the authored values of their nodes."""
        for each in bindings if attribute == "rotation_euler" else ():
            each.encode = self._encode_one  # So a frame has the same angles, however it is shown.

    def encode(self, values: Rows) -> Rows:
        with np.errstate(all="ignore"):
            return ENCODERS[self.attribute](values, self._unit).astype(np.float32)

    def read_all(self, count: int) -> Rows:
        every = np.empty((count, self.held.shape[1]), np.float32)
        _objects().foreach_get(self.attribute, every.ravel())
        return every

    def take(self, wanted: Mask, baseline: Sequence[Value], writable: Container[Binding]) -> None:
        """Take over those of some bindings that are writable."""
        for i in np.flatnonzero(wanted & ~self.is_taken).tolist():
            if self.bindings[i] in writable:
                self.is_taken[i], self.baseline[i] = True, baseline[self.slots[i]]

    def _encode_one(self, value: Value) -> list[tuple[float, ...]]:
        return [tuple(self.encode(np.array([value]))[0].tolist())]


class BulkPoses:
    """Takes over from the bindings of plain objects, where there are many."""

    def __init__(self, bindings: Iterable[Binding], unit: float) -> None:
        """The bindings are of objects that are not turned or shifted against their nodes."""
        groups = defaultdict(list)
        for each in bindings:
            field = each.fields[0]
            assert isinstance(field, Field)
            if field.attribute != "rotation_euler" or field.block.rotation_mode == "XYZ":
                groups[field.attribute].append(each)
        names = (*ENCODERS, "scale")
        self._columns = [_Column(n, groups[n], unit) for n in names if len(groups[n]) >= MANY]
        self._places = {b: (c, i) for c in self._columns for i, b in enumerate(c.bindings)}
        self._order, self._is_whole = np.empty(0, np.int32), False
        self._asked: Iterable[Binding] = ()
        self._others: list[Binding] = []
        """Those of `_asked` that are in no column."""
        self._tags: list[Callable[..., None]] = []
        """For each of the file's objects, what tells Blender that it has changed."""

    def __bool__(self) -> bool:
        return bool(self._columns)

    def perhaps_touched(self, bindings: Iterable[Binding]) -> Iterable[Binding]:
        """Return those of some bindings that cannot be told at once to be as they were left.

        A tuple that is asked about again is not gone through again.
        """
        if not self._find_rows():
            return bindings
        doubtful = set[Binding]()
        for column in self._columns:
            now = column.read_all(len(self._order))[column.rows]
            for i in np.flatnonzero((now != column.held).any(axis=1)).tolist():
                binding = column.bindings[i]
                if column.is_taken[i]:
                    binding.held = [tuple(column.held[i].tolist())]
                if binding.held == [tuple(now[i].tolist())]:
                    column.held[i] = now[i]
                else:
                    doubtful.add(binding)
        if doubtful or not isinstance(bindings, tuple):
            return [each for each in bindings if each not in self._places or each in doubtful]
        if bindings is not self._asked:
            self._asked = bindings
            self._others = list(filterfalse(self._places.__contains__, bindings))
        return self._others

    def hand_back(self, bindings: Iterable[Binding]) -> None:
        """Bring `held` of some bindings up to date, before they are used one by one."""
        for column, i in filter(None, map(self._places.get, bindings)):
            if column.is_taken[i]:
                column.bindings[i].held = [tuple(column.held[i].tolist())]
            column.held[i], column.is_taken[i] = np.nan, False

    def write(
        self,
        values: Sequence[Value],
        shown: list[Value],
        baseline: Sequence[Value],
        writable: Container[Binding],
    ) -> bool:
        """Write the values that are neither shown nor the baseline, and make them the shown ones.

        Returns whether there were enough for that. Whatever is left is for the bindings.
        """
        moved = set[int]()
        for column in (each for each in self._columns if each.attribute in ENCODERS):
            now = column.pick(values)
            is_new = bytes(map(is_not, now, column.pick(shown)))
            if is_new.count(1) < max(MANY, len(self._order) // MANY) or not self._find_rows():
                continue
            mask = np.frombuffer(is_new, bool)
            column.take(mask, baseline, writable)
            where = np.flatnonzero(mask)
            given = np.fromiter(chain.from_iterable(compress(now, is_new)), float)
            new = column.encode(given := given.reshape(len(where), -1))
            is_fit = (given != column.baseline[where]).any(axis=1) & np.isfinite(new).all(axis=1)
            is_fit &= column.is_taken[where]
            where, every = where[is_fit], column.read_all(len(self._order))
            every[column.rows[where]] = column.held[where] = new[is_fit]
            _objects().foreach_set(column.attribute, every.ravel())
            moved.update(column.rows[where].tolist())
            slots = column.slots
            for i in where.tolist():
                shown[slots[i]] = now[i]
        for tag in map(self._tags.__getitem__, moved):
            tag(refresh=TRANSFORM)
        return bool(moved)

    def _find_rows(self) -> bool:
        """Find the objects, which renaming or adding one moves. Returns False if one is gone."""
        order = np.empty(len(_objects()), np.int32)
        _objects().foreach_get("session_uid", order)
        if not np.array_equal(order, self._order):
            rows = {uid: row for row, uid in enumerate(order.tolist())}
            self._order, self._tags = order, [each.update_tag for each in _objects()]
            self._is_whole = all(rows.keys() >= set(each.uids) for each in self._columns)
            for each in self._columns if self._is_whole else ():
                each.rows = np.array([rows[uid] for uid in each.uids])
            self.hand_back(() if self._is_whole else self._places)
        return self._is_whole


def _objects() -> Any:
    return bpy.data.objects
