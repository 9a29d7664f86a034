"""Reads and writes the transforms of many objects at once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from itertools import compress, filterfalse, starmap
from operator import is_not, itemgetter
from struct import Struct
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.scene.blending import scatter, scatterer
from ...core.values import Value, Vector
from .binding import Binding
from .plain_poses import PlainPose, Rows

Mask = NDArray[np.bool_]
TRANSFORM = {"OBJECT"}
MANY, SHARE = 50, 20
"""From so many objects on, and for one in so many of the file's, a pass over them all pays."""


class PoseColumn:
    """The bindings of one property, each of another object."""

    def __init__(self, pose: PlainPose, bindings: list[Binding]) -> None:
        self.pose, self.bindings, count = pose, bindings, len(bindings)
        self.uids = [each.fields[0].block.session_uid for each in bindings]
        self.slots = [each.slots[0] for each in bindings]
        self.pick, self.put = itemgetter(*self.slots), scatterer(self.slots)
        self.rows = np.empty(0, np.intp)
        """Where each object is among the file's, or -1 if it is gone."""
        width = 4 if "quaternion" in pose.attribute else 3
        self.held = np.full((count, width), np.nan, np.float32)
        """What the fields held when last written or read here. NaN leaves that to the binding."""
        self.is_taken = np.zeros(count, bool)
        """Whether a binding is known to be writable, and has not been used by itself since."""
        self.baseline = np.zeros((count, 4 if "rotation" in pose.attribute else 3))
        """For those that are taken, the authored values of their nodes."""

    def read_all(self, count: int) -> Rows:
        """Return the property of each of the file's objects."""
        every = np.empty((count, self.held.shape[1]), np.float32)
        _objects().foreach_get(self.pose.attribute, every.ravel())
        return every

    def take(self, wanted: Mask, baseline: Sequence[Value], writable: Container[Binding]) -> None:
        """Take over those of some bindings that are writable."""
        free = np.flatnonzero(wanted & ~self.is_taken).tolist()
        if taken := [i for i in free if self.bindings[i] in writable]:
            self.is_taken[taken] = True
            self.baseline[taken] = [baseline[self.slots[i]] for i in taken]


class BulkPoses:
    """Takes over from the bindings of plain objects, where there are many."""

    def __init__(self, bindings: Collection[Binding] = ()) -> None:
        self._least = max(MANY, len(_objects()) // SHARE) if bindings else MANY
        self._columns = columns_of(bindings, self._least)
        self._places = {b: (c, i) for c in self._columns for i, b in enumerate(c.bindings)}
        self._order = np.empty(0, np.int32)
        self._tags: list[Callable[..., None]] = []
        """For each of the file's objects, what tells Blender that it has changed."""

    def __bool__(self) -> bool:
        return bool(self._columns)

    def perhaps_touched(self, bindings: Collection[Binding]) -> Collection[Binding]:
        """Return those of some bindings that cannot be told at once to be as they were left."""
        if not (self._columns and bindings):
            return bindings
        doubtful = set[Binding]()
        for column, now in () if self._is_as_held() else self._read():
            differs = (now != column.held).any(axis=1) & (column.rows >= 0)
            for i in np.flatnonzero(differs).tolist():
                binding = column.bindings[i]
                if column.is_taken[i]:
                    binding.held = [tuple(column.held[i].tolist())]
                if binding.held == [tuple(now[i].tolist())]:
                    column.held[i] = now[i]
                else:
                    doubtful.add(binding)
        return [
            *filterfalse(self._places.__contains__, bindings),
            *filter(doubtful.__contains__, bindings if doubtful else ()),
        ]

    def hand_back(self, bindings: Iterable[Binding]) -> None:
        """Bring `held` of some bindings up to date, before they are used one by one."""
        for column, i in filter(None, map(self._places.get, bindings if self._columns else ())):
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
        moved: list[NDArray[np.intp]] = []
        for column in self._columns:
            now = column.pick(values)
            is_new = bytes(map(is_not, now, column.pick(shown)))
            if is_new.count(1) < self._least:
                continue
            if not moved:
                self._find_rows()
            mask = np.frombuffer(is_new, bool)
            column.take(mask, baseline, writable)
            where = np.flatnonzero(mask)
            new = column.pose.encode_rows(given := as_rows([*compress(now, is_new)]))
            is_fit = (given != column.baseline[where]).any(axis=1) & np.isfinite(new).all(axis=1)
            is_fit &= column.is_taken[where] & (column.rows[where] >= 0)
            where, every = where[is_fit], column.read_all(len(self._order))
            is_changed = (every[column.rows[where]] != new[is_fit]).any(axis=1)
            every[column.rows[where]] = column.held[where] = new[is_fit]
            _objects().foreach_set(column.pose.attribute, every.ravel())
            moved.append(column.rows[where[is_changed]])
            if is_fit.all():
                column.put(shown, now)
            else:
                is_done = np.bincount(where, minlength=len(now)).astype(bool).tobytes()
                scatter(shown, compress(column.slots, is_done), compress(now, is_done))
        rows = np.flatnonzero(np.bincount(np.concatenate(moved))).tolist() if moved else []
        for tag in map(self._tags.__getitem__, rows):
            tag(refresh=TRANSFORM)
        return bool(rows)

    def _read(self) -> Iterator[tuple[PoseColumn, Rows]]:
        """Yield each column, with what its fields hold."""
        self._find_rows()
        for column in self._columns if len(self._order) else ():
            yield column, column.read_all(len(self._order))[column.rows]

    def _is_as_held(self) -> bool:
        """Whether the rows hold all that they were left with, which is quicker to tell than who."""
        count = len(self._order)
        return count == len(_objects()) and all(
            each.read_all(count).take(each.rows, 0).tobytes() == each.held.tobytes()
            for each in self._columns
        )

    def _find_rows(self) -> None:
        """Find the objects, which renaming or adding one moves."""
        order = np.empty(len(_objects()), np.int32)
        _objects().foreach_get("session_uid", order)
        if not np.array_equal(order, self._order):
            rows = {uid: row for row, uid in enumerate(order.tolist())}
            self._order, self._tags = order, [each.update_tag for each in _objects()]
            for each in self._columns:
                each.rows = np.array([rows.get(uid, -1) for uid in each.uids])


def columns_of(bindings: Iterable[Binding], least: int = 0) -> list[PoseColumn]:
    """Return the columns that some bindings make, of at least some length and never a short one."""
    groups = defaultdict(list)
    for each in bindings:
        if each.pose:
            groups[each.pose].append(each)
    return [PoseColumn(*each) for each in groups.items() if len(each[1]) >= max(least, MANY)]


def as_rows(vectors: Sequence[Vector]) -> NDArray[np.float64]:
    """Return some vectors of one length as an array."""
    packed = b"".join(starmap(Struct(f"{len(vectors[0])}d").pack, vectors))
    return np.frombuffer(packed).reshape(len(vectors), -1)


def _objects() -> Any:
    return bpy.data.objects
